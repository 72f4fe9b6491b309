"""A batch of rows as arrays. Text is interpreted once for each distinct value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.formats.distinct import Distinct, as_text
from rankgauge.formats.guard import unguarded
from rankgauge.formats.names import OVERVOTE, mark, quoted, trimmed
from rankgauge.formats.numbers import LABEL

#: The codes of cells that name no item.
BLANK, UNDER, OVER = -1, -2, -3
#: A batch whose rows are not consecutive gives each row's line in a column of this name.
LINE = "line"
MAX_NAME_CHARACTERS = 10_000
_MOST_SORTED = 2000
#: A text without any of this is a name as it stands.
_ODD = (
    r"(?i)^$|^[\s'\x1c-\x1f]|[\s\x1c-\x1f]$|[\n\xa0\p{M}]|vot|skip|blank|no |ranked|select|choose"
)


@dataclass(frozen=True)
class Style:
    """How a table writes its cells."""

    #: Whether names are to be taken as they are, with no marks among them.
    exact: bool = False
    #: The delimiter of a text file, where an apostrophe may guard a name.
    delimiter: str | None = None
    #: The decimal mark, or None where it could be either.
    decimal: str | None = "."

    def name(self, text: str) -> str:
        name = text if self.exact else trimmed(text)
        return unguarded(name) if self.delimiter else name


@dataclass
class Batch:
    frame: pl.DataFrame
    first_line: int
    style: Style
    #: The labels that stood in place of numbers: how often, and the first line.
    labels: dict[str, tuple[int, int]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def line(self, row: int) -> int:
        return int(self.frame[LINE][row]) if LINE in self.frame else self.first_line + row

    def fault(self, row: Any, problem: str, cure: str) -> InputError:
        return InputError(problem, cure, line=self.line(int(row) % len(self)))

    def cells(self, columns: Sequence[int]) -> pl.Series:
        """The columns end to end."""
        chosen = [self.frame[str(column)] for column in columns]
        if len({cells.dtype for cells in chosen}) > 1:
            numeric = all(cells.dtype.is_numeric() for cells in chosen)
            whole = all(cells.dtype.is_integer() for cells in chosen)
            kind = pl.Int128 if whole else pl.Float64
            chosen = [cells.cast(kind) if numeric else as_text(cells) for cells in chosen]
        return pl.concat(chosen)

    def names(self, texts: pl.Series, distinct: bool = False) -> tuple[list[str], Ints]:
        """The items among these texts, and the code of each text."""
        if len(texts) <= _MOST_SORTED:
            return self._cleaned(texts.to_list())
        odd = texts.str.contains(_ODD) | (texts.str.len_bytes() > MAX_NAME_CHARACTERS)
        extra, odd_codes = self._cleaned(texts.filter(odd).to_list())
        plain, chosen = texts.filter(~odd), odd.to_numpy()
        names = pl.concat([plain, pl.Series(extra, dtype=pl.String)])
        distinct = distinct and not extra
        if not distinct and names.n_unique() < len(names):
            return self._cleaned(texts.to_list())
        codes = np.empty(len(texts), np.int32)
        codes[~chosen] = np.arange(len(plain))
        codes[chosen] = odd_codes + len(plain) * (odd_codes >= 0)
        return names.to_list(), codes

    def _cleaned(self, texts: list[str]) -> tuple[list[str], Ints]:
        cleaned = list(map(self.style.name, texts))
        marks = () if self.style.exact else ((name, mark(name)) for name in cleaned)
        codes = {name: OVER if kind == OVERVOTE else UNDER for name, kind in marks if kind}
        codes[""] = BLANK
        names = sorted(set(cleaned).difference(codes))
        if all(map(str.isdigit, names)):
            names.sort(key=len)
        self._check(names)
        codes.update(zip(names, range(len(names)), strict=True))
        return names, np.array(list(map(codes.__getitem__, cleaned)), np.int32)

    def _check(self, names: list[str]) -> None:
        if len(longest := max(names, key=len, default="")) > MAX_NAME_CHARACTERS:
            raise TooLargeError(
                f"the name {quoted(longest)} is past the limit of {MAX_NAME_CHARACTERS:,} letters",
                "Give the items short names or ids.",
            )
        if (delimiter := self.style.delimiter) and not self.style.exact:
            for name in (name for name in names if "\n" in name and delimiter in name):
                problem = f"the name {quoted(name)} runs over several rows"
                raise InputError(problem, "Close its quotation mark.")

    def coded(self, cells: pl.Series) -> tuple[list[str], Ints, Ints]:
        """The items, and a table and slots such that `table[slots]` are the cells' codes."""
        distinct = Distinct.of(cells)
        return *self.names(distinct.texts, distinct=True), distinct.slots

    def items(self, columns: Sequence[int]) -> tuple[list[str], Ints]:
        """The items, and their codes with a row for each column."""
        names, table, slots = self.coded(self.cells(columns))
        return names, table.take(slots).reshape(len(columns), len(self))

    def numbers(self, columns: Sequence[int], parse: Callable[[str, str | None], float]) -> Floats:
        """The values, with a row for each column. NaN is a blank, and LABEL is a label."""
        cells = self.cells(columns)
        if not cells.dtype.is_numeric() and cells.dtype != pl.String:
            cells = as_text(cells)
        # Parsing a short text again takes longer than finding that it was seen before.
        if cells.dtype.is_numeric() or len(set(cells.head(300).to_list())) > 100:
            values = self._cast(cells, parse)
        else:
            values = self._parsed(cells, None, parse)
        return values.reshape(len(columns), len(self))

    def _cast(self, cells: pl.Series, parse: Callable[[str, str | None], float]) -> Floats:
        """What polars can read, it reads. The rest is parsed."""
        easy = cells
        if cells.dtype == pl.String and self.style.decimal != ".":
            unclear = cells.str.contains(r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$").fill_null(False)
            easy = cells.str.replace(",", ".", literal=True).set(unclear, None)
        numbers = easy.cast(pl.Float64, strict=False)
        values: Floats = numbers.to_numpy(writable=True)
        if numbers.null_count() > cells.null_count():
            left = (numbers.is_null() & cells.is_not_null()).arg_true()
            values[left.to_numpy()] = self._parsed(cells.gather(left), left, parse)
        return values

    def _parsed(
        self, cells: pl.Series, at: pl.Series | None, parse: Callable[[str, str | None], float]
    ) -> Floats:
        distinct = Distinct.of(cells)

        def row(text: str) -> int:
            return (distinct.first(text) if at is None else at[distinct.first(text)]) % len(self)

        def value(text: str) -> float:
            try:
                return parse(text.strip(), self.style.decimal)
            except ValueError as error:
                raise self.fault(row(text), str(error), "Write one plain number.") from None

        table = distinct.table(value, np.float64)
        if len(labelled := np.flatnonzero(table == LABEL)):
            uses = np.bincount(distinct.slots, minlength=len(table))
            for slot in labelled[:100].tolist():
                text = distinct.texts[slot]
                earlier, line = self.labels.get(text.strip(), (0, self.line(row(text))))
                self.labels[text.strip()] = earlier + int(uses[slot]), line
        values: Floats = table.take(distinct.slots)
        return values
