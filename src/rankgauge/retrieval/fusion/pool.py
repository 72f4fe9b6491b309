"""What several runs returned, query by query, with each document numbered once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import cast

import numpy as np
import polars as pl

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints, gather_rows, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item
from rankgauge.retrieval.run import Run, spans


@dataclass(frozen=True, eq=False)
class Pool:
    """Some queries. List `query * runs + run` is `offsets[list]:offsets[list + 1]`, best first."""

    runs: int
    offsets: Ints
    #: Empty unless the pool was made `scored`: ties need them, but ranks do not.
    scores: Floats
    #: For each result, an index into `documents`.
    slots: Ints
    #: Each query's distinct documents are `documents[starts[query]:starts[query + 1]]`.
    documents: pl.Series
    starts: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def rankings(
        self, queries: range, weights: Floats, *, ties: bool = False, named: bool = False
    ) -> Rankings:
        """A row for each run that has results for a query. No two queries share an item.

        Unless `named`, which is for one query, the items are mere numbers.
        """
        bounds = self.offsets[queries.start * self.runs : queries.stop * self.runs + 1]
        lengths = bounds[1:] - bounds[:-1]
        answered = lengths.nonzero()[0]
        lengths, results = lengths[answered], slice(bounds[0], bounds[-1])
        offsets = offsets_of(lengths)
        start, stop = int(self.starts[queries.start]), int(self.starts[queries.stop])
        codes, places = self.slots[results] - start, np.arange(offsets[-1], dtype=np.int32)
        if ties:
            scores = self.scores[results]
            tied = np.append(False, scores[1:] == scores[:-1])
            tied[offsets[:-1]] = False
            places = np.maximum.accumulate(places * ~tied)
        places -= offsets[:-1].astype(np.int32).repeat(lengths)
        items: Sequence[Item] = range(stop - start)
        if named:
            names = self.documents[start:stop]
            items, codes = (
                tuple(names.sort().to_list()),
                names.rank("ordinal").to_numpy()[codes] - 1,
            )
        rows = Chunk(len(items), offsets, codes, places, weights[answered % self.runs])
        # A range does all that a method asks of a tuple, and costs nothing to make.
        return Rankings(items=cast("tuple[Item, ...]", items), unranked="below", rows=rows)


def pools(runs: Sequence[Run], queries: Sequence[str], *, scored: bool = False) -> list[Pool]:
    """These queries' results, in order, in pieces."""
    aligned = [run.select(queries) for run in runs]
    totals = np.sum([run.offsets for run in aligned], axis=0)
    stretches = ([run.piece(*span) for run in aligned] for span in spans(totals))
    return list(executor.current().map(lambda stretch: _pool(stretch, scored), stretches))


def _pool(runs: Sequence[Run], scored: bool) -> Pool:
    lengths = np.array([run.lengths for run in runs])
    by_query = np.arange(lengths.size).reshape(lengths.shape).T.ravel()
    offsets, results = gather_rows(offsets_of(lengths.ravel()), by_query)
    listed = [run.among_few(run.codes) for run in runs]
    names = pl.concat([part for part, _ in listed], rechunk=True)
    shifts = offsets_of(np.array([len(part) for part, _ in listed]))
    sources = np.concatenate([at + shift for (_, at), shift in zip(listed, shifts, strict=False)])
    sources, bounds = sources.take(results), offsets[:: len(runs)].copy()
    slots, firsts = np.empty(len(sources), np.int32), np.empty(len(sources), np.int32)
    starts = np.zeros(len(bounds), np.int64)
    # Should two ids share a hash, another seed helps.
    for seed in count():
        keys = names.hash(seed).to_numpy().view(np.int64).take(sources)
        table = np.full(4 << int(np.diff(bounds).max()).bit_length(), -1, np.int32)
        _number.sized(4 * len(keys))(keys, bounds, table, slots, firsts, starts)
        documents = names.gather(sources.take(firsts[: starts[-1]]))
        again = np.flatnonzero(firsts.take(slots) != np.arange(len(slots), dtype=np.int32))
        if (documents.gather(slots.take(again)) == names.gather(sources.take(again))).all():
            break
    scores = np.concatenate([run.scores for run in runs]).take(results) if scored else np.empty(0)
    return Pool(len(runs), offsets, scores, slots, documents, starts)


@kernel()
def _number(keys: Ints, bounds: Ints, table: Ints, slots: Ints, firsts: Ints, starts: Ints) -> None:
    """Number each query's distinct keys as they first appear, with a hash table of the numbers."""
    mask, total = len(table) - 1, 0
    for query in range(len(bounds) - 1):
        # The numbers that earlier queries left in the table mark free cells.
        start = total
        for entry in range(bounds[query], bounds[query + 1]):
            cell = keys[entry] & mask
            while table[cell] >= start and keys[firsts[table[cell]]] != keys[entry]:
                cell = (cell + 1) & mask
            if table[cell] < start:
                table[cell], firsts[total] = total, entry
                total += 1
            slots[entry] = table[cell]
        starts[query + 1] = total
