"""How much more, or less, rankers scatter than a likelihood expects.

The variance of the gradient equals the curvature only where the model is true and its terms are
independent. Their ratio, measured with each ranking or each cluster as one observation, is what
the likelihood has to be divided by.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.methods.likelihood import Likelihood, Residuals, Slope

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


def _scatter(found: Residuals, weights: Floats, worth: Floats, free: float) -> _Scatter:
    rows, by_entry, tails = found
    weighted = weights[rows.codes] * by_entry
    squares = np.add.reduceat(weighted * by_entry, rows.offsets[:-1])
    if tails is not None:
        overlap = np.add.reduceat(weighted * worth[rows.codes], rows.offsets[:-1])
        squares += tails * (tails * (weights * worth**2).sum() - 2 * overlap)
    total = float((squares * rows.counts).sum())
    if rows.clusters is None:
        return _Scatter(total, free, None, None)
    keys = np.repeat(rows.clusters.astype(np.int64), rows.lengths) * rows.size + rows.codes
    return _Scatter(
        total,
        free,
        _Sums.of(keys, by_entry * np.repeat(rows.counts, rows.lengths)),
        _Sums.of(rows.clusters, rows.counts * (0 if tails is None else tails)),
    )


def _choices_made(chunk: Chunk, below: bool) -> float:
    """A ranking of L items makes L - 1 choices, and one with a tail as many as it puts ahead."""
    lengths, last = chunk.lengths, chunk.places[chunk.offsets[1:] - 1]
    made = np.where((lengths == chunk.size) & (last > 0), last, lengths - 1)
    return float((chunk.counts * (made + (below & (lengths < chunk.size)))).sum())


def _summary(
    residuals: Callable[[Chunk], Residuals], weights: Floats, worth: Floats, below: bool, piece: int
) -> Callable[[Chunk], _Scatter]:
    def summarise(rows: Chunk) -> _Scatter:
        return _scatter(residuals(rows), weights, worth, _choices_made(rows, below))

    return lambda chunk: reduce(add, map(summarise, chunk.split(piece)))


def dispersion(
    model: Likelihood, scores: Floats, slope: Slope, ridge: float, fitted: float
) -> tuple[float, float]:
    """The measured scatter over the expected: by ranking, and by cluster, which is never less.

    `fitted` is the effective number of scores, each of which has used up one residual.
    """
    data, size, worth = model.data, len(scores), np.exp(scores)
    # Every item counts about alike, except those whose few residuals say little.
    weights = 1 / (slope.curvature + ridge + 2 * model.overcount(slope))
    expected = model.overcount(slope) * (weights * slope.curvature).sum()
    written_out = data.below and model.writes_tails
    piece = _ENTRIES_AT_ONCE // size if written_out else _PAIRS_AT_ONCE // data.tally.longest
    scatter = data.fold(_summary(model.residuals(scores), weights, worth, data.below, piece + 1))

    def ratio(squares: float, free: float, usual: float, usual_weight: float) -> float:
        spare = max(free - fitted, 0)
        measured = (free * squares / expected + usual_weight * usual) / (spare + usual_weight)
        return float(measured if np.isfinite(measured) else usual)

    by_row = max(ratio(scatter.squares, scatter.free, 1, _MODEL_WEIGHT), _LEAST_RATIO)
    if scatter.cells is None or scatter.tails is None:
        return by_row, by_row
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
    return by_row, max(by_row, ratio(squares, free, usual, _CLUSTER_MODEL_WEIGHT))
