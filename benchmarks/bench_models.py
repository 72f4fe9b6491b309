"""The speed of the statistical models, with their certainty, against scikit-lr and evalica."""

import numpy as np
from harness import PUBLIC_DATA, RANKGAUGE, SCIKIT_LR, Row, race, time_call, time_command


def _orders(items, rankings, length):
    """Plackett-Luce rankings of random sets, as a matrix of item indices, best first."""
    rng = np.random.default_rng(0)
    shown = np.argsort(rng.random((rankings, items)), axis=1)[:, :length]
    seen = rng.standard_normal(items)[shown] + rng.gumbel(size=shown.shape)
    return np.take_along_axis(shown, np.argsort(-seen, axis=1), axis=1)


def _battles(items, count):
    """Both sides of each battle, and whether the first won."""
    rng = np.random.default_rng(0)
    first = rng.integers(items, size=count)
    second = (first + rng.integers(1, items, count)) % items
    scores = rng.standard_normal(items)
    return first, second, rng.logistic(size=count) < scores[first] - scores[second]


def ours_on_rankings(method, *shape):
    import rankgauge as rg

    orders = _orders(*shape)
    return lambda: rg.aggregate(rg.Rankings.from_array(orders), method).converged


def ours_on_battles(method, *shape):
    import rankgauge as rg

    first, second, won = _battles(*shape)
    orders = np.where(won[:, None], np.c_[first, second], np.c_[second, first])
    return lambda: rg.aggregate(rg.Rankings.from_array(orders), method).converged


def ours_on_ballots(items, ballots, length):
    import rankgauge as rg

    rng = np.random.default_rng(0)
    worth = np.exp(1.5 * rng.standard_normal(items))
    orders = rng.choice(items, (ballots, length), p=worth / worth.sum())
    data = {"items": range(items), "unranked": "below"}
    return lambda: rg.aggregate(rg.Rankings.from_array(orders, **data)).converged


def scikit_lr(items, rankings, length):
    # The fit alone: the public estimator spends longer than that on checking its input.
    from sklr._distributions.plackett_luce import estimate_parameters

    ranks = np.full((rankings, items), np.nan)
    np.put_along_axis(ranks, _orders(items, rankings, length), np.arange(length) + 1.0, axis=1)
    return lambda: estimate_parameters(ranks)


def evalica_on_battles(rounds, *shape):
    import evalica

    first, second, won = _battles(*shape)
    winners = [evalica.Winner.X if outcome else evalica.Winner.Y for outcome in won]
    battles = first.tolist(), second.tolist(), winners
    if not rounds:
        return lambda: evalica.bradley_terry(*battles)
    return lambda: evalica.bootstrap(
        evalica.bradley_terry, *battles, n_resamples=rounds, bootstrap_method="percentile"
    )


def rows():
    shape = 50, 50_000, 10
    peer = time_call(scikit_lr, *shape, repeat=7, python=SCIKIT_LR)
    ours = time_call(ours_on_rankings, "plackett-luce", *shape, repeat=7)
    yield race("Plackett-Luce, 50,000 rankings of 10 out of 50", ours, "scikit-lr", peer, 2)
    ours = time_call(ours_on_rankings, "auto", *shape, repeat=7)
    yield Row("The default method on the same rankings", ours, "", "", None)

    ours = time_call(ours_on_battles, "bradley-terry", 200, 10**6, repeat=7)
    peer = time_call(evalica_on_battles, 0, 200, 10**6)
    yield race("Bradley-Terry, 1M battles among 200 items", ours, "evalica", peer, 10)
    ours = time_call(ours_on_battles, "bradley-terry", 200, 10**5, repeat=7)
    peer = time_call(evalica_on_battles, 100, 200, 10**5, repeat=1, warm=False)
    yield race("The same with intervals, 100,000 battles", ours, "evalica, 100 rounds", peer, 100)

    ours = time_call(ours_on_battles, "auto", 200_000, 10**7, repeat=1, warm=False)
    yield Row("The default method, 10M battles among 200,000 items", ours, "", "", None)
    ours = time_call(ours_on_ballots, 100_000, 10**6, 5, repeat=1, warm=False)
    yield Row("The default method, 1M top-5 ballots among 100,000 items", ours, "", "", None)
    games = PUBLIC_DATA / "preflib" / "00041-00000001.soi"
    ours = time_command([*RANKGAUGE, "report", games], repeat=1, warm=False)
    met = ours.seconds <= 30 and ours.megabytes <= 2048
    yield Row("`report` on the board games file, 5,904 items", ours, "", "30 s, 2 GB", met)
