"""The distinct values of a column, so that each is interpreted only once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.jit import kernel
from rankgauge.formats.json_tables import text_of

#: From this many cells on, numbering their hashes is quicker than polars' categories.
_MANY_CELLS = 2**16
#: Up to this many values, two 64-bit hashes are equal by chance in under one case in 10^11.
_FEW_VALUES = 2**13
_FNV_START, _FNV_PRIME = 0xCBF29CE484222325 - 2**64, 0x100000001B3


def as_text(cells: pl.Series) -> pl.Series:
    """Typed cells as they would stand in a CSV file."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.String).str.to_titlecase()
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Duration, pl.Binary):
        return pl.Series(list(map(text_of, cells.to_list())), dtype=pl.String)
    return cells.cast(pl.String)


@kernel()
def _number(hashes: Ints, buckets: Ints, seen: Ints, firsts: Ints, slots: Ints) -> int:
    """Number equal hashes alike. Return how many there are, or -1 if `seen` is too short."""
    mask, found = len(buckets) - 1, 0
    for cell in range(len(hashes)):
        value = hashes[cell]
        bucket = (value >> 20) & mask
        while buckets[bucket] >= 0 and seen[buckets[bucket]] != value:
            bucket = (bucket + 1) & mask
        if buckets[bucket] < 0:
            if found == len(seen):
                return -1
            buckets[bucket], seen[found], firsts[found] = found, value, cell
            found += 1
        slots[cell] = buckets[bucket]
    return found


def _numbered(hashes: Ints, room: int) -> tuple[Ints, Ints]:
    """The number of each hash, and where each number first occurs: nowhere, if room runs out."""
    buckets = np.full(2 << (room - 1).bit_length(), -1, np.int32)
    (seen, firsts), slots = np.empty((2, room), np.int64), np.empty(len(hashes), np.int32)
    found = _number.sized(4 * len(hashes))(hashes, buckets, seen, firsts, slots)
    return slots, firsts[: max(found, 0)]


@kernel()
def _hash_parts(text: Ints, separator: int, hashes: Ints, ends: Ints, offsets: Ints) -> None:
    """FNV-1a of each part of each row. A part ends at the separator, and a row at a zero byte."""
    value, parts, rows = _FNV_START, 0, 0
    for at in range(len(text)):
        if text[at] != separator and text[at] != 0:
            value = (value ^ text[at]) * _FNV_PRIME
            continue
        hashes[parts], ends[parts + 1] = value * _FNV_PRIME, at
        value, parts = _FNV_START, parts + 1
        if text[at] == 0:
            rows += 1
            offsets[rows] = parts


def flattened(lists: pl.Series) -> tuple[Ints, "Distinct"]:
    """Where each list starts, and the elements of all of them."""
    offsets = offsets_of(lists.list.len().fill_null(0).to_numpy())
    return offsets, Distinct.of(lists.explode(empty_as_null=False, keep_nulls=False))


def split(cells: pl.Series, separator: str) -> tuple[Ints, "Distinct"]:
    """Like `flattened`, for lists as text. Where few parts recur, none is ever copied."""
    if len(cells) >= _MANY_CELLS // 4 and len(separator.encode()) == 1:
        joined = cells.fill_null("").extend_constant("", 1).str.join("\0").cast(pl.Binary).item()
        text = np.frombuffer(joined, np.uint8)
        rows = len(text) - np.count_nonzero(text)
        if rows == len(cells):
            hashes = np.empty(rows + np.count_nonzero(text == ord(separator)), np.int64)
            ends, offsets = np.full(len(hashes) + 1, -1), np.zeros(rows + 1, np.int64)
            _hash_parts.compiled(text, ord(separator), hashes, ends, offsets)
            hashes.flags.writeable = False
            slots, firsts = _numbered(hashes, _FEW_VALUES)
            if len(firsts):
                parts = [joined[ends[first] + 1 : ends[first + 1]].decode() for first in firsts]
                return offsets, Distinct(slots, pl.Series(parts))
    return flattened(cells.str.split(separator))


@dataclass(frozen=True)
class Distinct:
    """Cell i holds `texts[slots[i]]`. A blank is the empty text."""

    slots: Ints
    texts: pl.Series

    @classmethod
    def of(cls, cells: pl.Series) -> Self:
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Null):
            cells = as_text(cells)
        if len(cells) >= _MANY_CELLS and (hashed := cls._by_hash(cells)):
            return hashed
        categories = pl.Categories.random()
        coded = as_text(cells).fill_null("").cast(pl.Categorical(categories))
        slots = coded.to_physical().cast(pl.Int32).to_numpy(writable=True)
        return cls(slots, categories.to_series())

    @classmethod
    def _by_hash(cls, cells: pl.Series) -> Self | None:
        hashes = cells.to_physical().hash().rechunk().to_numpy().view(np.int64)
        slots, firsts = _numbered(hashes, _FEW_VALUES)
        if not len(firsts):
            slots, firsts = _numbered(hashes, len(cells))
        values, found = cells.gather(firsts), len(firsts)
        if _FEW_VALUES < found < len(cells) and not values.gather(slots).equals(cells):
            return None
        return cls(slots, as_text(values).fill_null(""))

    def table(self, value: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        """For each slot, the value of its text."""
        return np.array(list(map(value, self.texts.to_list())), dtype)

    def first(self, text: str) -> int:
        """The first cell with this text."""
        return int((self.slots == self.texts.index_of(text)).argmax())
