"""Finding terms in a large vocabulary."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rankgauge.core.arrays import Ints

#: Up to this many terms are found by bisection, which needs no preparation.
FEW_TERMS = 100


class Lookup:
    """Quicker than a dict to build, and to ask: with arrays, the cache misses overlap."""

    def __init__(self, vocabulary: list[str]) -> None:
        self._vocabulary = vocabulary

    def __reduce__(self) -> tuple[Any, ...]:
        return Lookup, (self._vocabulary,)  # Hashes differ between processes.

    def one(self, term: str) -> int:
        """The term's position in the sorted vocabulary, or -1."""
        at = bisect_left(self._vocabulary, term)
        return at if self._vocabulary[at : at + 1] == [term] else -1

    def many(self, terms: Sequence[str]) -> Ints:
        if len(terms) <= FEW_TERMS or not self._vocabulary:
            return np.fromiter(map(self.one, terms), np.int64, len(terms))
        first, second, words = self._tables
        wanted, hashes = np.array(terms, object), _hashes(terms)
        found = first[hashes % len(first)].astype(np.int64)
        again = np.flatnonzero((found >= 0) & (words[found] != wanted))
        found[again] = second[(hashes[again] >> 32) % len(second)]
        again = again[(found[again] >= 0) & (words[found[again]] != wanted[again])]
        found[again] = [self.one(term) for term in wanted[again]]
        return found

    @cached_property
    def _tables(self) -> tuple[Ints, Ints, Any]:
        """Positions by hash. Terms that lose their slot try the second table, then bisection."""
        hashes, positions = _hashes(self._vocabulary), np.arange(len(self._vocabulary))
        first, second = np.full((2, 4 * len(hashes) + 1), -1, np.int32)
        first[hashes % len(first)] = positions
        lost = first[hashes % len(first)] != positions
        second[(hashes[lost] >> 32) % len(second)] = positions[lost]
        return first, second, np.array(self._vocabulary, object)


def _hashes(terms: Sequence[str]) -> Ints:
    return np.fromiter(map(hash, terms), np.int64, len(terms))
