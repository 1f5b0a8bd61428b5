import pytest

from cinetechbench_hf import InputError
from cinetechbench_hf.camera.diagnosis import Diagnosis, Move
from cinetechbench_hf.tasks.generation.targets import read_target


def made(**sizes):
    return Diagnosis((), "", "", tuple(Move(channel, size, abs(size), 0.1, 0.9) for channel, size in sizes.items()))


@pytest.mark.parametrize(
    ("target", "clip", "verdict"),
    [
        ("pan left", made(pan=-2), "matched"),
        ("Pan Left Shot", made(pan=2), "reversed"),
        ("the camera slowly dollies in", made(), "absent"),
        ("the camera slowly dollies in", made(zoom=2), "other"),
        ("A dog runs left as the camera tilts up.", made(tilt=1), "matched"),
        ("Crane Shot", made(crane=-1), "matched"),
        ("the camera cranes up", made(crane=-1), "reversed"),
        ("the camera descends", made(crane=-1), "matched"),
        ("Tracking Shot", made(truck=-1), "matched"),
        ("the camera orbits the statue", made(truck=2, pan=-2), "matched"),
        ("the camera orbits the statue", made(pan=-2), "other"),
        ("the camera pans and zooms in", made(pan=-2, zoom=-2), "reversed"),
        ("the camera does not move", made(), "matched"),
        ("Fixed Shot", made(pan=2), "other"),
    ],
)
def test_verdicts(target, clip, verdict):
    assert read_target(target).verdict(clip) == verdict


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("", "no camera movement"),
        ("The camera moves.", "no camera movement"),
        ("A dog runs left.", "no camera movement"),
        ("pan left with pan right", "opposite"),
    ],
)
def test_what_asks_for_no_movement_is_refused(target, cause):
    with pytest.raises(InputError, match=cause):
        read_target(target)
