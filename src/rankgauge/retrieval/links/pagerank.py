"""PageRank (Brin and Page, 1998)."""

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.methods.stationary import Limit, stationary
from rankgauge.retrieval.links.graph import Flow, Graph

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
    outgoing = graph.links @ np.ones(len(graph))
    dead_ends = np.flatnonzero(outgoing == 0)
    outgoing[dead_ends] = np.inf
    scale = 1 / outgoing
    flow = Flow(graph.links, scale)

    def follow(scores: Floats) -> Floats:
        received = flow.forward(scores)
        received += scores[dead_ends].sum() * (uniform[0] if jump is None else jump)
        return received

    if damping != 1:
        # The limit is the same from any start. From this one, a page that no jump leads to stays
        # at exactly 0.
        return stationary(follow, targets, targets, damping, tolerance, max_iterations)

    limit = stationary(follow, targets, uniform, 1, tolerance, min(max_iterations, PATIENCE))
    if not limit.converged and max_iterations > PATIENCE:
        from rankgauge.retrieval.links.shortcut import long_walk

        nearer = limit.values
        if walk := long_walk(graph.links, scale, dead_ends, targets):
            nearer = stationary(walk, targets, nearer, 1, tolerance, PATIENCE).values
        limit = stationary(follow, targets, nearer, 1, tolerance, max_iterations - PATIENCE)
        limit = limit._replace(iterations=limit.iterations + PATIENCE)
    if limit.converged:
        # Pages that the walk leaves for good would otherwise be ranked by what is left of it.
        limit.values[limit.values < min(1_000 * tolerance, 1e-3 / len(graph))] = 0
    return limit
