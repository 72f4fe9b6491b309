"""A column per item, with ranks in its cells: `Q [Option]` over `2`, `2nd choice`, `Second`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.errors import InputError
from rankgauge.core.jit import kernel
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Head
from rankgauge.formats.layouts.layout import (
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
)
from rankgauge.formats.layouts.rank_columns import (
    MAY_BE_RATINGS,
    REFUSALS,
    Look,
    counts_upwards,
    doubt_about,
    end_labels,
    prefix_of,
    rank_columns,
)
from rankgauge.formats.names import folded, listed, quoted, words
from rankgauge.formats.numbers import parse_rank
from rankgauge.formats.options import ReadOptions


@kernel()
def _place(ranks: Floats, table: Ints, least: float, codes: Ints) -> bool:
    """Put each item where its rank says. Return False at a tie, or a rank that has no place."""
    width, first = len(table), np.ceil(least)
    for column in range(width):
        for row in range(ranks.shape[1]):
            rank = ranks[column, row]
            if least <= rank < np.inf:
                place = int(min(rank - first, width))
                if place == width or place != rank - first or codes[row, place] >= 0:
                    return False
                codes[row, place] = table[column]
    return True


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
    #: The ranks of labels such as `Best`.
    ends: tuple[tuple[str, float], ...] = ()

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen = head.choose(options.get("columns"))
        groups = [(chosen[0].question, chosen)] if chosen else list(rank_columns(head))
        groups = [(q, g) for q, g in groups if len(g) > 1 and any(c.holds_ranks for c in g)]
        if not groups and insisted(options, cls):
            groups = [(None, [c for c in chosen or head.free if c.name])]
        for question, columns in groups:
            if not any(column.ranks for column in columns):
                continue
            ends, best = end_labels(columns), options.get("best")
            look = Look.of(columns, ends)
            doubt = doubt_about(head, question, columns, look)
            shared = question is not None and len({folded(c.question or "") for c in columns}) == 1
            labels = tuple(column.label if shared else column.name for column in columns)
            least = (
                -np.inf if best and (doubt or best == "high") else 0 if look.zero_is_rank else 0.5
            )
            given = {"columns": head.spelt(columns)}
            needs = None
            if not best and counts_upwards(columns):
                needs = "the wording says that higher is better; if not, give `--best low`"
            if needs or doubt == MAY_BE_RATINGS:
                given["best"] = "high"
            yield Candidate(
                cls(indices(columns), labels, least, best == "high", tuple(ends.items())),
                f"the items are {listed(labels, 4)}",
                given,
                prefix_of(columns[0]),
                doubt,
                needs,
                notes=tuple(f"{quoted(label)} is read as rank {n:g}." for label, n in ends.items()),
            )

    def entries(self, batch: Batch) -> Entries:
        ends = dict(self.ends)
        ranks = batch.numbers(
            self.columns, lambda text, mark: ends.get(folded(text)) or parse_rank(text, mark)
        )
        shown = list(map(batch.style.name, self.labels))
        code_of = {name: code for code, name in enumerate(dict.fromkeys(shown))}
        table = np.array([code_of[name] for name in shown], np.int32)
        offsets = np.arange(len(batch) + 1) * len(table)
        codes = np.full((len(batch), len(table)), -1, np.int32)
        strict = self.least >= 0 and not self.high
        if strict and _place.sized(ranks.size)(ranks, table, float(self.least), codes):
            return Entries(list(code_of), offsets, codes.ravel())
        ranks = np.ascontiguousarray(ranks.T)
        given = (ranks >= self.least) & np.isfinite(ranks)
        keys = -ranks[given] if self.high else ranks[given]
        items = np.broadcast_to(table, given.shape)[given]
        return Entries(list(code_of), offsets_of(given.sum(axis=1)), items, keys)

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        uses: Counter[str] = Counter()
        for label, (count, _) in labels.items():
            uses[folded(label)] += count
        for label, (_, line) in labels.items():
            if uses[folded(label)] == 1 and REFUSALS.isdisjoint(words(label)):
                cure = "Write the rank as a number, or clear the cell."
                raise InputError(f"{quoted(label)} is not a rank", cure, line=line)
        return f"Read as not ranked: {listed(sorted(labels))}."
