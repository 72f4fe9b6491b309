"""Minimum violations on rankings: known answers, components and the rule for ties."""

import json
import subprocess
import sys

import numpy as np
import pytest
from support import column, parse, public, random_lists

import rankgauge as rg
from rankgauge.core.errors import TooLargeError


def order(result):
    return [row["item"] for row in result.to_dict()["ranking"]]


@pytest.mark.parametrize(("unranked", "violations"), [("unseen", 2), ("below", 7)])
def test_worked_example(unranked, violations):
    data = parse("A>B>C / B>A=D / C>A / D", counts=[2, 1, 1, 1], items="ABCDE", unranked=unranked)
    result = rg.aggregate(data, "mvr")
    assert (result.violations, result.lower_bound, result.optimal) == (violations, violations, True)
    assert (column(result, "rank")["E"] is None) == (unranked == "unseen")


def test_real_files():
    checked = 0
    for name, readings in json.loads(public("preflib/expected.json").read_text()).items():
        for unranked, figures in readings.items():
            if figures.get("violations") is not None:
                data = rg.read(public(f"preflib/{name}"), unranked=unranked)
                result = rg.aggregate(data, "mvr", time_limit=60)
                assert (result.violations, result.optimal) == (figures["violations"], True), name
                checked += 1
    assert checked == 7


def test_the_condorcet_winner_leads_where_borda_differs():
    result = rg.aggregate(parse("A>B>C / B>C>A", counts=[3, 2]), "kemeny")
    assert order(result) == ["A", "B", "C"]
    assert not result.equally_good_orders
    assert not result.notes


def test_components_are_ordered_apart():
    result = rg.aggregate(parse("A>B / A>B / B>E / C>D / F"), "mvr")
    assert column(result, "rank") == {"A": 1, "B": 2, "E": 3, "C": 1, "D": 2, "F": None}
    assert column(result, "component") == {"A": 1, "B": 1, "E": 1, "C": 2, "D": 2, "F": None}
    assert not result.equally_good_orders


def test_many_components_each_get_their_own_table():
    rows = [[3 * at + 2, 3 * at, 3 * at + 1] for at in range(200)]
    ranks = column(rg.aggregate(rg.Rankings.from_lists(rows), "mvr"), "rank")
    assert all([ranks[item] for item in row] == [1, 2, 3] for row in rows)


@pytest.mark.parametrize("text", ["A=B>C", "A>B / B>C / C>A", "A>B / B>A / A>C / B>C"])
def test_a_broken_tie_is_noted(text):
    result = rg.aggregate(parse(text), "mvr")
    assert order(result) == ["A", "B", "C"]
    assert result.equally_good_orders
    assert "tie" in result.notes[0]


def test_a_level_pair_goes_to_the_better_record_before_the_name():
    assert order(rg.aggregate(parse("A>Z / Z>A / Z>C / Z>C / A>C"), "mvr")) == ["Z", "A", "C"]


@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_rows_and_codes_never_matter(unranked):
    for seed in range(30):
        rows, rng = random_lists(seed, items=9, rankings=3), np.random.default_rng(seed)
        orders = {
            tuple(order(rg.aggregate(rg.Rankings.from_lists(
                [rows[row] for row in rng.permutation(3)],
                items=[f"i{item}" for item in rng.permutation(9)],
                unranked=unranked,
            ), "mvr")))
            for _ in range(3)
        }  # fmt: skip
        assert len(orders) == 1


def test_names_only_decide_between_items_that_the_data_does_not_tell_apart():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows, tables = [rng.permutation(10)[:3] for _ in range(9)], []
        for names in rng.permutation(10), rng.permutation(10):
            data = rg.Rankings.from_lists([names[row].tolist() for row in rows])
            placed = np.array([data.items.index(item) for item in order(rg.aggregate(data, "mvr"))])
            tables.append(data.pairs.wins(placed))
        assert np.array_equal(*tables), seed


def test_an_unproved_order_says_so():
    rng = np.random.default_rng(0)
    data = rg.Rankings.from_lists([rng.permutation(80).tolist() for _ in range(9)])
    result = rg.aggregate(data, "mvr", time_limit=0)
    assert not result.optimal
    assert result.lower_bound < result.violations
    assert "not proved" in result.notes[0]


def test_too_many_items_are_refused():
    chain = rg.Rankings.from_lists([[item, item + 1] for item in range(20_000)])
    with pytest.raises(TooLargeError, match="plackett-luce"):
        rg.aggregate(chain, "mvr")


def test_small_tables_need_neither_numba_nor_scipy():
    script = (
        "import sys, numpy as np; from rankgauge.methods.mvr import solve;"
        "assert solve(np.random.default_rng(0).integers(9000, size=(9, 9))).optimal;"
        "assert not {'numba', 'scipy'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
