"""Every measure against a literal, slow implementation that does build the left-out tail."""

import itertools
import math
import warnings

import networkx as nx
import numpy as np
import pytest
from scipy import stats
from support import parse, random_lists

import rankgauge as rg
from rankgauge.core import pairs, rankings
from rankgauge.measures import agreement, entropy


def places_of(row, items, unranked):
    places = {item: place for place, group in enumerate(row) for item in group}
    return {item: places.get(item, len(row)) for item in items} if unranked == "below" else places


def literal_spread(rows, counts, items, unranked):
    graph, informative = nx.Graph(), 0
    for row, count in zip(rows, counts, strict=True):
        listed = set().union(*row)
        compared = [
            p for p in itertools.combinations(places_of(row, items, unranked), 2) if listed & {*p}
        ]
        informative += count * bool(compared)
        for pair in compared:
            graph.add_edge(*pair, w=graph.get_edge_data(*pair, {"w": 0})["w"] + count)
    weights = np.array([w for *_, w in graph.edges(data="w")])
    return {
        "informative_rankings": informative,
        "degree_entropy": stats.entropy([degree for _, degree in graph.degree]),
        "edge_weight_entropy": -sum(w / informative * math.log(w / informative) for w in weights),
        "pair_coverage": len(weights) / math.comb(len(items), 2),
        "evenness": math.exp(stats.entropy(weights)) / math.comb(len(items), 2),
        "components": nx.number_connected_components(graph),
    }


def literal_agreement(rows, items, unranked):
    taus, rhos = [], []
    for a, b in itertools.combinations([places_of(row, items, unranked) for row in rows], 2):
        xs, ys = ([places[item] for item in a if item in b] for places in (a, b))
        if len(set(xs)) > 1 and len(set(ys)) > 1:
            taus.append(stats.kendalltau(xs, ys).statistic)
            rhos.append(stats.spearmanr(xs, ys).statistic)
    return np.mean(taus), np.mean(rhos)


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("path", ["dense", "sparse", "membership"])
def test_spread(unranked, path, monkeypatch):
    if path == "sparse":
        monkeypatch.setattr(pairs, "ALWAYS_DENSE", 0)
        monkeypatch.setattr(pairs, "CELLS_PER_PAIR", 0)
    if path == "membership":
        monkeypatch.setattr(entropy, "ALWAYS_DENSE", 0)
        monkeypatch.setattr(entropy, "BLOCK_CELLS", 50)
    monkeypatch.setattr(rankings, "MAX_CHUNK_ENTRIES", 7)
    for seed in range(25):
        items = [f"i{number}" for number in range(26)]
        rows = [row[:3] for row in random_lists(seed, items=24, rankings=9, shortest=2)]
        counts = np.random.default_rng(seed).uniform(0.1, 3, len(rows)) ** (seed % 2)
        data = rg.Rankings.from_lists(rows, counts=counts, items=items, unranked=unranked)
        expected, measured = (
            literal_spread(rows, counts, items, unranked),
            rg.quality(data).to_dict(),
        )
        assert {key: measured[key] for key in expected} == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("seed", range(6))
def test_mean_tau_and_rho_agree_with_scipy(unranked, seed):
    items = [f"i{number}" for number in range(7 + seed % 2)]
    rows = random_lists(seed, items=7, rankings=10)
    data = rg.Rankings.from_lists(rows, counts=[3] + [1] * 9, items=items, unranked=unranked)
    measured = rg.quality(data)
    expected = literal_agreement(rows + rows[:1] * 2, items, unranked)
    assert (measured.kendall_tau, measured.spearman_rho) == pytest.approx(expected)
    assert measured.kendall_tau_error == measured.spearman_rho_error == 0


@pytest.mark.parametrize(
    ("size", "length", "unranked"),
    [(12, 5, "unseen"), (12, 3, "below"), (300, 4, "unseen"), (9, 2, "unseen")],
)
def test_large_data_is_within_its_stated_error(size, length, unranked, monkeypatch):
    rng = np.random.default_rng(size)
    chosen = rng.random((3000, size)).argsort(axis=1)[:, :length]
    noisy = np.round(chosen * 6 / size + rng.normal(size=chosen.shape), 1)
    data = rg.Rankings.from_entries(
        range(size), np.arange(3001) * length, chosen.ravel(), noisy.ravel(),
        counts=rng.choice([0.5, 1, 2.5], 3000), unranked=unranked,
    )  # fmt: skip
    monkeypatch.setattr(agreement, "EXACT_WORK", math.inf)
    exact = agreement.agreement(data)
    monkeypatch.setattr(agreement, "EXACT_WORK", 0)
    monkeypatch.setattr(agreement, "SAMPLE_ENTRIES", 2000 * length)
    monkeypatch.setattr(agreement, "SAMPLE_WORK", 20_000)
    samples = np.array([agreement.agreement(data, seed) for seed in range(40)])
    if length == 2:
        assert samples[0] == pytest.approx(exact)
    else:
        scaled_errors = (samples[:, :2] - exact[:2]) / samples[:, 2:]
        assert 0.4 < np.sqrt((scaled_errors**2).mean()) < 1.4
        assert agreement.agreement(data, 1) == tuple(samples[1])


def test_compare_agrees_with_scipy():
    rng = np.random.default_rng(0)
    for size in [*range(2, 30), 3000]:
        first, second = rng.integers(0, size // 2 + 2, (2, size))
        result = rg.compare(dict(enumerate(first)), dict(enumerate(second)))
        signs = np.sign(first[:, None] - first) * np.sign(second[:, None] - second)
        with warnings.catch_warnings(action="ignore"):
            expected = [stats.kendalltau(first, second)[0], stats.spearmanr(first, second)[0]]
        measured = np.array([result.kendall_tau_b, result.spearman_rho], float)
        assert measured == pytest.approx(expected, nan_ok=True, abs=1e-12)
        assert result.kendall_tau == pytest.approx(signs.sum() / size / (size - 1))


def test_compare_judges_the_common_items():
    result = rg.compare(["A", "B", {"C", "D"}, "X"], "Y > B > A > C > D")
    assert (result.items, result.kendall_tau) == (4, pytest.approx(0.5))
    assert result.kendall_tau_b == pytest.approx(3 / math.sqrt(30))


def test_compare_does_not_join_components():
    apart = rg.aggregate(parse("A>B / A>B / C>D"), "borda")
    assert rg.compare(apart, list("DCAB")).items == 2


def test_the_base_scales_both_entropies():
    data = parse("A>B / C>D")
    bits = rg.quality(data, base=2)
    assert (bits.degree_entropy, bits.edge_weight_entropy) == pytest.approx((2, 1))


def test_data_that_compares_nothing():
    result = rg.quality(parse("A / B")).to_dict()
    assert (result["informative_rankings"], result["components"], result["kendall_tau"]) == (
        0,
        0,
        None,
    )
