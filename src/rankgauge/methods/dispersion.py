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
from rankgauge.methods.likelihood import Likelihood, Residuals, Slope, only_battles

#: What the model expects weighs as much as this many residuals.
_MODEL_WEIGHT = 30.0
_CLUSTER_MODEL_WEIGHT = 1.0
#: Few rankings are fitted too well, and must not pass for rankers who never err.
_LEAST_RATIO = 0.3
_PAIRS_AT_ONCE = 10**8
_ENTRIES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class _Sums:
    """Sums by key, with each key once."""

    keys: Ints
    values: Floats

    @classmethod
    def of(cls, keys: Ints, values: Floats) -> Self:
        distinct, which = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(which, values, len(distinct)))

    def __add__(self, other: Self) -> Self:
        return self.of(np.append(self.keys, other.keys), np.append(self.values, other.values))


@dataclass(frozen=True, eq=False)
class _Scatter:
    squares: float
    #: How many residuals were free to vary.
    free: float
    #: The residuals by cluster and item, and the tails by cluster.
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
    by_entry: Floats, tails: Floats, weights: Floats, worth: Floats, tail_square: float,
) -> tuple[float, float]:  # fmt: skip
    """The weighted squares of the rows' residuals, and the choices that the rows made."""
    squares = choices = 0.0
    for row in range(len(counts)):
        start, stop, tail = offsets[row], offsets[row + 1], tails[row] if len(tails) else 0.0
        own = tail * tail * tail_square
        for entry in range(np.uint64(start), np.uint64(stop)):
            code, residual = np.uint32(codes[entry]), by_entry[entry]
            own += weights[code] * residual * (residual - 2 * tail * worth[code])
        made = stop - start - 1 + (below and stop - start < len(worth))
        if stop - start == len(worth) and places[stop - 1] > 0:
            made = places[stop - 1]
        squares += counts[row] * own
        choices += counts[row] * made
    return squares, choices


def _scatter(found: Residuals, weights: Floats, worth: Floats, below: bool) -> _Scatter:
    rows, by_entry, tails = found
    squares, free = _square.sized(2 * len(by_entry))(
        *rows.arrays, below, by_entry, np.empty(0) if tails is None else tails,
        weights, worth, float((weights * worth**2).sum()),
    )  # fmt: skip
    if rows.clusters is None:
        return _Scatter(squares, free, None, None)
    keys = np.repeat(rows.clusters.astype(np.int64), rows.lengths) * rows.size + rows.codes
    return _Scatter(
        squares,
        free,
        _Sums.of(keys, by_entry * np.repeat(rows.counts, rows.lengths)),
        _Sums.of(rows.clusters, rows.counts * (0 if tails is None else tails)),
    )


def _is_clustered(chunk: Chunk) -> bool:
    return chunk.clusters is not None


def _measure(model: Likelihood, scores: Floats, weights: Floats) -> _Scatter:
    data, residuals, worth = model.data, model.residuals(scores), np.exp(scores)
    below, piece = data.below, _PAIRS_AT_ONCE // data.tally.longest + 1
    if below and model.writes_tails:
        piece = _ENTRIES_AT_ONCE // len(scores) + 1

    def summarise(chunk: Chunk) -> _Scatter:
        parts = (_scatter(residuals(rows), weights, worth, below) for rows in chunk.split(piece))
        return reduce(add, parts)

    return data.fold(summarise)


def dispersion(
    model: Likelihood, scores: Floats, slope: Slope, ridge: float, fitted: float, blur: float
) -> float:
    """The measured scatter over the expected. Clusters may raise it, but never lower it.

    `fitted` is the effective number of scores, each of which has used up one residual. `blur` is
    what residuals would show of the scores' own uncertainty, where they need not be measured.
    """
    data, size, worth = model.data, len(scores), np.exp(scores)
    # Every item counts about alike, except those whose few residuals say little.
    weights = 1 / (slope.curvature + ridge + 2 * model.overcount(slope))
    expected = model.overcount(slope) * (weights * slope.curvature).sum()
    by_row = None
    if only_battles(data):
        # A battle varies by p (1 - p), less a quarter of the chance of a draw.
        draws = (weights * data.tally.tied).sum() / 4 / expected
        by_row = max(
            blur * (1 - draws / (1 + _MODEL_WEIGHT / data.tally.informative)), _LEAST_RATIO
        )
        if not data.remember("clustered", lambda: data.fold(_is_clustered, max)):
            return float(by_row)
    scatter = _measure(model, scores, weights)

    def ratio(squares: float, free: float, usual: float, usual_weight: float) -> float:
        spare = max(free - fitted, 0)
        measured = (free * squares / expected + usual_weight * usual) / (spare + usual_weight)
        return float(measured if np.isfinite(measured) else usual)

    by_row = by_row or max(ratio(scatter.squares, scatter.free, 1, _MODEL_WEIGHT), _LEAST_RATIO)
    if scatter.cells is None or scatter.tails is None:
        return by_row
    clusters, items = np.divmod(scatter.cells.keys, size)
    tails = scatter.tails.values
    own_tail = tails[np.searchsorted(scatter.tails.keys, clusters)]
    sums = scatter.cells.values
    squares = (weights[items] * sums * (sums - 2 * own_tail * worth[items])).sum()
    squares += (tails**2).sum() * (weights * worth**2).sum()
    free = len(tails) * (size - 1) if tails.any() else len(sums) - len(tails)
    free = min(free, scatter.free)
    # With too few clusters to tell, each is taken for a single observation.
    usual = by_row * scatter.free / max(free, 1)
    return max(by_row, ratio(squares, free, usual, _CLUSTER_MODEL_WEIGHT))
