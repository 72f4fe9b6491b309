"""Reading, writing and converting."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from rankgauge.core.account import Account
from rankgauge.core.arrays import whole
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import Result
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.reading import read_grouped, read_rankings
from rankgauge.formats.text import suffix_of
from rankgauge.formats.writing import (
    RANKING_FORMATS,
    TABLE_FORMATS,
    output_format,
    write_json,
    write_rankings,
    write_table,
)


@dataclass(frozen=True)
class Conversion(Result):
    """What `convert` read and wrote."""

    output: str
    rankings: float
    items: int
    unranked: str
    input: Account
    notes: tuple[str, ...]


@fork_safe
def read(source: Any, **options: Unpack[ReadOptions]) -> Rankings:
    """Read rankings from a path, from `-` for standard input, or from a polars or pandas frame.

    The layout is recognised where the table makes it plain. Where it does not, the error lists the
    options to give. `.account` of the result says what became of every row.
    """
    return read_rankings(source, options)


def read_groups(source: Any, by: str, **options: Unpack[ReadOptions]) -> dict[str, Rankings]:
    """The rankings for each value of the column `by`, all over the same items and reading."""
    return read_grouped(source, by, options)


@fork_safe
def write(
    data: Rankings | Iterable[Rankings] | Result, path: PathLike, *, inputs: Iterable[object] = ()
) -> None:
    """Write rankings or a result in the format that the suffix names.

    A result is written whole as JSON, and otherwise as its main table. Neither the file that the
    data came from nor any of `inputs` is ever replaced.
    """
    accounts = (getattr(data, name, None) for name in ("account", "input"))
    inputs = [*inputs, *(account.file for account in accounts if isinstance(account, Account))]
    if not isinstance(data, Result):
        write_rankings(data, path, inputs)
    elif suffix_of(path) == "json":
        write_json(data, path, inputs)
    else:
        write_table(data.table(), path, inputs)


@fork_safe
def convert(source: Any, output: PathLike, **options: Unpack[ReadOptions]) -> Conversion:
    """Write the rankings of a file in another format, or refuse and say what would be lost."""
    kind = output_format(output, RANKING_FORMATS)
    protect_inputs(output, [source])
    data = source if isinstance(source, Rankings) else read(source, **options)
    if unranked := options.get("unranked"):
        data = data.with_reading(unranked)
    write(data, output)
    notes = list(data.account.notes)
    if data.account.set_aside:
        rows = ", ".join(f"{count:,} ({why})" for why, count in data.account.set_aside.items())
        notes.append(f"Rows that gave no ranking were not written: {rows}.")
    if data.assumed and (data.below or kind in (*TABLE_FORMATS, "blt")):
        notes.append(f"The reading `{data.unranked}` was assumed. The new file settles it.")
    if data.rankers and kind not in TABLE_FORMATS:
        notes.append("This format has no place for the names of the rankers.")
    total = whole(data.counts.sum())
    return Conversion(
        os.fspath(output), total, len(data.items), data.unranked, data.account, tuple(notes)
    )
