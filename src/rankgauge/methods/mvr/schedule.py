"""How the time is shared between blocks."""

from collections.abc import Sequence

from rankgauge.core.arrays import Seed
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.branching import prove
from rankgauge.methods.mvr.clock import Clock


def search(blocks: Sequence[Block], clock: Clock, rng: Seed) -> None:
    for block in blocks:
        for _ in block.improve(block.order):
            if clock.left <= 0:
                return
    for block in sorted(blocks, key=lambda block: block.size):
        for _ in prove(block) if block.size < 1000 else ():
            if clock.left <= 0:
                return
