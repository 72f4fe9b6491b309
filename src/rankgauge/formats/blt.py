"""Reading BLT ballot files: `candidates seats`, ballots that end in 0, a lone 0, and the names."""

import re
from collections import Counter

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel
from rankgauge.core.rankings import Rankings
from rankgauge.core.tidy import EMPTY, tidy
from rankgauge.formats.names import listed, quoted
from rankgauge.formats.preflib import distinct_names, item_number
from rankgauge.formats.preflib_orders import fault_at, read_odd_counts

NEWLINE, SPACE, ZERO, SKIPPED, EQUALS = b"\n 0-="
_REST = rb"[ \t,\r]*+(?:#.*+)?\n"
_SKIPPED_LINES = re.compile(rb"(?:%b)*" % _REST)
_HEADER = re.compile(rb"[ \t]*(\d+)[ \t]+\d+" + _REST)
_WITHDRAWN = re.compile(rb"(?:(?:%b)*+(?:[ \t]*-\d{1,9})+%b)+" % (_REST, _REST))
_END = re.compile(rb"\n[ \t]*0" + _REST)
_CUT_SHORT = "The file may be cut short: download it again."
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ONLY_QUOTED = re.compile(rf"(?:{_QUOTED.pattern}(?:\s+|$))+(?:#.*)?")


@kernel()
def _scan(
    text: Ints, size: int, starts: Ints, counts: Floats, offsets: Ints, codes: Ints, tied: Bools
) -> tuple[int, int]:
    """Return the ballots found, and where one is wrong or -1. `text` ends in a newline.

    A count that is not plain digits is left as NaN, for Python to read.
    """
    at = rows = entries = 0
    while at < len(text):
        if text[at] <= SPACE:
            at += 1
            continue
        starts[rows], count = at, 0.0
        while text[at] > SPACE:
            digit = int(text[at]) - ZERO
            count = 10 * count + digit if 0 <= digit <= 9 else np.nan
            at += 1
        counts[rows], closed = count, False
        while text[at] != NEWLINE:
            if text[at] <= SPACE or text[at] == SKIPPED or text[at] == EQUALS:
                at += 1
                continue
            begin, number = at, 0
            while ZERO <= text[at] <= ZERO + 9 and number <= size:
                number, at = 10 * number + int(text[at]) - ZERO, at + 1
            if closed or at == begin or number > size:
                return rows, begin
            closed = number == 0
            if not closed:
                codes[entries], tied[entries] = number - 1, text[begin - 1] == EQUALS
                entries += 1
        if not closed:
            return rows, at
        rows += 1
        offsets[rows] = entries
    return rows, -1


def _ballots(body: bytes, size: int) -> tuple[Floats, Ints, Ints, Floats | None]:
    """Counts, offsets, codes and keys. An error's line counts from the start of the body."""
    if b"#" in body or b"(" in body or b"," in body:
        body = re.sub(rb"(?m)#.*|^[ \t]*\([^)\n]*\)|,+\r?$", b"", body)
    view = np.frombuffer(body, np.uint8)
    lines = np.count_nonzero(view == NEWLINE)
    starts, counts, offsets = np.empty(lines, np.int64), np.empty(lines), np.zeros(lines + 1, "i8")
    codes, tied = np.empty(len(body) // 2, np.int32), np.empty(len(body) // 2, np.bool_)
    rows, failure = _scan.sized(2 * len(body))(view, size, starts, counts, offsets, codes, tied)
    if failure >= 0:
        token = body[failure : failure + 40].partition(b"\n")[0].split()
        if not token:
            raise fault_at(body, failure, "this ballot does not end in 0", _CUT_SHORT)
        problem = f"candidate {quoted(token[0].decode(errors='replace'))} is not declared"
        raise fault_at(body, failure, problem, f"Use the numbers from 1 to {size}, and end in 0.")
    read_odd_counts(body, starts, counts[:rows], rb"\s")
    keys = np.cumsum(~tied[: offsets[rows]], dtype=np.float64) if b"=" in body else None
    return counts[:rows], offsets[: rows + 1], codes[: offsets[rows]], keys


def _names(lines: list[str], size: int) -> list[str]:
    """The names stand by position, whatever they look like. A title may follow."""
    filled = [line.strip() for line in lines if line.strip()]
    if any(line.startswith('"') for line in filled[:2]) and len(filled) > size + 1:
        filled = [line for line in filled if not line.startswith("#")]
    names = []
    for line in filled:
        several = len(filled) < size and _ONLY_QUOTED.fullmatch(line)
        one = re.fullmatch(rf"{_QUOTED.pattern}\s*(?:#.*|,*)", line)
        if several or one:
            found = [one[1]] if one else _QUOTED.findall(line)
            names += [name.replace('""', '"').strip() for name in found]
        else:
            names.append(line)
    if len(names) < size:
        problem = f"the header declares {size:,} candidates, but {len(names):,} are named"
        raise InputError(problem, _CUT_SHORT)
    return names[:size]


def read_blt(text: bytes) -> Rankings:
    """Read UTF-8 text. Errors carry a line, and the caller adds the file."""
    text += b"" if text.endswith(b"\n") else b"\n"
    start = _SKIPPED_LINES.match(text).end()  # type: ignore[union-attr]
    if not (header := _HEADER.match(text, start)):
        cure = "Start the file with the numbers of candidates and seats."
        raise fault_at(text, start, "this is not a BLT header", cure)
    size = item_number(header[1].decode(), "number of candidates", text.count(b"\n", 0, start) + 1)
    gone = _WITHDRAWN.match(text, header.end())
    start = gone.end() if gone else header.end()
    withdrawn = (
        {int(id_) - 1 for id_ in re.findall(rb"(?m)#.*|-(\d+)", gone[0]) if id_} if gone else set()
    )
    if not all(0 <= code < size for code in withdrawn):
        raise fault_at(
            text, start - 1, "a withdrawn candidate is not declared", "Correct the number."
        )
    if not (end := _END.search(text, start - 1)):
        raise fault_at(text, len(text) - 1, "the ballots are not followed by a lone 0", _CUT_SHORT)
    try:
        names = _names(text[end.end() :].decode().split("\n"), size)
    except InputError as error:
        raise fault_at(text, len(text) - 1, error.problem, error.cure) from None
    try:
        counts, offsets, codes, keys = _ballots(text[start : end.start() + 1], size)
    except InputError as error:
        line = text.count(b"\n", 0, start) + (error.line or 0)
        raise InputError(error.problem, error.cure, line=line) from None
    items = distinct_names({id_: name or str(id_) for id_, name in enumerate(names, 1)})
    standing = np.ones(size, np.bool_)
    standing[list(withdrawn)] = False
    if withdrawn:
        codes = np.where(standing, np.cumsum(standing) - 1, -1)[codes]
    rows, account, used = tidy(int(standing.sum()), offsets, codes, keys, counts)
    lost = int((~used & (np.diff(offsets) > 0) & (counts > 0)).sum()) if withdrawn else 0
    set_aside = Counter(account.set_aside) - Counter({EMPTY: lost})
    left = [items[code] for code in sorted(withdrawn)]
    return Rankings(
        items=tuple(item for item, stands in zip(items, standing, strict=True) if stands),
        unranked="below",
        account=Account(
            account.rows_used,
            dict(set_aside + Counter({"only withdrawn candidates": lost})),
            account.repairs,
            layout="BLT",
            reading_reason="a BLT file holds ballots",
            notes=(f"Withdrawn, and left out: {listed(left)}.",) * bool(left),
        ),
        rows=rows,
    )
