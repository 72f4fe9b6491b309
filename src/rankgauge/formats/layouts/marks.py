"""A column per item and place, with a 1 where the voter filled in that oval."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rankgauge.formats.cells import OVER, UNDER, Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import Candidate, Entries, Layout, indices
from rankgauge.formats.layouts.places import laid_out
from rankgauge.formats.names import listed
from rankgauge.formats.numbers import parse_number
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.ovals import Oval, oval_of


@dataclass(frozen=True)
class Marks(Layout):
    name = "marks"
    title = "a column per item and place"
    reading = "below", False, "a ballot shows every candidate"
    literal = True

    ovals: tuple[Oval, ...] = ()

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        contests: dict[str, dict[Column, Oval]] = defaultdict(dict)
        for column in head.choose(options.get("columns")) or head.free:
            oval = oval_of(None, column.name) or oval_of(column.question, column.label)
            # Records hide the votes of small precincts behind a label.
            if oval and set(column.ranks.values()) <= {0, 1}:
                contests[oval.contest][column] = oval
        for contest, ovals in contests.items():
            items = list(dict.fromkeys(oval.item for oval in ovals.values()))
            places = {oval.place for oval in ovals.values()}
            if min(len(items), len(places)) > 1 and len(ovals) == len(items) * len(places):
                yield Candidate(
                    cls(indices(list(ovals)), tuple(ovals.values())),
                    f"the items are {listed(items, 4)}",
                    {"columns": head.spelt(list(ovals))},
                    contest or None,
                )

    def entries(self, batch: Batch) -> Entries:
        filled = batch.numbers(self.columns, parse_number) == 1
        names = list(dict.fromkeys(batch.style.name(oval.item) for oval in self.ovals))
        places = sorted({oval.place for oval in self.ovals})
        codes = np.full((len(places), len(batch)), UNDER, np.int32)
        for oval, rows in zip(self.ovals, filled, strict=True):
            own = codes[places.index(oval.place)]
            own[rows] = np.where(own[rows] == UNDER, names.index(batch.style.name(oval.item)), OVER)
        table = np.arange(OVER, len(names), dtype=np.int32)
        return laid_out(names, table, codes.ravel() - OVER, len(batch), len(places))

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        return f"Read as no mark: {listed(sorted(labels))}."
