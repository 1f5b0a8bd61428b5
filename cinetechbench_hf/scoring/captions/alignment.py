"""METEOR's word alignment, vectorised over a batch of (prediction, reference) pairs.

`find_candidates` lists every exact, stem, synonym and paraphrase match. `best_alignments` then runs METEOR's beam
search, in which one step handles one reference position of every pair. Each *option* there, a candidate match or
skipping the word, may extend each path in that pair's beam. Options that cannot enter the next beam are pruned before
any path is built, which changes no result.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import (
    HASH_PADDING,
    Hashes,
    Ints,
    concat_ranges,
    encode_texts,
    find_sorted,
    hash_ints,
    hash_spans,
    may_contain,
    offsets,
    sorted_unique,
    stable_argsort,
)
from .meteor_words import stem_ids, synonym_pairs, word_ids
from .word_index import WordIndex

EXACT, STEM, SYNONYM, PARAPHRASE = range(4)
LONGEST_PHRASE = 7  # words, in METEOR's paraphrase table
MAX_MATCHES = 5_000_000  # for one pair
_BATCH_MATCHES = 1_500_000  # for a batch of several pairs, which is split when it has more

Pair = tuple[Sequence[str], Sequence[str]]  # the words of a prediction and of a reference


class TooManyMatches(Exception):
    """The batch has too many candidates to hold."""


class Batch:
    """The words of all pairs concatenated, references first. A word's *position* is its index in that sequence."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        self.size = len(pairs)
        texts = [reference for _, reference in pairs] + [prediction for prediction, _ in pairs]
        self.vocabulary, self.words, self.lengths = encode_texts(texts)
        self.starts = offsets(self.lengths)
        self.text_of = np.repeat(np.arange(len(texts)), self.lengths)
        self.pair_of = self.text_of % self.size
        self.reference_words = int(self.lengths[: self.size].sum())
        self.content = " ".join([*(" ".join(text) for text in texts if text), ""]).encode("utf-8", "surrogatepass")


class Matches(NamedTuple):
    """Matched spans, a row each, as positions in a Batch."""

    reference: Ints
    reference_length: Ints
    prediction: Ints
    prediction_length: Ints
    kind: Ints

    def take(self, rows: Ints) -> "Matches":
        return Matches(*(column[rows] for column in self))


def find_candidates(batch: Batch, index: WordIndex) -> Matches:
    """List the candidates by reference position, and for each position in the order that METEOR tries them."""
    joiner = _Joiner(MAX_MATCHES if batch.size == 1 else _BATCH_MATCHES)
    split, words = batch.reference_words, batch.words
    identity = word_ids(batch.vocabulary)[words]
    scope = batch.pair_of * len(batch.vocabulary)  # keeps each pair's keys apart from the others'
    found: list[tuple[np.ndarray, ...]] = []

    def add_words(kind: int, reference: Ints, prediction: Ints) -> None:
        prediction = prediction + split
        if kind != EXACT:
            differ = identity[reference] != identity[prediction]
            reference, prediction = reference[differ], prediction[differ]
        ones = np.ones(len(reference), np.int8)
        found.append((reference, ones, prediction, ones, ones * np.int8(kind)))

    keys = scope + identity
    add_words(EXACT, *joiner.join(keys[:split], keys[split:]))

    joiner.budget += len(found[0][0])  # equal words have equal stems, so they are about to be counted again
    keys = scope + stem_ids(batch.vocabulary)[words]
    add_words(STEM, *joiner.join(keys[:split], keys[split:]))

    word, synonym = synonym_pairs(batch.vocabulary, index)
    counts = np.bincount(word, minlength=len(batch.vocabulary))
    positions, rows = concat_ranges(offsets(counts)[words[:split]], counts[words[:split]])
    asked, prediction = joiner.join(scope[positions] + synonym[rows], (scope + words)[split:])
    order = stable_argsort(positions[asked] * len(words) + prediction)
    add_words(SYNONYM, positions[asked][order], prediction[order])

    found += _paraphrases(batch, index, joiner)
    matches = Matches(*(np.concatenate(column) for column in zip(*found, strict=True)))
    return matches.take(stable_argsort(matches.reference))


def _paraphrases(batch: Batch, index: WordIndex, joiner: "_Joiner") -> list[tuple[np.ndarray, ...]]:
    """Look up the references' phrases in the predictions, then the predictions' in the references."""
    hashes = _span_hashes(batch)
    # Keep only the table entries whose phrase and paraphrase both occur in the batch.
    wanted = may_contain(index.paraphrases.keys, hashes)
    source_hashes = sorted_unique(hashes[wanted])
    sources, target_hashes = index.paraphrases.get(source_hashes)
    likely = may_contain(hashes, target_hashes)
    sources, target_hashes = sources[likely], target_hashes[likely]
    wanted |= may_contain(target_hashes, hashes)
    start, length = np.divmod(np.flatnonzero(wanted), LONGEST_PHRASE)
    fits = start + length < (batch.starts + batch.lengths)[batch.text_of[start]]
    start, length = start[fits], (length[fits] + 1).astype(np.int8)
    phrases, phrase = np.unique(hashes[wanted][fits], return_inverse=True)
    occurring, targets = find_sorted(phrases, target_hashes)
    sources = sources[occurring]

    # Each phrase's paraphrases are a slice of `targets`.
    counts, firsts = np.zeros((2, len(phrases)), np.int64)
    listed, as_phrase = find_sorted(phrases, source_hashes)
    per_source = np.bincount(sources, minlength=len(source_hashes))
    counts[as_phrase], firsts[as_phrase] = per_source[listed], offsets(per_source)[listed]
    scope = batch.pair_of[start] * len(phrases)

    def look_up(queries: Ints, keys: Ints) -> tuple[Ints, Ints]:
        owners, rows = concat_ranges(firsts[phrase[queries]], counts[phrase[queries]])
        asked, answers = joiner.join(scope[queries][owners] + targets[rows], (scope + phrase)[keys])
        return queries[owners[asked]], keys[answers]

    in_references, in_predictions = np.split(np.arange(len(start)), [np.searchsorted(start, batch.reference_words)])
    return [
        (start[left], length[left], start[right], length[right], np.full(len(left), PARAPHRASE, np.int8))
        for left, right in (look_up(in_references, in_predictions), look_up(in_predictions, in_references)[::-1])
    ]


def _span_hashes(batch: Batch) -> Hashes:
    """Hash the spans of 1 to LONGEST_PHRASE words from each position, even those that run past their text's end."""
    content = batch.content + b" " * LONGEST_PHRASE + HASH_PADDING
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord(" "))
    starts = np.concatenate([[0], ends[: len(batch.words) - 1] + 1])
    hashes = np.empty((len(batch.words), LONGEST_PHRASE), np.uint64)
    for extra in range(LONGEST_PHRASE):
        hashes[:, extra] = hash_spans(content, starts, ends[extra : extra + len(starts)] - starts)
    return hashes.ravel()


class _Joiner:
    """An inner join on integer keys, which raises TooManyMatches before it would exceed its row budget."""

    def __init__(self, budget: int) -> None:
        self.budget = budget

    def join(self, left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """Give the indices of every pair of equal keys, sorted by the left index and then the right."""
        order = stable_argsort(right)
        ordered = right[order]
        firsts = np.flatnonzero(np.diff(ordered, prepend=-1))
        likely = np.flatnonzero(may_contain(hash_ints(ordered[firsts]), hash_ints(left)))
        found, groups = find_sorted(ordered[firsts], left[likely])
        counts = np.diff(firsts, append=len(right))[groups]
        self.budget -= int(counts.sum())
        if self.budget < 0:
            raise TooManyMatches
        owners, places = concat_ranges(firsts[groups], counts)
        return likely[found][owners], order[places]


# Beam search

BEAM = 40
_PATHS = np.arange(BEAM)[:, None]
# Each path's used prediction words are bits in 64-bit blocks. Blocks overlap, so that any phrase lies within one.
_STRIDE = 64 - LONGEST_PHRASE + 1
_OVERLAPS = np.uint64(2**64 - 2**_STRIDE + 2 ** (64 - _STRIDE) - 1)
_RANK_LIMIT = 2**63
_CLOSED, _SKIP = -1, -2  # sentinels: a path's end when no chunk is open, and a skip's start


class _Options(NamedTuple):
    """Sorted by step, pair and the order in which METEOR tries them. Positions are relative to their own text."""

    match: Ints  # row in the candidates; -1 for a skip
    pair: Ints
    step: Ints
    until: Ints  # the next step at which a path that takes this is free to choose
    start: Ints
    end: Ints
    coverage: Ints
    distance: Ints


def best_alignments(batch: Batch, candidates: Matches) -> Matches:
    """Choose each pair's alignment. The pairs must be in order of decreasing reference length."""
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
    order = stable_argsort(step * batch.size + pair)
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

    The beam's arrays have a row for each of the BEAM paths, best first, and a column for each unfinished pair.
    """

    def __init__(self, batch: Batch, options: _Options) -> None:
        self.options = options
        self.steps = batch.lengths[: batch.size]
        self.firsts = np.flatnonzero(np.diff(options.step * batch.size + options.pair, prepend=-1))

        self.chunk = int(np.bincount(options.pair, options.distance).max()) + 1
        coverage_unit = self.chunk * (int(self.steps[0]) + 2)
        coverages = np.bincount(options.pair[self.firsts], np.maximum.reduceat(options.coverage, self.firsts))
        padding_rank = coverage_unit * (int(coverages.max()) + 1)
        self.excluded = 4 * padding_rank  # added to a rank to exclude that path
        # The ranks overflow int64 only when both texts are very long.
        self.rank_type: Any = np.int64 if self.excluded * (batch.size + 4) < _RANK_LIMIT else object
        self.gain = options.coverage.astype(self.rank_type) * -coverage_unit

        self.width = int(batch.lengths[batch.size :].max()) + 3
        blocks = self.width // _STRIDE + 2
        block, bit = np.divmod(np.maximum(options.start, 0), _STRIDE)
        self.block = options.pair * blocks + block
        words = (options.end - options.start) * (options.match >= 0)
        self.mask = ((1 << words) - 1).astype(np.uint64) << bit.astype(np.uint64)

        shape = (BEAM, np.count_nonzero(self.steps))
        # The beam starts full of copies of the empty path, ranked too low to displace a real one.
        self.ranks = np.zeros(shape, self.rank_type)
        self.ranks[1:] = padding_rank
        self.ends = np.full(shape, _CLOSED)
        self.until = np.zeros(shape, np.int64)
        self.used = np.zeros((*shape, blocks), np.uint64)
        self.ended_at = np.full(shape[1] * self.width, -1, np.int32)  # the last step at which a path ended at a word

    def run(self) -> Ints:
        """Give the options on each pair's best path."""
        active = np.searchsorted(-self.steps, -np.arange(self.steps[0] + 1))
        groups = offsets(active).tolist()
        bounds = np.append(self.firsts, len(self.gain))[groups].tolist()
        best = np.zeros(active[0], np.int64)
        history = []
        for step, left in enumerate(active[1:].tolist()):
            rows = slice(bounds[step], bounds[step + 1])
            in_phrase = self.until > step
            parents, taken = self._choose(
                step, rows, self.firsts[groups[step] : groups[step + 1]] - rows.start, in_phrase
            )
            history.append((parents.astype(np.int8), taken.astype(np.int32)))
            self._extend(parents, taken, in_phrase)
            if left < active[step]:
                final = self.ranks + (self.ends != _CLOSED).astype(self.rank_type) * self.chunk
                best[left : active[step]] = final[:, left:].argmin(axis=0)
                self.ranks, self.ends = self.ranks[:, :left], self.ends[:, :left]
                self.until, self.used = self.until[:, :left], np.ascontiguousarray(self.used[:, :left])

        chosen = []
        for small_parents, small_taken in reversed(history):
            pairs = np.arange(small_parents.shape[1])
            chosen.append(small_taken[best[pairs], pairs])
            best[pairs] = small_parents[best[pairs], pairs]
        return np.concatenate(chosen)

    def _choose(self, step: int, rows: slice, firsts: Ints, in_phrase: NDArray[np.bool_]) -> tuple[Ints, Ints]:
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
        shared_charges = offsets(distance * free)
        own_charges = np.zeros((BEAM, len(contested) + 1), rank_type)
        own_charges[:, 1:] = (~blocked * distance[contested]).cumsum(axis=1)
        own_column = offsets(is_contested)
        of_option = self.gain[rows] + (shared_charges - shared_charges[firsts][pair])
        of_path = self.ranks + (self.ends != _CLOSED).astype(rank_type) * self.chunk
        earlier_pairs = own_charges.take(own_column[firsts], axis=1)

        # Extending every path by the best free option already fills the beam, so anything worse can be pruned.
        best_free = np.minimum.reduceat(np.where(free, of_option, self.excluded), firsts)
        at_worst = of_path + own_charges.take(own_column[lasts], axis=1) - earlier_pairs + best_free
        bound = np.where(in_phrase, self.ranks, at_worst).max(axis=0)
        best_path = of_path.min(axis=0)
        self.ended_at[self.ends + np.arange(2, len(firsts) * self.width, self.width)] = step
        continues = self.ended_at[pair * self.width + start + 2] == step
        promising = possible & (of_option - continues.astype(rank_type) * self.chunk <= (bound - best_path)[pair])
        promising[lasts] = True
        kept = promising.nonzero()[0]
        pair = pair[kept]

        # Shift each pair's ranks into a range of its own, so that one sort serves all.
        # Each cell is one path (row) extended by one kept option (column).
        floor = best_path + np.minimum(np.minimum.reduceat(of_option, firsts), 0) - self.chunk
        shift = offsets(bound - floor + 1) - floor
        of_path += shift - earlier_pairs
        of_path[in_phrase] += self.excluded
        cells = of_path.take(pair, axis=1)
        cells += of_option[kept]
        # A contested option reads from the second half, which also bars the paths that have used its words.
        own_charges = np.concatenate([own_charges, own_charges[:, :-1] + blocked.astype(rank_type) * self.excluded], 1)
        cells += own_charges.take(own_column[kept] + is_contested[kept] * (len(contested) + 1), axis=1)
        joining = continues[kept].nonzero()[0]
        joins = self.ends.take(pair[joining], axis=1) == start[kept[joining]]
        cells[:, joining] -= joins.astype(rank_type) * self.chunk
        kept_lasts = kept.searchsorted(lasts)
        cells[:, kept_lasts] = np.where(in_phrase, self.ranks + shift, cells[:, kept_lasts])  # no cost inside a phrase

        # Cells are read path by path, so the stable sort breaks ties as METEOR does.
        bound = np.minimum(bound + shift, np.minimum.reduceat(cells.max(axis=0), kept.searchsorted(firsts)))
        places = (cells <= bound[pair]).ravel().nonzero()[0]
        ranks = cells.take(places)
        order = stable_argsort(ranks)
        winners = order[ranks.searchsorted(floor + shift, sorter=order) + _PATHS]
        self.ranks = ranks[winners] - shift
        places = places[winners]
        parents = places // len(kept)
        return parents, kept[places - parents * len(kept)] + rows.start

    def _extend(self, parents: Ints, taken: Ints, in_phrase: NDArray[np.bool_]) -> None:
        _, pairs, blocks = self.used.shape
        parents = parents * pairs + np.arange(pairs)
        self.ends = np.where(in_phrase.take(parents), self.ends.take(parents), self.options.end[taken])
        self.until = np.maximum(self.until.take(parents), self.options.until[taken])
        self.used = self.used.reshape(-1, blocks).take(parents, axis=0)
        used, mask = self.used.ravel(), self.mask[taken].ravel()
        places = (self.block[taken] + _PATHS * (pairs * blocks)).ravel()
        used[places] |= mask
        overlaps = (mask & _OVERLAPS).nonzero()[0]
        places, mask = places[overlaps], mask[overlaps]
        used[places + 1] |= mask >> np.uint64(_STRIDE)
        used[places - 1] |= mask << np.uint64(_STRIDE)  # block 0 spills into a spare block, which is never read
