"""What the report says, on data whose answer is known."""

import json
import math
import shlex
from itertools import combinations

import numpy as np
import pytest
from support import ROOT, cli, parse, public, random_lists

import rankgauge as rg
from rankgauge.core.errors import TooLargeError
from rankgauge.methods.registry import METHODS
from rankgauge.reporting import building, contrasts

SNACKS = ROOT / "examples" / "snacks.csv"


def findings(report):
    return {finding.code: finding for finding in report.findings}


def said(report):
    return " ".join(str(report).split())


@pytest.fixture(scope="module")
def snacks():
    return rg.report(SNACKS)


def test_json_holds_the_same_results_as_the_other_verbs(snacks):
    written = json.loads(json.dumps(snacks.to_dict(), allow_nan=False))
    assert written["quality"] == rg.quality(SNACKS).to_dict()
    assert written["consensus"] == rg.aggregate(SNACKS).to_dict()
    assert (written["input"]["rows"], written["input"]["rankings"]) == (600, 150)
    assert set(written["methods"]) == set(METHODS) - {"auto"}
    assert all(finding["code"] and finding["message"] for finding in written["findings"])


def test_each_opinion_is_that_method_s_own_ranking(snacks):
    ours = [row.item for row in snacks.consensus.ranking]
    for method, opinion in snacks.methods.items():
        ranks = {row.item: row.rank for row in rg.aggregate(SNACKS, method).ranking}
        assert list(opinion.ranks) == [ranks[item] for item in ours[:10]]
        assert set(opinion.leaders) == {item for item, rank in ranks.items() if rank == 1}


def test_the_example_shows_what_its_readme_says(snacks):
    assert snacks.methods["borda"].leaders == ("Salted crisps",)
    assert snacks.consensus.ranking[3].item == "Salted crisps"
    assert "mostly measure how often" in findings(snacks)["uneven_exposure"].message
    assert snacks.verdict.too_close_to_call


def test_the_screen_goes_from_the_input_to_the_next_step(snacks):
    headings = [line for line in str(snacks).splitlines() if line[:1].strip()]
    starts = ["snacks.csv", "Verdict", "Findings", "Consensus", "Measures", "Where", "What"]
    assert [heading.split()[0] for heading in headings] == starts
    assert f"expected tau {snacks.consensus.expected_tau:.2f}" in said(snacks)
    assert "full election" in said(snacks)


def test_dublin_west():
    report = rg.report(public("preflib/00001-00000002.soi"))
    assert report.verdict.leaders == ("Brian Lenihan F.F.",)
    assert not report.verdict.more_data_needed
    assert report.condorcet.winner == "Brian Lenihan F.F."
    assert all(figure in said(report) for figure in ("29,988", "28,245", "12.534", "assumed"))


def test_complete_data_is_called_complete_not_poor():
    report = rg.report(public("preflib/00009-00000001.soc"))
    assert report.quality.edge_weight_entropy == 0
    assert findings(report)["complete"].level == "good"
    assert not any(finding.level == "problem" for finding in report.findings)
    assert "every ranking is complete" in said(report)


def test_components_are_never_one_ranking_and_no_data_is_no_rank():
    report = rg.report(parse("A>B / A>B / C>D", items=list("ABCDE")))
    assert report.findings[0].code == "separate_components"
    assert findings(report)["items_without_data"].message.startswith("E was never")
    assert report.verdict.lead.startswith("There is no overall leader")
    assert report.verdict.more_data_needed
    rows = [line.split()[:2] for line in str(report).split("Consensus by")[1].splitlines()]
    ranked = [row for row in rows if len(row) == 2 and row[0].isdigit() and row[1] in "ABCDE"]
    assert ranked == [["1", "A"], ["2", "B"], ["1", "C"], ["2", "D"]]


def test_only_an_assumed_reading_is_checked():
    # B wins the meetings, but A is listed far more often.
    data = parse("A / B>A / A>C / B>C", counts=[90, 20, 20, 20])
    assert "reading_matters" not in findings(rg.report(data))
    report = rg.report(data.with_reading("unseen", assumed=True, reason="a guess"))
    found = findings(report)["reading_matters"]
    assert (found.level, report.verdict.leaders) == ("problem", ("B",))
    assert "A would lead" in found.message
    assert "left-out item" in report.verdict.lead


def test_exposure_is_no_concern_where_it_is_even_or_the_rankers_chose():
    pairs = " / ".join(f"{a}>{b}" for a, b in combinations("ABCDE", 2))
    assert "uneven_exposure" not in findings(rg.report(parse(pairs)))
    assert "uneven_exposure" not in findings(rg.report(SNACKS, unranked="below"))
    assert findings(rg.report(SNACKS, method="borda"))["uneven_exposure"].level == "problem"


def test_another_method_does_not_borrow_the_model_s_confidence():
    verdict = rg.report(SNACKS, method="borda").verdict
    assert verdict.lead.startswith(
        "Salted crisps leads by borda, but the statistical model favours"
    )
    assert verdict.chance_first < 0.05


def test_a_cycle_is_named_and_a_tie_has_no_single_leader():
    report = rg.report(parse("A>B>C / B>C>A / C>A>B"))
    assert "A beats B 2 to 1" in findings(report)["condorcet_cycle"].message
    assert report.verdict.lead == "A, B and C share the lead."
    assert "few_rankings" in findings(report)


def test_camps_qualify_the_verdict():
    report = rg.report(parse("A>B>C>D>E>F / F>E>D>C>B>A", counts=[600, 400]))
    assert "about 60% favour A and B" in findings(report)["camps"].message
    assert "camps" in report.verdict.lead


def test_twin_sources_are_named(tmp_path):
    (file := tmp_path / "lists.csv").write_text("s1,s2,s2\nA,B,B\nB,A,A\n")
    assert "s2" in findings(rg.report(file, layout="sources"))["same_source"].message


def test_a_target_decides_whether_more_is_needed():
    data = parse("A>B>C / B>A>C / A>C>B", counts=[30, 10, 8])
    assert not rg.report(data, target_tau=0.5).verdict.more_data_needed
    report = rg.report(SNACKS, target_tau=0.97)
    assert "target of 0.97" in report.verdict.evidence
    assert report.outlook.planned_needed > 0
    assert report.next_sets[0][0] in said(report).split("What to collect next")[1]


@pytest.mark.parametrize("text", ["A", "A / B / C"])
def test_without_comparisons_nothing_is_ranked(text):
    report = rg.report(parse(text))
    assert [finding.code for finding in report.findings] == ["no_comparisons"]
    assert "Consensus" not in str(report)
    assert "Nothing leads" in report.to_html()


def test_what_is_too_large_is_left_out_and_named(monkeypatch):
    def refuse(*args, **options):
        raise TooLargeError("too many pairs")

    monkeypatch.setitem(contrasts._QUICK, "mvr", (2, math.inf))
    monkeypatch.setattr(building, "measure", refuse)
    report = rg.report(parse("A>B>C"))
    assert list(report.methods_left_out) == ["mvr"]
    assert "Left out at this size: mvr" in said(report)
    assert "too_many_pairs" in findings(report)
    assert "too many pairs" in report.to_html()


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("items", [7, 90, 600])
def test_the_map_holds_every_comparison_once(items, unranked):
    lists = [row[:6] for row in random_lists(items, items=items, rankings=40)]
    names = [f"i{index}" for index in range(items)]
    data = rg.Rankings.from_lists(lists, items=names, counts=[1, 2.5] * 20, unranked=unranked)
    covered = building.coverage(data, np.arange(items))
    expected = 0
    for row, count in zip(lists, data.counts, strict=True):
        listed = sum(map(len, row))
        expected += count * (math.comb(listed, 2) + data.below * listed * (items - listed))
    sizes = np.array(covered.sizes)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    assert sizes.sum() == items
    assert len(sizes) <= 40
    assert np.nansum(np.array(covered.comparisons, float) * pairs) / 2 == pytest.approx(expected)


def test_the_map_puts_clusters_side_by_side():
    within = [f"{a}>{b}" for club in ("ACEG", "BDFH") for a, b in combinations(club, 2)]
    order = rg.report(parse(" / ".join([*within * 5, "A>B"]))).coverage.items
    assert {frozenset(order[:4]), frozenset(order[4:])} == {frozenset("ACEG"), frozenset("BDFH")}


def test_the_even_design_is_what_an_even_design_reaches():
    even = rg.quality(parse("A>B / A>C / A>D / B>C / B>D / C>D / A>B / C>D"))
    skewed = rg.report(parse("A>B / B>C / C>D", counts=[6, 1, 1]))
    for measure in skewed.measures[:4]:
        assert measure.even_design == pytest.approx(getattr(even, measure.key))
        assert measure.value < measure.even_design


def test_groups_are_reported_beside_the_whole(tmp_path):
    rows = ["north,A,B,model_a"] * 12 + ["south,A,B,model_b"] * 8
    (file := tmp_path / "t.csv").write_text("\n".join(["site,model_a,model_b,winner", *rows]))
    report = rg.report(file, by="site")
    assert (report.account.rows, report.input.rankings) == (20, 20)
    assert "north 12 A" in said(report)
    assert "south 8 B" in said(report)
    assert "By site" in report.to_html()


def test_one_query_of_several_runs(tmp_path):
    for name, documents in {"a.run": "xyz", "b.run": "xzy", "c.run": "xyw"}.items():
        lines = [f"q1 Q0 {doc} {at} {9 - at} {name}\n" for at, doc in enumerate(documents, 1)]
        (tmp_path / name).write_text("".join(lines))
    report = rg.report(sorted(tmp_path.iterdir()), query="q1")
    assert (report.verdict.leaders, report.input.items) == (("x",), 4)
    assert "--query q1" in report.command


def test_the_stated_command_gives_the_same_report(tmp_path):
    options = {"unranked": "below", "top": 2, "target_tau": 0.97, "rng": np.random.default_rng(5)}
    report = rg.report(SNACKS, output=tmp_path / "first.json", **options)
    again = cli(*shlex.split(report.command)[1:], "--json")
    assert json.loads(again.stdout) == json.loads((tmp_path / "first.json").read_text())


@pytest.mark.parametrize("name", ["data.json", "report.pdf", "missing/report.html"])
def test_a_bad_output_is_refused_and_nothing_is_written(tmp_path, name):
    battles = '[{"model_a": "A", "model_b": "B", "winner": "model_a"}]'
    (file := tmp_path / "data.json").write_text(battles)
    with pytest.raises(rg.InputError, match=name):
        rg.report(file, output=tmp_path / name)
    assert list(tmp_path.iterdir()) == [file]
    assert file.read_text() == battles


def test_the_closest_rival_is_by_share_of_meetings():
    report = rg.report(parse("A>B / B>A / A>C / C>A", counts=[520, 480, 8, 4]))
    assert "closest is B, at 520 to 480" in findings(report)["condorcet_winner"].message


def test_chart_labels_drop_a_start_that_all_share():
    names = [f"vendorname_{size}_generation" for size in ("small", "medium", "large")]
    chart = rg.report(rg.Rankings.from_lists([names, names[1:], names[1:2]])).chart("exposure")
    labels = chart.to_dict()["params"][0]["value"]
    assert labels == [f"\u2026{size}_generation" for size in ("medium", "large", "small")]
