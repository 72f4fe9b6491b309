"""Plans with data, in both the form for few items and the form for many."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from support import column, parse

import rankgauge as rg
from rankgauge.certainty.planning import beliefs, choosing
from rankgauge.methods.registry import find_method


@pytest.fixture(params=["joint", "separate"])
def either_form(request, monkeypatch):
    if request.param == "separate":
        monkeypatch.setattr(beliefs, "JOINT_ITEMS", 0)
        for module in beliefs, choosing:
            monkeypatch.setattr(module, "SHORTLIST", 24)


def together(data, sets):
    return rg.Rankings.from_lists([*data, *sets])


def real_tau(drawn, *parts):
    data = rg.Rankings.from_lists([row for part in parts for row in part], items=drawn.truth)
    scores = find_method("auto")(data).values
    return np.sign(scores[:, None] - scores)[np.triu_indices(len(scores), 1)].mean()


@pytest.mark.usefixtures("either_form")
def test_planned_rankings_beat_half_as_many_more_even_ones_or_five_times_the_same():
    taus = []
    for seed, model in enumerate(["mallows", "plackett-luce", "ability"] * 3):
        shape = {"items": 50, "length": 5, "alpha": 2, "rng": seed}
        drawn, rng = rg.simulate(model, rankings=1000, **shape), np.random.default_rng(seed)
        start = drawn.rankings.take(np.arange(500))
        planned = rg.plan(start, count=100, rng=seed).assignments
        even = [rng.permutation(drawn.truth)[:5] for _ in range(150)]
        more = [drawn.rank(sets, rng=seed) for sets in (planned, even)]
        taus.append(
            [*(real_tau(drawn, start, part) for part in more), real_tau(drawn, drawn.rankings)]
        )
    planned, even, same = np.mean(taus, axis=0)
    assert planned > max(even - 0.01, same)


def test_the_chosen_set_is_about_the_best_of_all_sets():
    for seed in range(5):
        data = rg.simulate("plackett-luce", items=9, rankings=150, length=3, alpha=1.5, rng=seed)
        fit, names = find_method("auto")(data.rankings).fit, data.rankings.items
        belief, gains = beliefs.believe(fit, None, np.random.default_rng(0)), {}
        for one in map(np.array, combinations(range(9), 3)):
            after = belief.copy()
            after.add(one, 30 * fit.information(one))
            gains[frozenset(names[item] for item in one)] = after.tau()
        chosen = frozenset(rg.plan(data.rankings, count=1).assignments[0])
        assert np.mean([gain > gains[chosen] for gain in gains.values()]) < 0.2


@pytest.mark.usefixtures("either_form")
@pytest.mark.parametrize("length", [2, 3, 5])
@pytest.mark.parametrize("top", [None, 1])
def test_groups_and_new_items_are_linked_by_the_fewest_sets(length, top):
    data = rg.Rankings.from_lists([[f"{g}{i}" for i in range(6)] for g in "abcde"] * 3)
    new = ["w", "x", "y", "z", "A0"]
    planned = rg.plan(data, items=new, count=8 // (length - 1), length=length, top=top)
    assert rg.quality(together(data, planned.assignments)).component_sizes == (34,)
    short = rg.plan(data, items=new, count=1, length=length)
    assert any("still not linked" in note for note in short.notes)


@pytest.mark.usefixtures("either_form")
def test_top_concentrates_on_the_contenders():
    data = rg.simulate("plackett-luce", items=40, rankings=600, length=4).rankings
    ranks = column(rg.aggregate(data), "rank")
    shown = [ranks[item] for one in rg.plan(data, count=40, top=3).assignments for item in one]
    assert np.mean(np.array(shown) <= 10) > 0.75


@pytest.mark.usefixtures("either_form")
def test_rankers_get_neither_conflicts_nor_what_they_have_ranked():
    judges = [f"judge {number}" for number in range(8)]
    first = rg.plan(items=30, rankers=judges, count=16, length=4)
    data = replace(rg.Rankings.from_lists(first.assignments), rankers=tuple(first.labels))
    had = {judge: set() for judge in judges}
    for judge, one in zip(first.rankers, first.assignments, strict=True):
        had[judge] |= set(one)
    conflicts = {judge: list(range(1 + n, 31, 4)) for n, judge in enumerate(judges)}
    second = rg.plan(data, rankers=[*judges[:5], "spare"], conflicts=conflicts, count=13)
    for judge, one in zip(second.rankers, second.assignments, strict=True):
        assert len(set(one)) == 4
        assert not set(one) & {*had.get(judge, ()), *conflicts.get(judge, ())}
    assert Counter(second.rankers) == {**dict.fromkeys(judges[:5], 2), "spare": 3}
    assert len({*first.labels, *second.labels}) == 29
    assert any("'judge 5'" in note for note in second.notes)


def test_an_unavoidable_repeat_is_reported():
    data = replace(parse("A>B>C / B>C>D"), rankers=("x", "y"))
    planned = rg.plan(data, rankers="x", length=2)
    assert "D" in planned.assignments[0]
    assert any("ranked before" in note for note in planned.notes)


def test_a_target_sets_the_count():
    data = rg.simulate("plackett-luce", items=30, rankings=200, length=4, alpha=1).rankings
    planned = rg.plan(data, target_tau=0.9)
    assert planned.count == planned.planned_needed < planned.same_needed
    assert planned.expected_tau < planned.expected_tau_after == pytest.approx(0.9, abs=0.005)
    assert rg.plan(data, target_tau=0.1).assignments == []


def test_the_order_within_a_set_gives_nothing_away():
    data = rg.simulate("plackett-luce", items=20, rankings=300, length=2).rankings
    ranks = column(rg.aggregate(data), "rank")
    sets = rg.plan(data, count=300).assignments
    assert 0.4 < np.mean([ranks[first] < ranks[second] for first, second in sets]) < 0.6


def test_data_without_comparisons_gets_a_first_round():
    assert rg.plan(parse("A / B / C"), count=3, length=2).evenness == pytest.approx(1)


def test_many_new_items_need_no_table_of_pairs():
    planned = rg.plan(parse("A>B>C"), items=100_000, count=30, length=4)
    assert rg.quality(together(parse("A>B>C"), planned.assignments)).component_sizes == (93,)
