"""PrefLib and BLT files, whole and damaged, and the limits on any file."""

import gzip
import random
import subprocess
import sys
import zipfile

import pytest
from preflibtools.instances import OrdinalInstance
from support import public

import rankgauge as rg

PREFLIB = (
    "# DATA TYPE: toi / # NUMBER ALTERNATIVES: 3 / # NUMBER VOTERS: 6 / # ALTERNATIVE NAME 1: A / "
    "# ALTERNATIVE NAME 2: B / # ALTERNATIVE NAME 3: C / 3: 1,2 / 2: 2,{1,3} / 1: 1,2"
)
OLD_PREFLIB = "3 / 1,A  / 2,B / 3,C / 6,6,3 / 3,1,2 / 2,2,{1,3} / 1,1,2"
BLT = (
    "4 1 / -4 / 3 1 2 0 / (b7) 2 2 - 1=3 4 0 # late / 1 4 0 / 0.5 3 0 / 0 / "
    '"A" / B / "C" / 0 / "Poll"'
)


@pytest.mark.parametrize("name", ["t.toi", "download"])
@pytest.mark.parametrize("text", [PREFLIB, OLD_PREFLIB])
def test_preflib(read, shown, text, name):
    data = read(text, name)
    assert (shown(data), data.unranked, data.assumed) == ("3:A>B / 2:B>A=C / A>B", "unseen", True)
    assert data.account.file.endswith(name)


@pytest.mark.parametrize("name", ["00006-00000001.toc", "00021-00000012.toi", "00034-00000001.soi"])
def test_preflib_agrees_with_preflibtools(name):
    data, peer = rg.read(public(f"preflib/{name}")), OrdinalInstance(str(public(f"preflib/{name}")))
    id_of = {name: id_ for id_, name in peer.alternatives_name.items()}
    groups = ([g if isinstance(g, frozenset) else {g} for g in row] for row in data)
    ours = [[{id_of[item] for item in group} for group in row] for row in groups]
    assert ours == [list(map(set, order)) for order in peer.orders]
    assert data.counts.tolist() == [peer.multiplicity[order] for order in peer.orders]


def test_blt(read, shown):
    data = read(BLT, "t.blt")
    assert (shown(data), data.items) == ("3:A>B / 2:B>A=C / 0.5:C", ("A", "B", "C"))
    assert (data.unranked, data.assumed) == ("below", False)
    assert data.account.set_aside == {"only withdrawn candidates": 1}


@pytest.mark.parametrize(
    ("names", "items"),
    [
        ("1 2 0 / # 5 / Title", ("1 2 0", "# 5")),
        ('"A" "B" "Title"', ("A", "B")),
        ('"A ""x""" # first / "B"', ('A "x"', "B")),
        ("A / A / Title", ("A (#1)", "A (#2)")),
    ],
)
def test_blt_names_are_known_by_position(read, names, items):
    assert read(f"2 1 / 1 2 1 0 / 0 / {names}", "download").items == items


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (PREFLIB, "VOTERS: 6", "VOTERS: 9", "line 3: the header declares 9 voters"),
        (PREFLIB, "ALTERNATIVES: 3", "ALTERNATIVES: 4", "line 2: the header declares 4 items"),
        (PREFLIB, "3: 1,2", "3: 1,5", "line 7: item 5 is not declared"),
        (PREFLIB, "2: 2,", "-2: 2,", "line 8: the count is '-2'"),
        (PREFLIB, "3} / 1: 1,2", "", "line 8: this line is cut short"),
        (PREFLIB, "TYPE: toi", "TYPE: toc", "line 7: a toc file ranks all"),
        (PREFLIB, "ALTERNATIVES: 3", "ALTERNATIVES: 1000000000", "line 2: .*the limit is"),
        (BLT, "4 1 /", "1000000000 1 /", "line 1: .*the limit is"),
        (BLT, "4 1 /", "9000000 1 /", "line 12: the header declares 9,000,000 candidates"),
        (BLT, "3 1 2 0", "3 1 7 0", "line 3: candidate '7' is not declared"),
        (BLT, "3 1 2 0", "3 1 2", "line 3: this ballot does not end in 0"),
        (BLT, "0.5 3", "-5 3", "line 6: the count is '-5'"),
        (BLT, BLT[BLT.index(" / 0 /") :], "", "line 6: the ballots are not followed"),
    ],
)
def test_faults_name_the_file_and_line(read, text, old, new, message):
    name = "t.blt" if text is BLT else "t.toi"
    with pytest.raises(rg.RankgaugeError, match=f"{name}, {message}"):
        read(text.replace(old, new), name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.soi", b"", "is empty"),
        ("t.soi", b"# NUMBER ALTERNATIVES: 9000000\n", "no rankings|names"),
        ("t.csv", bytes(range(128)), "not text"),
        ("t.xlsx", b"PK\x03\x04 cut short", "as a workbook"),
        ("t.xlsx", b"a,b", "is text"),
        ("t.parquet", b"PAR1 cut short", "as (Parquet|a table)"),
        ("t.json", b'[{"a": 1},\n{"a"', "line 2: is not valid JSON"),
        ("t.json", b"[" * 100_000, "not valid JSON"),
        ("t.jsonl", b'{"winner": "A", "loser": "B"}\n{"win', "line 2: is not valid JSON"),
        ("t.csv.gz", gzip.compress(b"rank1\nA\n")[:-6], "cannot be read"),
        ("t.csv", b"r1,r2,r3\n" + b"A,B,C\n" * 30 + b"B,A", "line 32: the last row stops"),
        ("t.csv.gz", gzip.compress(b"A\n" * 2**20) * 40, "unpacks to more than the limit"),
        ("t.csv", b"A," * 60_000, "60,001 columns"),
        ("t.csv", b"rank1\n" + b"A" * 20_000, "past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_and_oversized_files(read, name, content, message):
    with pytest.raises(rg.RankgaugeError, match=f"{name}.*({message})"):
        read(content, name)


def test_a_sheet_that_spans_billions_of_cells(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(rg.TooLargeError, match="cells"):
        rg.read(tmp_path / "t.xlsx")


def test_utf8_is_never_taken_for_cp1252(read):
    names = [f"GENE{number}" for number in range(100)] + ["尺邯虎负"]
    assert list(read(" / ".join(["item", *names]))) == [names]


def test_a_missing_file(tmp_path):
    with pytest.raises(rg.InputError, match=r"gone\.csv: cannot be read"):
        rg.read(tmp_path / "gone.csv")


MUTATED = {
    "new.toi": PREFLIB,
    "old.toi": OLD_PREFLIB,
    "t.blt": BLT,
    "lists.txt": "3: A>B=C / 2: B>A / 1: C",
    "rows.csv": 'A,B,C / B,"A" / C,A',
    "cells.csv": "id,order,count / 1,A;B;,2 / 2,B;A;,1",
    "places.csv": "rank1,rank2,count / A,B,2 / B,NA,1",
    "items.csv": "Q [A],Q [B],C / 1,2,3 / 2nd,1st,",
    "long.csv": "ranker,item,rank,count / x,A,1,2 / x,B,,2 / y,B,1,1",
    "pairs.csv": "team1,team2,winner,score1,score2 / A,B,A,1,0 / B,C,tie,2,2",
    "scores.csv": "item,j1,j2 / A,1,2 / B,2,1",
    "t.json": '[{"id": 1, "order": ["A", ["B", "C"]]}, {"id": 2, "order": ["B"]}]',
}
PIECES = [*'0129,;:{}[]"=>-#. \n\r\t\0é²', "NA", "1e999", "9" * 30, "9" * 5000, "nan", ""]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 1, 4, 1000]) :]
    return text


@pytest.mark.parametrize("name", MUTATED)
def test_a_mutated_file_gives_rankings_or_our_own_error(read, name):
    rng, outcomes = random.Random(0), set()
    for _ in range(120):
        try:
            data = read(mutated(MUTATED[name].replace(" / ", "\n"), rng).encode(), name)
            assert data.rows.codes.max() < len(data.items)
            outcomes.add("read")
        except rg.RankgaugeError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_ballot_files_do_not_load_polars(read, tmp_path):
    read(BLT, "t.blt"), read(PREFLIB, "t.toi")
    code = "import sys, rankgauge as rg; rg.read('t.blt'); rg.read('t.toi'); print(*sys.modules)"
    assert b"polars" not in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
