"""The fixed rule that chooses between equally good orders."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.margins import bands

_REFINEMENTS = 8


def _scrambled(values: Ints) -> Ints:
    mixed: Any = values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    return np.asarray(mixed * (mixed + mixed + np.uint64(1)) >> np.uint64(7))


def precedence(wins: Floats, margins: Ints, names: Sequence[str] | None) -> Ints:
    """The items by wins over losses, then by whom they beat, and only then by name or index.

    The search sees the items in this order alone, so its answer cannot depend on their codes.
    """
    size = len(wins)
    # Single precision hides the order in which fractional counts were added.
    ratios = (np.abs(wins.sum(0)) + 1) / (np.abs(wins.sum(1)) + 1)
    ratios = np.minimum(ratios, 1e38).astype(np.float32)
    order: Ints = ratios.argsort(kind="stable")
    if np.diff(ratios[order]).all():
        return order
    classes = np.unique(ratios, return_inverse=True)[1]
    for _ in range(_REFINEMENTS):
        level = np.flatnonzero(np.bincount(classes)[classes] > 1)
        marks, profile = _scrambled(classes + 1), np.zeros(size, np.uint64)
        for rows in bands(size):
            profile[level[rows]] = _scrambled(margins[level[rows]]) @ marks
        keys = classes.astype(np.uint64) << np.uint64(44) | profile >> np.uint64(20)
        before, classes = classes.max(), np.unique(keys, return_inverse=True)[1]
        if classes.max() in (before, size - 1):
            break
    if names is None or classes.max() == size - 1:
        return classes.argsort(kind="stable")
    return np.array(sorted(range(size), key=lambda item: (classes[item], names[item])))


@kernel()
def _settle(margins: Ints, places: Ints, waiting: Ints, order: Ints) -> None:
    size = len(places)
    for item in range(size):
        ahead = 0
        for other in range(size):
            ahead += (margins[item, other] < 0) & (places[other] < places[item])
        waiting[item] = ahead
    for place in range(size):
        item = 0
        while waiting[item]:
            item += 1
        order[place], waiting[item], own = item, -1, places[item]
        for other in range(size):
            waiting[other] -= (margins[item, other] > 0) & (own < places[other])


def settled(margins: Ints, order: Ints, clock: Clock) -> Ints:
    """Keep every majority that the order keeps, and otherwise put lower indices first."""
    if (margins[order[:-1], order[1:]] > 0).all():
        return order
    result = np.empty_like(order)
    clock.run(_settle, margins.size / 2, margins, order.argsort(), np.empty_like(order), result)
    return result


def has_free_move(margins: Ints, order: Ints) -> bool:
    """Whether some item can move to another place at no cost."""
    if not margins[order[:-1], order[1:]].all():
        return True
    places = np.arange(len(order))
    for rows in bands(len(order)):
        passed = margins[order[rows]].take(order, 1).cumsum(1)
        here = passed[places[: len(passed)], places[rows]]
        # The sums just before and just after the item itself always match.
        if np.count_nonzero(passed == here[:, None]) + np.count_nonzero(here == 0) > 2 * len(here):
            return True
    return False
