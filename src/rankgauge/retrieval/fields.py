"""Lines of fields with white space between them, a block at a time."""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from rankgauge.core.files import PathLike
from rankgauge.core.progress import stage
from rankgauge.formats.text import as_utf8, read_bytes

BLOCK_BYTES = 2**21
_SPACE, _NEWLINE = b" \n"


@dataclass(frozen=True)
class Block:
    """Whole lines of a file."""

    raw: bytes
    path: PathLike
    #: In a spreadsheet's export, what stands between the fields, which may also be quoted.
    separator: bytes | None = None

    @cached_property
    def text(self) -> bytes:
        """As UTF-8, with one space between fields and none before the first."""
        text = as_utf8(self.raw, self.path)
        if self.separator:
            text = text.replace(self.separator, b" ").replace(b'"', b"")
        return single_spaced(text)

    def has_fields(self, total: int) -> bool:
        """Whether there are just this many fields in all the lines."""
        return int(np.count_nonzero(np.frombuffer(self.text, np.uint8) <= _SPACE)) == total

    def lines(self) -> Iterator[list[str]]:
        start = 0
        while start < len(self.text):
            stop = self.text.index(b"\n", start)
            yield [field.decode() for field in self.text[start:stop].split()]
            start = stop + 1

    def table(self, columns: Mapping[str, tuple[int, Any]]) -> pl.DataFrame:
        """A row per line, with each named (position, type). What is absent or unfit is null."""
        named = {position: (name, kind) for name, (position, kind) in columns.items()}
        schema = dict(named.get(at, (str(at), pl.String)) for at in range(max(named) + 1))
        return (
            pl.scan_csv(
                # A first line of our own fixes the width, and stops any guess at compression.
                b"x " * (len(schema) - 1) + b"x\n" + self.text,
                has_header=False,
                separator=" ",
                quote_char=None,
                schema=schema,
                ignore_errors=True,
                truncate_ragged_lines=True,
            )
            .select(list(columns))
            .collect()[1:]
        )


def blocks(path: PathLike) -> Iterator[Block]:
    """The file's lines. `-` is standard input."""
    with _opened(path) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        with stage(f"Reading {os.path.basename(path)}", size) as advance:
            while text := file.read(BLOCK_BYTES) + file.readline():
                yield Block(text, path)
                advance(len(text))


def _opened(path: PathLike) -> BinaryIO:
    """A file of plain text stays on disk. Whatever needs unpacking or decoding is read whole."""
    if os.path.isfile(path) and os.access(path, os.R_OK):
        with open(path, "rb") as file:
            start = file.read(64)
        if start.isascii():
            return open(path, "rb")
    return io.BytesIO(as_utf8(read_bytes(path), path))


def single_spaced(text: bytes) -> bytes:
    """The same lines, with one space for each stretch of spaces and tabs, and none to start."""
    text = text.replace(b"\t", b" ").replace(b"\r", b"").lstrip(b" ")
    if not text.endswith(b"\n"):
        text += b"\n"
    letters = np.frombuffer(text, np.uint8)
    blank = letters <= _SPACE
    if not (blank[1:] & blank[:-1]).any():
        return text
    spare = letters == _SPACE
    spare[1:] &= spare[:-1] | (letters[:-1] == _NEWLINE)
    return bytes(letters[~spare].data)
