"""Reading, writing and converting."""

from pathlib import Path

from rankgauge.core.files import PathLike
from rankgauge.core.rankings import Rankings
from rankgauge.formats.preflib import read_preflib
from rankgauge.formats.text import decode, read_bytes


def read(file: PathLike, *, unranked: str | None = None) -> Rankings:
    """Read rankings from a file."""
    data = read_preflib(decode(read_bytes(file), file).encode(), Path(file).suffix[1:])
    return data.with_reading(unranked) if unranked else data
