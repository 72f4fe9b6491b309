"""How often each item beat each other: dense for few items, sparse for many."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.limits import require_memory
from rankgauge.core.tally import Tally

if TYPE_CHECKING:
    from rankgauge.core.source import Source

ALWAYS_DENSE = 512
_ALTERNATIVE = "Use a method that needs no table of pairs, such as plackett-luce or borda."


@kernel()
def _count_dense(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats, wins: Floats, ties: Floats
) -> None:
    for row in range(len(counts)):
        stop, count = np.uint64(offsets[row + 1]), counts[row]
        # Unsigned indices spare the inner loop a check for negative ones.
        for entry in range(np.uint64(offsets[row]), stop):
            item, other = np.uint32(codes[entry]), np.uint64(entry + 1)
            while len(ties) and other < stop and places[other] == places[entry]:
                ties[item, codes[other]] += count
                other += np.uint64(1)
            beaten = wins[item]
            for behind in range(other, stop):
                beaten[np.uint32(codes[behind])] += count


@kernel()
def _list_pairs(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats,
    cursor: Ints, others: Ints, weights: Floats,
) -> None:  # fmt: skip
    """File each pair under its earlier item. A tie has its count negated."""
    for row in range(len(counts)):
        for entry in range(offsets[row], offsets[row + 1]):
            at = cursor[codes[entry]]
            for other in range(entry + 1, offsets[row + 1]):
                others[at] = codes[other]
                weights[at] = -counts[row] if places[other] == places[entry] else counts[row]
                at += 1
            cursor[codes[entry]] = at


@dataclass(frozen=True, eq=False)
class Listed:
    """Counts among items listed together, each a NumPy array or a SciPy CSR array."""

    wins: Any
    #: A tie stands at (i, j) or at (j, i). None where the data has no ties.
    ties: Any

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.wins + other.wins, None if self.ties is None else self.ties + other.ties
        )


def _dense(chunk: Chunk, tied: bool) -> Listed:
    wins, ties = np.zeros((chunk.size, chunk.size)), np.zeros((chunk.size * tied, chunk.size))
    _count_dense.sized(len(chunk.codes) ** 2 / max(len(chunk), 1) / 2)(*chunk.arrays, wins, ties)
    return Listed(wins, ties if tied else None)


def _sparse(chunk: Chunk, tied: bool) -> Listed:
    from scipy.sparse import csr_array

    later = np.repeat(chunk.offsets[1:], chunk.lengths) - np.arange(1, len(chunk.codes) + 1)
    starts = offsets_of(np.bincount(chunk.codes, later, chunk.size).astype(np.int64))
    require_memory("counting the pairs of these long rankings", 60 * starts[-1], _ALTERNATIVE)
    others, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    _list_pairs.sized(starts[-1])(*chunk.arrays, starts.copy(), others, weights)

    def table(values: Floats) -> Any:
        shape = chunk.size, chunk.size
        counted = csr_array((values, others.copy(), starts.astype(np.int32)), shape)
        counted.eliminate_zeros()
        counted.sum_duplicates()
        return counted

    return Listed(table(np.maximum(weights, 0)), table(np.maximum(-weights, 0)) if tied else None)


def count_pairs(data: "Source") -> Listed:
    size, tally = len(data.items), data.tally
    tied = tally.has_ties
    # A dense table is the smaller one once the rankings hold about as many pairs as it has cells.
    typical_length = tally.totals.sum() / max(tally.listed.sum(), 1e-300)
    if size <= ALWAYS_DENSE or size**2 <= 4 * tally.entries * (typical_length - 1):
        require_memory(f"counting the pairs of {size:,} items", 16 * size**2, _ALTERNATIVE)
        return data.fold(lambda chunk: _dense(chunk, tied))
    return data.fold(lambda chunk: _sparse(chunk, tied))


class Edges(NamedTuple):
    """Each pair that some ranking lists together, once, with first < second."""

    first: Ints
    second: Ints
    #: How many rankings list both, whether tied or not.
    together: Floats


@dataclass(frozen=True, eq=False)
class PairCounts:
    """The pair counts under one reading."""

    #: Counts among items listed together, whatever the reading.
    listed: Listed
    tally: Tally

    @cached_property
    def edges(self) -> Edges:
        """The pairs listed together. This is never quadratic where the data is not."""
        either = self._either_way()
        if isinstance(either, np.ndarray):
            size = len(either)
            together = np.triu(either + either.T, 1)
            met = together > 0
            codes = np.arange(size, dtype=np.int32)
            first = np.repeat(codes, met.sum(axis=1))
            return Edges(first, np.broadcast_to(codes, met.shape)[met], together[met])
        from scipy.sparse import triu

        upper = triu(either + either.T, 1, "coo")
        return Edges(upper.row, upper.col, upper.data)

    def wins(self, among: Ints | None = None) -> Floats:
        """A new dense table of a_ij, the rankings with i strictly above j, among some or all."""
        wins = self._block(self.listed.wins, among)
        if self.tally.below:
            wins += self._listed_without(among)
        return wins

    def compared(self, among: Ints | None = None) -> Floats:
        """A new dense table of w_ij, the rankings that compare i and j, among some or all."""
        compared = self._block(self._either_way(), among)
        if self.tally.below:
            compared += self._listed_without(among)
        return compared + compared.T

    def _either_way(self) -> Any:
        wins, ties = self.listed.wins, self.listed.ties
        return wins if ties is None else wins + ties

    def _listed_without(self, among: Ints | None) -> Floats:
        """Rankings that list i and leave j out."""
        together = self._block(self._either_way(), among)
        exposure = self.tally.listed[slice(None) if among is None else among, None]
        without = exposure - (together + together.T)
        # With fractional counts, what should be 0 is a rounding error of either sign.
        without[without < 1e-13 * exposure] = 0
        np.fill_diagonal(without, 0)
        return np.asarray(without)

    def _block(self, table: Any, among: Ints | None) -> Floats:
        size = self.tally.size if among is None else len(among)
        require_memory(f"a table of all pairs of {size:,} items", 24 * size**2, _ALTERNATIVE)
        if isinstance(table, np.ndarray):
            return table.copy() if among is None else table[np.ix_(among, among)]
        return np.asarray((table if among is None else table[among][:, among]).toarray())
