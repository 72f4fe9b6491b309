"""Whether one item wins all its head-to-head contests, and if not, what stands in the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rankgauge.core.arrays import Floats, gather_rows, whole
from rankgauge.core.chunk import Chunk
from rankgauge.core.pairs import ALWAYS_DENSE
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.methods.condorcet import copeland
from rankgauge.methods.margins import noise, precedence

#: Once a winner is ruled out, the search for a cycle looks at no more than this many items.
MAX_STEPS = 25
MAX_NAMED = 5


@dataclass(frozen=True)
class Contest(Result):
    """One head-to-head: how many rankings put `item` above `rival`, and how many the reverse."""

    item: Item
    rival: Item
    won: float
    lost: float


@dataclass(frozen=True)
class CondorcetOutcome(Result):
    """The top of the largest component, by head-to-head majorities."""

    #: `unbeaten` is an item that lost to none but never met some. `none` is all that is left.
    kind: Literal["winner", "tie", "cycle", "unbeaten", "none"]
    #: The Condorcet winner, if there is one.
    winner: Item | None
    #: That one item; an unbeaten item and those it draws with; or a cycle, each beating the next.
    items: tuple[Item, ...]
    #: The winner's closest contest, the draws, or the links of the cycle.
    contests: tuple[Contest, ...]
    message: str


def _record(data: Source, item: int) -> Floats:
    """Against each item: the rankings that put this one above it, below it, and level with it."""

    def count(chunk: Chunk) -> Floats:
        own = np.flatnonzero(chunk.codes == item)
        rows = np.searchsorted(chunk.offsets, own, "right") - 1
        offsets, entries = gather_rows(chunk.offsets, rows)
        gaps = chunk.places[entries] - np.repeat(chunk.places[own], np.diff(offsets))
        cells = 3 * chunk.codes[entries] + (gaps < 0) + 2 * (gaps == 0)
        counts = np.repeat(chunk.counts[rows], np.diff(offsets))
        return np.bincount(cells, counts, 3 * chunk.size).astype(np.float64)

    record = data.fold(count).reshape(-1, 3).T
    if data.below:
        together, listed = record.sum(axis=0), data.tally.listed
        record[0] += listed[item] - together
        record[1] += listed - together
    return record


def condorcet_outcome(data: Source) -> CondorcetOutcome:
    """Walk from the strongest item to one that beats it, and so on, with one pass for each.

    A Condorcet winner beats every item on the walk. While any item does, the walk goes to one
    of those, so it cannot miss the winner, and it needs no table of pairs.
    """
    field, tolerance, tally = data.components == 1, noise(data), data.tally
    if not field.any():
        return CondorcetOutcome("none", None, (), (), "No two items were compared.")
    strength = (tally.won + 1) / (tally.lost + 1)
    if tally.size <= ALWAYS_DENSE:
        strength = copeland(data).values
    order = np.lexsort((precedence(data), -strength))
    records: dict[int, Floats] = {}

    def contest(item: int, rival: int) -> Contest:
        won, lost = (whole(round(count, 9)) for count in records[item][:2, rival].tolist())
        return Contest(data.items[item], data.items[rival], won, lost)

    possible = conquerors = field
    while possible.any() or len(records) < MAX_STEPS:
        item = int(order[(possible if possible.any() else conquerors)[order].argmax()])
        won, lost, _ = records[item] = _record(data, item)
        conquerors = lost - won > tolerance
        possible = possible & conquerors
        if not conquerors.any():
            rivals = order[field[order] & (order != item)]
            return _unbeaten(item, rivals.tolist(), records[item][:, rivals], tolerance, contest)
        walk = list(records)[::-1]
        if not possible.any() and conquerors[walk].any():
            cycle = walk[: conquerors[walk].argmax() + 1]
            cycle = cycle[-1:] + cycle[:-1]
            return _cycle(tuple(map(contest, cycle, cycle[1:] + cycle[:1])))
    return CondorcetOutcome("none", None, (), (), "No item beats every other head to head.")


def _unbeaten(
    item: int,
    rivals: list[int],
    record: Floats,
    tolerance: float,
    contest: Callable[[int, int], Contest],
) -> CondorcetOutcome:
    margins, met = record[0] - record[1], record.sum(axis=0) > tolerance
    # By share, since pairs that seldom met have small margins anyway.
    shares = (record[0] + 1) / (record[0] + record[1] + 2)
    closest = contest(item, rivals[int(np.where(met, shares, np.inf).argmin())])
    name = closest.item
    if (margins > tolerance).all():
        message = (
            f"{name} beats every other item head to head (the Condorcet winner). "
            f"The closest is {closest.rival}, at {closest.won:,} to {closest.lost:,}."
        )
        return CondorcetOutcome("winner", name, (name,), (closest,), message)
    if not met.all():
        message = (
            f"There is no Condorcet winner: {name} loses no head-to-head, "
            f"but never met {np.count_nonzero(~met):,} of the other {len(rivals):,} items."
        )
        return CondorcetOutcome("unbeaten", None, (name,), (), message)
    level = np.flatnonzero(margins <= tolerance)
    draws = tuple(contest(item, rivals[index]) for index in level[:MAX_NAMED].tolist())
    others = ", ".join(str(draw.rival) for draw in draws)
    more = f" and {len(level) - MAX_NAMED:,} more" * (len(level) > MAX_NAMED)
    message = (
        f"There is no Condorcet winner: {name} loses no head-to-head, "
        f"but draws with {others}{more}."
    )
    return CondorcetOutcome("tie", None, (name, *(draw.rival for draw in draws)), draws, message)


def _cycle(links: tuple[Contest, ...]) -> CondorcetOutcome:
    told = "; ".join(f"{c.item} beats {c.rival} {c.won:,} to {c.lost:,}" for c in links)
    message = f"There is no Condorcet winner, since majorities form a cycle: {told}."
    return CondorcetOutcome("cycle", None, tuple(link.item for link in links), links, message)
