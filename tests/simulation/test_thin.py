"""Thinning keeps what each ranker said about the items that stay."""

from itertools import combinations

import numpy as np
import pytest
from support import cli, parse, public, random_lists

import rankgauge as rg


def places(row):
    groups = [group if isinstance(group, frozenset) else {group} for group in row]
    return {item: place for place, group in enumerate(groups) for item in group}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_every_pair_keeps_its_order_or_its_tie(seed, unranked):
    data = rg.Rankings.from_lists(random_lists(seed, items=8), unranked=unranked)
    thinner = rg.thin(data, length=3, alpha=1, rng=seed)
    assert (thinner.unranked, thinner.items) == ("unseen", data.items)
    for before, after in zip(map(places, data), map(places, thinner), strict=True):
        if unranked == "below":
            before = dict.fromkeys(data.items, 99) | before
        assert len(after) == min(3, len(before))
        for a, b in combinations(after, 2):
            assert np.sign(after[a] - after[b]) == np.sign(before[a] - before[b])


def test_each_ranker_of_a_row_is_thinned_apart():
    data = parse("A>B>C>D / D>C", counts=[200, 2.5], clusters=["x", "y"])
    thinner = rg.thin(data, length=2)
    assert len(set(map(tuple, list(thinner)[:200]))) == 6
    assert thinner.counts.tolist() == [1] * 202 + [0.5]
    assert thinner.rows.clusters.tolist() == [0] * 200 + [1] * 3


def test_the_preparation_of_agh():
    data = rg.read(public("preflib/00009-00000001.soc"))
    lengths = np.array([rg.thin(data, remove="0-7", rng=seed).rows.lengths for seed in range(30)])
    assert lengths.shape == (30, 146)
    shares = np.bincount(lengths.ravel()) / lengths.size
    assert shares == pytest.approx([0, 0] + [1 / 8] * 8, abs=0.02)


def test_an_assumed_reading_is_reported():
    data = parse("A>B>C / B")
    assert rg.thin(data, length=2).account.notes == ()
    (note,) = rg.thin(data.with_reading("below", assumed=True), length=2).account.notes
    assert "tied last" in note


def test_a_ranker_is_left_with_one_item_at_least():
    assert rg.thin(parse("A>B>C / B"), remove=5).rows.lengths.tolist() == [1, 1]


def test_the_favoured_item_is_a_random_one():
    data = parse("A>B>C>D", counts=[5])
    favoured = [{row[0] for row in rg.thin(data, length=1, alpha=99, rng=s)} for s in range(30)]
    assert set(map(len, favoured)) == {1}
    assert set.union(*favoured) == set("ABCD")


def test_the_command_writes_but_never_over_its_input(tmp_path):
    rg.simulate("ability", items=6, rankings=10, output=tmp_path / "all.soc")
    assert cli("thin", "all.soc", "--length", 2, "-o", "few.csv", cwd=tmp_path).returncode == 0
    assert rg.read(tmp_path / "few.csv").rows.lengths.tolist() == [2] * 10
    with pytest.raises(rg.InputError, match="also an input"):
        rg.thin(tmp_path / "few.csv", length=1, output=tmp_path / "few.csv")


@pytest.mark.parametrize("options", [{}, {"length": 2, "remove": 1}, {"length": 0}, {"remove": -1}])
def test_bad_amounts(options):
    with pytest.raises(rg.InputError, match=r"length|remove"):
        rg.thin(parse("A>B"), **options)


def test_too_many_rankers_are_refused():
    with pytest.raises(rg.TooLargeError):
        rg.thin(parse("A>B", counts=[1e12]), length=1)
