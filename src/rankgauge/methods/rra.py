"""Robust rank aggregation: which items stand higher than chance would put them?"""

from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.source import Source
from rankgauge.methods.method import Scores, method

#: Below this, a tail probability is about to underflow, and its logarithm is found directly.
SMALLEST_TAIL = 1e-280


class _Histogram(NamedTuple):
    """How many rankings have each key, in rising order of key."""

    keys: Ints
    counts: Floats


def _histogram(keys: Ints, counts: Floats) -> _Histogram:
    if keys.max(initial=0) < 4 * len(keys):
        totals = np.bincount(keys, counts)
        found = np.flatnonzero(totals)
        return _Histogram(found, np.asarray(totals[found], np.float64))
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return _Histogram(keys[starts], np.add.reduceat(counts[order], starts))


def _merged(first: _Histogram, second: _Histogram) -> _Histogram:
    return _histogram(np.append(first.keys, second.keys), np.append(first.counts, second.counts))


def _relative_ranks(data: Source) -> tuple[Ints, Floats, Floats]:
    """Each item's distinct relative ranks, rising, and how many rankings give it each."""
    size, longest, below = len(data.items), data.tally.longest, data.below
    # Every mid-rank that a list of each length can hold, as a share of that length.
    lengths = np.array([size])
    if not below:
        lengths = np.flatnonzero(data.fold(lambda c: np.bincount(c.lengths, minlength=longest + 1)))
    first_slot = np.zeros(size + 1, np.int64)
    first_slot[lengths] = offsets_of(2 * lengths - 1)[:-1]
    shares = np.concatenate([np.arange(2, 2 * n + 1) / (2 * n) for n in lengths.tolist()])
    shares, level_of = np.unique(shares, return_inverse=True)
    levels = len(shares)

    def count(chunk: Chunk) -> _Histogram:
        own = chunk.lengths
        position = np.arange(len(chunk.codes)) - np.repeat(chunk.offsets[:-1], own)
        tied = np.diff(np.flatnonzero(position == chunk.places), append=len(position))
        slots = 2 * chunk.places + np.repeat(tied - 1, tied)
        if not below:
            slots += np.repeat(first_slot[own], own)
        keys = chunk.codes.astype(np.int64) * levels + level_of[slots]
        return _histogram(keys, np.repeat(chunk.counts, own))

    keys, counts = data.fold(count, _merged)
    items, level = np.divmod(keys, levels)
    return items, shares[level], counts


def _running_totals(counts: Floats, starts: Ints) -> Floats:
    """Cumulative sums that begin again at each start, so no item rounds another's total."""
    sizes, totals = np.diff(starts, append=len(counts)), np.empty(len(counts))
    for size in np.flatnonzero(np.bincount(sizes)).tolist():
        cells = starts[sizes == size, None] + np.arange(size)
        totals[cells] = counts[cells].cumsum(axis=1)
    return totals


def _log_tail(reached: Floats, lists: Floats, shares: Floats) -> Floats:
    """ln of the chance that `reached` or more of `lists` uniform ranks are within `shares`."""
    from scipy.special import betainc, betaln, xlog1py

    rest = np.maximum(lists - reached, 0)
    tails = betainc(reached, rest + 1, shares)
    logs: Floats = np.log(np.maximum(tails, SMALLEST_TAIL))
    far = tails < SMALLEST_TAIL
    k, rest, r = reached[far], rest[far], shares[far]
    # This far out, the binomial terms fall geometrically from the first.
    first = k * np.log(r) + xlog1py(rest, -r) - np.log(k) - betaln(k, rest + 1)
    logs[far] = first - np.log1p(-rest / (k + 1) * r / (1 - r))
    return logs


@method("Robust rank aggregation, with a p-value for each item")
def rra(data: Source) -> Scores:
    """-log10 of rho = min over k of P(Beta(k, m - k + 1) <= r_k) (Kolde et al., 2012).

    r_k is the k-th best of the item's m relative ranks, and `p_value` is min(1, m x rho). Under
    `below`, a relative rank is the place over the number of items, or 1 if left out. Under
    `unseen`, it is the place over the list's length, and only lists that hold the item count.
    Tied items take their mean place.
    """
    tally = data.tally
    items, shares, counts = _relative_ranks(data)
    starts = np.flatnonzero(np.diff(items, prepend=-1))
    lists = np.full(tally.size, tally.rankings) if data.below else tally.listed
    tails = _log_tail(_running_totals(counts, starts), lists[items], shares)
    log_rho = np.zeros(tally.size)
    log_rho[items[starts]] = np.minimum.reduceat(tails, starts)
    p_values = np.clip(np.exp(log_rho) * np.maximum(lists, 1), np.finfo(np.float64).tiny, 1)
    return Scores(np.abs(log_rho) / np.log(10), {"p_value": p_values}, tolerance=1e-11)
