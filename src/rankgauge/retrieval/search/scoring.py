"""The best documents for weighted queries."""

import inspect
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.limits import require_memory
from rankgauge.core.progress import stage
from rankgauge.retrieval.search import pruning
from rankgauge.retrieval.search.index import Bags, Postings
from rankgauge.retrieval.search.workspace import Collection, Pool, Terms, Window

#: What NumPy takes, in nanoseconds, and what one of the steps that `Kernel.sized` counts does.
QUERY_COST, TERM_COST, POSTING_COST, DOCUMENT_COST = 20_000, 6_000, 12, 0.25
STEP_COST = 2000
#: Below this many documents, only a search that costs as much as compiling is compiled.
SMALL_COLLECTION, COMPILING_COST = 20_000, 3_000_000_000
#: The least and the most that one call of the kernel gets. It is at least five times as quick.
TASK_COSTS = 10_000_000, 1_000_000_000

#: The shares of the documents from which a term is common, and has its bounds by document.
COMMON_SHARE, DENSE_SHARE = 1 / 64, 1 / 24
ROW_BYTES = 2**29
ROWS_PER_TASK = 16


@dataclass(frozen=True, eq=False)
class Hits:
    """Query q has `documents[offsets[q]:offsets[q + 1]]`, by falling score, then by number."""

    offsets: Ints
    documents: Ints
    scores: Floats

    @classmethod
    def of(cls, rows: Sequence[tuple[Ints, Floats]]) -> "Hits":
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
            return self.pruned(queries, read, room, costs)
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

    def pruned(self, queries: Bags, read: Ints, room: Ints, costs: Ints) -> Hits:
        postings = self.postings
        with self._lock:
            common = self._rows = self._rows or _CommonRows(self)
            rows = common.fill(queries.terms)
        starts, ends = postings.offsets[queries.terms], postings.offsets[queries.terms + 1]
        cursors, units = np.empty_like(starts), np.empty(len(starts), np.float32)
        terms = Terms(queries.weights, starts, ends, cursors, units, rows)
        slots, found = offsets_of(room), room.copy()
        documents, scores = np.empty(slots[-1], np.int32), np.empty(slots[-1])

        def run(task: tuple[int, int]) -> tuple[int, int]:
            first, last = task
            most = int(read[first:last].max())
            window = Window.empty(pruning.WINDOW, most)
            pool = Pool.empty(min(most, postings.size), pruning.MOST_BUCKETS)
            out = documents[slots[first] :], scores[slots[first] :]
            pruning.search.compiled(
                common.data, terms, queries.offsets[first:], found[first:last], window, pool, *out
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
    """What the kernel keeps of each common term, worked out when a query first has it."""

    def __init__(self, scorer: Scorer) -> None:
        postings = scorer.postings
        frequencies, size = postings.frequencies, postings.size
        terms = np.flatnonzero(frequencies >= COMMON_SHARE * size)
        terms = terms[np.argsort(frequencies[terms], kind="stable")[::-1][: ROW_BYTES // size]]
        self._row_of = np.full(len(frequencies), -1)
        self._row_of[terms] = np.arange(len(terms))
        self._starts, self._ends = postings.offsets[terms], postings.offsets[terms + 1]
        dense = np.count_nonzero(frequencies[terms] >= DENSE_SHARE * size)
        self.data = Collection(
            postings.documents,
            postings.counts,
            scorer.saturation,
            scorer.divisors,
            peaks=np.zeros(len(terms)),
            row_counts=np.zeros((len(terms), size), np.uint8),
            row_bounds=np.zeros((dense, size), np.uint8),
            posting_bounds=np.zeros(len(postings.documents), np.uint8),
        )

    def fill(self, terms: Ints) -> Ints:
        """The row of each of these terms, or -1 if it is not common."""

        def fill_rows(first: int) -> None:
            for row in empty[first : first + ROWS_PER_TASK]:
                pruning.fill_row.compiled(self.data, row, self._starts[row], self._ends[row])

        rows = self._row_of[terms]
        wanted = rows[rows >= 0]
        if len(empty := wanted[self.data.peaks[wanted] == 0]):
            empty = np.unique(empty)
            list(executor.current().map(fill_rows, range(0, len(empty), ROWS_PER_TASK)))
        return rows
