"""What reaches a terminal, a pipe and standard error."""

import io
import os
import subprocess
import sys
import time

import pytest
from rich.cells import cell_len
from support import ROOT, cli, parse

import rankgauge as rg
from rankgauge.cli import output
from rankgauge.core.progress import stage
from rankgauge.reporting import progress_bar, text
from rankgauge.reporting.forms import as_text

HOSTILE = ["[bold]x[/bold]", "\x1b[2Jwipe", "two\nlines", "\u202eback", "\x9b31m"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def rotations(names, **options):
    lists = [names[start:] + names[:start] for start in range(len(names))]
    return rg.Rankings.from_lists([*lists, names, names[:2]], **options)


@pytest.mark.parametrize("verb", ["report", "quality", "aggregate"])
def test_names_stay_text(verb):
    result = getattr(rg, verb)(rotations(HOSTILE))
    shown = str(result) if verb == "report" else as_text(result)
    assert all(line.isprintable() for line in shown.split("\n"))
    for spelt in "[bold]x[/bold]", r"\x1b[2Jwipe", r"two\nlines", r"\u202eback", r"\x9b31m":
        assert spelt in shown


@pytest.mark.parametrize("stem", ["W" * 300, "寿司" * 60, "a long name " * 20, "\x1b" * 50])
def test_the_report_fits_80_columns(stem):
    data = rotations([f"{stem}{index}" for index in range(6)], counts=[10**9] * 8)
    report = rg.report(data.with_reading("unseen", assumed=True, reason=stem))
    assert max(map(cell_len, str(report).split("\n"))) <= 80


def test_aggregate_prints_every_item_in_full():
    names = [f"{'x' * 100}{index}" for index in range(40)]
    shown = as_text(rg.aggregate(rg.Rankings.from_lists([names], items=[*names, "idle"]), "borda"))
    assert [line.split()[1] for line in shown.splitlines() if "xxx" in line] == names
    assert shown.endswith("never compared\nidle")


def test_any_result_has_a_form():
    shown = as_text(rg.compare("A>B>C", "B>A>C")).splitlines()
    assert dict(map(str.split, shown))["spearman_rho"] == "0.5"


@pytest.mark.parametrize(
    ("stream", "no_color", "coloured"),
    [(Terminal, "", True), (Terminal, "1", False), (io.StringIO, "", False)],
)
def test_colour_is_for_terminals_that_want_it(monkeypatch, stream, no_color, coloured):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    monkeypatch.setattr(sys, "stdout", stream())
    output.show(rg.aggregate(parse("A>B"), "borda"), False)
    assert ("\x1b" in sys.stdout.getvalue()) == coloured


def test_notes_go_to_standard_error(capsys):
    output.show(rg.aggregate(parse("A>B / B>A"), "mvr"), True)
    printed = capsys.readouterr()
    assert printed.out.rstrip().endswith("}")
    assert "broke the tie" in printed.err


def test_an_error_is_harmless_too():
    done = cli("report", "no\x1b[2Jfile.csv")
    assert (done.returncode, done.stdout) == (2, "")
    assert "\x1b" not in done.stderr
    assert "file.csv" in done.stderr


def test_an_ascii_terminal_gets_escapes_not_a_traceback(tmp_path):
    (file := tmp_path / "votes.csv").write_text("rank1,rank2\n寿司,B\n", encoding="utf-8")
    done = cli("report", file, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert r"\u5bff\u53f8 leads" in done.stdout


def test_the_screen_needs_no_heavy_library(tmp_path):
    rg.convert(ROOT / "examples" / "snacks.csv", file := tmp_path / "snacks.soi")
    script = "import sys, rankgauge; str(rankgauge.report(sys.argv[1])); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, file], text=True).split()
    assert not {"altair", "polars", "scipy.stats", "jinja2", "vl_convert"} & set(loaded)


@pytest.mark.parametrize(
    ("stream", "quiet", "drawn"),
    [(Terminal, 0, True), (Terminal, 60, False), (io.StringIO, 0, False)],
)
def test_a_bar_is_for_long_jobs_on_a_terminal(monkeypatch, stream, quiet, drawn):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "QUIET_SECONDS", quiet)
    monkeypatch.setattr(sys, "stderr", stream())
    with output.showing_progress(), stage("Reading [bold]", 4) as advance:
        advance(1)
        for _ in range(600 if drawn else 6):
            if "25%" not in sys.stderr.getvalue():
                time.sleep(0.05)
    written = sys.stderr.getvalue()
    assert ("Reading [bold]" in written and "25%" in written) if drawn else not written


def test_shares_are_never_rounded_to_all_or_none():
    shares = [0, 0.001, 0.5, 0.999, 1]
    assert list(map(text.percent, shares)) == ["0%", "<1%", "50%", ">99%", "100%"]


def test_the_options_to_paste_stand_on_lines_of_their_own(tmp_path):
    (file := tmp_path / "two.csv").write_text(
        "Trip [A],Trip [B],Lunch [C],Lunch [D]\n" + "1,2,2,1\n2,1,1,2\n" * 5
    )
    assert "  --question Lunch" in cli("report", file).stderr.splitlines()


def test_a_small_p_value_is_not_shown_as_zero():
    data = rg.Rankings.from_lists([list("ABCDEFGHIJ")] * 6, unranked="below")
    assert "6e-06" in as_text(rg.aggregate(data, "rra"), False).split()
