"""Expected tau, intervals, chances and tiers, and the posterior behind them."""

import numpy as np
import pytest
from scipy.stats import kendalltau, norm
from support import column, parse, public, random_lists

import rankgauge as rg
from rankgauge.certainty.assessment import expected_tau
from rankgauge.methods import dispersion, modelled
from rankgauge.methods.luce import PlackettLuce
from rankgauge.methods.registry import find_method


def posterior(data, method="auto", **options):
    return find_method(method)(data, **options).fit


def widths(result):
    return np.mean([row.rank_high - row.rank_low for row in result.ranking])


def test_expected_tau_is_the_mean_over_draws():
    fit = posterior(rg.simulate("mallows", items=10, rankings=40, length=3, theta=0.5).rankings)
    drawn = np.mean([kendalltau(fit.mean, draw).statistic for draw in fit.draws(1500)])
    assert expected_tau(fit.mean, fit.covariance()) == pytest.approx(drawn, abs=0.015)


def test_two_items_get_the_textbook_figures():
    result = rg.aggregate(parse("A>B / B>A", counts=[55, 45]), prior="none", top=1)
    gap, error = np.log(55 / 45), np.sqrt(1 / 55 + 1 / 45)
    leader = result.ranking[0]
    assert 2 * leader.standard_error == pytest.approx(error, rel=1e-4)
    assert result.expected_tau == pytest.approx(2 * norm.cdf(gap / error) - 1, abs=1e-4)
    assert (
        leader.chance_first == leader.chance_top == pytest.approx(norm.cdf(gap / error), abs=0.02)
    )


def test_tiers_part_only_where_the_order_is_sure():
    rows = "A>B>C>D / B>A>C>D / A>B>D>C / B>A>D>C / C>A>B>D"
    result = rg.aggregate(parse(rows, counts=[26, 24, 25, 24, 2]))
    assert column(result, "tier") == {"A": 1, "B": 1, "C": 2, "D": 2}
    assert column(result, "rank_low") == {"A": 1, "B": 1, "C": 3, "D": 3}
    assert column(result, "rank_high") == {"A": 2, "B": 2, "C": 4, "D": 4}


def test_figures_count_within_components():
    result = rg.aggregate(parse("A>B>C / D>E", counts=[50, 1], items=list("ABCDEF")))
    first = column(result, "chance_first")
    assert first["A"] + first["B"] + first["C"] == pytest.approx(1)
    assert first["D"] + first["E"] == pytest.approx(1)
    assert column(result, "rank_high") == {"A": 1, "B": 2, "C": 3, "D": 2, "E": 2, "F": None}
    assert result.expected_tau > 0.99


def test_the_same_evidence_gets_the_same_figures():
    rows = rg.aggregate(parse("A>B=C=D>E / A>E / E>A", items=list("ABCDEF"))).to_dict()["ranking"]
    b, c, d = ({**row, "item": None} for row in rows if row["item"] in "BCD")
    assert b == c == d


def test_names_do_not_move_the_sampled_figures():
    data = rg.simulate("ability", items=15, rankings=40, length=4).rankings
    renamed = rg.Rankings.from_lists(data, items=data.items[::-1])
    for key in ("rank_low", "rank_high", "chance_top", "tier"):
        assert column(rg.aggregate(data), key) == column(rg.aggregate(renamed), key)


@pytest.mark.parametrize(("length", "unranked"), [(2, "unseen"), (5, "unseen"), (3, "below")])
@pytest.mark.parametrize("method", ["plackett-luce", "bradley-terry"])
def test_copies_in_a_cluster_are_one_observation(method, length, unranked):
    data = rg.simulate("mallows", items=15, rankings=200, length=length, theta=0.3).rankings
    once = rg.aggregate(data.with_reading(unranked), method)
    copies = [*data] * 8
    apart = rg.Rankings.from_lists(copies, unranked=unranked)
    related = rg.Rankings.from_lists(copies, unranked=unranked, clusters=np.arange(1600) % 200)
    related.remember("chunks", lambda: related.rows.split(500))
    assert rg.aggregate(related, method).expected_tau == pytest.approx(once.expected_tau, abs=0.03)
    assert widths(rg.aggregate(apart, method)) < 0.6 * widths(once)


@pytest.mark.parametrize("clustered", [False, True])
def test_an_erratic_item_gets_the_error_that_resampling_shows(clustered):
    def sample(rng):
        noise = rng.normal(size=(60, 8)) * [6, *[1] * 7]
        if not clustered:
            return rg.Rankings.from_ranks(noise)
        ranks = np.repeat(noise, 10, axis=0) + 2 * rng.normal(size=(600, 8))
        return rg.Rankings.from_ranks(ranks, clusters=np.arange(600) // 10)

    rng = np.random.default_rng(0)
    fits = [posterior(sample(rng), "bradley-terry", prior="none") for _ in range(80)]
    claimed = np.sqrt(np.mean([fit.variance for fit in fits], axis=0))
    real = np.std([fit.mean for fit in fits], axis=0)
    assert claimed[0] > 1.15 * claimed[1]
    assert (claimed[0], claimed[1:].mean()) == pytest.approx((real[0], real[1:].mean()), rel=0.2)


def test_squares_by_cluster_equal_those_of_the_written_out_gradients():
    rows, scores = random_lists(2, rankings=40), np.linspace(-2, 2, 6)
    options = {"items": [f"i{item}" for item in range(6)], "unranked": "below"}
    data = rg.Rankings.from_lists(rows, clusters=np.arange(40) % 5, **options)
    data.remember("chunks", lambda: data.rows.split(30))

    def squares(groups):
        parts = (PlackettLuce(data.take(groups == group)) for group in set(groups))
        return sum(part.slope(scores).gradient ** 2 for part in parts)

    found = dispersion._measure(PlackettLuce(data), scores)
    assert found.squares == pytest.approx(squares(np.arange(40)))
    by_cluster = dispersion._by_cluster(found.cells, found.tails, np.exp(scores))[0]
    assert by_cluster == pytest.approx(squares(data.rows.clusters))


def test_clusters_never_narrow_and_a_single_one_says_little():
    data = rg.simulate("ability", items=10, rankings=200, length=4).rankings
    plain = rg.aggregate(data).expected_tau
    taus = [
        rg.aggregate(rg.Rankings.from_lists(data, clusters=np.arange(200) % count)).expected_tau
        for count in (200, 20, 1)
    ]
    assert max(taus) <= plain + 1e-3
    assert taus[-1] < plain - 0.05


@pytest.mark.parametrize("method", ["auto", "plackett-luce", "bradley-terry"])
@pytest.mark.parametrize("length", [2, 4, 10])
def test_the_information_of_the_sets_adds_up_to_the_precision(method, length):
    data = rg.simulate("plackett-luce", items=30, rankings=1500, length=length).rankings
    fit, sets = posterior(data, method), data.rows.codes.reshape(-1, length)
    expected = np.trace(fit.information(sets), axis1=1, axis2=2).sum()
    assert expected == pytest.approx(np.trace(fit.precision), rel=0.12)
    assert fit.covariance() @ fit.precision == pytest.approx(np.eye(30), abs=1e-8)


@pytest.mark.parametrize(("length", "unranked"), [(2, "unseen"), (5, "unseen"), (5, "below")])
def test_sampling_for_many_items_agrees_with_the_inverse(length, unranked, monkeypatch):
    data = rg.simulate("mallows", items=120, rankings=500, length=length, alpha=0.5).rankings
    exact = rg.aggregate(data.with_reading(unranked))
    monkeypatch.setattr(modelled, "DENSE_ITEMS", 0)
    sampled = rg.aggregate(data.with_reading(unranked))
    assert not sampled.ranking.scores.fit.dense
    assert sampled.expected_tau == pytest.approx(exact.expected_tau, abs=0.01)
    assert column(sampled, "standard_error") == pytest.approx(column(exact, "standard_error"), 0.1)


def test_the_gene_in_every_list_is_probably_first():
    leader = rg.aggregate(public("exports/prostate-genes.csv"), unranked="below").ranking[0]
    assert leader.item == "HPN"
    assert leader.chance_first > 0.5


def test_the_budget_vote_is_too_close_to_call():
    first, second, third = rg.aggregate(public("exports/google-forms-budget.csv")).ranking[:3]
    assert first.tier == second.tier < third.tier
    assert first.rank_high == 2
    assert second.rank_low == 1


def test_llmfao_is_less_certain_by_prompt():
    path = public("exports/llmfao.csv")
    by_row, by_prompt = rg.aggregate(path), rg.aggregate(path, cluster="prompt")
    assert by_row.ranking[0].item == by_prompt.ranking[0].item == "GPT 4"
    assert by_prompt.expected_tau < by_row.expected_tau - 0.02
    assert by_prompt.ranking[0].chance_first < by_row.ranking[0].chance_first - 0.05


@pytest.mark.parametrize("wins", [1, 2, 3])
def test_a_few_wins_are_worth_what_bayes_rule_says(wins):
    rng = np.random.default_rng(0)
    gaps = rng.normal(0, 2**0.5, 200_000) * rng.lognormal(0, 0.8, 200_000)
    exact = np.average(np.sign(gaps), weights=((1 + np.tanh(gaps / 2)) / 2) ** wins)
    found = rg.aggregate(rg.Rankings.from_lists([["A", "B"]] * wins)).expected_tau
    assert found == pytest.approx(exact, abs=0.1)


def test_a_few_busy_items_do_not_blur_the_rest_under_clusters():
    rng, errors = np.random.default_rng(0), []
    for _ in range(20):
        truth, by_prompt = rng.normal(0, 0.45, 59), rng.normal(0, 0.6, (13, 59))
        busy = np.where(np.arange(59) < 5, 12, 1)
        sides, prompts = rng.choice(59, (9000, 2), p=busy / busy.sum()), rng.integers(13, size=9000)
        seen = truth[sides] + by_prompt[prompts[:, None], sides] + rng.gumbel(size=sides.shape)
        battles = np.take_along_axis(sides, np.argsort(-seen), axis=1)
        result = rg.aggregate(rg.Rankings.from_array(battles, clusters=prompts))
        errors.append(
            result.expected_tau - rg.compare(result, (-truth).argsort().tolist()).kendall_tau
        )
    assert abs(np.mean(errors)) < 0.06
