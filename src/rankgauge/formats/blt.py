"""Reading BLT ballot files: `candidates seats`, ballots that end in 0, a lone 0, and the names."""

import math
import re
from collections import Counter

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import offsets_of
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.core.tidy import EMPTY, MAX_COUNT, tidy
from rankgauge.formats.names import listed, quoted
from rankgauge.formats.preflib import distinct_names, item_number

_CUT_SHORT = "The file may be cut short: download it again."
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ONLY_QUOTED = re.compile(rf"(?:{_QUOTED.pattern}(?:\s+|$))+(?:#.*)?")


def _ballot(text: str, size: int, line: int) -> tuple[float, list[int], list[int]]:
    """The count, the codes and their places."""
    written, *tokens = re.sub(r"^\([^)]*\)", "", text).split() or [""]
    if tokens[-1:] != ["0"]:
        raise InputError("this ballot does not end in 0", _CUT_SHORT, line=line)
    try:
        count = float(written)
    except ValueError:
        count = math.nan
    if not 0 <= count <= MAX_COUNT:
        raise InputError(f"the count is {quoted(written)}", "Give a number from 0 up.", line=line)
    codes, places = [], []
    for place, token in enumerate(tokens[:-1]):
        for id_ in token.split("=") if token != "-" else ():
            if not (id_.isdecimal() and len(id_) < 10 and 0 < int(id_) <= size):
                cure = f"Use the numbers from 1 to {size}."
                raise InputError(f"candidate {quoted(id_)} is not declared", cure, line=line)
            codes.append(int(id_) - 1)
            places.append(place)
    return count, codes, places


def _names(lines: list[str], size: int, first_line: int) -> list[str]:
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
        raise InputError(problem, _CUT_SHORT, line=first_line)
    return names[:size]


def read_blt(text: bytes) -> Rankings:
    """Read UTF-8 text. Errors carry a line, and the caller adds the file."""
    lines = text.decode().split("\n")
    bare = ((n, line.partition("#")[0].strip().rstrip(",")) for n, line in enumerate(lines, 1))
    content = ((number, line) for number, line in bare if line)
    number, header = next(content, (1, ""))
    if not re.fullmatch(r"[0-9]+\s+[0-9]+", header):
        cure = "Start the file with the numbers of candidates and seats."
        raise InputError(f"{quoted(header)} is not a BLT header", cure, line=number)
    size = item_number(header.split()[0], "number of candidates", number)
    withdrawn: set[int] = set()
    counts: list[float] = []
    codes: list[int] = []
    keys: list[int] = []
    lengths = []
    for number, line in content:
        if line == "0":
            break
        if not counts and re.fullmatch(r"(-[0-9]+\s*)+", line):
            withdrawn.update(_ballot(f"1 {line.replace('-', ' ')} 0", size, number)[1])
            continue
        count, own, places = _ballot(line, size, number)
        counts.append(count)
        lengths.append(len(own))
        codes += own
        keys += places
    else:
        raise InputError("the ballots are not followed by a lone 0", _CUT_SHORT, line=number)
    names = _names(lines[number:], size, number)
    items = distinct_names({id_: name or str(id_) for id_, name in enumerate(names, 1)})
    standing = np.ones(size, np.bool_)
    standing[list(withdrawn)] = False
    table = np.where(standing, np.cumsum(standing) - 1, -1)
    sizes = np.array(lengths, np.int64)
    rows, account, used = tidy(int(standing.sum()), offsets_of(sizes), table[codes], keys, counts)
    lost = int((~used & (sizes > 0) & (np.array(counts) > 0)).sum())
    set_aside = Counter(account.set_aside) - Counter({EMPTY: lost})
    gone = [items[code] for code in sorted(withdrawn)]
    return Rankings(
        items=tuple(item for item, stands in zip(items, standing, strict=True) if stands),
        unranked="below",
        account=Account(
            account.rows_used,
            dict(set_aside + Counter({"only withdrawn candidates": lost})),
            account.repairs,
            layout="BLT",
            reading_reason="a BLT file holds ballots",
            notes=(f"Withdrawn, and left out: {listed(gone)}.",) * bool(gone),
        ),
        rows=rows,
    )
