"""Samples against the exact laws, which are enumerated here from their definitions."""

import math
from collections import Counter, defaultdict
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.stats import chisquare

import rankgauge as rg
from rankgauge.simulation import mallows
from rankgauge.simulation.selection import Selection

DRAWS = 40_000


def p_value(rows, law):
    """Of the rows under a law that is given up to a factor. Rare outcomes are pooled."""
    seen = Counter(map(tuple, np.asarray(rows).tolist()))
    assert seen.keys() <= law.keys()
    expected = np.array(list(law.values())) * len(rows) / sum(law.values())
    observed = np.array([seen[outcome] for outcome in law])
    rarest_common = np.where(expected < 5, np.inf, expected).argmin()
    bins = np.where(expected < 5, rarest_common, np.arange(len(law)))
    expected, observed = np.bincount(bins, expected), np.bincount(bins, observed)
    return chisquare(observed[expected > 0], expected[expected > 0]).pvalue


def mallows_law(size, theta):
    return {
        order: math.exp(-theta * sum(a > b for a, b in combinations(order, 2)))
        for order in permutations(range(size))
    }


def picking_law(weights, length):
    law = {}
    for picks in permutations(range(len(weights)), length):
        law[picks] = math.prod(
            weights[pick] / sum(w for j, w in enumerate(weights) if j not in picks[:turn])
            for turn, pick in enumerate(picks)
        )
    return law


def marginal(law, outcome_of):
    merged = defaultdict(float)
    for outcome, chance in law.items():
        merged[outcome_of(outcome)] += chance
    return merged


def true_places(simulation, data=None):
    data = data or simulation.rankings
    place = {item: place for place, item in enumerate(simulation.truth)}
    return np.array([place[item] for item in data.items])[data.rows.codes].reshape(len(data), -1)


@pytest.mark.parametrize("theta", [0, 1e-300, 1e-9, 0.1, 0.7, 3])
def test_mallows_on_four_items(theta):
    drawn = rg.simulate("mallows", items=4, rankings=DRAWS, theta=theta, rng=1)
    assert p_value(true_places(drawn), mallows_law(4, theta)) > 1e-3


@pytest.mark.parametrize("ratio", [1, 0.9, 0.3])
def test_plackett_luce_on_four_items(ratio):
    drawn = rg.simulate("plackett-luce", items=4, rankings=DRAWS, ratio=ratio, s_max=7, rng=1)
    assert p_value(true_places(drawn), picking_law([7 * ratio**i for i in range(4)], 4)) > 1e-3


def test_the_test_tells_close_laws_apart():
    drawn = rg.simulate("mallows", items=4, rankings=DRAWS, theta=0.1, rng=1)
    assert p_value(true_places(drawn), mallows_law(4, 0.15)) < 1e-6


@pytest.mark.parametrize("theta", [1e-8, 0.2, 0.9, 2.6])
@pytest.mark.parametrize("kept", [(0, 3, 6), (1, 2, 5, 6)])
def test_both_mallows_samplers_give_the_marginal_of_the_full_order(theta, kept):
    law = marginal(mallows_law(7, theta), lambda order: tuple(p for p in order if p in kept))
    inserted, seated = np.tile(np.array(kept, np.int32), (2, DRAWS, 1))
    rng = np.random.default_rng(2)
    mallows._insert.compiled(inserted, theta, np.empty(len(kept), np.int64), rng)
    mallows._seat.compiled(seated, theta, *np.empty((2, 8), np.int32), rng)
    assert p_value(inserted, law) > 1e-3
    assert p_value(seated, law) > 1e-3


@pytest.mark.parametrize("size", [50, 255, 256])
@pytest.mark.parametrize("theta", [0.001, 0.1])
def test_long_mallows_orders_lie_at_the_expected_distance(size, theta):
    places = true_places(rg.simulate("mallows", items=size, rankings=400, theta=theta))
    distances = np.triu(places[:, :, None] > places[:, None, :]).sum(axis=(1, 2))
    expected = sum(1 / math.expm1(theta) - j / math.expm1(j * theta) for j in range(1, size + 1))
    assert distances.mean() == pytest.approx(expected, abs=3.5 * distances.std() / 20)


@pytest.mark.parametrize(("gap", "theta"), [(40, 0.1), (400, 0.01), (9, 0.5)])
def test_distant_mallows_items_swap_as_often_as_mallows_formula_says(gap, theta):
    drawn = rg.simulate("mallows", items=10_000, rankings=1, theta=theta, length=2)
    pair = [drawn.truth[500], drawn.truth[500 + gap]]
    swap = gap / -math.expm1(-theta * gap) - (gap + 1) / -math.expm1(-theta * (gap + 1)) + 1
    law = {(500, 500 + gap): 1 - swap, (500 + gap, 500): swap}
    assert p_value(true_places(drawn, drawn.rank([pair] * DRAWS, rng=3)), law) > 1e-3


@pytest.mark.parametrize(
    ("size", "length", "alpha"), [(4, 2, 1), (4, 3, 2), (7, 3, 0), (7, 3, 1.5), (9, 4, 20)]
)
def test_selection(size, length, alpha):
    picks = Selection(size, alpha).draw(DRAWS, length, np.random.default_rng(4))
    assert p_value(picks, picking_law([j**-alpha for j in range(1, size + 1)], length)) > 1e-3


def test_selection_and_order_together():
    drawn = rg.simulate("mallows", items=5, rankings=DRAWS, length=2, alpha=1, theta=0.5, rng=5)
    codes = [drawn.rankings.items.index(item) for item in drawn.truth]
    sets = marginal(picking_law([1 / j for j in range(1, 6)], 2), frozenset)
    law = defaultdict(float)
    for order, weight in mallows_law(5, 0.5).items():
        for pair in combinations([codes[place] for place in order], 2):
            law[pair] += weight * sets[frozenset(pair)]
    assert p_value(drawn.rankings.rows.codes.reshape(-1, 2), law) > 1e-3


@pytest.mark.parametrize("beta", [0.2, 0.8])
def test_ability_confuses_a_random_pair_as_often_as_its_definition(beta):
    rng = np.random.default_rng(6)
    ability = rng.random((2, 400_000))
    seen = rng.uniform(ability - ability * (1 - beta), ability + (1 - ability) * (1 - beta))
    expected = np.mean((ability[0] < ability[1]) != (seen[0] < seen[1]))
    places = true_places(
        rg.simulate("ability", items=20_000, rankings=100_000, length=2, beta=beta)
    )
    assert np.mean(places[:, 0] > places[:, 1]) == pytest.approx(expected, abs=0.006)


def test_plackett_luce_where_the_strengths_underflow():
    drawn = rg.simulate("plackett-luce", items=10_000, rankings=3, ratio=0.9)
    assert np.abs(true_places(drawn) - np.arange(10_000)).max() < 200
    worst = true_places(drawn, drawn.rank([drawn.truth[-4:]] * DRAWS, rng=7)) - 9_996
    assert p_value(worst, picking_law([0.9**i for i in range(4)], 4)) > 1e-3


@pytest.mark.parametrize("alpha", [0, 2])
@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_thinning_is_the_same_selection(alpha, unranked):
    data = rg.Rankings.from_lists([list("ABCDE")], counts=[DRAWS], unranked=unranked)
    pairs = rg.thin(data, length=2, alpha=alpha, rng=8).rows.codes.reshape(-1, 2)
    assert (pairs[:, 0] < pairs[:, 1]).all()
    index = np.argsort(np.argsort(-np.bincount(pairs.ravel())))
    law = marginal(picking_law([j**-alpha for j in range(1, 6)], 2), lambda p: tuple(sorted(p)))
    assert p_value(np.sort(index[pairs], axis=1), law) > 1e-3
