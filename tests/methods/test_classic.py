"""Copeland, Schulze, ranked pairs, instant runoff and robust rank aggregation."""

import math
import subprocess
import sys
from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
from support import column, parse, public, random_lists

import rankgauge as rg
from rankgauge.core import pairs
from rankgauge.methods import condorcet, runoff

METHODS = ["copeland", "schulze", "ranked-pairs", "instant-runoff", "rra"]
READINGS = ["unseen", "below"]


def scores(data, method):
    return column(rg.aggregate(data, method), "score")


def leaders(data, method):
    return sorted(
        item for item, rank in column(rg.aggregate(data, method), "rank").items() if rank == 1
    )


def margins_of(data):
    wins = data.pairs.wins()
    return wins - wins.T


@pytest.mark.parametrize("method", METHODS[:4])
def test_the_majority_winner_leads_where_borda_differs(method):
    assert leaders(parse("A>B>C / B>C>A", counts=[3, 2]), method) == ["A"]


@pytest.mark.parametrize("method", METHODS)
def test_symmetric_items_tie(method):
    assert leaders(parse("A / B / C", unranked="below"), method) == ["A", "B", "C"]
    assert leaders(parse("A=B>C"), method) == ["A", "B"]


@pytest.mark.parametrize("method", METHODS)
def test_items_without_data_and_separate_groups(method):
    data = parse("A>B / A>B / B>A", items="ABC")
    assert column(rg.aggregate(data, method), "rank") == {"A": 1, "B": 2, "C": None}
    assert column(rg.aggregate(data, method, unranked="below"), "rank") == {"A": 1, "B": 2, "C": 3}
    apart = rg.aggregate(parse("A>B / A>B / C>D"), method)
    assert column(apart, "rank") == {"A": 1, "B": 2, "C": 1, "D": 2}
    assert column(rg.aggregate(parse("A / B"), method), "rank") == {"A": None, "B": None}


@pytest.mark.parametrize("method", METHODS[:4])
@pytest.mark.parametrize("unranked", READINGS)
def test_fractional_counts_tie_as_whole_ones_do(method, unranked):
    for seed in range(15):
        rows, counts = random_lists(seed), np.random.default_rng(seed).integers(1, 4, 12)
        whole, tenths = (
            rg.Rankings.from_lists(rows, counts=c, unranked=unranked) for c in (counts, counts / 10)
        )
        assert scores(whole, method) == scores(tenths, method)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unranked", READINGS)
def test_row_order_never_matters_and_names_only_with_a_note(method, unranked):
    for seed in range(25):
        rows = random_lists(seed, items=5, rankings=5)
        result = rg.aggregate(rg.Rankings.from_lists(rows, unranked=unranked), method)
        backwards = rg.Rankings.from_lists(rows[::-1], unranked=unranked)
        assert column(result, "score") == pytest.approx(scores(backwards, method))
        if not any("name" in note for note in result.notes):
            rename = {f"i{i}": f"z{9 - i}" for i in range(5)}
            renamed = [[{rename[item] for item in group} for group in row] for row in rows]
            expected = {rename[item]: score for item, score in column(result, "score").items()}
            other = rg.Rankings.from_lists(renamed, unranked=unranked)
            assert scores(other, method) == pytest.approx(expected)


@pytest.mark.parametrize("unranked", READINGS)
@pytest.mark.parametrize("sparse", [False, True])
def test_copeland_and_schulze_follow_their_definitions(unranked, sparse, monkeypatch):
    if sparse:
        monkeypatch.setattr(pairs, "ALWAYS_DENSE", 0)
        monkeypatch.setattr(condorcet, "BLOCK_ITEMS", 4)
    for seed in range(4):
        rows = [row[:2] for row in random_lists(seed, items=70, rankings=25 * (seed + 1))]
        data = rg.Rankings.from_lists(rows, unranked=unranked)
        assert isinstance(data.pairs.listed.wins, np.ndarray) != sparse
        margins = margins_of(data)
        assert scores(data, "copeland") == dict(
            zip(data.items, np.sign(margins).sum(axis=1), strict=True)
        )
        paths = np.maximum(margins, 0)
        for k in range(len(paths)):
            paths = np.maximum(paths, np.minimum(paths[:, [k]], paths[[k]]))
        rivals = (data.components[:, None] == data.components).sum(axis=1) - 1
        expected = (rivals - (paths > paths.T).sum(axis=0)) * (data.components > 0)
        assert scores(data, "schulze") == dict(zip(data.items, expected, strict=True))


def test_ranked_pairs_says_so_whenever_the_order_of_equal_margins_matters():
    def locked(edges):
        above = np.eye(4, dtype=bool)
        for i, j in edges:
            if not above[j, i]:
                above |= np.outer(above[:, i], above[j])
        return tuple(4 - above.sum(axis=0))

    noted = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = rg.Rankings.from_array([rng.permutation(4) for _ in range(5)])
        margins = margins_of(data)
        orders = permutations(zip(*np.nonzero(margins > 0), strict=True))
        falling = {tuple(sorted(order, key=lambda edge: -margins[edge])) for order in orders}
        outcomes = set(map(locked, falling))
        result = rg.aggregate(data, "ranked-pairs")
        assert tuple(column(result, "score")[item] for item in range(4)) in outcomes
        assert bool(result.notes) == (len(outcomes) > 1)
        noted += bool(result.notes)
    assert noted


def test_agreement_with_pref_voting():
    from pref_voting.c1_methods import copeland
    from pref_voting.iterative_methods import instant_runoff
    from pref_voting.margin_based_methods import beat_path, ranked_pairs
    from pref_voting.profiles import Profile

    peers = dict(zip(METHODS, [copeland, beat_path, ranked_pairs, instant_runoff], strict=False))
    compared = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        orders, counts = [rng.permutation(6).tolist() for _ in range(15)], rng.integers(1, 999, 15)
        data, profile = (
            rg.Rankings.from_array(orders, counts=counts),
            Profile(orders, counts.tolist()),
        )
        for method, peer in peers.items():
            if margins_of(data).astype(bool).sum() == 30:
                winners = set(peer(profile))
                found = set(leaders(data, method))
                assert found <= winners if rg.aggregate(data, method).notes else found == winners
                compared += 1
    assert compared > 80


@pytest.mark.parametrize("held", [0, 10**6])
def test_runoff_rounds_match_a_count_by_hand(held, monkeypatch):
    monkeypatch.setattr(runoff, "MAX_HELD_ENTRIES", held)
    for seed in range(20):
        rows = [row[:3] for row in random_lists(seed, items=7, rankings=20)]
        result = rg.aggregate(rg.Rankings.from_lists(rows, unranked="below"), "instant-runoff")
        running = set(column(result, "rank"))
        for counted in result.rounds:
            votes = dict.fromkeys(running, Fraction(0))
            for row in rows:
                top = next((group & running for group in row if group & running), ())
                for item in top:
                    votes[item] += Fraction(1, len(top))
            assert counted["votes"] == pytest.approx({k: float(v) for k, v in votes.items()})
            assert counted["exhausted"] == 20 - sum(votes.values())
            assert all(votes[item] == min(votes.values()) for item in counted["eliminated"])
            running -= set(counted["eliminated"])
        assert running == {row.item for row in result.ranking if row.rank == 1}


def test_runoff_breaks_a_tie_by_the_round_before():
    data = parse("A / B / C / D>B", counts=[9, 3, 4, 1], unranked="below")
    result = rg.aggregate(data, "instant-runoff")
    assert [counted["eliminated"] for counted in result.rounds] == [["D"], ["B"], ["C"]]
    assert "tie" in result.notes[0]
    assert "name" not in result.notes[0]
    assert scores(parse("A>B>C>D"), "instant-runoff") == {"A": 3, "B": 2, "C": 1, "D": 0}


@pytest.mark.parametrize(("unranked", "full"), [("below", False), ("unseen", True)])
def test_rra_agrees_with_robustrankaggregpy(unranked, full):
    from robustrankaggregpy.aggregate_ranks import aggregate_ranks

    for seed in range(4):
        rng = np.random.default_rng(seed)
        noisy = np.argsort(np.arange(40) + rng.normal(0, 12, (7, 40)))
        rows = [[f"g{i}" for i in row[: rng.integers(10, 41)]] for row in noisy]
        result = rg.aggregate(rg.Rankings.from_lists(rows, unranked=unranked), "rra")
        expected = aggregate_ranks(rows, full=full).to_dict()
        assert column(result, "p_value") == pytest.approx(expected, rel=1e-9)


def test_rra_still_orders_items_whose_p_values_underflow():
    result = rg.aggregate(parse("A>B>C / C>B>A", counts=[3000, 1000]), "rra")
    tail = sum(math.comb(4000, k) * 2 ** (4000 - k) for k in range(3000, 4001))
    assert column(result, "score")["A"] == pytest.approx(4000 * math.log10(3) - math.log10(tail))
    assert column(result, "score")["B"] == pytest.approx(4000 * math.log10(1.5))
    assert min(column(result, "p_value").values()) > 0


@pytest.mark.parametrize("method", ["schulze", "ranked-pairs"])
def test_too_many_items_are_refused_with_an_alternative(method):
    with pytest.raises(rg.TooLargeError, match="plackett-luce"):
        rg.aggregate(rg.Rankings.from_array([np.arange(20_000)]), method)


def test_dublin_west_needs_neither_numba_nor_scipy_stats():
    script = f"""
import sys, rankgauge as rg
from rankgauge.measures.twins import twin_sources
from rankgauge.methods.majority import condorcet_outcome
data = rg.read({str(public("preflib/00001-00000002.soi"))!r}, unranked="below")
data.pairs
loaded = set(sys.modules)
print(*(rg.aggregate(data, m).ranking[0].item for m in {METHODS[:4]}), sep="\\n")
print(condorcet_outcome(data).winner)
rg.aggregate(data, "rra")
assert twin_sources(data) == ()
assert not {{"numba", "scipy.stats"}} & (set(sys.modules) - loaded)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert ["Lenihan" in line for line in done.stdout.splitlines()] == [True] * 5
