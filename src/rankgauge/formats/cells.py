"""A batch of rows as arrays. Text is interpreted once for each distinct value."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.formats.guard import unguarded
from rankgauge.formats.json_tables import text_of
from rankgauge.formats.names import OVERVOTE, mark, quoted
from rankgauge.formats.numbers import LABEL

#: The codes of cells that name no item.
BLANK, UNDER, OVER = -1, -2, -3
#: A batch whose rows are not consecutive gives each row's line in a column of this name.
LINE = "line"
MAX_NAME_CHARACTERS = 10_000


def as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.String).str.to_titlecase()
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(list(map(text_of, cells.to_list())), dtype=pl.String)
    return cells.cast(pl.String)


@dataclass(frozen=True)
class Distinct:
    """Cell i holds `texts[slots[i]]`. The last slot is for blanks, and some may be unused."""

    slots: Ints
    texts: dict[int, str]
    size: int

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        coded = isinstance(cells.dtype, pl.Enum | pl.Categorical) or cells.dtype.is_integer()
        if coded:
            span: Any = cells.to_physical().min() or 0, cells.to_physical().max() or 0
            coded = span[0] >= 0 and span[1] < 2**20 + len(cells)
        if coded:
            seen = cells.unique().drop_nulls()
            texts = dict(zip(seen.to_physical(), seen.cast(pl.String), strict=True))
        else:
            categories = pl.Categories.random()
            cells = as_text(cells).cast(pl.Categorical(categories))
            texts = dict(enumerate(categories.to_series().to_list()))
        blank = max(texts, default=-1) + 1
        slots = cells.to_physical().cast(pl.Int32, wrap_numerical=True).fill_null(blank)
        return cls(slots.to_numpy(writable=True), texts, blank + 1)

    def table(self, value: Callable[[str], Any], blank: Any, dtype: Any) -> NDArray[Any]:
        """For each slot, the value of its text."""
        table = np.full(self.size, blank, dtype)
        table[list(self.texts)] = list(map(value, self.texts.values()))
        return table

    def first(self, text: str) -> int:
        """The first cell with this text."""
        return int((self.slots == next(s for s, t in self.texts.items() if t == text)).argmax())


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
        name = text if self.exact else text.strip()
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

    def names(self, texts: Sequence[str], marks: bool = True) -> tuple[list[str], list[int]]:
        """The items among these texts, sorted, and the code of each text."""
        cleaned = list(map(self.style.name, texts))
        codes = {"": BLANK}
        if marks and not self.style.exact:
            found = ((name, mark(name)) for name in cleaned)
            codes |= {name: OVER if kind == OVERVOTE else UNDER for name, kind in found if kind}
        names = sorted(set(cleaned).difference(codes))
        if all(map(str.isdigit, names)):
            names.sort(key=len)
        self._check(names)
        codes.update(zip(names, range(len(names)), strict=True))
        return names, list(map(codes.__getitem__, cleaned))

    def _check(self, names: list[str]) -> None:
        if len(longest := max(names, key=len, default="")) > MAX_NAME_CHARACTERS:
            raise TooLargeError(
                f"the name {quoted(longest)} is past the limit of {MAX_NAME_CHARACTERS:,} characters",
                "Give the items short names or ids.",
            )
        if (delimiter := self.style.delimiter) and not self.style.exact:
            for name in (name for name in names if "\n" in name and delimiter in name):
                problem = f"the name {quoted(name)} runs over several rows"
                raise InputError(problem, "Close its quotation mark.")

    def coded(self, cells: pl.Series) -> tuple[list[str], Ints, Ints]:
        """The items, and a table and slots such that `table[slots]` are the cells' codes."""
        distinct = Distinct.of(cells)
        names, codes = self.names(list(distinct.texts.values()))
        table = np.full(distinct.size, BLANK, np.int32)
        table[list(distinct.texts)] = codes
        return names, table, distinct.slots

    def items(self, columns: Sequence[int]) -> tuple[list[str], Ints]:
        """The items, and their codes with a row for each column."""
        names, table, slots = self.coded(self.cells(columns))
        return names, table.take(slots).reshape(len(columns), len(self))

    def numbers(self, columns: Sequence[int], parse: Callable[[str, str | None], float]) -> Floats:
        """The values, with a row for each column. NaN is a blank, and LABEL is a label."""
        cells = self.cells(columns)
        if not cells.dtype.is_numeric():
            cells = as_text(cells)
        plain = cells.dtype.is_numeric() or (
            self.style.decimal == "." and cells.head(20).cast(pl.Float64, strict=False).count() > 0
        )
        if plain or cells.head(1000).n_unique() > 200:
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

        table = distinct.table(value, math.nan, np.float64)
        if len(labelled := np.flatnonzero(table == LABEL)):
            uses = np.bincount(distinct.slots, minlength=distinct.size)
            for slot in labelled[:100].tolist():
                text = distinct.texts[slot]
                earlier, line = self.labels.get(text.strip(), (0, self.line(row(text))))
                self.labels[text.strip()] = earlier + int(uses[slot]), line
        values: Floats = table.take(distinct.slots)
        return values
