"""What a fitted model believes about the scores: a Gaussian, by Laplace's approximation."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats, Ints, Seed
from rankgauge.core.limits import require_memory
from rankgauge.methods.likelihood import centred, closeness, laplacian

#: With more items, the covariance is sampled, not inverted.
DENSE_ITEMS = 1500
_MOST_PROBES, _FEWEST_PROBES, _PROBED_SCORES = 24, 4, 10**7


@dataclass(frozen=True, eq=False)
class Posterior:
    """The `fit` of the scores of `auto`, `plackett-luce` and `bradley-terry`.

    Items are indices into `data.items`. Planning needs:

    - `mean`: the scores, as log-odds, centred in each component; 0 for an item without data.
    - `prior_width`: the standard deviation of a score about which nothing is known.
    - `precision`: the inverse covariance, prior included. It is a NumPy array up to `DENSE_ITEMS`
      items, and a SciPy CSR array beyond.
    - `covariance(among)`: a dense block of its inverse. The level of a whole component is as
      uncertain as the prior leaves it, so the gaps between components are wide open.
    - `variance`: of each score about the mean of its component.
    - `draws(count, rng)`: plausible scores, one set to a row.
    - `information(items)`: what one more ranking of these items would add to the precision.
    """

    model: str
    mean: Floats
    prior_width: float
    #: The precision that the data gives, without the prior.
    evidence: Any
    components: Ints
    #: How much more than the model expects the rankers scatter, clusters included.
    scatter: float
    pair_worth: Callable[[Floats], Floats]

    @property
    def dense(self) -> bool:
        return isinstance(self.evidence, np.ndarray)

    @cached_property
    def precision(self) -> Any:
        if self.dense:
            return self.evidence + np.eye(len(self.mean)) / self.prior_width**2
        from scipy.sparse import eye_array

        return (self.evidence + eye_array(len(self.mean)) / self.prior_width**2).tocsr()

    def information(self, items: Ints) -> Floats:
        """The L x L block for a ranking of L items. Sets may stack: (..., L) -> (..., L, L)."""
        items = np.asarray(items)
        mean, variance = self.mean[items], self.variance[items]
        # A gap that is itself uncertain flattens the logistic curve (MacKay, 1992).
        blur = 1 / np.sqrt(1 + np.pi / 8 * (variance[..., None] + variance[..., None, :]))
        links = blur * closeness(blur * (mean[..., None] - mean[..., None, :]))
        matrix = laplacian(links)
        rivals = 4 * np.trace(matrix, axis1=-2, axis2=-1) / items.shape[-1]
        return np.asarray(matrix * (self.pair_worth(rivals) / self.scatter)[..., None, None])

    @cached_property
    def variance(self) -> Floats:
        if self.dense:
            within = self._within.diagonal()
        else:
            within = self._own_variance + (self._shared**2).sum(axis=0)
        return np.where(self.components > 0, np.maximum(within, 0), self.prior_width**2)

    def covariance(self, among: Ints | None = None) -> Floats:
        items = np.arange(len(self.mean)) if among is None else np.asarray(among)
        require_memory(
            f"the covariance of {len(items):,} items", 32 * len(items) ** 2, "Use fewer."
        )
        if self.dense:
            within = self._within[np.ix_(items, items)]
        else:
            shared = self._shared[:, items]
            within = shared.T @ shared + np.diag(self._own_variance[items])
        return np.asarray(within + self.prior_width**2 * self._levels(items))

    def draws(self, count: int, rng: Seed = 0, among: Ints | None = None) -> Floats:
        """A `count` x items array. Given the same items in the same order, names play no part."""
        random = np.random.default_rng(rng)
        items = np.arange(len(self.mean)) if among is None else np.asarray(among)
        noise = random.standard_normal((count, len(items)))
        if self.dense:
            covariance = self.covariance(items)
            jitter = 1e-13 * np.diag(covariance.diagonal())
            return np.asarray(self.mean[items] + noise @ np.linalg.cholesky(covariance + jitter).T)
        groups = self._groups
        levels = random.standard_normal((count, groups.max() + 1)) * self.prior_width
        noise *= np.sqrt(self._own_variance[items])
        noise += random.standard_normal((count, len(self._shared))) @ self._shared[:, items]
        noise += (levels / np.sqrt(np.bincount(groups)))[:, groups[items]]
        return np.asarray(noise + self.mean[items])

    @cached_property
    def _groups(self) -> Ints:
        """The components from 0, where an item without data is one of its own."""
        alone = self.components == 0
        return np.where(alone, self.components.max() + np.cumsum(alone), self.components) - 1

    def _levels(self, items: Ints) -> Floats:
        """The projection on the means of the components, which no ranking can move."""
        groups = self._groups[items]
        return np.asarray((groups == groups[:, None]) / np.bincount(self._groups)[groups])

    @cached_property
    def _within(self) -> Floats:
        """The covariance about the components' means. Pinning those keeps the inverse accurate."""
        levels = self._levels(np.arange(len(self.mean)))
        pin = self.evidence.diagonal().mean()
        inverse = np.linalg.inv(self.precision + pin * levels)
        return np.asarray((inverse + inverse.T) / 2 - levels / (pin + self.prior_width**-2))

    @cached_property
    def _own_variance(self) -> Floats:
        """What would be left of each variance if all the other scores were known."""
        sizes = np.bincount(self._groups)[self._groups]
        return np.asarray((1 - 1 / sizes) / self.precision.diagonal())

    @cached_property
    def _shared(self) -> Floats:
        """Samples of the error that items inherit from their rivals, scaled to a factor."""
        from rankgauge.methods.sparse_posterior import inherited_errors

        probes = min(max(_PROBED_SCORES // len(self.mean), _FEWEST_PROBES), _MOST_PROBES)
        errors = inherited_errors(self.precision, self.prior_width, probes)
        factor = np.array([centred(error, self._groups) for error in errors])
        return np.asarray(factor.reshape(-1, len(self.mean)) / np.sqrt(probes))
