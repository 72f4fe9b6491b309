"""The posterior as it would be after planned rankings, and what each further pair would add.

The expected number of misordered pairs is about the sum over pairs of d_ij sqrt(v_ij): the density
of a dead heat now, times the standard error that the gap will have. Planning lowers that sum.
"""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rankgauge.certainty.planning.accuracy import (
    Pairs,
    chance_above,
    cut_score,
    sampled_pairs,
    top_shares,
)
from rankgauge.core.arrays import Floats, Ints
from rankgauge.methods.likelihood import laplacian
from rankgauge.methods.posterior import DENSE_ITEMS, Posterior

#: With more items, errors are taken as independent, and sets are chosen from a shortlist.
JOINT_ITEMS = 400
SHORTLIST = 200
SAMPLED_PAIRS = 60_000


@dataclass(frozen=True, eq=False)
class Menu:
    """Some items, and what a comparison of each two of them is worth."""

    items: Ints
    #: The fall in the error, as a share of what is left of it.
    gains: Floats
    #: The precision that the comparison adds to their gap.
    links: Floats
    #: Each score's variance, were the others known.
    slack: Floats


class Belief(ABC):
    joint: ClassVar[bool]
    pairs: Pairs
    _precision: Floats

    def __init__(self, posterior: Posterior, top: int | None, rng: np.random.Generator) -> None:
        self.posterior, self.rng, self.size = posterior, rng, len(posterior.mean)
        self.top = top if top and top < self.size - 1 else None

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._precision = self._precision.copy()
        return twin

    @abstractmethod
    def menu(self, length: int, priority: Ints) -> Menu:
        """What is on offer now. A shortlist is filled from the items of highest priority first."""

    @abstractmethod
    def add(self, items: Ints, information: Floats) -> None:
        """Count on a ranking of these items."""

    @abstractmethod
    def tau(self) -> float:
        """The expected tau after the rankings that were added."""

    @abstractmethod
    def growing(self, arrivals: Floats) -> Callable[[float], float]:
        """The expected tau if instead the data grew, in kind, by some times its size.

        Each time, items also gain the precision `arrivals`, from new links to the largest group.
        """

    def _links(self, items: Ints) -> Floats:
        first, second = np.triu_indices(len(items), 1)
        links = np.zeros((len(items), len(items)))
        battles = np.column_stack([items[first], items[second]])
        links[first, second] = self.posterior.information(battles)[:, 0, 0]
        return links + links.T

    def _focused(self, first: Ints, second: Ints, shares: Floats) -> Floats:
        if self.top is None:
            return shares
        mean, variance = self.posterior.mean, self.posterior.variance
        return shares * top_shares(mean, variance, first, second, self.top)


def _of_gaps(matrix: Floats) -> Floats:
    """From the covariance of scores to the variances of their gaps."""
    own = matrix.diagonal()
    return np.maximum(own[:, None] + own - 2 * matrix, 0)


def _inverse(precision: Floats) -> Floats:
    """The covariance with the common level pinned: no gap depends on it, and it costs digits."""
    return np.asarray(np.linalg.inv(precision + precision.trace() / precision.size), np.float64)


class JointBelief(Belief):
    """Keeps the whole covariance, and so sees weak bridges between groups of items."""

    joint = True

    def __init__(self, posterior: Posterior, top: int | None, rng: np.random.Generator) -> None:
        super().__init__(posterior, top, rng)
        self._precision, self._covariance = posterior.precision.copy(), posterior.covariance()
        self._stale = False
        first, second = self._upper = np.triu_indices(self.size, 1)
        shares = self._focused(first, second, np.full(len(first), 1 / len(first)))
        gaps = posterior.mean[first] - posterior.mean[second]
        pairs = self.pairs = Pairs(first, second, shares, gaps, self._variances()[self._upper])
        # Where every pair is all but certain, the least certain still get the attention.
        logs = np.log(shares + 1e-300) - np.log(pairs.variances) / 2 - pairs.distances
        self._density = np.zeros((self.size, self.size))
        self._density[self._upper] = np.exp(logs - logs.max())
        self._density += self._density.T
        self._all_links = self._links(np.arange(self.size))

    def _variances(self) -> Floats:
        if self._stale:
            self._covariance, self._stale = _inverse(self._precision), False
        return _of_gaps(self._covariance)

    def menu(self, length: int, priority: Ints) -> Menu:
        variances, links = self._variances(), self._all_links
        errors = np.sqrt(variances) + np.eye(self.size)
        weights = laplacian(self._density / errors) / (self._density * errors).sum()
        centred = self._covariance - self._covariance.mean(axis=0)
        gains = links * _of_gaps(centred.T @ weights @ centred) / (1 + links * variances)
        return Menu(np.arange(self.size), gains, links, 1 / self._precision.diagonal())

    def add(self, items: Ints, information: Floats) -> None:
        self._precision[items[:, None], items] += information
        self._stale = True

    def tau(self) -> float:
        return self.pairs.tau(self._variances()[self._upper])

    def growing(self, arrivals: Floats) -> Callable[[float], float]:
        posterior = self.posterior
        partners = self._all_links * posterior.evidence.diagonal() * (posterior.components == 1)
        links = partners * (arrivals / np.maximum(partners.sum(axis=1), 1e-300))[:, None]
        growth = posterior.evidence + laplacian(links + links.T)
        # The new links take the place of others: a ranking says no more than it did before.
        growth *= posterior.evidence.trace() / max(growth.trace(), 1e-300)
        return lambda times: self.pairs.tau(
            _of_gaps(_inverse(posterior.precision + times * growth))[self._upper]
        )


class SeparateBelief(Belief):
    """Keeps one precision for each item, so that nothing grows with the square of the items."""

    joint = False

    def __init__(self, posterior: Posterior, top: int | None, rng: np.random.Generator) -> None:
        super().__init__(posterior, top, rng)
        mean, components = posterior.mean, posterior.components
        variance = np.maximum(posterior.variance, 1e-300)
        self._start, self._precision, self._added = 1 / variance, 1 / variance, 0.0
        first, second, shares = sampled_pairs(mean, SAMPLED_PAIRS, rng)
        levels = posterior.prior_width**2 / np.bincount(components)[components] * (components > 0)
        self._apart = (levels[first] + levels[second]) * (components[first] != components[second])
        self.pairs = Pairs(
            first,
            second,
            self._focused(first, second, shares),
            mean[first] - mean[second],
            variance[first] + variance[second] + self._apart,
        )
        # The rivals for each unit of score, as far around an item as its place is in doubt.
        ordered, reach = np.sort(mean), 1.25 * np.sqrt(variance + np.median(variance))
        rivals = np.searchsorted(ordered, mean + reach) - np.searchsorted(ordered, mean - reach)
        self._density = np.maximum(rivals - 0.9, 0.1) / reach
        if self.top is not None:
            cut = cut_score(mean, variance, self.top)
            self._density *= chance_above(mean - cut, variance) + 1e-12

    def menu(self, length: int, priority: Ints) -> Menu:
        variance = 1 / self._precision
        error = self._density * np.sqrt(variance)
        need, room = (
            error * variance / (2 * error.sum()),
            min(max(SHORTLIST, 2 * length), self.size),
        )
        # Chance varies the company, or the same few items would only ever meet each other.
        urgency = need / need.max() * self.rng.uniform(0.5, 0.99, self.size)
        items = np.argpartition(-(priority + urgency), room - 1)[:room]
        links, variance, need = self._links(items), variance[items], need[items]
        gains = links * (need[:, None] + need) / (1 + links * (variance[:, None] + variance))
        return Menu(items, gains * self.rng.uniform(0.7, 1, gains.shape), links, variance)

    def add(self, items: Ints, information: Floats) -> None:
        own, variance = information.diagonal(), 1 / self._precision[items]
        # A comparison with an uncertain rival says less.
        blur = (information**2 @ variance - own**2 * variance) / np.maximum(own, 1e-300)
        self._precision[items] += own / (1 + blur)
        self._added += len(items)

    def spread(self, count: float, length: int) -> None:
        """Count on this many rankings at once, without choosing them: each item gets its part."""
        mean = self.posterior.mean
        shortlist = np.argsort(mean)[
            np.linspace(0, self.size - 1, max(SHORTLIST, 2 * length)).astype(int)
        ]
        starts = np.linspace(0, len(shortlist) - length, 5).astype(int)
        blocks = self.posterior.information(shortlist[starts[:, None] + np.arange(length)])
        budget = count * float(np.trace(blocks, axis1=1, axis2=2).mean())
        # The sum of density / sqrt(precision) is least where precision follows density^(2/3).
        wanted = self._density ** (2 / 3)
        level = math.inf
        while True:
            filled = wanted * level > self._precision
            lower = (budget + self._precision[filled].sum()) / wanted[filled].sum()
            if lower > level * (1 - 1e-4):
                break
            level = lower
        self._precision = np.maximum(self._precision, wanted * lower)
        self._added += count * length

    def tau(self) -> float:
        joins = self._added / max(self.posterior.components.max(), 1)
        return self._tau(1 / self._precision, self._apart / (1 + joins))

    def growing(self, arrivals: Floats) -> Callable[[float], float]:
        posterior, pairs = self.posterior, self.pairs
        evidence = np.maximum(self._start - posterior.prior_width**-2, 0)
        evidence = np.minimum(evidence, posterior.evidence.diagonal())
        growth = (evidence + arrivals) * evidence.sum() / max((evidence + arrivals).sum(), 1e-300)
        joins = np.minimum(arrivals[pairs.first], arrivals[pairs.second]) * self._apart
        return lambda times: self._tau(
            1 / (self._start + times * growth), self._apart / (1 + times * joins)
        )

    def _tau(self, variance: Floats, apart: Floats) -> float:
        return self.pairs.tau(variance[self.pairs.first] + variance[self.pairs.second] + apart)


def believe(posterior: Posterior, top: int | None, rng: np.random.Generator) -> Belief:
    joint = posterior.dense and len(posterior.mean) <= JOINT_ITEMS
    return (JointBelief if joint else SeparateBelief)(posterior, top, rng)


def with_new_items(posterior: Posterior, size: int) -> Posterior:
    """The posterior of `size` items, of which the last are new and known only by the prior."""
    new = size - len(posterior.mean)
    if not new:
        return posterior
    if posterior.dense and size <= DENSE_ITEMS:
        evidence = np.pad(posterior.evidence, (0, new))
    else:
        from scipy.sparse import csr_array

        evidence = csr_array(posterior.evidence, copy=True)
        evidence.resize((size, size))
    mean, components = np.pad(posterior.mean, (0, new)), np.pad(posterior.components, (0, new))
    return replace(posterior, mean=mean, evidence=evidence, components=components)
