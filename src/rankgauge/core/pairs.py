"""How often each item beat each other: dense for few items, sparse for many."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.limits import require_memory

if TYPE_CHECKING:
    from rankgauge.core.source import Source

ALWAYS_DENSE = 512
CELLS_PER_PAIR = 8
#: The most for one call of a kernel, which Ctrl-C cannot interrupt.
PAIRS_AT_ONCE = 10**8
_ALTERNATIVE = "Use a method that needs no table of pairs, such as plackett-luce or borda."


@kernel()
def _count_dense(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats, wins: Floats, ties: Floats
) -> None:
    tied, one = len(ties) > 0, np.uint64(1)
    for row in range(len(counts)):
        stop, count = np.uint64(offsets[row + 1]), counts[row]
        # Unsigned indices spare the inner loop a check for negative ones.
        for entry in range(np.uint64(offsets[row]), stop - np.uint64(stop > 0)):
            item, other = np.uint32(codes[entry]), entry + one
            while tied and other < stop and places[other] == places[entry]:
                ties[item, codes[other]] += count
                other += one
            beaten = wins[item]
            while other < stop:
                beaten[np.uint32(codes[other])] += count
                other += one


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

    @property
    def either_way(self) -> Any:
        """Added to its transpose, this counts the rankings that list both items."""
        return self.wins if self.ties is None else self.wins + self.ties

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.wins + other.wins, None if self.ties is None else self.ties + other.ties
        )


def _dense(chunk: Chunk, tied: bool) -> Listed:
    wins, ties = np.zeros((chunk.size, chunk.size)), np.zeros((chunk.size * tied, chunk.size))
    count = _count_dense.sized(len(chunk.codes) ** 2 / max(len(chunk), 1) / 2)
    for rows in chunk.split(PAIRS_AT_ONCE // max(chunk.size, 1)):
        count(*rows.arrays, wins, ties)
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


def _among(chunk: Chunk, among: Ints) -> Chunk:
    """Just these items, recoded in this order. Rows may be empty, and places keep their gaps."""
    recode = np.full(chunk.size, -1, np.int32)
    recode[among] = np.arange(len(among))
    codes = recode[chunk.codes]
    kept = np.flatnonzero(codes >= 0)
    offsets = np.searchsorted(kept, chunk.offsets)
    return Chunk(len(among), offsets, codes[kept], chunk.places[kept], chunk.counts)


class Edges(NamedTuple):
    """Each pair that some ranking lists together, once, with first < second."""

    first: Ints
    second: Ints
    #: How many rankings list both, whether tied or not.
    together: Floats


class PairCounts:
    """The pair counts under a source's reading. Each is counted when it is first asked for."""

    def __init__(self, data: "Source") -> None:
        self.data, self.tally = data, data.tally

    @property
    def held(self) -> float:
        """About how many pairs the rows hold: the work of counting them all."""
        tally = self.tally
        return float(tally.entries * (tally.totals.sum() / max(tally.listed.sum(), 1e-300) - 1) / 2)

    @property
    def dense(self) -> bool:
        """A dense table is the smaller one once the rows hold about as many pairs as it has."""
        return self.tally.size <= ALWAYS_DENSE or self.tally.size**2 <= CELLS_PER_PAIR * self.held

    @property
    def listed(self) -> Listed:
        """Counts among items listed together, whatever the reading."""
        return self.data.remember("pairs", self._count)

    @property
    def edges(self) -> Edges:
        """The pairs listed together. This is never quadratic where the data is not."""
        return self.data.remember("edges", self._find_edges)

    def wins(self, among: Ints | None = None) -> Floats:
        """A new dense table of a_ij, the rankings with i strictly above j, among some or all."""
        block = self._block(among)
        return np.asarray(block.wins + self._listed_without(block, among))

    def compared(self, among: Ints | None = None) -> Floats:
        """A new dense table of w_ij, the rankings that compare i and j, among some or all."""
        block = self._block(among)
        one_way = block.either_way + self._listed_without(block, among)
        return np.asarray(one_way + one_way.T)

    def _count(self) -> Listed:
        size, tied = self.tally.size, self.tally.has_ties
        if self.dense:
            require_memory(f"counting the pairs of {size:,} items", 16 * size**2, _ALTERNATIVE)
        return self.data.fold(partial(_dense if self.dense else _sparse, tied=tied))

    def _find_edges(self) -> Edges:
        either = self.listed.either_way
        if isinstance(either, np.ndarray):
            together = np.triu(either + either.T, 1)
            first, second = np.nonzero(together)
            return Edges(first, second, together[first, second])
        from scipy.sparse import triu

        upper = triu(either + either.T, 1, "coo")
        return Edges(upper.row, upper.col, upper.data)

    def _block(self, among: Ints | None) -> Listed:
        size = self.tally.size if among is None else len(among)
        require_memory(f"a table of all pairs of {size:,} items", 24 * size**2, _ALTERNATIVE)
        if among is not None and self.dense and self.tally.size > max(ALWAYS_DENSE, 2 * size):
            # A few items of long lists: one more pass costs less than the whole table.
            tied = self.tally.has_ties
            return self.data.fold(lambda chunk: _dense(_among(chunk, among), tied))

        def cut(table: Any) -> Any:
            if table is None or isinstance(table, np.ndarray):
                return table if table is None or among is None else table[np.ix_(among, among)]
            return (table if among is None else table[among][:, among]).toarray()

        return Listed(cut(self.listed.wins), cut(self.listed.ties))

    def _listed_without(self, block: Listed, among: Ints | None) -> Floats | float:
        """What `below` adds: the rankings that list i and leave j out."""
        if not self.tally.below:
            return 0.0
        either, exposure = (
            block.either_way,
            self.tally.listed[slice(None) if among is None else among, None],
        )
        without: Floats = exposure - (either + either.T)
        # With fractional counts, what should be 0 is a rounding error of either sign.
        without[without < 1e-13 * exposure] = 0
        np.fill_diagonal(without, 0)
        return without
