"""The statistical models against their definitions, their peers, and small known cases."""

import itertools

import choix
import evalica
import numpy as np
import pytest
from scipy.optimize import minimize
from support import column, parse, public, random_lists

import rankgauge as rg
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.methods import fitting
from rankgauge.methods.luce import PlackettLuce, TwoWayLuce
from rankgauge.methods.pairwise import BradleyTerry
from rankgauge.methods.registry import find_method

MODELS = ["auto", "plackett-luce", "bradley-terry"]


def fitted(data, method="auto", **options):
    return find_method(method)(data, **options)


def centred(values):
    return np.asarray(values) - np.mean(values)


def simulated(model="plackett-luce", **options):
    return rg.simulate(model, **{"items": 12, "rankings": 300, "length": 4, **options}).rankings


def code_lists(data):
    return [row.tolist() for row in np.split(data.rows.codes, data.rows.offsets[1:-1])]


def test_plackett_luce_equals_choix():
    data = simulated(length=(2, 7), alpha=1)
    expected = choix.ilsr_rankings(12, code_lists(data), tol=1e-12)
    scores = fitted(data, "plackett-luce", prior="none")
    assert scores.values == pytest.approx(centred(expected), abs=1e-7)
    assert scores.details["converged"]


def test_plackett_luce_under_below_equals_choix_on_the_choices():
    data = simulated(length=(1, 5)).with_reading("below")
    choices = [
        (code, [other for other in range(12) if other not in row[: at + 1]])
        for row in code_lists(data)
        for at, code in enumerate(row)
    ]
    expected = centred(choix.ilsr_top1(12, choices, tol=1e-12))
    assert fitted(data, "plackett-luce", prior="none").values == pytest.approx(expected, abs=1e-7)


def test_bradley_terry_equals_choix_on_the_pairs():
    data = simulated(length=(2, 7))
    pairs = [pair for row in code_lists(data) for pair in itertools.combinations(row, 2)]
    expected = centred(choix.ilsr_pairwise(12, pairs, tol=1e-12))
    assert fitted(data, "bradley-terry", prior="none").values == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("method", MODELS)
def test_a_draw_is_half_a_win_each_as_in_evalica(method):
    battles = code_lists(simulated(length=2))
    drawn = np.random.default_rng(0).random(len(battles)) < 0.3
    winners = [evalica.Winner.Draw if draw else evalica.Winner.X for draw in drawn]
    peer = evalica.bradley_terry(*zip(*battles, strict=True), winners, tolerance=1e-12, limit=10**4)
    rows = [[set(pair)] if draw else pair for pair, draw in zip(battles, drawn, strict=True)]
    scores = fitted(rg.Rankings.from_lists(rows, items=range(12)), method, prior="none")
    assert scores.values == pytest.approx(centred(np.log(peer.scores.sort_index())), abs=1e-7)


def efron(scores, rows, below):
    """The log-likelihood, written out with every left-out item."""
    total = 0.0
    for groups in rows:
        groups = [[int(item[1:]) for item in group] for group in groups]
        tail = set(range(len(scores))).difference(*groups) if below else set()
        if sum(map(len, groups)) == len(scores) and len(groups) > 1:
            tail = groups.pop()
        for at, group in enumerate(groups):
            rest = np.exp(scores[[*tail, *itertools.chain(*groups[at + 1 :])]]).sum()
            shares = 1 - np.arange(len(group)) / len(group)
            choices = (
                scores[group].sum() - np.log(rest + shares * np.exp(scores[group]).sum()).sum()
            )
            total += choices * (1 if rest else 1 - 1 / len(group))
    return total


@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_ties_follow_the_written_out_likelihood(unranked):
    rows = random_lists(3, items=5, rankings=25)
    data = rg.Rankings.from_lists(rows, items=[f"i{i}" for i in range(5)], unranked=unranked)
    best = minimize(lambda x: -efron(x, rows, unranked == "below"), np.zeros(5), jac="3-point")
    scores = fitted(data, "plackett-luce", prior="none")
    assert scores.values == pytest.approx(centred(best.x), abs=1e-4)


@pytest.mark.parametrize("ties", [0, 0.3])
@pytest.mark.parametrize(
    ("model", "unranked"),
    [*itertools.product([PlackettLuce, BradleyTerry], ["unseen", "below"]), (TwoWayLuce, "unseen")],
)
def test_derivatives_and_residuals_agree_with_the_gradient(model, unranked, ties):
    rows = random_lists(1, rankings=30, ties=ties)
    rows = [row for row in rows if model is not TwoWayLuce or sum(map(len, row)) < 6]
    counts = np.arange(1, len(rows) + 1) / 3
    data = rg.Rankings.from_lists(rows, counts=counts, unranked=unranked)
    likelihood, at = model(data), np.random.default_rng(0).normal(size=6)
    dense, plain = likelihood.slope(at, dense=True), likelihood.slope(at)
    falls = [
        likelihood.slope(at - step).gradient - likelihood.slope(at + step).gradient
        for step in 1e-5 * np.eye(6)
    ]
    assert dense.matrix == pytest.approx(np.array(falls) / 2e-5, abs=1e-6)
    assert plain.curvature == pytest.approx(dense.matrix.diagonal())
    chunk, by_entry, tails = likelihood.residuals(at)(data.rows)
    total = np.bincount(chunk.codes, by_entry * np.repeat(chunk.counts, chunk.lengths))
    if tails is not None:
        reached = tails.standing >= tails.firsts[:, None]
        total -= (tails.hazards * chunk.counts) @ reached * np.exp(at)
    assert total == pytest.approx(dense.gradient)


@pytest.mark.parametrize("method", MODELS)
def test_a_last_tie_group_only_means_behind_the_rest(method):
    listed = rg.read(public("preflib/00001-00000002.soi"), unranked="below")
    completed = rg.read(public("preflib/00001-00000002.toc"), unranked="unseen")
    one, other = fitted(listed, method), fitted(completed, method)
    assert one.values == pytest.approx(other.values, abs=1e-9)
    assert one.columns["standard_error"] == pytest.approx(other.columns["standard_error"])


@pytest.mark.parametrize("method", MODELS)
def test_a_chain_is_finite_symmetric_and_does_not_collapse(method):
    a, b, c, d = fitted(parse("A>B / B>C / C>D"), method).values
    assert 2 > a > 0.1
    assert a > b > c > d
    assert (a, b) == pytest.approx((-d, -c))


@pytest.mark.parametrize("method", MODELS)
def test_equal_records_tie_and_the_shorter_one_is_less_certain(method):
    result = rg.aggregate(parse("A>B / B>A / C>A / A>C", counts=[5, 5, 1, 1]), method)
    errors = column(result, "standard_error")
    assert set(column(result, "rank").values()) == {1}
    assert errors["C"] > max(errors["A"], errors["B"])


@pytest.mark.parametrize("method", MODELS)
def test_one_ranking_is_less_evidence_than_its_six_pairs(method):
    one = rg.aggregate(parse("A>B>C>D"), method)
    six = rg.aggregate(parse("A>B / A>C / A>D / B>C / B>D / C>D"), method)
    assert one.expected_tau < six.expected_tau - 0.05


@pytest.mark.parametrize("method", MODELS)
def test_without_a_maximum_plain_likelihood_says_so(method):
    result = rg.aggregate(parse("A>B / B>C / C>B"), method, prior="none")
    assert not result.converged
    assert "no maximum" in result.notes[0]
    assert result.ranking[0].item == "A"


def test_a_given_width_is_the_usual_penalty():
    data = simulated(length=2, rankings=40)
    expected = choix.opt_pairwise(12, code_lists(data), alpha=1 / (2 * 0.7**2), tol=1e-10)
    assert fitted(data, "bradley-terry", prior=0.7).values == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("prior", ["wide", 0, -1, float("nan"), True])
def test_a_bad_prior_is_refused(prior):
    with pytest.raises(InputError, match="Give learned, none, or a width"):
        fitted(parse("A>B"), prior=prior)


@pytest.mark.parametrize("method", MODELS)
@pytest.mark.parametrize(("items", "unranked"), [(12, "unseen"), (12, "below"), (320, "unseen")])
def test_rows_chunks_and_counts_do_not_matter(method, items, unranked):
    data = simulated("ability", items=items, rankings=400, alpha=0.5).with_reading(unranked)
    doubled = rg.Rankings.from_lists(data, counts=[2] * 400, items=data.items, unranked=unranked)
    repeated = data.take(np.random.default_rng(0).permutation(800) % 400)
    repeated.remember("chunks", lambda: repeated.rows.split(700))
    one, other = fitted(doubled, method), fitted(repeated, method)
    assert one.values == pytest.approx(other.values, abs=1e-9)
    assert one.details == other.details


@pytest.mark.parametrize("method", MODELS[1:])
def test_steps_without_a_hessian_reach_the_same_scores(method, monkeypatch):
    data = simulated(alpha=1.5)
    newton = fitted(data, method, prior="none").values
    monkeypatch.setattr(fitting, "NEWTON_ITEMS", 0)
    assert fitted(data, method, prior="none").values == pytest.approx(newton, abs=1e-8)


@pytest.mark.parametrize("method", MODELS)
def test_a_unanimous_top_loses_no_digits_to_its_tail(method):
    data = rg.Rankings.from_array([range(8)], counts=[1e9], items=range(20), unranked="below")
    result = rg.aggregate(data, method)
    assert result.converged
    assert [row.rank for row in result.ranking] == [*range(1, 9), *[9] * 12]


@pytest.mark.parametrize("clustered", [False, True])
def test_scatter_survives_a_nearly_unanimous_top(clustered):
    rows = [["B"]] * 7 + [["A", "B", "C", "D"]] * 50
    options = {"items": list("ABCDE"), "unranked": "below", "counts": [1] * 7 + [2e4] * 50}
    data = rg.Rankings.from_lists(rows, clusters=range(57) if clustered else None, **options)
    scores = fitted(data, "plackett-luce", prior=2)
    assert scores.fit.scatter < 100
    assert (np.diff(scores.values) < -5).all()


def test_below_is_linear_in_the_items_except_for_the_pairs():
    orders = [[0, 1], [0, 2], [1, 0]]
    data = rg.Rankings.from_array(orders, items=range(50_000), unranked="below")
    assert np.argsort(-fitted(data).values)[:3].tolist() == [0, 1, 2]
    with pytest.raises(TooLargeError):
        fitted(data, "bradley-terry")


@pytest.mark.parametrize(
    ("generator", "model"),
    [("plackett-luce", "plackett-luce"), ("ability", "two-way-luce"), ("mallows", "bradley-terry")],
)
def test_the_default_names_the_model_that_suits_the_noise(generator, model):
    data = rg.simulate(generator, rankings=3000, length=10).rankings
    assert rg.aggregate(data).model == model


def test_the_default_does_not_crown_a_middling_item_among_polarised_rankers():
    data = parse("A>B>C>D / D>C>B>A", counts=[200, 150])
    assert rg.aggregate(data, "plackett-luce").ranking[0].item == "B"
    assert [row.item for row in rg.aggregate(data).ranking] == list("ABCD")


@pytest.mark.parametrize("method", MODELS)
def test_no_one_race_driver_leads_nascar(method):
    data = rg.read(public("exports/nascar-2002.csv"))
    races = dict(zip(data.items, data.tally.listed, strict=True))
    assert all(races[row.item] > 1 for row in rg.aggregate(data, method).ranking[:3])
