from .sets import CHEST, CHIN, COSTUMES, EYES, HEIGHT, HIPS, KNEES, SHOULDERS, WAIST, Costume, actor, blend  # noqa: F401  # FORWARD
