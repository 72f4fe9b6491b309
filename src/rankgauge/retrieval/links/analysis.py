"""Ranking pages by their links: all of them, or each query's results."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.errors import InputError
from rankgauge.core.progress import stage, tracked
from rankgauge.core.ranks import shared_ranks
from rankgauge.methods.method import Scores
from rankgauge.methods.stationary import Limit
from rankgauge.retrieval.links.graph import LINKS_PER_BAND, Graph
from rankgauge.retrieval.links.pagerank import pagerank
from rankgauge.retrieval.links.result import LinkedRun, Links
from rankgauge.retrieval.run import Run

_NOT_UNIQUE = (
    "separate groups of pages are equally strong. "
    "These are the scores that are reached when all hubs start equal."
)


@dataclass(frozen=True)
class Analysis:
    graph: Graph
    method: str
    damping: float
    jump: Floats | None
    tolerance: float
    max_iterations: int
    notes: tuple[str, ...]

    def of_graph(self) -> Links:
        with stage("Following links"), self._own_threads():
            if self.method == "pagerank":
                limit, columns = self._pagerank(), {}
                details: dict[str, Any] = {"damping": self.damping}
            else:
                limit, hubs, unique = self._hits(self.graph.links)
                columns, details = {"hub": hubs}, {"unique": unique}
        notes = [] if details.get("unique", True) else [f"The scores are not unique: {_NOT_UNIQUE}"]
        scores = Scores(limit.values, columns, tolerance=self._noise(limit.values))
        return Links(*self._figures(limit, notes), details, self.graph.pages, scores)

    def of_run(self, run: Run, root: int) -> LinkedRun:
        """The same results, scored by their links. One that is no page of the graph scores 0."""
        pages = self.graph.find(run.ids(run.codes))
        known = pages >= 0
        if not known.any():
            raise InputError(
                "no result of the run is a page of the graph",
                "Name the pages as the run names its documents.",
            )
        notes = []
        if not known.all():
            notes.append(
                f"{(~known).sum():,} of {len(known):,} results are not in the graph, and score 0."
            )
        if self.method == "pagerank":
            with stage("Following links"), self._own_threads():
                limit = self._pagerank()
            scores = np.where(known, self._levelled(limit.values)[pages], 0)
            details: dict[str, Any] = {"damping": self.damping}
        else:
            scores, limit, open_queries = self._hits_by_query(run, pages, root)
            details = {"root": root, "unique": not open_queries}
            if open_queries:
                notes.append(
                    f"The scores are not unique for {len(open_queries):,} of the queries, such as "
                    f"{open_queries[0]!r}: {_NOT_UNIQUE}"
                )
        ranked = Run.build(run.queries, run.offsets, run.codes, run.documents, scores, self.method)
        if (ranked.scores[1:] == ranked.scores[:-1]).sum() > len(scores) / 5:
            notes.append(
                "Many results score the same. Fuse this run with --ties, or their ids decide."
            )
        return LinkedRun(*self._figures(limit, notes), details, len(run.queries), ranked)

    def _hits_by_query(self, run: Run, pages: Ints, root: int) -> tuple[Floats, Limit, list[str]]:
        """Each result's authority, the worst convergence, and the queries with no one answer."""
        from rankgauge.retrieval.links.hits import neighbourhood

        links, backlinks = self.graph.links, self.graph.links.T.tocsr()
        scores, worst, open_queries = np.zeros(len(pages)), Limit(np.empty(0), 0, 0.0, True), []
        spans = zip(run.queries, pairwise(run.offsets.tolist()), strict=True)
        for query, (start, stop) in tracked(spans, "Following links", len(run.queries)):
            results = pages[start:stop]
            roots = results[:root][results[:root] >= 0]
            if not len(roots):
                continue
            base = neighbourhood(links, backlinks, roots)
            limit, _, unique = self._hits(links[base][:, base])
            at = np.minimum(np.searchsorted(base, results), len(base) - 1)
            scores[start:stop] = np.where(base[at] == results, self._levelled(limit.values)[at], 0)
            worst = worst._replace(
                iterations=max(worst.iterations, limit.iterations),
                change=max(worst.change, limit.change),
                converged=worst.converged and limit.converged,
            )
            open_queries += [] if unique else [query]
        return scores, worst, open_queries

    def _pagerank(self) -> Limit:
        return pagerank(self.graph, self.damping, self.jump, self.tolerance, self.max_iterations)

    def _hits(self, links: Any) -> tuple[Limit, Floats, bool]:
        from rankgauge.retrieval.links.hits import hits

        return hits(links, self.tolerance, self.max_iterations)

    def _noise(self, values: Floats) -> float:
        """Scores this close are equal: about the error of one of them."""
        return min(10 * self.tolerance, 1e-9) / len(values)

    def _levelled(self, values: Floats) -> Floats:
        """Scores that share a rank, made exactly equal."""
        return np.sort(values)[::-1][shared_ranks(values, None, self._noise(values)) - 1]

    def _own_threads(self) -> AbstractContextManager[Any]:
        """Waiting BLAS threads would take the cores from the sparse products."""
        return nullcontext() if self.graph.links.nnz < LINKS_PER_BAND else one_blas_thread()

    def _figures(
        self, limit: Limit, notes: list[str]
    ) -> tuple[str, int, int, bool, int, float, tuple[str, ...]]:
        said = (*self.notes, *notes, *(f"{note} Raise --max-iterations." for note in limit.notes))
        size, links = len(self.graph), self.graph.links.nnz
        return self.method, size, links, limit.converged, limit.iterations, limit.change, said
