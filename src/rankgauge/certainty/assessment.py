"""How right a consensus probably is: expected tau, rank intervals, chances and tiers."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from rankgauge.core.arrays import Floats, Ints, Seed
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.errors import InputError
from rankgauge.core.ranks import shared_ranks
from rankgauge.core.source import Source
from rankgauge.methods.method import Scores
from rankgauge.methods.modelled import pooled
from rankgauge.methods.posterior import Posterior

#: The share of an item's plausible ranks that its interval holds.
LEVEL = 0.9
#: Standard errors by which an item must trail the first of a tier to open the next: 95% sure.
_TIER_GAP = 1.645
#: The number of draws falls from 4,000 to 1,000 over small sizes, and further over large ones.
_ITEMS, _DRAWS = (10, 50, 4000, 20_000, 300_000, 10**6), (4000, 1000, 1000, 200, 200, 40)
_SCORES_AT_ONCE = 2**22
_SAMPLED_PAIRS = 20_000


@cache
def _normal_table() -> tuple[Floats, Floats]:
    points = np.linspace(0, 8, 2049)
    return points, np.array([math.erfc(point / math.sqrt(2)) / 2 for point in points])


def chance_misordered(gaps: Floats, variances: Floats) -> Floats:
    """The chance that a Gaussian gap has the other sign than its mean."""
    return np.interp(np.abs(gaps) / np.sqrt(np.maximum(variances, 1e-300)), *_normal_table())


def expected_tau(mean: Floats, covariance: Floats) -> float:
    """The expected Kendall tau between the order of `mean` and that of the Gaussian's truth."""
    first, second = np.triu_indices(len(mean), 1)
    own = covariance.diagonal()
    variances = own[first] + own[second] - 2 * covariance[first, second]
    return float(1 - 2 * chance_misordered(mean[first] - mean[second], variances).mean())


def _drawn_ranks(posterior: Posterior, order: Ints, random: np.random.Generator) -> Ints:
    """Plausible ranks within the component: a row for each item of `order`, a column a draw."""
    size, components = len(order), posterior.components[order]
    count = int(np.interp(size, _ITEMS, _DRAWS))
    within = np.arange(1, size + 1) - np.searchsorted(components, components)
    ranks = np.empty((size, count), np.int32)
    for block in np.array_split(ranks.T, min(size * count // _SCORES_AT_ONCE + 1, count)):
        draws = posterior.draws(len(block), random, order)
        keys = components * (2 * np.ptp(draws)) - draws if components[-1] > 1 else -draws
        np.put_along_axis(block, np.argsort(keys, axis=1), within, axis=1)
    return ranks


def _sampled_tau(mean: Floats, ranks: Ints, random: np.random.Generator) -> float:
    agreement = []
    for drawn in ranks.T:
        first = random.integers(len(mean), size=_SAMPLED_PAIRS)
        second = (first + random.integers(1, len(mean), _SAMPLED_PAIRS)) % len(mean)
        agreement.append(
            np.sign((mean[first] - mean[second]) * (drawn[second] - drawn[first])).mean()
        )
    return float(np.mean(agreement))


def _tiers(posterior: Posterior, order: Ints, errors: Floats) -> Ints:
    """Going down each component, a tier ends where its first item is surely ahead."""
    covariance = posterior.covariance(order) if posterior.dense else None
    own = (errors**2 if covariance is None else covariance.diagonal()).tolist()
    mean, components = posterior.mean[order].tolist(), posterior.components[order].tolist()
    tiers, head = [1], 0
    for at in range(1, len(order)):
        tier = tiers[-1]
        if components[at] != components[head]:
            tier, head = 1, at
        elif mean[at] != mean[at - 1]:
            variance = own[head] + own[at] - (0 if covariance is None else 2 * covariance[head, at])
            if (mean[head] - mean[at]) ** 2 > _TIER_GAP**2 * variance:
                tier, head = tier + 1, at
        tiers.append(tier)
    return np.array(tiers)


@one_blas_thread()
def with_certainty(data: Source, scores: Scores, *, top: int = 3, rng: Seed = 0) -> Scores:
    """The scores of a fitted model, with what its posterior says about their order.

    Ranks, chances and tiers count within an item's component. `expected_tau` is for component 1.
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top is {top!r}", "Give a whole number from 1 up.")
    posterior, random = scores.fit, np.random.default_rng(rng)
    components, errors = data.components, scores.columns["standard_error"]
    # In this order the same items get the same random numbers, whatever their names.
    order = np.lexsort((errors.round(9), -posterior.mean, components))
    order = order[components[order] > 0]
    mean, leading = posterior.mean[order], components[order] == 1
    ranks = _drawn_ranks(posterior, order, random)
    if posterior.dense:
        tau = expected_tau(mean[leading], posterior.covariance(order[leading]))
    else:
        tau = _sampled_tau(mean[leading], ranks[: leading.sum()], random)

    ranks.sort(axis=1)
    outside = round(ranks.shape[1] * (1 - LEVEL) / 2)
    drawn = ranks[:, outside], ranks[:, -1 - outside], (ranks == 1).mean(1), (ranks <= top).mean(1)
    # Items with the same evidence share their draws.
    low, high, first, among_top = pooled(np.array(drawn), components[order], mean, errors[order])
    shown = shared_ranks(mean, components[order], scores.tolerance)
    columns = {
        "rank_low": np.minimum(np.rint(low).astype(np.int64), shown),
        "rank_high": np.maximum(np.rint(high).astype(np.int64), shown),
        "chance_first": first,
        "chance_top": among_top,
        "tier": _tiers(posterior, order, errors[order]),
    }
    for name, values in columns.items():
        columns[name] = np.zeros(len(components), values.dtype)
        columns[name][order] = values
    return replace(
        scores,
        columns={**scores.columns, **columns},
        details={"expected_tau": tau, **scores.details, "top": int(top)},
    )
