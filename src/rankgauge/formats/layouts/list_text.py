"""How a list is written in a cell: its separator, its brackets, and numbers or labels in it."""

import json
import re
from collections.abc import Sequence
from itertools import chain, pairwise

from rankgauge.formats.json_tables import text_of
from rankgauge.formats.layouts.rank_columns import is_ranking
from rankgauge.formats.names import folded, quoted

#: The separators that stand for a list in brackets, and for commas with ties in braces.
BRACKETS, BRACES = "[]", "{}"
#: What may go with a list: its count (`3: A>B`, `A>B * 3`, `3 A>B`), or its number or ranker.
_COUNTED = r"^\s*(\d+(?:\.\d+)?)\s*(?::|x\s|\*)\s*"
_TIMES, _SPACED = r"\s\*\s*(\d+)\s*$", r"^\s*(\d+)\s+"
COUNTS = _COUNTED, _TIMES, _SPACED
_LABELLED = r"^\s*(?:\d+[.)]|[^:>;,|]+:)\s+"
#: An item with its rank: `2. Ash` or `Ash: 2`.
_RANK_FIRST = r"^\s*(?P<rank>\d{1,6})\s*(?:[.):]|\s-)\s+(?P<name>.+)$"
RANK_LAST = r"^(?P<name>.+?)\s*[:=]\s*(?P<rank>\d{1,6}(?:\.\d+)?)\s*$"
_SEPARATORS = ("->", ">", "\u227b", "\u2192", ";", "|", ",", "=")
_WRAPPED = re.compile(r"\[([^\[\]{}]*)\]|c?\(((?:[^()'\"]|'[^']*'|\"[^\"]*\")*)\)|\{([^{}:]*)\}")


def groups_of(text: str, separator: str) -> list[list[str]]:
    """The tie groups of a list in brackets, or with braces."""
    if separator == BRACKETS:
        return _bracketed(text)
    parts = re.findall(r"\{([^{}]*)\}|([^,{}]+)", text)
    return [(tied or alone).split(",") for tied, alone in parts]


def _bracketed(text: str) -> list[list[str]]:
    """The tie groups of a list as JSON, Python, R, a database or a person writes it."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if not (found := _WRAPPED.fullmatch(text.strip())):
            raise ValueError(f"{quoted(text)} is not a list") from None
        inner = found[found.lastindex or 0]
        parts = re.findall(r"""'([^']*)'|"([^"]*)"|([^,\s][^,]*)""", inner)
        value = inner.split() if re.fullmatch(r"[\d\s]*", inner) else list(map("".join, parts))
    groups = [g if isinstance(g, list) else [g] for g in value] if isinstance(value, list) else None
    if groups is None or any(isinstance(name, list | dict) for name in chain(*groups)):
        raise ValueError(f"{quoted(text)} is not a list of names")
    return [[text_of(name) or "" for name in group] for group in groups]


def tokens_of(text: str, separator: str) -> list[str]:
    try:
        if separator in (BRACKETS, BRACES):
            parts = list(chain(*groups_of(text, separator)))
        else:
            parts = re.split("[>=]", text) if separator == ">" else text.split(separator)
    except ValueError:
        return []
    return [folded(part) for part in parts if part.strip()]


def separator_of(cells: Sequence[str]) -> str | None:
    def is_wrapped(cell: str) -> bool:
        return cell[0] + cell[-1] == BRACKETS or ("," in cell and bool(_WRAPPED.fullmatch(cell)))

    if 2 * sum(map(is_wrapped, cells)) > len(cells):
        return BRACKETS
    # A semicolon after every item settles it, whatever the names hold.
    if cells and all(cell.endswith(";") for cell in cells) and any(";" in c[:-1] for c in cells):
        return ";"
    uses = {s: sum(s in cell for cell in cells) for s in _SEPARATORS}
    if 2 * sum("\n" in cell for cell in cells) > len(cells):
        return "\n"
    found = next((s for s, n in uses.items() if n and 2 * n >= max(uses.values())), None)
    if found == "," and any(re.search(r"^[^:]*(,\s*\{|\}\s*,)[^:]*$", c[:1000]) for c in cells):
        return BRACES
    return ">" if found == "=" else found


def numbering_of(lists: Sequence[Sequence[str]]) -> str | None:
    """The pattern in which every item carries its rank. A number that never changes is a name's."""
    for pattern in (_RANK_FIRST, RANK_LAST):
        rows = [[found for token in row if (found := re.match(pattern, token))] for row in lists]
        if not rows or sum(map(len, rows)) < sum(map(len, lists)):
            continue
        ranks = [[float(found["rank"]) for found in row] for row in rows]
        varies = len({f["name"] for f in chain(*rows)}) < len({f[0] for f in chain(*rows)})
        in_order = all(row == sorted(row) for row in ranks)
        if (varies or in_order) and all(is_ranking(sorted(row)) for row in ranks):
            return pattern
    return None


def affix_of(cells: Sequence[str], separator: str) -> str | None:
    """The pattern of what stands before or after the lists."""
    if separator == ">" and all(re.match(_COUNTED, cell) for cell in cells):
        return _COUNTED
    if separator == ">" and any(re.search(_TIMES, cell) for cell in cells):
        return _TIMES
    for pattern in [_LABELLED, _SPACED][: (separator != BRACKETS) + (separator == ">")]:
        labels = [found[0].strip() for cell in cells if (found := re.match(pattern, cell))]
        if len(labels) < len(cells) or len(set(labels)) < 2:
            continue
        later = [t for cell in cells for t in tokens_of(re.sub(pattern, "", cell), separator)[1:]]
        if later and not any(re.match(pattern, token) for token in later):
            steps = {int(b) - int(a) for a, b in pairwise(labels)} if pattern == _SPACED else None
            return r"^\s*\d+\s+" if steps == {1} else pattern
    return None
