"""The files of a plan: lists that go in, and the sheet that comes out and reads back."""

import csv
import json

import pytest
from support import cli

import rankgauge as rg

NAMES = ["Café, Inc.", "007", "=SUM(A1)", "Team Rocket", "B"]


def items_of(planned):
    return {item for one in planned.assignments for item in one}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("items.txt", "Team Rocket\n007\n\nSmith, Jones\n"),
        ("items.txt", "Projects\r\nTeam Rocket \r\n007\r\nSmith, Jones\r\n007"),
        ("items.csv", 'Team Rocket\n007\n"Smith, Jones"\n'),
        ("items.csv", 'item\nTeam Rocket\n007\n"Smith, Jones"\n'),
        ("items.csv", "id;Project name;table\n1;Team Rocket;4\n2;007;5\n3;Smith, Jones;6\n"),
        ("items.csv", 'Spring fair\n\nproject\nTeam Rocket\n007\n"Smith, Jones"\n'),
        ("items.csv", 'Team Rocket,007,"Smith, Jones"\n'),
    ],
)
def test_lists_of_items(tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    planned = rg.plan(items=tmp_path / name, count=1, length=3)
    assert (items_of(planned), planned.items) == ({"Team Rocket", "007", "Smith, Jones"}, 3)


def test_a_table_without_a_known_heading_is_refused(tmp_path):
    (tmp_path / "items.csv").write_text("x,y\nA,1\nB,2\n")
    with pytest.raises(rg.InputError, match="none is headed 'item'"):
        rg.plan(items=tmp_path / "items.csv", count=1, length=2)


@pytest.mark.parametrize(
    "text",
    [
        "ranker,item\nx,A\nx,B\n",
        "x,A\nx,B\n",
        "A,x\nB,x\n",
        "Project,Judge,reason\n a ,X,mentor\nb,x,C\n",
        "judge,conflict 1,conflict 2\nx,A,B\ny,,\n",
        "who,what\nx,A\nx,B\n",
        "x,A,B\n",
        "Declared conflicts\n\nproject,judge\nA,x\nB,x\n",
    ],
)
def test_lists_of_conflicts(tmp_path, text):
    (tmp_path / "conflicts.csv").write_text(text)
    options = {"items": "A,B,C,D", "rankers": "x,y", "count": 8, "length": 2}
    planned = rg.plan(conflicts=tmp_path / "conflicts.csv", **options)
    assert [sorted(one) for one in planned.assignments[::2]] == [["C", "D"]] * 4


def test_a_wrong_conflict_is_named_with_its_line(tmp_path):
    (path := tmp_path / "c.csv").write_text('\njudge,project,why\n\nx,A,"two\nlines"\n,,\ny,Z,\n')
    with pytest.raises(rg.InputError, match="line 7: the conflict of 'y' names 'Z'"):
        rg.plan(items="A,B,C,D", rankers="x,y", count=8, length=2, conflicts=path)


@pytest.mark.parametrize("name", ["items.csv", "items.txt"])
def test_short_utf8_is_not_taken_for_another_encoding(tmp_path, name):
    names = ["Лену Пибобе", "Café Harbor", "Echo"]
    (tmp_path / name).write_bytes("\n".join(["project", *names, ""]).encode())
    planned = rg.plan(items=tmp_path / name, count=1, length=3)
    assert items_of(planned) == set(names)


def filled(path, absent=()):
    """The sheet's rows, with each set ranked in the order given."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["ranker", "item", "rank"]
    assert {rank for *_, rank in rows} == {""}
    return [
        [who, item, "" if who in absent else n % 3 + 1] for n, (who, item, _) in enumerate(rows)
    ]


def save(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["ranker", "item", "rank"], *rows])


@pytest.mark.parametrize("rankers", [None, "x,y,z"])
def test_two_rounds_read_back_from_one_file(tmp_path, rankers):
    sheet, ranked = tmp_path / "sheet.csv", tmp_path / "ranked.csv"
    first = rg.plan(items=NAMES, rankers=rankers, count=5, length=3, output=sheet)
    rows = filled(sheet, absent=first.labels[-1:])
    save(ranked, rows)
    assert list(rg.read(ranked)) == first.assignments[:-1]
    second = rg.plan(ranked, items=NAMES, rankers=rankers, count=4, output=sheet)
    assert not {*first.labels} & {*second.labels}
    save(ranked, rows + filled(sheet))
    data = rg.read(ranked)
    assert sorted(data) == sorted(first.assignments[:-1] + second.assignments)
    assert data.unranked == "unseen"


def test_no_input_is_overwritten(tmp_path):
    (items := tmp_path / "items.csv").write_text("A\nB\n")
    with pytest.raises(rg.InputError, match="also an input"):
        rg.plan(items=str(items), count=1, length=2, output=items)
    assert items.read_text() == "A\nB\n"


def test_the_command_gives_what_the_function_does():
    done = cli("plan", "--items", 7, "--count", 7, "--length", 3, "--seed", 4, "--json")
    assert json.loads(done.stdout) == rg.plan(items=7, count=7, length=3, rng=4).to_dict()
    refused = cli("plan", "--items", 70, "--count", 7, "--length", 3)
    assert refused.returncode == 2
    assert "at least 35 sets" in refused.stderr
