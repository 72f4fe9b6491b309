"""The rows of a table partition, a batch at a time."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from rankgauge.core.errors import InputError, from_line
from rankgauge.formats.json_tables import read_json
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.plan import Plan
from rankgauge.formats.recognition import recognise_one
from rankgauge.formats.streaming.blocks import Span
from rankgauge.formats.streaming.partition import Partition
from rankgauge.formats.tables import FrameTable, Table, open_tables, reading_as
from rankgauge.formats.text import load

PIECE_CELLS = 2**21


class Rows(NamedTuple):
    plan: Plan
    frame: pl.DataFrame
    first_line: int


def _parquet(file: Partition) -> pl.LazyFrame:
    return pl.scan_parquet(file.path, glob=False, hive_partitioning=False)


def _plan(tables: list[Table], options: ReadOptions, model: Plan | None) -> tuple[Table, Plan]:
    """A short partition may not show its layout, so one with the model's header takes its plan."""
    table = tables[0]
    # A table that we wrote states its own reading, and always shows its layout.
    if model and not model.style.exact and len(tables) == 1 and table.keys == model.keys:
        header = [cell.strip() for row in table.head[model.start - 1 : model.start] for cell in row]
        if (
            table.keys
            or tuple(header) == model.header
            or (model.start == 0 and model.layout.ragged)
        ):
            line, offset = table.position(model.start)
            regular = table.is_regular(model.start, len(model.header))
            plan = replace(model, first_line=line, offset=offset, regular=regular)
            if table.dialect is None or table.dialect.delimiter == model.style.delimiter:
                return table, replace(plan, dialect=table.dialect)
    table, plan = recognise_one(tables, options)
    if model and (plan.layout.name, plan.whole) != (model.layout.name, model.whole):
        problem = f"has {plan.layout.title}, unlike the first partition"
        raise InputError(problem, "Give only files of one layout, for instance with a glob.")
    return table, plan


def _only_a_header(table: Table, model: Plan) -> bool:
    rows = [{cell.strip() for cell in row} for row in table.head if any(row)]
    return model.start > 0 and rows == [set(model.header)]


def planned(
    file: Partition, text: bytes, options: ReadOptions, model: Partition | None
) -> Partition:
    """`text` is the file's content, or its start if it is read in pieces."""
    with reading_as("Parquet"):
        parquet = file.access == "rows"
        tables = (
            [FrameTable(_parquet(file))]
            if parquet
            else open_tables(text, file.kind, options.get("sheet"))
        )
        rows = _parquet(file).select(pl.len()).collect().item() if parquet else 0
    if model and _only_a_header(tables[0], model.guide) and len(tables) == 1:
        return replace(file, guide=model.guide, access="rows", body=Span(0, 0, 1), step=1)
    table, plan = _plan(list(tables), options, model.guide if model else None)
    if plan.whole or table.sheet:
        return replace(file, guide=plan, access="whole")
    if not parquet:
        return replace(file, guide=plan)
    step = max(PIECE_CELLS // len(plan.columns or plan.header), 1)
    return replace(file, guide=plan, body=Span(0, rows, 1), step=step)


def table_rows(file: Partition, span: Span | None, options: ReadOptions) -> Iterator[Rows]:
    plan: Plan = file.guide
    if span is None:
        tables = open_tables(*load(file.path), options.get("sheet"))
        table = tables[0] if len(tables) == 1 else recognise_one(tables, options)[0]
        yield Rows(plan, table.body(plan.start, len(plan.header), plan.columns), plan.first_line)
    elif file.access == "rows":
        with reading_as("Parquet"):
            frame = plan.select(_parquet(file).slice(span.start, span.stop - span.start))
        yield Rows(plan, frame, span.first_line)
    else:
        for text, line in file.texts(span):
            with from_line(line):
                rows = _parsed(plan, text, line, options, file.kind == "jsonl")
            yield rows


def _parsed(plan: Plan, text: bytes, line: int, options: ReadOptions, json: bool) -> Rows:
    if not json:
        return Rows(plan, plan.parse(text), line)
    frame = read_json(text, lines=True)
    if plan.layout.name in ("places", "items") and set(frame.columns) - set(plan.keys or ()):
        # Later records may have places or items that the first ones lack.
        plan = _plan([FrameTable(frame, by_line=True)], options, plan)[1]
    return Rows(plan, plan.select(frame), line)
