"""A column per source: each column is one list, best first, as gene lists are published."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rankgauge.core.tidy import EMPTY
from rankgauge.formats.cells import BLANK, Batch
from rankgauge.formats.head import Column, Head, overlap, rows_with_repeats
from rankgauge.formats.layouts.layout import (
    HEADER_WORDS,
    ITEM_WORDS,
    RANKER_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
)
from rankgauge.formats.names import listed
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.ordinals import PLACE_WORDS


def source_names(columns: Sequence[Column]) -> tuple[str, ...]:
    """The headers, with a number on one that is blank or was used before."""
    uses: Counter[str] = Counter()
    names = []
    for column in columns:
        uses[name := column.name or f"column {column.index + 1}"] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return tuple(names)


def _counts_down(column: Column) -> bool:
    ranks = [column.ranks.get(cell, 0) for cell in column.cells[:50]]
    return column.is_called(PLACE_WORDS) and len(ranks) > 2 and set(np.diff(ranks)) == {-1}


def _numbers_the_rows(column: Column) -> bool:
    ranks = [column.ranks.get(cell) for cell in column.cells[:50]]
    return len(ranks) > 1 and ranks in ([*range(len(ranks))], [*range(1, len(ranks) + 1)])


def _doubt(head: Head, columns: list[Column]) -> str | None:
    if head.header_recurs or head.ragged:
        return "the first line may be a ranking, not a header"
    if len(columns) == 1:
        return None if columns[0].is_called(ITEM_WORDS) else "it may be a list of single votes"
    rows = max(column.filled for column in columns)
    if overlap(columns) < (0.01 if rows > 100 else 0.2):
        return "the columns share few items"
    if all(c.numeric and max(c.ranks.values(), default=0) <= len(c.cells) for c in columns):
        return "the numbers may be ranks, not items"
    named = all(column.is_called(RANKER_WORDS) for column in columns)
    places = sum("choice" in column.words for column in columns) > 1
    if places or not (named or rows > len(columns) or rows_with_repeats(columns)):
        return "the rows may be the rankings"
    return None


@dataclass(frozen=True)
class Sources(Layout):
    name = "sources"
    title = "a column per source"
    reading = "below", True, "a column per source usually holds the top of each source's list"
    count_names = frozenset()
    whole = True

    rankers: tuple[str, ...] = ()
    #: Whether the lists count down to their first place, as a column of ranks shows.
    upwards: bool = False

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        columns = head.choose(options.get("columns"))
        if not columns:
            columns = [column for column in head.free if column.filled]
            if len(columns) > 1 and columns[0].holds_plain_ranks and _numbers_the_rows(columns[0]):
                columns = columns[1:]
            known = set[str]().union(*(column.keys for column in columns if not column.numeric))
            names = [c for c in columns if not c.numeric or 2 * len(c.keys & known) > len(c.keys)]
            ids = all(value.isdigit() for column in columns for value in column.values)
            if not insisted(options, cls) and (
                len(names) == 1 < len(columns) or not (names or ids)
            ):
                return
            columns = names or columns
            lists = [column for column in columns if column.repeats <= 0.1]
            known = set[str]().union(*(column.keys for column in lists))
            columns = [c for c in columns if len(lists) < 2 or not known.isdisjoint(c.keys)]
        if columns and (insisted(options, cls) or all(c.repeats <= 0.1 for c in columns)):
            rankers = source_names(columns)
            # Over a single list, only a word such as `item` is taken for a header.
            bare = len(head.columns) == 1 and not columns[0].is_called(HEADER_WORDS)
            upwards = any(_counts_down(c) for c in head.columns[:2] if c not in columns)
            yield Candidate(
                cls(indices(columns), ("column 1",) if bare else rankers, upwards),
                "the lines are one list" if bare else f"the lists are {listed(rankers, 4)}",
                {} if bare else {"columns": head.spelt(columns)},
                start=head.header if bare else None,
                doubt=_doubt(head, columns),
                notes=("The ranks count down, so the last row is best.",) * upwards,
            )

    def entries(self, batch: Batch) -> Entries:
        names, codes = batch.items(self.columns)
        used = int((codes >= 0).any(axis=0).sum())
        return Entries(
            names,
            np.arange(len(codes) + 1) * len(batch),
            codes[:, :: -1 if self.upwards else 1].ravel(),
            rows_used=used,
            rankers=self.rankers,
            dropped={EMPTY: len(batch) - used},
            blanks=bool((codes[:, (codes >= 0).any(axis=0)] == BLANK).any()),
        )
