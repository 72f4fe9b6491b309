"""Where a run put the judged documents: all that any measure needs to know of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, offsets_of
from rankgauge.retrieval.run import Run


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
    # Most results are unjudged, and a table of bits turns those away faster than a join does.
    mask = np.uint64(2 ** min(len(qrels.codes).bit_length() + 5, 26) - 1)
    sieve = np.zeros(int(mask) + 1, np.bool_)
    sieve[qrels.fingerprints() & mask] = True
    passed = [sieve[(piece.fingerprints() & mask).view(np.int64)] for piece in run.pieces()]
    candidates = run.entries(np.flatnonzero(np.concatenate([sieve[:0], *passed])))
    places = np.array([qrels.row_of.get(query, -1) for query in run.queries], np.int64)
    grades = qrels.entries(np.arange(len(qrels.codes))).select("row", "document", grade="score")
    hits = (
        candidates.with_columns(row=places[candidates["row"].to_numpy()])
        .join(grades, on=["row", "document"])
        .sort("row", "rank")
    )
    retrieved = np.zeros(len(qrels.queries), np.int64)
    retrieved[places[places >= 0]] = run.lengths[places >= 0]
    rows, ranks, values = (hits[name].to_numpy() for name in ("row", "rank", "grade"))
    return Judged(qrels, retrieved, rows, ranks, values, threshold)
