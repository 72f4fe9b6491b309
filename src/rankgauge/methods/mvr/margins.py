"""From counts of wins to whole-number margins, and the blocks that can be ordered one by one."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints

#: Fractional margins are rounded to whole units, about 2 ** FRACTION_BITS of them in all.
FRACTION_BITS = 44
#: With fractional counts, a proof holds to within this share of all the margins.
TOLERANCE = 1e-9
_CELLS_AT_ONCE = 2**18
_BITS = 1 << np.arange(63)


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


def bit_rows(table: Bools) -> list[int]:
    """Each row as a set of columns, in the bits of one number."""
    if len(table) <= len(_BITS):
        return list((table @ _BITS[: len(table)]).tolist())
    packed = np.packbits(table, axis=1, bitorder="little")
    data, width = packed.tobytes(), packed.shape[1]
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


def strong_components(table: Ints) -> list[list[int]]:
    """Groups of items joined by cycles of majorities. No majority points to an earlier group.

    This is Kosaraju's algorithm on sets of bits, which needs only a few steps for each item.
    """
    unseen = 0

    def finished_from(root: int, arcs: list[int]) -> list[int]:
        nonlocal unseen
        unseen ^= 1 << root
        if not arcs[root] & unseen:
            return [root]
        path, finished = [root], []
        while path:
            if onward := arcs[path[-1]] & unseen:
                path.append(onward.bit_length() - 1)
                unseen ^= 1 << path[-1]
            else:
                finished.append(path.pop())
        return finished

    def forest(roots: list[int], arcs: list[int]) -> list[list[int]]:
        nonlocal unseen
        unseen = (1 << len(table)) - 1
        return [finished_from(root, arcs) for root in roots if unseen >> root & 1]

    trees = forest([*range(len(table))][::-1], bit_rows(table > 0))
    latest_first = [item for tree in trees for item in tree][::-1]
    return [sorted(tree) for tree in forest(latest_first, bit_rows(table < 0))]
