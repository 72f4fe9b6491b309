"""Grids of a researcher's own."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import kendalltau, sem
from support import cli, parse

import rankgauge as rg
from rankgauge.studies import charts, grid
from rankgauge.studies.result import where

SMALL = {"items": 8, "rankings": 20, "length": 3, "trials": 4, "workers": 1, "method": "borda"}


def study(**options):
    return rg.study(**SMALL | options)


def test_a_row_for_each_cell_and_figure():
    found = study(theta=[0.1, 1], beta=0.5, alpha=[0, 2], length=[3, "2-4"], measure="evenness")
    table = found.to_polars()
    assert len(table.unique(table.columns[:10])) == len(table) == 3 * 2 * 2 * 2
    assert set(table.select("source", "noise").rows()) == {
        ("mallows", 0.1),
        ("mallows", 1.0),
        ("ability", 0.5),
    }
    assert set(table.select("min_length", "length").rows()) == {(3, 3), (2, 4)}
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["results"] == table.to_dicts()


def test_the_default_length_fits_the_items():
    assert {row.length for row in study(items=[4, 12], length=None, alpha=0).rows} == {4, 10}


def test_means_and_errors_are_those_of_the_trials():
    seen = []

    def exposure(data):
        seen.append(data)
        return data.tally.listed

    found = study(model="ability", beta=1, alpha=1, rankings=300, method=exposure, trials=6)
    weights, taus = [], []
    for data in seen:
        weights.append(rg.quality(data).edge_weight_entropy)
        # Without noise, the true place of an item is the number of items that beat it.
        taus.append(kendalltau(data.tally.listed, -(data.pairs.wins() > 0).sum(axis=0)).statistic)
    for measure, values in ("edge_weight_entropy", weights), ("tau_b", taus):
        (row,) = where(found.rows, measure=measure)
        assert row[-3:] == pytest.approx((np.mean(values), sem(values), 6))


def test_the_numbers_depend_on_the_seed_but_not_on_workers_or_the_rest_of_the_grid():
    options = {"model": "mallows", "method": {"own": lambda data, rng: rng.random(8), "b": "borda"}}
    alone = study(alpha=1, **options).rows
    assert where(study(alpha=[2, 1.0], workers=2, **options).rows, alpha=1) == list(alone)
    assert study(alpha=1, rng=1, **options).rows != alone


def test_a_cluster_gives_the_same_numbers():
    from distributed import Client, LocalCluster

    options = {"model": "ability", "alpha": [0, 1], "method": ["borda", lambda d: d.tally.won]}
    with (
        LocalCluster(1, 1, processes=True, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        assert study(scheduler=client, workers=None, **options) == study(**options)


def test_an_own_method_may_answer_in_any_usual_form():
    methods = {
        "array": lambda data: data.tally.won,
        "list": lambda data: data.tally.won.tolist(),
        "dict": lambda data: dict(zip(data.items[::-1], data.tally.won[::-1], strict=True)),
        "result": lambda data: rg.aggregate(data, "borda"),
        "name": "borda",
    }
    assert (
        len({row.mean for row in study(model="ability", alpha=1, measure=[], method=methods).rows})
        == 1
    )


def test_orders_and_ties_of_an_own_method():
    methods = {
        "first": lambda data: next(iter(data)),
        "reversed": lambda data: next(iter(data))[::-1],
        "flat": lambda data: np.zeros(8),
    }
    found = study(beta=1, length=8, alpha=0, measure=[], method=methods)
    assert [row.mean for row in found.rows] == [1, -1, 0]


@pytest.mark.parametrize("answer", [None, [1, 2], ["nobody"], ["item1", "item1"], {"item1": "x"}])
def test_an_own_method_with_a_wrong_answer(answer):
    with pytest.raises(rg.InputError, match="did not return a ranking"):
        study(method=lambda data: answer)


def test_an_undefined_measure_is_left_out_and_counted():
    (row,) = study(model="ability", alpha=0, length=1, measure="kendall_tau", method=[]).rows
    assert row[-3:] == (None, None, 0)


def test_real_data_is_judged_against_each_methods_answer_on_all_of_it():
    data = parse("A>B>C>D / B>A>D>C / A>C>B>D", counts=[3, 2, 2])
    found = rg.study(data={"poll": data}, length=[2, 4], alpha=2, measure=[], trials=5, workers=1)
    assert {(row.source, row.rankings) for row in found.rows} == {("poll", 7)}
    assert {row.mean for row in where(found.rows, length=4)} == {1}
    assert max(row.mean for row in where(found.rows, length=2, measure="tau_b")) < 1


def test_the_command_writes_the_table_and_the_charts(tmp_path):
    options = "--items 8 --rankings 20 --length 3 --trials 4 --workers 1 --method borda --json"
    done = cli("study", *options.split(), "--alpha", "0,0.5", "--alpha", 2, cwd=tmp_path)
    expected = study(alpha=[0, 0.5, 2]).to_dict()["results"]
    assert json.loads(done.stdout)["results"] == expected
    table = pl.read_csv(tmp_path / "study-grid" / "results.csv")
    assert table.to_dicts() == [{**row, "format_version": 1} for row in expected]
    assert "plackett-luce" in (tmp_path / "study-grid" / "tau-b.svg").read_text()


@pytest.mark.parametrize(
    "sides",
    [
        {"alpha": 1},
        {"alpha": 1, "model": "ability"},
        {"alpha": 1, "theta": [0.1, 1], "beta": [0.1, 0.9]},
        {"alpha": [0, 1], "theta": [0.1, 1], "beta": [0.1, 0.9], "rankings": [10, 20]},
        {"alpha": 0, "length": ["2-4", 4]},
    ],
)
def test_a_chart_gives_every_row_a_point_of_its_own(sides):
    rows = study(trials=2, **sides).rows
    for measure in "tau_b", "degree_entropy":
        points = charts.overview(where(rows, measure=measure))["data"]["values"]
        spots = {(point["x"], point["series"], point["panel"]) for point in points}
        assert len(spots) == len(where(rows, measure=measure))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "papers"}, "unknown study"),
        ({"name": "paper"}, "grid is fixed"),
        ({"method": "bord"}, "unknown method"),
        ({"measure": "entropy"}, "unknown measure"),
        ({"measure": [], "method": []}, "nothing to measure"),
        ({"method": [lambda data: 1, lambda data: 2]}, "two methods are called"),
        ({"alpha": []}, "no value for alpha"),
        ({"alpha": [0, -1]}, "alpha cannot be -1"),
        ({"items": [8, 2]}, "length cannot be 3"),
        ({"model": "mallows", "beta": 0.5}, "no model of this grid has beta"),
        ({"data": parse("A>B")}, "no use for items"),
        ({"trials": 0}, "trials cannot be 0"),
        ({"workers": 0}, "workers cannot be 0"),
        ({"charts": "gif"}, "unknown kind of chart"),
        ({"rankings": 10**10}, "memory"),
        ({"rankings": range(1, grid.MAX_CELLS)}, "the limit is"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(rg.RankgaugeError, match=message):
        study(output=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
