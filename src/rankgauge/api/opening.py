"""From whatever a verb is given to a source of rankings."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rankgauge.api.files import read
from rankgauge.core.source import Source


@contextmanager
def opened(data: Any, unranked: str | None = None, **reading: Any) -> Iterator[Source]:
    """`data` is a Rankings, a path or a data frame. The options are those of `read`."""
    if isinstance(data, Source):
        yield data.with_reading(unranked) if unranked else data
    else:
        yield read(data, unranked=unranked, **reading)
