"""Numbering the words of a large collection without making a Python object of each."""

import threading
from typing import Any

import numpy as np

from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.jit import kernel
from rankgauge.retrieval.search.analysis import WORD_BYTES

FEWEST_SLOT_BITS = 21
WORDS_PER_CALL = 2_000_000
AHEAD = 128
GOLDEN_RATIO = -0x61C8864680B583EB


@kernel(_nrt=False, no_cpython_wrapper=True)
def _piece(eights: Ints, at: int, end: int) -> Any:
    """The next eight bytes of a word, or as many as are left."""
    return eights[at] & ((1 << 8 * (end - at)) - 1 if end - at < 8 else -1)


@kernel(_nrt=False)
def _number(
    eights: Ints, edges: Ints, slots: Ints, bits: int, used: Ints, numbers: Ints, fresh: Ints
) -> int:
    # A word is a chain of eight-byte pieces, ending in a shorter one. A slot holds a piece, the
    # number of the chain before it and a number of its own, so no bytes are compared one by one.
    mask, found = (1 << bits) - 1, 0
    for word in range(len(numbers)):
        if word % AHEAD == 0:
            # Reading the coming slots without a branch lets their cache misses overlap.
            for coming in range(word, word + AHEAD if word + AHEAD < len(numbers) else word):
                at, end = edges[2 * coming], edges[2 * coming + 1]
                one = _piece(eights, at, end) * GOLDEN_RATIO
                two = (
                    one + 1 + _piece(eights, at + 8 if at + 8 < end else end, end)
                ) * GOLDEN_RATIO
                two = one if end - at < 8 else two
                numbers[coming] = (
                    slots[one >> 64 - bits & mask, 1] + slots[two >> 64 - bits & mask, 1]
                )
        at, end, number, mixed = edges[2 * word], edges[2 * word + 1], 0, -1
        while at <= end:
            last, piece = int(end - at < 8), _piece(eights, at, end)
            mixed = (mixed + 1 + piece) * GOLDEN_RATIO
            slot = mixed >> 64 - bits & mask
            while slots[slot, 1] and (slots[slot, 0] != piece or slots[slot, 1] >> 32 != number):
                slot = (slot + 1) & mask
            if not slots[slot, 1]:
                used[last] += 1
                slots[slot, 0], slots[slot, 1] = piece, number << 32 | used[last]
                fresh[found] = word
                found += last
            number = slots[slot, 1] & 0xFFFFFFFF
            at += 8
        numbers[word] = number - 1
    return found


class WordTable:
    """Like `Numbering`, for many threads. A word may get more than one number."""

    def __init__(self) -> None:
        #: The word that each number stands for.
        self.words: list[bytes] = []
        self._lock = threading.Lock()
        self._bits = 0
        self._slots = np.zeros((0, 2), np.int64)
        self._used = np.zeros(2, np.int64)

    def number(self, texts: list[bytes]) -> tuple[Ints, Ints]:
        """The offset of each text, and the numbers of their words end to end."""
        joined = b" ".join([b"", *texts, bytes(8)]).translate(WORD_BYTES)
        inside = np.frombuffer(joined, np.uint8) != 32
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        edges += 1
        eights: Ints = np.ndarray(len(joined) - 7, "<i8", joined, strides=(1,))
        numbers = np.empty(len(edges) // 2, np.int32)
        for first in range(0, len(numbers), WORDS_PER_CALL):
            part = numbers[first : first + WORDS_PER_CALL]
            cuts = edges[2 * first : 2 * (first + len(part))]
            fresh = np.empty(len(part), np.int64)
            with self._lock:
                self._make_room(len(part) + int(cuts[-1] - cuts[0]) // 8)
                table = self._slots, self._bits, self._used
                found = _number.compiled(eights, cuts, *table, part, fresh)
                starts, ends = cuts.reshape(-1, 2)[fresh[:found]].T.tolist()
                self.words += map(joined.__getitem__, map(slice, starts, ends))
        bounds = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        return np.searchsorted(edges, bounds, side="right") // 2, numbers

    def _make_room(self, more: int) -> None:
        # A full table is dropped, not copied: the words that come again are numbered again.
        needed = int(self._used.sum()) + more
        if needed > 0.75 * len(self._slots):
            self._bits = max(FEWEST_SLOT_BITS, (2 * needed).bit_length())
            self._slots = np.zeros((1 << self._bits, 2), np.int64)
