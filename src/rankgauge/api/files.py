"""Reading, writing and converting."""

from typing import Any, Unpack

from rankgauge.core.files import PathLike
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import Result
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.preflib import read_preflib
from rankgauge.formats.text import as_utf8, read_bytes, suffix_of
from rankgauge.formats.writing import write_rankings, write_table


def read(source: Any, **options: Unpack[ReadOptions]) -> Rankings:
    """Read rankings from a file."""
    data = read_preflib(as_utf8(read_bytes(source), source), suffix_of(source))
    return data.with_reading(unranked) if (unranked := options.get("unranked")) else data


def write(data: Rankings | Result, path: PathLike) -> None:
    """Write rankings or a result."""
    if isinstance(data, Result):
        write_table(data.table(), path)
    else:
        write_rankings(data, path)
