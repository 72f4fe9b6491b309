"""Bringing together long-form rows whose ranker may stand in any piece of any file.

Rows are dealt by the digits of their ranker's hash, a digit a round, until every heap fits in memory.
"""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rankgauge.core.errors import RankgaugeError
from rankgauge.core.executor import Executor
from rankgauge.core.progress import tracked
from rankgauge.formats.cells import LINE, as_text
from rankgauge.formats.layouts.grouping import labels_of
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.plan import Plan
from rankgauge.formats.reading import naming
from rankgauge.formats.streaming.blocks import Span
from rankgauge.formats.streaming.partition import Partition
from rankgauge.formats.streaming.table_pieces import Rows, table_rows

HEAP_ROWS = 1_500_000
MOST_HEAPS_A_ROUND = 32
#: A row remembers its file and its line as file * LINES_A_FILE + line.
LINES_A_FILE = 2**40


class Heap(NamedTuple):
    """All rows whose hash leaves this remainder."""

    modulus: int
    remainder: int


Dealt = Iterator[tuple[tuple[Heap, int], bytes]]


def _deal(frame: pl.DataFrame, plan: Plan, heap: Heap, ways: int) -> Dealt:
    # Rows mostly come in runs of one ranker, so only the first of each is hashed.
    rankers = frame.select(map(str, plan.together))
    changes = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    starts = np.append(0, rankers.select(changes).to_series().slice(1).arg_true().to_numpy() + 1)
    hashes = labels_of(rankers[starts], plan.together).hash(0).to_numpy()
    digits = np.repeat(
        (hashes // heap.modulus % ways).astype(np.uint8), np.diff(starts, append=len(frame))
    )
    order, done = np.argsort(digits, kind="stable"), 0
    for digit, rows in enumerate(np.bincount(digits).tolist()):
        if rows:
            content = io.BytesIO()
            frame[order[done : done + rows]].write_ipc(content, compression="lz4")
            yield (
                (Heap(heap.modulus * ways, heap.remainder + digit * heap.modulus), rows),
                content.getvalue(),
            )
            done += rows


def _as_in(model: Plan, rows: Rows, file: Partition) -> pl.DataFrame:
    """The rows with their columns numbered as the model's, and with their lines."""
    own, wanted = ([*p.layout.columns, p.count, p.cluster] for p in (rows.plan, model))
    if [column is None for column in own] != [column is None for column in wanted] or (
        (rows.plan.layout.ranked, rows.plan.layout.sign) != (model.layout.ranked, model.layout.sign)  # type: ignore[attr-defined]
    ):
        raise RankgaugeError(
            "has other columns than the first partition", "Give all the same ones."
        )
    columns = {
        str(b): rows.frame[str(a)] for a, b in zip(own, wanted, strict=True) if a is not None
    }
    first = file.number * LINES_A_FILE + rows.first_line
    return pl.DataFrame(columns | {LINE: np.arange(first, first + len(rows.frame))})


def _deal_piece(
    model: Plan, options: ReadOptions, ways: int, piece: tuple[Partition, Span | None]
) -> Dealt:
    with naming(piece[0].path):
        for rows in table_rows(*piece, options):
            if len(rows.frame):
                yield from _deal(_as_in(model, rows, piece[0]), model, Heap(1, 0), ways)


def _deal_again(model: Plan, task: tuple[int, int, int, list[Any]]) -> Dealt:
    modulus, remainder, ways, handles = task
    return _deal(loaded(handles), model, Heap(modulus, remainder), ways)


def loaded(handles: Sequence[Any]) -> pl.DataFrame:
    frames = [pl.read_ipc(io.BytesIO(handle.load())) for handle in handles]
    if any(frame.schema != frames[0].schema for frame in frames):
        frames = [
            pl.DataFrame([c if c.name == LINE else as_text(c).alias(c.name) for c in f])
            for f in frames
        ]
    return pl.concat(frames)


def _batches(parts: Iterable[tuple[int, Any]]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for rows, handle in parts:
        batch.append(handle)
        if (size := size + rows) >= HEAP_ROWS / 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def heaps(
    executor: Executor,
    model: Plan,
    options: ReadOptions,
    pieces: list[tuple[Partition, Span | None]],
) -> list[list[Any]]:
    """For each heap of whole rankings, the handles that `loaded` takes."""
    cut = sum(
        MOST_HEAPS_A_ROUND if file.access == "unpacking" else bool(span) for file, span in pieces
    )
    ways = max(1, cut if cut <= MOST_HEAPS_A_ROUND else min(int(cut**0.5), MOST_HEAPS_A_ROUND))
    dealt = executor.hold(partial(_deal_piece, model, options, ways), pieces)
    finished: list[list[Any]] = []
    while True:
        found: dict[Heap, list[tuple[int, Any]]] = defaultdict(list)
        for (heap, rows), handle in tracked(dealt, "Grouping each ranker's rows"):
            found[heap].append((rows, handle))
        tasks = []
        for heap, parts in sorted(found.items()):
            ways = min(-(-sum(rows for rows, _ in parts) // HEAP_ROWS), MOST_HEAPS_A_ROUND)
            # Past this modulus, what is left of a heap is one ranker, who cannot be split.
            if ways == 1 or heap.modulus > 2**20:
                finished.append([handle for _, handle in parts])
            else:
                tasks += [
                    (*heap, min(ways + 1, MOST_HEAPS_A_ROUND), batch) for batch in _batches(parts)
                ]
        if not tasks:
            return finished
        dealt = executor.hold(partial(_deal_again, model), tasks)
