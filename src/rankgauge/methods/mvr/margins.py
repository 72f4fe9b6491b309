"""From counts of wins to whole-number margins, and the blocks that can be ordered one by one."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.clock import Clock

#: Fractional margins are rounded to whole units, about 2 ** FRACTION_BITS of them in all.
FRACTION_BITS = 44
#: With fractional counts, a proof holds to within this share of all the margins.
TOLERANCE = 1e-9
_CELLS_AT_ONCE = 2**18


@lru_cache(maxsize=256)
def bands(size: int) -> tuple[slice, ...]:
    """Rows of a square table, few enough at a time for temporary arrays to stay in the cache."""
    rows = max(_CELLS_AT_ONCE // max(size, 1), 1)
    return tuple(slice(start, start + rows) for start in range(0, size, rows))


@dataclass(frozen=True, eq=False)
class Margins:
    """a_ij - a_ji, in whole units."""

    table: Ints
    #: The count that one unit stands for.
    unit: float
    #: Whether the units are exact, or rounded.
    exact: bool


def margins_of(wins: Floats) -> Margins:
    table = np.empty(wins.shape, np.int64)
    total, whole = 0.0, True
    for rows in bands(len(wins)):
        margins = wins[rows] - wins[:, rows].T
        total += float(np.abs(margins).sum())
        whole = whole and total < 2.0**53
        if whole:
            table[rows] = margins
            whole = bool((table[rows] == margins).all())
    if whole:
        return Margins(table, 1, exact=True)
    unit = 2.0 ** max(math.frexp(total)[1] - FRACTION_BITS, -1074)
    for rows in bands(len(wins)):
        margins = wins[rows] - wins[:, rows].T
        # A level pair may differ in the last bits, by the order in which its counts were added.
        margins[np.abs(margins) < 1e-13 * wins[rows]] = 0
        margins[np.abs(margins) < 1e-13 * wins[:, rows].T] = 0
        table[rows] = np.rint(margins / unit)
    return Margins(table, unit, exact=False)


def among(table: Ints, items: Ints) -> Ints:
    """A new table of these items, in this order."""
    part = np.empty((len(items), len(items)), table.dtype)
    for rows in bands(len(table)):
        table[items[rows]].take(items, 1, part[rows], "clip")
    return part


@kernel()
def _tarjan(table: Ints, work: Ints, members: Ints, ends: Ints) -> int:
    """Fill `members` group by group, leaders first, and return how many groups there are."""
    size = len(table)
    number, lowest, cursor, path, open_items = work[0], work[1], work[2], work[3], work[4]
    seen = opened = placed = groups = 0
    for root in range(size):
        depth, path[0] = int(number[root] == 0), root
        while depth:
            item = path[depth - 1]
            if number[item] == 0:
                seen += 1
                number[item] = lowest[item] = seen
                open_items[opened] = item
                opened += 1
            other, low = cursor[item], lowest[item]
            while other < size:
                if table[item, other] < 0:
                    if number[other] == 0:
                        break
                    if lowest[other] < low:
                        low = lowest[other]
                other += 1
            cursor[item], lowest[item] = other, low
            if other < size:
                path[depth] = other
                depth += 1
                continue
            depth -= 1
            if low == number[item]:
                while lowest[item] <= size:
                    opened -= 1
                    members[placed] = open_items[opened]
                    lowest[open_items[opened]] = size + 1  # Out of the way of later groups.
                    placed += 1
                ends[groups] = placed
                groups += 1
    return groups


def strong_components(table: Ints, clock: Clock) -> list[list[int]]:
    """Groups of items joined by cycles of majorities. No majority points to an earlier group."""
    work = np.zeros((7, len(table)), np.int64)
    groups = clock.run(_tarjan, table.size / 8, table, work, work[5], work[6])
    members, ends = work[5].tolist(), work[6, :groups].tolist()
    return [sorted(members[start:end]) for start, end in pairwise([0, *ends])]
