"""How a list is written in a cell: its separator, its brackets, and numbers or labels in it."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from rankgauge.formats.json_tables import text_of
from rankgauge.formats.layouts.rank_columns import is_ranking
from rankgauge.formats.names import folded, quoted

#: The separator that stands for a list in brackets.
BRACKETS = "[]"
#: What may stand before a list: its count, or its number or ranker.
COUNTED = r"^\s*(\d+(?:\.\d+)?)\s*(?::|x\s|\*)\s*"
_LABELLED = r"^\s*(?:\d+[.)]|[^:>;,|]+:)\s+"
#: An item with its rank: `2. Ash` or `Ash: 2`.
_RANK_FIRST = r"^\s*(?P<rank>\d{1,6})\s*(?:[.):]|\s-)\s+(?P<name>.+)$"
RANK_LAST = r"^(?P<name>.+?)\s*[:=]\s*(?P<rank>\d{1,6}(?:\.\d+)?)\s*$"
_SEPARATORS = ("->", ">", "\u227b", "\u2192", ";", "|", ",", "=")
_WRAPPED = re.compile(r"\[([^\[\]{}]*)\]|c?\(((?:[^()'\"]|'[^']*'|\"[^\"]*\")*)\)|\{([^{}:]*)\}")


def bracketed(text: str) -> list[list[str]]:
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
        if separator == BRACKETS:
            parts = list(chain(*bracketed(text)))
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


def prefix_of(cells: Sequence[str], separator: str) -> str | None:
    """The pattern of what stands before every list."""
    if separator == ">" and all(re.match(COUNTED, cell) for cell in cells):
        return COUNTED
    if separator == BRACKETS or not all(re.match(_LABELLED, cell) for cell in cells):
        return None
    lists = [tokens_of(re.sub(_LABELLED, "", cell), separator) for cell in cells]
    later = Counter(token for row in lists for token in row[1:])
    labelled = sum(n for token, n in later.items() if re.match(_LABELLED, token))
    labels = {found[0] for cell in cells if (found := re.match(_LABELLED, cell))}
    return _LABELLED if len(labels) > 1 and later and not labelled else None
