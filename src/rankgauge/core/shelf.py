"""Temporary storage for what is read more than once but does not fit in memory."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rankgauge.core.errors import RankgaugeError


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RankgaugeError(
            f"the temporary folder cannot hold the encoded rankings: {error.strerror or error}",
            "Free some room, or point TMPDIR at a folder that has it.",
        ) from error


class Shelf:
    """One nameless file, which the system removes however the process ends."""

    def __init__(self) -> None:
        with _explaining():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, value: Any) -> "Shelved":
        content = memoryview(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        with self._lock, _explaining():
            handle = Shelved(self, self._file.seek(0, 2), len(content))
            while content:
                content = content[self._file.write(content) :]
        return handle

    def get(self, start: int, length: int) -> Any:
        with self._lock:
            self._file.seek(start)
            content = self._file.read(length)
        return pickle.loads(content)


class Shelved(NamedTuple):
    shelf: Shelf
    start: int
    length: int

    def load(self) -> Any:
        return self.shelf.get(self.start, self.length)
