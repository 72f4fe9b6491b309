"""A column per place: `Rank 1, Rank 2`, `Mayor [First Choice]`, cast vote records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Bools, Ints
from rankgauge.core.jit import kernel
from rankgauge.formats.cells import BLANK, OVER, Batch
from rankgauge.formats.head import Column, Head, overlap, rows_with_repeats
from rankgauge.formats.layouts.layout import (
    RANKER_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
)
from rankgauge.formats.layouts.rank_columns import LAST, RISING, only_numbered
from rankgauge.formats.names import folded, listed, vocabulary, words
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.ordinals import ORDINALS, PLACE_WORDS, in_english

OVERVOTE_SKIPPED, ONLY_OVERVOTES, GAP = "overvote skipped", "only overvotes", "gap closed"
_NO_PLACES = vocabulary("name names language address author half quarter line")
_POINTS, _WON = vocabulary("point points pt pts stars"), vocabulary("winner selected chosen best")
_MEDALS = {"gold": 1, "silver": 2, "bronze": 3}
#: Headers that could not be the name of an item.
_NO_ITEM = re.compile(
    rf"(\d(st|nd|rd|th)|{'|'.join(ORDINALS)})[\s_]*(choice|pref)|^rank\s*\d+$", re.IGNORECASE
)
_NUMBERINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![^\W_])(\d{{1,6}})(?:st|nd|rd|th)|(?<![^\W_])({'|'.join(ORDINALS)})(?![^\W_])",
        rf"(?:{'|'.join(PLACE_WORDS)})[\s_#.:-]*(\d{{1,6}})(?!\d|[-_.]\d)",
        r"(?<!\d)(\d{1,6})(?=\D*$)",
        rf"^({'|'.join(_MEDALS)})$",
    )
]


@kernel()
def _lay_out(slots: Ints, table: Ints, codes: Ints, gaps: Bools, overvotes: Bools) -> bool:
    """From columns end to end to rows end to end. Return whether any cell is blank."""
    rows, blanks = len(gaps), False
    width = len(slots) // max(rows, 1)
    for row in range(rows):
        skipped = False
        for place in range(width):
            code = table[slots[place * rows + row]]
            codes[row * width + place] = code
            if code < 0 and code != OVER:
                skipped = blanks = True
            elif skipped or code == OVER:
                gaps[row] |= skipped
                overvotes[row] |= code == OVER
    return blanks


class _Numbered(NamedTuple):
    place: int
    column: Column
    #: The header without the number.
    stem: str
    #: Whether the header speaks of a place, as `2nd` and `rank2` do and `team2` does not.
    plain: bool


def _numbered(column: Column) -> _Numbered | None:
    label = in_english(column.label[-300:])
    for kind, pattern in enumerate(_NUMBERINGS):
        if found := [*pattern.finditer(label)]:
            match = found[-1]
            text = match[match.lastindex or 0].casefold()
            number = int(text) if text.isdigit() else (ORDINALS | _MEDALS).get(text, 0)
            start = match.start(match.lastindex or 0)
            after = re.sub(r"\(.*\)", "", label[match.end() :])
            stem = f"{column.question or ''} {label[:start]} {after}"
            rest = {word for word in words(f"{label[:start]} {after}") if not word.isdigit()}
            plain = kind in (1, 3) or rest <= {"r"} or not PLACE_WORDS.isdisjoint(rest)
            return _Numbered(number, column, " ".join(stem.split()).strip("_-:#. "), plain)
    return None


def _questions(columns: Sequence[Column]) -> Iterator[list[_Numbered]]:
    """Columns that number the places of one question."""
    stems: dict[tuple[str, ...], list[list[_Numbered]]] = defaultdict(lambda: [[]])
    places: dict[tuple[str, ...], set[int]] = defaultdict(set)
    for entry in filter(None, map(_numbered, columns)):
        key = tuple(words(entry.stem))
        if entry.place in places[key]:
            stems[key].append([])
            places[key].clear()
        stems[key][-1].append(entry)
        places[key].add(entry.place)
    groups = [sorted(group, key=lambda e: e.place) for alike in stems.values() for group in alike]
    # `Your first choice` may be followed by `And your second choice?`.
    joined: list[list[_Numbered]] = []
    for group in groups:
        last = joined[-1][-1] if joined else None
        if last and last.plain and group[0].plain and group[0].place == last.place + 1:
            joined[-1] += group
        else:
            joined.append(group)
    yield from (g for g in joined if g[0].place <= 1 and (len(g) > 1 or g[0].plain))


def _say_places(group: list[_Numbered]) -> bool:
    """Whether the headers speak of places: each by itself, or as `Mayor 1st` and `Mayor 2nd`."""
    column = group[0].column
    ordinal = len(group) > 1 and _NUMBERINGS[0].search(column.label) and not column.numeric
    return all(entry.plain for entry in group) or bool(ordinal and not column.is_called(_NO_PLACES))


def _doubt(head: Head, group: list[_Numbered], columns: list[Column]) -> str | None:
    down = max(column.repeats for column in columns)
    if _say_places(group):
        if len(columns) == 1 and words(columns[0].name)[-1] != "1":
            return "there is only one place"
        numbers = all(column.numeric and column.label.isdigit() for column in columns)
        if numbers and (only_numbered(columns) or rows_with_repeats(columns) > 0.5):
            return "the numbers may be ranks, not items"
        lists = group[0].stem.lower() in ("r", "ranking") and columns[0].filled > 3 * len(columns)
        return "the columns may be rankers" if lists and not down else None
    others = [c for c in head.free if c not in columns and c.filled]
    if (
        len(columns) < 3
        or not down
        or columns[0].is_called(RANKER_WORDS)
        or rows_with_repeats(columns) > 0.2
        or any(other.keys <= columns[0].keys | columns[1].keys for other in others)
    ):
        return "the headers do not say that the columns are places"
    return None


def _counts_points(group: list[_Numbered]) -> bool:
    """Whether the headers' numbers are points, so that the highest is the first place."""
    points = not _POINTS.isdisjoint(words(group[0].stem))
    return points or any(RISING.search(entry.column.name) for entry in group)


def _beside(others: Sequence[Column], columns: list[Column]) -> list[Column]:
    """The columns among or next to the places that hold the same items."""
    first, last = min(indices(columns)), max(indices(columns))
    near = [c for c in others if first < c.index <= last + 1 and c.filled and not c.numeric]
    items = set[str]().union(*(column.keys for column in columns)) if near else set()
    return [c for c in near if 2 * len(c.keys & items) > len(c.keys) and not c.is_called(LAST)]


def _may_be_places(head: Head, group: list[_Numbered]) -> bool:
    columns = [entry.column for entry in group]
    plain = _say_places(group)
    if head.header_recurs and not (plain and group[0].stem):
        return False
    filled = [column for column in columns[:50] if column.filled]
    if filled and all(column.holds_plain_ranks for column in filled):
        # Numbers under `rank1` or `2nd choice` are ids. Under `Q [Choice 1]` they are ranks.
        if plain and all(_NO_ITEM.search(in_english(column.label)) for column in columns):
            return True
        numbers = all(column.numeric for column in filled)
        within = all(rank <= len(columns) for column in filled for rank in column.ranks.values())
        if not (plain and (columns[0].question is None or not within) and (numbers or not within)):
            return plain and (words(group[0].stem) in (["rank"], ["r"]) or only_numbered(columns))
    return plain or (overlap(columns) > 0.5 and not columns[0].numeric)


@dataclass(frozen=True)
class Places(Layout):
    name = "places"
    title = "a column per place"
    reading = "below", True, "a column per place usually holds each ranker's top choices"

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        if chosen := head.choose(options.get("columns")):
            plain = all((entry := _numbered(column)) and entry.plain for column in chosen)
            yield cls._candidate(head, chosen, None, None if plain else "they may be other things")
            return
        groups = [group for group in _questions(head.free) if _may_be_places(head, group)]
        grouped = {entry.column for group in groups for entry in group}
        others = [column for column in head.free if column not in grouped and column.name]
        for group in groups:
            columns = [entry.column for entry in group]
            doubt = _doubt(head, group, columns)
            for column in head.columns[max(indices(columns)) + 1 : head.width]:
                if column.name or column.keys.isdisjoint(columns[0].keys | columns[-1].keys):
                    break
                columns.append(column)
            question, beside = columns[0].question or group[0].stem, _beside(others, columns)
            if len(group) > 1 and _counts_points(group):
                columns, doubt = columns[::-1], "the numbers may be places, not points"
            elif any(column.is_called(_WON) for column in beside):
                doubt = "another column may say which item won"
            elif beside and not doubt:
                wider = sorted(columns + beside, key=lambda column: column.index)
                if rows_with_repeats(wider) <= rows_with_repeats(columns) + 0.1:
                    yield cls._candidate(head, wider, None, None)
            yield cls._candidate(head, columns, question, doubt)
        columns = [column for column in head.free if column.name]
        texts = [column for column in columns if not column.numeric]
        if not groups and columns and (insisted(options, cls) or overlap(texts) > 0.5):
            doubt = "the headers do not say that the columns are places"
            shared = [
                c
                for c in texts
                if not c.filled or any(c.keys & o.keys for o in texts[:50] if o is not c)
            ]
            counted = [c for c in columns if folded(c.name) not in cls.count_names]
            yield cls._candidate(head, shared or counted or columns, None, doubt)

    @classmethod
    def _candidate(
        cls, head: Head, columns: list[Column], question: str | None, doubt: str | None
    ) -> Candidate:
        summary = f"the places are {listed([column.label for column in columns], 3)}"
        options = {"columns": head.spelt(columns)}
        return Candidate(cls(indices(columns)), summary, options, question, doubt)

    def entries(self, batch: Batch) -> Entries:
        return place_entries(batch, self.columns)


def place_entries(batch: Batch, columns: Sequence[int]) -> Entries:
    return laid_out(*batch.coded(batch.cells(columns)), len(batch), len(columns))


def laid_out(names: list[str], table: Ints, slots: Ints, rows: int, width: int) -> Entries:
    """`table[slots]` are the codes in each place's column, end to end."""
    codes = np.empty(len(slots), np.int32)
    gaps, overvotes = np.zeros((2, rows), np.bool_)
    blanks = _lay_out.sized(len(slots))(slots, table, codes, gaps, overvotes)
    return Entries(
        names,
        np.arange(rows + 1) * width,
        codes,
        reasons={ONLY_OVERVOTES: overvotes},
        repairs={OVERVOTE_SKIPPED: overvotes, GAP: gaps},
        blanks=bool(blanks),
        marks=bool(table.min(initial=0) < BLANK),
    )
