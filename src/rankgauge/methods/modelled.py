"""From a fit to the scores and the posterior that a method returns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankgauge.core.arrays import Floats
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.ranks import shared_ranks
from rankgauge.core.source import Source
from rankgauge.methods.fitting import FLAT_WIDTH, Fit, Prior, checked_prior
from rankgauge.methods.likelihood import Likelihood, laplacian
from rankgauge.methods.method import Scores
from rankgauge.methods.posterior import DENSE_ITEMS, Posterior

#: Scores this close are equal: the fit is no more exact.
PRECISION = 1e-10
#: Without a prior, a score that has no maximum still gets a finite error.
_WIDEST = 100.0
_NO_MAXIMUM = (
    "The likelihood has no maximum that could be reached, as happens when some items never lose "
    "to the rest, or never win. Their scores are arbitrary: use the learned prior."
)
_NOT_CONVERGED = "The fit did not converge, so the scores are approximate."


def pooled(values: Floats, *keys: NDArray[Any]) -> Floats:
    """Each row of values, averaged over the items that are equal in all keys but for rounding."""
    size = values.shape[-1]
    groups = np.ones(size, np.int64)
    for key in keys:
        ranks = shared_ranks(key, groups, PRECISION)
        groups = np.unique(groups * (size + 1) + ranks, return_inverse=True)[1] + 1
    sums = [np.bincount(groups, row)[groups] for row in values.reshape(-1, size)]
    return np.asarray(np.reshape(sums, values.shape) / np.bincount(groups)[groups])


def _dense_evidence(fit: Fit, curvature: Floats) -> Floats:
    """The Hessian, with its links scaled so that each item has about this curvature."""
    slope = fit.model.slope(fit.scores, dense=True) if fit.slope.matrix is None else fit.slope
    links = np.maximum(-np.asarray(slope.matrix), 0) / fit.dispersion
    for _ in range(3):
        scale = np.sqrt(curvature / np.maximum(links.sum(axis=1), 1e-300)).clip(0.3, 3)
        links *= scale * scale[:, None]
    return laplacian(links)


def posterior_of(fit: Fit) -> Posterior:
    model, data = fit.model, fit.model.data
    curvature = fit.slope.curvature.clip(0) / fit.dispersion / fit.relative_scatter
    if len(fit.scores) <= DENSE_ITEMS:
        evidence = _dense_evidence(fit, curvature)
    else:
        from rankgauge.methods.sparse_posterior import sparse_evidence

        evidence = sparse_evidence(data, fit.scores, curvature)
    mean = np.where(data.components > 0, pooled(fit.scores, fit.scores), 0)
    width = min(fit.width, _WIDEST)
    return Posterior(
        model.name, mean, width, evidence, data.components, fit.scatter, model.pair_worth
    )


def scores_of(fit: Fit) -> Scores:
    posterior, flat = posterior_of(fit.finish()), fit.width == FLAT_WIDTH
    variance = pooled(posterior.variance, posterior.mean, np.log1p(fit.slope.curvature.clip(0)))
    return Scores(
        posterior.mean,
        {"standard_error": np.sqrt(posterior.variance if posterior.dense else variance)},
        {"model": fit.model.name, "converged": fit.converged, "prior": None if flat else fit.width},
        () if fit.converged else (_NO_MAXIMUM if flat else _NOT_CONVERGED,),
        PRECISION,
        posterior,
    )


def fit_model(data: Source, model: type[Likelihood], prior: Prior) -> Scores:
    checked_prior(prior)
    if not data.components.any():
        return Scores(np.zeros(len(data.items)), details={"model": model.name, "converged": True})
    with one_blas_thread():
        return scores_of(Fit(model(data), prior).learn())
