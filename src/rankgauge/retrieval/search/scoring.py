"""The best documents for weighted queries."""

import inspect
import threading
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.limits import require_memory
from rankgauge.core.progress import stage
from rankgauge.retrieval.search import pruning
from rankgauge.retrieval.search.index import Bags, Postings

#: What NumPy takes, in nanoseconds, and what one of the steps that `Kernel.sized` counts does.
QUERY_COST, TERM_COST, POSTING_COST, DOCUMENT_COST = 20_000, 6_000, 12, 0.25
STEP_COST = 2000
#: Below this many documents, only a search that costs as much as compiling is compiled.
SMALL_COLLECTION, COMPILING_COST = 20_000, 3_000_000_000
#: The least and the most that one call of the kernel gets. It is at least five times as quick.
TASK_COSTS = 20_000_000, 1_000_000_000

#: A term in at least this share of the documents gets rows with a byte for every document.
COMMON_SHARE = 1 / 32
ROW_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Hits:
    """Query q has `documents[offsets[q]:offsets[q + 1]]`, by falling score, then by number."""

    offsets: Ints
    documents: Ints
    scores: Floats

    @classmethod
    def of(cls, rows: list[tuple[Ints, Floats]]) -> "Hits":
        documents, scores = zip(*rows, strict=True)
        offsets = offsets_of(np.array([len(row) for row in documents]))
        return cls(offsets, np.concatenate(documents, dtype=np.int32), np.concatenate(scores))


def worth_compiling(cost: float, documents: int) -> bool:
    if documents < SMALL_COLLECTION:
        return cost > COMPILING_COST
    return pruning.search.sized(cost / STEP_COST) is not inspect.unwrap(pruning.search)


class Scorer:
    """Sums weight x count / (saturation x count + divisor) over each query's terms.

    Both ways of doing so add the terms rarest first, so they agree to the last bit.
    """

    def __init__(self, postings: Postings, saturation: float, divisors: Floats) -> None:
        self.postings, self.saturation, self.divisors = postings, saturation, divisors
        self._rows: _CommonRows | None = None
        self._lock = threading.Lock()

    def impacts(self, counts: Ints, documents: Ints) -> Floats:
        return counts / (self.saturation * counts + self.divisors[documents])

    def top(self, queries: Bags, depth: int) -> Hits:
        """At most `depth` documents for each query, of those that hold one of its terms."""
        sizes = self.postings.frequencies[queries.terms]
        order = np.argsort(queries.rows << 32 | sizes, kind="stable")
        queries = Bags(queries.offsets, queries.terms[order], queries.weights[order])
        read = np.diff(offsets_of(sizes)[queries.offsets])
        room = np.minimum(read, min(depth, self.postings.size))
        require_memory("this run", 24 * room.sum(), "Lower the depth, or search in parts.")
        costs = QUERY_COST + TERM_COST * np.diff(queries.offsets) + POSTING_COST * read
        costs += int(DOCUMENT_COST * self.postings.size)
        if worth_compiling(costs.sum(), self.postings.size):
            return self.pruned(queries, room, costs)
        return self.exhaustive(queries, room)

    def exhaustive(self, queries: Bags, room: Ints) -> Hits:
        postings, rows = self.postings, []
        totals, seen = np.zeros(postings.size), np.zeros(postings.size, np.bool_)
        for entries, depth in zip(pairwise(queries.offsets), room, strict=True):
            for entry in range(*entries):
                span = postings.span(queries.terms[entry])
                documents = postings.documents[span].astype(np.intp)
                impacts = self.impacts(postings.counts[span], documents)
                totals[documents] += queries.weights[entry] * impacts
                seen[documents] = True
            found = np.flatnonzero(seen)
            scores = totals[found]
            totals[found], seen[found] = 0, False
            if len(found) > depth:
                kept = np.flatnonzero(scores >= np.partition(scores, -depth)[-depth])
                found, scores = found[kept], scores[kept]
            best = np.argsort(-scores, kind="stable")[:depth]
            rows.append((found[best], scores[best]))
        return Hits.of(rows)

    def pruned(self, queries: Bags, room: Ints, costs: Ints) -> Hits:
        postings = self.postings
        with self._lock:
            common = self._rows = self._rows or _CommonRows(self)
            rows = common.fill(queries.terms)
        starts, ends = postings.offsets[queries.terms], postings.offsets[queries.terms + 1]
        cursors, units = np.empty_like(starts), np.empty(len(starts), np.float32)
        terms = pruning.Terms(queries.weights, starts, ends, cursors, units, rows)
        data = pruning.Collection(
            postings.documents,
            postings.counts,
            self.saturation,
            self.divisors,
            common.counts,
            common.bounds,
            common.peaks,
        )
        slots, found = offsets_of(room), room.copy()
        documents, scores = np.empty(slots[-1], np.int32), np.empty(slots[-1])

        def run(task: tuple[int, int]) -> tuple[int, int]:
            first, last = task
            scratch = pruning.Window.empty(), pruning.Pool.empty(postings.size)
            out = documents[slots[first] :], scores[slots[first] :]
            pruning.search.compiled(
                data, terms, queries.offsets[first:], found[first:last], *scratch, *out
            )
            return task

        share = np.clip(costs.sum() / (4 * executor.cores()), *TASK_COSTS)
        firsts = np.flatnonzero(np.diff(offsets_of(costs)[:-1] // share, prepend=-1)).tolist()
        written = 0
        with stage("Searching", len(queries)) as advance:
            for first, last in executor.current().map(run, pairwise([*firsts, len(queries)])):
                size = found[first:last].sum()
                for array in (documents, scores) if written < slots[first] else ():
                    array[written : written + size] = array[slots[first] : slots[first] + size]
                written += size
                advance(last - first)
        return Hits(offsets_of(found), documents[:written], scores[:written])


class _CommonRows:
    """For each common term, once it is asked for: every document's count and impact bound."""

    def __init__(self, scorer: Scorer) -> None:
        self._postings, self._shape = scorer.postings, (scorer.saturation, scorer.divisors)
        frequencies, size = scorer.postings.frequencies, scorer.postings.size
        terms = np.flatnonzero(frequencies >= COMMON_SHARE * size)
        terms = terms[
            np.argsort(frequencies[terms], kind="stable")[::-1][: ROW_BYTES // (2 * size)]
        ]
        self._row_of = np.full(len(frequencies), -1)
        self._row_of[terms] = np.arange(len(terms))
        self._terms = terms
        self.counts, self.bounds = np.zeros((2, len(terms), size), np.uint8)
        #: Each term's largest impact, or 0 until its rows are filled.
        self.peaks = np.zeros(len(terms))

    def fill(self, terms: Ints) -> Ints:
        """The row of each of these terms, or -1 if it is not common."""
        rows = self._row_of[terms]
        wanted = np.unique(rows[rows >= 0])
        spread, postings = pruning.spread.compiled, self._postings

        def fill_rows(part: Ints) -> None:
            for row in part:
                span = postings.span(self._terms[row])
                listed = postings.documents[span], postings.counts[span]
                self.peaks[row] = spread(*listed, *self._shape, self.counts[row], self.bounds[row])

        empty = wanted[self.peaks[wanted] == 0]
        parts = (empty[first : first + 16] for first in range(0, len(empty), 16))
        list(executor.current().map(fill_rows, parts))
        return rows
