"""From whatever a verb is given to a source of rankings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rankgauge.api.files import read
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Source


def input_paths(data: Any) -> list[str]:
    """The files that `data` names."""
    given = data if isinstance(data, list | tuple) else [data]
    return [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]


@contextmanager
def opened(data: Any, scheduler: Any = None, **reading: Any) -> Iterator[Source]:
    """`data` is a Rankings, a data frame, or paths. The options are those of `read`."""
    if isinstance(data, Source):
        yield data.with_reading(reading["unranked"]) if reading.get("unranked") else data
    else:
        yield read(data[0] if isinstance(data, list) else data, **reading)


def opened_groups(data: Any, by: str, scheduler: Any = None, **reading: Any) -> dict[str, Rankings]:
    from rankgauge.api.files import read_groups

    return read_groups(data[0] if isinstance(data, list) else data, by, **reading)
