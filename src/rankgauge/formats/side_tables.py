"""Small tables that are not rankings: lists of items, rankers, conflicts or links."""

import polars as pl

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.formats.cells import LINE, Style
from rankgauge.formats.distinct import as_text
from rankgauge.formats.head import header_row
from rankgauge.formats.reading import naming
from rankgauge.formats.tables import open_tables
from rankgauge.formats.text import load


def read_table(path: PathLike, *, header: bool = True, lines: bool = False) -> pl.DataFrame:
    """Any table, or a workbook's first sheet, as text without stray spaces or blank rows.

    A blank is null. Without a header, the columns are `column_1`, `column_2` and so on, and the
    first row is kept, even where the container has it as the names of the columns. With `lines`,
    a first column `cells.LINE` says where each row stands in the file.
    """
    with naming(path):
        table = open_tables(*load(path))[0]
        grid = [[cell.strip() for cell in row] or [""] for row in table.head]
        if not any(map(any, grid)):
            raise InputError("is empty", "Export or download it again.")
        top = header_row(grid) if header else 0
        frame = table.body(top + header, max(map(len, grid)), None)
    style = Style(delimiter=table.dialect.delimiter if table.dialect else None)
    names = [*map(style.name, grid[top] if header else []), *[""] * frame.width]
    columns: dict[str, pl.Series] = {}
    for number, (name, cells) in enumerate(zip(names, frame, strict=False), 1):
        cells = as_text(cells).str.strip_chars().replace("", None)
        if cells.str.starts_with("'").any():
            cells = cells.replace({text: style.name(text) for text in cells.drop_nulls().unique()})
        if name or cells.null_count() < len(cells):
            columns[name if name and name not in columns else f"column_{number}"] = cells
    result = pl.DataFrame(columns)
    filled = pl.any_horizontal(pl.selectors.by_name(*columns).is_not_null())
    if lines:
        result.insert_column(0, pl.Series(LINE, table.lines(top + header, len(result))))
    return result.filter(filled)
