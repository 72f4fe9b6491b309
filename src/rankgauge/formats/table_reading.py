"""Reading a table that fits in memory.

Small and large files share one interpretation, in four steps that can each be used alone:

1. Container to table (`text.load`, `tables`). A `Table` has a `head` of text and a `body`. For a
   large file, give `TextTable` its first lines, or `FrameTable` a lazy scan.
2. Head to plan (`recognition.recognise`). A `Plan` can be pickled. It says where the data start
   (`offset`, `first_line`), which `columns` are needed, and which rows must stay `together` or that
   the table must be read `whole`. `plan.parse(text)` and `plan.select(frame)` make batches.
3. Batch to part (`batches.read_batch`). A `Part` has rankings over raw names, raw cluster labels,
   and an account and `Evidence` that merge with `+`.
4. Settling (`settling`), on any `Source` over the merged raw names. `renaming` decides NA and
   merges spellings, and is applied with `of_chunk` and `of_account`. Then `settled` chooses the
   reading and completes the account.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import polars as pl

from rankgauge.core import executor
from rankgauge.core.errors import InputError, RankgaugeError, TooLargeError
from rankgauge.core.rankings import Rankings
from rankgauge.formats.batches import Part, aligned, joined, read_batch
from rankgauge.formats.cells import LINE
from rankgauge.formats.layouts.grouping import labels_of
from rankgauge.formats.names import folded, quoted
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.plan import Plan
from rankgauge.formats.recognition import recognise_one
from rankgauge.formats.settling import renaming, settled
from rankgauge.formats.tables import BLOCK_BYTES, Table, TextTable

BATCH_CELLS = 2**19
MAX_GROUPS = 2000
NO_GROUP = "(blank)"


@contextmanager
def _body(table: Table, plan: Plan) -> Iterator[pl.DataFrame]:
    frame = table.body(plan.start, len(plan.header), plan.columns)
    try:
        yield frame
    except RankgaugeError as error:
        raise table.located(error, plan.start) from None


def _parts(plan: Plan, frame: pl.DataFrame) -> list[Part]:
    rows = max(len(frame) if plan.whole or plan.together else BATCH_CELLS // frame.width, 2**10)
    starts = range(0, max(len(frame), 1), rows)

    def read(start: int) -> Part:
        return read_batch(plan, frame.slice(start, rows), plan.first_line + start)

    return list(executor.current().map(read, starts))


def _whole(parts: list[Part], plan: Plan, file: str | None) -> Rankings:
    whole = joined(aligned(parts))
    data = renaming(whole.rankings, plan, whole.evidence).of_rankings(whole.rankings)
    return settled(data, plan, whole.evidence, file)


def _block_parts(table: TextTable, plan: Plan) -> list[Part]:
    """A block's cells stay in the cache from parsing to tidying. Errors get no line here."""

    def read(span: tuple[int, int]) -> Part:
        return read_batch(plan, plan.parse(table.text[span[0] : span[1]]), 0)

    return list(executor.current().map(read, table.blocks(plan.start)))


def read_tables(tables: Sequence[Table], options: ReadOptions, file: str | None) -> Rankings:
    table, plan = recognise_one(tables, options)
    apart = not (plan.whole or plan.together)
    if apart and isinstance(table, TextTable) and len(table.text) > BLOCK_BYTES:
        with suppress(InputError):  # Reading it in one piece, below, finds the line.
            return _whole(_block_parts(table, plan), plan, file)
    with _body(table, plan) as frame:
        return _whole(_parts(plan, frame), plan, file)


def _split(frame: pl.DataFrame, plan: Plan, by: int) -> dict[str, pl.DataFrame]:
    labels = labels_of(frame, [by])
    if labels.n_unique() > MAX_GROUPS:
        problem = f"{quoted(plan.header[by])} has more than {MAX_GROUPS:,} values"
        raise TooLargeError(problem, "Group by a column with fewer.")
    usual: dict[str, str] = {"": NO_GROUP}
    commonest = sorted(labels.value_counts(name="uses").rows(), key=lambda row: (-row[1], row[0]))
    spelling = {label: usual.setdefault(folded(label), label) for label, _ in commonest}
    lined = frame.with_row_index(LINE, plan.first_line).with_columns(group=labels.replace(spelling))
    groups = lined.partition_by("group", as_dict=True, include_key=False)
    return {str(key[0]): groups[key] for key in sorted(groups)}


def read_table_groups(
    tables: Sequence[Table], by: str, options: ReadOptions, file: str | None
) -> dict[str, Rankings]:
    table, plan = recognise_one(tables, options, by)
    if plan.by is None or (plan.whole and plan.layout.name != "long"):
        problem = f"in {plan.layout.title}, the rankings are columns, which cannot be grouped"
        raise InputError(problem, "Use long form: ranker, item, rank.")
    with _body(table, plan) as frame:
        groups = _split(frame, plan, plan.by)
        parts = aligned([read_batch(plan, rows, 0) for rows in groups.values()])
        whole = joined(parts)
        names = renaming(whole.rankings, plan, whole.evidence)
        data = settled(names.of_rankings(whole.rankings), plan, whole.evidence, file)
    result = {}
    for label, part in zip(groups, parts, strict=True):
        own = names.of_rankings(part.rankings)
        rows = {key: getattr(own.account, key) for key in ("rows_used", "set_aside", "repairs")}
        account = replace(data.account, **rows)
        if len(own):
            result[label] = replace(
                own, unranked=data.unranked, assumed=data.assumed, account=account
            )
    return result
