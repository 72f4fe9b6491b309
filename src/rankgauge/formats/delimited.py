"""CSV and its kin, as UTF-8 text. Reading starts at `offset`, and lines count from there."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.limits import require_memory

MAX_CELL_CHARACTERS = 2**24
MAX_COLUMNS = 50_000
#: Of two that fit equally well, the earlier is less likely to be part of the text.
DELIMITERS = "\t;,|"
_SNIFFED_ROWS = 60
_END = "\uffff"


class Record(NamedTuple):
    cells: list[str]
    #: Where it starts.
    line: int
    offset: int


def records(text: bytes, delimiter: str, offset: int = 0) -> Iterator[Record]:
    """Row by row, as leniently as a spreadsheet."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    file = io.BytesIO(text)
    file.seek(offset)
    lines = chain((line.decode(errors="replace") for line in file), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                cure = "Close it, or download the file again if it is cut short."
                raise InputError("a quotation mark is never closed", cure, line=line)
            check_width(len(cells), line)
            yield Record(cells, line, offset)
            line, offset = reader.line_num + 1, file.tell()
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"a cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"
            raise TooLargeError(problem, "Look for a stray quotation mark.", line=line) from None
        raise InputError("the line endings are mixed", "Save it again.", line=line) from None


def check_width(columns: int, line: int | None = None) -> None:
    if columns > MAX_COLUMNS:
        problem = f"there are {columns:,} columns, and the limit is {MAX_COLUMNS:,}"
        raise TooLargeError(problem, "Use long form: ranker, item, rank.", line=line)


def _fit(text: bytes, delimiter: str) -> float:
    """Higher where more rows have several cells, and the same number of them."""
    widths: list[int] = []
    if delimiter.encode() in text:
        try:
            for record in islice(records(text, delimiter), _SNIFFED_ROWS):
                widths += [len(record.cells)] * (len(record.cells) > 1)
        except InputError:
            pass
    return len(widths) + max(Counter(widths).values(), default=0) / 2


@dataclass(frozen=True)
class Dialect:
    delimiter: str = ","
    #: Whether a space stands between a delimiter and a quotation mark, which polars misreads.
    spaced: bool = False

    @classmethod
    def of(cls, text: bytes) -> "Dialect":
        start = text[: text.find(b"\n", 2**16) + 1 or None]
        fits = {delimiter: _fit(start, delimiter) for delimiter in DELIMITERS}
        delimiter = max(fits, key=fits.__getitem__) if any(fits.values()) else ","
        return cls(delimiter, f'{delimiter} "'.encode() in start or b'\n "' in start)

    def parse(
        self, text: bytes, width: int, columns: Sequence[int], offset: int = 0
    ) -> pl.DataFrame:
        """These columns as text, each named by its index. A row may be short, but not too long."""
        frame = self._cells(text, [*columns, width], offset)
        if (row := _first_filled(frame[str(width)])) is not None:
            raise InputError(
                f"this row has more cells than the header, which has {width}",
                f"Put quotation marks around a name with {self.delimiter!r} in it, "
                "or add the missing headers.",
                line=next(islice(records(text, self.delimiter, offset), row, None)).line,
            )
        return frame.drop(str(width))

    def check_last_row(self, text: bytes, width: int) -> None:
        """Among whole rows, a last one that is short and has no line break was cut off."""
        last = text[text.rfind(b"\n") + 1 :]
        cells = last.count(self.delimiter.encode()) + 1
        if last.strip() and b'"' not in last and cells < width:
            raise InputError(
                f"the last row stops after {cells} of {width} cells",
                "Download the file again. If it is whole, end it with a line break.",
                line=text.count(b"\n") + 1,
            )

    def parse_ragged(self, text: bytes, width: int, offset: int = 0) -> pl.DataFrame:
        """All cells of rows that may be of any length. `width` is a first guess."""
        frame = self._cells(text, range(width + 2), offset)
        if all(_first_filled(frame[str(extra)]) is None for extra in (width, width + 1)):
            return frame.drop(str(width), str(width + 1))
        width = max(len(record.cells) for record in records(text, self.delimiter, offset))
        require_memory("these rows", 24 * width * len(frame), "Use long form: ranker, item, rank.")
        return self._cells(text, range(width), offset)

    def _cells(self, text: bytes, columns: Sequence[int], offset: int) -> pl.DataFrame:
        schema = {str(column): pl.String for column in columns}
        # For a few rows the csv module is the quicker, and it forgives stray quotation marks.
        if len(text) > 2**14 and not self.spaced:
            try:
                table = pl.scan_csv(
                    text,
                    has_header=False,
                    skip_lines=text.count(b"\n", 0, offset),
                    separator=self.delimiter,
                    schema={str(column): pl.String for column in range(max(columns) + 1)},
                    truncate_ragged_lines=True,
                    missing_columns="insert",
                    extra_columns="ignore",
                )
                return table.select(list(schema)).collect()
            except pl.exceptions.PolarsError:
                pass
        rows = [record.cells for record in records(text, self.delimiter, offset)]
        cells = {
            str(c): [(row[c] or None) if c < len(row) else None for row in rows] for c in columns
        }
        return pl.DataFrame(cells, schema)


def _first_filled(cells: pl.Series) -> int | None:
    if cells.null_count() == len(cells):
        return None
    filled = (cells.str.strip_chars() != "").arg_true()
    return filled[0] if len(filled) else None
