"""The tracks that run through a set of keyframes, laid out for bundle adjustment."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property

import numpy as np

from .arrays import Array, gaps, lengths
from .tracker import View

NEIGHBOURS = 6  # that a track is compared with
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly, which thins tracks without a random choice


class Tracks:
    """Each track has an anchor, its place in the first camera that sees it (its host), and one or more sightings.

    Sightings are sorted by their pair of host and viewer.
    """

    def __init__(self, cameras: int, ids: Array, viewers: Array, points: Array, weights: Array) -> None:
        self.cameras, self.rows = cameras, (ids, viewers, points, weights)
        names, first, track, counts = np.unique(ids, return_index=True, return_inverse=True, return_counts=True)
        kept = counts > 1
        self.ids, self.lengths = names[kept], counts[kept] - 1
        self.hosts, self.anchors = viewers[first[kept]], points[first[kept]].astype(np.float64)
        later = np.flatnonzero(np.arange(len(ids)) != first[track])
        codes = viewers[first[track[later]]] * cameras + viewers[later]
        order = np.argsort(codes, kind="stable")
        later = later[order]
        pairs, starts, self.pair = np.unique(codes[order], return_index=True, return_inverse=True)
        self.pairs, self.pair_starts = np.stack(np.divmod(pairs, cameras), axis=1), np.append(starts, len(later))
        self.track, self.viewers = (np.cumsum(kept) - 1)[track[later]], viewers[later]
        self.points, self.weights = points[later].astype(np.float64), weights[later].astype(np.float64)
        self.votes = np.ones(len(self))  # how far each track is trusted to lie on the scenery

    @classmethod
    def through(cls, views: Sequence[View]) -> "Tracks":
        viewers = np.repeat(np.arange(len(views)), [len(view.ids) for view in views])
        ids, points, weights = (
            np.concatenate([getattr(v, name) for v in views]) for name in ("ids", "points", "weights")
        )
        return cls(len(views), ids, viewers, points, weights)

    def __len__(self) -> int:
        return len(self.ids)

    def total(self, values: Array) -> Array:
        """Sum a value of each sighting by track."""
        return np.bincount(self.track, values, len(self))

    def mean(self, values: Array) -> Array:
        means: Array = self.total(values) / self.lengths
        return means

    def only(self, chosen: Array) -> "Tracks":
        rows = np.isin(self.rows[0], self.ids[chosen])
        return Tracks(self.cameras, *(column[rows] for column in self.rows)).with_votes(self.votes[chosen])

    def with_votes(self, votes: Array) -> "Tracks":
        tracks = copy(self)
        tracks.votes = votes
        return tracks

    @property
    def masses(self) -> Array:
        """What each track counts for. Length counts less than in full, for it is actors that are never hidden."""
        masses: Array = self.votes * np.sqrt(self.lengths)
        return masses

    @cached_property
    def neighbourhood(self) -> tuple[Array, Array]:
        """The keyframe half way through each track's life, and its nearest neighbours there."""
        last = np.zeros(len(self), int)
        np.maximum.at(last, self.track, self.viewers)
        middles = (self.hosts + last + 1) // 2
        neighbours = np.tile(np.arange(len(self))[:, None], NEIGHBOURS)
        for camera in np.unique(middles):
            seen = np.flatnonzero(self.viewers == camera)
            own = seen[middles[self.track[seen]] == camera]
            if len(seen) > NEIGHBOURS + 1:
                distances = np.where(own[:, None] == seen, np.inf, gaps(self.points[own], self.points[seen]))
                nearest = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
                neighbours[self.track[own]] = self.track[seen][nearest]
        return middles, neighbours

    @cached_property
    def places(self) -> Array:
        """Every track's place in every keyframe, or NaN where it is not seen."""
        places = np.full((self.cameras, len(self), 2), np.nan, np.float32)
        places[self.hosts, np.arange(len(self))] = self.anchors
        places[self.viewers, self.track] = self.points
        return places

    @cached_property
    def centres(self) -> Array:
        """Every track's mean place in the picture."""
        centres: Array = np.nanmean(self.places, axis=0)
        return centres

    @cached_property
    def occlusions(self) -> tuple[Array, Array, Array]:
        """Pairs of neighbours that closed in on each other until one was lost, forwards or backwards in time.

        Gives the tracks that stayed, those that were lost, and the share of the gap that each pair closed.
        """
        found = [(np.zeros(0, int), np.zeros(0, int), np.zeros(0))]
        for places in (self.places, self.places[::-1]):
            seen = np.isfinite(places[..., 0])
            for camera in range(1, self.cameras - 1):
                lasting = seen[camera - 1] & seen[camera]
                kept, lost = np.flatnonzero(lasting & seen[camera + 1]), np.flatnonzero(lasting & ~seen[camera + 1])
                if len(kept) > NEIGHBOURS:
                    distances = gaps(places[camera, lost], places[camera, kept])
                    front = kept[np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]].ravel()
                    back = np.repeat(lost, NEIGHBOURS)
                    before, after = lengths(
                        places[camera - 1 : camera + 1, front] - places[camera - 1 : camera + 1, back]
                    )
                    found.append((front, back, np.maximum(1 - (after + 1) / (before + 0.5), 0)))
        front, back, closed = (np.concatenate(column) for column in zip(*found, strict=True))
        return front[closed > 0], back[closed > 0], closed[closed > 0]

    def thinned(self, per_camera: int) -> "Tracks":
        """Keep about so many sightings in each camera, trusted ones first, but all where tracks are scarce."""
        chances = np.sqrt(self.votes)
        seen = np.bincount(self.viewers, chances[self.track], self.cameras)
        scarcest = np.full(len(self), float(len(self)))
        np.minimum.at(scarcest, self.track, seen[self.viewers])
        chances = np.minimum(chances * per_camera / scarcest, 1)
        votes = self.votes / chances  # a kept track also votes for those like it that are left out
        return self.with_votes(votes / np.maximum(scarcest / per_camera, 1)).only(self.ids * GOLDEN_RATIO % 1 < chances)

    def step(self, first: int, second: int) -> tuple[Array, Array, Array]:
        """Give the tracks that two cameras both see, with their places in each."""
        before, after = self.places[first], self.places[second]
        present = np.flatnonzero(np.isfinite(before[:, 0] + after[:, 0]))
        return present, before[present], after[present]
