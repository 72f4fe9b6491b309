import dataclasses
import pickle

import numpy as np
import pytest
from support import parse, random_lists

import rankgauge as rg
from rankgauge.core import pairs, rankings


def test_lists_arrays_and_ranks_build_the_same_rankings():
    expected = [["B", "A"], ["C"]]
    assert list(rg.Rankings.from_lists(iter(row) for row in expected)) == expected
    assert list(rg.Rankings.from_array([[1, 0], [-1, 2]], items="ABC")) == expected
    assert (
        list(rg.Rankings.from_ranks([[7, 2, np.nan], [np.nan, np.nan, 1]], items="ABC")) == expected
    )


def test_long_rows_sort_by_their_ranks():
    ranks = np.random.default_rng(0).integers(0, 40, (5, 300))
    for given, row in zip(ranks, rg.Rankings.from_ranks(ranks), strict=True):
        groups = [group if isinstance(group, frozenset) else {group} for group in row]
        assert groups == [set(np.flatnonzero(given == rank)) for rank in np.unique(given)]


def test_every_row_is_accounted_for():
    data = rg.Rankings.from_lists([["A", "A", "B"], [], ["B"], ["C"]], counts=[1.5, 1, 0, 2])
    assert list(data) == [["A", "B"], ["C"]]
    assert data.counts.tolist() == [1.5, 2]
    assert (data.account.rows, data.account.rows_used) == (4, 2)
    assert data.account.set_aside == {"empty": 1, "count of 0": 1}
    assert data.account.repairs == {"repeated item": 1}


def test_rankings_are_immutable_and_do_not_share_the_callers_arrays():
    orders, counts = np.array([[0, 1]], np.int32), np.ones(1)
    data = rg.Rankings.from_array(orders, counts=counts)
    orders[0], counts[0] = [1, 0], 5
    for copy in data, pickle.loads(pickle.dumps(data)):
        assert (list(copy), copy.counts.tolist()) == ([[0, 1]], [1])
        with pytest.raises(ValueError, match="read-only"):
            copy.counts[0] = 2
        with pytest.raises(dataclasses.FrozenInstanceError):
            copy.unranked = "below"


@pytest.mark.parametrize(
    ("lists", "options", "message"),
    [
        (["AB"], {}, "not a str"),
        ([{"A", "B"}], {}, "not a set"),
        ([["A", None]], {}, "None is not a name"),
        ([["A"]], {"items": ["B"]}, "'A' is ranked but not declared"),
        ([["A"]], {"items": ["A", "A"]}, "declared twice"),
        ([["A"]], {"counts": [-1]}, "count -1"),
        ([["A"]], {"counts": [np.nan]}, "count nan"),
        ([["A"]], {"counts": [1, 1]}, "2 counts for 1"),
        ([["A"]], {"unranked": "last"}, "unseen, below"),
        ([["A"]], {"clusters": [1, 2]}, "clusters"),
    ],
)
def test_bad_lists_are_explained(lists, options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.Rankings.from_lists(lists, **options)


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("cells_per_pair", [0, 512])
def test_pair_counts_follow_their_definition(unranked, cells_per_pair, monkeypatch):
    monkeypatch.setattr(pairs, "ALWAYS_DENSE", 0)
    monkeypatch.setattr(pairs, "CELLS_PER_PAIR", cells_per_pair)
    monkeypatch.setattr(rankings, "MAX_CHUNK_ENTRIES", 10)
    rows = [row[:3] for row in random_lists(0, items=30, rankings=15)]
    data = rg.Rankings.from_lists(rows, unranked=unranked)
    places = np.full((len(rows), len(data.items)), np.inf if unranked == "below" else np.nan)
    for number, row in enumerate(rows):
        for place, group in enumerate(row):
            places[number, [data.items.index(item) for item in group]] = place
    wins = (places[:, :, None] < places[:, None, :]).sum(axis=0)
    ties = ((places[:, :, None] == places[:, None, :]) & np.isfinite(places)[:, None]).sum(axis=0)
    np.fill_diagonal(ties, 0)
    some = np.array([5, 0, 9])
    assert isinstance(data.pairs.listed.wins, np.ndarray) == bool(cells_per_pair)
    assert np.array_equal(data.pairs.wins(), wins)
    assert np.array_equal(data.pairs.wins(some), wins[np.ix_(some, some)])
    assert np.array_equal(data.pairs.compared(), wins + wins.T + ties)
    assert np.array_equal([data.tally.won, data.tally.lost], [wins.sum(axis=1), wins.sum(axis=0)])


def test_a_table_of_too_many_items_is_refused_with_an_alternative():
    data = rg.Rankings.from_array([[0, 1]], items=range(50_000))
    with pytest.raises(rg.TooLargeError, match=r"GB.*borda"):
        data.pairs.wins()


def test_another_reading_leaves_the_original_as_it_was():
    data = parse("A / B>C")
    assert rg.quality(data, unranked="below").components == 1
    assert (data.unranked, rg.quality(data).component_sizes) == ("unseen", (2,))
