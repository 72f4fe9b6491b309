"""Documents and queries, from files, folders or Python's own containers."""

import mimetypes
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import quote

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.formats.text import decode, read_bytes, suffix_of
from rankgauge.retrieval.search import layouts
from rankgauge.retrieval.search.storage import FILE_NAME

#: A path; texts by id; or texts, (id, text) pairs or records, in a list or a data frame.
Texts: TypeAlias = PathLike | Mapping[Any, Any] | Iterable[Any]
_Placed: TypeAlias = tuple[Any, str, PathLike | None, int | None]

MAX_FILE_BYTES = 4 * 2**30


class Reader:
    """Yields (id, text) once, with distinct ids. Afterwards it knows what it read and skipped."""

    def __init__(self, source: Texts, kind: str, fields: str | Sequence[str] | None = None) -> None:
        self._source, self._kind = source, kind
        named = fields.replace(",", " ").split() if isinstance(fields, str) else fields
        self._pick = layouts.Picker(named)
        self.notes: list[str] = []
        self.files: list[PathLike] = []
        self.skipped: list[str] = []

    def __iter__(self) -> Iterator[tuple[str, str]]:
        source, kind = self._source, self._kind
        path = source if isinstance(source, str | os.PathLike) else None
        seen: set[str] = set()
        for given, text, file, line in self._python() if path is None else self._path(path):
            name = given.strip() if type(given) is str and given.isascii() else _id_of(given)
            if not name:
                raise InputError(
                    f"a {kind} has no usable id", "Give it a name or a number.", file, line
                )
            if name in seen:
                cure = f"Give each {kind} an id of its own."
                raise InputError(f"the {kind} id {name!r} stands twice", cure, file, line)
            seen.add(name)
            yield name, text
        if not seen:
            raise InputError(
                f"there is no {kind}", "Give at least one, with an id and a text.", path
            )
        if unmet := self._pick.unmet:
            cure = "Check its spelling, or leave it out."
            raise InputError(f"no {kind} has the field {unmet[0]!r}", cure, path)

    def _python(self) -> Iterator[_Placed]:
        source: Any = self._source
        if hasattr(source, "columns"):
            source = source.to_dicts() if hasattr(source, "to_dicts") else source.to_dict("records")
        if hasattr(source, "items"):
            for name, text in source.items():
                if self._pick.fields and isinstance(text, Mapping):
                    self._pick.meet(text)
                    text = [text.get(field) for field in self._pick.fields]
                yield name, text if type(text) is str else layouts.text_of(text), None, None
            return
        if not isinstance(source, Iterable):
            raise InputError(f"{source!r} holds no {self._kind}", "Give a path, a dict or a list.")
        for position, entry in enumerate(source):
            if isinstance(entry, str):
                yield str(position), entry, None, None
            elif isinstance(entry, os.PathLike):
                yield from self._path(entry)
            elif isinstance(entry, Mapping):
                yield *self._pick(entry), None, None
            elif isinstance(entry, tuple | list) and len(entry) == 2:
                yield entry[0], layouts.text_of(entry[1]), None, None
            else:
                raise InputError(
                    f"the entry at {position} is no {self._kind}",
                    "Give a text, an (id, text) pair or a dict with an id and a text.",
                )

    def _path(self, path: PathLike) -> Iterator[_Placed]:
        if not os.path.isdir(path):
            yield from self._records(decode(self._read(path), path), path)
            return
        for file in _walk(Path(path)):
            name = os.fsencode(file.relative_to(path).as_posix()).decode(errors="backslashreplace")
            raw = self._read(file) if _may_be_text(file) else b"\0"
            if b"\0" in raw[:4096] and not raw.startswith((b"\xff\xfe", b"\xfe\xff")):
                self.skipped.append(name)
                continue
            text, suffix = decode(raw, file), suffix_of(file)
            if suffix in ("jsonl", "ndjson", "tsv") or layouts.is_sgml(text):
                yield from self._records(text, file)
                continue
            if suffix in ("html", "htm", "xml"):
                text = layouts.without_markup(text)
            # A run file separates its columns by spaces.
            yield re.sub(r"\s", lambda space: quote(space[0]), name), text, file, None

    def _read(self, path: PathLike) -> bytes:
        if os.path.isfile(path) and os.path.getsize(path) > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES / 2**30:.0f} GB"
            raise InputError(f"this file is larger than {limit}", "Split it up.", path)
        self.files.append(path)
        return read_bytes(path)

    def _records(self, text: str, path: PathLike) -> Iterator[_Placed]:
        for name, body, line in layouts.records(text, path, self._pick, self.notes):
            yield name, body, path, line


def _id_of(value: Any) -> str:
    if isinstance(value, list | dict):
        return ""
    return layouts.text_of(value).encode(errors="backslashreplace").decode().strip()


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot be read: {error.strerror}", "Check the folder.", error.filename)

    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and name != FILE_NAME:
                yield Path(parent, name)


def _may_be_text(file: Path) -> bool:
    kind = mimetypes.guess_type(file)[0] or ""
    return file.is_file() and not kind.startswith(("image/", "audio/", "video/", "application/pdf"))
