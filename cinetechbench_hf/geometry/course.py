"""Poses with their zooms, and bending them from one reading of a clip's pictures to another."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..notices import Notice
from .path import CameraPath
from .rotations import Floats, to_matrices, to_vectors
from .transforms import join

ALIKE = 0.75  # the overlap of two clips' rivals from which they are read alike; a clip and its copy seldom have less
_READ_ALIKE = Notice(
    "read_as_original",
    "Its pictures leave open how the movement divides into turn, travel and zoom, and fit the original's division "
    "too. It was scored with that one, so its path alone may read otherwise.",
)


@dataclass(frozen=True)
class Course:
    """The poses and log zooms of a run of frames, from the first of them."""

    poses: Floats
    zooms: Floats

    @classmethod
    def of(cls, path: CameraPath) -> "Course":
        return cls(path.poses, np.zeros(len(path)) if path.focal is None else np.log(path.focal / path.focal[0]))

    def applied_to(self, path: CameraPath) -> CameraPath:
        return replace(path, poses=self.poses, focal=None if path.focal is None else path.focal[0] * np.exp(self.zooms))

    def at(self, frames: NDArray[np.intp]) -> "Course":
        return Course(self.poses[frames], self.zooms[frames])

    def changes_to(self, other: "Course") -> Floats:
        """Give a row for each pose: the turn to the other's, the other's place, and the zoom to the other's."""
        turns = to_vectors(self.poses[:, :3, :3].swapaxes(1, 2) @ other.poses[:, :3, :3])
        return np.column_stack([turns, other.poses[:, :3, 3], other.zooms - self.zooms])

    def bent(self, frames: NDArray[np.intp], changes: Floats, kept: float) -> "Course":
        """Make the changes at some frames, and evenly between them. `kept` is the share of its travel that stays."""
        rows = np.column_stack([np.interp(np.arange(len(self.zooms)), frames, column) for column in changes.T])
        rotations = self.poses[:, :3, :3] @ to_matrices(rows[:, :3])
        return Course(join(rotations, kept * self.poses[:, :3, 3] + rows[:, 3:6]), self.zooms + rows[:, 6])


def joined(courses: Iterable[Course]) -> Course:
    poses, zooms = [np.eye(4)[None]], [np.zeros(1)]
    for course in courses:
        if len(course.zooms) > 1:
            poses.append(poses[-1][-1] @ course.poses[1:])
            zooms.append(zooms[-1][-1] + course.zooms[1:])
    return Course(np.concatenate(poses), np.concatenate(zooms))


def even_frames(count: int, wanted: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(wanted, count)).round().astype(np.intp)


def read_like(path: CameraPath, original: CameraPath) -> CameraPath:
    """Give the rivals of a path their shares in the original, if the pictures of both speak for the same ones.

    Otherwise a doubt that both clips leave open, such as zoom or dolly, would count as an error whenever it fell two
    ways. Only the chances decide this, never how near the paths are, and a rival that the clip rules out gets no share.
    """
    theirs = {rival.name: rival for rival in original.rivals}
    both = [(rival, theirs[rival.name]) for rival in path.rivals if rival.name in theirs]
    overlap = sum((own.chance * other.chance) ** 0.5 for own, other in both)  # Bhattacharyya's coefficient
    wanted = np.array([theirs[rival.name].share if rival.name in theirs else 0 for rival in path.rivals])
    shares = np.array([rival.share for rival in path.rivals])
    if overlap < ALIKE or not (wanted.any() and shares.any()) or np.array_equal(wanted, shares):
        return path
    wanted, shares = wanted / wanted.sum(), shares / shares.sum()
    kept = (wanted[shares > 0] / shares[shares > 0]).min()  # rivals are only sketched, so keep most of the path itself
    changes = np.reshape((wanted - kept * shares) @ [rival.changes for rival in path.rivals], (-1, 7))
    course = Course.of(path).bent(even_frames(len(path), len(changes)), changes, kept)
    notes = (_READ_ALIKE,) if np.minimum(wanted, shares).sum() < 0.5 else ()
    return replace(course.applied_to(path), notes=(*path.notes, *notes))
