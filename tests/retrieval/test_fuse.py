import json
from collections import Counter

import numpy as np
import polars as pl
import pytest
from support import cli, column, public

import rankgauge as rg
from rankgauge.api.runs import query_rankings
from rankgauge.methods.registry import METHODS

A = {"q": {"x": 10, "y": 6, "z": 2}, "only": {"x": 1}}
B = {"q": {"y": -1, "w": -3}}


def random_runs(seed, runs=4, documents=9, queries=3):
    rng = np.random.default_rng(seed)
    return [
        {
            str(query): {
                f"d{d}": float(rng.integers(5))
                for d in rng.permutation(documents)[: rng.integers(2, documents)]
            }
            for query in rng.permutation(queries)
        }
        for _ in range(runs)
    ]


def as_rankings(runs, query, ties=False, **options):
    def row(scores):
        if ties:
            levels = sorted(set(scores.values()), reverse=True)
            return [{d for d in scores if scores[d] == level} for level in levels]
        return sorted(scores, key=lambda d: (scores[d], d), reverse=True)

    items = sorted({document for run in runs for document in run[query]})
    rows = [row(run[query]) for run in runs]
    return rg.Rankings.from_lists(rows, items=items, unranked="below", **options)


def test_rrf_starts_at_rank_one_and_gives_an_absent_document_nothing():
    fused = rg.fuse([A, B])
    expected = {"y": 1 / 62 + 1 / 61, "x": 1 / 61, "w": 1 / 62, "z": 1 / 63}
    assert list(fused.run["q"]) == list(expected)
    assert fused.run["q"] == pytest.approx(expected)
    assert fused.run["only"] == pytest.approx({"x": 1 / 61})
    assert "'only'" in fused.notes[0]
    assert rg.fuse([A, B], k=0, weights=[3, 1], depth=1).run["q"] == {"x": 3}
    assert list(rg.fuse({"a": A, "b": B}, weights={"a": 0}).run.to_dict()) == ["q"]


def test_rrf_of_robust03():
    folder = public("retrieval/robust03")
    fused = rg.fuse(sorted(folder.glob("input.*")))
    found = rg.evaluate(folder / "qrels.txt", fused, "nDCG@10 AP").mean["rrf"]
    assert found == pytest.approx({"nDCG@10": 0.4765, "AP": 0.3056}, abs=5e-5)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_each_query_is_what_aggregate_gives(method, ties, monkeypatch):
    monkeypatch.setattr("rankgauge.retrieval.run.PIECE_ENTRIES", 30)
    runs, weights = random_runs(1), [2, 1, 1, 3]
    fused = rg.fuse(runs, method, weights=weights, ties=ties).run
    for query in runs[0]:
        expected = rg.aggregate(as_rankings(runs, query, ties, counts=weights), method)
        assert fused[query] == pytest.approx(column(expected, "score"), abs=1e-6)


@pytest.mark.parametrize("method", [*METHODS, "combsum", "combmnz"])
def test_a_lone_document_is_kept(method):
    assert list(rg.fuse([A, B], method).run["only"]) == ["x"]


def test_the_order_of_the_runs_does_not_matter():
    runs = random_runs(2, runs=5, documents=40, queries=30)
    first, second = (rg.fuse(order, depth=7).run for order in (runs, runs[::-1]))
    assert all(list(first[query]) == list(second[query]) for query in first.queries)


def test_a_tie_at_the_depth_goes_to_the_later_id():
    assert list(rg.fuse([{"q": {name: 1}} for name in "bdca"], depth=2).run["q"]) == ["d", "c"]


@pytest.mark.parametrize("entries", [1, 2**17])
def test_rrf_of_deep_runs_follows_its_definition(entries, monkeypatch):
    monkeypatch.setattr("rankgauge.retrieval.run.PIECE_ENTRIES", entries)
    runs, weights = random_runs(3, runs=3, documents=400, queries=6), [1, 2, 0.5]
    del runs[1]["2"]
    fused = rg.fuse(runs, weights=weights).run
    for query in runs[0]:
        expected = Counter()
        for run, weight in zip(runs, weights, strict=True):
            ranked = sorted(run.get(query, {}).items(), key=lambda pair: pair[::-1], reverse=True)
            expected.update({d: weight / (60 + rank) for rank, (d, _) in enumerate(ranked, 1)})
        assert fused[query] == pytest.approx(dict(expected))
        assert list(fused[query]) == sorted(expected, key=lambda d: (fused[query][d], d))[::-1]


def test_ids_that_share_a_hash_stay_apart(monkeypatch):
    expected, real = rg.fuse([A, B]).run.to_dict(), pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda ids, seed=0: real(ids, seed) * min(seed, 1))
    assert rg.fuse([A, B]).run.to_dict() == expected


@pytest.mark.parametrize(
    ("method", "options", "xyzw"),
    [
        ("combsum", {}, [1, 1.5, 0, 0]),
        ("CombMNZ", {"weights": [2, 1]}, [2, 4, 0, 0]),
        ("combsum", {"norm": "sum"}, [2 / 3, 4 / 3, 0, 0]),
        ("combsum", {"norm": "z-score"}, [6**0.5, 6**0.5 / 2 + 2, 0, 0]),
        ("combsum", {"norm": "none"}, [10, 5, 2, -3]),
    ],
)
def test_score_fusion(method, options, xyzw):
    fused = rg.fuse([A, B], method, **options).run
    assert fused["q"] == pytest.approx(dict(zip("xyzw", xyzw, strict=True)))
    assert fused["only"]["x"] > 0


@pytest.mark.parametrize(("runs", "ties"), [(1, False), (2, False), (5, True), (70, False)])
def test_each_query_has_the_figures_of_quality(runs, ties):
    nested = random_runs(3, runs, documents=30)
    for query, found in rg.fuse(nested, ties=ties).to_dict()["quality"].items():
        expected = rg.quality(as_rankings(nested, query, ties)).to_dict()
        del found["overlap"]
        assert found == pytest.approx({key: expected[key] for key in found})


def test_overlap():
    assert rg.fuse([A, B]).table()["overlap"] == [2 / 5, None]


@pytest.mark.parametrize(
    "options",
    [
        {"weights": [1]},
        {"weights": [0, 0]},
        {"weights": [1, -1]},
        {"weights": {"nope": 1}},
        {"depth": 0},
        {"method": "nope"},
        {"norm": "sum"},
        {"method": "combsum", "k": 1},
        {"method": "combsum", "norm": "nope"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(rg.InputError):
        rg.fuse([A, B], **options)


def test_one_query_as_rankings():
    data = query_rankings({"a": A, "b": B, "c": {"other": {"x": 1}}}, "q")
    assert list(data) == [["x", "y", "z"], ["y", "w"]]
    assert (data.unranked, data.rankers, data.account.rows) == ("below", ("a", "b"), 3)
    with pytest.raises(rg.InputError, match="q and only"):
        query_rankings([A, B], "nope")


def test_the_command(tmp_path):
    (tmp_path / "a").write_text("1 Q0 x 1 2 a\n1 Q0 y 2 1 a\n")
    (tmp_path / "b").write_text("1 Q0 y 1 2 b\n")
    printed = cli("fuse", "a", "b", "--k", 0, "--weights", "1,2", cwd=tmp_path).stdout
    assert printed == "1 Q0 y 1 2.5 rrf\n1 Q0 x 2 1.0 rrf\n"
    done = cli("fuse", "a", "b", "--k", 0, "--weights", "1,2", "-o", "c", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["quality"]["1"]["kendall_tau"] == -1
    assert (tmp_path / "c").read_text() == printed
    assert cli("fuse", "a", "b", "-o", "b", cwd=tmp_path).returncode == 2
    assert (tmp_path / "b").read_text() == "1 Q0 y 1 2 b\n"
