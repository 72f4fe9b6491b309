"""What more data would bring: the expected tau ahead, and how many rankings reach a target."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rankgauge.certainty.planning.beliefs import believe
from rankgauge.certainty.planning.choosing import Chooser
from rankgauge.certainty.planning.forecast import planned_curve, same_curve
from rankgauge.core.arrays import Seed
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.errors import InputError
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.methods.method import Scores
from rankgauge.methods.posterior import Posterior

#: The default target is the first of these that removes a fifth of the error, or the last.
TARGETS = (0.8, 0.9, 0.95, 0.98, 0.99)
#: Unless told otherwise, nobody is asked to rank more items than this.
LONGEST_USUAL_SET = 30
FIRST_SETS = 5
CURVE_POINTS = 25


@dataclass(frozen=True)
class Outlook(Result):
    """All figures are for the order of all items, whether or not they are linked yet."""

    expected_tau: float | None
    target_tau: float | None
    #: The items in each planned set.
    length: int
    #: How many more rankings reach the target: 0 if it is met, and None if it is out of reach.
    planned_needed: int | None
    same_needed: int | None
    #: The expected tau after each number of added rankings: planned, and more of the same.
    added: tuple[int, ...]
    planned: tuple[float, ...]
    same: tuple[float, ...]
    #: The first few planned sets. There are none where every ranker is to rank every item.
    sets: tuple[tuple[Item, ...], ...]
    message: str
    notes: tuple[str, ...] = ()

    def table(self) -> dict[str, list[Any]]:
        return {"added": list(self.added), "planned": list(self.planned), "same": list(self.same)}


def usual_length(data: Source) -> int:
    """The median length of the rankings that compare something, within reason."""
    longest, size = data.tally.longest, len(data.items)
    counts = data.fold(lambda chunk: np.bincount(chunk.lengths, chunk.counts, longest + 1))
    so_far = np.cumsum(counts[2:])
    median = 2 + int(np.searchsorted(so_far, so_far[-1] / 2)) if len(so_far) else 2
    return min(median, size, LONGEST_USUAL_SET)


def checked_target(target_tau: Any) -> float:
    if not isinstance(target_tau, Real) or not 0 < float(target_tau) < 1:
        raise InputError(
            f"the target tau is {target_tau!r}", "Give a number between 0 and 1, such as 0.95."
        )
    return float(target_tau)


def outlook(
    data: Source, scores: Scores, *, target_tau: float | None = None, rng: Seed = 0
) -> Outlook:
    """Look ahead from a model's `scores`, with sets as long as the data's rankings usually are."""
    if scores.fit is None:
        message = "No two items have been compared yet. Plan a first round with: rankgauge plan"
        return Outlook(None, target_tau, 0, None, None, (), (), (), (), message)
    return look_ahead(data, scores.fit, data.items, usual_length(data), None, target_tau, rng)


@one_blas_thread()
def look_ahead(
    data: Source,
    posterior: Posterior,
    items: tuple[Item, ...],
    length: int,
    top: int | None,
    target_tau: float | None,
    rng: Seed,
) -> Outlook:
    """The outlook for a posterior over `items`, which may end with some that the data lacks."""
    random, rankings = np.random.default_rng(rng), data.tally.rankings
    belief = believe(posterior, top, random)
    now = belief.tau()
    target = _default_target(now) if target_tau is None else checked_target(target_tau)
    # The curves go on past the target, so that they show what more would bring.
    beyond = 1 - 0.75 * (1 - max(target, now))
    all_items = length == len(items)
    sets: tuple[tuple[Item, ...], ...] = ()
    if all_items and data.tally.entries == data.tally.rows * length:
        planned = same = same_curve(belief, data.tally, beyond)
    else:
        planned = planned_curve(belief.copy(), length, rankings, beyond)
        same = same_curve(belief, data.tally, beyond, planned.added[-1])
        chooser = Chooser(belief, length)
        chosen = (chooser.choose() for _ in range(FIRST_SETS * (not all_items)))
        sets = tuple(tuple(items[i] for i in random.permutation(one)) for one in chosen)
    end = planned.needed(beyond) or planned.added[-1]
    added = np.unique(np.linspace(0, end, CURVE_POINTS).round().astype(int)).tolist()
    needs = planned.needed(target), same.needed(target)
    return Outlook(
        now,
        target,
        length,
        *needs,
        tuple(added),
        tuple(map(planned.at, added)),
        tuple(map(same.at, added)),
        sets,
        _message(now, target, None if planned is same else length, *needs),
        caveats(data, posterior, length),
    )


def _default_target(now: float) -> float:
    return next((target for target in TARGETS if 1 - target <= 0.8 * (1 - now)), TARGETS[-1])


def _about(count: int) -> str:
    """Two digits are all that a forecast can vouch for."""
    return f"{round(count, min(0, 1 - int(math.log10(count)))):,}"


def _message(
    now: float, target: float, length: int | None, planned: int | None, same: int | None
) -> str:
    if now >= target:
        return f"The expected tau is {now:.3f}, which meets the target of {target:g} already."
    goal = f"To raise the expected tau from {now:.3f} to {target:g}, collect about"
    if planned is None or length is None:
        if same is None:
            return (
                f"An expected tau of {target:g} is out of reach of any likely number of rankings."
            )
        return f"{goal} {_about(same)} more ranking{'s' * (same > 1)} like these."
    first = f"{goal} {_about(planned)} planned ranking{'s' * (planned > 1)} of {length} items"
    if same is None:
        return f"{first}. More of the same would not get there."
    return f"{first}, or {_about(same)} more of the same."


def caveats(data: Source, posterior: Posterior, length: int) -> tuple[str, ...]:
    """What a reader of a forecast or a plan has to know about this data."""
    notes = []
    if (posterior.components != 1).any():
        notes.append(
            "This forecast is for one order of all the items, including those that are not yet "
            "linked to the largest group."
        )
    if data.below and length < len(posterior.mean):
        notes.append(
            "A planned ranking says nothing about the items that it leaves out, unlike these. "
            "Keep the new rankings in a file of their own, and read them as unseen."
        )
    return tuple(notes)
