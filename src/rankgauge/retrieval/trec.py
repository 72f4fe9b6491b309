"""TREC's run and qrels files."""

import gzip
from collections.abc import Iterable

import numpy as np
import polars as pl

from rankgauge.core.arrays import offsets_of
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, replacing
from rankgauge.formats.text import decode, read_bytes
from rankgauge.retrieval.run import Run

__all__ = ["Run", "read_qrels", "read_run", "write_run"]


def _read(path: PathLike, value: int) -> Run:
    lines = [line.split() for line in decode(read_bytes(path), path).splitlines()]
    lines = [line for line in lines if line and not line[0].startswith("#")]
    queries: dict[str, int] = {}
    rows = np.array([queries.setdefault(line[0], len(queries)) for line in lines], np.int64)
    order = np.argsort(rows, kind="stable")
    values = np.array([float(line[value]) for line in lines])[order]
    return Run.build(queries, offsets_of(np.bincount(rows)), order, [x[2] for x in lines], values)


def read_run(path: PathLike) -> Run:
    """Lines of `query Q0 document rank score tag`. The scores give the order."""
    return _read(path, 4)


def read_qrels(path: PathLike) -> Run:
    """Lines of `query 0 document grade`, as the ideal run: its scores are the grades."""
    return _read(path, 3)


def write_run(run: Run, path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write with every digit that the scores need to read back the same. `.gz` packs the file."""
    table = run.to_polars()
    for column, unfit in ("query", r"^$|^#|[ \t-\r]"), ("document", r"^$|[ \t-\r]"):
        wrong = table[column].filter(table[column].str.contains(unfit))
        if len(wrong):
            raise InputError(
                f"a run file cannot hold the {column} id {wrong[0]!r}",
                "Use ids without spaces, and start no query id with #.",
                path,
            )
    tag = "_".join(run.tag.split()) or "run"
    lines = table.select("query", pl.lit("Q0"), "document", "rank", "score", tag=pl.lit(tag))
    with replacing(path, inputs) as scratch:
        if scratch.suffix.lower() == ".gz":
            text = lines.write_csv(include_header=False, separator=" ", quote_style="never")
            scratch.write_bytes(gzip.compress(text.encode(), 1, mtime=0))
        else:
            lines.write_csv(scratch, include_header=False, separator=" ", quote_style="never")
