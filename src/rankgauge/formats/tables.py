"""Every container as a table of cells: a head to recognise, and a body to read."""

import io
import re
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import polars as pl

from rankgauge.core.errors import InputError, RankgaugeError, TooLargeError, from_line, unknown_name
from rankgauge.formats.delimited import Dialect, Record, check_width, records
from rankgauge.formats.json_tables import read_json, text_of
from rankgauge.formats.names import folded
from rankgauge.formats.text import check_unpacked

HEAD_ROWS, FEWEST_HEAD_ROWS, HEAD_CELLS = 500, 30, 40_000
BLOCK_BYTES = 2**22
MAX_SHEET_CELLS = 50_000_000
_UNNAMED = re.compile(r"Unnamed: \d+|_duplicated_\d+|__UNNAMED__\d+|__index_level_\d+__")


class Table(ABC):
    #: The first rows as text, titles and headers included.
    head: list[list[str]]
    sheet: str | None = None
    dialect: Dialect | None = None
    #: The last row that is not blank, in tables that people add totals to.
    last: Sequence[str] = ()
    #: The names of the columns, where the container has them. They are the head's first row.
    keys: tuple[str, ...] | None = None

    @abstractmethod
    def body(self, start: int, width: int, columns: Sequence[int] | None) -> pl.DataFrame:
        """The rows from this one of the head on. Each column is named by its index; None is all."""

    @abstractmethod
    def position(self, row: int) -> tuple[int, int]:
        """The line and the byte at which a row of the head starts."""

    def is_regular(self, start: int, width: int) -> bool:
        """Whether enough rows have all their cells to show that a short one was cut off."""
        earlier = self.head[start:-1]
        return len(earlier) >= 20 and all(len(row) == width for row in earlier)

    def lines(self, start: int, rows: int) -> list[int]:
        """The line of each of so many rows, from this one of the head on."""
        first = self.position(start)[0]
        return list(range(first, first + rows))

    def located(self, error: RankgaugeError, start: int) -> RankgaugeError:
        """The error of a batch that began at row `start`, as the user would count lines."""
        return error


class TextTable(Table):
    """UTF-8 text. To recognise a large file, its first lines are enough."""

    dialect: Dialect

    def __init__(self, text: bytes) -> None:
        self.text, self.dialect = text, Dialect.of(text)
        self._records: list[Record] = []
        cells = 0
        for record in islice(records(text, self.dialect.delimiter), HEAD_ROWS):
            self._records.append(record)
            cells += len(record.cells)
            if cells > HEAD_CELLS and len(self._records) >= FEWEST_HEAD_ROWS:
                break
        self.head = [record.cells for record in self._records]
        delimiter = self.dialect.delimiter
        end = text[-(2**12) :].decode(errors="replace").rstrip(f"{delimiter}\r\n ").rpartition("\n")
        self.last = [cell.strip('"') for cell in end[2].split(delimiter)]

    def position(self, row: int) -> tuple[int, int]:
        if row < len(self._records):
            return self._records[row][1:]
        return self.text.count(b"\n") + 1, len(self.text)

    def body(self, start: int, width: int, columns: Sequence[int] | None) -> pl.DataFrame:
        line, offset = self.position(start)
        if columns is None:
            with from_line(line):
                return self.dialect.parse_ragged(self.text, width, offset)
        if self.is_regular(start, width):
            self.dialect.check_last_row(self.text, width)
        with from_line(line):
            return self.dialect.parse(self.text, width, columns, offset)

    def lines(self, start: int, rows: int) -> list[int]:
        every = records(self.text, self.dialect.delimiter)
        return [record.line for record in islice(every, start, start + rows)]

    def blocks(self, start: int) -> Iterator[tuple[int, int]]:
        """Spans of the text that hold whole rows, unless a stray quotation mark misleads."""
        text, begin = self.text, self.position(start)[1]
        while begin < len(text):
            end = text.find(b"\n", begin + BLOCK_BYTES) + 1 or len(text)
            quotes = text.find(b'"', begin, end) >= 0 and text.count(b'"', begin, end)
            while quotes % 2 and end < len(text):
                further = text.find(b"\n", text.find(b'"', end) % len(text)) + 1 or len(text)
                quotes, end = quotes + text.count(b'"', end, further), further
            yield begin, end
            begin = end

    def located(self, error: RankgaugeError, start: int) -> RankgaugeError:
        # A quoted cell may hold line breaks, so rows and lines can drift apart.
        line, offset = self.position(start)
        if error.line is None or error.line < line or self.text.find(b'"', offset) < 0:
            return error
        rows = records(self.text, self.dialect.delimiter, offset)
        record = next(islice(rows, error.line - line, None), None)
        return type(error)(error.problem, error.cure, line=record and line + record.line - 1)


class FrameTable(Table):
    """A sheet, whose header is among its rows, or a frame with named columns of any type."""

    def __init__(
        self, frame: pl.DataFrame | pl.LazyFrame, sheet: str | None = None, by_line: bool = False
    ) -> None:
        self.frame, self.sheet, self._by_line = frame.lazy(), sheet, by_line or sheet is not None
        self._names = self.frame.collect_schema().names()
        check_width(len(self._names))
        rows = min(HEAD_ROWS, max(FEWEST_HEAD_ROWS, HEAD_CELLS // max(len(self._names), 1)))
        with reading_as("a table"):
            sample = self.frame.head(rows).collect()
        self.head = [list(row) for row in zip(*map(_texts, sample), strict=True)]
        self._header_rows = 0
        if sheet is not None:
            self.last = [cell for column in self.frame.tail(1).collect() for cell in _texts(column)]
        if sheet is None:
            self.keys = tuple(self._names)
            numbers = [name.removeprefix("column_") for name in self._names]
            automatic = [list(map(str, range(len(numbers))))]
            automatic += [list(map(str, range(1, len(numbers) + 1)))] * (numbers != self._names)
            if numbers not in automatic:
                self.head.insert(0, ["" if _UNNAMED.fullmatch(n) else n for n in self._names])
                self._header_rows = 1

    def position(self, row: int) -> tuple[int, int]:
        return row + 1 - self._header_rows, 0

    def body(self, start: int, width: int, columns: Sequence[int] | None) -> pl.DataFrame:
        chosen = range(len(self._names)) if columns is None else columns
        with reading_as("a table"):
            frame = self.frame.select(pl.nth(c).alias(str(c)) for c in chosen).collect()
        if start < self._header_rows:  # A reader before us took the first ranking for a header.
            top = pl.DataFrame({str(c): [self.head[0][c]] for c in chosen})
            return pl.concat([top, frame], how="vertical_relaxed")
        return frame.slice(start - self._header_rows)

    def located(self, error: RankgaugeError, start: int) -> RankgaugeError:
        if self._by_line or error.line is None:
            return error
        return type(error)(f"row {error.line}: {error.problem}", error.cure)


def _texts(column: pl.Series) -> list[str]:
    if column.dtype.is_temporal():
        column = column.to_physical() if column.dtype == pl.Duration else column.cast(pl.String)
    return [text_of(value) or "" for value in column.to_list()]


@contextmanager
def reading_as(what: str, *failures: type[Exception]) -> Iterator[None]:
    caught: tuple[type[BaseException], ...]
    caught = pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, *failures
    try:
        yield
    except RankgaugeError:
        raise
    except caught as error:
        reason = str(error).partition("\n")[0][:200]
        cure = "It may be damaged or cut short: export it again."
        raise InputError(f"cannot be read as {what}: {reason}", cure) from None


def _check_workbook(raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()), len(raw))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)', sheet.read(4096))
                letters = enumerate(corner[1][::-1] if corner else b"")
                width = sum((letter - 64) * 26**power for power, letter in letters)
                if corner and width * int(corner[2]) > MAX_SHEET_CELLS:
                    raise TooLargeError(
                        f"a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells",
                        "Delete its empty rows and columns, or save it as CSV.",
                    )


def _sheets(raw: bytes, wanted: str | None) -> list[Table]:
    import fastexcel

    failures = fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, NotImplementedError
    with reading_as("a workbook", *failures):
        if raw.startswith(b"PK"):
            _check_workbook(raw)
        book = fastexcel.read_excel(raw)
        names = book.sheet_names
        if wanted is not None:
            numbered = [n for i, n in enumerate(names, 1) if str(i) == str(wanted)]
            names = [n for n in names if folded(n) == folded(str(wanted))] or numbered
            if not names:
                raise unknown_name("sheet", wanted, book.sheet_names)
        sheets = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
        shown = [s for s in sheets if s.visible == "visible" and s.height] or sheets
        return [FrameTable(sheet.to_polars(), sheet.name) for sheet in shown]


def open_tables(content: bytes, kind: str, sheet: str | None = None) -> list[Table]:
    """The tables in what `text.load` gave: one, except in a workbook."""
    if kind == "xlsx":
        return _sheets(content, sheet)
    if kind == "parquet":
        with reading_as("Parquet"):
            return [FrameTable(pl.scan_parquet(io.BytesIO(content)))]
    if kind in ("json", "jsonl"):
        return [FrameTable(read_json(content, kind == "jsonl"), by_line=kind == "jsonl")]
    return [TextTable(content)]


def frame_table(frame: Any) -> Table:
    """The table of a polars or pandas frame."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return FrameTable(frame)
    if not hasattr(frame, "iloc") or frame.ndim != 2:
        raise InputError(
            f"a {type(frame).__name__} cannot be read as rankings",
            "Give a path or a data frame, or use Rankings.from_lists or Rankings.from_array.",
        )
    if frame.index.dtype.kind not in "iu" or any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns: dict[str, pl.Series] = {}
    for index, label in enumerate(frame.columns):
        name = " - ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        while name in columns:
            name += " "
        columns[name] = _from_pandas(frame.iloc[:, index])
    return FrameTable(pl.DataFrame(columns))


def _from_pandas(column: Any) -> pl.Series:
    """Without pyarrow, and whatever mixture of types the column holds."""
    if column.dtype.kind in "iuf" and (values := column.to_numpy()).dtype.kind in "iuf":
        return pl.Series(values)
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):
        cells = (cell.tolist() if hasattr(cell, "tolist") else cell for cell in column)
        return pl.Series(list(map(text_of, cells)), dtype=pl.String)
    return pl.Series([*map(text_of, distinct.tolist()), None], dtype=pl.String).gather(codes)
