"""The items, rankers and conflicts of a plan, as people give them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from rankgauge.certainty.planning.roster import Names, labels_in, some_of, spelling
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.core.limits import MAX_ITEMS
from rankgauge.core.source import Item, Source
from rankgauge.formats.text import decode, read_bytes

#: The words of a heading over each kind of name, the surest first.
_HEADINGS = {
    "item": "item project entry submission candidate paper proposal model option title team",
    "ranker": "ranker judge reviewer rater voter annotator respondent assessor grader juror",
}
_PLAIN_HEADINGS = ("name", "id", "number", "label", "email", "list", "full", "conflict")
_SURE_HEADINGS = ("item", "project", "ranker", "judge", "name")
_TITLE_ROWS = 6
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".json", ".parquet", ".gz")


def is_file(given: Any) -> bool:
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    return os.path.isfile(given) or ("," not in given and given.lower().endswith(_TABLE_SUFFIXES))


def _rows(path: PathLike, lines: bool = False) -> list[list[Any]]:
    """The cells as text. With `lines`, each row starts with the number of its line."""
    from rankgauge.formats.side_tables import read_table

    table = read_table(path, header=False, lines=lines)
    return [[cell or "" for cell in row] for row in table.rows()]


def _column(row: Sequence[str], kind: str) -> int | None:
    """Which cell is a heading over names of this kind, such as "Judge" or "project_name"."""
    known = [*_HEADINGS[kind].split(), *_PLAIN_HEADINGS]
    found = []
    for column, cell in enumerate(row):
        words = spelling(cell).replace("_", " ").replace("entries", "entry").split()
        words = [word.removesuffix("s") for word in words]
        if words and set(words) <= set(known):
            found.append(("id" in words, min(map(known.index, words)), column))
    return min(found)[2] if found else None


def _heading_at(rows: Sequence[Sequence[str]]) -> int:
    """The row of headings, if a title stands above it. Only the surest words may say so."""
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        if any(spelling(cell) in _SURE_HEADINGS for cell in row):
            return at
    return 0


def _listed_in(path: PathLike, kind: str) -> list[str]:
    """One name to a line, a single line of names, or a table with a heading over the names."""
    if Path(path).suffix.lower() in ("", ".txt"):
        lines = [line.strip() for line in decode(read_bytes(path), path).splitlines()]
        lines = [line for line in lines if line]
        rows = [[line] for line in lines]
        if len(lines) == 1:
            rows = [[name.strip() for name in lines[0].split(",")]]
    else:
        rows = _rows(path)
    rows = [row for row in rows[_heading_at(rows) :] if not row[0].startswith("```")]
    if not rows:
        return []
    if (column := _column(rows[0], kind)) is not None:
        return [row[column] for row in rows[1:]]
    if len(rows) > 1 and any(sum(map(bool, row)) > 1 for row in rows):
        raise InputError(
            f"there are several columns, and none is headed {kind!r}",
            f"Put the heading {kind} over the names, or give one name to a line in a .txt file.",
            path,
        )
    return [cell for row in rows for cell in row]


def labels_used(data: Source | None, paths: Iterable[str]) -> list[str]:
    """The rankers' labels in the data, and in its files those whose ranks were all left blank."""
    labels = list(labels_in(data))
    if data is None or not data.account.set_aside:
        return labels
    from rankgauge.formats.layouts.long import Long

    if data.account.layout == Long.title:
        for path in filter(os.path.isfile, {*paths, data.account.file or ""}):
            heading, *rows = _rows(path)
            if (column := _column(heading, "ranker")) is not None:
                labels += {row[column] for row in rows}
    return labels


def names_from(given: Any, kind: str, notes: list[str]) -> list[Item]:
    """The numbers from 1 up to a number, or the names in a list, in a text or in a file."""
    names: list[Any]
    if isinstance(given, str) and given.strip().lstrip("-").isdecimal() and len(given) < 20:
        given = int(given)
    if isinstance(given, Integral):
        if not 0 < int(given) <= MAX_ITEMS:
            raise InputError(f"there cannot be {given} {kind}s", f"Give 1 to {MAX_ITEMS:,}.")
        return list(range(1, int(given) + 1))
    if is_file(given):
        names = _listed_in(given, kind)
    elif isinstance(given, str):
        names = [name.strip() for name in given.split(",")]
    else:
        names = list(given) if isinstance(given, Iterable) else [None]
        names = [name.item() if isinstance(name, np.generic) else name for name in names]
    if not all(isinstance(name, str | int) for name in names):
        raise InputError(f"the {kind}s are not names", "Give a number, a list of names or a file.")
    if isinstance(given, set | frozenset):
        names.sort(key=str)
    names = [name for name in names if str(name).strip()]
    distinct = list({str(name): name for name in names}.values())
    file = given if is_file(given) else None
    if not distinct:
        raise InputError(f"no {kind} is listed", "Give one name to a line.", file)
    if file:
        notes.append(
            f"Read {len(distinct):,} {kind}s from {file}: {distinct[0]!r} to {distinct[-1]!r}."
        )
    if len(distinct) < len(names):
        notes.append(
            f"Repeats in the list of {kind}s were dropped: {len(names) - len(distinct):,}."
        )
    return distinct


def with_items(known: tuple[Item, ...], listed: list[Item]) -> tuple[Item, ...]:
    """The data's items, then those of the list that are not among them."""
    index, exact = Names(known), set(map(str, listed))
    new = [
        name
        for name in listed
        if (at := index.find(name)) is None or str(known[at]) in exact - {str(name)}
    ]
    as_text = all(isinstance(name, str) for name in known)
    return (*known, *(map(str, new) if as_text else new))


def _stated_in(path: PathLike, rankers: Names, items: Names) -> list[tuple[str, str, int | None]]:
    """The ranker, the item and the line of each conflict. A row may name several items."""
    rows = [(line, cells) for line, *cells in _rows(path, lines=True)]
    table = [row for _, row in rows]
    top = _heading_at(table)
    # Only rows that hold no ranker are passed over, so that no conflict can be lost.
    top *= all(rankers.find(cell) is None for row in table[:top] for cell in row)
    rows = rows[top:]
    first = rows[0][1]
    if len(first) < 2:
        raise InputError("there is only one column", "Give ranker,item on each line.", path)
    by, of = _column(first, "ranker"), _column(first, "item")
    named = any(rankers.find(c) is not None or items.find(c) is not None for c in first if c)
    if not named and (by is not None or of is not None):
        rows = rows[1:]
    else:
        by = of = None

    def hits(names: Names, column: int) -> int:
        return sum(names.find(row[column]) is not None for _, row in rows)

    if by is None or by == of:
        straight = hits(rankers, 0) + hits(items, 1) >= hits(rankers, 1) + hits(items, 0)
        by, of = (0, 1) if straight else (1, 0)
    of = int(by == 0) if of is None else of
    # Further columns hold items too if they name any, unless they may be numbers of another kind.
    columns = [
        column
        for column in range(len(first))
        if column == of
        or (column != by and hits(items, column) and (named or not _is_other(first[column])))
    ]
    for line, row in rows:
        if not row[by]:
            raise InputError("this conflict has no ranker", "Give ranker,item.", path, line)
    return [(row[by], row[column], line) for line, row in rows for column in columns if row[column]]


def _is_other(heading: str) -> bool:
    return bool(heading) and _column([heading.rstrip("0123456789 _")], "item") is None


def conflicts_from(
    given: Any, rankers: Sequence[str], items: Sequence[Item], notes: list[str]
) -> list[tuple[int, int]]:
    """Positions of a ranker and an item, from a file, a mapping to items, or a list of pairs."""
    ranker_index, item_index = Names(rankers), Names(items)
    file = given if isinstance(given, str | os.PathLike) else None
    stated: list[tuple[Any, Any, int | None]] = []
    if file is not None:
        stated += _stated_in(file, ranker_index, item_index)
        notes += [f"{file} names no conflict."] * (not stated)
    else:
        try:
            for ranker, some in given.items() if isinstance(given, Mapping) else given:
                stated += ((ranker, i, None) for i in ([some] if np.isscalar(some) else some))
        except (TypeError, ValueError):
            raise InputError(
                "the conflicts are not pairs", "Give (ranker, item) pairs, a mapping or a file."
            ) from None
    found = []
    absent: dict[str, None] = {}
    for ranker, item, line in stated:
        who, what = ranker_index.find(ranker), item_index.find(item)
        if who is None:
            absent[ranker] = None
        elif what is None:
            raise InputError(
                f"the conflict of {ranker!r} names {item!r}, which is not one of the items",
                "Spell it as the items do, with one item to a conflict, or remove it.",
                file,
                line,
            )
        else:
            found.append((who, what))
    if absent:
        notes.append(
            f"Conflicts were given for {some_of(list(absent))}, who are not among the rankers. "
            "Check the spelling, unless they have dropped out."
        )
    return found
