"""Reading PrefLib's soc, soi, toc and toi files, current and from before 2022."""

import io
import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import add

import numpy as np

from rankgauge.core import executor
from rankgauge.core.account import Account
from rankgauge.core.arrays import Ints, whole
from rankgauge.core.chunk import Chunk, concatenate
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.limits import MAX_ITEMS
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import checked_reading
from rankgauge.core.tidy import tidy
from rankgauge.formats.preflib_orders import fault_at, scan_orders
from rankgauge.formats.text import PREFLIB_TYPES

#: Our own header line. PrefLib has none that says what a left-out item means.
READING_KEY = "UNRANKED ITEMS"
BLOCK_BYTES = 2**20
_CUT_SHORT = "The file may be cut short: download it again, or correct the header."


def distinct_names(names: dict[int, str]) -> tuple[str, ...]:
    """Two alternatives with one name stay two items."""
    uses = Counter(names.values())
    items = tuple(name if uses[name] == 1 else f"{name} (#{id_})" for id_, name in names.items())
    return (
        items if len(set(items)) == len(items) else tuple(f"{n} (#{i})" for i, n in names.items())
    )


@dataclass
class Header:
    data_type: str
    #: Names by id.
    names: dict[int, str] = field(default_factory=dict)
    voters: float | None = None
    voters_line: int | None = None
    unranked: str | None = None
    #: The lines and bytes that come before the orders.
    lines: int = 0
    length: int = 0

    @cached_property
    def items(self) -> tuple[str, ...]:
        return distinct_names(self.names)

    @cached_property
    def code_of_id(self) -> Ints:
        """The last entry, -1, stands for every id past the declared ones."""
        codes = np.full(max(self.names, default=0) + 2, -1, np.int32)
        codes[list(self.names)] = np.arange(len(self.names))
        return codes


def _number(text: str, what: str, line: int) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise InputError(f"the {what} is {text.strip()[:40]!r}", "Give a number.", line=line)
    return value


def item_number(text: str, what: str, line: int) -> int:
    value = _number(text, what, line)
    if value > MAX_ITEMS:
        raise TooLargeError(
            f"the {what} is {value:,.0f}, and the limit is {MAX_ITEMS:,}",
            "Correct the header.",
            line=line,
        )
    return int(value)


def _declare(header: Header, id_text: str, name: str) -> None:
    id_ = item_number(id_text, "alternative's id", header.lines)
    if id_ in header.names:
        raise InputError(f"alternative {id_} is declared twice", "Keep one.", line=header.lines)
    header.names[id_] = name.strip() or str(id_)


def read_header(text: bytes, data_type: str) -> Header:
    """The header at the start of the text. `data_type` holds unless the header gives one."""
    header, declared, declared_line = Header(data_type), None, None
    old_format = False
    for raw in io.BytesIO(text):
        line, number = raw.decode().strip(), header.lines + 1
        if line and not line.startswith("#") and not old_format:
            if not (declared is None and line.isdigit()):
                break
            old_format, declared, declared_line = (
                True,
                item_number(line, "number of items", number),
                number,
            )
            line = ""
        header.lines, header.length = number, header.length + len(raw)
        if line.startswith("#"):
            key, _, value = line[1:].partition(":")
            key = " ".join(key.upper().split())
            if key.startswith("ALTERNATIVE NAME "):
                _declare(header, key.split()[2], value)
            elif key == "NUMBER ALTERNATIVES":
                declared, declared_line = item_number(value, "number of items", number), number
            elif key == "NUMBER VOTERS":
                header.voters, header.voters_line = (
                    _number(value, "number of voters", number),
                    number,
                )
            elif key == "DATA TYPE" and value.strip():
                header.data_type = value.strip().lower()
            elif key == READING_KEY:
                header.unranked = value.strip().lower()
        elif line and len(header.names) < (declared or 0):
            id_text, _, name = line.partition(",")
            _declare(header, id_text, name)
        elif line:
            if not re.fullmatch(r"[\d.\s]+,[\d.\s]+,[\d\s]+", line):
                raise InputError("expected `voters,total,orders` here", _CUT_SHORT, line=number)
            header.voters, header.voters_line = _number(line.split(",")[1], "total", number), number
            break
    if header.data_type not in PREFLIB_TYPES:
        raise InputError(
            f"holds {header.data_type!r} data", f"Give one of: {', '.join(PREFLIB_TYPES)}."
        )
    if not header.names and declared is not None:
        header.names = {id_: str(id_) for id_ in range(1, declared + 1)}
    if declared is not None and declared != len(header.names):
        problem = f"the header declares {declared:,} items but names {len(header.names):,}"
        raise InputError(problem, _CUT_SHORT, line=declared_line)
    return header


def read_orders(header: Header, text: bytes) -> tuple[Chunk, Account, float]:
    """Whole lines of the body as a chunk, with their account and their number of voters."""
    orders, size = scan_orders(text), len(header.names)
    codes = header.code_of_id.take(orders.ids, mode="clip")
    if len(codes) and codes.min() < 0:
        entry = int(codes.argmin())
        raise fault_at(
            text,
            orders.starts[np.searchsorted(orders.offsets, entry, "right") - 1],
            f"item {orders.ids[entry]} is not declared",
            "Declare it in the header, or correct the id.",
        )
    if header.data_type.endswith("c") and (short := np.diff(orders.offsets) < size).any():
        raise fault_at(
            text,
            orders.starts[short.argmax()],
            f"a {header.data_type} file ranks all {size:,} items on every line, and this does not",
            f"If the file is not cut short, make its type {header.data_type[:2]}i.",
        )
    chunk, account, _ = tidy(size, orders.offsets, codes, orders.keys, orders.counts)
    return chunk, account, float(orders.counts.sum())


def check_voters(header: Header, voters: float) -> None:
    if header.voters is not None and not math.isclose(voters, header.voters, rel_tol=1e-12):
        raise InputError(
            f"the header declares {whole(header.voters):,} voters, "
            f"but the orders add up to {whole(voters):,}",
            _CUT_SHORT,
            line=header.voters_line,
        )


def read_preflib(text: bytes, data_type: str = "toi") -> Rankings:
    """Read UTF-8 text. Errors carry a line, and the caller adds the file."""
    text = text if text.endswith(b"\n") else text + b"\n"
    header = read_header(text, data_type)
    if not header.names:
        ids = np.unique(scan_orders(text).ids).tolist()
        header.names = {item_number(str(id_), "item's id", 1): str(id_) for id_ in ids}
    cuts = {
        text.index(b"\n", at) + 1
        for at in range(header.length + BLOCK_BYTES, len(text), BLOCK_BYTES)
    }

    def read_block(span: tuple[int, int]) -> tuple[Chunk, Account, float]:
        try:
            return read_orders(header, text[span[0] : span[1]])
        except InputError as error:
            line = text.count(b"\n", 0, span[0]) + (error.line or 0)
            raise InputError(error.problem, error.cure, line=line) from None

    spans = pairwise([header.length, *sorted(cuts | {len(text)})])
    chunks, accounts, voters = zip(*executor.current().map(read_block, spans), strict=True)
    check_voters(header, math.fsum(voters))
    return rankings_of(header, concatenate(list(chunks)), reduce(add, accounts))


def rankings_of(header: Header, rows: Chunk, account: Account) -> Rankings:
    complete = header.data_type.endswith("c")
    reason = (
        "stated in the file" if header.unranked
        else "every ranking lists every item" if complete
        else "PrefLib files do not say"
    )  # fmt: skip
    return Rankings(
        items=header.items,
        unranked=checked_reading(header.unranked or "unseen"),
        assumed=not (complete or header.unranked),
        account=replace(account, layout=f"PrefLib {header.data_type}", reading_reason=reason),
        rows=rows,
    )
