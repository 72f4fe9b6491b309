"""Pages and the weighted links between them."""

from collections.abc import Callable, Sequence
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


class Flow:
    """Products with a matrix of links, in bands of rows on several threads.

    The bands depend on the matrix alone, so the sums do not vary with the number of cores.
    """

    def __init__(self, links: Any, scale: Floats | None = None) -> None:
        """`scale` multiplies each row."""
        size = links.shape[0]
        # Each band fills a whole vector, which must not outweigh its links.
        count = min(links.nnz // LINKS_PER_BAND, max(2, min(links.nnz // (4 * size), 8)))
        cuts = np.searchsorted(links.indptr, np.linspace(0, links.nnz, count + 1)[1:-1]).tolist()

        def band(rows: slice) -> tuple[slice, Any, Any]:
            starts = links.indptr[rows.start : rows.stop + 1]
            part, lengths = slice(starts[0], starts[-1]), np.diff(starts)
            weights = links.data[part]
            if scale is not None:
                weights = weights * scale[rows].repeat(lengths)
            sources = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
            # Most rows are short, and one flat loop over the links beats a loop for each row.
            flat = coo_array((weights, (sources, links.indices[part])), (len(lengths), size))
            return rows, flat, flat.T

        spans = [slice(*span) for span in pairwise([0, *cuts, size])]
        self._bands = list(executor.current().map(band, spans))

    def _total(self, of_band: Callable[[tuple[slice, Any, Any]], Floats]) -> Floats:
        total = executor.current().fold(of_band, self._bands, lambda a, b: np.add(a, b, out=a))
        return np.atleast_1d(total)

    def forward(self, values: Floats) -> Floats:
        """What each page receives when every page sends its value along each link."""
        return self._total(lambda band: band[2] @ values[band[0]])

    def back_and_forward(self, values: Floats) -> Floats:
        """From authorities to the hubs that link to them, and on to those hubs' authorities."""
        return self._total(lambda band: band[2] @ np.atleast_1d(band[1] @ values))
