"""Many thousand steps of an undamped walk at once, for graphs of long paths and cycles.

A walk settles slowly on such a graph, but its linear system is cheap to solve.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from rankgauge.core.arrays import Floats, Ints

#: The chance that the walk stops after each step. A smaller one costs accuracy.
STOPPING = 1e-4
#: The most multiplications, and the most cells, that the factors may take.
MAX_WORK, MAX_CELLS = 2e9, 5e6


def long_walk(
    links: Any, scale: Floats, dead_ends: Ints, jump: Floats
) -> Callable[[Floats], Floats] | None:
    """A function from where walks start to where they stop, or None if that would cost too much."""
    size = len(scale)
    system = sparse.eye_array(size) - (1 - STOPPING) * (links.T @ sparse.diags_array(scale))
    pattern = abs(system + system.T).tocsr()
    order = reverse_cuthill_mckee(pattern, symmetric_mode=True)
    place = np.argsort(order)
    # In this order, a row of the factors is filled no further back than its first link.
    first = np.minimum.reduceat(place[pattern.indices], pattern.indptr[:-1])
    heights = np.cumsum(np.bincount(first, minlength=size) - 1.0)
    if heights.sum() > MAX_CELLS or heights @ heights > MAX_WORK:
        return None
    factors = splu(system.tocsr()[order][:, order].tocsc(), "NATURAL", diag_pivot_thresh=0)
    after_jump = factors.solve(jump[order])[place]

    def walk(start: Floats) -> Floats:
        stopped = STOPPING * factors.solve(start[order])[place]
        # Walks that reach a page without links go on from a jump.
        lost = (1 - STOPPING) / STOPPING * stopped[dead_ends].sum()
        return np.asarray(stopped + lost / after_jump.sum() * after_jump)

    return walk
