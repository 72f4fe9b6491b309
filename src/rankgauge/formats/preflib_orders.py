"""The body of a PrefLib file: lines such as `12: 3,{1,4},2`."""

import re
from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel
from rankgauge.core.tidy import MAX_COUNT

NEWLINE, COLON, COMMA, OPEN, CLOSE, HASH, SPACE, ZERO = b"\n:,{}# 0"
MAX_ID = 2**31 - 1


@kernel()
def _scan(
    text: Ints, starts: Ints, counts: Floats, offsets: Ints, ids: Ints, keys: Floats
) -> tuple[int, int]:
    """Return the rows found, and where the syntax fails or -1. `text` ends in a newline.

    A count that is not plain digits is left as NaN, for Python to read.
    """
    at = rows = entries = 0
    while at < len(text):
        while text[at] <= SPACE and text[at] != NEWLINE:
            at += 1
        if text[at] != NEWLINE and text[at] != HASH:
            starts[rows], count = at, 0.0
            while text[at] != COLON and text[at] != COMMA:
                if text[at] == NEWLINE:
                    return rows, at
                digit = int(text[at]) - ZERO
                count = 10 * count + digit if 0 <= digit <= 9 else np.nan
                at += 1
            counts[rows] = count if at > starts[rows] else np.nan
            key, in_group, after_item, after_comma = 0, False, False, False
            at += 1
            while text[at] != NEWLINE:
                digit = int(text[at]) - ZERO
                if 0 <= digit <= 9 and not after_item:
                    number = 0
                    while 0 <= digit <= 9 and number <= MAX_ID:
                        number, at = 10 * number + digit, at + 1
                        digit = int(text[at]) - ZERO
                    ids[entries], keys[entries] = min(number, MAX_ID), key
                    entries += 1
                    after_item, after_comma = True, False
                    continue
                if text[at] == COMMA and after_item:
                    after_item, after_comma = False, True
                    key += not in_group
                elif text[at] == OPEN and not in_group and not after_item:
                    in_group, after_comma = True, False
                elif text[at] == CLOSE and in_group and not after_comma:
                    in_group, after_item = False, True
                elif text[at] > SPACE:
                    return rows, at
                at += 1
            if in_group or after_comma:
                return rows, at
            rows += 1
            offsets[rows] = entries
        while text[at] != NEWLINE:
            at += 1
        at += 1
    return rows, -1


class Orders(NamedTuple):
    #: Where each row's line starts in the text.
    starts: Ints
    counts: Floats
    offsets: Ints
    ids: Ints
    #: Equal within a tie group. None where the text has no ties.
    keys: Floats | None


def fault_at(text: bytes, position: int, problem: str, cure: str) -> InputError:
    """An error whose line number counts from the start of this text."""
    return InputError(problem, cure, line=text.count(b"\n", 0, position) + 1)


def read_odd_counts(text: bytes, starts: Ints, counts: Floats, ending: bytes) -> None:
    """Fill in the counts that are not plain digits. `ending` is the pattern that follows one."""
    for row in np.flatnonzero(~(counts <= MAX_COUNT)).tolist():
        line = text[starts[row] : text.index(b"\n", starts[row])]
        written = re.split(ending, line)[0].decode(errors="replace")
        try:
            counts[row] = float(written)
        except ValueError:
            counts[row] = np.nan
        if not 0 <= counts[row] <= MAX_COUNT:
            problem = f"the count is {written.strip()[:40]!r}"
            raise fault_at(text, starts[row], problem, "Give the number of voters, from 0 up.")


def scan_orders(text: bytes) -> Orders:
    """Parse whole lines. The text must end in a newline."""
    view = np.frombuffer(text, np.uint8)
    lines = np.count_nonzero(view == NEWLINE)
    starts, counts, offsets = np.empty(lines, np.int64), np.empty(lines), np.zeros(lines + 1, "i8")
    ids, keys = np.empty(len(text) // 2, np.int32), np.empty(len(text) // 2)
    rows, failure = _scan.sized(2 * len(text))(view, starts, counts, offsets, ids, keys)
    if failure >= 0:
        raise fault_at(
            text,
            failure,
            "this line is cut short or is not a PrefLib order",
            "Write it as `count: 1,{2,3},4`, or download the file again.",
        )
    counts = counts[:rows]
    read_odd_counts(text, starts, counts, b":" if b":" in text else b",")
    entries = offsets[rows]
    tied = keys[:entries] if b"{" in text else None
    return Orders(starts[:rows], counts, offsets[: rows + 1], ids[:entries], tied)
