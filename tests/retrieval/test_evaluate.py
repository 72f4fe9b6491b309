import gzip
import json
import pickle
from itertools import product

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import permutation_test
from support import cli, public

import rankgauge as rg
from rankgauge.reporting.runs import trec_lines
from rankgauge.retrieval.evaluation.names import FAMILIES, parse_measures
from rankgauge.retrieval.evaluation.significance import holm, paired_p_values

TREC_NAMES = (
    "num_q num_ret num_rel num_rel_ret map gm_map Rprec bpref recip_rank iprec_at_recall P recall "
    "11pt_avg ndcg ndcg_cut map_cut success set_P set_recall set_F"
)
IN_TREC_EVAL = TREC_NAMES.split()
# Version 10 rounds the interpolation's cut-off differently from the version in pytrec_eval.
IN_PYTREC_EVAL = sorted(set(IN_TREC_EVAL) - {"iprec_at_recall", "11pt_avg", "num_q", "gm_map"})
QRELS = {"q": {"a": 1, "b": 0, "c": 2, "d": 1}}


def means(*args, **options):
    (row,) = rg.evaluate(*args, **options).mean.values()
    return row


def nist(name):
    lines = public(f"retrieval/trec_eval/{name}").read_text().splitlines()
    return {(name.strip(), query): value for name, query, value in (x.split("\t") for x in lines)}


def assert_like_pytrec_eval(result, qrels, run, threshold=1):
    expected = pytrec_eval.RelevanceEvaluator(qrels, IN_PYTREC_EVAL, threshold).evaluate(run)
    (found,) = result.per_query.values()
    assert found.keys() == expected.keys()
    for query, row in found.items():
        named = {m.trec_name: row[m.name] for m in result.measures}
        assert named == pytest.approx(expected[query], abs=1e-12)


@pytest.mark.parametrize(
    ("expected", "qrels", "run", "options"),
    [
        ("out.test.aq", "qrels.test", "results.test", {}),
        ("out.test.aqc", "qrels.test", "results.trunc", {}),
        ("out.test.aqcM", "qrels.test", "results.trunc", {"depth": 100}),
        ("out.test.aql", "qrels.rel_level", "results.test", {"threshold": 2}),
    ],
)
def test_every_measure_equals_nists_output(expected, qrels, run, options):
    folder, wanted = public("retrieval/trec_eval"), nist(expected)
    result = rg.evaluate(folder / qrels, folder / run, IN_TREC_EVAL, **options)
    lines = [line.split("\t") for line in trec_lines(result, per_query=True)]
    found = {(name.strip(), query): value for name, query, value in lines}
    assert len(found) > 250
    assert found == {key: wanted[key] for key in found}


def test_the_other_measures_follow_from_nists_output():
    assert {f.name for f in FAMILIES} - {m.family.name for m in parse_measures(IN_TREC_EVAL)} == {
        "F1",
        "Judged",
    }
    folder, wanted = public("retrieval/trec_eval"), nist("out.test.aq")
    result = rg.evaluate(folder / "qrels.test", folder / "results.test", "F1@20 Judged@20 RR@10")
    for query, row in result.per_query["results.test"].items():
        p, r, unjudged, rr = (
            float(wanted[name, query]) for name in ("P_20", "recall_20", "unj_20", "recip_rank")
        )
        expected = [2 * p * r / (p + r), 1 - unjudged, rr * (rr >= 0.1)]
        assert list(row.values()) == pytest.approx(expected, abs=2e-4)


def test_the_three_columns_are_trec_evals_default_output():
    folder = public("retrieval/trec_eval")
    done = cli("evaluate", folder / "qrels.test", folder / "results.test", "--trec")
    assert done.stdout == (folder / "out.test").read_text()


@pytest.mark.parametrize(
    "tag", ["THUIRr0301", "aplrob03a", "humR03dc", "pircRBa1", "rutcor03100", "uwmtCR0"]
)
def test_robust03_equals_pytrec_eval(tag):
    qrels, run = (
        public("retrieval/robust03/qrels.txt"),
        public(f"retrieval/robust03/input.{tag}.gz"),
    )
    with qrels.open() as judgments, gzip.open(run, "rt") as results:
        nested = pytrec_eval.parse_qrel(judgments), pytrec_eval.parse_run(results)
    assert_like_pytrec_eval(rg.evaluate(qrels, run, IN_PYTREC_EVAL), *nested)


@pytest.mark.parametrize("seed", range(12))
def test_random_tied_runs_equal_pytrec_eval(seed):
    rng = np.random.default_rng(seed)

    def nested(values):
        return {
            f"q{query}": {f"d{d}": values() for d in rng.permutation(60)[: rng.integers(1, 60)]}
            for query in rng.permutation(8)
        }

    qrels, run = nested(lambda: int(rng.integers(-1, 4))), nested(lambda: rng.integers(9) / 2)
    assert_like_pytrec_eval(rg.evaluate(qrels, run, IN_PYTREC_EVAL), qrels, run)


def test_equal_scores_go_by_descending_id_and_close_ones_are_not_equal():
    assert means({"q": {"d10": 1}}, {"q": {"d10": 1, "d9": 1, "d1": 1}}, "RR") == {"RR": 0.5}
    assert means({"q": {"a": 1}}, {"q": {"a": 1 + 1e-9, "b": 1}}, "RR") == {"RR": 1}


def test_a_missing_query_counts_as_zero_unless_only_shared_ones_are_wanted():
    qrels, run = {"1": {"a": 1}, "2": {"a": 1}}, {"2": {"a": 1}, "3": {"a": 1}}
    result = rg.evaluate(qrels, run, "AP")
    assert result.per_query == {"run": {"1": {"AP": 0}, "2": {"AP": 1}}}
    assert result.mean == {"run": {"AP": 0.5}}
    assert [note[-8:] for note in result.notes] == ["query 3.", "query 1."]
    assert means(qrels, run, "AP", shared_queries=True) == {"AP": 1}
    assert means(qrels, run, "AP", query="2") == {"AP": 1}
    assert means(qrels, {}, "AP SetP Judged@5") == {"AP": 0, "SetP": 0, "Judged@5": 0}


def test_a_negative_grade_gains_nothing_and_a_fraction_gains_itself():
    found = means({"q": {"a": -1, "b": 0.5, "c": 1}}, {"q": {"a": 3, "b": 2, "c": 1}}, "nDCG")
    assert found["nDCG"] == pytest.approx((0.5 / np.log2(3) + 0.5) / (1 + 0.5 / np.log2(3)))


def test_names():
    names = [
        m.name for m in parse_measures(["map,P.5,10", "ndcg_cut_10,11pt_avg", "p(rel=2)@3 AP"])
    ]
    assert names == ["AP", "P@5", "P@10", "nDCG@10", "11pt_avg", "P(rel=2)@3"]
    assert [m.name for m in parse_measures("iprec_at_recall_0.10 MRR@10")] == ["IPrec@0.1", "RR@10"]
    run = {"q": {"a": 3, "c": 2}}
    assert means(QRELS, run, "P(rel=2)@2 P@2") == {"P(rel=2)@2": 0.5, "P@2": 1}


@pytest.mark.parametrize("name", ["nope", "P@0", "P@1.5", "Rprec@5", "IPrec@2", "P@", ""])
def test_a_wrong_name_is_refused(name):
    with pytest.raises(rg.InputError):
        parse_measures(name)


def test_curves_and_their_chart(tmp_path):
    run = {"q": {"a": 4, "b": 3, "x": 2, "c": 1}}
    curves = rg.evaluate(QRELS, {"<mine>": run}, chart=tmp_path / "pr.svg").curves["<mine>"]
    assert curves["raw"]["precision"] == pytest.approx([1, 1 / 2, 1 / 3, 1 / 2])
    assert curves["raw"]["recall"] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 2 / 3])
    assert curves["interpolated"]["precision"] == [1] * 5 + [0.5] * 4 + [0] * 2
    assert "&lt;mine&gt;" in (tmp_path / "pr.svg").read_text()


@pytest.mark.parametrize(("queries", "error"), [(9, 1e-12), (15, 0.02)])
def test_p_values_equal_scipys_exact_test(queries, error):
    values = np.random.default_rng(1).integers(0, 6, (queries, 3, 2)) / 10
    found = paired_p_values(values, 0)
    for (pair, (a, b)), measure in product(enumerate([(0, 1), (0, 2), (1, 2)]), range(2)):
        differences = np.round(10 * (values[:, a, measure] - values[:, b, measure]))
        exact = permutation_test([differences], np.sum, permutation_type="samples", n_resamples=1e9)
        assert found[pair, measure] == pytest.approx(exact.pvalue, abs=error)


def test_a_result_can_be_pickled():
    result = rg.evaluate(QRELS, {"q": {"a": 1}}, "official")
    assert pickle.loads(pickle.dumps(result)) == result


def test_holm():
    corrected = holm(np.array([[0.04], [0.01], [0.03], [0.6]]))
    assert corrected.ravel() == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_several_runs_in_one_table(tmp_path):
    (tmp_path / "qrels").write_text("".join(f"{q} 0 a 1\n" for q in range(20)))
    for folder, score in ("good", 3), ("bad", 1):
        (tmp_path / folder).mkdir()
        lines = (f"{q} Q0 a 1 {score} t\n{q} Q0 b 2 2 t\n" for q in range(20))
        (tmp_path / folder / "run").write_text("".join(lines))
    command = "evaluate", "qrels", "good/run", "bad/run", "-m", "AP"
    assert "good/run  1.0000 >2" in cli(*command, "-q", "--curve", cwd=tmp_path).stdout
    result = json.loads(cli(*command, "--json", cwd=tmp_path).stdout)
    assert result["mean"] == {"good/run": {"AP": 1}, "bad/run": {"AP": 0.5}}
    assert result["per_query"]["bad/run"]["7"] == {"AP": 0.5}
    assert 0 < result["comparisons"][0]["p_value"] < 0.001
