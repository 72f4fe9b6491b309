"""What several runs returned, query by query, with each document numbered once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import polars as pl

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints, gather_rows, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.rankings import Rankings
from rankgauge.retrieval.run import Run, order_within, spans


@dataclass(frozen=True, eq=False)
class Pool:
    """Some queries. List `query * runs + run` is `offsets[list]:offsets[list + 1]`, best first."""

    runs: int
    offsets: Ints
    scores: Floats
    #: For each result, an index into `documents`.
    slots: Ints
    #: Each query's distinct documents are `documents[starts[query]:starts[query + 1]]`.
    documents: pl.Series
    starts: Ints

    def __len__(self) -> int:
        return len(self.starts) - 1

    def lengths(self, query: int) -> Ints:
        """How many results each run has."""
        bounds = self.offsets[query * self.runs : (query + 1) * self.runs + 1]
        return bounds[1:] - bounds[:-1]

    def rankings(
        self, query: int, weights: Floats, *, ties: bool = False, named: bool = False
    ) -> Rankings:
        """A row for each run that has results. Unless `named`, the items are mere numbers."""
        lengths = self.lengths(query)
        answered = lengths > 0
        lengths = lengths[answered]
        offsets, first = offsets_of(lengths), self.offsets[query * self.runs]
        results = slice(first, first + offsets[-1])
        start, stop = self.starts[query : query + 2].tolist()
        codes, places = self.slots[results] - start, np.arange(offsets[-1])
        if ties:
            scores = self.scores[results]
            tied = np.append(False, scores[1:] == scores[:-1])
            tied[offsets[:-1]] = False
            places = np.maximum.accumulate(places * ~tied)
        places -= offsets[:-1].repeat(lengths)
        items: Sequence[str | int] = range(stop - start)
        if named:
            names = self.documents[start:stop]
            items, codes = names.sort().to_list(), names.rank("ordinal").to_numpy()[codes] - 1
        rows = Chunk(len(items), offsets, codes, places, weights[answered])
        return Rankings(items=tuple(items), unranked="below", rows=rows)


def pools(runs: Sequence[Run], queries: Sequence[str]) -> list[Pool]:
    """These queries' results, in order, in pieces."""
    aligned = [run.select(queries) for run in runs]
    totals = np.sum([run.offsets for run in aligned], axis=0)
    stretches = ([run.piece(*span) for run in aligned] for span in spans(totals))
    return list(executor.current().map(_pool, stretches))


def _pool(runs: Sequence[Run]) -> Pool:
    lengths = np.array([run.lengths for run in runs])
    by_query = np.arange(lengths.size).reshape(lengths.shape).T.ravel()
    offsets, results = gather_rows(offsets_of(lengths.ravel()), by_query)
    names = pl.concat([run.ids(run.codes) for run in runs], rechunk=True)
    scores = np.concatenate([run.scores for run in runs])
    bounds = offsets[:: len(runs)]
    # Sorting by hash brings equal ids together. Should two ids share a hash, another seed helps.
    for seed in count():
        keys = names.hash(seed).to_numpy()[results]
        order = order_within(bounds, keys)
        keys, sources = keys[order], results[order]
        is_new = np.ones(len(keys) + 1, np.bool_)
        np.not_equal(keys[1:], keys[:-1], out=is_new[1:-1])
        is_new[bounds] = True
        repeats = np.flatnonzero(~is_new)
        if (names.gather(sources[repeats]) == names.gather(sources[repeats - 1])).all():
            break
    numbers = np.cumsum(is_new, dtype=np.int32) - 1
    slots = np.empty(len(keys), np.int32)
    slots[order] = numbers[:-1]
    documents = names.gather(sources[np.flatnonzero(is_new[:-1])])
    return Pool(len(runs), offsets, scores[results], slots, documents, numbers[bounds])
