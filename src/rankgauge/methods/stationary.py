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
    values, total = start.astype(np.float64), float(start.sum())
    inflow = np.broadcast_to((1 - damping) * jump, len(start))
    moves, threads = np.empty((WINDOW, len(start))), executor.current()

    # Only a window's first step starts from the values. The walk is linear, so each later move
    # follows from the one before, which spares two passes over memory.
    def step(receive: Callable[[slice], Floats], last: Floats, turn: int, band: slice) -> float:
        received = receive(band)
        if damping == 1:
            received += last[band]
        move = np.multiply(received, 0.5 if damping == 1 else damping, out=moves[turn, band])
        if not turn:
            move += inflow[band]
            move -= values[band]
        return float(np.abs(move, out=received).sum())

    def advance(weights: Floats, band: slice) -> None:
        values[band] += weights @ moves[: len(weights), band]

    iteration, change, changes, converged = 0, np.inf, [np.inf] * WINDOW, False
    while iteration < max_iterations and not converged:
        turn = iteration % WINDOW
        last = moves[turn - 1] if turn else values
        change = threads.fold(partial(step, follow(last), last, turn), bands, operator.add) / total
        converged = settled(change, changes[turn], tolerance)
        changes[turn] = change
        iteration += 1
        if converged or iteration == max_iterations:
            list(threads.map(partial(advance, np.ones(turn + 1)), bands))
        elif turn + 1 == WINDOW:
            list(threads.map(partial(advance, _extrapolation(moves, bands, change * total)), bands))
    np.maximum(values, 0, out=values)
    values *= total / values.sum()
    return Limit(values, iteration, change, converged)


def _extrapolation(moves: Floats, bands: Sequence[slice], to_beat: float) -> Floats:
    """How much of each move leads to the blend of iterates that would move least.

    This is reduced rank extrapolation. Unless the blend beats the latest iterate, all moves count
    in full, so it is never slower than plain iteration.
    """
    threads = executor.current()
    products = threads.fold(lambda band: moves[:, band] @ moves[:, band].T, bands, operator.add)
    sizes = np.sqrt(np.diag(products))
    # The small ridge bounds the blend where the moves are all but parallel.
    scaled = products / np.outer(sizes, sizes) + 1e-14 * np.eye(len(moves))
    blend = np.linalg.solve(scaled, 1 / sizes) / sizes
    blend /= blend.sum()
    left = threads.fold(lambda band: np.abs(blend @ moves[:, band]).sum(), bands, operator.add)
    return np.cumsum(blend[::-1])[::-1] if left < to_beat else np.ones(len(moves))
