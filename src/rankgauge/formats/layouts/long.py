"""Long form: a row for each ranker and item, with a rank or a score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, offsets_of
from rankgauge.core.tidy import EMPTY
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.grouping import Groups, group_rows
from rankgauge.formats.layouts.layout import (
    ITEM_WORDS,
    RANKER_WORDS,
    SCORE_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
    sign_of,
)
from rankgauge.formats.names import listed, quoted, vocabulary
from rankgauge.formats.numbers import LABEL, parse_number, parse_rank
from rankgauge.formats.options import ReadOptions

NO_RANKS, NO_SCORE, NO_ITEM = "ranker gave no ranks", "no score", "no item"
DECLARATION = "only declares an item"
_RANK_WORDS = vocabulary(
    "rank ranking position pos place placing placement finish finishing order preference pref "
    "priority standing rang platz"
)
_QUALIFIERS = vocabulary("final overall given assigned item number no num value text my your")
_SAMPLE = 400


def _distinct(columns: Sequence[Column]) -> float:
    """The share of the rows that these columns tell apart."""
    rows = [r for r in zip(*(c.cells[:_SAMPLE] for c in columns), strict=True) if all(r)]
    return len(set(rows)) / len(rows) if rows else 1.0


def _same_partition(first: Sequence[Column], second: Sequence[Column]) -> bool:
    return _distinct(first) == _distinct([*first, *second]) == _distinct(second)


def _values(head: Head, options: ReadOptions) -> list[tuple[Column, bool]]:
    """The columns that may order the items, and whether each holds ranks."""
    if given := head.choose(options.get("rank_column")):
        return [(given[0], True)]
    if given := head.choose(options.get("score_column")):
        return [(given[0], False)] * (len(given) == 1)
    free = [c for c in head.free if c.question is None and c.words]
    ranks = [
        c
        for c in free
        if c.is_called(_RANK_WORDS) and not any(word.isdigit() for word in c.words)
        if c.holds_plain_ranks or (not c.filled and c.words == ["rank"])
    ]
    pure = [c for c in ranks if set(c.words) <= _RANK_WORDS | _QUALIFIERS]
    if ranks := pure or ranks:
        return [
            (c, True)
            for c in ranks
            if c is ranks[0]
            or c.ranks.keys() - ranks[0].ranks.keys()
            or _distinct([c, ranks[0]]) > _distinct([c])
        ]
    numeric = [c for c in free if c.numeric and not c.is_called(RANKER_WORDS | ITEM_WORDS)]
    scores = [c for c in numeric if c.is_called(SCORE_WORDS)]
    return [(c, False) for c in scores or numeric[-1:]] if len(scores) < 4 else []


def _item_merit(column: Column) -> tuple[bool, ...]:
    named = column.is_called(ITEM_WORDS) or column.words == ["name"]
    recurs = column.repeats > 0
    return (
        named,
        not column.is_called(RANKER_WORDS),
        recurs,
        not column.numeric,
        not column.bookkeeping,
    )


def _roles(
    head: Head, value: Column, ranked: bool, options: ReadOptions
) -> list[tuple[list[Column], Column]]:
    """The likeliest rankers and items: no ranker has an item twice, and few have a rank twice."""
    given_rankers = head.choose(options.get("ranker_column"))
    given_items = head.choose(options.get("item_column"))
    others = [c for c in head.columns[:60] if c is not value and c.filled]
    items = given_items or [c for c in others if c not in head.taken and c not in given_rankers]
    items.sort(key=_item_merit, reverse=True)
    likely = [
        c
        for c in others
        if c.is_called(RANKER_WORDS) or c.words == ["component"] or c.repeats > 0.3
    ]
    rankers = [given_rankers] if given_rankers else [[c] for c in likely]
    if given_rankers and given_items:
        return [(given_rankers, given_items[0])]
    found = []
    for trial in (rankers, [] if given_rankers else map(list, combinations(likely[:6], 2))):
        for ranker in trial:
            untied = _distinct([*ranker, value]) if ranked else 1
            named = any(c.is_called(RANKER_WORDS) or c.words == ["component"] for c in ranker)
            for item in (c for c in items[:6] if c not in ranker):
                plain = named and _item_merit(item)[0]
                if _distinct([*ranker, item]) > (0.75 if plain else 0.9) and (
                    named or untied > 0.6
                ):
                    if named or item.repeats or _distinct([value]) < 0.7:
                        merit = _item_merit(item)[:2], named, untied > 0.6, _item_merit(item)
                        found.append((merit, ranker, item))
        if found:
            break
    top = max((merit for merit, _, _ in found), default=None)
    roles: list[tuple[list[Column], Column]] = []
    for merit, ranker, item in found:
        if merit == top and not any(
            _same_partition(ranker, r)
            and (_same_partition([item], [i]) or _distinct([item]) < _distinct([i]))
            for r, i in roles
        ):
            roles.append((ranker, item))
    single = not given_rankers and items and items[0].repeats <= 0.1
    if single and not any(
        c.is_called(RANKER_WORDS) or c.words == ["component"] for r, _ in roles for c in r
    ):
        if (
            not roles
            or not ranked
            or _distinct([value]) > 0.7
            or _item_merit(items[0])[0]
            and not roles[0][1].repeats
            and value.cells[:_SAMPLE].count("1") < 2
        ):
            return [([], items[0])]
    return roles


@dataclass(frozen=True)
class Long(Layout):
    """Its columns are the item, the rank or score, and then those that name the ranker."""

    name = "long"
    title = "long form"
    takes = frozenset({"ranker_column", "item_column", "rank_column", "score_column", "best"})
    reading = "unseen", False, "in long form, a ranker has a row for each item that it saw"
    count_names = frozenset({"count"})

    ranked: bool = True
    sign: float = 1.0
    #: Whether the ranker's column was found and not given, so that the whole file has to fit it.
    guessed: bool = False

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        if options.get("columns") or (head.ragged and head.header_recurs):
            return
        for value, ranked in _values(head, options):
            for ranker, item in _roles(head, value, ranked, options):
                yield cls._candidate(head, options, ranker, item, value, ranked)

    @classmethod
    def _candidate(
        cls, head: Head, options: ReadOptions,
        ranker: list[Column], item: Column, value: Column, ranked: bool,
    ) -> Candidate:  # fmt: skip
        best = options.get("best") or ("low" if ranked else "high")
        given = {"ranker_column": head.spelt(ranker)} if ranker else {}
        given["item_column"] = head.spelt([item])
        given["rank_column" if ranked else "score_column"] = head.spelt([value])
        doubt = needs = None
        if not (ranked or options.get("best") or value.is_called(SCORE_WORDS)):
            needs = (
                f"the direction of {quoted(value.name)} is unknown (`--best high` or `--best low`)"
            )
        given |= {} if ranked else {"best": best}
        named = options.get("item_column") or _item_merit(item)[0]
        texts = [c for c in head.free if c.filled and not c.numeric and c is not value]
        if (
            not ranker
            and not (named and (ranked or len(head.free) == 2))
            and not (ranked and texts == [item])
        ):
            doubt = "no column names a ranker"
        elif not ranked and not named and not any(c.is_called(RANKER_WORDS) for c in ranker):
            doubt = "the headers do not say which column has the items"
        elif not (named or item.repeats or (ranked and len(texts) <= 2)):
            doubt = "no item recurs"
        by = f"each {' and '.join(quoted(c.name) for c in ranker)}" if ranker else "the table"
        summary = f"{by} ranks {quoted(item.name)} by {quoted(value.name)}"
        summary += "" if ranked else f", {best}est first"
        usual = [c.words for c in (*ranker, item, value)][-3:] in (
            [["ranker"], ["item"], ["rank"]], [["item"], ["rank"]], [["component"], ["item"], ["rank"]],
        )  # fmt: skip
        guessed = not options.get("ranker_column") and not usual and not insisted(options, cls)
        return Candidate(
            cls(indices([item, value, *ranker]), ranked, sign_of(best), guessed),
            summary,
            given,
            doubt=doubt,
            needs=needs,
            notes=() if usual else (f"{summary[0].upper()}{summary[1:]}.",),
        )

    @property
    def together(self) -> tuple[int, ...]:
        return self.columns[2:]

    @property
    def whole(self) -> bool:  # type: ignore[override]
        return not self.together

    def entries(self, batch: Batch) -> Entries:
        names, (codes,) = batch.items(self.columns[:1])
        (values,) = batch.numbers(self.columns[1:2], parse_rank if self.ranked else parse_number)
        groups = group_rows(batch, self.together, codes)
        keys, dropped, no_show = values * self.sign if self.sign < 0 else values, {}, {}
        if groups.order is not None:
            codes, keys, values = (array.take(groups.order) for array in (codes, keys, values))
        sizes = np.diff(groups.offsets)
        if groups.nameless is not None or codes.min(initial=0) < 0 or not np.isfinite(values).all():
            codes, keys, sizes, dropped, no_show = self._without_blanks(
                batch, groups, codes, values
            )
        return Entries(
            names,
            groups.offsets,
            codes,
            keys,
            rows=groups.first_rows,
            sizes=sizes,
            rankers=groups.names,
            reasons=no_show,
            dropped=dropped,
            members=groups.order,
        )

    def _without_blanks(
        self, batch: Batch, groups: Groups, codes: Ints, values: Floats
    ) -> tuple[Ints, Floats, Ints, dict[str, int], dict[str, Bools]]:
        """A blank rank or a label is last. Without a ranker, an item or a score, a row is left out."""
        group = np.repeat(np.arange(len(groups.offsets) - 1), np.diff(groups.offsets))
        given, named = np.isfinite(values), codes >= 0
        orphan = group == (-1 if groups.nameless is None else groups.nameless)
        if (lost := orphan & named & given).any():
            row = lost.argmax() if groups.order is None else groups.order[lost.argmax()]
            raise batch.fault(row, "this row has no ranker", "Name the ranker in every row.")
        unscored = np.isnan(values) & (not self.ranked)
        reasons = {
            EMPTY: ~named & ~given,
            NO_ITEM: ~named & given,
            DECLARATION: named & orphan,
            NO_SCORE: named & ~orphan & unscored,
        }
        kept = named & ~orphan & ~unscored
        size = len(groups.offsets) - 1
        silent = np.bincount(group[kept & given], minlength=size) == 0
        return (
            np.where(kept & ~silent[group], codes, -1),
            np.where(given, values * self.sign, LABEL),
            np.diff(offsets_of(kept)[groups.offsets]),
            {reason: int(rows.sum()) for reason, rows in reasons.items()},
            {NO_RANKS: silent},
        )

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        return f"Read as seen and placed last: {listed(sorted(labels))}."
