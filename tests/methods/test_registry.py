"""What holds for every method in the registry."""

import json

import numpy as np
import pytest
from support import column, parse, random_lists

import rankgauge as rg
from rankgauge.core import executor, pairs, rankings
from rankgauge.methods.registry import METHODS, find_method

pytestmark = pytest.mark.parametrize("method", METHODS)
both_readings = pytest.mark.parametrize("unranked", ["unseen", "below"])
SEEDS = range(8)


def outcome(rows, method, unranked, **options):
    result = rg.aggregate(rg.Rankings.from_lists(rows, unranked=unranked, **options), method)
    return column(result, "rank"), column(result, "score"), result.notes


def assert_same(first, second):
    assert first[0] == second[0]
    assert first[1] == pytest.approx(second[1], abs=1e-9)


@both_readings
def test_reordering_rows_changes_nothing(method, unranked):
    for seed in SEEDS:
        rows = random_lists(seed)
        assert_same(outcome(rows, method, unranked), outcome(rows[::-1], method, unranked))


@both_readings
def test_a_count_of_two_is_a_repeated_row(method, unranked):
    for seed in SEEDS:
        rows = random_lists(seed)
        counted = outcome(rows, method, unranked, counts=[2, 2] + [1] * (len(rows) - 2))
        assert_same(counted, outcome(rows + rows[:2], method, unranked))


@both_readings
def test_renaming_items_changes_nothing(method, unranked):
    names = {f"i{number}": f"z{9 - number}" for number in range(6)}
    compared = 0
    for seed in SEEDS:
        rows, counts = random_lists(seed), np.random.default_rng(seed).integers(1, 500, 12)
        renamed = [[{names[item] for item in group} for group in row] for row in rows]
        ranks, scores, notes = outcome(rows, method, unranked, counts=counts)
        if find_method(method).breaks_ties and any("name" in note for note in notes):
            continue
        expected = [{names[item]: value for item, value in by.items()} for by in (ranks, scores)]
        assert_same(expected, outcome(renamed, method, unranked, counts=counts))
        compared += 1
    assert compared


@both_readings
def test_chunks_workers_and_sparse_counts_change_nothing(method, unranked, monkeypatch):
    rows = [row[:2] for row in random_lists(1, items=12, rankings=16, ties=0.15)]
    whole = outcome(rows, method, unranked)
    monkeypatch.setattr(rankings, "MAX_CHUNK_ENTRIES", 9)
    monkeypatch.setattr(pairs, "ALWAYS_DENSE", 0)
    monkeypatch.setattr(pairs, "CELLS_PER_PAIR", 0)
    with executor.using(executor.Threads(3)):
        assert_same(whole, outcome(rows, method, unranked))


@both_readings
def test_unanimous_rankers_are_followed(method, unranked):
    ranks = column(rg.aggregate(parse("C>A>D>B", counts=[9], unranked=unranked), method), "rank")
    assert ranks["C"] == 1
    assert ranks["C"] < ranks["A"] <= ranks["D"] <= ranks["B"]


def test_components_are_never_one_list(method):
    result = rg.aggregate(parse("A>B / A>B / C>D / E", items="ABCDEF"), method)
    assert column(result, "component") == {"A": 1, "B": 1, "C": 2, "D": 2, "E": None, "F": None}
    assert column(result, "rank") == {"A": 1, "B": 2, "C": 1, "D": 2, "E": None, "F": None}
    json.dumps(result.to_dict(), allow_nan=False)


def test_an_unlisted_item_is_last_under_below(method):
    data = parse("A>B / A>B / B>A", items="ABC", unranked="below")
    assert column(rg.aggregate(data, method), "rank") == {"A": 1, "B": 2, "C": 3}


@pytest.mark.parametrize(
    ("text", "ranks"), [("A / B / C", [1, 1, 1]), ("A=B>C", [1, 1, 3]), ("A=B=C", [1, 1, 1])]
)
def test_equal_evidence_ties_or_says_that_a_tie_was_broken(method, text, ranks):
    result = rg.aggregate(parse(text, unranked="below"), method)
    if list(column(result, "rank").values()) != ranks:
        assert find_method(method).breaks_ties
        assert result.notes


@pytest.mark.parametrize("text", ["A", "A / B"])
def test_data_that_compares_nothing_ranks_nothing(method, text):
    assert set(column(rg.aggregate(parse(text), method), "rank").values()) == {None}


def test_only_a_condorcet_method_claims_to_be_one(method):
    for seed in range(25 * find_method(method).condorcet):
        data = rg.Rankings.from_lists(random_lists(seed, items=5, rankings=7))
        wins = data.pairs.wins()
        for winner in np.flatnonzero((wins > wins.T).sum(axis=1) == len(wins) - 1):
            assert rg.aggregate(data, method).ranking[0].item == data.items[winner]


def test_an_unknown_option_is_an_error(method):
    with pytest.raises(rg.InputError, match="colour"):
        rg.aggregate(parse("A>B"), method, colour="red")
