"""A column per item, whose cells are ranks: `Question [Option]` over `2`, `2nd choice`, `Second`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import (
    ITEM_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
)
from rankgauge.formats.names import folded, listed, quoted, vocabulary, words
from rankgauge.formats.numbers import PLACE_WORDS, parse_rank
from rankgauge.formats.options import ReadOptions

_RANKING_WORDS = vocabulary("rank ranks ranking ranked order prioritise prioritize")
_ABOUT_THE_RANKER = vocabulary(
    "age year group class grade ward district region wave round gender sex weight weights n votes "
    "progress finished status duration score total voter judge ranker rater user participant no "
    "number comment comments notes name feedback"
)
_REFUSALS = vocabulary("no not none never abstain skip skipped unranked blank na x don dk unsure")
_PREFIX = re.compile(r"(.+?)(?:[_/:.]|\s-\s)\s*\S")
_SAMPLE = 150


@kernel()
def _sort_out(
    ranks: Floats, table: Ints, least: float, ends: Ints, codes: Ints, keys: Floats
) -> None:
    """From a row of ranks for each item to each ranker's ranked items, nearly always in order."""
    width, kept = len(table), 0
    for row in range(ranks.shape[1]):
        first = kept
        for column in range(width):
            rank = ranks[column, row]
            if least <= rank < np.inf:
                codes[kept], keys[kept] = table[column], rank
                kept += 1
        # In a strict ranking, the rank says where the item goes. `tidy` sorts any other.
        for entry in range(first, kept):
            for _ in range(kept - first):
                home = first + int(min(keys[entry], width + 1.0)) - 1
                if home < first or home >= kept or keys[home] == keys[entry]:
                    break
                codes[entry], codes[home] = codes[home], codes[entry]
                keys[entry], keys[home] = keys[home], keys[entry]
        ends[row + 1] = kept


def is_ranking(ranks: Sequence[float]) -> bool:
    """Whether these sorted numbers are 1, 2, 3, with ties as 1, 2, 2, 4 or 1, 2.5, 2.5, 4 or so."""
    ahead = 0
    for level, (rank, tied) in enumerate(groupby(ranks), 1):
        size = len(list(tied))
        if rank not in (level, ahead + 1, ahead + (size + 1) / 2):
            return False
        ahead += size
    return True


@dataclass(frozen=True)
class _Look:
    """How much the rows of some columns look like rankings."""

    zero_is_rank: bool
    rows: int
    #: Shares of the rows: that count from 1 without a gap, that have no ties, and that do both.
    proper: float
    untied: float
    strict: float

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "_Look":
        cells = ([column.ranks.get(cell) for cell in column.cells[:_SAMPLE]] for column in columns)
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
    refusals = labels_only and all(not _REFUSALS.isdisjoint(words(v)) for v in column.values)
    return not column.filled or column.holds_ranks or refusals


def _runs(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """Neighbouring columns of ranks, cut where the headers' prefix changes."""
    fit = [c for c in columns if c.name and _may_hold_ranks(c)]
    for _, numbered in groupby(enumerate(fit), lambda entry: entry[1].index - entry[0]):
        run = [column for _, column in numbered]
        prefixes = [found[1] if (found := _PREFIX.match(c.name)) else None for c in run]
        shared = Counter(prefixes)
        keys = {c: p if shared[p] > 1 else None for c, p in zip(run, prefixes, strict=True)}
        parts = [list(part) for _, part in groupby(run, keys.__getitem__)]
        whole = len(parts) == 1 or _Look.of(run).untied > 0.8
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
    whole = _Look.of(run)
    for columns, rows in trials:
        if whole.strict < 0.3 and 1 < len(columns) < len(run) and whole.rows >= rows:
            look = _Look.of(columns)
            if look.strict > 0.9 or (rows == 1 and look.proper > max(0.9, whole.proper + 0.3)):
                return columns
    return run


def _groups(head: Head) -> Iterator[tuple[str | None, list[Column]]]:
    questions: dict[str, list[Column]] = defaultdict(list)
    for column in head.free:
        if column.question is not None and not column.name.endswith("_TEXT"):
            questions[folded(column.question)].append(column)
    # `Jean - Paul` among plain names is a name too.
    grids = [columns for columns in questions.values() if len(columns) > 1]
    gridded = {column for columns in grids for column in columns}
    rest = [c for c in head.free if c not in gridded and folded(c.name) not in ("count", "counts")]
    for columns in grids:
        ranked = [c for c in columns if _may_hold_ranks(c) or c.repeats > 0.5]
        yield columns[0].question, ranked if 2 * len(ranked) > len(columns) else []
    for run in _runs(rest):
        yield None, _trimmed(run)


def _doubt(head: Head, question: str | None, columns: list[Column], look: _Look) -> str | None:
    cells = {value for column in columns for value in column.ranks}
    highest = max(rank for column in columns for rank in column.ranks.values())
    if head.header_recurs:
        return "the first line may be a ranking, not a header"
    if question is None and not all(c.holds_plain_ranks for c in columns if c.ranks):
        return "the cells may be names"
    first = head.columns[0]
    if first not in columns and first.is_called(ITEM_WORDS) and not first.repeats:
        return "the rows may be the items"
    worded = all(
        not PLACE_WORDS.isdisjoint(words(c)) or re.search(r"\d(st|nd|rd|th)", c) for c in cells
    )
    asked = not _RANKING_WORDS.isdisjoint(words(question or ""))
    within = highest <= len(columns)
    if worded or (within and (look.untied > 0.8 or (asked and look.proper > 0.5))):
        return None
    few = highest <= 2 < len(columns) and look.untied < 0.3
    return None if look.proper > 0.8 and not few else "the numbers may be ratings, not ranks"


@dataclass(frozen=True)
class Items(Layout):
    name = "items"
    title = "a column per item"
    takes = frozenset({"best"})
    reading = "below", True, "in a survey, every ranker sees every option"
    literal = True

    labels: tuple[str, ...] = ()
    #: The lowest number that is a rank. Below it, a number stands for a blank.
    least: float = 0.5
    #: Whether the cells are scores, of which the highest is best.
    high: bool = False

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen = head.choose(options.get("columns"))
        groups = [(chosen[0].question, chosen)] if chosen else list(_groups(head))
        groups = [(q, g) for q, g in groups if len(g) > 1 and any(c.holds_ranks for c in g)]
        if not groups and insisted(options, cls):
            groups = [(None, [c for c in chosen or head.free if c.name])]
        for question, columns in groups:
            if not any(column.ranks for column in columns):
                continue
            look, best = _Look.of(columns), options.get("best")
            doubt = _doubt(head, question, columns, look)
            shared = question is not None and len({folded(c.question or "") for c in columns}) == 1
            labels = tuple(column.label if shared else column.name for column in columns)
            least = (
                -np.inf if best and (doubt or best == "high") else 0 if look.zero_is_rank else 0.5
            )
            given = {"columns": head.spelt(columns)}
            if doubt and "ratings" in doubt:
                given["best"] = "high"
            prefix = _PREFIX.match(columns[0].name)
            yield Candidate(
                cls(indices(columns), labels, least, best == "high"),
                f"the items are {listed(labels, 4)}",
                given,
                question if question is not None else prefix[1] if prefix else None,
                doubt,
            )

    def entries(self, batch: Batch) -> Entries:
        ranks = batch.numbers(self.columns, parse_rank)
        shown = list(map(batch.style.name, self.labels))
        code_of = {name: code for code, name in enumerate(dict.fromkeys(shown))}
        table = np.array([code_of[name] for name in shown], np.int32)
        ends = np.zeros(len(batch) + 1, np.int64)
        codes, keys = np.empty(ranks.size, np.int32), np.empty(ranks.size)
        least = max(float(self.least), -(2.0**62))
        _sort_out.sized(3 * ranks.size)(ranks, table, least, ends, codes, keys)
        keys = keys[: ends[-1]]
        return Entries(list(code_of), ends, codes[: ends[-1]], -keys if self.high else keys)

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        uses: Counter[str] = Counter()
        for label, (count, _) in labels.items():
            uses[folded(label)] += count
        for label, (_, line) in labels.items():
            if uses[folded(label)] == 1 and _REFUSALS.isdisjoint(words(label)):
                cure = "Write the rank as a number, or clear the cell."
                raise InputError(f"{quoted(label)} is not a rank", cure, line=line)
        return f"Read as not ranked: {listed(sorted(labels))}."
