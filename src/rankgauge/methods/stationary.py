"""Where a random walk spends its time: the iteration behind `markov-chain` and PageRank."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError

#: Steps between two extrapolations.
WINDOW = 12
MAX_ITERATIONS = 10_000
#: Long sums may be off by this much. A smaller change that has stopped falling is rounding.
ROUNDING_FLOOR = 1e-11


class Limit(NamedTuple):
    """The end of an iteration."""

    values: Floats
    iterations: int
    #: How far the last step moved the values: the sum of the changes, as a share of the total.
    change: float
    converged: bool

    @property
    def notes(self) -> tuple[str, ...]:
        warning = (
            f"The scores had not converged after {self.iterations:,} iterations: "
            f"the last one still changed them by {self.change:.1e}."
        )
        return () if self.converged else (warning,)


def settled(change: float, earlier: float, tolerance: float) -> bool:
    """Whether to stop, given this step's change and that of some steps ago."""
    return change <= tolerance or earlier <= change <= ROUNDING_FLOOR


def stationary(
    follow: Callable[[Floats], Floats],
    jump: Floats,
    start: Floats,
    damping: float,
    tolerance: float,
    max_iterations: int = MAX_ITERATIONS,
) -> Limit:
    """The limit of x <- damping * follow(x) + (1 - damping) * jump.

    `follow` is linear, keeps the total and returns a new array. Without damping, each step is
    averaged with the last, so that a periodic walk settles too.
    """
    if not 0 <= damping <= 1:
        raise InputError(f"the damping is {damping}", "Give a number from 0 to 1; 0.85 is usual.")
    values, total, inflow = start, float(start.sum()), (1 - damping) * jump
    moves, scratch = np.empty((WINDOW, len(start))), np.empty(len(start))
    iteration, change, changes, converged = 0, np.inf, [np.inf] * WINDOW, False
    while iteration < max_iterations and not converged:
        if iteration and iteration % WINDOW == 0:
            values = _extrapolate(values, moves)
        following = follow(values)
        if damping == 1:
            following += values
        following *= 0.5 if damping == 1 else damping
        following += inflow
        move = np.subtract(following, values, out=moves[iteration % WINDOW])
        values, change = following, float(np.abs(move, out=scratch).sum()) / total
        converged = settled(change, changes[iteration % WINDOW], tolerance)
        changes[iteration % WINDOW] = change
        iteration += 1
    values = np.maximum(values, 0)
    return Limit(values * (total / values.sum()), iteration, change, converged)


def _extrapolate(latest: Floats, moves: Floats) -> Floats:
    """The blend of the last iterates that would move least (reduced rank extrapolation).

    It is taken only if it beats the latest one, so this is never slower than plain iteration.
    """
    products = moves @ moves.T
    sizes = np.sqrt(np.diag(products))
    # The small ridge bounds the blend where the moves are all but parallel.
    scaled = products / np.outer(sizes, sizes) + 1e-14 * np.eye(len(moves))
    blend = np.linalg.solve(scaled, 1 / sizes) / sizes
    blend /= blend.sum()
    if not np.abs(blend @ moves).sum() < np.abs(moves[-1]).sum():
        return latest
    return np.asarray(latest - (np.cumsum(blend) - blend) @ moves)
