"""The Kendall tau to be expected once more rankings have narrowed the posterior."""

from functools import cached_property

import numpy as np

from rankgauge.certainty.assessment import chance_misordered
from rankgauge.core.arrays import Floats, Ints

_NODES = 8


def chance_above(gaps: Floats, variances: Floats) -> Floats:
    """The chance that a Gaussian gap is above 0."""
    other_side = chance_misordered(gaps, variances)
    return np.where(gaps > 0, 1 - other_side, other_side)


def cut_score(mean: Floats, variance: Floats, top: int) -> float:
    """The score below which a change of order is unlikely to touch the first `top` places."""
    reach = 8 * np.sqrt(variance.max())
    low, high = mean.min() - reach, mean.max() + reach
    for _ in range(24):
        middle = (low + high) / 2
        # Just behind the first item outside, whose contest with the last one inside matters.
        too_low = chance_above(mean - middle, variance).sum() > top + 0.75
        low, high = (middle, high) if too_low else (low, middle)
    return float(low)


class Pairs:
    """Pairs of items, each weighted by its share in the tau that is to be raised."""

    def __init__(
        self, first: Ints, second: Ints, shares: Floats, gaps: Floats, variances: Floats
    ) -> None:
        self.first, self.second, self.shares = first, second, shares
        self.variances = np.maximum(variances, 1e-300)
        #: Minus the logarithm of the density of a dead heat, but for a constant.
        self.distances = gaps**2 / self.variances / 2
        self._misordered = shares * chance_misordered(gaps, variances)
        self._nodes = (np.arange(_NODES)[:, None] + 0.5) / _NODES

    def tau(self, variances: Floats) -> float:
        """The expected tau, averaged over the results that would leave these variances of gaps.

        Those results move the means too. A pair whose gap is h standard errors now, and whose
        variance falls to the share s, ends misordered with chance 2 T(h, sqrt(s / (1 - s))),
        where T is Owen's function. At s = 1 this is today's chance.
        """
        angles = np.arcsin(np.sqrt(np.clip(variances / self.variances, 0, 1)))
        left = np.minimum(self._owen(angles) / self._at_present, 1)
        return float(1 - 2 * (self._misordered * left).sum())

    @cached_property
    def _at_present(self) -> Floats:
        return self._owen(np.full(len(self.first), np.pi / 2))

    def _owen(self, angles: Floats) -> Floats:
        """Owen's integral by the midpoint rule, without the factor that the ratio cancels."""
        steepness = np.tan((self._nodes * angles).astype(np.float32)) ** 2
        heights = np.exp(-np.minimum(self.distances, 40).astype(np.float32) * steepness)
        return np.asarray(angles * heights.sum(axis=0))


def top_shares(mean: Floats, variance: Floats, first: Ints, second: Ints, top: int) -> Floats:
    """How much each pair weighs among the pairs that hold one of the `top` items, against all."""
    size, total = len(mean), variance[first] + variance[second]
    # Were the two level, this is where they would meet, and how uncertain that would be.
    meeting = (mean[first] * variance[second] + mean[second] * variance[first]) / total
    spread = variance[first] * variance[second] / total
    relevance = chance_above(meeting - cut_score(mean, variance, top), spread)
    return relevance * (size * (size - 1) / (top * (2 * size - top - 1)))


def sampled_pairs(mean: Floats, count: int, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
    """Pairs, with their shares of all pairs. Neighbours hold most doubt, so come oftenest."""
    size, order = len(mean), np.argsort(-mean, kind="stable")
    apart = np.floor(size ** ((np.arange(count) + 0.5) / count)).astype(np.int64)
    ahead = rng.integers(size - apart)
    shares = (size - apart) / np.log1p(1 / apart)
    return order[ahead], order[ahead + apart], shares / shares.sum()
