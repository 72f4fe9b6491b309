"""A study's files, and the journal from which it resumes.

The journal is JSON Lines: a header, then a line for each finished cell and each file written. A
file is replaced or removed only while its content is still what the journal says we wrote.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rankgauge.core.errors import InputError, RankgaugeError
from rankgauge.core.files import PathLike, protect_inputs, replacing
from rankgauge.studies.result import FORMAT_VERSION

HEADER = {"format": "rankgauge-study", "version": FORMAT_VERSION}
TABLE_SUFFIXES = (".csv", ".parquet")
_ELSEWHERE = "Choose another output, or move this file away."


class Store:
    """A folder, or the name of the table, in which case the other files take its stem."""

    def __init__(self, output: PathLike, inputs: Iterable[object] = ()) -> None:
        path, self._inputs = Path(output), list(inputs)
        self._named = path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()
        self.table = path if self._named else path / "results.csv"
        self._journal = self.path("journal.jsonl")
        #: Finished cells, by key.
        self.cells: dict[str, dict[str, Any]] = {}
        self._written: dict[str, set[str]] = {}
        if self.table.parent.exists() and not self.table.parent.is_dir():
            raise InputError(
                "this is not a folder", "Name a folder, or a .csv or .parquet file.", path
            )
        with self._reporting_failure():
            if self._journal.exists():
                self._read()

    def path(self, name: str) -> Path:
        return self.table.with_name(f"{self.table.stem}-{name}" if self._named else name)

    def claim(self, names: Iterable[str]) -> None:
        """Before any work, make sure that the table and these files can be written."""
        with self._reporting_failure():
            for path in [self.table, *map(self.path, names)]:
                self._check(path)
            self.table.parent.mkdir(parents=True, exist_ok=True)
            if not self._journal.exists():
                with replacing(self._journal) as scratch:
                    scratch.write_text(json.dumps(HEADER))

    def record(self, entry: dict[str, Any]) -> None:
        # The line break comes first, to close whatever line an interruption cut short.
        with self._reporting_failure(), self._journal.open("ab", buffering=0) as journal:
            journal.write(b"\n" + json.dumps(entry).encode())

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        self._check(path)
        with replacing(path) as scratch:
            yield scratch
            self.record({"file": path.name, "sha256": _content(scratch)})

    def remove_all_but(self, current: Iterable[Path]) -> None:
        """An earlier study's charts would pass for this one's."""
        with self._reporting_failure():
            for name in self._written.keys() - {path.name for path in current}:
                path = self.table.parent / Path(name).name
                # The same table in another format is one that the user asked for by name.
                if path.stem != self.table.stem and self._is_ours(path):
                    protect_inputs(path, self._inputs)
                    path.unlink()

    def _is_ours(self, path: Path) -> bool:
        return path.is_file() and _content(path) in self._written.get(path.name, ())

    def _check(self, path: Path) -> None:
        protect_inputs(path, self._inputs)
        asked_for = self._named and path == self.table
        if os.path.lexists(path) and not asked_for and not self._is_ours(path):
            raise InputError("this file is in the way: no study left it so", _ELSEWHERE, path)

    def _read(self) -> None:
        header, *entries = map(_parsed, self._journal.read_bytes().split(b"\n"))
        if header.get("format") != HEADER["format"]:
            raise InputError("this is not the journal of a study", _ELSEWHERE, self._journal)
        if header.get("version") != FORMAT_VERSION:
            raise InputError(
                f"this journal has format version {header.get('version')}, "
                f"and this rankgauge reads version {FORMAT_VERSION}",
                _ELSEWHERE,
                self._journal,
            )
        for entry in entries:
            if entry.keys() == {"cell", "fingerprint", "figures"}:
                self.cells[entry["cell"]] = entry
            elif entry.keys() == {"file", "sha256"}:
                self._written.setdefault(entry["file"], set()).add(entry["sha256"])

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RankgaugeError(
                f"cannot hold the study: {error.strerror or error}",
                "Check that the folder is writable and has room.",
                self.table.parent,
            ) from error


def _content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}
