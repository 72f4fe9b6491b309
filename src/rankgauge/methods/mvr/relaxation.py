"""A lower bound from prices on triples of items. docs/mvr.md explains why it is valid.

Pair (i, j), with i < j, has the index j (j - 1) / 2 + i, and a share x from 0 to 1: how far i is
above j. In every order, x_ij + x_jk - x_ik is 0 or 1. A triple that breaks this gets a price.
"""

import copy
from functools import lru_cache
from typing import Any, Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.clock import Clock

#: Margins are scaled up to this many bits in all, so that prices lose little as whole numbers.
_BITS = 54
_STEP = 4.0
_SWEEPS = 8
_TRIPLES_PER_ARC = 3
_MOST_TRIPLES = 2_000_000
_NO_NAN = {"nnan", "nsz"}


@kernel(fastmath=_NO_NAN)
def _ascend(triples: Ints, prices: Floats, pulls: Floats, shares: Floats, steps: Floats) -> None:
    """Set each price in turn so that its triple holds, then move the shares to where they pull.

    A pair's pull is its share plus its step times its margin net of prices.
    """
    for _ in range(_SWEEPS):
        for at in range(len(prices)):
            a, b, c = triples[at, 0], triples[at, 1], triples[at, 2]
            rate = 1 / (steps[a] + steps[b] + steps[c] + 1e-30)
            ij, jk, ik = pulls[a], pulls[b], pulls[c]
            level = min(max(ij, 0.0), 1.0) + min(max(jk, 0.0), 1.0) - min(max(ik, 0.0), 1.0)
            wanted = prices[at] + rate * level
            price = max(wanted - rate, 0.0) + min(wanted, 0.0)
            change = price - prices[at]
            prices[at] = price
            pulls[a] = ij - change * steps[a]
            pulls[b] = jk - change * steps[b]
            pulls[c] = ik + change * steps[c]
        for pair in range(len(pulls)):
            share = min(max(pulls[pair], 0.0), 1.0)
            pulls[pair] += share - shares[pair]
            shares[pair] = share


@kernel()
def _fill_square(shares: Floats, square: Floats) -> None:
    for j in range(len(square)):
        for i in range(j):
            share = shares[np.uint64(j * (j - 1) // 2 + i)]
            square[i, j], square[j, i] = share, 1 - share


@kernel()
def _certify(
    triples: Ints, prices: Floats, margins: Ints, shares: Floats, steps: Floats, net: Ints
) -> int:
    """The bound that these prices prove, in whole numbers. A pair with no step is fixed."""
    for pair in range(len(net)):
        net[pair] = margins[pair]
    bound, volume = 0, 0.0
    for at in range(len(prices)):
        volume += abs(prices[at])
        if not volume < 2.0**60:  # The sums might overflow.
            return 0
        price = int(prices[at])
        net[triples[at, 0]] -= price
        net[triples[at, 1]] -= price
        net[triples[at, 2]] += price
        bound -= max(price, 0)
    for pair in range(len(net)):
        above = net[pair] > 0 if steps[pair] > 0 else shares[pair] > 0.5
        bound += max(margins[pair], 0) - net[pair] * above
    return bound


@kernel(fastmath=_NO_NAN)
def _renew(
    triples: Ints, prices: Floats, count: int, square: Floats, listed: Bools,
    turn: int, slack: float,
) -> int:  # fmt: skip
    """Drop the triples with no price, add some that the shares break, and return how many remain.

    Every cycle has an arc that runs against the numbering, so only those arcs are searched.
    """
    size, kept = len(square), 0
    for at in range(count):
        if prices[at] != 0:
            for column in range(4):
                triples[kept, column] = triples[at, column]
            prices[kept] = prices[at]
            listed[triples[kept, 3]] = True
            kept += 1
    for i in range(size):
        for j in range(i + 1, size):
            least = np.float32(square[i, j] + slack)
            if least >= 1:
                continue
            broken = 0
            for k in range(size):
                broken += int(square[i, k] - square[j, k] > least)
            k, added = (turn * 7919 + i * 31 + j * 17) % size, 0
            while broken and added < _TRIPLES_PER_ARC and kept < len(prices):
                k = k + 1 if k + 1 < size else 0
                if square[i, k] - square[j, k] > least:
                    broken -= 1
                    low, high = min(i, k), max(j, k)
                    middle = i + j + k - low - high
                    pair = middle * (middle - 1) // 2 + low
                    key = (high * (high - 1) * (high - 2) // 6 + pair) & (len(listed) - 1)
                    if not listed[key]:
                        listed[key] = True
                        triples[kept, 0] = pair
                        triples[kept, 1] = high * (high - 1) // 2 + middle
                        triples[kept, 2] = high * (high - 1) // 2 + low
                        triples[kept, 3] = key
                        prices[kept] = 0
                        kept += 1
                        added += 1
    for at in range(kept):
        listed[triples[at, 3]] = False
    return kept


@lru_cache(maxsize=64)
def _pairs(size: int) -> tuple[Ints, Ints]:
    """The later and the earlier item of each pair."""
    later, earlier = np.nonzero(np.tri(size, k=-1, dtype=np.bool_))
    return later, earlier


class Relaxation:
    """Shares and prices for the orders that keep some pairs fixed. Items are numbered by place."""

    def __init__(self, margins: Ints, order: Ints, total: int, clock: Clock) -> None:
        self._items, self._clock, size = order, clock, len(order)
        self._later, self._earlier = (_pairs if size <= 200 else _pairs.__wrapped__)(size)
        self._shift = max(_BITS - total.bit_length(), 0)
        self._margins = margins[order[self._earlier], order[self._later]] << self._shift
        # Margins differ by many powers of ten, so each pair moves in steps of its own size.
        sizes = np.abs(self._margins).astype(np.float64)
        present = sizes[sizes > 0]
        self._steps = _STEP / (sizes + np.partition(present, len(present) // 2)[len(present) // 2])
        self._shares = np.ones(len(sizes))
        self._pulls = self._shares + self._steps * self._margins
        self._triples: Ints = np.empty((0, 4), np.uint32)
        self._prices: Floats = np.empty(0)
        self._above = np.eye(size, dtype=np.bool_)
        self._rounds = 0
        # Scratch space, which the nodes of one search share.
        self._net = np.empty_like(self._margins)
        self._listed = np.zeros(1 << min((size**3 // 6).bit_length(), 24), np.bool_)
        self._square: Any = np.full((size, size), 0.5, np.float32)
        #: No order that keeps the fixed pairs costs less.
        self.bound = 0

    @property
    def settled(self) -> bool:
        """Whether every pair is fixed, which leaves one order."""
        return not self._steps.any()

    def tighten(self, slack: float) -> int:
        """List triples broken by more than `slack`, adjust the prices, and return their bound."""
        run, count, pairs = self._clock.run, len(self._prices), len(self._shares)
        room = min(count + _TRIPLES_PER_ARC * pairs, _MOST_TRIPLES)
        triples, prices = np.empty((room, 4), np.uint32), np.empty(room)
        triples[:count], prices[:count] = self._triples, self._prices
        self._rounds += 1
        count = run(
            _renew, pairs * len(self._items) / 4,
            triples, prices, count, self._spread(), self._listed, self._rounds, slack,
        )  # fmt: skip
        self._triples, self._prices = triples, prices = triples[:count], prices[:count]
        run(
            _ascend, _SWEEPS * (8 * count + 2 * pairs),
            triples, prices, self._pulls, self._shares, self._steps,
        )  # fmt: skip
        scaled = run(
            _certify, 3 * count + 2 * pairs,
            triples, prices, self._margins, self._shares, self._steps, self._net,
        )  # fmt: skip
        bound = -(-int(scaled) >> self._shift)
        self.bound = max(self.bound, bound)
        return bound

    def rounded(self) -> Ints:
        """The order that the shares suggest."""
        return self._items[np.argsort(-self._spread().sum(1), kind="stable")]

    def pair_in_doubt(self) -> tuple[int, int]:
        """The pair to branch on, likelier upper item first.

        Splitting gains most where a share is far from whole, dear triples rest on it, and the
        same holds for the other pairs of its two items.
        """
        shares, later, earlier = self._shares, self._later, self._earlier
        load = np.bincount(self._triples[:, :3].ravel(), abs(self._prices).repeat(3), len(shares))
        doubt, size = shares * (1 - shares) * load, len(self._items)
        by_item = np.sqrt(np.bincount(later, doubt, size) + np.bincount(earlier, doubt, size))
        merit = doubt * by_item[later] * by_item[earlier] + load + 1
        pair = np.argmax(merit * (self._steps > 0))
        i, j = int(earlier[pair]), int(later[pair])
        return (i, j) if shares[pair] > 0.5 else (j, i)

    def holding(self, upper: int, lower: int) -> Self:
        """A copy that also keeps one item above another, with all that follows from it."""
        child = copy.copy(self)
        child._above = self._above | self._above[:, upper, None] & self._above[lower]
        first = child._above[self._earlier, self._later]
        fixed = first | child._above[self._later, self._earlier]
        child._steps = np.where(fixed, 0.0, self._steps)
        child._shares = np.where(fixed, first, self._shares)
        child._pulls = np.where(fixed, first, self._pulls)
        return child

    def _spread(self) -> Any:
        """How far each item is above each other."""
        self._clock.run(_fill_square, len(self._shares), self._shares, self._square)
        return self._square
