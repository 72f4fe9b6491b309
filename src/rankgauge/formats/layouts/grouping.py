"""Bringing the rows of each ranker together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from rankgauge.core.arrays import Ints, gather_rows, offsets_of
from rankgauge.formats.cells import Batch
from rankgauge.formats.distinct import as_text
from rankgauge.formats.layouts.layout import MOST_NAMED_RANKERS
from rankgauge.formats.names import folded


@dataclass(frozen=True)
class Groups:
    offsets: Ints
    #: The rows, group by group. None where they stand so already.
    order: Ints | None = None
    #: Where they are few and are more than a numbering.
    names: Sequence[str] | None = None
    #: The group of the rows that name no ranker.
    nameless: int | None = None

    @property
    def first_rows(self) -> Ints:
        return self.offsets[:-1] if self.order is None else self.order[self.offsets[:-1]]


def labels_of(frame: pl.DataFrame, columns: Sequence[int]) -> pl.Series:
    """The text of some columns without stray spaces, and empty for a blank."""
    parts = [as_text(frame[str(column)]).str.strip_chars().fill_null("") for column in columns]
    joined = parts[0]
    for part in parts[1:]:
        joined = (joined + " / " + part).str.strip_chars(" /")
    return joined


def runs(frame: pl.DataFrame, columns: Sequence[int]) -> tuple[Ints, pl.Series]:
    """Where each run of rows with one label starts, and that label."""
    cells = frame.select(map(str, columns))
    changes = cells.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))).to_series()
    starts = np.append(0, changes.slice(1).arg_true().to_numpy() + 1)
    return starts, labels_of(cells[starts], columns)


def _respelt(labels: pl.Series, lengths: Ints, codes: Ints) -> pl.Series:
    """With one spelling for each ranker, unless that would give one of them an item twice."""
    first: dict[str, str] = {}
    spelling = {
        name: first.setdefault(folded(name), name) for name in labels.unique(maintain_order=True)
    }
    if len(first) == len(spelling):
        return labels
    merged, run = labels.replace(spelling), np.repeat(np.arange(len(labels)), lengths)
    before, after = (
        pl.DataFrame({"a": s.gather(run), "b": codes}).n_unique() for s in (labels, merged)
    )
    return merged if after == before else labels


def group_rows(batch: Batch, columns: Sequence[int], codes: Ints) -> Groups:
    """Groups in the order of their first rows. `codes` are the rows' items."""
    if not columns or not len(batch):
        return Groups(np.array([0, len(batch)][: 1 + bool(len(batch))]))
    # Rows mostly come in runs, so the text of each run's first row is all that needs a look.
    starts, labels = runs(batch.frame, columns)
    offsets: Ints = np.append(starts, len(batch)).astype(np.int64)
    distinct = labels.n_unique()
    if distinct <= MOST_NAMED_RANKERS and not batch.style.exact:
        labels = _respelt(labels, np.diff(offsets), codes)
        distinct = labels.n_unique()
    order = None
    if distinct < len(labels):
        parts = (
            labels.to_frame("label").with_row_index().group_by("label", maintain_order=True).all()
        )
        labels, members = parts["label"], parts["index"].explode().to_numpy().astype(np.int64)
        ends, order = gather_rows(offsets, members)
        offsets = ends[offsets_of(parts["index"].list.len().to_numpy())]
    names = None
    if len(labels) <= MOST_NAMED_RANKERS:
        names = list(map(batch.style.name, labels))
        if [name for name in names if name] == [str(n + 1) for n in range(sum(map(bool, names)))]:
            names = None
    return Groups(offsets, order, names, labels.index_of(""))
