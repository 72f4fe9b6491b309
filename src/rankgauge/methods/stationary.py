"""Where a random walk spends its time: the iteration behind `markov-chain` and PageRank."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError

#: Steps between two extrapolations.
WINDOW = 12
MAX_ITERATIONS = 10_000
#: Long sums may be off by this much. A smaller change that has stopped falling is rounding.
ROUNDING_FLOOR = 1e-11

#: From the values before a step to a function that gives any band of the values after it.
Banded: TypeAlias = Callable[[Floats], Callable[[slice], Floats]]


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
    return stationary_in_bands(
        lambda values: lambda _: follow(values),
        [slice(None)],
        jump,
        start,
        damping,
        tolerance,
        max_iterations,
    )


def stationary_in_bands(
    follow: Banded,
    bands: Sequence[slice],
    jump: Floats | float,
    start: Floats,
    damping: float,
    tolerance: float,
    max_iterations: int,
) -> Limit:
    """The same, with a thread doing all the work on a band while that is in its cache."""
    if not 0 <= damping <= 1:
        raise InputError(f"the damping is {damping}", "Give a number from 0 to 1; 0.85 is usual.")
    values, following, total = start.copy(), np.empty(len(start)), float(start.sum())
    inflow = np.broadcast_to((1 - damping) * jump, len(start))
    moves, threads = np.empty((WINDOW, len(start))), executor.current()

    def step(receive: Callable[[slice], Floats], move: Floats, band: slice) -> float:
        received = receive(band)
        if damping == 1:
            received += values[band]
        received *= 0.5 if damping == 1 else damping
        np.add(received, inflow[band], out=following[band])
        np.subtract(following[band], values[band], out=move[band])
        return float(np.abs(move[band], out=received).sum())

    iteration, change, changes, converged = 0, np.inf, [np.inf] * WINDOW, False
    while iteration < max_iterations and not converged:
        turn = iteration % WINDOW
        if (
            iteration
            and not turn
            and _extrapolate(values, moves, bands, following) < change * total
        ):
            values, following = following, values
        moved = threads.fold(partial(step, follow(values), moves[turn]), bands, operator.add)
        values, following, change = following, values, moved / total
        converged = settled(change, changes[turn], tolerance)
        changes[turn] = change
        iteration += 1
    np.maximum(values, 0, out=values)
    values *= total / values.sum()
    return Limit(values, iteration, change, converged)


def _extrapolate(latest: Floats, moves: Floats, bands: Sequence[slice], out: Floats) -> float:
    """Write the blend of the last iterates that would move least (reduced rank extrapolation).

    Returns how far it would move. Taken only if it beats the latest, it never slows the iteration.
    """
    threads = executor.current()
    products = threads.fold(lambda band: moves[:, band] @ moves[:, band].T, bands, operator.add)
    sizes = np.sqrt(np.diag(products))
    # The small ridge bounds the blend where the moves are all but parallel.
    scaled = products / np.outer(sizes, sizes) + 1e-14 * np.eye(len(moves))
    blend = np.linalg.solve(scaled, 1 / sizes) / sizes
    blend /= blend.sum()

    def write(band: slice) -> float:
        np.subtract(latest[band], (np.cumsum(blend) - blend) @ moves[:, band], out=out[band])
        return float(np.abs(blend @ moves[:, band]).sum())

    return float(threads.fold(write, bands, operator.add))
