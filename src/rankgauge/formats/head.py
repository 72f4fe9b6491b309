"""The head of a table: where its header is, and what its columns look like."""

import csv
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile, zip_longest
from statistics import median

from rankgauge.core.errors import InputError
from rankgauge.formats.names import MISSING, folded, listed, mark, quoted, vocabulary, words
from rankgauge.formats.numbers import LABEL, is_only_a_rank, is_plain_rank, parse_number, parse_rank
from rankgauge.formats.options import Names
from rankgauge.formats.ovals import stacked_header

MOST_TITLE_ROWS = 30
_BOOKKEEPING = vocabulary(
    "id uuid guid timestamp tstamp precinct email mail ip index idx date datetime unnamed rownames "
    "respondent responseid respondentid voterid ballotid userid tabulator batch utc"
)
#: The option is in the last brackets, which may hold brackets themselves, or after a dash.
_OPTION = re.compile(r"(.*?)\[((?:[^\[\]]|\[[^\[\]]*\])+|[^\[]+|[^\]]+)\]|(.+)\s-\s(.+)", re.DOTALL)


def _parsed(parse: Callable[[str], float], text: str) -> float | None:
    try:
        return parse(text)
    except ValueError:
        return None


@dataclass(frozen=True, eq=False)
class Column:
    index: int
    name: str
    cells: Sequence[str]
    #: Where the header has two parts, as in `Question [Option]`. Otherwise `label` is the name.
    question: str | None
    label: str
    #: Whether the header marks it as one of a question's columns beyond doubt.
    in_grid: bool = False
    #: The question in words, where a second header has them and `question` is only its code.
    wording: str = ""

    @cached_property
    def words(self) -> list[str]:
        return words(self.name)

    @cached_property
    def values(self) -> Counter[str]:
        """How often each text occurs, blanks and marks aside."""
        found = Counter(self.cells).items()
        return Counter({v: n for v, n in found if v and v not in MISSING and not mark(v)})

    @cached_property
    def keys(self) -> set[str]:
        return set(map(folded, self.values))

    @cached_property
    def filled(self) -> int:
        return self.values.total()

    @property
    def repeats(self) -> float:
        """The share of the filled cells that repeat an earlier one."""
        return 1 - len(self.values) / self.filled if self.filled else 0

    def _share(self, test: Callable[[str], bool]) -> float:
        common = self.values.most_common(40)
        return sum(n for value, n in common if test(value)) / max(sum(n for _, n in common), 1)

    @cached_property
    def numeric(self) -> bool:
        return self._share(lambda v: _parsed(parse_number, v) not in (None, LABEL)) > 0.6

    @cached_property
    def largest(self) -> float:
        """The size of the number that is furthest from 0."""
        numbers = (_parsed(parse_number, value) for value in self.values)
        return max((abs(n) for n in numbers if n and math.isfinite(n)), default=0)

    @cached_property
    def ranks(self) -> dict[str, float]:
        """The rank in each text that holds one."""
        found = ((value, _parsed(parse_rank, value)) for value in self.values)
        return {value: rank for value, rank in found if rank is not None and math.isfinite(rank)}

    @cached_property
    def holds_ranks(self) -> bool:
        """Whether the cells are ranks, or else labels that recur."""
        ranked = self._share(lambda v: _parsed(parse_rank, v) not in (None, LABEL))
        if not ranked or ranked + self._share(lambda v: _parsed(parse_rank, v) == LABEL) <= 0.6:
            return False
        return len(self.values) - len(self.ranks) <= 12

    @cached_property
    def holds_plain_ranks(self) -> bool:
        return self.holds_ranks and all(map(is_plain_rank, list(self.ranks)[:40]))

    @cached_property
    def bookkeeping(self) -> bool:
        """Whether this is an id, a timestamp, a precinct or the like."""
        ends = {*self.words[:1], *self.words[-1:]}
        named = self.question is None and len(self.words) <= 3 and bool(ends & _BOOKKEEPING)
        # `Blind date` and `Email` are options where they are ranked.
        ranked = bool(ends & {"date", "email", "mail", "index"}) and self.holds_plain_ranks
        return (named and not (ranked and self.repeats > 0)) or (self.index == 0 and not self.name)

    def is_called(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint(self.words)


def overlap(columns: Sequence[Column]) -> float:
    """The share of the columns' texts that another of them has too."""
    seen = Counter(key for column in columns for key in column.keys)
    return sum(n for n in seen.values() if n > 1) / max(seen.total(), 1)


def rows_with_repeats(columns: Sequence[Column]) -> float:
    """The share of the rows that have one text in two of these columns."""
    cells = ([c if c in column.values else "" for c in column.cells] for column in columns)
    rows = [[cell for cell in row if cell] for row in zip(*cells, strict=True)]
    return sum(len(set(row)) < len(row) for row in rows) / max(len(rows), 1)


def _filled(row: Iterable[str]) -> int:
    return sum(map(bool, row))


def header_row(grid: list[list[str]]) -> int:
    """The first row that is neither blank nor a title."""
    for at, row in enumerate(grid[:MOST_TITLE_ROWS]):
        below = [other for other in grid[at + 1 : at + 40] if any(other)]
        if not any(row):
            continue
        if not below or any(
            set(filter(None, row)) & set(other) for other in below if _filled(row) < 2
        ):
            return at
        usual, longest = median(map(_filled, below)), max(map(_filled, below))
        apart = not all(map(any, grid[at + 1 : at + 6])) and _filled(row) < _filled(below[0]) + 1
        spans = _filled(row) > 1 and not below[0][0] and any(grid[at + 1])
        narrow = not any(row[2:]) and not spans and (apart or 2 * _filled(row) <= usual)
        title = (_filled(row) == 1 and longest > 1) or (narrow and _filled(row) < usual)
        if not (title or row[0].startswith("# ")):
            return at
    return next((at for at, row in enumerate(grid) if any(row)), 0)


def _is_second_header(top: list[str], row: list[str], body: list[list[str]]) -> bool:
    """Whether this row names the options under the questions of the row above."""
    columns = [
        (above, cell, Column(0, "", cells, None, ""))
        for above, cell, *cells in zip_longest(top, row, *body[:100], fillvalue="")
    ]
    fresh = [
        (above, cell, column)
        for above, cell, column in columns[:500]
        if cell and not cell.isdigit() and cell not in column.cells and cell not in MISSING
        if column.filled
    ]
    if not fresh:
        return False
    over_ranks = {
        cell
        for _, cell, column in fresh
        if column.holds_plain_ranks and not is_only_a_rank(cell)
        if max(column.ranks.values()) <= len(columns) and len(column.ranks) == len(column.values)
    }
    under_blanks = [cell for above, cell, _ in fresh if not above and _parsed(parse_rank, cell)]
    ordinals = sum(is_plain_rank(cell) and not cell.isdigit() for cell in under_blanks)
    elsewhere = {cell for other in body[:100] for cell in other}
    ranked = (column for _, _, column in columns if over_ranks and column.holds_ranks)
    labels = {cell for column in ranked for cell in column.values}
    return len(over_ranks - labels) >= 2 or (ordinals > 0 and elsewhere.isdisjoint(under_blanks))


def _split(name: str) -> tuple[str | None, str]:
    parts = _OPTION.fullmatch(name)
    if not parts:
        return None, name
    return (parts[1] or parts[3] or "").strip(), (parts[2] or parts[4]).strip()


def _code(name: str) -> str:
    """The question's part of a header such as `Q3_1`."""
    return re.sub(r"(_\d+)+(_RANK)?$|#.*", "", name)


def _wordings(top: list[str], second: list[str]) -> dict[str, str]:
    """What the second header repeats before each option, which may have a dash of its own."""
    texts: dict[str, list[str]] = defaultdict(list)
    for name, below in zip(top, second, strict=False):
        texts[_code(name)].append(below)

    def shared(own: list[str]) -> str:
        parts = zip(*(text.split(" - ")[:-1] for text in own), strict=False)
        return " - ".join(alike[0] for alike in takewhile(lambda p: len(set(p)) == 1, parts))

    return {code: shared(own) for code, own in texts.items() if code and len(own) > 1}


def _columns(top: list[str], second: list[str], body: list[list[str]]) -> Iterator[Column]:
    """A second header has the options, under a question that is written once or has a suffix."""
    question, prefixes = "", Counter(_split(cell)[0] for cell in second)
    wordings = _wordings(top, second)
    for index, (name, below, *cells) in enumerate(zip_longest(top, second, *body, fillvalue="")):
        if below in ("", "Response") or words(below) == words(name):
            yield Column(index, name, cells, *_split(name), in_grid=name.endswith("]"))
            continue
        question = _code(name) or question
        prefix, label = _split(below)
        if wording := wordings.get(_code(name)):
            prefix, label = wording, below.removeprefix(f"{wording} - ").strip()
        elif not (name and prefix and prefixes[prefix] > 1):
            label = below
        yield Column(index, name or below, cells, question, label, True, prefix or "")


class Head:
    """`grid` holds the first rows. `header` and `start`, the first of data, index them."""

    def __init__(self, rows: list[list[str]], header: int | None = None) -> None:
        self.grid = grid = [[cell.strip() for cell in row] or [""] for row in rows] or [[""]]
        if header is None and (stacked := stacked_header(grid)):
            header, grid[stacked[0]] = stacked
        self.header = header_row(grid) if header is None else header
        top, rest = grid[self.header], grid[self.header + 1 :]
        ids = [any(cell.startswith('{"ImportId"') for cell in row) for row in rest[:2]]
        second = (
            len(rest) > 1 and not ids[0] and (ids[1] or _is_second_header(top, rest[0], rest[1:]))
        )
        self.start = self.header + 1 + second + any(ids)
        body = [row for row in grid[self.start :] if any(row)]
        if _has_row_names(top, body):
            top = ["", *top]
        self.width = max(len(top), len(rest[0]) if second else 0)
        #: Whether some row runs past the header.
        self.ragged = any(any(row[self.width :]) for row in body)
        self.columns = list(_columns(top, rest[0] if second else [], body))
        #: The columns that an option or our own header has put to another use.
        self.taken: set[Column] = set()
        #: Whether an option has said where the counts are, or that there are none.
        self.counts_known = False

    @property
    def free(self) -> list[Column]:
        """The columns that may hold rankings."""
        return [c for c in self.columns if c not in self.taken and not c.bookkeeping]

    @cached_property
    def header_recurs(self) -> bool:
        """Whether the header's cells turn up below it, as they do where there is no header."""
        names = [folded(column.name) for column in self.columns if column.name]
        numbered = not self.columns[0].name and self.columns[0].numeric
        below = set().union(*(column.keys for column in self.columns[numbered:]))
        return 2 * sum(name in below for name in names) >= max(len(names), 1)

    def later_headers(self) -> list[int]:
        """Where the header may be instead: after a gap, or under a row of group names."""
        rows = range(self.header + 1, min(len(self.grid) - 1, MOST_TITLE_ROWS))
        after_gaps = [at for at in rows if any(self.grid[at]) and not any(self.grid[at - 1])][:3]
        fuller = [
            at for at in rows[:1] if _filled(self.grid[at - 1][1:]) < _filled(self.grid[at][1:])
        ]
        return after_gaps + fuller * (not self.ragged and not self.header_recurs)

    def column(self, name: str | int) -> Column:
        """The column that an option names, by its header or its number."""
        text = str(name).strip()
        for same in (str, folded):
            for part in ("name", "label"):
                found = [c for c in self.columns if same(getattr(c, part)) == same(text)]
                if len(found) == 1:
                    return found[0]
                if found:
                    numbers = " or ".join(map(self.number, found))
                    raise InputError(f"several columns are {quoted(text)}", f"Give {numbers}.")
        number = text.removeprefix("#")
        if number.isdecimal() and 0 < int(number) <= len(self.columns):
            return self.columns[int(number) - 1]
        names = listed([column.name for column in self.columns], 30)
        raise InputError(f"there is no column {quoted(text)}", f"Choose from: {names}.")

    def choose(self, names: Names | None) -> list[Column]:
        """The columns that an option lists. `A..B` is a range."""
        if names is None:
            return []
        known = {folded(column.name) for column in self.columns}
        whole = isinstance(names, str) and folded(names) in known
        chosen: list[Column] = []
        for name in [str(names)] if whole else split_names(names):
            first, dots, last = name.partition("..")
            if dots and folded(name) not in known:
                chosen += self.columns[self.column(first).index : self.column(last).index + 1]
            else:
                chosen.append(self.column(name))
        if not chosen:
            raise InputError(f"{quoted(str(names))} names no column", "Give them as FIRST..LAST.")
        return list(dict.fromkeys(chosen))

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(folded(column.name) for column in self.columns)

    @cached_property
    def _labels(self) -> set[str]:
        return {column.label for column in self.columns}

    def number(self, column: Column) -> str:
        """A column's number for an option, as `#2` where some header is `2`."""
        text = str(column.index + 1)
        return f"#{text}" if text in self._uses or text in self._labels else text

    def spelt(self, columns: Sequence[Column]) -> str:
        """What to give an option so that it chooses these columns."""

        def name(column: Column) -> str:
            fit = self._uses[folded(column.name)] == 1 and 0 < len(column.name) <= 40
            plain = fit and column.name.isprintable() and not re.search(r'[,"]|\.\.', column.name)
            return column.name if plain else self.number(column)

        first, last = columns[0].index, columns[-1].index
        if len(columns) > 3 and list(columns) == self.columns[first : last + 1]:
            return f"{name(columns[0])}..{name(columns[-1])}"
        return ",".join(map(name, columns))


def split_names(names: Names) -> list[str]:
    if isinstance(names, str | int):
        return next(csv.reader([" ".join(str(names).splitlines())], skipinitialspace=True), [])
    return list(map(str, names))


def _has_row_names(top: list[str], body: list[list[str]]) -> bool:
    """R numbers the rows in a first column that has no header, not even a blank one."""
    numbered = all(len(row) == len(top) + 1 and row[0] == str(n) for n, row in enumerate(body, 1))
    return len(body) > 1 and len(top) > 1 and numbered and any(row[-1] for row in body)
