"""A random walk that moves towards the items that majorities prefer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.limits import require_memory
from rankgauge.core.ranks import shared_ranks
from rankgauge.core.source import Source
from rankgauge.methods.method import Scores, method
from rankgauge.methods.stationary import stationary

PRECISION = 1e-14
#: With fractional counts, a margin below this share of the two items' exposure is rounding.
ROUNDING = 1e-13


@method("A random walk towards the items that majorities prefer (MC4)", condorcet=True)
def markov_chain(data: Source, *, damping: float = 0.85) -> Scores:
    """The stationary distribution of MC4 (Dwork, Kumar, Naor and Sivakumar, 2001).

    At item i, the walk draws j from the n items of i's component, and moves there if a_ji > a_ij.
    It stays after a level pair, or one never compared. With chance 1 - d it jumps anywhere in the
    component instead. So, with L_i the number of items that beat i,

        p_i = (1 - d) / n + d * ((1 - L_i / n) * p_i + (sum of p_j over the j that i beats) / n).

    The scores of each component sum to 1.
    """
    components = data.components
    share = 1 / np.bincount(components)[components]
    collect, defeats = _majorities(data)
    staying = 1 - defeats * share
    limit = stationary(lambda p: staying * p + collect(p) * share, share, share, damping, PRECISION)
    return Scores(
        np.where(components > 0, limit.values, 0),
        details={"converged": limit.converged},
        notes=limit.notes,
        tolerance=100 * PRECISION,
    )


def _majorities(data: Source) -> tuple[Callable[[Floats], Floats], Floats]:
    """A function that sums a vector over the items that each item beats, and each one's defeats.

    Under `below`, the item that is listed more often wins, unless the rankings that list both
    overturn that. Only those exceptions need a table.
    """
    size, exposure, wins = len(data.items), data.tally.listed, data.pairs.listed.wins
    lead = exposure * data.below
    level = shared_ranks(lead)

    def exceptions(margin: Floats, i: Any, j: Any) -> Floats:
        if data.below:
            margin += lead[i]
            margin -= lead[j]
        beats = margin > ROUNDING * np.maximum(exposure[i], exposure[j])
        np.subtract(beats, level[i] < level[j], out=margin, dtype=np.float64)
        return margin

    table: Any
    if isinstance(wins, np.ndarray):
        require_memory(f"markov-chain on {size:,} items", 26 * size**2, "Use borda or rrf.")
        table = exceptions(wins - wins.T, np.s_[:, None], np.s_[None, :])
    else:
        table = (wins - wins.T).tocsr()
        rows = np.repeat(np.arange(size), np.diff(table.indptr))
        table.data = exceptions(table.data, rows, table.indices)
        table.eliminate_zeros()

    def collect(values: Floats) -> Floats:
        from_level = np.cumsum(np.bincount(level, values, size + 2)[::-1])[::-1]
        return np.asarray(table @ values + from_level[level + 1])

    return collect, table.sum(axis=0) + level - 1
