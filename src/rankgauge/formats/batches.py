"""From a batch of rows to rankings with raw names, and from several such parts to one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, compress
from operator import add
from typing import Self

import numpy as np
import polars as pl

from rankgauge.core.account import Account
from rankgauge.core.arrays import Bools, Floats
from rankgauge.core.chunk import concatenate
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.limits import MAX_ITEMS
from rankgauge.core.rankings import Rankings
from rankgauge.core.tidy import EMPTY, MAX_COUNT, ZERO_COUNT, tidy
from rankgauge.formats.cells import LINE, Batch
from rankgauge.formats.distinct import as_text
from rankgauge.formats.layouts.grouping import labels_of
from rankgauge.formats.layouts.layout import Entries
from rankgauge.formats.names import MISSING, PADDING, quoted
from rankgauge.formats.numbers import parse_number
from rankgauge.formats.plan import Plan

REPEATED_HEADER, TOTALS = "repeated header", "row of totals"


@dataclass(frozen=True)
class Evidence:
    """What the rows showed that only the whole table can settle. Parts merge with `+`."""

    blanks: bool = False
    marks: bool = False
    #: Texts such as NA that stood twice in one ranking.
    twice: frozenset[str] = frozenset()
    #: Labels in place of numbers: how often each stood, and its first line.
    labels: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    #: How many entries were dropped as repeats of an item.
    repeats: int = 0

    def __add__(self, other: Self) -> Self:
        labels = dict(self.labels)
        for label, (count, line) in other.labels.items():
            earlier, line = labels.get(label, (0, line))
            labels[label] = earlier + count, line
        return type(self)(
            self.blanks or other.blanks,
            self.marks or other.marks,
            self.twice | other.twice,
            labels,
            self.repeats + other.repeats,
        )


@dataclass(frozen=True)
class Part:
    #: Over the names that this part has, as they were spelt. The account merges with `+`.
    rankings: Rankings
    evidence: Evidence
    #: The cluster of each ranking, as text.
    clusters: pl.Series | None = None


def _data_rows(
    plan: Plan, frame: pl.DataFrame, first_line: int
) -> tuple[pl.DataFrame, Counter[str]]:
    """Without a row of totals, or the header that files repeat when they are joined end to end."""
    others: dict[str, dict[int, str]] = {TOTALS: {0: plan.total}} if plan.total else {}
    columns = plan.layout.columns[:3]
    if len(columns) > 1 and not (plan.layout.ragged or plan.style.exact or plan.whole):
        others[REPEATED_HEADER] = {column: plan.header[column] for column in columns}
    dropped: Counter[str] = Counter()
    for reason, texts in others.items():
        cells = {text: frame[str(column)] for column, text in texts.items()}
        if all(own.dtype == pl.String and own.eq(text).any() for text, own in cells.items()):
            same = pl.all_horizontal(pl.col(str(c)).eq_missing(text) for c, text in texts.items())
            kept = (frame if LINE in frame else frame.with_row_index(LINE, first_line)).filter(
                ~same
            )
            frame, dropped[reason] = kept, len(frame) - len(kept)
    return frame, dropped


def _counts(batch: Batch, column: int, entries: Entries) -> Floats:
    counts: Floats = replace(batch, labels={}).numbers([column], parse_number)[0]
    if not ((counts >= 0) & (counts <= MAX_COUNT)).all():
        listing = np.append(0, np.cumsum(entries.codes >= 0))[entries.offsets]
        rows = np.arange(len(batch)) if entries.rows is None else entries.rows
        wrong = ~((counts >= 0) & (counts <= MAX_COUNT))
        if len(faulty := rows[(np.diff(listing) > 0) & wrong[rows]]):
            text = as_text(batch.cells([column]))[int(faulty[0])]
            problem = f"the count is {quoted(text) if text else 'blank'}"
            raise batch.fault(faulty[0], problem, "Give the number of rankers, from 0 up.")
        counts[wrong] = 1
    if entries.rows is None:
        return counts
    each = counts if entries.members is None else counts[entries.members]
    differs = (each != np.repeat(counts[entries.rows], np.diff(entries.offsets))) & (
        entries.codes >= 0
    )
    if differs.any():
        row = differs.argmax() if entries.members is None else entries.members[differs.argmax()]
        raise batch.fault(row, "this ranker has two counts", "Give it the same one in every row.")
    return counts[entries.rows]


def _drop_second_fillers(entries: Entries) -> frozenset[str]:
    """A second NA in a ranking is evidence of a blank, and not a repeated item."""
    twice = set()
    fillers = MISSING | (PADDING if entries.keys is None else frozenset())
    for name in fillers.intersection(entries.names):
        at = np.flatnonzero(entries.codes == entries.names.index(name))
        rows = np.searchsorted(entries.offsets, at, "right")
        if len(again := at[1:][rows[1:] == rows[:-1]]):
            entries.codes[again] = -1
            twice.add(name)
    return frozenset(twice)


def _account(entries: Entries, tidied: Account, used: Bools, counts: Floats | None) -> Account:
    def rows(chosen: Bools) -> int:
        return int(
            np.count_nonzero(chosen) if entries.sizes is None else entries.sizes[chosen].sum()
        )

    set_aside = Counter(entries.dropped)
    if entries.rows_used is None and not used.all():
        left = ~used
        zero = {} if counts is None else {ZERO_COUNT: counts == 0}
        for reason, chosen in {**zero, **entries.reasons, EMPTY: left}.items():
            set_aside[reason] += rows(left & chosen)
            left = left & ~chosen
    repairs = Counter(tidied.repairs)
    repairs.update({kind: rows(chosen & used) for kind, chosen in entries.repairs.items()})
    rows_used = rows(used) if entries.rows_used is None else entries.rows_used
    return Account(rows_used, dict(+set_aside), dict(+repairs))


def read_batch(plan: Plan, frame: pl.DataFrame, first_line: int) -> Part:
    """Read rows that `plan.parse`, `plan.select` or `Table.body` gave.

    Errors name `first_line` plus the row's index, or the value in a column named `cells.LINE`.
    """
    frame, dropped = _data_rows(plan, frame, first_line)
    batch = Batch(frame, first_line, plan.style)
    entries = plan.layout.entries(batch)
    entries.dropped = {**entries.dropped, **dropped}
    counts = entries.counts
    if counts is None and plan.count is not None:
        counts = _counts(batch, plan.count, entries)
    literal = plan.style.exact or plan.layout.literal
    twice = frozenset[str]() if literal else _drop_second_fillers(entries)
    rows, tidied, used = tidy(
        len(entries.names), entries.offsets, entries.codes, entries.keys, counts
    )
    clusters = None
    if plan.cluster is not None:
        kept = np.flatnonzero(used) if entries.rows is None else entries.rows[used]
        clusters = labels_of(batch.frame, [plan.cluster]).gather(kept)
    rankings = Rankings(
        items=tuple(entries.names),
        account=_account(entries, tidied, used, counts),
        rows=rows,
        rankers=None if entries.rankers is None else tuple(compress(entries.rankers, used)),
    )
    repeats = int((entries.codes >= 0).sum()) - len(rows.codes) if tidied.repairs else 0
    evidence = Evidence(entries.blanks, entries.marks, twice, batch.labels, repeats)
    return Part(rankings, evidence, clusters)


def aligned(parts: Sequence[Part]) -> list[Part]:
    """The parts over the same items, with their clusters numbered alike."""
    each = [part.rankings.items for part in parts]
    items = each[0] if len(each) == 1 else tuple(dict.fromkeys(chain.from_iterable(each)))
    if len(items) > MAX_ITEMS:
        raise TooLargeError(f"there are more than {MAX_ITEMS:,} items", "Rank fewer at a time.")
    labels = [part.clusters for part in parts if part.clusters is not None]
    numbers = pl.concat(labels).rank("dense").to_numpy() - 1 if labels else None
    code_of: dict[object, int] = {}
    result, done = [], 0
    for part in parts:
        own, rows = part.rankings.items, part.rankings.rows
        if own is not items and own != items[: len(own)]:
            code_of = code_of or {item: code for code, item in enumerate(items)}
            rows = replace(
                rows, codes=np.array([code_of[i] for i in own], np.int32).take(rows.codes)
            )
        clusters = None if numbers is None else numbers[done : done + len(rows)]
        rows, done = replace(rows, size=len(items), clusters=clusters), done + len(rows)
        result.append(replace(part, rankings=replace(part.rankings, items=items, rows=rows)))
    return result


def joined(parts: Sequence[Part]) -> Part:
    """One part with the rows of several that are aligned."""
    if not parts:
        raise InputError("holds no rankings", "Check that the export has any responses.")
    each = [part.rankings for part in parts]
    rankings = replace(
        each[0],
        rows=concatenate([part.rows for part in each]),
        account=reduce(add, (part.account for part in each)),
        rankers=each[0].rankers if len(each) == 1 else None,
    )
    return Part(rankings, reduce(add, (part.evidence for part in parts)))
