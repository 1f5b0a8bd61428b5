"""The pruned, vectorised search against a plain one that builds every path."""

import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cinetechbench_hf.scoring.captions import alignment
from cinetechbench_hf.scoring.captions.alignment import EXACT, Batch, find_candidates
from cinetechbench_hf.scoring.captions.word_index import load_index

PHRASES = ["the", "a", "of", "to", "many", "shot", "shots", "image", "picture", "zq"]
PHRASES += ["of the", "a lot of", "a great deal of", "in order to", "so as to"]


@pytest.fixture(scope="module")
def index():
    return load_index()


def rows(matches):
    return list(zip(*(column.tolist() for column in matches), strict=True))


def words_of(match):
    reference, reference_length, prediction, prediction_length, _ = match
    return {*range(reference, reference + reference_length), *range(prediction, prediction + prediction_length)}


def plain_search(candidates, reference_positions, prediction_start):
    claims = Counter(word for match in candidates for word in words_of(match))
    beam = [((0, 0, 0), None, frozenset(), ())]  # (-coverage, chunks, distance), end of the open chunk, used, matches
    for position in reference_positions:
        here = [(match, words_of(match)) for match in candidates if match[0] == position]
        forced = any(all(claims[word] == 1 for word in words) for _, words in here)
        children = []
        for path in beam:
            (lack, chunks, distance), end, used, taken = path
            if position in used:
                children.append(path)
                continue
            for match, words in here:
                if used.isdisjoint(words):
                    _, reference_length, start, length, kind = match
                    gain = 2 if kind == EXACT else reference_length // 2 + length // 2
                    rank = (lack - gain, chunks + (end not in (None, start)), distance)
                    children.append((rank, start + length, used | words, (*taken, match)))
                    distance += abs(start - prediction_start - position + reference_positions[0])
            if not forced:
                children.append(((lack, chunks + (end is not None), distance), None, used, taken))
        beam = sorted(children, key=lambda child: child[0])[: alignment.BEAM]
    return min(beam, key=lambda path: (path[0][0], path[0][1] + (path[1] is not None), path[0][2]))[3]


def check(pairs, index):
    batch = Batch(sorted(pairs, key=lambda pair: -len(pair[1])))
    candidates = find_candidates(batch, index)
    expected = []
    for pair in range(batch.size):
        positions = range(batch.starts[pair], batch.starts[pair] + batch.lengths[pair])
        own = [match for match in rows(candidates) if match[0] in positions]
        expected += plain_search(own, positions, batch.starts[batch.size + pair])
    assert rows(alignment.best_alignments(batch, candidates)) == expected


def texts(least):
    return st.lists(st.sampled_from(PHRASES), min_size=least, max_size=12).map(lambda parts: " ".join(parts).split())


@settings(max_examples=60)
@given(st.lists(st.tuples(texts(1), texts(0)), min_size=1, max_size=4))
def test_search_equals_the_plain_one(index, pairs):
    check(pairs, index)


@pytest.mark.parametrize("integers", ["machine", "python"])
def test_search_equals_the_plain_one_on_long_predictions(index, integers, monkeypatch):
    if integers == "python":
        monkeypatch.setattr(alignment, "_RANK_LIMIT", 0)
    rng = random.Random(5)
    check([[" ".join(rng.choices(PHRASES, k=count)).split() for count in (45, 25)] for _ in range(3)], index)
