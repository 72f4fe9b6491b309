"""Who gets each set, and which items they must not, or need not, be given."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Bools, Ints
from rankgauge.core.errors import InputError
from rankgauge.core.limits import require_memory
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item, Source

#: A ranker's later sets are labelled "name #2", "name #3", so that each reads back as a ranking.
_LATER_SET = re.compile(r" #\d+$")
_MOST_NAMED = 5


def spelling(name: object) -> str:
    """A name without the differences that typing it twice brings: case, spacing and Unicode."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


class Names:
    """Finds a name's position, by its exact text or else by its spelling, where that is unique."""

    def __init__(self, names: Iterable[object]) -> None:
        self._exact = {str(name): position for position, name in enumerate(names)}
        self._loose: dict[str, int | None] = {}

    def find(self, name: object) -> int | None:
        if str(name) in self._exact:
            return self._exact[str(name)]
        if not self._loose:
            for text, position in self._exact.items():
                key = spelling(text)
                self._loose[key] = None if key in self._loose else position
        return self._loose.get(spelling(name))


def some_of(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    return ", ".join(map(repr, names[:_MOST_NAMED])) + more


@dataclass(frozen=True, eq=False)
class Roster:
    names: tuple[str, ...]
    #: The ranker of each set.
    turns: Ints
    #: By ranker and item: whether they must not judge it, and whether they have ranked it before.
    barred: Bools
    seen: Bools

    @property
    def unjudged(self) -> Bools:
        """The items that every ranker with a set is barred from."""
        return np.asarray(self.barred[np.unique(self.turns)].all(axis=0))


def labels_in(data: Source | None) -> Sequence[str]:
    return (data.rankers or ()) if isinstance(data, Rankings) else ()


def roster_of(
    names: tuple[str, ...],
    conflicts: Iterable[tuple[int, int]],
    data: Source | None,
    size: int,
    count: int,
    length: int,
) -> Roster:
    """Deal the sets in turn. Spare ones go to those who have done least, then who are freest."""
    job = f"a plan for {len(names):,} rankers and {size:,} items"
    require_memory(job, 8 * len(names) * size, "Plan without naming the rankers.")
    barred, seen = np.zeros((2, len(names), size), np.bool_)
    for ranker, item in conflicts:
        barred[ranker, item] = True
    done, index = np.zeros(len(names)), Names(names)
    for row, label in enumerate(labels_in(data)):
        found = index.find(label)
        if found is None:
            found = index.find(_LATER_SET.sub("", label))
        if found is not None and isinstance(data, Rankings):
            seen[found, data.rows.codes[slice(*data.rows.offsets[row : row + 2])]] = True
            done[found] += 1
    free = size - barred.sum(axis=1)
    order = np.lexsort((-free, done, free < length))
    spare = np.sort(order[: count % len(names)])
    turns = np.append(np.tile(np.arange(len(names)), count // len(names)), spare)
    for ranker in turns[free[turns] < length][:1].tolist():
        raise InputError(
            f"the ranker {names[ranker]!r} may judge only {free[ranker]:,} of the items, "
            f"and a set has {length:,}",
            "Shorten the sets, drop some conflicts, or leave this ranker out.",
        )
    return Roster(names, turns, barred, seen)


def require_judges(roster: Roster, items: Sequence[Item], needing: Bools) -> None:
    """Refuse conflicts that keep one of these items from every ranker."""
    if (stranded := np.flatnonzero(roster.unjudged & needing)).size:
        raise InputError(
            f"no ranker may judge {some_of([items[item] for item in stranded.tolist()])}",
            "Add a ranker without that conflict, or leave the item out.",
        )


def set_labels(roster: Roster | None, used: Sequence[str], rows: int, count: int) -> list[str]:
    """A label for each set that is not `used` yet, so that the new rows can join the old."""
    if roster is None:
        numbers = (int(label) for label in used if label.isdecimal() and len(label) < 16)
        last = max(numbers, default=rows)
        return [str(last + number) for number in range(1, count + 1)]
    taken, labels = set(map(spelling, used)), []
    names, sets = set(map(spelling, roster.names)), Counter[str]()
    for name in map(roster.names.__getitem__, roster.turns.tolist()):
        while True:
            sets[name] += 1
            label = name if sets[name] == 1 else f"{name} #{sets[name]}"
            if spelling(label) not in taken and (label == name or spelling(label) not in names):
                break
        labels.append(label)
    return labels
