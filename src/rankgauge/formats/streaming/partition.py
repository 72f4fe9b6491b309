"""One file of a streamed input: how to read it, and the pieces that workers can read apart."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from rankgauge.core.errors import InputError
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.preflib import read_header
from rankgauge.formats.streaming.blocks import GZIP, Span, binary, blocks
from rankgauge.formats.text import (
    BALLOT_KINDS,
    PREFLIB_TYPES,
    as_utf8,
    binary_kind,
    load,
    text_kind,
)

TABLE_BLOCK_BYTES = 2**24
BALLOT_BLOCK_BYTES = 2**20
HEAD_BYTES = 2**22


@dataclass(frozen=True)
class Partition:
    path: str
    #: Its position among the files.
    number: int
    kind: str = ""
    #: In one piece; by ranges of bytes or of rows; or from start to end, as it unpacks.
    access: Literal["whole", "bytes", "rows", "unpacking"] = "whole"
    #: A table's `Plan` or a PrefLib `Header`. None for ballots that are read whole.
    guide: Any = None
    #: The rows after the header, in bytes of text or in rows of Parquet.
    body: Span | None = None
    #: How many of those make a piece.
    step: int = 0

    @property
    def ballots(self) -> bool:
        return self.kind in BALLOT_KINDS

    def texts(self, span: Span) -> Iterator[tuple[bytes, int]]:
        """Blocks of whole rows as UTF-8, each with its first line."""
        with binary(self.path) as file:
            file.seek(span.start)
            if self.access == "bytes":
                yield as_utf8(file.read(span.stop - span.start)), span.first_line
                return
            line = span.first_line
            for block in blocks(file, self.step, self.kind == "csv"):
                yield as_utf8(block), line
                line += block.count(b"\n")


#: A file and a part of its body, or None for all of it.
Piece = tuple[Partition, Span | None]


def _head(path: str, size: int) -> tuple[bytes, bool]:
    """The first rows, and whether they are all."""
    with binary(path) as file:
        return next(blocks(file, size, True), b""), not file.read(1)


def survey(file: Partition, options: ReadOptions, model: Partition | None) -> Partition:
    """Look at the start of a file. One with the model's header is read in the same way."""
    raw, complete = _head(file.path, HEAD_BYTES)
    with open(file.path, "rb") as stored:
        packed = stored.read(2) == GZIP
    if binary_kind(raw) == "parquet" and not packed:
        text, file = b"", replace(file, kind="parquet", access="rows")
    else:
        # Text in UTF-16 has zero bytes, and cannot be cut at the byte of a line break.
        cuttable = not (complete or binary_kind(raw) or b"\0" in raw)
        kind = text_kind(text := as_utf8(raw), file.path) if cuttable else None
        if kind in ("csv", "jsonl", *PREFLIB_TYPES):
            file = replace(file, kind=kind, access="unpacking" if packed else "bytes")
        else:
            text, kind = load(file.path)
            file = replace(file, kind=kind)
    if model and model.ballots != file.ballots:
        raise InputError(f"is not of the same kind as {model.path}", "Read the two apart.")
    if not file.ballots:
        from rankgauge.formats.streaming.table_pieces import planned

        file = planned(file, text, options, model)
        return file if file.access == "rows" else _with_body(file, TABLE_BLOCK_BYTES)
    if file.access == "whole":
        return file
    while text[text.rfind(b"\n", 0, -1) + 1 :].startswith(b"#") and not complete:
        raw, complete = _head(file.path, 4 * len(raw))
        text = as_utf8(raw)
    header = read_header(text, file.kind)
    if not header.names:
        return replace(file, access="whole")
    return _with_body(replace(file, guide=header), BALLOT_BLOCK_BYTES)


def _with_body(file: Partition, step: int) -> Partition:
    if file.access == "whole":
        return file
    skipped = file.guide.lines if file.ballots else file.guide.first_line - 1
    with binary(file.path) as text:
        start = sum(len(text.readline()) for _ in range(skipped))
    return replace(file, body=Span(start, os.path.getsize(file.path), skipped + 1), step=step)
