"""Totals for each item, and the components: all that needs only one pass and linear memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel


@kernel()
def _add_up(offsets: Ints, codes: Ints, places: Ints, counts: Floats, totals: Floats) -> None:
    for row in range(len(counts)):
        start, stop, count = offsets[row], offsets[row + 1], counts[row]
        group_end, place = stop, places[np.uint64(stop - 1)]
        for entry in range(stop - 1, start - 1, -1):
            own_place, sums = places[np.uint64(entry)], totals[np.uint32(codes[np.uint64(entry)])]
            if own_place != place:
                group_end, place = entry + 1, own_place
            listed, won, lost, tied = sums[0], sums[1], sums[2], sums[3]
            sums[0], sums[1] = listed + count, won + count * (stop - group_end)
            sums[2], sums[3] = lost + count * place, tied + count * (group_end - start - place - 1)


@kernel()
def join_rows(offsets: Ints, codes: Ints, roots: Ints) -> None:
    """Union-find. Leaves each item pointing at the lowest item of its component."""
    apart = len(roots)
    for row in range(len(offsets) - 1):
        if apart == 1:
            break
        joined = -1
        for entry in range(offsets[row], offsets[row + 1]):
            root = int(codes[entry])
            while roots[root] != root:
                roots[root] = roots[roots[root]]
                root = int(roots[root])
            if joined >= 0 and joined != root:
                roots[max(joined, root)] = min(joined, root)
                root = min(joined, root)
                apart -= 1
            joined = root
    for item in range(len(roots)):
        roots[item] = roots[roots[item]]


@dataclass(frozen=True, eq=False)
class Tally:
    """Sums weighted by the counts. The `below` reading is arithmetic on the same sums."""

    #: For each item: rankings that list it, and listed items that it beat, lost to and tied with.
    totals: Floats
    roots: Ints
    rankings: float
    #: Rankings that list two items or more.
    comparing: float
    rows: int
    entries: int
    longest: int
    below: bool = False

    def __add__(self, other: Self) -> Self:
        roots = self.roots.copy()
        if not np.array_equal(roots, other.roots):
            links = np.column_stack([np.arange(len(roots)), other.roots]).ravel()
            joining = Chunk(0, np.arange(0, len(links) + 1, 2), links, links[:0], np.empty(0))
            join_rows.sized(len(links))(joining.offsets, joining.codes, roots)
        return type(self)(
            self.totals + other.totals,
            roots,
            self.rankings + other.rankings,
            self.comparing + other.comparing,
            self.rows + other.rows,
            self.entries + other.entries,
            max(self.longest, other.longest),
        )

    @property
    def size(self) -> int:
        return len(self.roots)

    @property
    def listed(self) -> Floats:
        """Each item's exposure: how many rankings list it."""
        return self.totals[:, 0]

    @property
    def has_ties(self) -> bool:
        return bool(self.totals[:, 3].any())

    @property
    def informative(self) -> float:
        """Rankings that compare at least one pair."""
        return self.rankings if self.below and self.size > 1 else self.comparing

    @cached_property
    def _lengths(self) -> Floats:
        """For each item, the summed lengths of the rankings that list it."""
        return np.asarray(self.totals.sum(axis=1))

    @property
    def won(self) -> Floats:
        """The sum over j of a_ij."""
        left_out = self.size * self.listed - self._lengths if self.below else 0
        return self.totals[:, 1] + left_out

    @property
    def lost(self) -> Floats:
        """The sum over j of a_ji."""
        listed_instead = np.maximum(self.listed.sum() - self._lengths, 0) if self.below else 0
        return self.totals[:, 2] + listed_instead

    @property
    def tied(self) -> Floats:
        """Each item's explicit ties. Two left-out items are not tied: they were not compared."""
        return self.totals[:, 3]

    @property
    def has_data(self) -> Bools:
        return self.won + self.lost + self.tied > 0

    def components(self, items: Sequence[object]) -> Ints:
        compared = self.won + self.lost + self.tied
        if self.below or not self.roots.any():
            return (compared > 0).astype(np.int64)
        sizes = np.bincount(self.roots, compared > 0, self.size)
        weights = np.bincount(self.roots, compared, self.size)
        # Names only number components that nothing else tells apart.
        first_name = {}
        if np.count_nonzero(sizes) > 1:
            names = sorted(zip(map(str, items), self.roots.tolist(), strict=True), reverse=True)
            first_name = {root: name for name, root in names}
        order = sorted(
            np.flatnonzero(sizes).tolist(),
            key=lambda r: (-sizes[r], -weights[r], first_name.get(r)),
        )
        numbers = np.zeros(self.size, np.int64)
        numbers[order] = np.arange(1, len(order) + 1)
        return numbers[self.roots]


def tally_chunk(chunk: Chunk) -> Tally:
    totals, roots, lengths = np.zeros((chunk.size, 4)), np.arange(chunk.size), chunk.lengths
    _add_up.sized(2 * len(chunk.codes))(*chunk.arrays, totals)
    join_rows.sized(len(chunk.codes) + chunk.size)(chunk.offsets, chunk.codes, roots)
    rankings = float(chunk.counts.sum())
    return Tally(
        totals,
        roots,
        rankings,
        rankings if lengths.min(initial=2) > 1 else float(chunk.counts[lengths > 1].sum()),
        len(chunk),
        len(chunk.codes),
        int(lengths.max(initial=0)),
    )
