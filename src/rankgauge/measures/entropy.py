"""Entropies of the comparison network (Liu, Xiao, Long and Wu, 2025), in nats."""

import math
from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.pairs import ALWAYS_DENSE, PairCounts

BLOCK_CELLS = 2**20
#: A matrix product does about this many multiplications in the time it takes to file one pair.
PRODUCTS_PER_PAIR = 1000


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
    tally = pairs.tally
    if not tally.informative:
        return Spread(0.0, 0.0, 0.0, 0.0)
    few_long_lists = tally.size > max(ALWAYS_DENSE, tally.rows) and (
        tally.rows * tally.size**2 <= PRODUCTS_PER_PAIR * pairs.held
    )
    weight_entropy, degrees = (_by_membership if few_long_lists else _by_edges)(pairs)
    all_pairs = math.comb(tally.size, 2)
    total = float((tally.won + tally.tied / 2).sum()) / tally.informative
    # With q = p / total, H(q) = H_w / total + ln total.
    evenness = math.exp(weight_entropy / total) * total / all_pairs
    return Spread(
        entropy(degrees / degrees.sum()),
        max(weight_entropy, 0.0),
        int(degrees.sum()) / 2 / all_pairs,
        min(evenness, 1.0),
    )


def _by_edges(pairs: PairCounts) -> tuple[float, Ints]:
    """H_w and the degrees, from the pairs that were listed together."""
    tally, (first, second, together) = pairs.tally, pairs.edges
    size, together = tally.size, together / tally.informative
    if not tally.below:
        degrees = np.bincount(first, minlength=size) + np.bincount(second, minlength=size)
        return entropy(np.minimum(together, 1)), degrees
    # A pair is compared by every ranking that lists either of its items.
    listed = tally.listed / tally.informative
    either = listed[first] + listed[second]
    weight_entropy = entropy(np.minimum(either - together, 1))
    if len(together) < math.comb(size, 2):
        weight_entropy += _entropy_of_pair_sums(listed) - entropy(either)
    return weight_entropy, np.where(listed > 0, size - 1, np.count_nonzero(listed))


def _by_membership(pairs: PairCounts) -> tuple[float, Ints]:
    """The same without a table of pairs, which for a few long lists is far larger than the data.

    A pair's weight depends only on which rankings list each item, so items come in kinds.
    """
    tally, rows = pairs.tally, pairs.data.collect(lambda chunk: chunk)
    lists = np.zeros((tally.size, len(rows)), np.bool_)
    lists[rows.codes, np.repeat(np.arange(len(rows)), rows.lengths)] = True
    _, example, kind_of, members = np.unique(
        np.packbits(lists, axis=1),
        axis=0,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    kinds = lists[example].astype(np.float64)
    listed = kinds @ rows.counts
    weight_entropy, neighbours = 0.0, np.zeros(len(kinds), np.int64)
    for start in range(0, len(kinds), step := max(1, BLOCK_CELLS // len(kinds))):
        block = slice(start, start + step)
        weights = (kinds[block] * rows.counts) @ kinds.T
        if tally.below:
            weights = listed[block, None] + listed - weights
        met = weights > 0
        shares = np.minimum(weights / tally.informative, 1)
        terms = shares * np.log(shares + ~met)
        # An item is no partner of itself.
        neighbours[block] = met @ members - met.diagonal(start)
        weight_entropy -= members[block] @ (terms @ members - terms.diagonal(start)) / 2
    return float(weight_entropy), neighbours[kind_of.ravel()]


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
