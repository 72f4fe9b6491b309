"""Local search: move one item at a time to the place where it violates least."""

from typing import Any

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.margins import bands

# The rows of a workspace, each with a column for every item.
_PASSED, _LEAST, _WHERE, _OWN, _MOVERS = range(5)


@kernel(no_cpython_wrapper=True)
def _screen(table: Ints, order: Ints, work: Ints) -> None:
    """Note the cost of each item's own place and of its best one, and roughly where that is.

    The cost of a place is the sum of the item's margins over those ahead of it. All items are
    carried down the order together, four places at a time, which the processor does in vectors.
    """
    size = len(order)
    for item in range(table.shape[1]):
        work[_PASSED, item] = work[_LEAST, item] = work[_WHERE, item] = 0
    passed, least, where = work[_PASSED], work[_LEAST], work[_WHERE]
    for place in range(0, size, 4):
        # The table ends in a row of zeros, which stands in for places past the last.
        a = order[place]
        b = order[place + 1] if place + 1 < size else size
        c = order[place + 2] if place + 2 < size else size
        d = order[place + 3] if place + 3 < size else size
        work[_OWN, a] = passed[a]
        work[_OWN, b] = passed[b] - table[a, b]
        work[_OWN, c] = passed[c] - table[a, c] - table[b, c]
        work[_OWN, d] = passed[d] - table[a, d] - table[b, d] - table[c, d]
        for item in range(table.shape[1]):
            first: Any = np.int32(passed[item] - table[a, item])
            second = np.int32(first - table[b, item])
            third: Any = np.int32(second - table[c, item])
            passed[item] = fourth = np.int32(third - table[d, item])
            low, old, hint = min(min(first, second), min(third, fourth)), least[item], where[item]
            where[item] = np.int32(place) if low < old else hint
            least[item] = min(old, low)


@kernel(no_cpython_wrapper=True)
def _descend(table: Ints, order: Ints, turns: Ints, work: Ints, passes: int) -> int:
    """Move items, in these turns, until none gains by it or the passes are used up.

    Returns the margins that the order then overrules, less those that it keeps.
    """
    size, net, one = len(order), 0, np.uint64(1)
    for _ in range(passes):
        _screen(table, order, work)
        net = gain = movers = 0
        for turn in range(size):
            item = np.uint32(turns[turn])
            net += int(work[_OWN, item])
            work[_MOVERS, np.uint64(movers)] = item
            movers += int(work[_LEAST, item] < work[_OWN, item])
        for turn in range(movers):
            item, found = np.uint32(work[_MOVERS, turn]), np.int32(0)
            for place in range(size):
                found = np.int32(found + place * (np.uint32(order[place]) == item))
            source = int(found)
            # A key holds a change of cost and, in its low bits, the length of the move. Earlier
            # moves may have shifted the best place, so the scan runs a little past the hint.
            # Unsigned indices spare the loops a check for negative ones.
            hint, key, best = int(work[_WHERE, item]), 0, 0
            for step in range(source - max(hint - 4, 0)):
                other = np.uint32(order[np.uint64(source - step - 1)])
                key += 1 - int(table[item, other]) * 65536
                best = min(best, key)
            best_upward, key = best, 0
            for place in range(np.uint64(source + 1), np.uint64(min(hint + 8, size))):
                key += 1 + int(table[item, np.uint32(order[place])]) * 65536
                best = min(best, key)
            gain -= best >> 16
            length = best & 65535
            if best == best_upward:
                for step in range(length):
                    at = np.uint64(source - step)
                    order[at] = order[at - one]
                order[source - length] = item
            else:
                for step in range(length):
                    at = np.uint64(source + step)
                    order[at] = order[at + one]
                order[source + length] = item
        if gain == 0:
            break
        net -= 2 * gain
    return net


@kernel()
def descend(
    table: Ints, orders: Ints, turns: Ints, work: Ints, passes: int, nets: Ints, places: Ints
) -> None:
    """Improve each row of `orders`, and note its net cost and the place of each item."""
    for row in range(len(orders)):
        nets[row] = _descend(table, orders[row], turns, work, passes)
        for place in range(len(turns)):
            places[row, orders[row, place]] = place


def _aligned_zeros(rows: int, columns: int) -> Ints:
    """Wide rows start on a cache line, which makes screening a third quicker."""
    if columns <= 64:
        return np.zeros((rows, columns), np.int32)
    flat = np.zeros(rows * columns + 16, np.int32)
    return flat[-flat.ctypes.data % 64 // 4 :][: rows * columns].reshape(rows, columns)


def padded(margins: Ints) -> tuple[Ints, int]:
    """The table that the kernels take, with a rim of zeros, and what one of its units is worth.

    Margins are rounded towards zero where their sums would not fit in 32 bits.
    """
    size = len(margins)
    table = _aligned_zeros(size + 1, size // 16 * 16 + 16)
    worth = 1
    if int(margins.max()) * size >= 2**31:
        worth += max(int(np.abs(margins[rows]).sum(1).max()) for rows in bands(size)) >> 31
    for rows in bands(size):
        table[:size, :size][rows] = margins[rows] if worth == 1 else margins[rows] / worth
    return table, worth


def workspace(table: Ints) -> Ints:
    return _aligned_zeros(5, table.shape[1])


def passes_at_once(size: int) -> int:
    """How many passes one call may make, and still return soon enough for Ctrl-C."""
    return max(3 * 10**8 // size**2, 1)
