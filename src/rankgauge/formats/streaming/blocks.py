"""Cutting text into blocks of whole rows. In CSV, a line break inside quotation marks is no end."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple, cast

import numpy as np

from rankgauge.core.errors import InputError, TooLargeError

GZIP = b"\x1f\x8b"
#: How far past a block's nominal end to look for the end of a row.
LOOKAHEAD_BYTES = 2**20
MAX_ROW_BYTES = 2**27


@contextmanager
def binary(path: str) -> Iterator[IO[bytes]]:
    """The file, unpacked as it is read if it is gzipped."""
    try:
        with open(path, "rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == GZIP else file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read: {reason}", "Check the path and the file.") from None


def _count(text: bytes, character: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(character)))


def blocks(file: IO[bytes], size: int, quoting: bool) -> Iterator[bytes]:
    """From here to the end of the file."""
    while block := file.read(size):
        lines = [file.readline(MAX_ROW_BYTES)]
        if len(lines[0]) == MAX_ROW_BYTES:
            problem = f"a line is longer than the limit of {MAX_ROW_BYTES // 2**20} MB"
            raise TooLargeError(problem, "Save the file with LF or CRLF line endings.")
        inside, room = quoting and (_count(block, b'"') + lines[0].count(b'"')) % 2, LOOKAHEAD_BYTES
        while inside and room > 0 and (line := file.readline(MAX_ROW_BYTES)):
            lines.append(line)
            inside, room = (inside + line.count(b'"')) % 2, room - len(line)
        yield b"".join([block, *lines])


class Span(NamedTuple):
    start: int
    stop: int
    first_line: int


class Probe(NamedTuple):
    """What one stretch of a file shows without knowing the stretches before it."""

    quotes: int
    lines: int
    #: Where its first row ends and after how many lines, if it starts outside quotes or inside.
    row_ends: tuple[tuple[int, int] | None, ...]


def probe(path: str, start: int, size: int, quoting: bool) -> Probe:
    with binary(path) as file:
        file.seek(start)
        text = file.read(size)
    window = np.frombuffer(text, np.uint8)[:LOOKAHEAD_BYTES]
    breaks = np.flatnonzero(window == ord("\n"))
    inside = np.searchsorted(np.flatnonzero(window == ord('"')), breaks) % 2 * quoting
    firsts = (np.flatnonzero(inside == state)[:1].tolist() for state in (0, 1))
    ends = [(start + int(breaks[at[0]]) + 1, at[0] + 1) if at else None for at in firsts]
    return Probe(_count(text, b'"') * quoting, _count(text, b"\n"), tuple(ends))


def spans(body: Span, probes: Sequence[Probe]) -> list[Span]:
    """Cut the body near the start of each stretch that was probed."""
    cuts, inside, line = [(body.start, body.first_line)], 0, body.first_line
    for number, found in enumerate(probes):
        if inside and found.row_ends[inside] is None and not found.quotes:
            inside = 0  # A stray quotation mark, as in 5" disk, opened nothing.
        if number and (end := found.row_ends[inside]) and end[0] < body.stop:
            cuts.append((end[0], line + end[1]))
        inside, line = (inside + found.quotes) % 2, line + found.lines
    stops = [start for start, _ in cuts[1:]] + [body.stop]
    return [Span(start, stop, first) for (start, first), stop in zip(cuts, stops, strict=True)]
