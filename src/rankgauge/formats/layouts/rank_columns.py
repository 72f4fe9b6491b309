"""Finding the columns that hold one question's ranks, among ids, ages and ratings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import ITEM_WORDS
from rankgauge.formats.names import folded, vocabulary, words
from rankgauge.formats.ordinals import PLACE_WORDS, in_english

_RANKING_WORDS = vocabulary("rank ranks ranking ranked order prioritise prioritize")
_ABOUT_THE_RANKER = vocabulary(
    "age year group class grade ward district region wave round gender sex weight weights n votes "
    "progress finished status duration score total voter judge ranker rater user participant no "
    "number comment comments notes name feedback"
)
REFUSALS = vocabulary("no not none never abstain skip skipped unranked blank na x don dk unsure")
MAY_BE_RATINGS = "the numbers may be ratings; if they are ranks, leave out `--best`"
_PREFIX = re.compile(r"(.+?)(?:[_/:.]|\s-\s)\s*\S")
_FIRST, LAST = (
    vocabulary("best most top highest favorite favourite"),
    vocabulary("last least worst lowest"),
)
#: Wording under which a higher number is better: `1 = worst`, `5 (best)`, `3 points`.
RISING = re.compile(
    r"\b1(?:[\s=(:-]|is|being|as|for|means|the|your|am|le|la|el|lo)*"
    r"\b(?:worst|least|lowest|schlechtest|wenigsten|pire|moins|peor|pior|menos)"
    r"|\b(?:[2-9]|\d\d)\s*(?:[=(]|is|being|as)(?:\s|the|your)*(?:best|most|highest|favou?rite)"
    r"|^\d+ (?:points|pts|stars)$",
    re.IGNORECASE,
)
_SAMPLE = 150


def is_ranking(ranks: Sequence[float]) -> bool:
    """Whether these sorted numbers are 1, 2, 3, with ties as 1, 2, 2, 4 or 1, 2.5, 2.5, 4 or so."""
    ahead = 0
    for level, (rank, tied) in enumerate(groupby(ranks), 1):
        size = len(list(tied))
        if rank not in (level, ahead + 1, ahead + (size + 1) / 2):
            return False
        ahead += size
    return True


def holds_a_ranking(column: Column) -> bool:
    """Whether the column ranks the rows."""
    ranks = sorted(column.ranks[cell] for cell in column.cells if cell in column.ranks)
    return len(set(ranks)) > max(1, len(ranks) / 2) and is_ranking(ranks)


def only_numbered(columns: Sequence[Column]) -> bool:
    """Under `Q1[1]` and `Q1[2]`, a number may be an item's code as well as a rank."""
    return all(c.name.endswith(f"[{place}]") for place, c in enumerate(columns, 1))


def end_labels(columns: Sequence[Column]) -> dict[str, float]:
    """The ranks of labels that stand for the ends of a scale, as in `Best, 2, 3, Worst`."""
    ranks = {rank for column in columns for rank in column.ranks.values()}
    labels = {folded(v) for column in columns for v in column.values if v not in column.ranks}
    labels = {label for label in labels if REFUSALS.isdisjoint(words(label))}
    last = {label for label in labels if not LAST.isdisjoint(words(label))}
    others = labels - last
    first = {label for label in others if len(others) == 1 or not _FIRST.isdisjoint(words(label))}
    # After a top three out of ten, `Least liked` is no fourth place.
    complete = len(last) == 1 and max(ranks) + 1 >= len(columns)
    ends = dict.fromkeys(last if complete else (), max(ranks) + 1)
    return ends | dict.fromkeys(first if min(ranks) == 2 else (), 1.0)


def counts_upwards(columns: Sequence[Column]) -> bool:
    """Whether the question or the cells say that a higher number is better."""
    first = columns[0]
    texts = {first.question or "", first.wording, *(v for c in columns for v in c.ranks)}
    return any(map(RISING.search, texts))


@dataclass(frozen=True)
class Look:
    """How much the rows of some columns look like rankings."""

    zero_is_rank: bool
    rows: int
    #: Shares of the rows: that count from 1 without a gap, that have no ties, and that do both.
    proper: float
    untied: float
    strict: float

    @classmethod
    def of(cls, columns: Sequence[Column], ends: Mapping[str, float] | None = None) -> "Look":
        def rank(column: Column, cell: str) -> float | None:
            return column.ranks.get(cell, ends.get(folded(cell)) if ends else None)

        cells = ([rank(column, cell) for cell in column.cells[:_SAMPLE]] for column in columns)
        rows = [
            sorted(r for r in row if r is not None and r >= 0) for row in zip(*cells, strict=True)
        ]
        rows = [row for row in rows if any(row)]
        zero = (
            bool(rows)
            and all(row.count(0) == 1 for row in rows)
            and (len(rows) > 2 or max(map(max, rows)) < len(columns))
        )
        rows = [[rank + zero for rank in row if rank or zero] for row in rows]
        proper, untied = [is_ranking(r) for r in rows], [len(set(r)) == len(r) for r in rows]
        strict = map(min, proper, untied)
        return cls(zero, len(rows), *(sum(t) / max(len(rows), 1) for t in (proper, untied, strict)))


def _may_hold_ranks(column: Column) -> bool:
    labels_only = len(column.values) <= 2 and not column.ranks and column.repeats > 0
    refusals = labels_only and all(not REFUSALS.isdisjoint(words(v)) for v in column.values)
    return not column.filled or column.holds_ranks or refusals


def _at_the_ends(column: Column) -> bool:
    labels = [value for value in column.values if value not in column.ranks]
    return len(labels) <= 2 and all((_FIRST | LAST) & {*words(label)} for label in labels)


def prefix_of(column: Column) -> str | None:
    """What a header may share with the others of its question, as `Q1` in `Q1_3`."""
    found = _PREFIX.match(column.name)
    return column.question if column.question is not None else found and found[1]


def _runs(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Neighbouring columns of ranks, cut where the headers' prefix changes."""
    fit = [c for c in columns if c.name and _may_hold_ranks(c)]
    for _, numbered in groupby(enumerate(fit), lambda entry: entry[1].index - entry[0]):
        run = [column for _, column in numbered]
        prefixes = list(map(prefix_of, run))
        shared = Counter(prefixes)
        keys = {c: p if shared[p] > 1 else None for c, p in zip(run, prefixes, strict=True)}
        parts = [list(part) for _, part in groupby(run, keys.__getitem__)]
        whole = len(parts) == 1 or (None in keys.values() and Look.of(run).untied > 0.8)
        yield from [run] if whole else parts


def _trimmed(run: list[Column]) -> list[Column]:
    """Without the neighbours that describe the ranker, such as an age or a ward."""
    run = [c for c in run if c.filled or not c.is_called(_ABOUT_THE_RANKER)]
    small = [
        c
        for c in run
        if sum(c.values[v] for v, r in c.ranks.items() if r > len(run)) <= c.filled / 2
    ]
    trials = [(small, 1), ([c for c in small if not c.is_called(_ABOUT_THE_RANKER)], 1)]
    trials += [(small[1:], 8), (small[:-1], 8)]
    whole = Look.of(run)
    for columns, rows in trials:
        if whole.strict < 0.3 and 1 < len(columns) < len(run) and whole.rows >= rows:
            look = Look.of(columns)
            if look.strict > 0.9 or (rows == 1 and look.proper > max(0.9, whole.proper + 0.3)):
                return columns
    return run


def rank_columns(head: Head) -> Iterator[tuple[str | None, list[Column]]]:
    questions: dict[str, list[Column]] = defaultdict(list)
    for column in head.free:
        if column.in_grid and not column.name.endswith("_TEXT"):
            questions[folded(column.question or "")].append(column)
    grids = [columns for columns in questions.values() if len(columns) > 1]
    gridded = {column for columns in grids for column in columns}
    rest = [c for c in head.free if c not in gridded and folded(c.name) not in ("count", "counts")]
    for columns in grids:
        ranked = [c for c in columns if _may_hold_ranks(c) or c.repeats > 0.5 or _at_the_ends(c)]
        yield columns[0].question, ranked if 2 * len(ranked) > len(columns) else []
    for run in _runs(rest):
        columns = _trimmed(run)
        asked = {column.question for column in columns}
        yield asked.pop() if len(asked) == 1 else None, columns


def doubt_about(head: Head, question: str | None, columns: list[Column], look: Look) -> str | None:
    cells = {value for column in columns for value in column.ranks}
    highest = max(rank for column in columns for rank in column.ranks.values())
    if head.header_recurs:
        return "the first line may be a ranking, not a header"
    if question is None and not all(c.holds_plain_ranks for c in columns if c.ranks):
        return "the cells may be names"
    labels = {value for column in columns for value in column.values} - cells
    ranked = Counter(c.ranks[v] for c in columns for v in c.cells[:_SAMPLE] if v in c.ranks)
    unknown = {folded(label) for label in labels if REFUSALS.isdisjoint(words(label))}
    unknown -= end_labels(columns).keys()
    if len(unknown) > 1 and 2 * len(unknown) >= len(cells):
        return "many cells hold no rank"
    if only_numbered(columns):
        return "the numbers may be the codes of items"
    first = head.columns[0]
    by_column = look.strict < 0.5 and not first.numeric and all(map(holds_a_ranking, columns))
    named = first.is_called(ITEM_WORDS) or (by_column and question is None)
    if first not in columns and named and not first.repeats:
        return "the rows may be the items"
    worded = all(
        not PLACE_WORDS.isdisjoint(words(c)) or re.search(r"\d(st|nd|rd|th)", c)
        for c in map(in_english, cells)
    )
    asked = not _RANKING_WORDS.isdisjoint(words(f"{question or ''} {columns[0].wording}"))
    within = sum(n for rank, n in ranked.items() if rank <= len(columns)) >= 0.8 * ranked.total()
    # Two small numbers, such as the goals of a match, often pass for a ranking by chance.
    two = len(columns) == 2 and look.strict < (0.6 if columns[0].name.endswith("]") else 0.8)
    untied = look.untied > 0.8 and not two and look.proper > (0 if question else 0.5)
    if worded or (within and (untied or (asked and look.proper > 0.5))):
        return None
    few = two or (highest <= 2 < len(columns) and look.untied < 0.3)
    return None if look.proper > 0.8 and not few else MAY_BE_RATINGS
