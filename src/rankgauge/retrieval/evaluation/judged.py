"""Where a run put the judged documents: all that any measure needs to know of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Bools, Floats, Ints, gather_rows, offsets_of
from rankgauge.retrieval.run import Run, spans


@dataclass(frozen=True, eq=False)
class Judged:
    """The judged results, by query and then by rank. Queries are numbered as in `qrels`."""

    qrels: Run
    #: How many results each query has, judged or not.
    retrieved: Ints
    rows: Ints
    ranks: Ints
    grades: Floats
    #: The lowest grade that is relevant.
    threshold: float = 1

    def total(self, values: Floats | Bools) -> Floats:
        """Each query's sum of a value for each judged result."""
        return np.bincount(self.rows, values, len(self.retrieved)).astype(np.float64)

    def running(self, flags: Bools) -> Ints:
        """For each judged result, how many up to and including it are flagged in its query."""
        sums = offsets_of(flags.astype(np.int64))
        starts = offsets_of(np.bincount(self.rows, minlength=len(self.retrieved)))
        return np.asarray(sums[1:] - sums[starts[self.rows]])

    @cached_property
    def relevant(self) -> Bools:
        return self.grades >= self.threshold

    @cached_property
    def precision(self) -> Floats:
        """The precision at each relevant result, and 0 at the others."""
        return np.asarray(self.relevant * self.running(self.relevant) / self.ranks)

    @cached_property
    def ideal(self) -> Self:
        """The run that returns every judged document, best first."""
        qrels = self.qrels
        return type(self)(
            qrels, qrels.lengths, qrels.rows, qrels.ranks, qrels.scores, self.threshold
        )

    @cached_property
    def wanted(self) -> Floats:
        """How many relevant documents each query has."""
        return self.ideal.total(self.ideal.relevant)

    def found(self, cutoff: float = np.inf) -> Floats:
        """How many relevant results each query has down to this rank."""
        return self.total(self.relevant & (self.ranks <= cutoff))

    def at_threshold(self, threshold: float | None) -> Self:
        return self if threshold is None else replace(self, threshold=threshold)

    def among(self, kept: Bools) -> Self:
        """Only these queries."""
        if kept.all():
            return self
        queries = [self.qrels.queries[row] for row in np.flatnonzero(kept).tolist()]
        results = kept[self.rows]
        return replace(
            self,
            qrels=self.qrels.select(queries),
            retrieved=self.retrieved[kept],
            rows=(np.cumsum(kept) - 1)[self.rows[results]],
            ranks=self.ranks[results],
            grades=self.grades[results],
        )


def judge(run: Run, qrels: Run, threshold: float) -> Judged:
    places = np.array([qrels.row_of.get(query, -1) for query in run.queries], np.int64)
    retrieved = np.zeros(len(qrels.queries), np.int64)
    retrieved[places[places >= 0]] = run.lengths[places >= 0]
    results, judgments = _same_fingerprints(run, qrels)
    own_rows = run.rows_of(results)
    rows, ranks = places[own_rows], results - run.offsets[own_rows] + 1
    same_id = run.ids(run.codes[results]) == qrels.ids(qrels.codes[judgments])
    hits = np.flatnonzero((rows == qrels.rows_of(judgments)) & same_id.to_numpy())
    hits = hits[np.argsort(rows[hits], kind="stable")]
    return Judged(
        qrels, retrieved, rows[hits], ranks[hits], qrels.scores[judgments[hits]], threshold
    )


def _same_fingerprints(run: Run, qrels: Run) -> tuple[Ints, Ints]:
    """The entries of the run, in order, and those of the qrels, that may be the same."""
    keys = qrels.fingerprints()
    order = np.argsort(keys)
    keys = keys[order]
    # The judgments whose keys start with the same bits are a bucket. Most buckets are empty.
    bits = min(len(keys).bit_length() + 2, 24)
    shift = np.uint64(64 - bits)
    starts = offsets_of(np.bincount((keys >> shift).view(np.int64), minlength=2**bits))
    filled = starts[1:] > starts[:-1]

    def of_piece(span: tuple[int, int]) -> tuple[Ints, Ints]:
        wanted = run.piece(*span).fingerprints()
        buckets = (wanted >> shift).view(np.int64)
        entries = np.flatnonzero(filled[buckets])
        bounds, members = gather_rows(starts, buckets[entries])
        entries = entries.repeat(np.diff(bounds))
        equal = keys[members] == wanted[entries]
        return run.offsets[span[0]] + entries[equal], order[members[equal]]

    found = executor.current().map(of_piece, spans(run.offsets))
    results, judgments = map(np.concatenate, zip((order[:0], order[:0]), *found, strict=True))
    return results, judgments
