"""A lower bound from prices on triples of items. docs/mvr.md explains why it is valid.

Pair (i, j), with i < j, has the index j (j - 1) / 2 + i, and a share x from 0 to 1: how far i is
above j. In every order, x_ij + x_jk - x_ik is 0 or 1. A triple that breaks this gets a price.
"""

import copy
from functools import lru_cache
from typing import Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.margins import among

#: Margins are scaled up to this many bits in all, so that prices lose little as whole numbers.
_BITS = 54
_OVERSHOOT = 1.5
_NO_NAN = {"nnan", "nsz"}


@kernel(fastmath=_NO_NAN)
def _ascend(
    triples: Ints, prices: Floats, pulls: Floats, shares: Floats, steps: Floats, sweeps: int, inner: int, over: float
) -> None:  # fmt: skip
    """Set each price in turn so that its triple holds, then move the shares to where they pull.

    A pair's pull is its share plus its step times its margin net of prices.
    """
    for _ in range(sweeps):
        for _ in range(inner):
            for at in range(len(prices)):
                a, b, c = triples[at, 0], triples[at, 1], triples[at, 2]
                rate = over / (steps[a] + steps[b] + steps[c] + 1e-30)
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
    triples: Ints, prices: Floats, count: int, square: Floats, listed: Bools, turn: int, most: int, tol: float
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
            least = square[i, j] + tol
            if least >= 1:
                continue
            broken = 0
            for k in range(size):
                broken += int(square[i, k] - square[j, k] > least)
            k, added = (turn * 7919 + i * 31 + j * 17) % size, 0
            while broken and added < most and kept < len(prices):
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


@lru_cache(maxsize=4)
def _lower_half(size: int) -> Bools:
    return np.tri(size, k=-1, dtype=np.bool_)


T = dict(alpha=0.3, beta=1.0, power=1.0, inner=1, over=1.5, most=2, tol=0.01, sweeps=10)


class Relaxation:
    """Shares and prices for the orders that keep some pairs fixed. Items are numbered by place."""

    def __init__(self, margins: Ints, order: Ints, total: int, clock: Clock) -> None:
        self.items, self.clock, size = order, clock, len(order)
        self.half = _lower_half(size)
        self.shift = max(_BITS - total.bit_length(), 0)
        self.margins = -among(margins, order)[self.half] << self.shift
        self.net = self.margins.copy()
        sizes = np.abs(self.margins).astype(np.float64)
        present = sizes[sizes > 0]
        typical = np.partition(present, len(present) // 2)[len(present) // 2]
        self.steps = 1 / (T["alpha"] * typical * (sizes / typical + T["beta"]) ** T["power"])
        self.shares = np.ones(len(sizes))
        self.pulls = self.shares + self.steps * self.margins
        self.triples, self.prices = np.empty((0, 4), np.uint32), np.empty(0)
        self._listed = np.zeros(1 << min((size**3 // 6).bit_length(), 24), np.bool_)
        self._square = np.full((size, size), 0.5, np.float32)
        self.rounds = 0

    def square(self) -> Floats:
        """How far each item is above each other."""
        self._square.T[self.half] = self.shares
        self._square[self.half] = 1 - self.shares
        return self._square

    def tighten(self, sweeps: int) -> int:
        """Look for broken triples, adjust the prices, and return the bound that they prove."""
        run, count, size = self.clock.run, len(self.prices), len(self.items)
        room = count + T["most"] * len(self.shares)
        triples, prices = np.empty((room, 4), np.uint32), np.empty(room)
        triples[:count], prices[:count] = self.triples, self.prices
        self.rounds += 1
        count = run(
            _renew,
            size**3 / 8,
            triples,
            prices,
            count,
            self.square(),
            self._listed,
            self.rounds,
            T["most"],
            T["tol"],
        )
        self.triples, self.prices = pool = triples[:count], prices[:count]
        work = count + len(self.shares)
        run(
            _ascend,
            4 * sweeps * work,
            *pool,
            self.pulls,
            self.shares,
            self.steps,
            sweeps,
            T["inner"],
            T["over"],
        )
        bound = run(_certify, 2 * work, *pool, self.margins, self.shares, self.steps, self.net)
        return -(-int(bound) >> self.shift)

    def rounded(self) -> Ints:
        """The order that the shares suggest."""
        return self.items[np.argsort(-self.square().sum(1), kind="stable")]

    def fixing(self, above: Bools) -> Self:
        """A copy in which each item is held above those marked in its row."""
        child = copy.copy(self)
        first, fixed = above.T[self.half], (above | above.T)[self.half]
        child.steps = np.where(fixed, 0.0, self.steps)
        child.shares = np.where(fixed, first, self.shares)
        child.pulls = np.where(fixed, first, self.pulls)
        return child
