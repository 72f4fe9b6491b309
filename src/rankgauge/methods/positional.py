"""Methods that give points for places. Tied items share the points of the places they span."""

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel
from rankgauge.core.source import Source
from rankgauge.methods.method import Scores, method


@method("Points for each item ranked below", rewards_exposure=True)
def borda(data: Source) -> Scores:
    """The sum, over rankings, of the items ranked below, a tie counting half (Borda, 1781)."""
    tally = data.tally
    if data.below:
        # Every ranking then places every item, so whatever is not won or lost is tied.
        return Scores((tally.rankings * (tally.size - 1) + tally.won - tally.lost) / 2)
    return Scores(tally.won + tally.tied / 2)


@method("Pairs won over pairs lost")
def competition_graph(data: Source) -> Scores:
    """(sum_j a_ij + 1) / (sum_j a_ji + 1) (Xiao, Deng, Wu, Deng and Lu, 2021)."""
    return Scores((data.tally.won + 1) / (data.tally.lost + 1))


@kernel()
def _award(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats,
    points: Floats, left_out: Floats, totals: Floats,
) -> None:  # fmt: skip
    """Credit listed items with their points, less what they would get if they were left out."""
    for row in range(len(counts)):
        start, stop = offsets[row], offsets[row + 1]
        entry, anyway = start, left_out[stop - start]
        while entry < stop:
            end, shared = entry + 1, points[entry - start]
            while end < stop and places[end] == places[entry]:
                shared += points[end - start]
                end += 1
            gain = counts[row] * (shared / (end - entry) - anyway)
            for tied in range(entry, end):
                totals[codes[tied]] += gain
            entry = end


def _positional(data: Source, points: Floats, *, tail_scores: bool) -> Scores:
    """Total `points[p]` for place p, from 0. The left-out tail may share the remaining points."""
    size = len(points)
    left_out = np.zeros(size + 1)
    if tail_scores:
        left_out[:size] = np.cumsum(points[::-1])[::-1] / np.arange(size, 0, -1)

    def award(chunk: Chunk) -> Floats:
        totals = np.full(size, (chunk.counts * left_out[chunk.lengths]).sum())
        _award.sized(2 * len(chunk.codes))(*chunk.arrays, points, left_out, totals)
        return totals

    return Scores(data.fold(award))


@method("One point for a first place, a half for a second, and so on", rewards_exposure=True)
def dowdall(data: Source) -> Scores:
    """The sum of 1 / place, as in Nauru's elections (Reilly, 2002)."""
    return _positional(data, 1 / np.arange(1.0, len(data.items) + 1), tail_scores=data.below)


@method("Reciprocal rank fusion, for search results", rewards_exposure=True, separable=True)
def rrf(data: Source, *, k: float = 60) -> Scores:
    """The sum of 1 / (k + place) (Cormack, Clarke and Buettcher, 2009).

    A left-out item gets nothing, under either reading.
    """
    if not 0 <= k < np.inf:
        raise InputError(f"k is {k}", "Give a number from 0 up; 60 is usual.")
    return _positional(data, 1 / (k + np.arange(1.0, len(data.items) + 1)), tail_scores=False)


@kernel()
def _award_over_absent(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats, totals: Floats
) -> None:
    """Expected wins in pairs with an absent item. The last total is what every item gets."""
    size = len(totals) - 1
    for row in range(len(counts)):
        start, stop = offsets[row], offsets[row + 1]
        groups = group_sum = 0
        for entry in range(start, stop):
            groups += int(places[entry] == entry - start)
            group_sum += groups
        absent = size - (stop - start)
        anyway = group_sum / (groups + 1) + (absent - 1) / 2
        totals[size] += counts[row] * anyway
        group = 0
        for entry in range(start, stop):
            group += int(places[entry] == entry - start)
            totals[codes[entry]] += counts[row] * (absent * (1 - group / (groups + 1)) - anyway)


@method("Borda, averaged over every way to complete each ranking")
def extension_borda(data: Source) -> Scores:
    """The mean Borda score over all full orders that extend a ranking (Aledo et al., 2016).

    With k tie groups, an absent item precedes group b with chance b / (k + 1).
    """
    size = len(data.items)

    def award(chunk: Chunk) -> Floats:
        totals = np.zeros(size + 1)
        _award_over_absent.sized(2 * len(chunk.codes))(*chunk.arrays, totals)
        return np.asarray(totals[:size] + totals[size])

    totals = borda(data).values + (0 if data.below else data.fold(award))
    return Scores(totals / data.tally.rankings)
