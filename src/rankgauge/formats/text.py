"""From a file to its bytes, and from bytes to text."""

import gzip
import sys
import zlib
from pathlib import Path

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike


def read_bytes(path: PathLike) -> bytes:
    """The content of a file, unpacked if its name ends in .gz. `-` is standard input."""
    try:
        raw = sys.stdin.buffer.read() if str(path) == "-" else Path(path).read_bytes()
        return gzip.decompress(raw) if str(path).lower().endswith(".gz") else raw
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(
            f"cannot be read: {reason}", "Check the path and the file.", path
        ) from None


def decode(raw: bytes, path: PathLike) -> str:
    from charset_normalizer import from_bytes

    match = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise InputError("is not text", "Save it as UTF-8.", path)
    return str(match)
