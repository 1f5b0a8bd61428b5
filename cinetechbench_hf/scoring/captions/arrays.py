"""NumPy helpers for matching whole batches of texts without a Python loop."""

import zlib
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Hashes = NDArray[np.uint64]

_PAGE = 512  # numbers in each partial sum of the checksum
HASH_PADDING = bytes(8)
_LOW_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], dtype=np.uint64)
_HASHED_BYTES = 256  # a longer span is in no word list, so only its start and length are hashed
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def encode_texts(texts: Sequence[Sequence[str]]) -> tuple[list[str], Ints, Ints]:
    """Give the vocabulary, the concatenated texts as indices into it, and each text's length."""
    words = list(chain.from_iterable(texts))
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    return list(numbers), np.fromiter(map(numbers.__getitem__, words), np.int64, len(words)), lengths


def offsets(lengths: NDArray[Any]) -> Ints:
    """Give the start of each segment: the exclusive cumulative sum of the lengths."""
    starts: Ints = lengths.cumsum() - lengths
    return starts


def concat_ranges(firsts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Concatenate the ranges [first, first + count). Gives the index of each element's range, and the element."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - offsets(counts))[owners]


def stable_argsort(keys: Ints) -> Ints:
    """Argsort non-negative keys stably. Packing each index into its key's low bits is several times faster."""
    bits = len(keys).bit_length()
    if keys.dtype == object or int(keys.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys << bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 2**bits - 1
    return packed


def may_contain(held: Hashes, wanted: Hashes) -> NDArray[np.bool_]:
    """Test which of `wanted` are in `held` with a Bloom filter: much faster than a search, with false positives."""
    bits = len(held).bit_length() + 3
    seen = np.zeros(2**bits, bool)
    seen[(held >> np.uint64(64 - bits)).view(np.int64)] = True
    return seen.take((wanted >> np.uint64(64 - bits)).view(np.int64))


def hash_ints(keys: Ints) -> Hashes:
    return keys.view(np.uint64) * _HASH_MULTIPLIER


def sorted_unique(values: NDArray[Any]) -> NDArray[Any]:
    ordered = np.sort(values)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


def find_sorted(ordered: NDArray[np.integer], wanted: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """Give the indices in `wanted`, and in the sorted array `ordered`, of the values that both contain."""
    if not len(ordered):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    places = np.searchsorted(ordered, wanted)
    found = np.flatnonzero(ordered.take(places, mode="clip") == wanted)
    return found, places[found]


def hash_spans(content: bytes, starts: Ints, lengths: Ints) -> Hashes:
    """Hash many spans of `content`, eight bytes at a time. The content must end in HASH_PADDING."""
    blocks = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))
    hashes = lengths.astype(np.uint64) * _HASH_MULTIPLIER
    lengths = np.minimum(lengths, _HASHED_BYTES)
    rows: slice | Ints = slice(None)
    while len(starts):
        mixed = (hashes[rows] ^ (blocks[starts] & _LOW_BYTES.take(lengths, mode="clip"))) * _HASH_MULTIPLIER
        mixed ^= mixed >> np.uint64(32)
        mixed *= _HASH_MULTIPLIER
        hashes[rows] = mixed ^ (mixed >> np.uint64(29))
        longer = np.flatnonzero(lengths > 8)
        rows = longer if isinstance(rows, slice) else rows[longer]
        starts, lengths = starts[longer] + 8, lengths[longer] - 8
    return hashes


def hash_words(words: Sequence[str]) -> Hashes:
    content = "\n".join([*words, ""]).encode("utf-8", "surrogatepass")
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    starts = np.concatenate([[0], ends + 1])[:-1]
    return hash_spans(content + HASH_PADDING, starts, ends - starts)


def checksum(numbers: Hashes) -> int:
    """Give the CRC of the page sums, which covers the whole index in a few milliseconds."""
    sums = np.add.reduceat(numbers, np.arange(0, len(numbers), _PAGE))
    return zlib.crc32(sums.astype("<u8").tobytes(), len(numbers))
