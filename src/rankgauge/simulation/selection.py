"""Which items a ranker sees: drawn without replacement, item j in proportion to j^-alpha.

Weights stay logarithms throughout, since they underflow at a large alpha.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel

#: From this share of the items on, a key for every item costs less than a search for every pick.
RACE_FROM_SHARE = 0.5
PACKED_COLUMNS = 256


def race(log_weights: NDArray[np.floating[Any]], rng: np.random.Generator) -> Ints:
    """Each row's columns in the order of a weighted draw without replacement.

    Exponential clocks with those weights as rates ring in just that order.
    """
    times = rng.standard_exponential(log_weights.shape)
    times += 1e-300
    np.log(times, out=times)
    times -= log_weights
    return rising(times)


def rising(keys: Floats) -> Ints:
    """Each row's columns by rising key. The keys are finite random numbers, and are used up."""
    if keys.shape[1] > PACKED_COLUMNS:
        return np.argsort(keys, axis=1)
    # A plain sort is three times as quick, and a key's last byte is only rounding.
    bits = keys.view(np.int64)
    bits &= -PACKED_COLUMNS
    bits |= np.arange(keys.shape[1])
    keys.sort(axis=1)
    bits &= PACKED_COLUMNS - 1
    return bits


def rows_by_length(offsets: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each length, the rows that have it and the matrix of their flat positions."""
    lengths = np.diff(offsets)
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(rows) and lengths[rows[0]]:
            yield rows, offsets[rows, None] + np.arange(lengths[rows[0]])


@kernel()
def _pick(rarity: Floats, taken_by: Ints, picks: Ints, rng: np.random.Generator) -> None:
    """Fill each row with distinct indices. `rarity[j]` is -ln of the weight from j on.

    A draw starts at the heaviest index still free, so repeats stay rare at any skew.
    """
    size = len(rarity)
    for row in range(len(picks)):
        free = filled = 0
        while filled < picks.shape[1]:
            target = rarity[free] + rng.standard_exponential()
            index, width = 0, size
            while width > 1:
                half = width >> 1
                index += half * (rarity[index + half] <= target)
                width -= half
            if taken_by[index] != row:
                taken_by[index] = row
                picks[row, filled] = index
                filled += 1
                while taken_by[free] == row:
                    free += 1


class Selection:
    """The selection step over `size` items, of which index 0 is the most often seen."""

    def __init__(self, size: int, alpha: float) -> None:
        self.size = size
        self.log_weights = -alpha * np.log(np.arange(1, size + 1))
        self._rarity = -np.logaddexp.accumulate(self.log_weights[::-1])[::-1]

    def draw(self, rows: int, length: int, rng: np.random.Generator) -> Ints:
        """A matrix with `length` distinct indices in each row."""
        if length == self.size:
            return np.broadcast_to(np.arange(length), (rows, length))
        if length >= RACE_FROM_SHARE * self.size:
            return race(np.broadcast_to(self.log_weights, (rows, self.size)), rng)[:, :length]
        picks = np.empty((rows, length), np.int32)
        _pick.sized(8 * picks.size)(self._rarity, np.full(self.size, -1, np.int32), picks, rng)
        return picks
