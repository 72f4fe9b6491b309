"""Forecasts, against what then happens."""

import numpy as np
import pytest
from support import parse

import rankgauge as rg
from rankgauge.certainty.outlook import outlook
from rankgauge.certainty.planning import beliefs
from rankgauge.certainty.planning.accuracy import Pairs
from rankgauge.methods.registry import find_method


def outlook_of(data, **options):
    return outlook(data, find_method("auto")(data), **options)


@pytest.mark.parametrize("gap", [0, 0.1, 1, 2.5])
@pytest.mark.parametrize("left", [0.01, 0.5, 0.95, 1])
def test_a_pair_ends_misordered_as_often_as_forecast(gap, left):
    rng = np.random.default_rng(0)
    later_mean = rng.normal(gap, np.sqrt(1 - left), 200_000)
    truth = rng.normal(later_mean, np.sqrt(left))
    real = (np.sign(later_mean + 1e-12) * np.sign(truth)).mean()
    pair = Pairs(*np.array([[0], [1]]), *np.array([[1.0], [gap], [1.0]]))
    assert pair.tau(np.array([left])) == pytest.approx(real, abs=0.015)


def test_the_numbers_needed_reach_the_target_in_simulation():
    reached = []
    for seed, model in enumerate(["mallows", "plackett-luce", "ability"] * 3):
        shape = {"items": 40, "length": 5, "alpha": 1, "rng": seed}
        drawn = rg.simulate(model, rankings=20_000, **shape)
        start = drawn.rankings.take(np.arange(60))
        ahead = outlook_of(start, target_tau=0.92)
        sets = rg.plan(start, count=ahead.planned_needed).assignments
        planned = rg.Rankings.from_lists([*start, *drawn.rank(sets, rng=seed)], items=start.items)
        same = drawn.rankings.take(np.arange(60 + ahead.same_needed))
        truth = rg.Rankings.from_lists([drawn.truth])
        reached.append([rg.compare(rg.aggregate(d), truth).kendall_tau for d in (planned, same)])
    assert np.mean(reached, axis=0) == pytest.approx([0.92, 0.92], abs=0.02)


def test_the_curves_start_at_the_consensus_and_rise():
    data = rg.simulate("mallows", items=25, rankings=300, length=4, alpha=1).rankings
    ahead = outlook_of(data)
    assert ahead.planned[0] == pytest.approx(rg.aggregate(data).expected_tau, abs=1e-3)
    assert ahead.same[0] == pytest.approx(ahead.expected_tau)
    assert (np.diff([ahead.added, ahead.planned, ahead.same]) > 0).all()
    assert ahead.expected_tau < ahead.target_tau < ahead.planned[-1]
    assert [len(set(one)) for one in ahead.sets] == [4] * 5


def test_the_form_for_many_items_forecasts_alike(monkeypatch):
    data = rg.simulate("plackett-luce", items=80, ratio=0.96, rankings=600, length=4, alpha=1)
    joint = outlook_of(data.rankings, target_tau=0.93)
    monkeypatch.setattr(beliefs, "JOINT_ITEMS", 0)
    separate = outlook_of(data.rankings, target_tau=0.93)
    assert separate.planned_needed == pytest.approx(joint.planned_needed, rel=0.2)
    assert separate.same_needed == pytest.approx(joint.same_needed, rel=0.2)


def test_more_of_the_same_never_joins_groups_that_are_kept_apart():
    ahead = outlook_of(parse("A>B>C / B>A>C / D>E>F / E>D>F", counts=[9, 5, 9, 5]), target_tau=0.95)
    assert ahead.same_needed is None
    assert ahead.planned_needed > 0
    assert {item in "ABC" for item in ahead.sets[0]} == {True, False}


def test_complete_ballots_leave_nothing_to_plan():
    ahead = outlook_of(parse("A>B>C / B>A>C / A>C>B"))
    assert ahead.planned_needed == ahead.same_needed > 0
    assert ahead.sets == ()


def test_planned_sets_are_kept_apart_from_ballots():
    ahead = outlook_of(parse("A>B / B>C / A>D / C>A", unranked="below"))
    assert ahead.length == 2
    assert "file of their own" in ahead.notes[0]


def test_nothing_compared_and_a_bad_target():
    assert outlook_of(parse("A / B")).to_dict()["planned_needed"] is None
    with pytest.raises(rg.InputError, match="between 0 and 1"):
        outlook_of(parse("A>B"), target_tau=95)
