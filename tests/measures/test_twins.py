"""Sources that are one source twice."""

from dataclasses import replace

import numpy as np
from support import parse, public

import rankgauge as rg
from rankgauge.measures.twins import twin_sources


def named(data, names=None):
    return replace(data, rankers=tuple(names or (f"s{row}" for row in range(len(data)))))


def test_the_same_name_with_the_same_ranking():
    assert twin_sources(named(parse("A>B / B>A / B>A"), ["s1", "s2", "s2"])) == (("s2", "s2"),)
    assert twin_sources(named(parse("A>B / B>A / B>A"))) == ()


def test_a_judge_of_many_battles_is_not_their_own_twin():
    battles = parse("A>B / A>B / A>B / B>C / C>A / B>A")
    assert twin_sources(named(battles, "xxyyzz")) == ()


def test_long_equal_lists():
    rng = np.random.default_rng(0)
    lists = [rng.permutation(90)[:25] for _ in range(4)]
    data = rg.Rankings.from_array([*lists, lists[1]])
    assert twin_sources(data) == (("ranking 2", "ranking 5"),)
    assert twin_sources(named(data)) == (("s1", "s4"),)
    assert twin_sources(rg.Rankings.from_array(lists)) == ()


def test_judges_who_all_nearly_agree_may_agree_fully():
    lists = np.tile(np.arange(24), (9, 1))
    for judge in range(7):
        lists[judge, [3 * judge, 3 * judge + 1]] = 3 * judge + 1, 3 * judge
    assert twin_sources(named(rg.Rankings.from_array(lists))) == ()


def test_lists_that_tie_everything_are_no_surprise():
    assert twin_sources(rg.Rankings.from_ranks(np.ones((3, 50)))) == ()


def test_ordinary_equal_ballots_are_not_twins():
    courses = rg.read(public("preflib/00009-00000001.soc"))
    one_each = courses.take(np.repeat(np.arange(len(courses)), courses.counts.astype(int)))
    assert twin_sources(named(one_each)) == ()
