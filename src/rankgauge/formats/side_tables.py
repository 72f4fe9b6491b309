"""Small tables that are not rankings: lists of items, rankers, conflicts or links."""

import polars as pl

from rankgauge.core.files import PathLike


def read_table(path: PathLike, *, header: bool = True) -> pl.DataFrame:
    """Any table as text cells, with null for a blank."""
    from rankgauge.formats.text import as_utf8, read_bytes

    return pl.read_csv(as_utf8(read_bytes(path), path), infer_schema=False, has_header=header)
