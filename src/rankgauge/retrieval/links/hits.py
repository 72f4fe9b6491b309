"""Hubs and authorities (Kleinberg, 1999)."""

from typing import Any, NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints, gather_rows
from rankgauge.core.chunk import Chunk
from rankgauge.core.tally import join_rows
from rankgauge.methods.stationary import Limit, settled
from rankgauge.retrieval.links.graph import Flow

#: Vectors that are kept before the iteration starts afresh from its best estimate.
BASIS = 24
#: Groups of pages whose strengths differ by less than this share are equally strong.
EQUALLY_STRONG = 1e-9


class Hits(NamedTuple):
    """Both kinds of score sum to 1, or are all 0 where there is no link."""

    authorities: Limit
    hubs: Floats
    #: False where separate groups of pages are equally strong, so that the start decides.
    unique: bool


def hits(links: Any, tolerance: float, max_iterations: int) -> Hits:
    """The limit of authority <- A' hub, hub <- A authority, from equal hubs."""
    size = links.shape[0]
    if not links.nnz:
        return Hits(Limit(np.zeros(size), 0, 0.0, True), np.zeros(size), True)
    if not 1e-30 < links.data.max() < 1e30:
        links = links / links.data.max()
    limit = _leading(Flow(links), links.T @ np.ones(size), tolerance, max_iterations)
    authorities, hubs, leaders = limit.values, links @ limit.values, 1
    if limit.converged:
        # Only the strongest group of co-cited pages keeps any score. The rest is a remnant.
        of_hub, of_authority = _groups(links)
        mass = np.bincount(of_authority, authorities**2, size)
        strength = np.bincount(of_hub, hubs**2, size) / np.where(mass > 0, mass, 1)
        leading = strength >= strength.max() * (1 - EQUALLY_STRONG)
        authorities, hubs = authorities * leading[of_authority], hubs * leading[of_hub]
        leaders = int(leading.sum())
    return Hits(
        limit._replace(values=authorities / authorities.sum()), hubs / hubs.sum(), leaders == 1
    )


def _leading(flow: Flow, start: Floats, tolerance: float, max_iterations: int) -> Limit:
    """Lanczos's method on A'A. It has the limit of plain iteration, in far fewer steps."""
    basis, table = np.empty((BASIS, len(start))), np.zeros((BASIS + 1, BASIS + 1))
    estimate, iteration, change = start, 0, np.inf
    while True:
        np.divide(estimate, np.linalg.norm(estimate), out=basis[0])
        for step in range(BASIS):
            product = flow.back_and_forward(basis[step])
            iteration += 1
            table[step, step] = product @ basis[step]
            if step == 0:
                plain, earlier = product * (basis[0].sum() / product.sum()), change
                change = float(np.abs(plain - basis[0]).sum() / np.abs(plain).sum())
                converged = settled(change, earlier, tolerance)
                if converged or iteration >= max_iterations:
                    return Limit(np.maximum(plain, 0), iteration, change, converged)
            recent = slice(max(step - 1, 0), step + 1)
            product -= table[step, recent] @ basis[recent]
            # What rounding left of this direction would swamp a small remainder.
            product -= (product @ basis[step]) * basis[step]
            table[step + 1, step] = remainder = np.linalg.norm(product)
            strengths, blends = np.linalg.eigh(table[: step + 1, : step + 1])
            error = remainder * abs(blends[-1, -1]) / strengths[-1]
            near = remainder < 1e-15 * strengths[-1] or (step and error < tolerance / 10)
            if near or step + 1 == BASIS or iteration + 1 >= max_iterations:
                break
            np.divide(product, remainder, out=basis[step + 1])
        estimate = blends[:, -1] @ basis[: step + 1]
        estimate *= np.sign(estimate.sum())


def _groups(links: Any) -> tuple[Ints, Ints]:
    """Each page's group as a hub, and as an authority. Pages that one hub links to share one."""
    groups = np.arange(links.shape[0])
    rows = Chunk(len(groups), links.indptr, links.indices, groups[:0], np.empty(0))
    join_rows.sized(links.nnz + len(groups))(rows.offsets, rows.codes, groups)
    # A page without links gets any group, since it scores 0 as a hub.
    return groups[links.indices.take(links.indptr[:-1], mode="clip")], groups


def neighbourhood(links: Any, backlinks: Any, roots: Ints) -> Ints:
    """These pages, those that they link to and those that link to them, in order."""
    around = (side.indices[gather_rows(side.indptr, roots)[1]] for side in (links, backlinks))
    return np.unique(np.concatenate([roots, *around]))
