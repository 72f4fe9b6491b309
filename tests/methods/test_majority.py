"""The Condorcet winner, or what stands in its way."""

import numpy as np
import pytest
from support import parse, random_lists

import rankgauge as rg
from rankgauge.methods import majority
from rankgauge.methods.majority import condorcet_outcome


@pytest.mark.parametrize(
    ("text", "kind", "items"),
    [
        ("A>B>C / A>B>C / B>C>A", "winner", "A"),
        ("A>B>C>D / B>C>A>D / C>A>B>D", "cycle", "ABC"),
        ("A=B>C", "tie", "AB"),
        ("A>B / B>C", "unbeaten", "A"),
        ("A / B", "none", ""),
    ],
)
def test_each_kind_of_outcome(text, kind, items):
    outcome = condorcet_outcome(parse(text))
    assert (outcome.kind, outcome.items) == (kind, tuple(items))
    assert all(item in outcome.to_dict()["message"] for item in items)


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("dense_items", [0, 512])
def test_outcomes_are_true_of_the_full_table(unranked, dense_items, monkeypatch):
    monkeypatch.setattr(majority, "ALWAYS_DENSE", dense_items)
    kinds = set()
    for seed in range(80):
        rows = random_lists(seed, items=8, rankings=15, ties=0.1, shortest=4)
        data = rg.Rankings.from_lists(rows, unranked=unranked)
        wins, outcome = data.pairs.wins(), condorcet_outcome(data)
        winners = [data.items[i] for i in np.flatnonzero((wins > wins.T).sum(axis=1) == 7)]
        assert outcome.winner == (winners[0] if winners else None)
        for contest in outcome.contests:
            i, j = data.items.index(contest.item), data.items.index(contest.rival)
            assert (contest.won, contest.lost) == (wins[i, j], wins[j, i])
            assert (
                contest.won == contest.lost if outcome.kind == "tie" else contest.won > contest.lost
            )
        kinds.add(outcome.kind)
    assert kinds >= {"winner", "cycle", "tie"}


def test_a_winner_among_many_items_is_found_though_it_is_not_the_strongest():
    order = np.arange(20_000)
    data = rg.Rankings.from_array([order, np.roll(order, -1)], counts=[3, 2])
    assert condorcet_outcome(data).winner == 0
