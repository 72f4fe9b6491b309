"""A quick lower bound for blocks of any size: cycles of three that share out the margins."""

from collections.abc import Iterator

from rankgauge.core.arrays import Ints
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.margins import among

_STEPS_AT_ONCE = 4 * 10**7


@kernel()
def _pack(spare: Ints, first: int, last: int) -> int:
    """Close cycles i > k > j > i, for these i, out of what is left of each margin."""
    packed = 0
    for i in range(first, last):
        for j in range(i + 2, len(spare)):
            k, wanted = j - 1, -int(spare[i, j])
            while wanted > 0 and k > i:
                amount = min(wanted, min(int(spare[i, k]), -int(spare[j, k])))
                if amount > 0:
                    spare[i, k] -= amount
                    spare[k, j] -= amount
                    spare[j, k] += amount
                    wanted -= amount
                    packed += amount
                k -= 1
    return packed


def pack_cycles(block: Block) -> Iterator[None]:
    """Raise the bound by each cycle's amount, since any order overrules one of its majorities."""
    spare, packed = among(block.table[: block.size], block.order), 0
    rows = max(_STEPS_AT_ONCE // block.size**2, 1)
    for first in range(0, block.size, rows):
        last = min(first + rows, block.size)
        packed += block.clock.run(_pack, (last - first) * block.size**2 / 6, spare, first, last)
        block.raise_bound(packed * block.worth)
        yield
