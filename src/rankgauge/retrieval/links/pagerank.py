"""PageRank (Brin and Page, 1998)."""

from collections.abc import Callable

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.methods.stationary import Limit, stationary, stationary_in_bands
from rankgauge.retrieval.links.graph import Graph, Inflow

#: An undamped walk that has not settled after this many steps looks for a shortcut.
PATIENCE = 300


def pagerank(
    graph: Graph, damping: float, jump: Floats | None, tolerance: float, max_iterations: int
) -> Limit:
    """PR(u) = (1 - d) jump(u) + d * the sum of PR(v) w(v, u) / w(v), from a uniform start.

    w(v) is the weight of all links from v. A page without links spreads its score like `jump`.
    """
    uniform = np.full(len(graph), 1 / len(graph))
    targets = uniform if jump is None else jump
    inflow = Inflow(graph.links)

    def follow(scores: Floats) -> Callable[[slice], Floats]:
        stranded = scores.take(inflow.dead_ends).sum()

        def receive(band: slice) -> Floats:
            received = inflow.received(scores, band)
            received += stranded * (uniform[0] if jump is None else jump[band])
            return received

        return receive

    def iterate(start: Floats, most: int) -> Limit:
        shares = uniform[0] if jump is None else jump
        return stationary_in_bands(follow, inflow.bands, shares, start, damping, tolerance, most)

    if damping != 1:
        # The limit is the same from any start. From this one, a page that no jump leads to stays
        # at exactly 0.
        return iterate(targets, max_iterations)

    limit = iterate(uniform, min(max_iterations, PATIENCE))
    if not limit.converged and max_iterations > PATIENCE:
        from rankgauge.retrieval.links.shortcut import long_walk

        nearer = limit.values
        if walk := long_walk(graph.links, inflow.scale, inflow.dead_ends, targets):
            nearer = stationary(walk, targets, nearer, 1, tolerance, PATIENCE).values
        limit = iterate(nearer, max_iterations - PATIENCE)
        limit = limit._replace(iterations=limit.iterations + PATIENCE)
    if limit.converged:
        # Pages that the walk leaves for good would otherwise be ranked by what is left of it.
        limit.values[limit.values < min(1_000 * tolerance, 1e-3 / len(graph))] = 0
    return limit
