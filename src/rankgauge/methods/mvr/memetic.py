"""A population of local optima that are crossed with each other.

Survivors must keep a distance from one another, which shrinks to nothing as the run ends, so that
the search settles only at the last (Lugo, Segura and Miranda, doi:10.1007/s12293-022-00378-5).
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.executor import SERIAL, Threads, cores, current
from rankgauge.core.jit import kernel
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.insertion import descend, passes_at_once, workspace

#: The distance kept at the start, as a share of the founders' mean distance.
_SPACING = 0.45
_SHARE_OF_STRETCHES = 0.25
#: A founder has each item within this many places of where the best order has it.
_SCATTER = 1000
#: A longer order cannot be found anew in good time, so some of its founders stay near the best.
_LONG = 300
_CELLS_AT_ONCE = 3 * 10**7
_MOST_WORKERS = 4
_SECONDS_APART = 0.05


@kernel()
def _cross(orders: Ints, places: Ints, draws: Ints, children: Ints, marks: Ints) -> None:
    """Make a child for each row of draws: two parents, the ends of a stretch, and random bits.

    With a stretch, its items are put in the father's order. Without, every item keeps its place
    in one parent or the other: the cycle crossover of Oliver, Smith and Holland (1987).
    """
    size = orders.shape[1]
    for child in range(len(draws)):
        mother, father, start = draws[child, 0], draws[child, 1], draws[child, 2]
        stop, bits = draws[child, 3], draws[child, 4]
        for place in range(size):
            children[child, place] = orders[mother, place]
            marks[place] = 0
        if start < stop:
            at = start
            for place in range(size):
                if start <= places[mother, orders[father, place]] < stop:
                    children[child, at] = orders[father, place]
                    at += 1
            continue
        for place in range(size):
            parent, at = father if bits >> place % 61 & 1 else mother, place
            while not marks[at]:
                marks[at] = 1
                children[child, at] = orders[parent, at]
                at = places[mother, orders[father, at]]


@kernel()
def _select(places: Ints, nets: Ints, spacing: int, nearest: Ints, chosen: Ints) -> None:
    """Choose the best of those far enough from all chosen so far, or else the farthest."""
    for turn in range(len(chosen)):
        best = 0
        for row in range(len(nets)):
            if nearest[best] > spacing:
                if nearest[row] > spacing and nets[row] < nets[best]:
                    best = row
            elif nearest[row] > nearest[best]:
                best = row
        chosen[turn], nearest[best] = best, -1
        for row in range(len(nets)):
            if nearest[row] > 0:
                distance = np.int32(0)
                for item in range(places.shape[1]):
                    apart: Any = np.int16(places[row, item] - places[best, item])
                    distance = np.int32(distance + max(apart, np.int16(-apart)))
                nearest[row] = min(nearest[row], distance)


class Population:
    """Parents in the first half of each array, and their children in the second."""

    def __init__(self, block: Block, children: float, rng: np.random.Generator) -> None:
        """Size the population for a run that will make about this many children in all."""
        self._block, self._rng, self._work = block, rng, workspace(block.table)
        self._count = count = int(min(max(children**0.5 / 5, 2), 300))
        self._orders = np.zeros((2 * count, block.size), np.int32)
        self._places = np.zeros((2 * count, block.size), np.int16)
        self._nets = np.zeros(2 * count, np.int64)
        self._batch = max(min(count, _CELLS_AT_ONCE // block.size**2), 1)
        self._least = 2**62
        #: Their orders, places and net costs, once there are any.
        self.parents: list[Ints] = []

    def evolve(self, progress: Callable[[int], float]) -> Iterator[None]:
        """Breed until `progress`, given the children so far, reaches 1. Pauses often."""
        block, count, size = self._block, self._count, self._block.size
        scatter = _SCATTER * np.linspace(0 if size > _LONG else 1, 1, count)[:, None] ** 2
        scattered = np.arange(size) + scatter * self._rng.random((count, size))
        self._orders[count:] = block.order[scattered.argsort(1)]
        yield from self._generation(None)
        self._keep(np.arange(count, 2 * count))
        self.parents = [array[:count] for array in (self._orders, self._places, self._nets)]
        spacing = _SPACING * np.abs(np.diff(self._places[:count], axis=0)).sum() / (count - 1)
        made, chosen = count, np.empty(count, np.int64)
        while (done := progress(made)) < 1:
            yield from self._generation(self._draws())
            made += count
            block.clock.run(
                _select, 2 * count**2 * size, self._places, self._nets,
                int(spacing * (1 - done)), np.full(2 * count, 2**62), chosen,
            )  # fmt: skip
            self._keep(chosen)

    def _keep(self, rows: Ints) -> None:
        for array in self._orders, self._places, self._nets:
            array[: self._count] = array[rows]

    def _draws(self) -> Ints:
        count, size = self._count, self._block.size
        draws = self._rng.integers(2**62, size=(count, 5))
        draws[:, 0] = np.arange(count)
        draws[:, 1] = (draws[:, 0] + 1 + draws[:, 1] % (count - 1)) % count
        middle, reach = draws[:, 2] % size, size // 12 + draws[:, 3] % (size // 4 + 1)
        reach *= self._rng.random(count) < _SHARE_OF_STRETCHES
        draws[:, 2], draws[:, 3] = np.maximum(middle - reach, 0), middle + reach
        return draws

    def _generation(self, draws: Ints | None) -> Iterator[None]:
        """Make the children, unless they are founders, and take each to a local optimum."""
        block, count, size = self._block, self._count, self._block.size
        orders, places, nets = self._orders[count:], self._places[count:], self._nets[count:]
        turns, batch = self._rng.permutation(size).astype(np.int32), self._batch
        for start in range(0, count, batch):
            rows = slice(start, start + batch)
            if draws is not None:
                block.clock.run(
                    _cross, 2 * batch * size,
                    self._orders, self._places, draws[rows], orders[rows], np.empty_like(turns),
                )  # fmt: skip
            block.clock.run(
                descend, 6 * batch * size**2, block.table, orders[rows], turns,
                self._work, passes_at_once(size), nets[rows], places[rows],
            )  # fmt: skip
            best = start + nets[rows].argmin()
            if nets[best] < self._least:
                self._least = int(nets[best])
                block.offer(orders[best], self._least)
            yield


def _mingle(islands: Sequence[Population], rng: np.random.Generator) -> None:
    """Deal all the parents out afresh."""
    if all(island.parents for island in islands):
        deal = rng.permutation(sum(len(island.parents[0]) for island in islands))
        for arrays in zip(*(island.parents for island in islands), strict=True):
            hands = np.split(np.concatenate(arrays)[deal], len(islands))
            for array, hand in zip(arrays, hands, strict=True):
                array[:] = hand


def breed_for(block: Block, seconds: float, rng: np.random.Generator) -> Iterator[None]:
    """One run, sized to end after this long. Each core breeds a part of the population."""
    clock, workers = block.clock, 1 if current() is SERIAL else min(cores(), _MOST_WORKERS)
    start = clock.spent
    far = np.arange(block.size) + _LONG * rng.random(block.size)
    yield from block.improve(block.order[far.argsort()])
    # A child takes about a quarter of the time of such a descent from far away.
    children = 4 * seconds / max(clock.spent - start, 1e-6)
    islands = [Population(block, children / workers, stream) for stream in rng.spawn(workers)]
    runs = [island.evolve(lambda _: (clock.spent - start) / seconds) for island in islands]

    def carry_on(run: Iterator[None]) -> bool:
        until = min(clock.spent + _SECONDS_APART, start + seconds)
        return any(clock.spent >= until for _ in run)

    while clock.spent < start + seconds and all([*Threads(workers).map(carry_on, runs)]):
        _mingle(islands, rng)
        yield
