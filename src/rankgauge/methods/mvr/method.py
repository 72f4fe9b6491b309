"""Minimum violations as a method: one order for each component."""

from collections.abc import Iterator, Sequence

import numpy as np

from rankgauge.core.arrays import Floats, Ints, Seed, whole
from rankgauge.core.pairs import PairCounts
from rankgauge.core.source import Source
from rankgauge.methods.method import Scores, method
from rankgauge.methods.mvr.solver import (
    DEFAULT_TIME_LIMIT,
    Problem,
    require_room,
    solve_all,
    started_clock,
)

_ITEMS_AT_ONCE = 256
_TIE_NOTE = (
    "Other orders have just as few violations. A fixed rule broke the tie: it favours more wins "
    "over losses, and goes by name only between items that the data does not tell apart."
)


def _tables(pairs: PairCounts, components: Sequence[Ints]) -> Iterator[Floats]:
    """The wins within each component. Small components are fetched together, which is quicker."""
    start = 0
    while start < len(components):
        batch = components[start : start + max(_ITEMS_AT_ONCE // len(components[start]), 1)]
        wins, at = pairs.wins(np.concatenate(batch)), 0
        for members in batch:
            part = slice(at, at := at + len(members))
            yield np.ascontiguousarray(wins[part, part])
        start += len(batch)


def _gap_note(violations: float, bound: float, interrupted: bool) -> str:
    return (
        f"{'The search was interrupted' if interrupted else 'The time limit was reached'}, so this "
        f"order is not proved best. It has {violations:,.12g} violations, and no order has fewer "
        f"than {bound:,.12g}: a gap of {100 * (violations - bound) / violations:.2g}%."
    )


@method(
    "The order that contradicts the fewest comparisons (Kemeny)", condorcet=True, breaks_ties=True
)
def mvr(data: Source, *, time_limit: float = DEFAULT_TIME_LIMIT, rng: Seed = 0) -> Scores:
    """The strict order with the least sum of a_ji over i placed above j (Kemeny, 1959).

    An item's score is the number of items after it in its component. At `time_limit` seconds, or
    on Ctrl-C, the result is the best order so far, with a `lower_bound` on the violations.
    """
    ends = np.bincount(data.components, minlength=1).cumsum()
    components = np.split(data.components.argsort(kind="stable"), ends)[1:-1]
    require_room([len(members) for members in components])
    clock = started_clock(time_limit)
    with clock.stopped():  # The limit is on the search, however long the rankings take to count.
        data.pairs.listed  # noqa: B018
    problems = [
        Problem(wins, clock, [repr(data.items[item]) for item in members.tolist()])
        for members, wins in zip(components, _tables(data.pairs, components), strict=True)
    ]
    solutions = solve_all(problems, clock, rng)
    scores = np.zeros(len(data.items))
    for members, solution in zip(components, solutions, strict=True):
        scores[members[solution.order]] = np.arange(len(members))[::-1]
    violations = whole(sum(solution.violations for solution in solutions))
    bound = whole(sum(solution.lower_bound for solution in solutions))
    optimal = all(solution.optimal for solution in solutions)
    tied = any(solution.equally_good_orders for solution in solutions)
    interrupted = any(solution.interrupted for solution in solutions)
    details = {
        "violations": violations,
        "lower_bound": bound,
        "optimal": optimal,
        "equally_good_orders": tied,
        "interrupted": interrupted,
    }
    notes = [] if optimal else [_gap_note(violations, bound, interrupted)]
    return Scores(scores, details=details, notes=(*notes, *[_TIE_NOTE] * tied))
