"""Pages and the weighted links between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csr_array

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints

#: Fewer links than this are not worth a second thread.
LINKS_PER_BAND = 2**18


@dataclass(frozen=True, eq=False)
class Graph:
    #: Names as strings or whole numbers.
    pages: pl.Series
    #: A SciPy CSR array: the positive weight of the links from a row's page to a column's.
    links: Any
    #: Whether the caller chose the order of the pages, by giving a matrix.
    is_matrix: bool = False

    @classmethod
    def of_edges(cls, pages: pl.Series, sources: Ints, targets: Ints, weights: Floats) -> Self:
        """Repeated links add their weights."""
        links = csr_array((weights, (sources, targets)), shape=(len(pages), len(pages)))
        links.eliminate_zeros()
        return cls(pages, links)

    def __len__(self) -> int:
        return len(self.pages)

    def find(self, names: Sequence[str] | pl.Series) -> Ints:
        """The index of each page, or -1. Names are compared as text."""
        pages = self.pages.cast(pl.String).to_frame("page").with_row_index()
        wanted = pl.Series("page", names, pl.String).to_frame()
        found = wanted.join(pages, "page", "left", maintain_order="left")["index"]
        return found.cast(pl.Int64).fill_null(-1).to_numpy()


def _sources(lengths: Ints) -> Ints:
    """The row of each link. Most rows are short, and one flat loop beats a loop for each."""
    return np.arange(len(lengths), dtype=np.int32).repeat(lengths)


class Inflow:
    """What pages receive when every page shares its value among its links, by bands of targets.

    A band's sums stay in the processor's cache, and no two threads write to the same page.
    """

    def __init__(self, links: Any) -> None:
        size, targets, lengths = links.shape[0], links.indices, np.diff(links.indptr)
        sources = _sources(lengths)
        self.dead_ends = np.flatnonzero(lengths == 0)
        outgoing = np.zeros(size)
        np.add.at(outgoing, sources, links.data)
        outgoing[self.dead_ends] = np.inf
        #: 1 over the weight of all links from each page, or 0.
        self.scale = 1 / outgoing
        # Each band costs a pass over all links now, and one over all pages in every step.
        count = min(links.nnz // LINKS_PER_BAND, max(2, min(links.nnz // (4 * LINKS_PER_BAND), 8)))
        sample = np.sort(targets[:: links.nnz // 4096 + 1])
        cuts = [int(sample[len(sample) * part // count]) for part in range(1, count)]
        self.bands = [slice(*span) for span in pairwise(sorted({0, *cuts, size}))]

        def links_to(band: slice) -> tuple[int, Any]:
            chosen = np.flatnonzero((targets >= band.start) & (targets < band.stop))
            rows, columns = targets.take(chosen) - band.start, sources.take(chosen)
            shares = links.data.take(chosen)
            shares *= self.scale.take(columns)
            return band.start, coo_array((shares, (rows, columns)), (band.stop - band.start, size))

        self._links = dict(executor.current().map(links_to, self.bands))

    def received(self, values: Floats, band: slice) -> Floats:
        return np.atleast_1d(self._links[band.start] @ values)


class Flow:
    """Products with a matrix of links and its transpose, in bands of rows on several threads.

    The bands depend on the matrix alone, so the sums do not vary with the number of cores.
    """

    def __init__(self, links: Any) -> None:
        size = links.shape[0]
        # Each band fills a whole vector, which must not outweigh its links.
        count = min(links.nnz // LINKS_PER_BAND, max(2, min(links.nnz // (4 * size), 8)))
        cuts = np.searchsorted(links.indptr, np.linspace(0, links.nnz, count + 1)[1:-1]).tolist()

        def band(rows: tuple[int, int]) -> tuple[Any, Any]:
            starts = links.indptr[rows[0] : rows[1] + 1]
            part, lengths = slice(starts[0], starts[-1]), np.diff(starts)
            ends = _sources(lengths), links.indices[part]
            flat = coo_array((links.data[part], ends), (len(lengths), size))
            return flat, flat.T

        self._bands = list(executor.current().map(band, pairwise([0, *cuts, size])))

    def back_and_forward(self, values: Floats) -> Floats:
        """From authorities to the hubs that link to them, and on to those hubs' authorities."""
        total = executor.current().fold(
            lambda band: np.atleast_1d(band[1] @ np.atleast_1d(band[0] @ values)),
            self._bands,
            lambda a, b: np.add(a, b, out=a),
        )
        return np.asarray(total)
