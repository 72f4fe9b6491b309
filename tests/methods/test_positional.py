import itertools

import pytest
from support import column, parse, random_lists

import rankgauge as rg


def extensions(row, items):
    """Every full order that keeps the groups in order, with no absent item inside one."""
    for order in itertools.permutations(items):
        spans = [sorted(map(order.index, group)) for group in row]
        if all(s[-1] - s[0] == len(s) - 1 for s in spans) and spans == sorted(spans):
            yield order


@pytest.mark.parametrize("seed", range(6))
def test_extension_borda_equals_enumeration(seed):
    items = [f"i{number}" for number in range(6)]
    rows = random_lists(seed, items=5, rankings=4)
    expected = dict.fromkeys(items, 0.0)
    for row in rows:
        orders = list(extensions(row, items))
        for item in items:
            expected[item] += (
                sum(5 - order.index(item) for order in orders) / len(orders) / len(rows)
            )
    result = rg.aggregate(rg.Rankings.from_lists(rows, items=items), "extension-borda")
    assert column(result, "score") == pytest.approx(expected)


def test_scores_equal_as_fractions_tie():
    ranks = column(rg.aggregate(parse("A>X / B>C>X / D>E>F>G>H>X / Y>Z"), "dowdall"), "rank")
    assert ranks["X"] == ranks["A"] == ranks["B"] == ranks["D"] == 1


def test_borda_can_pass_over_the_majority_winner():
    assert rg.aggregate(parse("A>B>C / B>C>A", counts=[3, 2]), "borda").ranking[0].item == "B"


@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_rrf_counts_from_one_and_gives_an_absent_item_nothing(unranked):
    scores = column(rg.aggregate(parse("A>B / B", unranked=unranked), "rrf", k=10), "score")
    assert scores == pytest.approx({"A": 1 / 11, "B": 1 / 12 + 1 / 11})
