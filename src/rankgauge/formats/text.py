"""From a file to its bytes, and from bytes to text."""

import gzip
import io
import re
import sys
import zlib
from pathlib import Path

from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.files import PathLike

#: The most that a packed file may unpack to in memory, and how many times its own size.
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_PACKING = 500
#: Up to here, any packing passes.
SMALL_UNPACKED_BYTES = 2**26
PREFLIB_TYPES = ("soc", "soi", "toc", "toi")
BALLOT_KINDS = ("blt", *PREFLIB_TYPES)
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_SUFFIXES = {"ndjson": "jsonl", "tsv": "csv"} | {
    kind: kind for kind in ("csv", "jsonl", "blt", *PREFLIB_TYPES)
}
_OPENINGS = {
    "toi": rb"(#.*\n)*# *(NUMBER ALTERNATIVES|ALTERNATIVE NAME)|\d+\r?\n[01],.*\n[12],",
    "blt": rb"(#.*\n\s*)*\d+ +\d+\s*(#.*)?\n((-\d+ *)+\s*\n)?.* 0\s*(#.*)?\n",
    "jsonl": rb"[\[{].*[\]}]\s*\n[\[{]",
    "json": rb'\[\s*[\[{"\]]|\{\s*"',
}


def suffix_of(path: PathLike) -> str:
    """The format that a name ends in, in lower case and without a last `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix[1:]


def check_unpacked(unpacked: int, packed: int, path: PathLike | None = None) -> None:
    if unpacked > min(MAX_UNPACKED_BYTES, max(SMALL_UNPACKED_BYTES, MAX_PACKING * packed)):
        raise TooLargeError(
            f"unpacks to more than the limit, which is {MAX_UNPACKED_BYTES // 2**30} GB "
            f"or {MAX_PACKING} times its size",
            "Unpack it yourself, or save it as plain CSV.",
            path,
        )


def _unpacked(raw: bytes, path: PathLike) -> bytes:
    packed, content = io.BytesIO(raw), io.BytesIO()
    with gzip.open(packed) as file:
        while block := file.read(2**22):
            content.write(block)
            check_unpacked(content.tell(), packed.tell(), path)
    return content.getvalue()


def read_bytes(path: PathLike) -> bytes:
    """The content of a file, unpacked if it is gzipped. `-` is standard input."""
    try:
        raw = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
        return _unpacked(raw, path) if raw.startswith(b"\x1f\x8b") else raw
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot be read: {reason}", "Check the path and the file.", path
        ) from None


def decode(raw: bytes, path: PathLike | None) -> str:
    from charset_normalizer import from_bytes

    # With next to nothing to judge by, the first encoding that fits wins. A larger sample made
    # short UTF-8 files pass for cp1252.
    match = from_bytes(
        raw,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError("is not text", "Save it as UTF-8.", path)
    return str(match)


def as_utf8(raw: bytes, path: PathLike | None = None) -> bytes:
    """The text as UTF-8 without a byte order mark, its lines ending in LF or CRLF."""
    text = raw if raw.isascii() else decode(raw, path).encode()
    if b"\0" in text[:4096]:
        raise InputError("is not text: it holds zero bytes", "Save it as UTF-8.", path)
    start = text[: 2**16]
    return text.replace(b"\r", b"\n") if start.count(b"\r") > 2 * start.count(b"\n") else text


def binary_kind(raw: bytes) -> str | None:
    return _SIGNATURES.get(raw[:4])


def text_kind(text: bytes, path: PathLike) -> str:
    """By the file's name, or else by how it starts."""
    if (suffix := suffix_of(path)) in _SUFFIXES:
        return _SUFFIXES[suffix]
    start = text[: 2**16].lstrip()
    shown = (kind for kind, opening in _OPENINGS.items() if re.match(opening, start))
    return next(shown, "json" if suffix == "json" else "csv")


def load(path: PathLike) -> tuple[bytes, str]:
    """A file's content, as UTF-8 if it is text, and its kind.

    The kind is `csv`, `xlsx`, `parquet`, `json`, `jsonl`, `blt` or one of PrefLib's types.
    """
    raw, suffix = read_bytes(path), suffix_of(path)
    if kind := binary_kind(raw):
        return raw, kind
    text = as_utf8(raw, path)
    if text.startswith(b"```"):  # Pasted with its code fence.
        text = re.sub(rb"(?m)^```\w*", b"", text)
    if text.startswith(b"|"):  # The rule under the header of a Markdown table.
        text = re.sub(rb"\A(.*\n)\|[ :|-]*-[ :|-]*(?=\r?\n)", rb"\1", text)
    if not re.search(rb"\S", text):
        raise InputError("is empty", "Export or download it again.", path)
    if suffix in ("xlsx", "parquet"):
        raise InputError(f"is text, not {suffix}", "Give it its right suffix, such as .csv.", path)
    return text, text_kind(text, path)
