"""Which files an input names, and whether they are worth streaming."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from rankgauge.core.errors import InputError
from rankgauge.formats.text import PREFLIB_TYPES, suffix_of

#: Files from this size on are streamed. Packed ones hold about eight times as much.
LARGE_BYTES = 2**24
_IN_ONE_PIECE = ("xlsx", "json", "blt")
_PARTITIONS = ("csv", "tsv", "parquet", "jsonl", "ndjson", *PREFLIB_TYPES, *_IN_ONE_PIECE)


def _is_pattern(path: str) -> bool:
    return not os.path.exists(path) and any(wildcard in path for wildcard in "*?[")


def worth_streaming(paths: Sequence[str]) -> bool:
    if len(paths) != 1:
        return bool(paths)
    (path,) = paths
    if not os.path.isfile(path):
        return os.path.isdir(path) or _is_pattern(path)
    packed = path.lower().endswith((".gz", ".parquet"))
    large = os.path.getsize(path) * (8 if packed else 1) >= LARGE_BYTES
    return large and suffix_of(path) not in _IN_ONE_PIECE


def _in_folder(folder: str) -> list[str]:
    """Writers keep their own records, and unfinished parts, under names that start with _ or ."""
    found = (path for path in Path(folder).rglob("*") if suffix_of(path) in _PARTITIONS)
    return sorted(
        str(path)
        for path in found
        if not path.is_dir() and not any(part[0] in "._" for part in path.relative_to(folder).parts)
    )


def expanded(paths: Sequence[str]) -> list[str]:
    """The files in these folders, globs and paths. One that is named twice counts once."""
    files: dict[str, str] = {}
    for path in paths:
        matches = sorted(glob.glob(path, recursive=True)) if _is_pattern(path) else [path]
        found = [
            f for match in matches for f in (_in_folder(match) if os.path.isdir(match) else [match])
        ]
        if not found:
            cure = f"Partitions end in one of: {', '.join(_PARTITIONS)}."
            raise InputError("holds or matches no file of rankings", cure, path)
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())
