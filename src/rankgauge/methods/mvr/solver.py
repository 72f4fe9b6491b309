"""The order with the fewest violations, for plain tables of wins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rankgauge.core.arrays import Floats, Ints, Seed, whole
from rankgauge.core.errors import InputError
from rankgauge.core.limits import require_memory
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.margins import among, bands, margins_of, strong_components
from rankgauge.methods.mvr.schedule import search
from rankgauge.methods.mvr.ties import has_free_move, precedence, settled

DEFAULT_TIME_LIMIT = 5.0
_BYTES_PER_CELL = 40
_RIVALS_SOUGHT_UP_TO = 12


@dataclass(frozen=True, eq=False)
class Solution:
    #: Row numbers of the table, best first.
    order: Ints
    #: The sum of wins[j, i] over every i placed above j.
    violations: float
    #: No order has fewer violations.
    lower_bound: float
    #: Whether it is proved that no order is better.
    optimal: bool
    #: Whether another order is known to have just as many violations.
    equally_good_orders: bool
    #: Whether Ctrl-C ended the search.
    interrupted: bool


def _has_rival(block: Block) -> bool:
    """Whether another order ties with the proved best one. For a small block this is decisive."""
    if block.shared_cost == block.cost or block.size > _RIVALS_SOUGHT_UP_TO:
        return block.shared_cost == block.cost
    # Any other order reverses two neighbours. A bonus for that is too small to outweigh a margin.
    margins = block.margins // block.divisor * block.size
    margins[block.order[:-1], block.order[1:]] -= 1
    margins[block.order[1:], block.order[:-1]] += 1
    contest = Block(margins, block.grain == block.divisor, block.clock)
    search([contest], block.clock, 0)
    block.offer(contest.order)
    return block.shared_cost == block.cost


class Problem:
    """One table of wins, with its items in their order of precedence and split into blocks."""

    def __init__(self, wins: Floats, clock: Clock, names: Sequence[str] | None = None) -> None:
        self.wins, self.clock = wins, clock
        margins = margins_of(wins)
        self.unit, self.exact = margins.unit, margins.exact
        self.items = precedence(wins, margins.table, names)
        self.margins = among(margins.table, self.items)
        del margins
        self.groups = strong_components(self.margins, clock)
        self.blocks = {
            number: Block(self._part(group), self.exact, clock)
            for number, group in enumerate(self.groups)
            if len(group) > 1
        }

    def _part(self, group: list[int]) -> Ints:
        if group[-1] - group[0] == len(group) - 1:
            span = slice(group[0], group[-1] + 1)
            return np.ascontiguousarray(self.margins[span, span])
        return among(self.margins, np.array(group))

    def solution(self, interrupted: bool) -> Solution:
        found = np.array([
            group[place]
            for number, group in enumerate(self.groups)
            for place in (self.blocks[number].order.tolist() if len(group) > 1 else [0])
        ])  # fmt: skip
        order = settled(self.margins, found, self.clock)
        blocks = self.blocks.values()
        optimal = all(block.proved for block in blocks)
        tied = has_free_move(self.margins, order) or (
            optimal
            and not interrupted
            and (self._blocks_can_swap() or any(map(_has_rival, blocks)))
        )
        violations = self._violations(self.items[order])
        bound = violations
        if not optimal:
            # Rounding moved each margin by at most half a unit.
            rounding = 0 if self.exact else len(order) ** 2
            least = max(sum(block.bound for block in blocks) - rounding, 0)
            bound = violations if order is found else self._violations(self.items[found])
            bound -= self.unit * (sum(block.cost for block in blocks) - least)
        return Solution(
            self.items[order], whole(violations), whole(min(bound, violations)),
            optimal or bound >= violations, tied, interrupted,
        )  # fmt: skip

    def _blocks_can_swap(self) -> bool:
        return any(
            not self.margins[np.ix_(self.groups[upper], self.groups[upper + 1])].any()
            for number in self.blocks
            for upper in (number - 1, number)
            if 0 <= upper < len(self.groups) - 1
        )

    def _violations(self, order: Ints) -> float:
        places = order.argsort().astype(np.int32)
        return sum(
            float(np.einsum("ij,ij", self.wins[rows], places[rows, None] > places))
            for rows in bands(len(order))
        )


def started_clock(time_limit: float) -> Clock:
    if not time_limit >= 0:
        raise InputError(f"the time limit is {time_limit}", "Give a number of seconds, such as 5.")
    return Clock(time_limit)


def require_room(sizes: Sequence[int]) -> None:
    require_memory(
        f"mvr on {sum(sizes):,} items",
        _BYTES_PER_CELL * sum(size**2 for size in sizes),
        "Use a method that needs no table of pairs, such as plackett-luce or borda.",
    )


def solve_all(problems: Sequence[Problem], clock: Clock, rng: Seed) -> list[Solution]:
    # Putting the answer together takes about a quarter as long as taking the tables apart did.
    clock.limit -= clock.spent / 4
    try:
        search([block for problem in problems for block in problem.blocks.values()], clock, rng)
        return [problem.solution(interrupted=False) for problem in problems]
    except KeyboardInterrupt:
        return [problem.solution(interrupted=True) for problem in problems]


def solve(wins: ArrayLike, *, time_limit: float = DEFAULT_TIME_LIMIT, rng: Seed = 0) -> Solution:
    """Order the rows of a square table so that the sum below its diagonal is least.

    `wins[i, j]` is how often i beat j; the diagonal is ignored. This is the linear ordering
    problem, and the weighted feedback arc set problem. At `time_limit` seconds, or on Ctrl-C, the
    result is the best order so far, and `lower_bound` says how much better any order could be.
    """
    clock, cure = started_clock(time_limit), "Give a square table of finite numbers."
    try:
        table = np.asarray(wins, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("the wins are not a table of numbers", cure) from error
    if table.ndim != 2 or not 0 < len(table) == table.shape[1]:
        raise InputError(f"the table of wins has the shape {table.shape}", cure)
    require_room([len(table)])
    if table.diagonal().any():
        table = table.copy()
        np.fill_diagonal(table, 0)
    if not np.isfinite(table.sum()):
        raise InputError("the table of wins holds a value that is not finite", cure)
    return solve_all([Problem(table, clock)], clock, rng)[0]
