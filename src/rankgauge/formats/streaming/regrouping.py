"""Long form, where a ranker's rows may stand in any piece of any file.

Usually they stand together. So a piece encodes the rankers in its middle at once, and deals into
heaps only a claim on each, with the rows at its two ends. If a heap shows that a claimed ranker has
rows elsewhere, the reading starts again and deals every row.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from rankgauge.core.errors import InputError, RankgaugeError
from rankgauge.core.executor import Executor
from rankgauge.core.progress import tracked
from rankgauge.core.spool import Packed
from rankgauge.formats.batches import read_batch
from rankgauge.formats.cells import LINE
from rankgauge.formats.layouts.grouping import labels_of, runs
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.plan import Plan
from rankgauge.formats.reading import naming
from rankgauge.formats.streaming.encoding import Found, encoded_part
from rankgauge.formats.streaming.heaps import MOST_WAYS, deal, heaps, loaded
from rankgauge.formats.streaming.partition import Partition, Piece
from rankgauge.formats.streaming.table_pieces import Rows, table_rows

#: A row remembers where it stood as file * LINES_A_FILE + line. A claim has a line of its own.
LINES_A_FILE = 2**40
CLAIM = -1


class _ClaimFailedError(Exception):
    pass


def _as_in(model: Plan, rows: Rows, file: Partition) -> pl.DataFrame:
    """The rows with their columns numbered as the model's, and with their lines."""
    own, wanted = ([*plan.layout.columns, plan.count, plan.cluster] for plan in (rows.plan, model))
    alike = all(
        getattr(rows.plan.layout, k) == getattr(model.layout, k) for k in ("ranked", "sign")
    )
    if not alike or [column is None for column in own] != [column is None for column in wanted]:
        raise InputError("has other columns than the other partitions", "Give all the same ones.")
    columns = {
        str(b): rows.frame[str(a)] for a, b in zip(own, wanted, strict=True) if a is not None
    }
    first = file.number * LINES_A_FILE + rows.first_line
    return pl.DataFrame(columns | {LINE: np.arange(first, first + len(rows.frame))})


def _encode(plan: Plan, paths: Sequence[str], frame: pl.DataFrame) -> tuple[Found, Packed]:
    try:
        return encoded_part(read_batch(plan, frame, 0))
    except RankgaugeError as error:
        file, line = divmod(error.line or 0, LINES_A_FILE)
        place = (paths[file], line) if line else ()
        raise type(error)(error.problem, error.cure, *place) from None


def _frames(model: Plan, options: ReadOptions, piece: Piece) -> Iterator[pl.DataFrame]:
    with naming(piece[0].path):
        for rows in table_rows(*piece, options):
            if len(rows.frame):
                yield _as_in(model, rows, piece[0])


def _read_piece(
    model: Plan, options: ReadOptions, paths: Sequence[str], ways: int, claim: bool, piece: Piece
) -> Iterator[tuple[Any, Any]]:
    for frame in _frames(model, options, piece):
        rest = frame
        if claim and piece[1]:
            starts, labels = runs(frame, model.together)
            if 2 < len(starts) < len(frame) * 2 / 3 and labels.n_unique() == len(labels):
                yield _encode(model, paths, frame[starts[1] : starts[-1]])
                claimed = frame.select(map(str, model.together))[starts[1:-1]]
                claims = claimed.with_columns(pl.lit(CLAIM, pl.Int64).alias(LINE))
                rest = pl.concat([frame[: starts[1]], frame[starts[-1] :], claims], how="diagonal")
        yield from deal(rest, model.together, ways)


def _read_heap(
    plan: Plan, paths: Sequence[str], handles: list[Any]
) -> Iterator[tuple[Found, Packed]]:
    frame = loaded(handles)
    is_claim = frame[LINE] == CLAIM
    if is_claim.any():
        labels = labels_of(frame, plan.together)
        everyone = pl.concat([labels.filter(is_claim), labels.filter(~is_claim).unique()])
        if everyone.n_unique() < len(everyone):
            raise _ClaimFailedError
    if not is_claim.all():
        yield _encode(plan, paths, frame.filter(~is_claim))


def encode_grouped(
    files: list[Partition],
    pieces: list[Piece],
    options: ReadOptions,
    executor: Executor,
    claim: bool = True,
) -> list[tuple[Found, Any]]:
    """Whole rankings only, held by the executor."""
    plan, paths = files[0].guide, [file.path for file in files]
    cut = sum(MOST_WAYS if file.access == "unpacking" else bool(span) for file, span in pieces)
    ways = min(int(cut**0.5) + 1, MOST_WAYS)
    encoded, dealt = [], []

    def keep(found: Found, handle: Any) -> None:
        # Pieces repeat each other's names, and all wait here until the claims are checked.
        encoded.append(
            (replace(found, items=tuple(sys.intern(str(i)) for i in found.items)), handle)
        )

    read = partial(_read_piece, plan, options, paths, ways, claim)
    for summary, handle in tracked(executor.hold(read, pieces), "Reading"):
        if isinstance(summary, Found):
            keep(summary, handle)
        else:
            dealt.append((summary, handle))
    try:
        for held in executor.hold(
            partial(_read_heap, plan, paths), heaps(dealt, plan.together, executor)
        ):
            keep(*held)
    except _ClaimFailedError:
        return encode_grouped(files, pieces, options, executor, claim=False)
    return encoded
