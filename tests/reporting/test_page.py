"""The page in a real browser, and its charts outside it."""

import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from support import ROOT, missing, parse

import rankgauge as rg

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
CHARTS = ["coverage", "exposure", "network", "head_to_head", "methods", "outlook"]
HOSTILE = ["</script><b>", "<!--<script>", "<img src=x>", "__proto__", "constructor", "'\"{{7*7}}"]
ALL_DRAWN = "() => [...document.querySelectorAll('.chart')].every(c => c.querySelector('svg'))"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        missing("needs Chromium on PATH")
    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield started
        started.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report's page. It must log nothing, ask for nothing, and fit the window."""

    @contextmanager
    def visited(report, width=1000):
        report.save(file := tmp_path / "report.html")
        page, trouble = browser.new_page(viewport={"width": width, "height": 800}), []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda r: r.url == file.as_uri() or trouble.append(r.url))
        page.goto(file.as_uri())
        page.wait_for_function(ALL_DRAWN)
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert trouble == []
        page.close()

    return visited


@pytest.fixture(scope="module")
def snacks():
    return rg.report(ROOT / "examples" / "snacks.csv")


@pytest.mark.parametrize("width", [1000, 360])
def test_every_chart_is_drawn(visit, snacks, width):
    with visit(snacks, width) as page:
        assert page.inner_text("h1") == snacks.verdict.lead
        sections = page.eval_on_selector_all("section", "all => all.map(one => one.id)")
        assert sections == ["consensus", "findings", "coverage", "disagreement", "next", "input"]
        for name in CHARTS:
            chart = page.locator(f"[data-chart={name}]")
            assert chart.locator(".role-title-text").text_content()
            assert chart.locator(".role-axis-title").count() == (0 if name == "network" else 2)
            assert chart.locator(".role-mark > *").count() > 10
        assert page.locator("[data-chart=coverage] .role-mark path").count() == 12 * 11
        shown = page.locator("#consensus td.name").all_inner_texts()
        assert shown == [row.item for row in snacks.consensus.ranking]


def test_names_stay_text(visit):
    lists = [HOSTILE, HOSTILE, HOSTILE[::-1], *[HOSTILE[:2]] * 9, HOSTILE[3:]]
    data = rg.Rankings.from_lists(lists).with_reading("unseen", assumed=True, reason="<i>so</i>")
    with visit(rg.report(data)) as page:
        assert sorted(page.locator("#consensus td.name").all_inner_texts()) == sorted(HOSTILE)
        assert "</script><b>" in page.inner_text("h1")
        labels = page.locator("[data-chart=exposure] .role-axis-label text").all_text_contents()
        assert set(HOSTILE) <= set(labels)
        page.locator("[data-chart=exposure] .role-mark path").first.hover()
        assert "</script><b>" in page.inner_text("#vg-tooltip-element")
        assert page.locator("img, i, h1 *, td b").count() == 0


def test_two_items(visit):
    with visit(rg.report(parse("A>B / B>A", counts=[7, 3]))) as page:
        assert (
            page.locator("[data-chart=head_to_head] .mark-text.role-mark").text_content() == "7030"
        )


def test_components_have_separate_tables(visit):
    with visit(rg.report(parse("A>B>E / A>B / C>D"))) as page:
        tables = page.locator("#consensus table").all()
        names = [table.locator("td.name").all_inner_texts() for table in tables]
        assert names == [["A", "B", "E"], ["C", "D"]]


def test_thousands_of_items_give_a_short_page(visit):
    noisy = np.arange(3000) + np.random.default_rng(0).normal(0, 300, (4, 3000))
    report = rg.report(rg.Rankings.from_array(noisy.argsort(axis=1)))
    assert len(report.to_html()) < 2e6
    with visit(report, 360) as page:
        assert page.locator("#consensus td.name:visible").count() == 20
        page.click("#consensus label")
        assert page.locator("#consensus td.name:visible").count() == 400


def test_respondents_are_not_named_even_as_twins(tmp_path):
    rows = [f"r{n}@example.org,item {at},{at}" for n in range(2) for at in range(1, 31)]
    rows += [f"r2@example.org,item {31 - at},{at}" for at in range(1, 31)]
    (file := tmp_path / "answers.csv").write_text("\n".join(["ranker,item,rank", *rows]))
    report = rg.report(file)
    assert "same_source" in [finding.code for finding in report.findings]
    assert "example.org" not in report.to_html() + str(report.to_dict())


def test_charts_are_valid_altair_charts(snacks):
    assert list(snacks.chart_names) == ["consensus", *CHARTS]
    for name in snacks.chart_names:
        assert snacks.chart(name).to_dict()["title"]["text"]
    with pytest.raises(rg.InputError, match="consensus, coverage"):
        snacks.chart("pie")


def test_charts_as_files(snacks, tmp_path):
    snacks.save_chart("consensus", tmp_path / "chart.svg")
    words = set(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    assert {"The consensus", "Rank", "Dried mango"} <= words
    snacks.save_chart("coverage", tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(rg.InputError, match=r"\.svg"):
        snacks.save_chart("coverage", tmp_path / "chart.bmp")


def test_a_notebook_shows_the_verdict_and_a_table():
    shown = rg.report(rg.Rankings.from_lists([HOSTILE[:2]]))._repr_html_()
    assert "&lt;/script&gt;&lt;b&gt; leads" in shown
    assert "<table" in shown
    assert "<script" not in shown
