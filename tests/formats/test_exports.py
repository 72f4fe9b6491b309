"""Real exports give the facts that are known about them."""

import csv
from collections import Counter

import numpy as np
import pytest
from support import public

import rankgauge as rg
from rankgauge.api.files import read_groups


def export(name, **options):
    return rg.read(public(f"exports/{name}"), **options)


def firsts(data):
    found = Counter()
    for row, count in zip(data, data.counts, strict=True):
        found[row[0]] += count
    return found


def ahead(data, first, second):
    """How many rankings have one item above the other, or list only the one."""
    rows = (row.index(first) < [*row, second].index(second) if first in row else 0 for row in data)
    return sum(count for count, wins in zip(data.counts, rows, strict=True) if wins)


def draws(data):
    return sum(len(row) == 1 for row in data)


def test_google_forms():
    data = export("google-forms-budget.csv")
    assert sorted(firsts(data).values(), reverse=True) == [279, 203, 184, 75, 58]
    assert ahead(data, "Lounge furniture in public spaces", "Work tables in public spaces") == 407


def test_qualtrics():
    with pytest.raises(rg.InputError, match=r"(?s)--question Vegetable.*--question Fruits"):
        export("qualtrics-fruit-veg.csv")
    data = export("qualtrics-fruit-veg.csv", question="Vegetable")
    assert firsts(data) == {
        "Cucumber": 7,
        "Lettuce": 6,
        "Write-In": 6,
        "Cauliflower": 4,
        "Broccoli": 3,
    }
    assert export("qualtrics-fruit-veg.csv", question="fruit").items[:2] == ("Apple", "Banana")


def test_microsoft_forms():
    data = export("microsoft-forms.xlsx", question="Question")
    assert [row[0] for row in data] == ["Option 2", "Option 3"]
    assert len(data.items) == 3
    assert "@" not in str(data.account.to_dict())


def test_surveymonkey():
    data = export("surveymonkey-star-wars.csv")
    assert (len(data), data.account.set_aside) == (836, {"empty": 350})
    assert [firsts(data)[item] for item in data.items] == [129, 32, 36, 204, 289, 146]


def test_minneapolis():
    data = export("minneapolis-2017.xlsx")
    account = data.account
    assert (account.rows, account.set_aside["empty"]) == (105_928, 1369)
    assert account.repairs["repeated item"] == 2668
    assert ahead(data, "Jacob Frey", "Raymond Dehn") == 46_716
    assert ahead(data, "Raymond Dehn", "Jacob Frey") == 34_971
    assert ("UWI" in data.items, data.unranked, data.assumed) == (True, "below", False)


def test_portland():
    account = export("portland-2024.csv").account
    assert (account.rows, account.repairs["repeated item"]) == (43_669, 723)
    assert account.repairs["overvote skipped"] + account.set_aside["only overvotes"] == 1474
    with public("exports/portland-2024.csv").open() as file:
        gapped = [
            row[1:] for row in csv.reader(file) if ",," in f",{','.join(row[1:]).rstrip(',')}"
        ]
    assert len(gapped) == 1063
    assert account.repairs["gap closed"] == sum(bool({*row} - {"", "overvote"}) for row in gapped)


@pytest.mark.parametrize(
    ("year", "voters", "candidates", "name"),
    [
        (2017, 14_207, 10, "Daniel FRASER (Libtn)"),
        (2022, 10_996, 12, 'Jack CALDWELL "Scottish Liberal Democrats"'),
    ],
)
def test_edinburgh(year, voters, candidates, name):
    data = export(f"edinburgh-{year}.blt")
    assert (data.counts.sum(), len(data.items), data.items[0]) == (voters, candidates, name)


def test_arena():
    data = export("genai-arena.json")
    assert (data.account.rows, data.account.set_aside) == (2061, {"item against itself": 1})
    assert np.bincount(data.components).tolist() == [0, 7, 6]


def test_llmfao():
    data = export("llmfao.csv", cluster="prompt")
    assert (len(data), draws(data), len(data.items)) == (8931, 3471, 59)
    assert (len(set(data.rows.clusters)), data.account.cluster) == (13, "prompt")
    groups = read_groups(public("exports/llmfao.csv"), "prompt")
    assert (len(groups), sum(map(len, groups.values()))) == (13, 8931)


def test_races():
    f1, nascar = export("f1-2021.csv"), export("nascar-2002.csv")
    assert (len(f1), len(f1.items), f1.tally.entries) == (22, 21, 440)
    assert next(iter(f1))[0] == "Lewis Hamilton"
    assert (len(nascar), len(nascar.items), (nascar.tally.won == 0).sum()) == (36, 87, 4)


def test_football():
    data = export("football-2018-2023.csv")
    assert (len(data), draws(data), len(data.items)) == (5564, 1267, 281)
    assert (data.components.max(), (data.components == 1).sum()) == (3, 261)


def test_genes():
    data = export("prostate-genes.csv")
    assert data.rankers == ("Luo", "Welsh", "Dhana", "True", "Singh")
    assert (len(data.items), data.unranked, data.rows.lengths.tolist()) == (89, "below", [25] * 5)
    assert rg.aggregate(data, "borda").to_dict()["ranking"][0]["item"] == "HPN"


def test_benchmarks():
    for options in ({}, {"layout": "scores"}):
        with pytest.raises(rg.InputError, match=r"--columns MMLU\.\.HumanEval --best high"):
            export("llm-benchmarks.csv", **options)
    data = export("llm-benchmarks.csv", columns="MMLU..HumanEval", layout="scores")
    assert (len(data), len(data.items), data.unranked) == (8, 148, "unseen")
