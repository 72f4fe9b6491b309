"""The paper's study, small, and its numbers against a separate implementation's."""

import math
from pathlib import Path

import polars as pl
import pytest
from support import public

import rankgauge as rg
from rankgauge.studies import claims, paper
from rankgauge.studies.result import Row, where
from rankgauge.studies.worth import worths

# Means of 100 trials at n = 50, m = 1,000 and L = 10: both entropies, then the five methods.
REFERENCE = {
    (0, "mallows"): (3.912, 148.1, 0.895, 0.897, 0.943, 0.955, 0.928),
    (0, "plackett-luce"): (3.912, 148.1, 0.916, 0.908, 0.953, 0.972, 0.947),
    (0, "ability"): (3.912, 148.1, 0.928, 0.923, 0.957, 0.979, 0.973),
    (1, "mallows"): (3.912, 116.7, 0.352, 0.368, 0.743, 0.938, 0.905),
    (1, "plackett-luce"): (3.912, 116.7, 0.436, 0.417, 0.754, 0.958, 0.927),
    (1, "ability"): (3.912, 116.6, 0.524, 0.478, 0.746, 0.970, 0.965),
    (2, "mallows"): (3.895, 76.6, 0.209, 0.216, 0.652, 0.892, 0.850),
    (2, "plackett-luce"): (3.895, 76.8, 0.254, 0.240, 0.661, 0.928, 0.893),
    (2, "ability"): (3.895, 76.7, 0.360, 0.291, 0.646, 0.955, 0.946),
    (3, "mallows"): (3.812, 52.1, 0.129, 0.135, 0.588, 0.810, 0.774),
    (3, "plackett-luce"): (3.813, 52.1, 0.173, 0.160, 0.598, 0.866, 0.838),
    (3, "ability"): (3.813, 52.2, 0.253, 0.197, 0.603, 0.921, 0.916),
}


def test_the_reference_table():
    rows = [row for row in rg.study(workers=1).rows if row.measure != "optimal"]
    for (alpha, source), means in REFERENCE.items():
        for row, mean in zip(where(rows, alpha=alpha, source=source), means, strict=True):
            # Both sides are means of 100 trials, and the reference is rounded.
            rounding = 0.05 if row.measure == "edge_weight_entropy" else 0.0005
            tolerance = 3 * math.sqrt(2) * row.standard_error + rounding
            assert row.mean == pytest.approx(mean, abs=tolerance), row


def test_a_small_study_of_the_paper(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "RANKINGS", 300)
    dublin, agh = public("preflib/00001-00000002.soi"), public("preflib/00009-00000001.soc")
    found = rg.study("paper", trials=2, dublin=dublin, agh=agh, output=tmp_path, workers=1)
    names = {Path(file).name for file in found.files}
    assert {f"figure-{n}.svg" for n in (7, 8, 9)} | {f"table-{n}.csv" for n in (2, 3, 4, 5)} < names
    assert {"ours-thinning.svg", "ours-more-or-even.svg", "ours-worth.svg"} < names
    verdicts = dict(pl.read_csv(tmp_path / "claims.csv").select("source", "verdict").rows())
    assert verdicts["real data"] == verdicts["Table 5"] == "held"
    weights = where(found.rows, experiment=paper.SKEW, measure="edge_weight_entropy")
    assert pl.read_csv(tmp_path / "table-5.csv")["ability"].to_list() == [
        row.mean for row in where(weights, source="ability")
    ]
    whole = rg.quality(dublin, unranked="unseen").edge_weight_entropy
    assert where(found.rows, source=paper.DUBLIN, measure="edge_weight_entropy")[0].mean == whole


def curve(*means, measure="tau_b", rankings=100, error=0.01):
    return [
        Row("", "mallows", 50, rankings, 10, 10, alpha, 0.1, "borda", measure, mean, error, 100)
        for alpha, mean in enumerate(means)
    ]


@pytest.mark.parametrize(
    ("means", "direction"),
    [
        ((0.9, 0.5, 0.51, 0.2), -1),
        ((0.9, 0.5, 0.6, 0.2), 0),
        ((0.5, 0.49, 0.48, 0.47), 0),
        ((0.5, 0.52, 0.54, 0.56), 1),
    ],
)
def test_a_direction_must_be_clear_and_never_clearly_reversed(means, direction):
    assert claims.direction(curve(*means)) == direction


def made_up(tau_b, agreement, degree, weight, degree_of_more):
    figures = zip(
        ("tau_b", *paper.MEASURES), (tau_b, agreement, agreement, degree, weight), strict=True
    )
    skew = [row for measure, means in figures for row in curve(*means, measure=measure)]
    volume = skew + curve(*degree_of_more, measure="degree_entropy", rankings=1000)
    return [claim.held for claim in claims.tested(skew, volume, [])]


def test_every_claim_can_hold_and_can_fail():
    level, falling, bending = (4, 4, 4), (4, 3, 2), (4, 4, 3)
    assert made_up(falling, level, bending, falling, level) == [True] * 7 + [None]
    assert made_up(level, falling, falling, bending, falling) == [False] * 7 + [None]


def test_worth_is_read_off_the_even_curve():
    rows = curve(0.4, 0.1, rankings=10) + curve(0.8, 0.6, rankings=1000)
    assert [str(worth) for worth in worths(rows)] == ["<10", "100"]
