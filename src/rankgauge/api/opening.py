"""From whatever a verb is given to a source of rankings."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rankgauge.api.files import read, read_groups
from rankgauge.core import executor
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Source
from rankgauge.formats.streaming.paths import expanded, worth_streaming


def _given_paths(data: Any) -> list[str]:
    given = data if isinstance(data, list | tuple) else [data]
    paths = [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]
    return paths if len(paths) == len(given) else []


def input_paths(data: Any) -> list[str]:
    """The files that `data` names, and that this machine can see."""
    try:
        return expanded(_given_paths(data))
    except InputError:
        return []


@contextmanager
def opened(data: Any, scheduler: Any = None, **reading: Any) -> Iterator[Source]:
    """`data` is a Rankings, a data frame, or paths. The options are those of `read`.

    A large file, a folder or a glob is streamed: by the scheduler's workers, if there is one.
    """
    paths = _given_paths(data)
    name = paths[0] + f" and {len(paths) - 1:,} more" * (len(paths) > 1) if paths else ""
    if scheduler is not None:
        from rankgauge.core.cluster import connected
        from rankgauge.formats.streaming.scanning import scan

        if not paths or "-" in paths:
            raise InputError(
                "a cluster's workers read files", "Give a path that they all can open."
            )
        with connected(scheduler) as cluster:
            yield scan(list(map(os.path.abspath, paths)), reading, cluster, name)  # type: ignore[arg-type]
    elif worth_streaming(paths):
        from rankgauge.formats.streaming.scanning import scan

        yield scan(paths, reading, executor.current(), name)  # type: ignore[arg-type]
    elif isinstance(data, Source):
        unranked = reading.pop("unranked", None)
        for option in (option for option, value in reading.items() if value is not None):
            raise InputError(
                f"these rankings are read already, so {option} has no effect", "Give it to `read`."
            )
        yield data.with_reading(unranked) if unranked else data
    else:
        yield read(paths[0] if paths else data, **reading)


def opened_groups(data: Any, by: str, scheduler: Any = None, **reading: Any) -> dict[str, Rankings]:
    paths = _given_paths(data)
    files = expanded(paths)
    if scheduler is not None or len(files) > 1 or isinstance(data, Source):
        raise InputError(
            "groups are read from one table, in memory",
            "Give one file or data frame and no scheduler, or run each group's files apart.",
        )
    return read_groups(files[0] if files else data, by, **reading)
