"""How to read one table: all that recognition found out, small enough to send to a worker."""

from dataclasses import dataclass

import polars as pl

from rankgauge.core.source import Reading
from rankgauge.formats.cells import Style
from rankgauge.formats.delimited import Dialect
from rankgauge.formats.layouts.layout import Layout


@dataclass(frozen=True)
class Plan:
    """Columns are known by their indices. In a batch, the column with index 3 is named `"3"`."""

    layout: Layout
    style: Style
    #: The header's cells. Its length is the width of the table.
    header: tuple[str, ...]
    #: The data start at this row of the table's head, at this line, and at this byte of the text.
    start: int
    first_line: int
    offset: int
    #: For delimited text.
    dialect: Dialect | None = None
    #: For Parquet, JSON and frames: the names of the columns.
    keys: tuple[str, ...] | None = None
    count: int | None = None
    cluster: int | None = None
    by: int | None = None
    #: The first cell of a last row that holds totals.
    total: str | None = None
    #: The reading that the table states, or that an option gave, with the reason.
    reading: tuple[Reading, str] | None = None
    notes: tuple[str, ...] = ()
    #: Whether the rows have all their cells, so that a short last one was cut off.
    regular: bool = False

    @property
    def columns(self) -> tuple[int, ...] | None:
        """The columns that a batch needs. None is all of them, however long a row is."""
        wanted = {
            *self.layout.columns,
            self.count,
            self.cluster,
            self.by,
            0 if self.total else None,
        }
        return None if self.layout.ragged else tuple(sorted(c for c in wanted if c is not None))

    @property
    def together(self) -> tuple[int, ...]:
        """Rows that agree in these columns, stray spaces aside, must be in one batch."""
        return self.layout.together

    @property
    def whole(self) -> bool:
        """Whether all rows must be in one batch."""
        return self.layout.whole

    def parse(self, text: bytes) -> pl.DataFrame:
        """A batch from whole rows of delimited UTF-8 text. Lines count from its start."""
        dialect = self.dialect or Dialect()
        if self.columns is None:
            return dialect.parse_ragged(text, len(self.header))
        if self.regular:
            dialect.check_last_row(text, len(self.header))
        return dialect.parse(text, len(self.header), self.columns)

    def select(self, frame: pl.DataFrame | pl.LazyFrame) -> pl.DataFrame:
        """A batch from a frame with the table's own column names."""
        keys = self.keys or self.header
        present = set(frame.collect_schema().names())
        chosen = {str(c): keys[c] for c in self.columns or range(len(keys))}
        needed = (
            frame.lazy().select(pl.selectors.by_name(*set(chosen.values()) & present)).collect()
        )
        blank = pl.Series(dtype=pl.String).extend_constant(None, len(needed))
        return pl.DataFrame({c: needed[k] if k in present else blank for c, k in chosen.items()})
