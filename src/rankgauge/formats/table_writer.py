"""Rankings as a table: a column per place where that holds them, and otherwise long form."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.formats.guard import guarded
from rankgauge.formats.names import are_plain, written_names
from rankgauge.formats.stated import CLUSTER_COLUMN, STATED_COLUMN

MOST_PLACE_COLUMNS = 200
FRAME_ENTRIES = 2**21


@dataclass(frozen=True)
class _Shape:
    #: The number of place columns, or 0 for long form.
    places: int
    counted: bool
    fractional: bool
    clustered: bool

    @classmethod
    def of(cls, rows: Chunk, wide: bool) -> Self:
        longest = int(rows.lengths.max(initial=0))
        wide = wide and longest <= MOST_PLACE_COLUMNS and not rows_have_ties(rows)
        return cls(
            longest if wide else 0,
            bool((rows.counts != 1).any()) or (wide and longest > 0),
            bool((rows.counts % 1).any()),
            rows.clusters is not None,
        )

    def holds(self, rows: Chunk) -> bool:
        other = self.of(rows, self.places > 0)
        return (
            (not self.places or 0 < other.places <= self.places)
            and self.counted >= other.counted
            and self.fractional >= other.fractional
            and self.clustered == other.clustered
        )

    def extras(self, counts: Floats, clusters: Ints | None) -> dict[str, pl.Series]:
        columns = {}
        if self.counted:
            columns["count"] = pl.Series(counts if self.fractional else counts.astype(np.int64))
        if clusters is not None:
            columns[CLUSTER_COLUMN] = pl.Series(clusters)
        return columns


def rows_have_ties(rows: Chunk) -> bool:
    lengths = rows.lengths
    return bool(rows.places.sum(dtype=np.int64) != (lengths * (lengths - 1) // 2).sum())


def _wide(rows: Chunk, shape: _Shape, names: pl.Series) -> pl.DataFrame:
    lengths, starts, columns = rows.lengths, rows.offsets[:-1], {}
    for place in range(shape.places):
        codes = np.where(lengths > place, rows.codes.take(starts + place, mode="clip"), rows.size)
        columns[f"rank{place + 1}"] = names.gather(codes)
    return pl.DataFrame(columns | shape.extras(rows.counts, rows.clusters))


def _long(rows: Chunk, shape: _Shape, names: pl.Series, rankers: pl.Series) -> pl.DataFrame:
    row = np.repeat(np.arange(len(rows)), rows.lengths)
    columns = {"ranker": rankers.gather(row), "item": names.gather(rows.codes)}
    extras = shape.extras(rows.counts[row], None if rows.clusters is None else rows.clusters[row])
    return pl.DataFrame(columns | {"rank": rows.places + 1} | extras)


def _declarations(schema: pl.Schema, shape: _Shape, names: pl.Series) -> pl.DataFrame:
    """Items that nobody ranked: each in a ranking of count 0, or with no ranker and no rank."""
    frame = pl.DataFrame(schema=schema).clear(len(names))
    if shape.places:
        return frame.with_columns(rank1=names, count=pl.lit(0, schema["count"]))
    return frame.with_columns(item=names)


def frames(first: Rankings, parts: Iterable[Rankings], kind: str) -> Iterator[pl.DataFrame]:
    """The table, in pieces of one schema. `parts` begins with `first`."""
    shown = guarded if kind in ("csv", "tsv") else str
    texts = written_names(first.items)
    names = pl.Series([*map(shown, texts), None], dtype=pl.Enum(list(map(shown, texts))))
    labels = first.rankers or ()
    named = len(set(labels) - {""}) == len(labels) > 0
    shape = _Shape.of(first.rows, (first.below or kind == "parquet") and not named)
    # Plain long form says `unseen` by itself, so it needs no further column.
    stated = shape.places or first.below or shape.clustered or not are_plain(texts)
    reading = pl.lit(first.unranked, pl.Enum([first.unranked])).alias(STATED_COLUMN)

    def finished(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(reading) if stated else frame

    listed, written, schema = np.zeros(len(texts), np.bool_), 0, pl.Schema()
    for number, part in enumerate(parts):
        if number and len(part) and not shape.holds(part.rows):
            problem = "a later part has ties, counts or longer lists that the first has not"
            raise InputError(problem, "Write the rankings as one part.")
        for piece in part.rows.split(FRAME_ENTRIES):
            rows = replace(piece, size=len(texts))
            if shape.places:
                frame = _wide(rows, shape, names)
            else:
                rankers = pl.Series(np.arange(written, written + len(rows)) + 1)
                if named:
                    given = labels[written : written + len(rows)] if not number else rankers
                    rankers = pl.Series(
                        [shown(f"{number}:" * (number > 0) + str(r)) for r in given]
                    )
                frame = _long(rows, shape, names, rankers)
            listed[rows.codes], written, schema = True, written + len(rows), frame.schema
            if len(frame) or not number:
                yield finished(frame)
    if not listed.all():
        yield finished(_declarations(schema, shape, names.gather(np.flatnonzero(~listed))))
