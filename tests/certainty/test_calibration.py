"""A small, seeded version of the accuracy benchmark."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import spearmanr
from support import ROOT, public

import rankgauge as rg

trials = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "accuracy_trials.py")))


@pytest.mark.parametrize(
    ("kinds", "each", "order", "error"),
    [(trials.GENERATORS, 60, 0.95, 0.04), (trials.OTHER_NOISE, 20, 0.93, 0.055)],
)
def test_forecasts_and_intervals_hold(kinds, each, order, error):
    forecast, real, covered = trials.calibration(kinds, each)
    assert spearmanr(forecast, real).statistic >= order
    assert np.abs(forecast - real).mean() <= error
    assert abs((forecast - real).mean()) <= 0.015
    assert 0.88 <= covered.mean() <= 0.97


def test_the_forecast_holds_with_three_battles_an_item():
    data, truth = trials.other_noise("thurstone", 1000, 1500, 2, 0, 1, np.random.default_rng(0))
    forecast, real, _ = trials.judge(rg.aggregate(data), truth)
    assert forecast == pytest.approx(real, abs=0.06)


@pytest.mark.parametrize(("name", "size"), [("00014-00000002", 200), ("00034-00000001", 50)])
def test_samples_of_real_files_forecast_their_distance_to_the_whole(name, size):
    data = rg.read(public(f"preflib/{name}.soi"), unranked="unseen")
    forecast, real, _ = trials.subsample_trials(data, size, 10)
    assert forecast.mean() == pytest.approx(real.mean(), abs=0.05)


def test_the_default_errs_less_than_the_competition_graph():
    methods = "auto", "competition-graph"
    errors = [trials.paper_errors(generator, 1, methods, 15) for generator in trials.GENERATORS]
    ratios = [error["auto"] / error["competition-graph"] for error in errors]
    assert np.mean(ratios) < 0.9
    assert max(ratios) < 1.03
