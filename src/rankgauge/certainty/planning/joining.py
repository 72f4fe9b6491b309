"""Swapping items between sets until the sets link all items."""

from collections import defaultdict

import numpy as np

from rankgauge.certainty.planning.roster import Roster
from rankgauge.core.arrays import Ints
from rankgauge.core.rankings import Rankings


def groups_of(sets: Ints, size: int) -> Ints:
    """Each item's group of linked items, from 1 and largest first, or 0 if it is in no set."""
    return Rankings.from_array(sets, items=range(size)).components


def _spare_slots(sets: Ints, size: int) -> list[int]:
    """Slots that close a loop of sets, so that all could be emptied without parting a group."""
    roots, spare = list(range(size + len(sets))), []
    for slot, item in enumerate(sets.ravel().tolist()):
        ends = [item, size + slot // sets.shape[1]]
        for side, node in enumerate(ends):
            while roots[node] != node:
                roots[node] = roots[roots[node]]
                node = roots[node]
            ends[side] = node
        roots[max(ends)] = min(ends)
        if ends[0] == ends[1]:
            spare.append(slot)
    return spare


def join(sets: Ints, size: int, roster: Roster | None) -> None:
    """Link the groups by swaps, which keep the balance, or else by giving some of it up."""
    while ((groups := groups_of(sets, size)) != 1).any():
        if not (_swap(sets, groups, roster) or (roster and _replace(sets, groups, roster))):
            return


def _replace(sets: Ints, groups: Ints, roster: Roster) -> bool:
    """Give one spare slot, of an item as common as can be, to a rare item of another group."""
    flat = sets.reshape(-1)
    exposure = np.bincount(flat, minlength=len(groups))
    for slot in sorted(_spare_slots(sets, len(groups)), key=lambda slot: -exposure[flat[slot]]):
        barred = roster.barred[roster.turns[slot // sets.shape[1]]]
        if (others := np.flatnonzero(~barred & (groups != groups[flat[slot]]))).size:
            flat[slot] = others[exposure[others].argmin()]
            return True
    return False


def _swap(sets: Ints, groups: Ints, roster: Roster | None) -> bool:
    """Swap a spare slot of one group with any slot of another, which makes the two one group."""
    flat, length = sets.reshape(-1), sets.shape[1]
    slots, spares = defaultdict(list), defaultdict(list)
    for slot, group in enumerate(groups[flat].tolist()):
        slots[group].append(slot)
    for slot in _spare_slots(sets, len(groups)):
        spares[int(groups[flat[slot]])].append(slot)

    def may_take(slot: int, other: int) -> bool:
        return roster is None or not roster.barred[roster.turns[slot // length], flat[other]]

    first, *others = sorted(slots, key=lambda group: -len(spares[group]))
    spare, joined = spares[first], False
    for group in others:
        swaps = ((a, b) for a in reversed(spare) for b in slots[group])
        if swap := next(((a, b) for a, b in swaps if may_take(a, b) and may_take(b, a)), None):
            flat[list(swap)] = flat[list(swap[::-1])]
            spare.remove(swap[0])
            spare += spares[group]
            joined = True
    return joined
