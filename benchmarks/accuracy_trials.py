"""Simulated data sets with a known truth, and how the default method's claims hold up on them."""

from typing import NamedTuple

import numpy as np
from scipy.stats import kendalltau

import rankgauge as rg

#: Each generator's noise parameter, from much noise to little.
GENERATORS = {
    "mallows": ("theta", (0.03, 0.1, 0.3)),
    "plackett-luce": ("ratio", (0.97, 0.9, 0.8)),
    "ability": ("beta", (0.4, 0.6, 0.8)),
}
#: Kinds of noise that none of the generators has.
OTHER_NOISE = ("thurstone", "heavy-tails", "random-rankers", "top-k", "draws", "long-lists")


class Trial(NamedTuple):
    forecast: float
    real: float
    #: The share of the 90% intervals that hold the true rank.
    covered: float


def other_noise(kind, items, rankings, length, alpha, spread, rng):
    """Rankings by normal true values plus noise, and the items, best first."""
    values = spread * rng.standard_normal(items)
    if kind == "long-lists":
        rankings, length = max(3, rankings // 100), items * 3 // 4
    noise = rng.standard_normal((rankings, items))
    if kind == "heavy-tails":
        noise = rng.standard_t(2, noise.shape)
    if kind == "random-rankers":
        noise[rng.random(rankings) < 0.25] *= 1000
    seen = -(values + noise)
    if kind == "draws":
        seen = np.floor(seen / 1.5 + rng.random((rankings, 1)))
    exposure = np.log(rng.standard_exponential(seen.shape)) + alpha * np.log(np.arange(items) + 1)
    left_out = np.argsort(seen if kind == "top-k" else exposure, axis=1)[:, length:]
    np.put_along_axis(seen, left_out, np.nan, axis=1)
    data = rg.Rankings.from_ranks(seen, unranked="below" if kind == "top-k" else "unseen")
    return data, np.argsort(-values).tolist()


def mixed_case(kind, rng):
    """A data set of any size, length, skew and noise, and its items, best first."""
    items, length = int(rng.choice([20, 50, 100])), int(rng.choice([2, 3, 5, 10]))
    rankings, alpha = round(50 * 100 ** rng.random()), 2.5 * rng.random()
    if kind in OTHER_NOISE:
        return other_noise(kind, items, rankings, length, alpha, rng.choice([0.4, 1, 2]), rng)
    parameter, levels = GENERATORS[kind]
    design = {"items": items, "rankings": rankings, "length": length, "alpha": alpha}
    simulated = rg.simulate(kind, **design, **{parameter: rng.choice(levels)}, rng=rng)
    return simulated.rankings, simulated.truth


def tau_to(truth_place, ranks):
    """Kendall's tau, in which a tie neither agrees nor disagrees."""
    true, ranks = np.asarray(truth_place, float), np.asarray(ranks, float)
    agree = np.sign(true[:, None] - true) * np.sign(ranks[:, None] - ranks)
    return agree.sum() / (len(true) * (len(true) - 1))


def judge(consensus, truth):
    """Component 1 of a consensus against the true order."""
    rows = [row for row in consensus.to_dict()["ranking"] if row["component"] == 1]
    place = {item: at for at, item in enumerate(truth)}
    true = np.argsort(np.argsort([place[row["item"]] for row in rows])) + 1
    ranks, low, high = np.array([[r["rank"], r["rank_low"], r["rank_high"]] for r in rows]).T
    return Trial(
        consensus.expected_tau, tau_to(true, ranks), np.mean((low <= true) & (true <= high))
    )


def calibration(kinds, each, seed=0):
    """The forecast, the real tau and the coverage, as arrays, over `each` data sets of a kind."""
    rng = np.random.default_rng(seed)
    cases = (mixed_case(kind, rng) for kind in kinds for _ in range(each))
    return Trial(*np.array([judge(rg.aggregate(data), truth) for data, truth in cases]).T)


def paper_errors(generator, alpha, methods, trials, seed=0, **options):
    """Each method's mean 1 - tau-b with 1,000 rankings of 10 out of 50, on the same data sets."""
    errors = dict.fromkeys(methods, 0.0)
    for trial in range(trials):
        simulated = rg.simulate(generator, length=10, alpha=alpha, rng=seed + trial)
        for method in methods:
            rows = rg.aggregate(simulated.rankings, method, **options).ranking
            rank = {row.item: row.rank or len(rows) / 2 for row in rows}
            ranks = [rank[item] for item in simulated.truth]
            errors[method] += (1 - kendalltau(range(len(ranks)), ranks).statistic) / trials
    return errors


def subsample_trials(data, rankings, trials, seed=0):
    """Samples of a real file, without replacement, judged by the whole file's consensus."""
    rng, truth = np.random.default_rng(seed), [row.item for row in rg.aggregate(data).ranking]
    voters = np.repeat(np.arange(len(data)), data.counts.astype(int))
    rows = list(data)
    samples = ([rows[row] for row in rng.choice(voters, rankings, False)] for _ in range(trials))
    fitted = (rg.aggregate(rg.Rankings.from_lists(sample)) for sample in samples)
    return Trial(*np.array([judge(consensus, truth) for consensus in fitted]).T)
