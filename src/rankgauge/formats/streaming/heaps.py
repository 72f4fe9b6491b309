"""Dealing rows into heaps that fit in memory, so that equal labels end up together.

Rows go by the digits of their label's hash, a digit a round, until each heap is small.
"""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rankgauge.core.executor import Executor
from rankgauge.core.progress import tracked
from rankgauge.formats.cells import LINE
from rankgauge.formats.distinct import as_text
from rankgauge.formats.layouts.grouping import runs

HEAP_ROWS = 1_500_000
MOST_WAYS = 32


class Share(NamedTuple):
    """Some rows of the heap whose hashes leave this remainder."""

    modulus: int
    remainder: int
    rows: int


def deal(
    frame: pl.DataFrame, columns: Sequence[int], ways: int, modulus: int = 1, remainder: int = 0
) -> Iterator[tuple[Share, bytes]]:
    starts, labels = runs(frame, columns)
    digits = (labels.hash(0).to_numpy() // modulus % ways).astype(np.uint8)
    dealt = frame.with_columns(digit=np.repeat(digits, np.diff(starts, append=len(frame))))
    for (digit,), rows in dealt.partition_by("digit", as_dict=True, include_key=False).items():
        content = io.BytesIO()
        rows.write_ipc(content, compression="lz4")
        yield Share(modulus * ways, remainder + digit * modulus, len(rows)), content.getvalue()


def loaded(handles: Sequence[Any]) -> pl.DataFrame:
    frames = [pl.read_ipc(io.BytesIO(handle.load())) for handle in handles]
    if any(frame.schema != frames[0].schema for frame in frames):
        frames = [
            pl.DataFrame([c if c.name == LINE else as_text(c).alias(c.name) for c in frame])
            for frame in frames
        ]
    return pl.concat(frames)


def _deal_again(
    columns: Sequence[int], task: tuple[int, int, int, list[Any]]
) -> Iterator[tuple[Share, bytes]]:
    ways, modulus, remainder, handles = task
    return deal(loaded(handles), columns, ways, modulus, remainder)


def _batches(shares: Iterable[tuple[int, Any]]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for rows, handle in shares:
        batch.append(handle)
        if (size := size + rows) >= HEAP_ROWS / 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def heaps(
    dealt: Iterable[tuple[Share, Any]], columns: Sequence[int], executor: Executor
) -> list[list[Any]]:
    """From a first deal to small heaps, each as the handles that `loaded` takes."""
    found: dict[tuple[int, int], list[tuple[int, Any]]] = defaultdict(list)
    for share, handle in dealt:
        found[share[:2]].append((share.rows, handle))
    finished, tasks = [], []
    for (modulus, remainder), shares in sorted(found.items()):
        size = sum(rows for rows, _ in shares)
        # Past this modulus, what is left of a heap is one label, which cannot be split.
        if size <= HEAP_ROWS or modulus > 2**20:
            finished.append([handle for _, handle in shares])
        else:
            ways = min(size // HEAP_ROWS + 2, MOST_WAYS)
            tasks += [(ways, modulus, remainder, batch) for batch in _batches(shares)]
    if not tasks:
        return finished
    again = tracked(executor.hold(partial(_deal_again, columns), tasks), "Grouping rows")
    return finished + heaps(again, columns, executor)
