"""One group of items joined by cycles: its best order so far, and its bound."""

from collections.abc import Iterator

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.insertion import descend, padded, workspace
from rankgauge.methods.mvr.margins import TOLERANCE, bands

_STEPS_AT_ONCE = 10**8


class Block:
    """The cost of an order is the sum of the margins of the majorities that it overrules."""

    def __init__(self, margins: Ints, exact: bool, clock: Clock) -> None:
        self.margins, self.clock, self.size = margins, clock, len(margins)
        self.total, divisor = 0, 0
        for rows in bands(self.size):
            self.total += int(np.abs(margins[rows]).sum())
        self.total //= 2
        for row in margins:
            if (divisor := int(np.gcd.reduce(row, initial=divisor))) == 1:
                break
        #: No order is better than another by less than this.
        self.grain = divisor if exact else max(divisor, int(TOLERANCE * self.total))
        self._divisor = divisor
        self.table = padded(margins)
        self._work = workspace(self.table)
        order = np.arange(self.size, dtype=np.int32)
        #: The least cost so far, with its order: one value, so that Ctrl-C cannot part them.
        self.best: tuple[int, Ints] = self.cost_of(order), order
        #: No order costs less.
        self.bound = 0
        #: The last cost that two different orders were seen to share.
        self.shared_cost = -1

    @property
    def cost(self) -> int:
        return self.best[0]

    @property
    def order(self) -> Ints:
        return self.best[1]

    @property
    def proved(self) -> bool:
        return self.rules_out(self.bound)

    def rules_out(self, bound: int) -> bool:
        """Whether orders that cost at least this much can be no better than the best."""
        return bound > self.best[0] - self.grain

    def raise_bound(self, bound: int) -> None:
        self.bound = max(self.bound, -(-bound // self._divisor) * self._divisor)

    def cost_of(self, order: Ints) -> int:
        places, net = order.argsort().astype(np.int32), 0
        for rows in bands(self.size):
            net += int(np.einsum("ij,ij", self.margins[rows], places[rows, None] < places))
        return (self.total - net) // 2

    def offer(self, order: Ints) -> None:
        cost = self.cost_of(order)
        if cost < self.cost:
            self.best = cost, order.astype(np.int32)
        elif cost == self.cost and (order != self.order).any():
            self.shared_cost = cost

    def improve(self, start: Ints) -> Iterator[None]:
        """Offer the local optimum next to this order. Pauses whenever it has run for long."""
        order, cells = start.astype(np.int32), self.size**2
        passes = max(_STEPS_AT_ONCE // cells, 1)
        steps = cells * min(passes, 6)
        try:
            while self.clock.run(descend, steps, self.table, order, self._work, passes):
                if passes > self.size:
                    break
                yield
        finally:
            # Interpreted, a kernel can be interrupted with an item half moved.
            if np.bincount(order).max() == 1:
                self.offer(order)
