"""From a path or a data frame to rankings. `table_reading` describes the steps for a table."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rankgauge.core.errors import InputError, RankgaugeError, unknown_name
from rankgauge.core.rankings import Rankings
from rankgauge.formats.blt import read_blt
from rankgauge.formats.options import READ_OPTIONS, ReadOptions
from rankgauge.formats.preflib import read_preflib
from rankgauge.formats.text import BALLOT_KINDS, load

if TYPE_CHECKING:
    from rankgauge.formats.tables import Table


def file_name(source: Any) -> str | None:
    if not isinstance(source, str | os.PathLike):
        return None
    return "standard input" if str(source) == "-" else os.fspath(source)


@contextmanager
def naming(source: Any) -> Iterator[None]:
    """Put the name of the file on errors."""
    try:
        yield
    except RankgaugeError as error:
        error.file = file_name(source)
        error.args = error.problem, error.cure, error.file, error.line
        raise


def check_options(kind: str, options: ReadOptions) -> None:
    for name in options.keys() - READ_OPTIONS:
        raise unknown_name("reading option", name, READ_OPTIONS)
    if kind != "xlsx" and options.get("sheet") is not None:
        raise InputError("is not a workbook, so it has no sheets", "Leave out `--sheet`.")
    for option, value in options.items():
        if kind in BALLOT_KINDS and option != "unranked" and value is not None:
            raise _no_columns(option)


def _load(source: Any, options: ReadOptions) -> tuple[Any, str]:
    content, kind = load(source) if file_name(source) is not None else (source, "frame")
    check_options(kind, options)
    return content, kind


def _tables(content: Any, kind: str, options: ReadOptions) -> "list[Table]":
    # Ballot files start faster without polars.
    from rankgauge.formats.tables import frame_table, open_tables

    return (
        [frame_table(content)]
        if kind == "frame"
        else open_tables(content, kind, options.get("sheet"))
    )


def _no_columns(option: str) -> InputError:
    flag = option.replace("_", "-")
    return InputError("a PrefLib or BLT file has no columns or layouts", f"Leave out `--{flag}`.")


def read_rankings(source: Any, options: ReadOptions) -> Rankings:
    with naming(source):
        content, kind = _load(source, options)
        if kind not in BALLOT_KINDS:
            from rankgauge.formats.table_reading import read_tables

            return read_tables(_tables(content, kind, options), options, file_name(source))
        data = read_blt(content) if kind == "blt" else read_preflib(content, kind)
        if not len(data):
            raise InputError("holds no rankings", "It may be cut short: download it again.")
        data = replace(data, account=replace(data.account, file=file_name(source)))
        return data.with_reading(given) if (given := options.get("unranked")) else data


def read_grouped(source: Any, by: str, options: ReadOptions) -> dict[str, Rankings]:
    from rankgauge.formats.table_reading import read_table_groups

    with naming(source):
        content, kind = _load(source, options)
        if kind in BALLOT_KINDS:
            raise _no_columns("by")
        return read_table_groups(_tables(content, kind, options), by, options, file_name(source))
