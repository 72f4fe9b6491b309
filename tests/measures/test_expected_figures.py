"""The worked example, and real files against a literal implementation of the definitions."""

import json

import pytest
from support import column, parse, public

import rankgauge as rg

WORKED = {
    "unseen": {
        "quality": [4, 1.366159, 1.471244, 0.5, 0.450320, -0.6, -0.6],
        "borda": [4.5, 4, 1, 0.5, 0],
        "dowdall": [2.9167, 2, 1.6667, 1.4167, 0],
        "extension-borda": [2.2333, 2.2667, 1.6333, 1.8333, 2.0333],
        "competition-graph": [1.6667, 1.6667, 0.4, 0.5, 1],
    },
    "below": {
        "quality": [5, 1.609438, 1.872081, 1, 0.972281, 0.086096, 0.118135],
        "borda": [15, 12.5, 10, 8.5, 4],
        "dowdall": [3.2375, 2.5819, 2.2125, 2.1278, 1.2569],
        "extension-borda": [3, 2.5, 2, 1.7, 0.8],
        "competition-graph": [3.5, 1.8333, 1, 0.7, 0.0769],
    },
}
MEASURES = [
    "informative_rankings",
    "degree_entropy",
    "edge_weight_entropy",
    "pair_coverage",
    "evenness",
    "kendall_tau",
    "spearman_rho",
]
PAPER_METHODS = ["borda", "dowdall", "extension-borda", "competition-graph"]


@pytest.mark.parametrize("unranked", WORKED)
def test_worked_example(unranked):
    data = parse("A>B>C / B>A=D / C>A / D", counts=[2, 1, 1, 1], items="ABCDE", unranked=unranked)
    measured = rg.quality(data).to_dict()
    assert [measured[key] for key in MEASURES] == pytest.approx(
        WORKED[unranked]["quality"], abs=1e-6
    )
    for method in PAPER_METHODS:
        result = rg.aggregate(data, method)
        expected = dict(zip("ABCDE", WORKED[unranked][method], strict=True))
        assert column(result, "score") == pytest.approx(expected, abs=1e-4)
        assert (column(result, "rank")["E"] is None) == (unranked == "unseen")


def test_real_files():
    expected = json.loads(public("preflib/expected.json").read_text())
    assert len(expected) == 8
    for name, readings in expected.items():
        for unranked, figures in readings.items():
            data = rg.read(public(f"preflib/{name}"), unranked=unranked)
            measured = rg.quality(data).to_dict()
            for key, value in figures["quality"].items():
                error = 4 * measured.get(f"{key}_error", 0)
                assert measured[key] == pytest.approx(value, abs=1e-9 + error), (
                    name,
                    unranked,
                    key,
                )
            for method, scores in figures["scores"].items():
                assert column(rg.aggregate(data, method), "score") == pytest.approx(
                    scores, rel=1e-10
                )


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_dublin_west_below_scores_as_its_completed_file(method):
    partial = rg.read(public("preflib/00001-00000002.soi"), unranked="below")
    completed = rg.read(public("preflib/00001-00000002.toc"))
    assert column(rg.aggregate(partial, method), "score") == pytest.approx(
        column(rg.aggregate(completed, method), "score"), rel=1e-12
    )
