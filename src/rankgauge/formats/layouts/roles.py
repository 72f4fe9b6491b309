"""Finding the ranker, the item and the rank among the columns of a table in long form."""

from collections.abc import Iterable, Sequence
from itertools import combinations, groupby
from operator import itemgetter
from typing import TypeAlias

from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import ITEM_WORDS, RANKER_WORDS, SCORE_WORDS
from rankgauge.formats.names import vocabulary
from rankgauge.formats.options import ReadOptions

#: The columns that name the ranker, and the one that names the item.
Roles: TypeAlias = tuple[list[Column], Column]

_RANK_WORDS = vocabulary(
    "rank ranking position pos place placing placement finish finishing order preference pref "
    "priority standing rk fin rang platz platzierung classement posición posicion puesto posição "
    "colocação posizione plaats"
)
#: These make a place something other than a result.
_NO_RESULT = vocabulary(
    "start starting grid percentile pct presentation presented display shown running serving "
    "previous prev seed"
)
_QUALIFIERS = vocabulary("final overall given assigned item number no num value text my your")
_SAMPLE = 300


def _distinct(*columns: Column) -> float:
    """The share of the rows that these columns tell apart."""
    rows = [r for r in zip(*(c.cells[:_SAMPLE] for c in columns), strict=True) if all(r)]
    return len(set(rows)) / len(rows) if rows else 1.0


def _same_partition(first: Sequence[Column], second: Sequence[Column]) -> bool:
    return _distinct(*first) == _distinct(*first, *second) == _distinct(*second)


def names_items(column: Column) -> bool:
    return column.is_called(ITEM_WORDS) or column.words == ["name"]


def _names_rankers(columns: Sequence[Column]) -> bool:
    """The ranks of a written consensus count within each component."""
    return any(c.is_called(RANKER_WORDS) or c.words == ["component"] for c in columns)


def value_columns(head: Head, options: ReadOptions) -> list[tuple[Column, bool]]:
    """The columns that may order the items, and whether each holds ranks and not scores."""
    if given := head.choose(options.get("rank_column")):
        return [(given[0], True)]
    if given := head.choose(options.get("score_column")):
        return [(given[0], False)] * (len(given) == 1)
    free = [c for c in head.free if c.question is None and c.words]
    ranks = [
        c
        for c in free
        if c.is_called(_RANK_WORDS) and not any(word.isdigit() for word in c.words)
        if not c.is_called(_NO_RESULT)
        if c.holds_plain_ranks or (not c.filled and c.words == ["rank"])
    ]
    numeric = [c for c in free if c.numeric and not c.is_called(RANKER_WORDS | ITEM_WORDS)]
    scores = [c for c in numeric if c.is_called(SCORE_WORDS)]
    if ranks := [c for c in ranks if set(c.words) <= _RANK_WORDS | _QUALIFIERS] or ranks:
        first = ranks[0]
        found = [(c, True) for c in ranks if c is first or not _same_partition([c], [first])]
        # Beside a score, `order` is often the order in which the items were shown.
        return found + [(c, False) for c in scores[:1] if first.words == ["order"]]
    return [(c, False) for c in scores or numeric * (len(numeric) < 3)] if len(scores) < 4 else []


def _item_merit(column: Column) -> tuple[bool, ...]:
    no_ranker, recurs = not _names_rankers([column]), column.repeats > 0
    return names_items(column), no_ranker, recurs, not column.numeric, not column.bookkeeping


def _fitting(
    rankers: Iterable[list[Column]], items: list[Column], ranks: Column | None
) -> list[Roles]:
    """The best of the roles in which no ranker has an item twice, and few have a rank twice."""
    found = []
    for ranker in rankers:
        untied, named = _distinct(*ranker, ranks) if ranks else 1, _names_rankers(ranker)
        for item in (column for column in items if column not in ranker):
            once = _distinct(*ranker, item) > (0.75 if named and names_items(item) else 0.9)
            recurs = item.repeats or (ranks and ranks.repeats > 0.3)
            if once and (named or (untied > 0.6 and recurs)):
                merit = _item_merit(item)[:2], named, untied > 0.6, untied > 0.9, _item_merit(item)
                found.append((merit, ranker, item))
    top = max((merit for merit, _, _ in found), default=None)
    roles: list[Roles] = []
    for merit, ranker, item in found:
        # A driver's number says what his name does, and his team says less.
        said = (_same_partition(ranker, r) and _distinct(item, i) == _distinct(i) for r, i in roles)
        if merit == top and not any(said):
            roles.append((ranker, item))
    return roles


def counts_from_one(ranker: Sequence[Column], value: Column) -> bool:
    """Whether whole rankings start at 1, so that a 0 or -1 elsewhere stands for no place."""
    labels = zip(*(column.cells for column in ranker), strict=True)
    runs = [
        (label, {value.ranks.get(cell) for _, cell in rows} - {None})
        for label, rows in groupby(zip(labels, value.cells, strict=False), itemgetter(0))
    ]
    fillers = {rank for rank in value.ranks.values() if rank <= 0}
    from_one = sum({1, 2} <= ranks and 0 not in ranks for _, ranks in runs[:-1])
    return len(dict(runs)) == len(runs) and len(fillers) < 2 and from_one >= max(2, len(runs) / 5)


def roles_of(head: Head, value: Column, ranked: bool, options: ReadOptions) -> list[Roles]:
    """The likeliest rankers and items. Without a ranker, the table is one ranking."""
    ranker = head.choose(options.get("ranker_column"))
    items = head.choose(options.get("item_column"))
    if ranker and items:
        return [(ranker, items[0])]
    others = [c for c in head.columns[:60] if c is not value and c.filled]
    items = items or [c for c in others if c not in head.taken and c not in ranker]
    items = sorted(items, key=_item_merit, reverse=True)[:6]
    if items and names_items(items[0]):
        items = list(filter(names_items, items))
    ranks = value if ranked else None
    if ranker:
        return _fitting([ranker], items, ranks) or [(ranker, item) for item in items[:1]]
    likely = [c for c in others if _names_rankers([c]) or c.repeats > 0.3]
    roles = _fitting(([column] for column in likely), items, ranks)
    roles = roles or _fitting(map(list, combinations(likely[:6], 2)), items, ranks)
    if not roles and items and names_items(items[0]):
        roles = [([c], items[0]) for c in others if c.words == ["ranker"]]
    several = any(_names_rankers(r) or (ranked and value.cells.count("1") > 1) for r, _ in roles)
    return [([], items[0])] if items and items[0].repeats <= 0.1 and not several else roles
