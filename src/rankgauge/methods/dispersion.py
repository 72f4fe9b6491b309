"""How much more, or less, rankers scatter than a likelihood expects.

The variance of the gradient equals the curvature only where the model is true and its terms are
independent. Their ratio, measured with each ranking or each cluster as one observation, is what
the likelihood has to be divided by.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.pairs import PAIRS_AT_ONCE
from rankgauge.methods.likelihood import (
    Likelihood,
    Residuals,
    Slope,
    only_battles,
    standings,
    sums_by,
)

#: What the model expects weighs as much as this many residuals.
_MODEL_WEIGHT = 30.0
_CLUSTER_MODEL_WEIGHT = 1.0
_FEW_BATTLES = 15.0
#: Few rankings are fitted too well, and must not pass for rankers who never err.
_LEAST_RATIO = 0.3
#: The relative variance of one squared residual: 2 if they were normal.
_NOISE_OF_A_SQUARE = 3.0
_ENTRIES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class _Sums:
    """Sums by key, with each key once."""

    keys: Ints
    values: Floats

    @classmethod
    def of(cls, keys: Ints, values: Floats) -> Self:
        distinct, which = np.unique(keys, return_inverse=True)
        return cls(distinct, sums_by(which, values, len(distinct)))

    def __add__(self, other: Self) -> Self:
        return self.of(np.append(self.keys, other.keys), np.append(self.values, other.values))


@dataclass(frozen=True, eq=False)
class _Scatter:
    #: By item.
    squares: Floats
    #: How many residuals were free to vary.
    free: float
    #: The residuals by cluster and item, and the tails' hazards by cluster and first standing.
    cells: _Sums | None
    tails: _Sums | None

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.squares + other.squares,
            self.free + other.free,
            self.cells and other.cells and self.cells + other.cells,
            self.tails and other.tails and self.tails + other.tails,
        )


@kernel()
def _square(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats, below: bool,
    by_entry: Floats, taken: Floats, squares: Floats,
) -> float:  # fmt: skip
    """Add each item's squared residuals, bar the tails' own. Return the choices that rows made."""
    choices = 0.0
    for row in range(len(counts)):
        start, stop = offsets[row], offsets[row + 1]
        for entry in range(np.uint64(start), np.uint64(stop)):
            residual, overlap = by_entry[entry], taken[entry] if len(taken) else 0.0
            squares[np.uint32(codes[entry])] += counts[row] * residual * (residual - 2 * overlap)
        made = stop - start - 1 + (below and stop - start < len(squares))
        if stop - start == len(squares) and places[stop - 1] > 0:
            made = places[stop - 1]
        choices += counts[row] * made
    return choices


def _scatter(found: Residuals, worth: Floats, below: bool) -> _Scatter:
    (rows, by_entry, tails), size = found, len(worth)
    squares, taken = np.zeros(size), np.empty(0)
    if tails is not None:
        by_first = sums_by(tails.firsts, rows.counts * tails.hazards**2, size)
        squares, taken = worth**2 * np.cumsum(by_first)[tails.standing], tails.taken
    free = _square.sized(2 * len(by_entry))(*rows.arrays, below, by_entry, taken, squares)
    if rows.clusters is None:
        return _Scatter(squares, free, None, None)
    keys = rows.clusters.astype(np.int64) * size
    cells = np.repeat(keys, rows.lengths) + rows.codes
    hazards, firsts = (0, 0) if tails is None else (tails.hazards, tails.firsts)
    return _Scatter(
        squares,
        free,
        _Sums.of(cells, by_entry * np.repeat(rows.counts, rows.lengths)),
        _Sums.of(keys + firsts, rows.counts * hazards),
    )


def _is_clustered(chunk: Chunk) -> bool:
    return chunk.clusters is not None


def _measure(model: Likelihood, scores: Floats) -> _Scatter:
    data, residuals, worth = model.data, model.residuals(scores), np.exp(scores)
    below, piece = data.below, PAIRS_AT_ONCE // data.tally.longest + 1
    if below and model.writes_tails:
        piece = _ENTRIES_AT_ONCE // len(scores) + 1

    def summarise(chunk: Chunk) -> _Scatter:
        parts = (_scatter(residuals(rows), worth, below) for rows in chunk.split(piece))
        return reduce(add, parts)

    return data.fold(summarise)


def _running_sums(values: Floats, groups: Ints) -> Floats:
    """Cumulative sums that restart with each group, which no other group's size can swamp."""
    sums, reach = values.copy(), 1
    while (same := groups[reach:] == groups[:-reach]).any():
        sums[reach:] += same * sums[:-reach]
        reach *= 2
    return sums


def _by_cluster(cells: _Sums, tails: _Sums, worth: Floats) -> tuple[Floats, Floats, int]:
    """Each item's squared residuals and number of clusters, and how many residuals were free."""
    size, standing = len(worth), standings(worth)
    (clusters, items), (owners, firsts) = np.divmod(cells.keys, size), np.divmod(tails.keys, size)
    # What a cluster's tails take from an item grows in steps with the item's standing.
    hazards = _running_sums(tails.values, owners)
    step = np.searchsorted(tails.keys, clusters * size + standing[items], "right") - 1
    taken = hazards[step] * worth[items] * ((step >= 0) & (owners[step] == clusters))
    by_first = sums_by(firsts, tails.values * (2 * hazards - tails.values), size)
    squares = sums_by(items, cells.values * (cells.values - 2 * taken), size)
    squares += worth**2 * np.cumsum(by_first)[standing]
    count = len(np.unique(owners))
    free = count * (size - 1) if hazards.any() else len(items) - count
    return squares, np.bincount(items, minlength=size).astype(np.float64), free


def _relative(squares: Floats, expected: Floats, observations: Floats) -> Floats:
    """Each item's scatter over the common one, believed as far as items differ beyond chance."""
    observations = np.maximum(observations - 1, 1e-9)
    own = np.maximum(squares, 0) / np.maximum(expected, 1e-300)
    common = np.average(own, weights=observations)
    if not 0 < common < np.inf:
        return np.ones(len(own))
    excess, noise = own / common - 1, _NOISE_OF_A_SQUARE / observations
    real = max(np.average(excess**2 - noise, weights=observations), 0)
    return np.clip(1 + excess * real / (real + noise), _LEAST_RATIO, 1 / _LEAST_RATIO**2)


def dispersion(
    model: Likelihood, scores: Floats, slope: Slope, ridge: float, fitted: float, blur: float
) -> tuple[float, Floats | float]:
    """The measured scatter over the expected, and each item's as a multiple of that.

    Clusters may raise the scatter, but never lower it. `fitted` is the effective number of scores,
    each of which has used up one residual. `blur` is what residuals would show of the scores' own
    uncertainty, where they need not be measured.
    """
    data, overcount = model.data, model.overcount(slope)
    # Every item counts about alike, except those whose few residuals say little.
    weights = 1 / (slope.curvature + ridge + 2 * overcount)
    expected = overcount * slope.curvature
    by_row = None
    if only_battles(data):
        # A battle varies by p (1 - p), less a quarter of the chance of a draw.
        draws = (weights * data.tally.tied).sum() / 4 / (weights * expected).sum()
        trust = 1 / (1 + _MODEL_WEIGHT / data.tally.informative)
        # A handful of battles cannot show a wide prior, and blur would then feed on itself.
        blur = 1 - (1 - blur) / (1 + (_FEW_BATTLES / data.tally.informative) ** 2)
        by_row = max(float(blur * (1 - trust * draws)), _LEAST_RATIO)
        if not data.remember("clustered", lambda: data.fold(_is_clustered, max)):
            return by_row, 1.0

    def ratio(squares: Floats, free: float, usual: float, usual_weight: float) -> float:
        seen = (weights * squares).sum() / (weights * expected).sum()
        measured = (free * seen + usual_weight * usual) / (max(free - fitted, 0) + usual_weight)
        return float(measured if np.isfinite(measured) else usual)

    scatter = _measure(model, scores)
    by_row = by_row or max(ratio(scatter.squares, scatter.free, 1, _MODEL_WEIGHT), _LEAST_RATIO)
    observations = np.maximum(slope.curvature, 0) / overcount
    if scatter.cells and scatter.tails:
        squares, clusters, cells = _by_cluster(scatter.cells, scatter.tails, np.exp(scores))
        free = min(cells, scatter.free)
        # With too few clusters to tell, each is taken for a single observation.
        usual = by_row * scatter.free / max(free, 1)
        if (by_cluster := ratio(squares, free, usual, _CLUSTER_MODEL_WEIGHT)) > by_row:
            # An item's excess grows with how much of it one cluster holds. The item of typical
            # size sets the common figure, so that a few busy ones do not shrink all the scores.
            shares, held = weights * expected, observations / np.maximum(clusters, 1)
            own = by_row + (by_cluster - by_row) * held / np.average(held, weights=shares)
            typical = float(1 / np.average(1 / own, weights=shares))
            rest = _relative(squares, expected * own, np.minimum(clusters, observations))
            return typical, rest * own / typical
    return by_row, _relative(scatter.squares, expected, observations)
