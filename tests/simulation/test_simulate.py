"""What `simulate` promises beyond its laws: extremes, chunks, files and errors."""

import json

import numpy as np
import polars as pl
import pytest
from support import cli

import rankgauge as rg
from rankgauge.core.executor import SERIAL, Threads, using
from rankgauge.simulation import population
from rankgauge.simulation.models import MODELS


@pytest.mark.parametrize(
    ("model", "noise"),
    [
        ("mallows", {"theta": 50}),
        ("mallows", {"theta": 1e300}),
        ("plackett-luce", {"ratio": 1e-300}),
        ("ability", {"beta": 1}),
    ],
)
@pytest.mark.parametrize(("items", "length"), [(255, None), (256, None), (257, None), (300, "2-9")])
def test_without_noise_every_ranking_follows_the_truth(model, noise, items, length):
    drawn = rg.simulate(model, items=items, rankings=40, length=length, alpha=1, **noise)
    assert all(row == sorted(row, key=drawn.truth.index) for row in drawn.rankings)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("alpha", [0, 20, 1000])
def test_rows_hold_distinct_items_at_any_skew(model, alpha):
    drawn = rg.simulate(model, items=10_000, rankings=20, length=300, alpha=alpha)
    assert [len(set(row)) for row in drawn.rankings] == [300] * 20
    assert (drawn.rankings.tally.listed[:100] == 20).all() == (alpha > 0)


@pytest.mark.parametrize("theta", [0, 1e-5])
def test_long_noisy_mallows_rankings_are_permutations(theta):
    drawn = rg.simulate("mallows", items=20_000, rankings=2, theta=theta)
    first, second = drawn.rankings
    assert sorted(first) == sorted(second) == sorted(drawn.truth)
    assert first != second


@pytest.mark.parametrize("length", ["2-5", (2, 5), range(2, 6), " 2 .. 5 "])
def test_lengths_vary_evenly(length):
    lengths = rg.simulate("ability", rankings=4000, length=length).rankings.rows.lengths
    assert np.bincount(lengths) / 4000 == pytest.approx([0, 0, 0.25, 0.25, 0.25, 0.25], abs=0.03)


def test_names_and_exposure_tell_nothing_of_the_truth():
    drawn = rg.simulate("mallows", items=3000, rankings=3000, length=5, alpha=1)
    places = np.argsort(drawn.truth)
    assert list(drawn.rankings.items) == sorted(drawn.truth)
    assert abs(np.corrcoef(places, np.arange(3000))[0, 1]) < 0.06
    assert abs(np.corrcoef(places, np.log1p(drawn.rankings.tally.listed))[0, 1]) < 0.06


@pytest.mark.parametrize("model", MODELS)
def test_the_seed_alone_decides(model, monkeypatch):
    monkeypatch.setattr(population, "CHUNK_ENTRIES", 64)

    def draw(executor, seed):
        with using(executor):
            return list(rg.simulate(model, rankings=80, length="6-8", rng=seed).rankings)

    assert draw(SERIAL, 1) == draw(Threads(3), 1) != draw(SERIAL, 2)
    assert len(set(map(tuple, draw(SERIAL, 1)))) == 80


def test_given_sets_are_ranked_by_the_same_truth():
    drawn = rg.simulate("ability", items=9, rankings=1, beta=1)
    sets = [drawn.truth[4::-2], set(drawn.truth[5:]), drawn.truth[:1]]
    assert list(drawn.rank(sets)) == [drawn.truth[:5:2], drawn.truth[5:], drawn.truth[:1]]
    with pytest.raises(rg.InputError, match="stranger"):
        drawn.rank([["item1", "stranger"]])


@pytest.mark.parametrize("ending", ["csv", "tsv", "json", "jsonl", "parquet", "soi", "csv.gz"])
def test_files_hold_what_memory_would(ending, tmp_path, monkeypatch):
    monkeypatch.setattr(population, "CHUNK_ENTRIES", 16)
    options = {"items": 12, "rankings": 60, "length": "2-8", "alpha": 1}
    held = rg.simulate("mallows", **options)
    written = rg.simulate("mallows", output=tmp_path / f"a.b.{ending}", **options)
    back = rg.read(written.output)
    rows = [row for row, count in zip(back, back.counts, strict=True) for _ in range(int(count))]
    assert sorted(rows) == sorted(held.rankings) == sorted(written.rankings)
    assert back.unranked == "unseen"
    assert written.truth_file == str(tmp_path / f"a.b.truth.{ending}")
    assert rg.compare(written.truth_file, held.truth).kendall_tau == 1


def test_the_command_gives_what_the_function_does(tmp_path):
    options = "--items 7 --rankings 9 --length 2-4 --alpha 1 --theta 2 --seed 3 --json"
    done = cli("simulate", "mallows", *options.split(), "-o", "x.csv", cwd=tmp_path)
    drawn = rg.simulate("mallows", items=7, rankings=9, length="2-4", alpha=1, theta=2, rng=3)
    assert json.loads(done.stdout)["truth"] == drawn.truth
    assert pl.read_csv(tmp_path / "x.truth.csv").equals(drawn.to_polars())
    assert list(rg.read(tmp_path / "x.csv")) == list(drawn.rankings)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("thurstone", {}, "Choose from: mallows"),
        ("mallows", {"theta": -1}, "theta cannot be -1"),
        ("mallows", {"theta": float("nan")}, "theta cannot be nan"),
        ("mallows", {"beta": 0.5}, "mallows has no parameter beta"),
        ("plackett-luce", {"ratio": 0}, "ratio cannot be 0"),
        ("plackett-luce", {"ratio": 1.1}, "from 0 to 1"),
        ("plackett-luce", {"s_max": 0}, "s_max cannot be 0"),
        ("ability", {"beta": "high"}, "beta cannot be 'high'"),
        ("ability", {"alpha": -0.5}, "alpha cannot be"),
        ("ability", {"items": 1}, "items cannot be 1"),
        ("ability", {"items": 10**9}, "to 10,000,000"),
        ("ability", {"rankings": 2.5}, "whole number"),
        ("ability", {"length": 51}, "from 1 to 50"),
        ("ability", {"length": "5-2"}, "range such as"),
        ("ability", {"length": "few"}, "range such as"),
        ("ability", {"rng": -1}, "seed"),
        ("ability", {"rankings": 10**10}, "to a file"),
        ("ability", {"output": "x.docx"}, "End it in"),
        ("ability", {"output": "x.soc", "length": 3}, r"Write \.soi"),
    ],
)
def test_bad_parameters(model, options, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rg.RankgaugeError, match=message):
        rg.simulate(model, **options)
    assert not list(tmp_path.iterdir())
