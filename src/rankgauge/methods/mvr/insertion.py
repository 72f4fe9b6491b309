"""Local search: move one item at a time to the place where it violates least."""

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.jit import kernel


@kernel()
def _screen(margins: Ints, order: Ints, work: Ints) -> None:
    """Leave in `work[1]` the cost of each item's best place, and in `work[2]` that of its own.

    The cost of a place is the sum of the item's margins over those ahead of it. All items are
    carried down the order together, four places at a time, which the processor does in vectors.
    """
    size = len(order)
    passed, least = work[0], work[1]
    for item in range(size):
        passed[item] = least[item] = 0
    for place in range(0, size, 4):
        # The table ends in a row of zeros, which stands in for places past the last.
        a = order[place]
        b = order[place + 1] if place + 1 < size else size
        c = order[place + 2] if place + 2 < size else size
        d = order[place + 3] if place + 3 < size else size
        work[2, a] = passed[a]
        work[2, b] = passed[b] - margins[a, b]
        work[2, c] = passed[c] - margins[a, c] - margins[b, c]
        work[2, d] = passed[d] - margins[a, d] - margins[b, d] - margins[c, d]
        for item in range(margins.shape[1]):
            first = np.int32(passed[item] - margins[a, item])
            second = np.int32(first - margins[b, item])
            third = np.int32(second - margins[c, item])
            fourth = np.int32(third - margins[d, item])
            passed[item] = fourth
            least[item] = min(least[item], first, second, third, fourth)


@kernel()
def descend(margins: Ints, order: Ints, work: Ints, passes: int) -> int:
    """Move items until none gains by it, or for this many passes. Returns the gain."""
    size, gain = len(order), 0
    for _ in range(passes):
        _screen(margins, order, work)
        before = gain
        for item in range(size):
            if work[1, item] == work[2, item]:
                continue
            row = margins[item]
            passed = least = own = source = target = 0
            for place in range(size):
                other = np.uint32(order[place])
                if other == item:
                    own, source = passed, place
                passed += int(row[other])
                if passed < least:
                    least, target = passed, place + 1
            if least < own:
                gain += own - least
                target -= int(target > source)
                for place in range(source, target):
                    order[place] = order[place + 1]
                for place in range(source, target, -1):
                    order[place] = order[place - 1]
                order[target] = item
        if gain == before:
            break
    return gain


def padded(margins: Ints) -> Ints:
    """The table as the kernels take it: 32 bits, scaled down if need be, with a rim of zeros."""
    size = len(margins)
    table = np.zeros((size + 1, size // 16 * 16 + 16), np.int32)
    largest = float(margins.max())
    if largest * size >= 2**31:
        largest = max(float(np.abs(row).sum()) for row in margins) / size
    table[:size, :size] = margins if largest * size < 2**31 else margins * (2**30 / largest / size)
    return table


def workspace(table: Ints) -> Ints:
    return np.zeros((3, table.shape[1]), np.int32)
