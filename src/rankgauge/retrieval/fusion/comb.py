"""CombSUM and CombMNZ (Fox and Shaw, 1994), which add up scores rather than ranks."""

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.retrieval.fusion.pool import Pool

SCORE_METHODS = ("combsum", "combmnz")
NORMS = ("min-max", "sum", "z-score", "none")


def combine(pool: Pool, weights: Floats, method: str, norm: str) -> Floats:
    """The weighted sum of each document's scores. CombMNZ multiplies by the runs that list it."""
    weighted = _normalised(pool, norm) * np.tile(weights, len(pool)).repeat(np.diff(pool.offsets))
    sums = np.bincount(pool.slots, weighted).astype(np.float64)
    return sums * np.bincount(pool.slots) if method == "combmnz" else sums


def _normalised(pool: Pool, norm: str) -> Floats:
    """Every norm puts a list's last result at 0, so a document that it lacks is never ahead."""
    if norm not in NORMS:
        raise unknown_name("norm", norm, NORMS)
    if not (np.abs(pool.scores) < 1e150).all():
        raise InputError("a score is infinite, or too large to add up", "Fuse by rank, with rrf.")
    if norm == "none":
        return pool.scores
    bounds = np.unique(pool.offsets)
    starts, lengths = bounds[:-1], np.diff(bounds)
    lowest = pool.scores[bounds[1:] - 1]
    spans = (pool.scores[starts] - lowest).repeat(lengths)
    # Where all scores are equal, all results are the run's best.
    scaled = np.divide(
        pool.scores - lowest.repeat(lengths), spans, out=np.ones(len(spans)), where=spans > 0
    )
    if norm == "min-max":
        return scaled
    divisors = np.add.reduceat(scaled, starts)
    if norm == "z-score":
        squares = np.add.reduceat((scaled - (divisors / lengths).repeat(lengths)) ** 2, starts)
        divisors = np.where(squares > 0, np.sqrt(squares / lengths), 1)
    return np.asarray(scaled / divisors.repeat(lengths))
