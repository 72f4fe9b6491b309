"""Whether the default method's forecasts and intervals hold, and how accurate it is."""

import numpy as np
from accuracy_trials import GENERATORS, OTHER_NOISE, calibration, paper_errors, subsample_trials
from harness import PUBLIC_DATA, Row
from scipy.stats import spearmanr

import rankgauge as rg

PAPERS_METHODS = ("borda", "dowdall", "extension-borda", "competition-graph", "mvr")
SUBSAMPLES = {
    "sushi": ("00014-00000002.soi", (50, 200, 1000)),
    "cities": ("00034-00000001.soi", (20, 50, 150)),
}


def _calibration_figures(kinds, each):
    forecast, real, covered = calibration(kinds, each)
    order, error = spearmanr(forecast, real).statistic, np.abs(forecast - real).mean()
    return order, error, (forecast - real).mean(), covered.mean()


def _calibration_rows():
    order, error, bias, covered = _calibration_figures(GENERATORS, 300)
    job = "`expected_tau` against the real tau, 900 data sets of the three generators"
    yield Row(job, f"Spearman {order:.3f}", "", "0.95", order >= 0.95)
    yield Row("The same: mean error", f"{error:.3f} (bias {bias:+.3f})", "", "0.04", error <= 0.04)
    met = 0.88 <= covered <= 0.97
    yield Row("The same: 90% rank intervals cover", f"{covered:.1%}", "", "88 to 97%", met)
    for kind in OTHER_NOISE:
        figures = "Spearman {:.3f}, mean error {:.3f} (bias {:+.3f}), cover {:.1%}"
        ours = figures.format(*_calibration_figures([kind], 150))
        yield Row(f"Other noise: {kind}, 150 data sets", ours, "", "", None)


def _subsample_rows():
    for name, (file, sizes) in SUBSAMPLES.items():
        data = rg.read(PUBLIC_DATA / "preflib" / file, unranked="unseen")
        means = [np.mean(subsample_trials(data, size, 30), axis=1) for size in sizes]
        ours = ", ".join(f"{forecast:.3f} for {real:.3f}" for forecast, real, _ in means)
        met = all(abs(forecast - real) <= 0.05 for forecast, real, _ in means)
        job = f"Mean forecast for samples of {', '.join(map(str, sizes))} from the {name} file"
        yield Row(job, ours, "", "within 0.05", met)


def _accuracy_rows():
    gains = []
    for generator in GENERATORS:
        own = []
        for alpha in (0, 1, 2, 3):
            errors = paper_errors(generator, alpha, ("auto", *PAPERS_METHODS), 40, time_limit=0.1)
            own.append(1 - errors.pop("auto") / min(errors.values()))
        gains += own
        job = f"The default's error below the best of five, {generator}, alpha 0, 1, 2, 3"
        ours = ", ".join(f"{gain:.0%}" for gain in own)
        yield Row(job, ours, "", "not worse", np.mean(own) >= 0)
    yield Row("The same, on average", f"{np.mean(gains):.1%}", "", "10%", np.mean(gains) >= 0.1)


def rows():
    yield from _calibration_rows()
    yield from _subsample_rows()
    yield from _accuracy_rows()
