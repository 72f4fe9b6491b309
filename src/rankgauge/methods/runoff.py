"""Instant runoff: the item with the fewest votes goes out, and its ballots pass on."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, gather_rows, whole
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import TooLargeError
from rankgauge.core.progress import tracked
from rankgauge.core.source import Item, Source
from rankgauge.methods.margins import precedence, standing
from rankgauge.methods.method import Scores, method

#: Up to this many entries, ballots are held in piles. More are read again for each round.
MAX_HELD_ENTRIES = 20_000_000
MAX_RECOUNTED_ENTRIES = 10_000_000_000
MAX_CONTENDERS = 50_000
#: A round lists every item's votes once no more than this many remain.
MAX_LISTED = 50


def _choices(chunk: Chunk, rows: Ints, running: Bools) -> tuple[Ints, Ints, Floats]:
    """Where these ballots count now: the row, the item and its part of the row's votes."""
    offsets, entries = gather_rows(chunk.offsets, rows)
    live = np.flatnonzero(running[chunk.codes[entries]])
    owners, entries = np.repeat(rows, np.diff(offsets))[live], entries[live]
    first = np.diff(owners, prepend=-1) != 0
    ballot, places = np.cumsum(first) - 1, chunk.places[entries]
    top = places == places[first][ballot]
    owners, ballot = owners[top], ballot[top]
    return owners, chunk.codes[entries[top]], chunk.counts[owners] / np.bincount(ballot)[ballot]


def _count(data: Source, running: Bools) -> Floats:
    def count(chunk: Chunk) -> Floats:
        _, items, votes = _choices(chunk, np.arange(len(chunk)), running)
        return np.bincount(items, votes, chunk.size).astype(np.float64)

    return data.fold(count)


class _Recount:
    """The votes, counted afresh after each elimination."""

    def __init__(self, data: Source, votes: Floats) -> None:
        self.data, self.votes, self.running = data, votes, votes > 0

    def eliminate(self, items: list[int]) -> Ints:
        """Pass on these items' ballots, and return the items that may have gained."""
        self.running[items] = False
        self.votes = _count(self.data, self.running)
        return np.flatnonzero(self.running)


class _Piles(_Recount):
    """The same votes, with each ballot on its item's pile, so that a round moves only one pile."""

    def __init__(self, data: Source, votes: Floats) -> None:
        super().__init__(data, votes)
        self.ballots = data.collect(lambda chunk: chunk)
        self.piles: dict[int, list[Ints]] = defaultdict(list)
        self._deal(*_choices(self.ballots, np.arange(len(self.ballots)), self.running)[:2])

    def _deal(self, rows: Ints, items: Ints) -> Ints:
        order = np.argsort(items)
        items, rows = items[order], rows[order]
        starts = np.flatnonzero(np.diff(items, prepend=-1))
        ends = [*starts[1:].tolist(), len(rows)]
        for item, start, end in zip(items[starts].tolist(), starts.tolist(), ends, strict=False):
            self.piles[item].append(rows[start:end])
        return items[starts]

    def eliminate(self, items: list[int]) -> Ints:
        rows = np.sort(np.concatenate([part for item in items for part in self.piles.pop(item)]))
        rows = rows[np.diff(rows, prepend=-1) != 0]
        if self.data.tally.has_ties:
            _, holders, votes = _choices(self.ballots, rows, self.running)
            np.subtract.at(self.votes, holders, votes)
        self.running[items] = False
        rows, heirs, votes = _choices(self.ballots, rows, self.running)
        np.add.at(self.votes, heirs, votes)
        return self._deal(rows, heirs)


def _rounded(votes: float) -> float:
    """Votes without the rounding error of split ballots, so that equal totals are equal."""
    return whole(votes if votes.is_integer() else float(f"{votes:.11g}"))


class _Field:
    """The items of one component that are still running, weakest first.

    A key is an item's history, latest first: (votes, -round of that change, ..., -standing).
    Votes only grow, so of two level items the one that changed later was behind before.
    """

    def __init__(self, keys: dict[int, tuple[float, ...]], precedence: list[int]) -> None:
        self.keys, self.precedence = keys, precedence
        self.heap = sorted((key, -precedence[item], item) for item, key in keys.items())
        self.broke_tie = False
        #: The latest key whose items had to be told apart by name.
        self.parted: tuple[float, ...] = ()

    def credit(self, item: int, votes: float, number: int) -> float:
        """Record an item's votes after a round, and return what it gained."""
        old = self.keys[item]
        if votes != old[0]:
            key = self.keys[item] = (votes, -number, *old)
            heapq.heappush(self.heap, (key, -self.precedence[item], item))
        return votes - old[0]

    def lowest(self) -> tuple[float, ...]:
        while self.heap and self.keys.get(self.heap[0][2]) is not self.heap[0][0]:
            heapq.heappop(self.heap)
        return self.heap[0][0] if self.heap else (math.inf,)

    def remove_lowest(self) -> list[int]:
        """The weakest item, with its exact equals if all their votes could not save one of them."""
        key = self.lowest()
        equals: list[tuple[tuple[float, ...], int, int]] = []
        # Once names have parted some equals, the rest are not gathered again in every round.
        while self.lowest() == key and not (equals and key == self.parted):
            equals.append(heapq.heappop(self.heap))
        self.broke_tie |= self.lowest()[0] == key[0]
        if len(equals) > 1 and key[0] and len(equals) * key[0] >= self.lowest()[0]:
            self.broke_tie, self.parted = True, key
            while len(equals) > 1:
                heapq.heappush(self.heap, equals.pop())
        for *_, item in equals:
            del self.keys[item]
        return [item for *_, item in equals]


def _hold(
    field: _Field, count: _Recount, names: Sequence[Item], scores: Floats, last_votes: Floats
) -> Iterator[dict[str, Any]]:
    """Count one component, filling in each item's score and last votes. Yield the rounds."""
    keys, size = field.keys, len(field.keys)
    number, exhausted = 0, 0.0
    while keys:
        number += 1
        last = len(keys) == 1
        votes = {item: key[0] for item, key in keys.items()} if len(keys) <= MAX_LISTED else {}
        fewest = field.lowest()[0]
        out: list[int] = []
        # Items without a vote pass nothing on, so they all leave in one round.
        while not out or field.lowest()[0] == 0:
            gone, equals = size - len(keys), field.remove_lowest()
            scores[equals], last_votes[equals] = gone, fewest
            out += equals
        if last:
            return
        votes = votes or dict.fromkeys(out, fewest)
        shown = sorted(votes, key=lambda item: (-votes[item], field.precedence[item]))
        yield {
            "round": number,
            "votes": {names[item]: votes[item] for item in shown},
            "exhausted": whole(round(exhausted, 6)),
            "eliminated": [names[item] for item in out] if keys else [],
        }
        if keys and fewest:
            exhausted += fewest * len(out)
            for item in count.eliminate(out).tolist():
                if item in keys:
                    exhausted -= field.credit(item, _rounded(count.votes[item]), number)


def _counter(data: Source) -> _Recount:
    entries, votes = data.tally.entries, _count(data, data.components > 0)
    contenders, held = np.count_nonzero(votes), entries <= MAX_HELD_ENTRIES
    limit = MAX_CONTENDERS if held else MAX_RECOUNTED_ENTRIES // entries
    if contenders > limit:
        raise TooLargeError(
            f"instant-runoff would need about {contenders:,} rounds, "
            f"and its limit for this many rankings is {limit:,}",
            "Use plackett-luce, competition-graph or borda, which take any number of items.",
        )
    return (_Piles if held else _Recount)(data, votes)


@method("Drop the item with the fewest votes, and repeat", breaks_ties=True, rewards_exposure=True)
def instant_runoff(data: Source) -> Scores:
    """The number of items eliminated before this one (Ware, 1871, after Hare, 1859).

    In each round a ballot counts for its highest item that is still running, in equal parts if
    several are tied, and the item with the fewest votes goes out. Both readings count alike.
    A tie for fewest goes against the item that was behind in the latest round in which they
    differed, then by pairs won less pairs lost, pairs won and exposure. Items that are still level
    go out together, or by name if their votes could save one of them. `rounds` has each count.
    """
    count, components = _counter(data), data.components
    ranks, places = standing(data).tolist(), precedence(data).tolist()
    scores, last_votes = np.zeros((2, len(components)))
    members: dict[int, dict[int, tuple[float, ...]]] = defaultdict(dict)
    for item in np.flatnonzero(components).tolist():
        members[int(components[item])][item] = (_rounded(count.votes[item]), 0, -ranks[item])
    fields = {component: _Field(members[component], places) for component in sorted(members)}
    counted = (
        {"component": component, **figures}
        for component, field in fields.items()
        for figures in _hold(field, count, data.items, scores, last_votes)
    )
    rounds = list(tracked(counted, "Counting rounds", int(np.count_nonzero(count.votes))))
    notes: tuple[str, ...] = ()
    if any(field.broke_tie for field in fields.values()):
        by_name = any(field.parted for field in fields.values())
        notes = (
            "A tie for the fewest votes was broken by the earlier rounds, then by pairs won "
            f"overall{', and as a last resort by name' * by_name}.",
        )
    return Scores(scores, {"votes": last_votes}, {"rounds": rounds}, notes)
