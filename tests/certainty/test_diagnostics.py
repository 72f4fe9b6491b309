"""Camps, bad fit and head-to-heads are found where they are, and seldom where they are not."""

import numpy as np
import pytest
from support import parse, public

import rankgauge as rg
from rankgauge.certainty.diagnostics import HeadToHead, diagnose
from rankgauge.methods.registry import find_method


def diagnosed(data, method="auto"):
    return diagnose(data, find_method(method)(data))


@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_two_camps_are_found_with_their_sizes_and_favourites(unranked):
    rng, tastes = np.random.default_rng(0), np.linspace(0, 5, 12)
    seen = np.where(np.arange(600)[:, None] < 420, tastes, -tastes) + rng.normal(size=(600, 12))
    left_out = np.argsort(seen if unranked == "below" else rng.random(seen.shape))[:, 6:]
    np.put_along_axis(seen, left_out, np.nan, axis=1)
    camps = diagnosed(rg.Rankings.from_ranks(seen, unranked=unranked)).camps
    assert camps.shares == pytest.approx((0.7, 0.3), abs=0.05)
    assert [set(liked) for liked in camps.favourites] == [{0, 1, 2}, {9, 10, 11}]


def test_judges_of_battles_form_camps_by_cluster():
    rng = np.random.default_rng(0)
    judges, battles = np.arange(1200) % 40, np.sort(np.argsort(rng.random((1200, 8)))[:, :2])
    upset = (judges < 15) ^ (rng.random(1200) < 0.15)
    battles[upset] = battles[upset, ::-1]
    assert diagnosed(rg.Rankings.from_array(battles)).camps is None
    assert diagnosed(rg.Rankings.from_array(battles, clusters=judges)).camps.opposed > 0.5


def test_the_parties_of_dublin_west_are_camps():
    camps = diagnosed(rg.read(public("preflib/00001-00000002.soi"), unranked="below")).camps
    assert {liked[0] for liked in camps.favourites} == {"Joe Higgins S.P.", "Brian Lenihan F.F."}


@pytest.mark.parametrize("generator", ["mallows", "plackett-luce", "ability"])
@pytest.mark.parametrize(("items", "rankings", "length"), [(8, 30, 8), (20, 4000, 5), (50, 300, 2)])
def test_rankers_who_share_an_order_raise_no_alarm(generator, items, rankings, length):
    data = rg.simulate(generator, items=items, rankings=rankings, length=length, alpha=1).rankings
    found = diagnosed(data)
    assert found.camps is None
    assert not found.bad_fit
    assert found.head_to_head is None or not found.head_to_head.clear


def test_a_cycle_is_a_bad_fit_unless_chance_explains_it():
    assert diagnosed(parse("A>B / B>C / C>A", counts=[20, 20, 20])).bad_fit
    assert not diagnosed(parse("A>B / B>C / C>A")).bad_fit


@pytest.mark.parametrize(("times", "clear"), [(1, False), (100, True)])
def test_a_leader_that_loses_its_pair_is_named(times, clear):
    found = diagnosed(parse("A>B>C / B>C>A", counts=[3 * times, 2 * times]), "bradley-terry")
    assert found.head_to_head == HeadToHead("B", "A", 2 * times, 3 * times, clear)
