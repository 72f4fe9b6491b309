"""Any rankings, written in each layout, dialect and format, read back equal."""

import csv
import gzip
import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from preflibtools.instances import OrdinalInstance
from support import cli, parse, random_lists

import rankgauge as rg
from rankgauge.api.files import read_groups
from rankgauge.formats import table_reading, tables
from rankgauge.formats.side_tables import read_table
from rankgauge.formats.writing import write_table

NAMES = ["Zoë", "007", "True", "O'Neil Jr.", 'the "best"', "1e5", "SEPT9"]


def sample(seed, ties):
    rows = random_lists(seed, len(NAMES), 14, ties, shortest=2)
    return [[sorted(NAMES[int(name[1:])] for name in group) for group in row] for row in rows]


def bag(data):
    found = Counter()
    for row, count in zip(data, data.counts.tolist(), strict=True):
        found[tuple(group if isinstance(group, frozenset) else str(group) for group in row)] += (
            count
        )
    return found


def ranks(row):
    return {name: place for place, group in enumerate(row, 1) for name in group}


def padded(rows):
    width = max(map(len, rows))
    return [[*row, *[""] * (width - len(row))] for row in rows]


def places(rows):
    body = padded([list(ranks(row)) for row in rows])
    return [[f"Rank {place + 1}" for place in range(len(body[0]))], *body]


def items(rows):
    header = [f"Best [{name}]" for name in NAMES]
    return [header, *([ranks(row).get(name, "") for name in NAMES] for row in rows)]


def lists(rows):
    return [["id", "ranking"], *([n, ">".join(map("=".join, row))] for n, row in enumerate(rows))]


def lines(rows):
    return [list(ranks(row)) for row in rows]


def long(rows):
    body = [[f"j{n}", *entry] for n, row in enumerate(rows) for entry in ranks(row).items()]
    return [["Judge", "Item", "Rank"], *sorted(body, key=lambda row: row[1])]


def scored(rows):
    return [["Judge", "Item", "Score"], *([j, i, 9.25 - rank] for j, i, rank in long(rows)[1:])]


def pairs(rows):
    body = ([*list(ranks(row))[::-1], "right" if len(row) > 1 else "tie"] for row in rows)
    return [["left", "right", "winner"], *body]


def sources(rows):
    columns = padded([[f"list {n}", *ranks(row)] for n, row in enumerate(rows)])
    return list(map(list, zip(*columns, strict=True)))


def scores(rows):
    cells = (
        [name, *(1 / r[name] if name in r else "" for r in map(ranks, rows))] for name in NAMES
    )
    return [["model", *(f"task {n}" for n in range(len(rows)))], *cells]


def delimited(table, delimiter=",", encoding="utf-8", end="\n", **style):
    text = io.StringIO()
    if delimiter == ";":
        table = [
            [str(c).replace(".", ",") if isinstance(c, float) else c for c in r] for r in table
        ]
    csv.writer(text, delimiter=delimiter, lineterminator=end, **style).writerows(table)
    return text.getvalue().encode(encoding)


def workbook(table):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Read me").write(0, 0, "Exported today")
        sheet = book.add_worksheet("Answers")
        for number, row in enumerate(table):
            sheet.write_row(number + 1, 0, row)
    return file.getvalue()


def frame(table):
    columns = zip(*([None if c == "" else c for c in row] for row in table[1:]), strict=True)
    return pl.DataFrame(dict(zip(table[0], columns, strict=True)), strict=False)


def parquet(table):
    frame(table).write_parquet(file := io.BytesIO())
    return file.getvalue()


DIALECTS = {
    "plain.csv": delimited,
    "tabs.tsv": lambda t: delimited(t, "\t"),
    "european.csv": lambda t: delimited(t, ";", "cp1252", "\r\n"),
    "bom.csv": lambda t: delimited(t, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "wide.txt": lambda t: delimited(t, "\t", "utf-16", "\r\n"),
    "mac.csv": lambda t: delimited(t, end="\r"),
    "titled.csv": lambda t: delimited([["Our spring poll"], [], *t[:3], [], *t[3:], [], []]),
    "spaced.csv": lambda t: delimited([[f" {cell} " for cell in row] for row in t]),
    "packed.csv.gz": lambda t: gzip.compress(delimited(t)),
    "book.xlsx": workbook,
}
CONTAINERS = {
    "typed.parquet": parquet,
    "records.json": lambda t: frame(t).write_json().encode(),
    "records.jsonl": lambda t: frame(t).write_ndjson().encode(),
    "columns.json": lambda t: json.dumps(frame(t).to_dict(as_series=False)).encode(),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "layout", [places, items, lists, lines, long, scored, pairs, sources, scores]
)
def test_every_layout_in_every_dialect(read, layout, seed):
    rows = sample(seed, 0 if layout in (places, lines, sources) else 0.2)
    if layout is pairs:
        rows = [[row[0][:2]] if len(row[0]) > 1 else [row[0], row[1][:1]] for row in rows]
    table, expected = layout(rows), bag(rg.Rankings.from_lists(rows))
    options = {"layout": "scores"} if layout is scores else {}
    for name, save in (DIALECTS if layout is lines else DIALECTS | CONTAINERS).items():
        assert bag(read(save(table), name, **options)) == expected, name
    if layout is not lines:
        for source in (frame(table), frame(table).lazy(), frame(table).to_pandas()):
            assert bag(rg.read(source, **options)) == expected


@pytest.mark.parametrize("layout", [places, items, lists, lines, long])
def test_large_tables_read_like_small_ones(read, layout, monkeypatch):
    rows = [row for seed in range(100) for row in sample(seed, 0.2 * (layout in (items, lists)))]
    text, expected = delimited(layout(rows * 16)), bag(rg.Rankings.from_lists(rows * 16))
    assert bag(read(text)) == expected
    monkeypatch.setattr(tables, "BLOCK_BYTES", 100_000)
    monkeypatch.setattr(table_reading, "BLOCK_BYTES", 100_000)
    assert bag(read(text)) == expected


def test_many_distinct_names():
    names = [f"g{number}" for number in range(40_000)]
    data = rg.read(pl.DataFrame({"x": [*names, None], "y": [" z", *names[::-1]]}), layout="sources")
    assert list(data) == [names, ["z", *names[::-1]]]


def test_lists_as_values(read, shown):
    assert shown(read('[["A", ["B", "C"]], ["B", 7]]', "t.json")) == "A>B=C / B>7"
    assert shown(read('["A", "B"] / ["B"]', "t.jsonl")) == "A>B / B"
    assert shown(read('{"votes": [{"who": "x", "ranks": {"A": 2, "B": 1}}]}', "t.json")) == "B>A"
    columns = {"voter": [1, 2, 3], "order": [["A", "B"], None, ["B"]]}
    assert (
        shown(rg.read(pl.DataFrame(columns))) == shown(rg.read(pd.DataFrame(columns))) == "A>B / B"
    )


def test_frames_with_numbers(shown):
    assert shown(rg.read(pd.DataFrame({"rank1": [7, 8], "rank2": [8, np.nan]}))) == "7>8 / 8"
    assert shown(rg.read(pd.DataFrame([["A", "B"], ["B", "A"]]))) == "A>B / B>A"
    table = pd.DataFrame({"t1": [0.9, 0.8], "t2": [0.1, 0.2]}, index=["A", "B"])
    assert shown(rg.read(table, layout="scores")) == "A>B / B>A"


AWKWARD = ["=SUM(A1)", "'=x", "NA", "undervote", "a", "A", "-1", "0", "x, y", 'q"', "Zoë"]


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("ties", [0, 0.3])
@pytest.mark.parametrize("kind", ["csv", "tsv.gz", "parquet", "json", "jsonl", "toi", "blt"])
def test_what_we_write_reads_back(tmp_path, kind, ties, unranked):
    for seed, names in enumerate([NAMES, AWKWARD, list("123456789"), ["A", "B"]]):
        rows = random_lists(seed, len(names) - 1, 9, ties)
        rows = [[{names[int(name[1:])] for name in group} for group in row] for row in rows]
        counts = np.arange(1, 10) / (1 if kind == "toi" else 4) if seed % 2 else None
        data = rg.Rankings.from_lists(rows, counts=counts, items=names, unranked=unranked)
        path = tmp_path / f"{seed}.{kind}"
        if (kind, unranked) == ("blt", "unseen"):
            with pytest.raises(rg.InputError, match="would lose the reading"):
                rg.write(data, path)
            continue
        rg.write(data, path)
        back = rg.read(path)
        assert (bag(back), set(back.items)) == (bag(data), set(names))
        assert (back.unranked, back.assumed) == (unranked, False)


@pytest.mark.parametrize("kind", ["csv", "parquet", "soi"])
def test_parts_are_written_as_one(tmp_path, kind):
    parts = [parse(text, items=list("ABCD")) for text in ("A>B / B>A", "C>A / B")]
    rg.write(iter(parts), tmp_path / f"t.{kind}")
    back = rg.read(tmp_path / f"t.{kind}")
    assert (bag(back), len(back.items)) == (bag(parts[0]) + bag(parts[1]), 4)


def test_rankers_and_clusters_are_kept(read, tmp_path):
    data = read("judge,item,rank,day / =x,A,1,m / =x,B,2,m / y,B,1,t / z,A,1,m", cluster="day")
    rg.write(data, tmp_path / "out.csv")
    back = rg.read(tmp_path / "out.csv")
    assert (back.rankers, back.rows.clusters.tolist()) == (("=x", "y", "z"), [0, 1, 0])


def test_preflibtools_reads_what_we_write(tmp_path):
    rg.write(parse("A>B=C / C / A>C=B", counts=[2, 1, 3], unranked="below"), tmp_path / "t.toi")
    peer = OrdinalInstance(str(tmp_path / "t.toi"))
    assert peer.alternatives_name == {1: "A", 2: "B", 3: "C"}
    assert (peer.multiplicity, peer.num_voters) == ({((1,), (2, 3)): 5, ((3,),): 1}, 6)


@pytest.mark.parametrize(
    ("name", "data", "loss"),
    [
        ("t.soi", parse("A=B"), "the ties"),
        ("t.toc", parse("A>B / A"), "leaves out"),
        ("t.toi", parse("A>B", counts=[0.5]), "fractions"),
        ("t.toi", parse("A>B", clusters=[1]), "clusters"),
        ("t.csv", rg.Rankings.from_lists([[1, "1"]]), "would be lost"),
        ("t.parquet", [parse("A>B"), parse("A=B")], "later part"),
        ("t.doc", parse("A>B"), "not a format"),
    ],
)
def test_a_loss_is_refused_and_the_old_file_stays(tmp_path, name, data, loss):
    (tmp_path / name).write_text("old")
    with pytest.raises(rg.InputError, match=loss):
        rg.write(data, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_replaced(read, tmp_path):
    data = read("rank1,rank2 / A,B")
    for write in (rg.write, lambda _, path: rg.convert(path, path)):
        with pytest.raises(rg.InputError, match="also an input"):
            write(data, tmp_path / "t.csv")


def test_formulas_stay_text(tmp_path):
    names = ["=SUM(A1)", "@x", "+a", "'=y", "-1", "'quoted"]
    write_table({"=name": names, "rank": range(1, 7)}, tmp_path / "t.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text().splitlines())]
    assert cells == ["'=name", "'=SUM(A1)", "'@x", "'+a", "''=y", "-1", "'quoted"]
    assert read_table(tmp_path / "t.csv")["=name"].to_list() == names


@pytest.mark.parametrize("kind", ["csv", "json", "parquet"])
def test_a_written_consensus_reads_as_a_ranking(tmp_path, shown, kind):
    result = rg.aggregate(parse("B>A>C / B>C>A / B>A", items=list("ABCD")), "borda")
    rg.write(result, tmp_path / f"t.{kind}")
    assert shown(rg.read(tmp_path / f"t.{kind}")) == "B>A=C"


def test_groups_share_their_items_and_have_their_own_accounts(tmp_path, shown):
    (tmp_path / "t.csv").write_text("ward,r1,r2\nNorth,A,B\nSouth,C,a\nnorth ,A,\nSouth,,\n")
    groups = read_groups(tmp_path / "t.csv", "ward")
    assert {name: shown(data) for name, data in groups.items()} == {
        "North": "A>B / A",
        "South": "C>A",
    }
    assert [data.account.set_aside for data in groups.values()] == [{}, {"empty": 1}]
    assert {data.items for data in groups.values()} == {("A", "B", "C")}


def test_convert_from_standard_input(tmp_path, shown):
    done = cli("convert", "-", "-o", tmp_path / "t.toi", "--json", input="A>B=C\nB>A\n")
    assert json.loads(done.stdout)["rankings"] == 2
    assert shown(rg.read(tmp_path / "t.toi")) == "A>B=C / B>A"
