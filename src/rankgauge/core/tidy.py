"""From raw entries to a chunk: sort each row, close gaps, drop repeats and empty rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rankgauge.core.account import Account
from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel

EMPTY = "empty"
ZERO_COUNT = "count of 0"
REPEAT = "repeated item"
#: Whole numbers up to here are exact in floating point.
MAX_COUNT = 2.0**53


@kernel()
def _sort_rows(offsets: Ints, codes: Ints, keys: Floats) -> None:
    """Shell sort, in place: unlike numba's own sort, it compiles in a moment."""
    for row in range(len(offsets) - 1):
        start, stop = offsets[row], offsets[row + 1]
        gap = 1
        while gap * 9 < stop - start:
            gap = 3 * gap + 1
        while gap > 0:
            for entry in range(start + gap, stop):
                code, key, hole = codes[entry], keys[entry], entry
                while hole - gap >= start and keys[hole - gap] > key:
                    codes[hole], keys[hole] = codes[hole - gap], keys[hole - gap]
                    hole -= gap
                codes[hole], keys[hole] = code, key
            gap //= 3


@kernel()
def _close_up(
    offsets: Ints, codes: Ints, keys: Floats, counts: Floats,
    last_row: Ints, places: Ints, ends: Ints,
) -> int:  # fmt: skip
    """Move the entries worth keeping to the front of `codes`. Return the rows with a repeat."""
    kept = repeats = 0
    keyed = len(keys) > 0
    for row in range(len(counts)):
        first, place, key, repeated = kept, 0, -np.inf, False
        stop = offsets[row + 1] if counts[row] > 0 else 0
        # Unsigned indices spare the loop its checks for negative ones.
        for entry in range(np.uint64(offsets[row]), np.uint64(stop)):
            code = codes[entry]
            if code < 0:
                continue
            if last_row[np.uint32(code)] == row:
                repeated = True
                continue
            last_row[np.uint32(code)] = row
            if not keyed:
                place = kept - first
            elif keys[entry] != key:
                place, key = kept - first, keys[entry]
            codes[np.uint64(kept)], places[np.uint64(kept)] = code, place
            kept += 1
        ends[row + 1] = kept
        repeats += repeated
    return repeats


def checked_counts(counts: ArrayLike | None, rows: int) -> Floats:
    if counts is None:
        return np.ones(rows)
    try:
        values = np.array(counts, np.float64)
    except (TypeError, ValueError):
        raise InputError("counts must be numbers", "Give one number for each ranking.") from None
    if values.shape != (rows,):
        raise InputError(f"{values.size} counts for {rows} rankings", "Give one for each ranking.")
    wrong = np.flatnonzero(~((values >= 0) & (values <= MAX_COUNT)))
    if len(wrong):
        raise InputError(
            f"ranking {wrong[0] + 1} has the count {values[wrong[0]]:g}",
            f"Give counts from 0 to {MAX_COUNT:.0e}.",
        )
    return values


def tidy(
    size: int,
    offsets: ArrayLike,
    codes: ArrayLike,
    keys: ArrayLike | None = None,
    counts: ArrayLike | None = None,
    clusters: Ints | None = None,
) -> tuple[Chunk, Account, Bools]:
    """Return a chunk, its account and which rows it kept. The arguments are left as they were.

    A negative code is a blank. A lower key is better and equal keys tie; without keys, each row is
    already best first. A repeated item keeps its best place.
    """
    starts: Ints = np.require(offsets, np.int64, ["C", "W"])
    given: Any = np.asarray(codes)
    if starts[0] != 0 or starts[-1] != len(given) or (starts[1:] < starts[:-1]).any():
        raise InputError("the offsets do not fit the codes", "Let them rise from 0 to len(codes).")
    if len(given) and given.max() >= size:
        raise InputError(f"item code {given.max()} is not one of the {size} items", "Declare it.")
    wraps = given.itemsize > 4 and given.min(initial=0) < -(2**31)
    listed = np.array(np.maximum(given, -1) if wraps else given, np.int32)
    weights = checked_counts(counts, len(starts) - 1)
    order = np.empty(0) if keys is None else np.array(keys, np.float64)
    if keys is not None:
        if order.shape != listed.shape:
            raise InputError(f"{order.size} ranks for {listed.size} entries", "Give one for each.")
        if (blank := np.isnan(order)).any():
            listed[blank], order[blank] = -1, np.inf
        if not _is_sorted(starts, order):
            _sort_rows.sized(3 * len(listed))(starts, listed, order)
    places, ends = np.empty(len(listed), np.int32), np.zeros(len(starts), np.int64)
    repeats = _close_up.sized(len(listed))(
        starts, listed, order, weights, np.full(size, -1), places, ends
    )
    used = ends[1:] > ends[:-1]
    rows_used, uncounted = int(np.count_nonzero(used)), int(np.count_nonzero(weights == 0))
    set_aside = {EMPTY: len(used) - rows_used - uncounted, ZERO_COUNT: uncounted}
    if rows_used < len(used):
        ends, weights = np.append(0, ends[1:][used]), weights[used]
        clusters = None if clusters is None else clusters[used]
    account = Account(
        rows_used,
        {reason: rows for reason, rows in set_aside.items() if rows},
        {REPEAT: int(repeats)} if repeats else {},
    )
    return (
        Chunk(size, ends, listed[: ends[-1]], places[: ends[-1]], weights, clusters),
        account,
        used,
    )


def _is_sorted(offsets: Ints, keys: Floats) -> bool:
    falls = np.zeros(len(keys) + 1, np.bool_)
    np.less(keys[1:], keys[:-1], out=falls[1:-1])
    falls[offsets] = False
    return not falls.any()
