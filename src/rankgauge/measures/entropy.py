"""Entropies of the comparison network (Liu, Xiao, Long and Wu, 2025), in nats."""

import math
from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.pairs import PairCounts


class Spread(NamedTuple):
    degree_entropy: float
    edge_weight_entropy: float
    pair_coverage: float
    evenness: float


def entropy(shares: Floats) -> float:
    """-sum p ln p. The shares need not sum to 1."""
    positive = shares[shares > 0]
    return 0.0 - float((positive * np.log(positive)).sum())


def spread(pairs: PairCounts) -> Spread:
    """How widely and how evenly the comparisons cover the pairs."""
    tally, (first, second, together) = pairs.tally, pairs.edges
    size, informative = tally.size, tally.informative
    if not informative:
        return Spread(0.0, 0.0, 0.0, 0.0)
    all_pairs = size * (size - 1) // 2
    if tally.below:
        # A pair is compared by every ranking that lists either of its items.
        listed = tally.listed / informative
        either = listed[first] + listed[second]
        weight_entropy = entropy(np.minimum(either - together / informative, 1))
        if len(together) < all_pairs:
            weight_entropy += _entropy_of_pair_sums(listed) - entropy(either)
        degrees = np.where(listed > 0, size - 1, np.count_nonzero(listed))
    else:
        weight_entropy = entropy(np.minimum(together / informative, 1))
        degrees = np.bincount(first, minlength=size) + np.bincount(second, minlength=size)
    total = float((tally.won + tally.tied / 2).sum()) / informative
    # With q = p / total, H(q) = H_w / total + ln total.
    evenness = math.exp(weight_entropy / total) * total / all_pairs
    return Spread(
        entropy(degrees / degrees.sum()),
        max(weight_entropy, 0.0),
        int(degrees.sum()) / 2 / all_pairs,
        min(evenness, 1.0),
    )


def _entropy_of_pair_sums(shares: Floats) -> float:
    """The entropy of p_i + p_j over all pairs i < j, in linear time.

    ln x is the integral of exp(-t) - exp(-xt) over ln t, and exp(-(p_i + p_j)t) factors. With
    this step, the trapezoid rule is exact to rounding.
    """
    step = 0.25
    levels, repeats = np.unique(shares, return_counts=True)
    mass = levels * repeats
    total = mass.sum() * (len(shares) - 1)
    integral = 0.0
    for t in np.exp(np.arange(-37, math.log(40 / levels[levels > 0].min()), step)):
        decay = np.exp(-t * levels)
        decayed = mass * decay
        integral += (decayed * ((repeats * decay).sum() - decay)).sum() - total * math.exp(-t)
    return integral * step
