"""Long form: a row for each ranker and item, with a rank or a score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, offsets_of
from rankgauge.core.tidy import EMPTY
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.grouping import Groups, group_rows
from rankgauge.formats.layouts.layout import (
    RANKER_WORDS,
    SCORE_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
    lower_is_better,
    sign_of,
)
from rankgauge.formats.layouts.roles import counts_from_one, names_items, roles_of, value_columns
from rankgauge.formats.names import listed, quoted
from rankgauge.formats.numbers import LABEL, parse_number, parse_rank
from rankgauge.formats.options import ReadOptions

NO_RANKS, NO_SCORE, NO_ITEM = "ranker gave no ranks", "no score", "no item"
DECLARATION = "only declares an item"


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
    #: Whether a rank of 0 or less is a label, like DNF.
    from_one: bool = False

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        if options.get("columns") or (head.ragged and head.header_recurs):
            return
        for value, ranked in value_columns(head, options):
            for ranker, item in roles_of(head, value, ranked, options):
                found = cls._candidate(head, options, ranker, item, value, ranked)
                if not found.needs:
                    yield found
                    continue
                for best in ("low", "high") if lower_is_better(value) else ("high", "low"):
                    each = cls._candidate(
                        head, options | {"best": best}, ranker, item, value, ranked
                    )
                    yield replace(each, needs=found.needs)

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
        rising = value.is_called(SCORE_WORDS) and not lower_is_better(value)
        if not (ranked or options.get("best") or rising):
            needs = f"the direction of {quoted(value.name)} is unknown"
        given |= {} if ranked else {"best": best}
        named = options.get("item_column") or names_items(item)
        texts = [c for c in head.free if c.filled and not c.numeric and c is not value]
        if (
            not ranker
            and not (named and (ranked or len(head.free) == 2))
            and not (ranked and texts == [item])
        ):
            doubt = "no column names a ranker"
        elif not ranker and ranked and best == "high" and not options.get("rank_column"):
            doubt = "`--best high` may be meant for other columns"
        elif not ranked and not named and not any(c.is_called(RANKER_WORDS) for c in ranker):
            doubt = "the headers do not say which column has the items"
        elif len(ranker) == 1 and not (named or ranker[0].repeats):
            doubt = "no ranker has two rows"
        elif not (named or item.repeats or (ranked and len(texts) <= 2)):
            doubt = "no item recurs"
        by = f"each {' and '.join(quoted(c.name) for c in ranker)}" if ranker else "the table"
        summary = f"{by} ranks {quoted(item.name)} by {quoted(value.name)}"
        summary += "" if ranked else f", {best}est first"
        roles = [" ".join(c.words) for c in (*ranker, item, value)][-3:]
        usual = roles[-2:] == ["item", "rank"] and roles[:-2] in ([], ["ranker"], ["component"])
        guessed = not options.get("ranker_column") and not usual and not insisted(options, cls)
        from_one = ranked and best == "low" and counts_from_one(ranker, value)
        return Candidate(
            cls(indices([item, value, *ranker]), ranked, sign_of(best), guessed, from_one),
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
        if self.from_one and len(unplaced := np.flatnonzero(values <= 0)):
            batch.labels[f"{values[unplaced[0]]:g}"] = len(unplaced), batch.line(int(unplaced[0]))
            values[unplaced] = LABEL
        groups = group_rows(batch, self.together, codes)
        keys = -values if self.sign < 0 else values
        dropped: dict[str, int] = {}
        no_show: dict[str, Bools] = {}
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
        """A blank rank or a label is last. A row that lacks anything else is left out."""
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
