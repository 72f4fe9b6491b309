"""An index on disk: a folder with one file, so that saving is one rename and deletes nothing."""

import json
import mmap
import os
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import Stemmer

from rankgauge.core.errors import InputError, RankgaugeError
from rankgauge.core.files import PathLike, replacing
from rankgauge.retrieval.search.analysis import Analyser
from rankgauge.retrieval.search.index import Index, Postings

FILE_NAME = "index.rankgauge"
MAGIC = b"rankgauge index\n"
VERSION = 1
#: The magic, the version, the CRC-32 of all that follows, and the bytes in each of the sections.
HEADER = struct.Struct("<16sII7Q")
CHECKED_FROM = 24
ARRAY_TYPES = ("<i8", "<i4", "<i4", "<i4")
CHECK_BYTES = 2**20
REBUILD = "Build it again with `rankgauge index`."


def saved_file(path: PathLike) -> Path | None:
    """The index file, if this path is one or is the folder of one."""
    file = Path(path) if Path(path).name == FILE_NAME else Path(path) / FILE_NAME
    return file if os.path.lexists(file) else None


def check_destination(folder: PathLike) -> None:
    """Refuse any place but a new folder, an empty one or an index."""
    if not os.path.lexists(folder):
        return
    try:
        # A save that was killed leaves a hidden scratch file.
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
        if not names or names == [FILE_NAME]:
            return
        with open(Path(folder) / FILE_NAME, "rb") as file:
            if file.read(len(MAGIC)) == MAGIC:
                return
    except OSError:
        pass
    raise InputError("this exists and is not an index", "Name a new or empty folder.", folder)


def save(index: Index, folder: PathLike) -> None:
    check_destination(folder)
    analyser, postings = index.analyser, index.postings
    settings = {
        "language": analyser.language,
        "stop_words": sorted(analyser.stop_words),
        "stem": analyser.stem,
        "stemmer": Stemmer.version(),
    }
    texts = settings, index.ids.to_list(), index.vocabulary
    arrays = postings.offsets, postings.documents, postings.counts, index.lengths
    sections: list[Any] = [
        *(np.asarray(a, kind).view(np.uint8) for a, kind in zip(arrays, ARRAY_TYPES, strict=True)),
        *(json.dumps(text, ensure_ascii=False).encode() for text in texts),
    ]
    sizes = [len(section) for section in sections]
    checksum = zlib.crc32(HEADER.pack(MAGIC, VERSION, 0, *sizes)[CHECKED_FROM:])
    for section in sections:
        checksum = zlib.crc32(section, checksum)
    is_new = not os.path.exists(folder)
    try:
        os.makedirs(folder, exist_ok=True)
        with replacing(Path(folder) / FILE_NAME) as scratch, open(scratch, "wb") as file:
            file.writelines([HEADER.pack(MAGIC, VERSION, checksum, *sizes), *sections])
    except OSError as error:
        raise RankgaugeError(
            f"cannot be made: {error.strerror}", "Choose a place that is writable.", folder
        ) from None
    finally:
        if is_new:
            with suppress(OSError):
                os.rmdir(folder)  # Succeeds only if the save failed, and left it empty.


def load(path: Path) -> Index:
    """Map an index file into memory, after checking every byte of it."""
    try:
        with open(path, "rb") as file:
            magic, version, expected, *sizes = HEADER.unpack(file.read(HEADER.size))
            if magic != MAGIC:
                raise ValueError
            if version != VERSION:
                problem = f"this index has format {version}, and this rankgauge reads {VERSION}"
                raise InputError(problem, REBUILD, path)
            file.seek(CHECKED_FROM)
            checksum = 0
            while block := file.read(CHECK_BYTES):
                checksum = zlib.crc32(block, checksum)
            if checksum != expected or file.tell() != HEADER.size + sum(sizes):
                raise ValueError
            return _assemble(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), sizes)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check the file.", path) from None
    except (ValueError, KeyError, TypeError, struct.error):
        raise InputError("this index is damaged", REBUILD, path) from None


def _assemble(mapped: mmap.mmap, sizes: list[int]) -> Index:
    sections = np.split(np.frombuffer(mapped, np.uint8, offset=HEADER.size), np.cumsum(sizes[:-1]))
    offsets, documents, counts, lengths = map(np.ndarray.view, sections, ARRAY_TYPES)
    settings, ids, vocabulary = (json.loads(text.tobytes()) for text in sections[4:])
    if (
        len(offsets) != len(vocabulary) + 1
        or not 0 < len(lengths) == len(ids)
        or not offsets[-1] == len(documents) == len(counts)
        or (np.diff(offsets, prepend=0) < 0).any()
        or documents.view("<u4").max(initial=0) >= len(ids)
    ):
        raise ValueError
    analyser = Analyser.of(settings["language"], settings["stop_words"], settings["stem"])
    notes: tuple[str, ...] = ()
    if analyser.stem and settings["stemmer"] != Stemmer.version():
        notes = (f"Another version of the stemmer made this index: words may be missed. {REBUILD}",)
    postings = Postings(offsets, documents, counts, len(ids))
    return Index(
        pl.Series("document", ids, pl.String), vocabulary, postings, lengths, analyser, notes
    )
