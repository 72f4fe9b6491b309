"""A list on each line, with an item in each cell and no header."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rankgauge.formats.cells import LINE, Batch
from rankgauge.formats.head import Head, overlap, rows_with_repeats
from rankgauge.formats.layouts.layout import Candidate, Entries, Layout, indices, insisted
from rankgauge.formats.layouts.lists import LIST_READING, first_list, leading_numbers
from rankgauge.formats.layouts.places import place_entries
from rankgauge.formats.options import ReadOptions


@dataclass(frozen=True)
class Rows(Layout):
    name = "rows"
    title = "a list on each line"
    reading = LIST_READING
    count_names = frozenset()

    #: The columns that hold ids or counts.
    others: frozenset[int] = frozenset()

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        few = len(head.grid) < 10 and len(head.columns) > 1
        if not (head.header_recurs or head.ragged or few or insisted(options, cls)):
            return
        first, *rest = head.columns
        later = set().union(*(column.keys for column in rest))
        apart = bool(rest) and first.filled > 0 and first.keys.isdisjoint(later)
        numbers = apart and first.numeric and not any(column.numeric for column in rest)
        numbered = first.filled > 8 or all(re.search(r"\d", cell) for cell in first.values)
        ids = apart and not first.repeats and (numbers or (numbered and overlap(rest) > 0.5))
        needs, given = leading_numbers(head, first) if numbers else (None, {})
        others = head.taken | ({first} if ids or numbers else set())
        columns = head.choose(options.get("columns")) or [
            c for c in head.columns if c not in others
        ]
        if not columns:
            return
        start, notes = first_list(
            [[row[c.index] for c in columns if c.index < len(row)] for row in head.grid[:200]]
        )
        if ids and not needs and first not in head.taken:
            notes += ("The first cell of each line was taken for an id.",)
        doubt = None
        named = apart and first.filled > 2 and not first.repeats and overlap(rest) > 0.3
        titled = start > head.header or any(map(any, head.grid[: head.header])) or ids
        if not (head.header_recurs or (head.ragged and titled)):
            doubt = "the first line may be a header"
        elif not rest or rows_with_repeats(columns) > 0.3 or not any(c.filled for c in columns):
            doubt = "the lines may not be rankings"
        elif all(c.numeric for c in columns) and not head.ragged and _counts_up(head):
            doubt = "the first line may be a header, and the numbers ranks"
        elif named and first in columns and not options.get("columns"):
            doubt = "if the first cells are items and not rankers, leave out `--columns`"
            given = {"columns": f"{head.number(rest[0])}..{head.number(rest[-1])}"}
        if options.get("columns"):
            others = set(head.columns) - set(columns)
        yield Candidate(
            cls(indices(columns), frozenset(indices(list(others)))),
            "each line lists items, best first",
            given,
            doubt=doubt,
            needs=needs,
            start=start,
            notes=notes,
        )

    @property
    def ragged(self) -> bool:
        return True

    def entries(self, batch: Batch) -> Entries:
        present = (int(name) for name in batch.frame.columns if name != LINE)
        return place_entries(batch, [column for column in present if column not in self.others])


def _counts_up(head: Head) -> bool:
    return all(column.name == str(column.index + 1) for column in head.columns)
