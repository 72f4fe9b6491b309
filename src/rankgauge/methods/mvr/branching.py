"""Branch and bound: where the bound falls short, try a pair of items both ways round."""

from collections.abc import Iterator
from itertools import count

from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.relaxation import Relaxation

#: The search gives up at a depth where its stack would hold about this many bytes.
_STACK_BYTES = 2**30
_BYTES_PER_CELL = 60


def _tighten(block: Block, node: Relaxation, is_root: bool) -> Iterator[None]:
    """Raise the node's bound until it rules the node out, or rises too slowly to be worth it."""
    bounds: list[int] = []
    lag = 8 if is_root else 2
    while not block.rules_out(node.bound):
        gap = block.cost - node.bound
        # Branching gains about a typical margin. Of a far smaller gap, patience disposes sooner.
        scale = min(gap / block.typical_margin, 1)
        bounds.append(node.tighten(slack=0.03 * max(scale, 0.03)))
        if is_root:
            block.raise_bound(node.bound)
            if len(bounds) % 4 == 0 and not block.proved:
                yield from block.improve(node.rounded())
        yield
        pace = 0.05 if is_root else min(max(10 * scale, 0.05), 1)
        if len(bounds) > lag and bounds[-1] - bounds[-1 - lag] <= pace * (block.cost - node.bound):
            return


def prove(block: Block) -> Iterator[None]:
    """Raise the bound and improve the order until they meet. Pauses after each small step."""
    node = Relaxation(block.margins, block.order, block.total, block.clock)
    # What is still to be searched: a node, with one more item to be held above another.
    stack: list[tuple[Relaxation, int, int]] = []
    for visited in count():
        if node.settled:
            block.offer(node.rounded())
        else:
            yield from _tighten(block, node, is_root=not visited)
            if not block.rules_out(node.bound):
                if len(stack) * _BYTES_PER_CELL * block.size**2 > _STACK_BYTES:
                    return
                if visited % 16 == 0 or not stack:
                    yield from block.improve(node.rounded())
                upper, lower = node.pair_in_doubt()
                stack += (node, lower, upper), (node, upper, lower)
        while stack and block.rules_out(stack[-1][0].bound):
            stack.pop()
        if not stack:
            block.raise_bound(block.cost - block.grain + 1)
            return
        # A node starts from its parent's bound, so the oldest open one has the least.
        block.raise_bound(min(stack[0][0].bound, block.cost - block.grain + 1))
        parent, upper, lower = stack.pop()
        node = parent.holding(upper, lower)
