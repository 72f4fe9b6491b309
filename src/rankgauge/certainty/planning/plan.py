"""A plan: the sets, who gets them, and what they should bring."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankgauge.certainty.planning.beliefs import Belief
from rankgauge.certainty.planning.choosing import Chooser
from rankgauge.certainty.planning.design import balanced_sets
from rankgauge.certainty.planning.joining import groups_of
from rankgauge.certainty.planning.roster import Roster, require_judges, some_of
from rankgauge.core.arrays import Ints
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.progress import tracked
from rankgauge.core.result import Result
from rankgauge.core.source import Item

MAX_SETS = 1_000_000
MAX_LENGTH = 1_000
MAX_PAIRS = 50_000_000


@dataclass(frozen=True)
class Plan(Result):
    """Figures that do not apply, such as a forecast without data, are None."""

    #: The items of each set, in a random order.
    assignments: list[list[Item]] = field(repr=False)
    #: Who gets each set, where rankers were named.
    rankers: list[str] | None = field(repr=False)
    #: Each set's entry in the sheet's `ranker` column. No two are the same.
    labels: list[str] = field(repr=False)
    count: int
    length: int
    items: int
    #: Of a first round: the effective share of pairs that its sets compare.
    evenness: float | None = None
    #: Now, and once these sets are ranked.
    expected_tau: float | None = None
    expected_tau_after: float | None = None
    target_tau: float | None = None
    #: How many rankings reach the target: planned ones, and more of the same.
    planned_needed: int | None = None
    same_needed: int | None = None
    message: str | None = None
    output: str | None = None
    notes: tuple[str, ...] = ()

    def table(self) -> dict[str, list[Any]]:
        """The sheet to hand out: a row for each item of each set, with the rank left blank."""
        return {
            "ranker": [label for label in self.labels for _ in range(self.length)],
            "item": [item for one in self.assignments for item in one],
            "rank": [None] * (self.count * self.length),
        }


def require_size(count: int, length: int) -> None:
    if count > MAX_SETS or length > MAX_LENGTH or count * math.comb(length, 2) > MAX_PAIRS:
        raise TooLargeError(
            f"{count:,} sets of {length:,} are past the limits of {MAX_SETS:,} sets, "
            f"{MAX_LENGTH:,} items in a set and {MAX_PAIRS:,} pairs in all",
            "Plan fewer or shorter sets now, and the rest once those are ranked.",
        )


def first_round(
    items: tuple[Item, ...],
    count: int,
    length: int,
    roster: Roster | None,
    rng: np.random.Generator,
) -> Ints:
    """Balanced sets that link all the items, or an error that says why there are none."""
    size = len(items)
    if count * (length - 1) < size - 1:
        raise InputError(
            f"{count:,} set{'s' * (count != 1)} of {length:,} cannot link all {size:,} items",
            f"Plan at least {math.ceil((size - 1) / (length - 1)):,} sets, "
            f"or sets of at least {math.ceil((size - 1) / count) + 1:,} items.",
        )
    if roster is not None:
        require_judges(roster, items, np.ones(size, np.bool_))
    sets = balanced_sets(size, count, length, roster, rng)
    if roster is not None and (apart := np.flatnonzero(groups_of(sets, size) != 1)).size:
        raise InputError(
            f"with these conflicts, no sets were found that link "
            f"{some_of([items[item] for item in apart.tolist()])} to the other items",
            "Add a ranker who may judge items on both sides, or plan more sets.",
        )
    return sets


def next_round(
    belief: Belief, count: int, length: int, roster: Roster | None, notes: list[str]
) -> Ints:
    """The sets that most raise the expected accuracy. They are added to the belief."""
    chooser, sets, repeats = Chooser(belief, length), np.empty((count, length), np.int64), 0
    had = None if roster is None else roster.seen.copy()
    for row in tracked(range(count), "Choosing sets", count):
        if roster is None or had is None:
            sets[row] = chooser.choose(sets_left=count - row)
            continue
        ranker = roster.turns[row]
        allowed = ~roster.barred[ranker]
        fresh = allowed & ~had[ranker]
        # A ranker who has had everything by now repeats this plan's items before the data's.
        if fresh.sum() < length <= (allowed & ~roster.seen[ranker]).sum():
            fresh = allowed & ~roster.seen[ranker]
        sets[row] = chooser.choose(allowed, fresh, sets_left=count - row)
        had[ranker, sets[row]] = True
        repeats += roster.seen[ranker, sets[row]].any()
    if repeats:
        notes.append(
            f"{repeats:,} of the sets hold an item that their ranker has ranked before, since too "
            "few others were open to them or it was needed to link separate groups."
        )
    if chooser.groups_apart and count:
        notes.append(
            f"{np.count_nonzero(~chooser.joined):,} items are still not linked to the rest. "
            f"That takes at least {math.ceil(chooser.groups_apart / (length - 1)):,} more sets."
        )
    return sets
