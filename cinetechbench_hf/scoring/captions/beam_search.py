"""METEOR's beam search for an alignment, run on every pair of a batch in step.

One step handles one reference position of every pair. Each *option* there, a candidate match or skipping the word,
may extend each path in that pair's beam. Options that cannot reach the next beam are dropped before any path is
built, which changes no result.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Ints, stable_order, starts_of
from .candidates import EXACT, LONGEST_PHRASE, Batch, Matches

BEAM = 40
_PATHS = np.arange(BEAM)[:, None]
# Each path's used prediction words are bits in 64-bit blocks. Blocks overlap, so that any phrase lies within one.
_STRIDE = 64 - LONGEST_PHRASE + 1
_OVERLAPS = np.uint64(2**64 - 2**_STRIDE + 2 ** (64 - _STRIDE) - 1)
_RANK_LIMIT = 2**63
_CLOSED, _SKIP = -1, -2  # a path's end when no chunk is open; a skip's start, which continues nothing


class _Options(NamedTuple):
    """By step, then pair, then the order in which they are tried. Positions count from the start of their text."""

    match: Ints  # row in the candidates; -1 for a skip
    pair: Ints
    step: Ints
    until: Ints  # the next step at which a path that takes this is free to choose
    start: Ints
    end: Ints
    coverage: Ints
    distance: Ints


def best_alignments(batch: Batch, candidates: Matches) -> Matches:
    """Choose each pair's alignment. The pairs must be in order of falling reference length."""
    if not len(candidates.reference):
        return candidates
    options = _options(batch, candidates)
    chosen = options.match[_Search(batch, options).run()]
    return candidates.take(np.sort(chosen[chosen >= 0]))


def _options(batch: Batch, candidates: Matches) -> _Options:
    reference, reference_length, prediction, prediction_length, kind = candidates
    # A candidate that shares no word with another is always taken: there is no skip beside it.
    edges = np.bincount(np.concatenate([reference, prediction]), minlength=len(batch.words) + 1)
    for ends in (reference + reference_length, prediction + prediction_length):
        edges -= np.bincount(ends, minlength=len(edges))
    shared = np.concatenate([[0], np.cumsum(np.cumsum(edges) > 1)])
    forced = (shared[reference] == shared[reference + reference_length]) & (
        shared[prediction] == shared[prediction + prediction_length]
    )
    may_skip = np.ones(batch.reference_words, bool)
    may_skip[reference[forced]] = False

    positions = np.concatenate([reference, np.flatnonzero(may_skip)])
    pair = batch.pair_of[positions]
    step = positions - batch.starts[pair]
    order = stable_order(step * batch.size + pair)
    pair, step = pair[order], step[order]
    match = np.where(order < len(reference), order, -1)

    def column(values: NDArray[Any], of_skip: int) -> Ints:
        return np.concatenate([values, [of_skip]], dtype=np.int64)[match]

    start = column(prediction - batch.starts[batch.text_of[prediction]], _SKIP)
    return _Options(
        match=match,
        pair=pair,
        step=step,
        until=step + column(reference_length, 1),
        start=start,
        end=start + column(prediction_length, _CLOSED - _SKIP),
        coverage=column(np.where(kind == EXACT, 2, reference_length // 2 + prediction_length // 2), 0),
        distance=np.where(match >= 0, np.abs(start - step), 0),
    )


class _Search:
    """A path's rank is one integer, lowest first. From the highest bits: coverage (negated), chunks, distance.

    The beam's arrays have a row for each of the BEAM paths, best first, and a column for each pair still going.
    """

    def __init__(self, batch: Batch, options: _Options) -> None:
        self.options = options
        self.steps = batch.lengths[: batch.size]
        self.firsts = np.flatnonzero(np.diff(options.step * batch.size + options.pair, prepend=-1))

        self.chunk = int(np.bincount(options.pair, options.distance).max()) + 1
        coverage_unit = self.chunk * (int(self.steps[0]) + 2)
        coverages = np.bincount(options.pair[self.firsts], np.maximum.reduceat(options.coverage, self.firsts))
        handicap = coverage_unit * (int(coverages.max()) + 1)
        self.barred = 4 * handicap  # added to a cell, puts it past any bound
        # Only two very long texts need Python's own integers.
        self.rank_type: Any = np.int64 if self.barred * (batch.size + 4) < _RANK_LIMIT else object
        self.gain = options.coverage.astype(self.rank_type) * -coverage_unit

        self.width = int(batch.lengths[batch.size :].max()) + 3
        blocks = self.width // _STRIDE + 2
        block, bit = np.divmod(np.maximum(options.start, 0), _STRIDE)
        self.block = options.pair * blocks + block
        words = (options.end - options.start) * (options.match >= 0)
        self.mask = ((1 << words) - 1).astype(np.uint64) << bit.astype(np.uint64)

        shape = (BEAM, np.count_nonzero(self.steps))
        # The beam starts full of copies of the empty path, so far behind that they never displace a real one.
        self.ranks = np.zeros(shape, self.rank_type)
        self.ranks[1:] = handicap
        self.ends = np.full(shape, _CLOSED)
        self.until = np.zeros(shape, np.int64)
        self.used = np.zeros((*shape, blocks), np.uint64)
        self.ended_at = np.full(shape[1] * self.width, -1, np.int32)  # the last step at which a path ended at a word

    def run(self) -> Ints:
        """Give the options on each pair's best path."""
        going = np.searchsorted(-self.steps, -np.arange(self.steps[0] + 1))
        groups = starts_of(going).tolist()
        bounds = np.append(self.firsts, len(self.gain))[groups].tolist()
        best = np.zeros(going[0], np.int64)
        history = []
        for step, left in enumerate(going[1:].tolist()):
            rows = slice(bounds[step], bounds[step + 1])
            busy = self.until > step  # in the middle of a phrase
            parents, taken = self._choose(step, rows, self.firsts[groups[step] : groups[step + 1]] - rows.start, busy)
            history.append((parents.astype(np.int8), taken.astype(np.int32)))
            self._extend(parents, taken, busy)
            if left < going[step]:
                final = self.ranks + (self.ends != _CLOSED).astype(self.rank_type) * self.chunk
                best[left : going[step]] = final[:, left:].argmin(axis=0)
                self.ranks, self.ends = self.ranks[:, :left], self.ends[:, :left]
                self.until, self.used = self.until[:, :left], np.ascontiguousarray(self.used[:, :left])

        chosen = []
        for small_parents, small_taken in reversed(history):
            pairs = np.arange(small_parents.shape[1])
            chosen.append(small_taken[best[pairs], pairs])
            best[pairs] = small_parents[best[pairs], pairs]
        return np.concatenate(chosen)

    def _choose(self, step: int, rows: slice, firsts: Ints, busy: NDArray[np.bool_]) -> tuple[Ints, Ints]:
        """Rank every path extended by every option, and keep the best. Gives their parents and options."""
        options, rank_type = self.options, self.rank_type
        pair, start, distance = options.pair[rows], options.start[rows], options.distance[rows]
        block, mask = self.block[rows], self.mask[rows]
        lasts = np.concatenate([firsts[1:], [len(pair)]]) - 1

        # Paths differ little, so nearly every option is free for all of them or for none. The rest are contested.
        used = self.used.reshape(BEAM, -1)
        free = np.bitwise_or.reduce(used).take(block) & mask == 0
        possible = np.bitwise_and.reduce(used).take(block) & mask == 0
        is_contested = possible & ~free
        contested = is_contested.nonzero()[0]
        blocked = used.take(block[contested], axis=1) & mask[contested] != 0

        # METEOR charges a candidate's distance to the options tried after it, not to the candidate's own path.
        shared_charges = starts_of(distance * free)
        own_charges = np.zeros((BEAM, len(contested) + 1), rank_type)
        own_charges[:, 1:] = (~blocked * distance[contested]).cumsum(axis=1)
        own_column = starts_of(is_contested)
        of_option = self.gain[rows] + (shared_charges - shared_charges[firsts][pair])
        of_path = self.ranks + (self.ends != _CLOSED).astype(rank_type) * self.chunk
        earlier_pairs = own_charges.take(own_column[firsts], axis=1)

        # The best free option gives each path a child, which fills the beam: nothing worse needs to be ranked.
        best_free = np.minimum.reduceat(np.where(free, of_option, self.barred), firsts)
        at_worst = of_path + own_charges.take(own_column[lasts], axis=1) - earlier_pairs + best_free
        bound = np.where(busy, self.ranks, at_worst).max(axis=0)
        best_path = of_path.min(axis=0)
        self.ended_at[self.ends + np.arange(2, len(firsts) * self.width, self.width)] = step
        continues = self.ended_at[pair * self.width + start + 2] == step
        hopeful = possible & (of_option - continues.astype(rank_type) * self.chunk <= (bound - best_path)[pair])
        hopeful[lasts] = True
        kept = hopeful.nonzero()[0]
        pair = pair[kept]

        # Shift each pair's ranks into a range of its own, so that one sort serves all.
        # Each cell is one path (row) extended by one kept option (column).
        floor = best_path + np.minimum(np.minimum.reduceat(of_option, firsts), 0) - self.chunk
        shift = starts_of(bound - floor + 1) - floor
        of_path += shift - earlier_pairs
        of_path[busy] += self.barred
        cells = of_path.take(pair, axis=1)
        cells += of_option[kept]
        # A contested option reads from the second half, which also bars the paths that have used its words.
        own_charges = np.concatenate([own_charges, own_charges[:, :-1] + blocked.astype(rank_type) * self.barred], 1)
        cells += own_charges.take(own_column[kept] + is_contested[kept] * (len(contested) + 1), axis=1)
        joining = continues[kept].nonzero()[0]
        joins = self.ends.take(pair[joining], axis=1) == start[kept[joining]]
        cells[:, joining] -= joins.astype(rank_type) * self.chunk
        kept_lasts = kept.searchsorted(lasts)
        cells[:, kept_lasts] = np.where(busy, self.ranks + shift, cells[:, kept_lasts])  # a busy path skips at no cost

        # Cells are read path by path, so the stable sort breaks ties as METEOR does.
        bound = np.minimum(bound + shift, np.minimum.reduceat(cells.max(axis=0), kept.searchsorted(firsts)))
        places = (cells <= bound[pair]).ravel().nonzero()[0]
        ranks = cells.take(places)
        order = stable_order(ranks)
        winners = order[ranks.searchsorted(floor + shift, sorter=order) + _PATHS]
        self.ranks = ranks[winners] - shift
        places = places[winners]
        parents = places // len(kept)
        return parents, kept[places - parents * len(kept)] + rows.start

    def _extend(self, parents: Ints, taken: Ints, busy: NDArray[np.bool_]) -> None:
        _, pairs, blocks = self.used.shape
        parents = parents * pairs + np.arange(pairs)
        self.ends = np.where(busy.take(parents), self.ends.take(parents), self.options.end[taken])
        self.until = np.maximum(self.until.take(parents), self.options.until[taken])
        self.used = self.used.reshape(-1, blocks).take(parents, axis=0)
        used, mask = self.used.ravel(), self.mask[taken].ravel()
        places = (self.block[taken] + _PATHS * (pairs * blocks)).ravel()
        used[places] |= mask
        overlaps = (mask & _OVERLAPS).nonzero()[0]
        places, mask = places[overlaps], mask[overlaps]
        used[places + 1] |= mask >> np.uint64(_STRIDE)
        used[places - 1] |= mask << np.uint64(_STRIDE)  # before a first block lies a spare one, which is never read
