"""The Bradley-Terry likelihood: every pair inside a ranking is taken as a battle."""

from collections.abc import Callable
from operator import add

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.pairs import Edges
from rankgauge.core.source import Source
from rankgauge.methods.likelihood import (
    Likelihood,
    Residuals,
    Slope,
    ends_in_tail,
    in_tail,
    laplacian,
    with_tails,
)

_EDGES_AT_ONCE = 2**19


@kernel()
def _expect(first: Ints, second: Ints, met: Floats, worth: Floats, totals: Floats) -> None:
    """Each item's expected wins, and their variance."""
    for edge in range(len(met)):
        one, other = np.uint32(first[edge]), np.uint32(second[edge])
        share = 1 / (worth[one] + worth[other])
        wins, chance_to_lose = met[edge] * worth[one] * share, worth[other] * share
        totals[one, 0] += wins
        totals[other, 0] += met[edge] * chance_to_lose
        totals[one, 1] += wins * chance_to_lose
        totals[other, 1] += wins * chance_to_lose


@kernel()
def _surprises(
    offsets: Ints, codes: Ints, places: Ints, worth: Floats, own: Floats, residuals: Floats
) -> None:
    """Each entry's wins less its expected wins. Pairs inside a tail are not battles."""
    one = np.uint64(1)
    for row in range(len(offsets) - 1):
        start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        last = stop
        if stop - start == len(worth) and places[stop - one] > 0:
            last = start + np.uint64(places[stop - one])
        for entry in range(start, stop):
            own[entry - start] = worth[np.uint32(codes[entry])]
        for entry in range(start, last):
            mine, place, total = own[entry - start], places[entry], 0.0
            for other in range(entry + one, stop):
                theirs = own[other - start]
                surprise = theirs / (mine + theirs) - 0.5 * (places[other] == place)
                residuals[other] -= surprise
                total += surprise
            residuals[entry] += total


def _ties_in_tails(chunk: Chunk) -> Floats:
    rows = chunk.take(ends_in_tail(chunk))
    behind = np.zeros((len(rows), rows.size))
    behind[np.arange(len(rows)).repeat(rows.size), rows.codes] = in_tail(rows)
    ties = (behind.T * rows.counts) @ behind
    np.fill_diagonal(ties, 0)
    return ties


def _may_tie_last(data: Source) -> bool:
    return data.tally.has_ties and data.tally.longest == data.tally.size


def meetings(data: Source, among: Ints | None = None) -> Floats:
    """How many rankings compare each pair, among some items or all. A tail compares nothing."""
    met = data.pairs.compared(among)
    if _may_tie_last(data):
        ties = data.remember("ties in tails", lambda: data.fold(_ties_in_tails))
        met -= ties if among is None else ties[np.ix_(among, among)]
    return met


def _battles(data: Source) -> tuple[Edges, Floats]:
    """How often each pair met, and each item's wins, a draw counting half."""
    won, lost = data.tally.won, data.tally.lost
    if not (data.below or _may_tie_last(data)):
        return data.pairs.edges, won + data.tally.tied / 2
    met = meetings(data)
    first, second = np.nonzero(np.triu(met > 0, 1))
    return Edges(first, second, met[first, second]), (met.sum(axis=1) + won - lost) / 2


class BradleyTerry(Likelihood):
    name = "bradley-terry"
    writes_tails = True

    def __init__(self, data: Source) -> None:
        super().__init__(data)
        (first, second, met), self._wins = _battles(data)
        self._edges = Edges(first.astype(np.int32), second.astype(np.int32), met)

    def slope(self, scores: Floats, *, dense: bool = False) -> Slope:
        size, worth, edges = len(scores), np.exp(scores), self._edges
        if dense:
            met = np.zeros((size, size))
            met[edges.first, edges.second] = met[edges.second, edges.first] = edges.together
            chances = worth[:, None] / (worth[:, None] + worth)
            matrix = laplacian(met * chances * chances.T)
            return Slope(self._wins - (met * chances).sum(axis=1), matrix.diagonal(), matrix)
        block = max(_EDGES_AT_ONCE, 8 * size)

        def add_up(start: int) -> Floats:
            some, totals = slice(start, start + block), np.zeros((size, 2))
            met = edges.together[some]
            _expect.sized(3 * len(met))(edges.first[some], edges.second[some], met, worth, totals)
            return totals

        expected, curvature = executor.current().fold(add_up, range(0, len(edges[0]), block), add).T
        return Slope(self._wins - expected, curvature)

    def residuals(self, scores: Floats) -> Callable[[Chunk], Residuals]:
        worth, below = np.exp(scores), self.data.below

        def find(chunk: Chunk) -> Residuals:
            rows = with_tails(chunk) if below else chunk
            by_entry = np.zeros(len(rows.codes))
            _surprises.sized(len(rows.codes) ** 2 / max(len(rows), 1))(
                *rows.arrays[:3], worth, np.empty(rows.size), by_entry
            )
            return Residuals(rows, by_entry)

        return find

    def overcount(self, slope: Slope) -> float:
        tally = self.data.tally
        # The length of the ranking that a typical entry stands in.
        length = tally.size if self.data.below else tally.totals.sum() / tally.listed.sum()
        close_share = 2 * slope.curvature.sum() / self._edges.together.sum()
        return float(1 / self.pair_worth(np.asarray(close_share * (length - 1))))

    @staticmethod
    def pair_worth(rivals: Floats) -> Floats:
        # Among L equals, an item's wins vary (L + 1) / 3 times as much as in separate battles.
        return np.asarray(3 / (np.maximum(rivals, 1) + 2))
