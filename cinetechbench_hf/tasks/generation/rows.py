"""What is known of one generated clip and its original, and the item that a result keeps of it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, Self

from ...camera.movements import Diagnosis, diagnose
from ...camera.verdicts import MovementVerdict, compare_movements, size_share
from ...formats.poses import ARBITRARY_UNITS
from ...formats.poses.stored import to_json
from ...geometry.path import CameraPath
from ...results import Scores
from ...scoring.trajectories import error_noise, errors_and_baseline
from ...workers.schedule import Failure
from .pairs import Pair

SIDES = ("generated", "reference")


@dataclass(frozen=True)
class Comparison:
    """A generated camera path beside its original's."""

    generated: CameraPath
    reference: CameraPath
    errors: Scores
    frozen: Scores  # the errors of a camera that does nothing
    made: Diagnosis
    wanted: Diagnosis
    verdict: MovementVerdict
    noise: Scores  # of the errors, where the estimator measured its own
    either_way: Collection[str]  # the channels on which any direction will do

    @classmethod
    def of(
        cls,
        generated: CameraPath,
        reference: CameraPath,
        protocol: str,
        least_scale: float,
        either_way: Collection[str],
    ) -> Self:
        errors, frozen = errors_and_baseline(generated, reference, protocol=protocol, least_scale=least_scale)
        made = diagnose(generated)
        wanted = made if generated.poses is reference.poses else diagnose(reference)  # one file, on both sides
        noise = error_noise(generated, reference, least_scale) if protocol == "standard" else {}
        verdict = compare_movements(made, wanted, either_way)
        return cls(generated, reference, errors, frozen, made, wanted, verdict, noise, either_way)

    @property
    def paths(self) -> dict[str, CameraPath]:
        return dict(zip(SIDES, (self.generated, self.reference), strict=True))

    @property
    def size_share(self) -> float | None:
        # Like the _abs errors, this takes two paths from one source to share their unit of length.
        paths = self.paths.values()
        units = {"scene depths" if path.in_scene_depths else path.estimator for path in paths}
        same_unit = len(units) == 1 and not any(path.source in ARBITRARY_UNITS for path in paths)
        return size_share(self.made, self.wanted, self.either_way, same_unit=same_unit)

    @property
    def poorly_tracked(self) -> bool:
        return self.generated.poorly_tracked or self.reference.poorly_tracked

    @property
    def is_unsure(self) -> bool:
        """Tell whether another estimate of either clip could well be given other movements."""
        return any(path.uncertainty and not path.uncertainty.is_sure_of_movements for path in self.paths.values())

    def to_item(self) -> dict[str, object]:
        paths = self.paths.items()
        return {
            **self.errors,
            "uncertainty": {name: noise for name, noise in self.noise.items() if name in self.errors},
            "frozen": self.frozen,
            "movement": {
                "reference": self.wanted.summary,
                "generated": self.made.summary,
                "verdict": self.verdict,
                "unsure": self.is_unsure,
                "size_share": self.size_share,
                "reference_label": self.wanted.label,
                "generated_label": self.made.label,
            },
            "tracked": {side: float(path.tracked) for side, path in paths},
            "poorly_tracked": self.poorly_tracked,
            "cuts": {side: [int(cut) for cut in path.cuts] for side, path in paths},
            "notes": [f"{side}: {note}" for side, path in paths for note in path.notes],
            "paths": {side: to_json(path) for side, path in paths},
        }


@dataclass
class Row:
    pair: Pair
    comparison: Comparison | None = None
    clip_is: float | None = None
    failures: list[Failure] = field(default_factory=list)
    is_copy: bool = False

    @property
    def status(self) -> Literal["scored", "missing", "failed"]:
        return "failed" if self.failures else "scored" if self.pair.clips else "missing"

    @property
    def scores(self) -> Scores:
        errors = self.comparison.errors if self.comparison else {}
        return errors if self.clip_is is None else errors | {"clip_is": self.clip_is}

    @property
    def error(self) -> str:
        return " ".join(dict.fromkeys(failure.message for failure in self.failures))

    def to_item(self) -> dict[str, object]:
        item: dict[str, object] = {"id": self.pair.id, "status": self.status, "label": self.pair.label}
        item |= self.comparison.to_item() if self.comparison else {}
        return item | self.scores | ({"error": self.error} if self.failures else {})
