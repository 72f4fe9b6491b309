"""Writing tables and rankings, whole or not at all. The suffix picks the format."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, replacing
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import plain
from rankgauge.formats.guard import guarded
from rankgauge.formats.text import suffix_of

if TYPE_CHECKING:
    import polars as pl

SEPARATORS = {"csv": ",", "tsv": "\t"}
TABLE_FORMATS = ("csv", "tsv", "json", "jsonl", "parquet")
RANKING_FORMATS = (*TABLE_FORMATS, "soc", "soi", "toc", "toi", "blt")


def output_format(path: PathLike, formats: tuple[str, ...] = TABLE_FORMATS) -> str:
    """The format that a name asks for. Call it before a long job, to refuse early."""
    kind = suffix_of(path)
    if kind not in formats or (kind == "parquet" and Path(path).suffix.lower() == ".gz"):
        endings = ", ".join(f".{name}" for name in formats)
        raise InputError("this is not a format for this output", f"End it in: {endings}.", path)
    return kind


@contextmanager
def _output(path: PathLike, inputs: Iterable[object]) -> Iterator[IO[bytes]]:
    with replacing(path, inputs) as scratch, scratch.open("wb") as file:
        if scratch.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield cast(IO[bytes], packed)
        else:
            yield file


def write_json(value: Any, path: PathLike, inputs: Iterable[object] = ()) -> None:
    with _output(path, inputs) as file:
        file.write(json.dumps(plain(value), indent=2, ensure_ascii=False).encode() + b"\n")


def write_table(columns: Mapping[str, Any], path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write columns of equal length. None is a blank, and text stays text in a spreadsheet."""
    import polars as pl

    kind = output_format(path)
    shown = guarded if kind in SEPARATORS else str

    def cell(value: Any) -> Any:
        if isinstance(value, list | dict) and kind in SEPARATORS:
            return json.dumps(value, ensure_ascii=False)
        return shown(value) if isinstance(value, str) else value

    cells = {shown(name): list(map(cell, plain(values))) for name, values in columns.items()}
    with _output(path, inputs) as file:
        _write_frames(iter([pl.DataFrame(cells, strict=False)]), kind, file)


def write_rankings(
    data: Rankings | Iterable[Rankings], path: PathLike, inputs: Iterable[object] = ()
) -> None:
    """Write rankings so that they read back the same, or refuse and say what would be lost.

    Several parts must have the same items and reading. Tables are written a part at a time, in the
    shape that the first part needs.
    """
    kind = output_format(path, RANKING_FORMATS)
    parts = iter([data] if isinstance(data, Rankings) else data)
    first = next(parts, None)
    if first is None:
        raise InputError("there are no rankings to write", "Give at least one.", path)
    checked = (_alike(first, part) for part in chain([first], parts))
    try:
        with _output(path, inputs) as file:
            if kind in TABLE_FORMATS:
                from rankgauge.formats.table_writer import frames

                _write_frames(frames(first, checked, kind), kind, file)
            else:
                from rankgauge.formats.ballot_writer import write_ballots

                write_ballots(first, checked, kind, Path(path).name, file)
    except InputError as error:
        raise InputError(error.problem, error.cure, error.file or path, error.line) from None


def _alike(first: Rankings, part: Rankings) -> Rankings:
    if (part.items, part.unranked) != (first.items, first.unranked):
        raise InputError("the parts differ in their items or reading", "Write them apart.")
    return part


def _write_frames(frames: Iterator["pl.DataFrame"], kind: str, file: IO[bytes]) -> None:
    if kind == "parquet":
        _write_parquet(frames, file)
        return
    for number, frame in enumerate(frames):
        if kind in SEPARATORS:
            text = frame.write_csv(separator=SEPARATORS[kind], include_header=number == 0)
        elif kind == "jsonl":
            text = frame.write_ndjson()
        else:
            text = ("," if number else "[") + "\n" + frame.write_ndjson()[:-1].replace("\n", ",\n")
        file.write(text.encode())
    file.write(b"\n]\n" if kind == "json" else b"")


def _write_parquet(frames: Iterator["pl.DataFrame"], file: IO[bytes]) -> None:
    import polars as pl
    from polars.io.plugins import register_io_source

    first, failures = next(frames), []

    def batches(*_: Any) -> Iterator[pl.DataFrame]:
        try:
            yield from chain([first], frames)
        except Exception as error:  # polars would wrap it in an error of its own.
            failures.append(error)

    try:
        register_io_source(batches, schema=first.schema).sink_parquet(file, row_group_size=2**18)
    except pl.exceptions.PolarsError as error:
        raise OSError(str(error)) from error
    if failures:
        raise failures[0]
