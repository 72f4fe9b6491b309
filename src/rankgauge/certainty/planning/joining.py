"""Swapping items between sets until the sets link all items, at no cost in balance."""

from collections import defaultdict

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
    """Swap a spare slot of one group with any slot of another, which makes the two one group."""
    while (groups := groups_of(sets, size)).max() > 1 and _join_once(sets, groups, roster):
        pass


def _join_once(sets: Ints, groups: Ints, roster: Roster | None) -> bool:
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
