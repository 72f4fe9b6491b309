"""The precision of many items as a sparse matrix, and samples from it by conjugate gradients."""

from typing import Any

import numpy as np
from scipy import sparse

from rankgauge.core.arrays import Floats
from rankgauge.core.source import Source
from rankgauge.methods.likelihood import closeness, has_tails, sums_by

#: Rankings with more pairs than this tie the items together so well that only the diagonal counts.
_MOST_PAIRS = 3 * 10**7
_LONGEST_SPARSE = 100
_MOST_STEPS = 200


def sparse_evidence(data: Source, scores: Floats, curvature: Floats) -> Any:
    """The comparison network, weighted so that each item has about this curvature."""
    tally, size = data.tally, len(scores)
    length = tally.totals.sum() / tally.listed.sum()
    pairs = min(tally.entries * (length - 1), size**2) / 2
    if has_tails(data) or length > _LONGEST_SPARSE or (length > 2 and pairs > _MOST_PAIRS):
        return sparse.diags_array(curvature, format="csr")
    first, second, links = data.pairs.edges
    links = links * closeness(scores[first] - scores[second])

    def totals() -> Floats:
        return sums_by(first, links, size) + sums_by(second, links, size)

    for _ in range(3):
        scale = np.sqrt(curvature / np.maximum(totals(), 1e-300))
        links *= scale[first] * scale[second]
    upper = sparse.csr_array((-links, (first, second)), (size, size))
    return (upper + upper.T + sparse.diags_array(totals())).tocsr()


def inherited_errors(precision: Any, prior_width: float, count: int) -> Floats:
    """Draws of each score's expected error given the others' errors, one draw to a row.

    A draw of all errors solves `precision @ x = noise`, where the noise has the precision as its
    covariance (Papandreou and Yuille, 2010). Leaving out each score's own part, whose variance is
    known, leaves little to be sampled (Siden and others, 2018).
    """
    size, upper = precision.shape[0], sparse.triu(precision, 1, "coo")
    if not upper.nnz:
        return np.empty((0, size))
    random, roots = np.random.default_rng(0), np.sqrt(-upper.data)
    first, second = upper.row.astype(np.intp), upper.col.astype(np.intp)
    noise = random.standard_normal((size, count)) / prior_width
    for column in noise.T:
        flow = roots * (2 * random.integers(2, size=len(roots), dtype=np.int8) - 1)
        column += np.bincount(first, flow, size) - np.bincount(second, flow, size)
    diagonal = precision.diagonal()[:, None]
    errors = _solve(precision, diagonal, noise)
    return np.asarray((errors - precision @ errors / diagonal).T)


def _solve(matrix: Any, diagonal: Floats, targets: Floats) -> Floats:
    """All columns at once, since SciPy's solver would read the matrix once for each."""
    solution, residual = np.zeros_like(targets), targets.copy()
    direction = residual / diagonal
    left = first = (residual * direction).sum(axis=0)
    for _ in range(_MOST_STEPS):
        image = matrix @ direction
        length = left / (direction * image).sum(axis=0)
        solution += length * direction
        residual -= length * image
        scaled = residual / diagonal
        before, left = left, (residual * scaled).sum(axis=0)
        if (left < 1e-6 * first).all():
            break
        direction = scaled + left / before * direction
    return solution
