"""A method's scores as a ranking that people can read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from rankgauge.core.arrays import Ints
from rankgauge.core.ranks import shared_ranks
from rankgauge.core.result import PRIVATE, Result, plain
from rankgauge.core.source import Item, Source
from rankgauge.methods.method import Scores


@dataclass(frozen=True)
class Ranked(Result):
    """One item of a ranking. Without any comparison, it has no rank and no component."""

    item: Item
    rank: int | None
    score: float | None
    component: int | None
    details: Mapping[str, Any] = field(default_factory=dict)


class Ranking(Sequence[Ranked]):
    """Items by component, best first, then those without data. Rows are made on demand."""

    def __init__(self, items: Sequence[Item], scores: Scores, components: Ints) -> None:
        self.items, self.scores, self.components = items, scores, components
        #: Each item's rank within its component, or 0, in the order of `items`.
        self.ranks = shared_ranks(scores.values, components, scores.tolerance)

    @cached_property
    def order(self) -> Ints:
        """Indices into `items`, as printed. Names settle only the order within a shared rank."""
        size = len(self.items)
        keys = np.where(self.components == 0, size + 1, self.components) * (size + 1) + self.ranks
        order = np.argsort(keys)
        same = np.diff(keys[order], prepend=-1, append=-1) == 0
        shared = np.flatnonzero(same[1:] | same[:-1])
        by_name = np.array(
            sorted(order[shared].tolist(), key=lambda i: str(self.items[i])), np.int64
        )
        order[shared] = by_name[np.argsort(keys[by_name], kind="stable")]
        return order

    def table(self, rows: slice = slice(None)) -> dict[str, list[Any]]:
        order = self.order[rows]
        unranked = self.ranks[order] == 0

        def column(values: NDArray[Any], missing: Any = unranked) -> list[Any]:
            chosen = values[order]
            if chosen.dtype.kind == "f":
                missing = missing | ~np.isfinite(chosen)
            return np.where(missing, None, chosen).tolist()  # type: ignore[call-overload, no-any-return]

        return {
            "item": [self.items[index] for index in order.tolist()],
            "rank": column(self.ranks),
            "score": column(self.scores.values, False),
            "component": column(self.components),
            **{name: column(values) for name, values in self.scores.columns.items()},
        }

    def to_list(self, rows: slice = slice(None)) -> list[dict[str, Any]]:
        table = self.table(rows)
        return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]

    def __len__(self) -> int:
        return len(self.order)

    @overload
    def __getitem__(self, index: int) -> Ranked: ...
    @overload
    def __getitem__(self, index: slice) -> list[Ranked]: ...
    def __getitem__(self, index: int | slice) -> Ranked | list[Ranked]:
        if isinstance(index, slice):
            return [
                Ranked(r.pop("item"), r.pop("rank"), r.pop("score"), r.pop("component"), r)
                for r in self.to_list(index)
            ]
        start = range(len(self))[index]
        return self[start : start + 1][0]

    def __iter__(self) -> Iterator[Ranked]:
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ranking) and self.table() == other.table()

    def __repr__(self) -> str:
        shown = ", ".join(f"{row.rank}. {row.item!r}" for row in self[:10])
        return f"<Ranking of {len(self):,}: {shown}{', ...' * (len(self) > 10)}>"


@dataclass(frozen=True)
class Consensus(Result):
    """One method's answer. What is particular to the method reads as further attributes."""

    method: str
    unranked: str
    ranking: Ranking = field(metadata=PRIVATE)
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "ranking": self.ranking.to_list()}

    def table(self) -> dict[str, list[Any]]:
        return self.ranking.table()


def consensus(data: Source, name: str, scores: Scores) -> Consensus:
    ranking = Ranking(data.items, scores, data.components)
    return Consensus(name, data.unranked, ranking, scores.notes, plain(scores.details))
