"""Edge lists, and lists of pages, as people save them."""

import re
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.formats.text import as_utf8, read_bytes, suffix_of
from rankgauge.retrieval.fields import single_spaced

LINE = "\0line"
#: The words by which a header names a column. One such as "node" or "id" may follow.
ROLES = {
    "source": "source|src|from|citing|origin|start|node1|page1|follower",
    "target": "target|dst|dest|destination|to|cited|end|node2|page2|linksto|followee",
    "page": "page|node|item|doc|document|docno|url|name|id",
    "weight": "weights?|w|count|value|strength|links|n|score",
}
MOST_TITLE_LINES = 10
_DECIMAL_COMMA = r"^(0,\d+|\d+,(\d{1,2}|\d{4,}))$"
_COMMENT = re.compile(rb"[#%]+(\s|$)|\s*$")


@dataclass
class Listing:
    """Rows of names, each with a weight."""

    names: list[pl.Series]
    weights: Floats
    notes: list[str] = field(default_factory=list)


def read_listing(
    path: PathLike, roles: tuple[str, ...], header: bool | None, weight: str | None
) -> Listing:
    """A column for each role, and then perhaps a weight. A header may put them in any order."""
    if suffix_of(path) in ("xlsx", "xls", "ods", "parquet"):
        from rankgauge.formats.side_tables import read_table

        cells = read_table(path, header=False, lines=True).select(
            pl.first().alias(LINE), ~pl.selectors.first()
        )
    else:
        cells = _cells(as_utf8(read_bytes(path), path), roles, path)
    cells = cells.with_columns(pl.exclude(LINE).str.strip_chars().replace("", None))
    cells = cells.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    if not len(cells):
        raise InputError("is empty", f"Write `{' '.join(roles)}` on each line.", path)
    first = [cell or "" for cell in cells.drop(LINE).row(0)]
    titled = _has_header(first, cells, roles) if header is None else header
    cells, notes = _without_comments(cells[int(titled) :])
    columns = cells.drop(LINE).get_columns()
    places, weighed = columns_of(first if titled else [], len(columns), roles, weight, path)
    if titled:
        unused = [t for at, t in enumerate(first) if t and at not in (*places, weighed)]
        notes += [f"Columns that were not used: {', '.join(unused)}."] * bool(unused)
        if not first[-1] and len(columns) - 1 not in places and columns[-1].is_not_null().any():
            line = cells[LINE].filter(columns[-1].is_not_null())[0]
            cure = "Name the column, or put names that hold the separator in quotation marks."
            raise InputError("this line has more cells than the header", cure, path, line)
    names = [columns[at] for at in places]
    for role, column in zip(roles, names, strict=True):
        if column.has_nulls():
            cure = f"Write `{' '.join(roles)}` on each line, with the same separator throughout."
            raise InputError(f"the {role} is missing", cure, path, cells[LINE][_first_null(column)])
    if header is None and not titled and _stands_apart(names):
        notes.append(f"Line {cells[LINE][0]} was read as data. If it is a header, add --header.")
    weights = np.ones(len(cells)) if weighed is None else _weights(columns[weighed], cells, path)
    return Listing(names, weights, notes)


def _cells(text: bytes, roles: tuple[str, ...], path: PathLike) -> pl.DataFrame:
    """Text cells, and each row's line. The first line with content shows the separator."""
    start = skipped = 0
    while start < len(text) and _COMMENT.match(line := _line_at(text, start)):
        start, skipped = start + len(line) + 1, skipped + 1
    start, skipped = _past_titles(text, start, skipped, roles)
    first = re.sub(rb'"[^"]*"', b"x", _line_at(text, start).strip())
    separator = next((mark for mark in (b"\t", b";", b",") if mark in first), b" ")
    body = single_spaced(text[start:]) if separator == b" " else text[start:]
    quoted = b'"' in body and re.search(rb'(?m)(^|%s)"' % separator, body)
    width = max(
        first.count(separator) + 1 if separator != b" " else len(first.split()), len(roles) + 1
    )
    try:
        return pl.read_csv(
            separator.join([b"x"] * width) + b"\n" + body,
            has_header=False,
            separator=separator.decode(),
            quote_char='"' if quoted else None,
            infer_schema=False,
            truncate_ragged_lines=True,
        )[1:].with_row_index(LINE, skipped + 1)
    except pl.exceptions.PolarsError:
        raise InputError(
            "a quotation mark is not closed", "Close it, or remove it.", path
        ) from None


def _past_titles(text: bytes, start: int, skipped: int, roles: tuple[str, ...]) -> tuple[int, int]:
    """Where a header of two columns starts, if only lines with a single cell are above it."""
    at, wanted = start, {*(*roles, "weight")[:2]}
    for above in range(MOST_TITLE_LINES):
        line = _line_at(text, at)
        cells = [cell.strip() for cell in re.split("[\t;,]", line[:1_000].decode(errors="replace"))]
        if wanted <= set(map(_role, cells)):
            return at, skipped + above
        if len(cells) > 1 and all(cells[:2]):
            break
        at += len(line) + 1
    return start, skipped


def _line_at(text: bytes, start: int) -> bytes:
    stop = text.find(b"\n", start)
    return text[start : stop if stop >= 0 else None]


def _without_comments(cells: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Lines that start with # or %. Where targets start with # too, it is part of names."""
    first, second = cells.drop(LINE).get_columns()[:2] if cells.width > 2 else [cells[:, 1]] * 2
    marked = (first.str.starts_with("#") | first.str.starts_with("%")).fill_null(False)
    if not marked.any():
        return cells, []
    plain = first.str.contains(r"^[#%]+(\s|$)").fill_null(False)
    if second.str.starts_with("#").any() or not (marked & ~plain).any():
        return cells.filter(~plain), []
    line = cells[LINE].filter(marked & ~plain)[0]
    note = f"Lines that start with # or %, such as line {line}, were read as comments."
    return cells.filter(~marked), [note]


def _role(title: str) -> str | None:
    word = re.sub(r"[\W_]", "", title.lower())
    ending = "(node|page|doc|paper)?(id|name|url)?"
    return next((r for r, words in ROLES.items() if re.fullmatch(f"({words}){ending}", word)), None)


def _has_header(first: list[str], cells: pl.DataFrame, roles: tuple[str, ...]) -> bool:
    """Its cells name the roles, or are words that stand over numbers."""
    found = [_role(cell) for cell in first if cell]
    if set(roles) <= set(found) or (
        "weight" in found[: len(roles)]
        and set(roles) & set(found)
        and "weight" in map(str.lower, first)
    ):
        return True
    numbers = cells.drop(LINE).head(1_000).cast(pl.Float64, strict=False)
    worded = [bool(cell) and numbers[0, at] is None for at, cell in enumerate(first)]
    over_numbers = [len(numbers) > 2 and not column[1:].has_nulls() for column in numbers]
    names = len(roles)
    return all(worded[:names]) and (
        all(over_numbers[:names]) or (any(worded[names:][:1]) and any(over_numbers[names:][:1]))
    )


def columns_of(
    titles: list[str], width: int, roles: tuple[str, ...], weight: str | None, path: PathLike | None
) -> tuple[list[int], int | None]:
    """The column of each role, and that of the weight."""
    found = [_role(title) for title in titles]
    named = set(roles) <= set(found)
    places = [found.index(role) for role in roles] if named else list(range(len(roles)))
    if width < len(roles) or any(found[at : at + 1] == ["weight"] for at in places):
        raise InputError("has too few columns", f"Give a {' and a '.join(roles)}.", path)
    if weight is not None and weight in titles:
        return places, titles.index(weight)
    if weight is not None and weight.lower() != "none":
        cure = f"Choose from: {', '.join([*filter(None, titles), 'none'])}."
        raise InputError(f"there is no column {weight!r}", cure, path)
    spare = [at for at in range(width) if at not in places and weight is None]
    return places, next((at for at in spare if not titles or found[at] == "weight"), None)


def _stands_apart(names: list[pl.Series]) -> bool:
    """Whether the first row has words that occur nowhere else, as a header would."""
    first = [column[0] for column in names]
    return (
        len(names) > 1
        and len(names[0]) > 2
        and not any(re.search(r"\d", name) for name in first)
        and not any(column[1:].is_in(first).any() for column in names)
    )


def _first_null(column: pl.Series) -> int:
    return int(column.is_null().arg_true()[0])


def _weights(column: pl.Series, cells: pl.DataFrame, path: PathLike) -> Floats:
    """A blank is 1."""
    weights = column.fill_null("1").cast(pl.Float64, strict=False).to_numpy()
    # A comma is a decimal mark only where some number shows that it cannot group thousands.
    if np.isnan(weights).any() and column.str.contains(_DECIMAL_COMMA).any():
        plain = column.fill_null("1").str.replace(".", "?", literal=True).str.replace(",", ".")
        weights = plain.cast(pl.Float64, strict=False).to_numpy()
    for row in np.flatnonzero(~((weights >= 0) & (weights < np.inf)))[:1].tolist():
        raise InputError(
            f"the weight {column[row][:40]!r} is not a number from 0 up",
            "Write it like 2 or 0.5. Separate names that have spaces by tabs or commas. "
            "--weight none ignores the column.",
            path,
            cells[LINE][row],
        )
    return weights
