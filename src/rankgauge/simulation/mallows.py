"""Exact Mallows orders of some of the items, by repeated insertion (Doignon et al., 2004).

Items arrive best first, and each overtakes a geometric number of those before it. The order of
a subset is not itself a Mallows order, so the items in between have to arrive too.
"""

import math

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.jit import kernel

STEPS_PER_CALL = 10_000_000
#: Below this, an exponential divided by theta has too few digits left for a remainder.
SMALL_THETA = 1e-6
#: Skip ahead once an arrival overtakes a watched item with a chance below exp(-this).
SKIP_FROM = 2.5


@kernel(inline="always")
def _overtaken(arrived: int, least: int, theta: float, rng: np.random.Generator) -> int:
    """A geometric number of `least` or more, wrapped into 0..arrived, which truncates its law."""
    if theta < SMALL_THETA:
        share = rng.random() * math.expm1(-theta * (arrived + 1))
        return min(int(-math.log1p(share) / theta), arrived)
    number = least + int(rng.standard_exponential() / theta)
    return number if number <= arrived else number % (arrived + 1)


@kernel()
def _insert(rows: Ints, theta: float, spots: Ints, rng: np.random.Generator) -> None:
    """Reorder each rising row in place, tracking the spots of its own items only."""
    for row in range(len(rows)):
        first, arrived, placed = rows[row, 0], 1, 1
        spots[0] = 0
        while placed < rows.shape[1]:
            item = rows[row, placed]
            due, least = item - first, 0
            reach = arrived - spots[placed - 1]
            if arrived < due and theta * reach > SKIP_FROM and theta >= SMALL_THETA:
                # Arrivals that overtake fewer than `reach` move no watched item.
                rate = -math.log1p(-math.exp(-min(theta * reach, 600.0)))
                arrived += int(min(rng.standard_exponential() / rate, due - arrived))
                least = reach * (arrived < due)
            spot, hole = arrived - _overtaken(arrived, least, theta, rng), placed
            if arrived == due:
                while hole > 0 and spots[hole - 1] >= spot:
                    spots[hole], rows[row, hole] = spots[hole - 1] + 1, rows[row, hole - 1]
                    hole -= 1
                spots[hole], rows[row, hole] = spot, item
                placed += 1
            else:
                while hole > 0 and spots[hole - 1] >= spot:
                    spots[hole - 1] += 1
                    hole -= 1
            arrived += 1


@kernel()
def _seat(rows: Ints, theta: float, tree: Ints, seats: Ints, rng: np.random.Generator) -> None:
    """The same law in O(n log n) a row: the last arrival takes its seat first.

    `tree` is a Fenwick tree of the free seats, and its length is a power of two.
    """
    for row in range(len(rows)):
        first, waiting = rows[row, 0], rows.shape[1] - 1
        span = rows[row, waiting] - first + 1
        for node in range(len(tree)):
            tree[node], seats[node] = node & -node, -1
        for arrived in range(span - 1, -1, -1):
            ahead, seat, step = arrived - _overtaken(arrived, 0, theta, rng), 0, len(tree) >> 1
            while step:
                if tree[seat + step] <= ahead:
                    seat += step
                    ahead -= tree[seat]
                else:
                    tree[seat + step] -= 1
                step >>= 1
            if rows[row, waiting] == first + arrived:
                seats[seat] = first + arrived
                waiting -= 1
        filled = 0
        for seat in range(span):
            if seats[seat] >= 0:
                rows[row, filled] = seats[seat]
                filled += 1


def _complete(count: int, size: int, theta: float, rng: np.random.Generator) -> Ints:
    """Whole orders of few items. All rankers insert an item at once, with a byte for each spot."""
    arrivals = np.arange(size)[:, None]
    overtaken = rng.random((size, count))
    overtaken *= np.expm1(-theta * (arrivals + 1))
    overtaken += 1
    np.log(overtaken, out=overtaken)
    overtaken /= -theta
    last = arrivals.astype(np.uint8)
    spots = last - np.minimum(overtaken.astype(np.uint8), last)
    for item in range(1, size):
        spots[:item] += (spots[:item] >= spots[item]).view(np.uint8)
    orders = np.empty(count * size, np.int32)
    orders[spots + np.arange(0, count * size, size)] = arrivals
    return orders.reshape(count, size)


def mallows_orders(places: Ints, size: int, theta: float, rng: np.random.Generator) -> Ints:
    """Each row of true places, out of `size`, in one ranker's order."""
    if theta * size * size < 1e-17:  # No two orders differ in chance by a rounding error.
        return rng.permuted(places, axis=1)
    if places.shape[1] == size < 256 and theta >= SMALL_THETA:
        return _complete(len(places), size, min(theta, 1e3), rng)
    rows = np.array(places, np.int32, order="C")
    rows.sort(axis=1)
    length = rows.shape[1]
    arrivals = min(size, length * (2 + 10 / theta))
    inserting = arrivals * (1 + length * min(1, 2 / (theta * size)) / 16)
    seating = size * size.bit_length() / 2
    steps = min(inserting, seating)
    batch = max(1, int(STEPS_PER_CALL / steps))
    for start in range(0, len(rows), batch):
        some = rows[start : start + batch]
        if inserting <= seating:
            _insert.sized(4 * steps * len(some))(some, theta, np.empty(length, np.int64), rng)
        else:
            tree, seats = np.empty((2, 1 << size.bit_length()), np.int32)
            _seat.sized(4 * steps * len(some))(some, theta, tree, seats, rng)
    return rows
