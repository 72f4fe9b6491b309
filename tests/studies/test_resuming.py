"""A study resumes from its own finished cells only, and harms no other file."""

import polars as pl
import pytest
from support import parse

import rankgauge as rg
from rankgauge.methods import positional
from rankgauge.methods.method import Method, Scores
from rankgauge.studies.cells import Cell

SMALL = {
    "model": "ability", "items": 8, "rankings": 20, "length": 3, "alpha": [0, 1, 2],
    "trials": 4, "workers": 1, "method": "borda", "charts": "none",
}  # fmt: skip


def study(output=None, **options):
    return rg.study(output=output, **SMALL | options)


@pytest.fixture
def alphas_run(monkeypatch):
    """The alpha of every trial that runs."""
    alphas, trial = [], Cell.trial

    def counted(cell, number):
        alphas.append(cell.setting.columns["alpha"])
        return trial(cell, number)

    monkeypatch.setattr(Cell, "trial", counted)
    return alphas


def test_a_search_that_is_interrupted_stops_the_study_which_then_resumes(tmp_path, alphas_run):
    def stopped_in_the_last_cell(data):
        return Scores(data.tally.won, details={"interrupted": len(alphas_run) > 9})

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(positional, "borda", Method(stopped_in_the_last_cell, ""))
        with pytest.raises(KeyboardInterrupt):
            study(tmp_path)
    alphas_run.clear()
    resumed = study(tmp_path)
    assert alphas_run == [2] * 4
    assert resumed.notes == ("2 of 3 cells were finished already.",)
    assert resumed.rows == study().rows


def test_a_line_cut_short_costs_only_its_cell(tmp_path, alphas_run):
    whole, journal = study(tmp_path).rows, tmp_path / "journal.jsonl"
    (tmp_path / "results.csv").unlink()
    journal.write_text("\n".join(journal.read_text().splitlines()[:4])[:-30])
    alphas_run.clear()
    assert study(tmp_path).rows == study(tmp_path).rows == whole
    assert alphas_run == [2] * 4


@pytest.mark.parametrize(
    "change",
    [
        {"rng": 1},
        {"trials": 5},
        {"beta": 0.7},
        {"model": "mallows"},
        {"length": "2-3"},
        {"alpha": [1, 3]},
        {"method": "dowdall"},
        {"method": {"borda": "dowdall"}},
        {"measure": "evenness"},
    ],
)
def test_another_study_in_the_same_place_takes_nothing_that_is_not_its_own(change, tmp_path):
    first = study(tmp_path).rows
    assert study(tmp_path, **change).rows == study(**change).rows != first


def test_an_own_method_resumes_until_what_it_captures_changes(tmp_path, alphas_run):
    def weighted(weight):
        return lambda data: data.tally.won - weight * data.tally.lost

    study(tmp_path, method=weighted(1))
    study(tmp_path, method=weighted(1))
    assert len(alphas_run) == 12
    assert study(tmp_path, method=weighted(9)).rows == study(method=weighted(9)).rows


def test_other_real_data_under_the_same_name_is_run_again(tmp_path):
    def thinning(text, output):
        options = {"model": None, "items": None, "rankings": None}
        return study(output, data=parse(text, counts=[4, 5]), **options).rows

    first = thinning("A>B>C>D / B>A>D>C", tmp_path)
    assert thinning("A>B>C>D / D>A>B>C", tmp_path) == thinning("A>B>C>D / D>A>B>C", None) != first


@pytest.mark.parametrize("name", ["results.csv", "tau-b.svg", "journal.jsonl"])
def test_a_strangers_file_stops_the_study_before_it_starts(name, tmp_path, alphas_run):
    (tmp_path / name).write_text("mine")
    with pytest.raises(rg.InputError, match=name):
        study(tmp_path, charts="svg")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert not alphas_run


def test_edited_results_are_kept(tmp_path):
    study(tmp_path)
    (tmp_path / "results.csv").write_text("with my notes")
    with pytest.raises(rg.InputError, match="in the way"):
        study(tmp_path)
    assert (tmp_path / "results.csv").read_text() == "with my notes"


def test_stale_charts_go_unless_they_were_edited(tmp_path):
    study(tmp_path, charts="svg", measure="evenness")
    (tmp_path / "evenness.svg").write_text("retouched")
    study(tmp_path, rng=1)
    assert {p.name for p in tmp_path.iterdir()} == {"evenness.svg", "journal.jsonl", "results.csv"}


def test_a_journal_of_another_version_is_refused(tmp_path):
    (tmp_path / "journal.jsonl").write_text('{"format": "rankgauge-study", "version": 2}')
    with pytest.raises(rg.InputError, match="version 2"):
        study(tmp_path)


def test_a_named_table_lends_its_stem_to_the_other_files(tmp_path):
    found = study(tmp_path / "new" / "mine.parquet")
    assert {p.name for p in (tmp_path / "new").iterdir()} == {"mine.parquet", "mine-journal.jsonl"}
    assert pl.read_parquet(found.files[0]).drop("format_version").equals(found.to_polars())
    study(tmp_path / "new" / "mine.csv")
    assert (tmp_path / "new" / "mine.parquet").exists()


def test_the_data_is_never_the_output(tmp_path):
    path = rg.simulate("ability", items=4, rankings=5, output=tmp_path / "data.csv").output
    with pytest.raises(rg.InputError, match="also an input"):
        rg.study(data=path, length=2, output=path)
