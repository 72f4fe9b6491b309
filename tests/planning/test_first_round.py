"""Plans without data: balanced, linked and even."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import rankgauge as rg


def exposure(planned):
    return Counter(item for one in planned.assignments for item in one)


def assert_sound(planned, size):
    assert all(len(set(one)) == planned.length for one in planned.assignments)
    assert rg.quality(rg.Rankings.from_lists(planned.assignments)).component_sizes == (size,)


@pytest.mark.parametrize(
    ("size", "count", "length", "meetings"),
    [(7, 7, 3, 1), (9, 12, 3, 1), (13, 13, 4, 1), (11, 11, 5, 2), (30, 435, 2, 1), (4, 3, 4, 3)],
)
def test_finds_the_perfect_design_where_one_is_known(size, count, length, meetings):
    planned = rg.plan(items=size, count=count, length=length)
    met = Counter(pair for one in planned.assignments for pair in combinations(sorted(one), 2))
    assert met == dict.fromkeys(combinations(range(1, size + 1), 2), meetings)
    assert planned.evenness == pytest.approx(1)


@pytest.mark.parametrize("seed", range(20))
def test_balanced_and_linked_even_with_the_fewest_sets(seed):
    rng = np.random.default_rng(seed)
    size, length = int(rng.integers(8, 90)), int(rng.integers(2, 6))
    count = -(-(size - 1) // (length - 1)) + seed % 3
    planned = rg.plan(items=size, count=count, length=length, rng=seed)
    assert_sound(planned, size)
    assert np.ptp(list(exposure(planned).values())) <= 1


def narrowest_spread(barred, turns, length):
    """The least gap between the most and the least exposure, by an integer programme."""
    count, size = len(turns), barred.shape[1]
    by_set = np.pad(np.kron(np.eye(count), np.ones(size)), ((0, 0), (0, 2)))
    by_item = np.tile(np.eye(size), count)
    limits = [
        LinearConstraint(by_set, length, length),
        LinearConstraint(np.hstack([by_item, np.tile([-1, 0], (size, 1))]), 0, np.inf),
        LinearConstraint(np.hstack([by_item, np.tile([0, -1], (size, 1))]), -np.inf, 0),
    ]
    most = np.append(~barred[turns].ravel(), [count, count])
    cost = np.append(np.zeros(count * size), [-1, 1])
    return round(milp(cost, constraints=limits, integrality=1, bounds=Bounds(0, most)).fun)


@pytest.mark.parametrize("seed", range(5))
def test_conflicts_are_kept_with_even_loads_and_the_best_balance(seed):
    barred = np.random.default_rng(seed).random((7, 18)) < 0.35
    barred[0], barred[1:, 0] = False, True
    conflicts = (np.argwhere(barred) + 1).tolist()
    planned = rg.plan(items=18, rankers=7, conflicts=conflicts, count=16, length=4, rng=seed)
    turns = [int(ranker) - 1 for ranker in planned.rankers]
    assert_sound(planned, 18)
    assert sorted(Counter(turns).values()) == [2, 2, 2, 2, 2, 3, 3]
    assert not barred[np.array(turns)[:, None], np.array(planned.assignments) - 1].any()
    assert np.ptp(list(exposure(planned).values())) == narrowest_spread(barred, turns, 4)
    assert len(set(planned.labels)) == 16


def test_a_ranker_with_several_sets_meets_each_item_once():
    planned = rg.plan(items=20, rankers="a,b,c,d", count=12, length=5)
    given = [
        (r, i) for r, one in zip(planned.rankers, planned.assignments, strict=True) for i in one
    ]
    assert len(set(given)) == len(given)


def test_the_seed_fixes_the_plan():
    plans = [rg.plan(items=30, count=12, length=4, rng=seed).to_dict() for seed in (1, 1, 2)]
    assert plans[0] == plans[1] != plans[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 2}, "at least 3 sets"),
        ({"length": 7}, "from 6 items"),
        ({"length": 1}, "length"),
        ({"length": None}, "length"),
        ({"count": None}, "number of sets"),
        ({"count": 2.5}, "count"),
        ({"items": None}, "nothing to plan"),
        ({"items": "A"}, "only one item"),
        ({"items": "absent.csv"}, "absent.csv"),
        ({"target_tau": 0.9}, "needs some rankings"),
        ({"conflicts": {"x": "A"}}, "no rankers"),
        ({"rankers": "x,y", "conflicts": {"x": list("ABCD")}}, "'x' may judge only 2"),
        ({"rankers": "x,y", "conflicts": {"x": "A", "y": "A"}}, "no ranker may judge 'A'"),
        ({"rankers": "x,y", "conflicts": {"x": list("ABC"), "y": list("DEF")}}, "link"),
        ({"rankers": "x,y", "conflicts": {"x": "Q"}}, "'Q', which is not one of the items"),
        ({"rankers": "x,y", "conflicts": [1, 2]}, "not pairs"),
        ({"count": 10**9}, "limits"),
    ],
)
def test_impossible_demands_name_their_cause(options, cause):
    with pytest.raises(rg.RankgaugeError, match=cause):
        rg.plan(**{"items": list("ABCDEF"), "count": 4, "length": 3, **options})
