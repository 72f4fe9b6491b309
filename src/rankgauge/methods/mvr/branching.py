"""Branch and bound: where the bound falls short, try a pair of items both ways round."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Bools
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.relaxation import Relaxation, T


@dataclass
class Node:
    """The orders in which each item is above those marked in its row."""

    relaxation: Relaxation
    above: Bools
    bound: int
    depth: int


def prove(block: Block) -> Iterator[None]:
    """Raise the bound and improve the order until they meet. Pauses after each small step."""
    root = Relaxation(block.margins, block.order, block.total, block.clock)
    stack = [Node(root, np.zeros((block.size, block.size), np.bool_), 0, 0)]
    later, earlier = np.nonzero(root.half)
    while stack:
        node = stack.pop()
        relaxation, history = node.relaxation, []
        if not relaxation.steps.any():
            block.offer(relaxation.rounded())
            continue
        while not block.rules_out(node.bound):
            node.bound = max(node.bound, relaxation.tighten(T["sweeps"]))
            history.append(node.bound)
            if not node.depth:
                block.raise_bound(node.bound)
            if len(history) % 4 == 0:
                yield from block.improve(relaxation.rounded())
            yield
            if len(history) > 8 and history[-1] - history[-8] <= 0.1 * (block.cost - node.bound):
                break
        if block.rules_out(node.bound):
            continue
        shares = relaxation.shares
        pair = np.argmax((shares * (1 - shares) + 1e-9) * (relaxation.steps > 0))
        for upper, lower in (later[pair], earlier[pair]), (earlier[pair], later[pair]):
            uppers, lowers = node.above[:, upper].copy(), node.above[lower].copy()
            uppers[upper] = lowers[lower] = True
            above = node.above | uppers[:, None] & lowers
            stack.append(Node(relaxation.fixing(above), above, node.bound, node.depth + 1))
    block.raise_bound(block.cost - block.grain + 1)
