"""A score table: an item in each row, a task or judge in each column, and gaps."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import offsets_of
from rankgauge.core.errors import InputError
from rankgauge.core.tidy import EMPTY
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import (
    ITEM_WORDS,
    RANKER_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
    lower_is_better,
    sign_of,
)
from rankgauge.formats.layouts.rank_columns import holds_a_ranking
from rankgauge.formats.layouts.sources import source_names
from rankgauge.formats.names import listed, quoted, vocabulary
from rankgauge.formats.numbers import parse_number
from rankgauge.formats.options import ReadOptions

_NOT_TASKS = vocabulary(
    "size params parameters flops tokens year price cost average avg mean median total overall sum "
    "rank"
)


def _scale(column: Column) -> int:
    """0 for shares, 1 for percentages and grades, and more for larger numbers."""
    largest = column.largest
    return 0 if largest <= 1 else 1 if largest <= 100 else int(math.log10(largest))


def _tasks(columns: list[Column]) -> list[Column]:
    """The columns that are on the commonest scale, and are not called something else."""
    named = [column for column in columns if not column.is_called(_NOT_TASKS)] or columns
    usual = Counter(map(_scale, named)).most_common(1)[0][0]
    return [column for column in named if _scale(column) == usual]


@dataclass(frozen=True)
class Scores(Layout):
    name = "scores"
    title = "a score table"
    takes = frozenset({"item_column", "best", "reverse"})
    reading = "unseen", False, "a gap in a score table is a task that was not tried"
    count_names = frozenset()
    whole = True
    literal = True

    #: For each column after the first, which has the items: its name, and what makes it a key.
    rankers: tuple[str, ...] = ()
    signs: tuple[float, ...] = ()

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen, best = head.choose(options.get("columns")), options.get("best")
        others = [c for c in head.columns if c not in chosen and c not in head.taken and c.filled]
        names = head.choose(options.get("item_column")) or sorted(
            (c for c in others if c.is_called(ITEM_WORDS) or not c.numeric),
            key=lambda c: (c.repeats > 0.1, not c.is_called(ITEM_WORDS), c.bookkeeping),
        )
        if not names or (names[0].repeats > 0.1 and not insisted(options, cls)):
            return
        item = names[0]
        numeric = chosen or [c for c in head.free if c.numeric and c is not item]
        if not numeric:
            return
        ranked = len(numeric) > 1 and item.filled > 2 and all(map(holds_a_ranking, numeric))
        tasks = numeric if chosen or ranked else _tasks(numeric)
        best = best or ("low" if ranked else "high")
        reverse = head.choose(options.get("reverse"))
        if stray := [column.name for column in reverse if column not in numeric]:
            raise InputError(f"{listed(stray)} is not among the tasks", "Add it to `--columns`.")
        signs = tuple(-sign_of(best) if c in reverse else sign_of(best) for c in tasks)
        doubt = needs = None
        if not ranked and not options.get("best"):
            doubt = "the direction of the scores is unknown (`--best high` or `--best low`)"
        elif item.is_called(RANKER_WORDS) and not chosen:
            doubt = "the rows may be the rankers"
        if len(tasks) < len(numeric):
            needs = f"{listed([c.name for c in numeric if c not in tasks])} may not be tasks"
        given = {"item_column": head.spelt([item]), "columns": head.spelt(tasks), "best": best}
        falling = [column for column in tasks if lower_is_better(column)]
        if best == "high" and falling and not (chosen or reverse):
            needs = needs or f"lower may be better in {listed([c.name for c in falling])}"
            given["reverse"] = head.spelt(falling)
        rankers = source_names(tasks)
        yield Candidate(
            cls(indices([item, *tasks]), rankers, signs),
            f"the items are in {quoted(item.name)}, scored by {listed(rankers, 4)}",
            given,
            doubt=doubt,
            needs=needs,
            notes=(f"{'Higher' if best == 'high' else 'Lower'} numbers are read as better.",),
        )

    def entries(self, batch: Batch) -> Entries:
        names, (codes,) = batch.items(self.columns[:1])
        scores = batch.numbers(self.columns[1:], parse_number)
        given = np.isfinite(scores) & (codes >= 0)
        keys = [
            column[kept] * sign
            for column, kept, sign in zip(scores, given, self.signs, strict=True)
        ]
        orders = list(executor.current().map(np.argsort, keys))
        used = int(given.any(axis=0).sum())
        nameless = int((np.isfinite(scores).any(axis=0) & (codes < 0)).sum())
        return Entries(
            names,
            offsets_of(given.sum(axis=1)),
            np.concatenate([codes[kept][order] for kept, order in zip(given, orders, strict=True)]),
            np.concatenate([column[order] for column, order in zip(keys, orders, strict=True)]),
            rows_used=used,
            rankers=self.rankers,
            dropped={"no item": nameless, EMPTY: len(batch) - used - nameless},
        )

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        return f"Read as no score: {listed(sorted(labels))}."
