"""One group of items joined by cycles: its best order so far, and its bound."""

from collections.abc import Iterator
from threading import Lock

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.insertion import descend, padded, passes_at_once, workspace
from rankgauge.methods.mvr.margins import TOLERANCE, bands


class Block:
    """The cost of an order is the sum of the margins of the majorities that it overrules."""

    def __init__(self, margins: Ints, exact: bool, clock: Clock) -> None:
        self.margins, self.clock, self.size = margins, clock, len(margins)
        self.total = sum(int(np.abs(margins[rows]).sum()) for rows in bands(self.size)) // 2
        self.typical_margin = 2 * self.total / np.count_nonzero(margins)
        divisor = 0
        for row in margins:
            if (divisor := int(np.gcd.reduce(row, initial=divisor))) == 1:
                break
        #: No order is better than another by less than this.
        self.grain = divisor if exact else max(divisor, int(TOLERANCE * self.total))
        self.divisor = divisor
        self.table, self.worth = padded(margins)
        self._work = workspace(self.table)
        self._turns = order = np.arange(self.size, dtype=np.int32)
        #: The least cost so far, with its order: one value, so that Ctrl-C cannot part them.
        self.best: tuple[int, Ints] = self.cost_of(order), order
        #: No order costs less.
        self.bound = 0
        #: The last cost that two different orders were seen to share.
        self.shared_cost = -1
        self._offering = Lock()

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
        self.bound = max(self.bound, -(-bound // self.divisor) * self.divisor)

    def cost_of(self, order: Ints) -> int:
        places, net = order.argsort().astype(np.int32), 0
        for rows in bands(self.size):
            net += int(np.einsum("ij,ij", self.margins[rows], places[rows, None] < places))
        return (self.total - net) // 2

    def offer(self, order: Ints, net: int | None = None) -> None:
        """Keep the order if it is the best. `net` is the local search's figure for it."""
        cost = self.cost_of(order) if net is None or self.worth > 1 else (self.total + net) // 2
        with self._offering:
            if cost < self.cost:
                self.best = cost, order.astype(np.int32)
            elif cost == self.cost and (order != self.order).any():
                self.shared_cost = cost

    def improve(self, start: Ints) -> Iterator[None]:
        """Offer the local optimum next to this order. Pauses whenever it has run for long."""
        orders, passes = start.astype(np.int32)[None], passes_at_once(self.size)
        nets, places = np.ones(1, np.int64), np.empty(orders.shape, np.int16)
        while True:
            before = nets[0]
            self.clock.run(
                descend, self.size**2 * min(passes, 4),
                self.table, orders, self._turns, self._work, passes, nets, places,
            )  # fmt: skip
            self.offer(orders[0], int(nets[0]))
            if passes > 50 or nets[0] == before:
                return
            yield
