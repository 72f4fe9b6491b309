"""Files read in pieces give what the same rankings give in memory."""

import errno
import gzip
import io
import json
import tempfile

import polars as pl
import pytest
from streaming_support import assert_same_answers, long, orders, wide
from support import cli

import rankgauge as rg
from rankgauge.api.opening import opened
from rankgauge.core.spool import Spool
from rankgauge.methods.registry import METHODS

pytestmark = pytest.mark.usefixtures("tiny_pieces")


def assert_streams_as_it_reads(path, **options):
    expected = rg.read(path, **options)
    with opened(path, **options) as streamed:
        assert isinstance(streamed, Spool)
        assert (streamed.account, streamed.assumed) == (expected.account, expected.assumed)
        assert_same_answers(streamed, expected)
        return streamed


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet", "jsonl", "toi", "toi.gz"])
@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_every_container(tmp_path, suffix, unranked):
    lists = [[row[0], set(row[1:3]), *row[3 : n % 5]] for n, row in enumerate(orders())]
    counts = [1 + n % 3 for n in range(len(lists))]
    rg.write(
        rg.Rankings.from_lists(lists, counts=counts, unranked=unranked), tmp_path / f"a.{suffix}"
    )
    assert len(assert_streams_as_it_reads(tmp_path / f"a.{suffix}").parts) > 1


def test_every_method_and_the_report(tmp_path):
    wide(orders()).write_csv(path := tmp_path / "a.csv")
    with opened(path) as streamed:
        assert_same_answers(streamed, rg.read(path), METHODS)
    report, expected = rg.report(path).to_dict(), rg.report(rg.read(path)).to_dict()
    assert [f["code"] for f in report["findings"]] == [f["code"] for f in expected["findings"]]


@pytest.mark.parametrize("tiny_pieces", [700, 5000], indirect=True)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    lists = [[name.replace("item 3", "Café") for name in row] for row in orders()]
    lists[500][0], lists[501][2:], lists[502] = "ITEM  99", ["NA", "NA"], ["NA"] * 4
    lists[20][0] = lists[30][0] = "item 99"
    table = wide(lists).with_columns(comment=pl.lit('two\nlines; "quoted"'))
    text = "Our vote\n\n" + table.write_csv(separator=";")
    (tmp_path / "a.csv").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    items = set(assert_streams_as_it_reads(tmp_path / "a.csv").items)
    assert items & {"Café", "item 99", "ITEM  99", "NA"} == {"Café", "item 99"}


def test_a_stray_quotation_mark_does_not_stop_the_cutting(tmp_path):
    text = wide(orders()).write_csv().replace("item 3", '5" disk', 1)
    (tmp_path / "a.csv").write_text(text)
    assert len(assert_streams_as_it_reads(tmp_path / "a.csv").parts) > 2


def test_clusters_span_pieces(tmp_path):
    battles = [(*row[:2], "model_a", f"prompt {n % 9}") for n, row in enumerate(orders())]
    frame = pl.DataFrame(battles, schema=["model_a", "model_b", "winner", "prompt"], orient="row")
    frame.write_csv(path := tmp_path / "a.csv")
    streamed, expected = (
        rg.aggregate(path, cluster="prompt"),
        rg.aggregate(rg.read(path, cluster="prompt")),
    )
    assert streamed.table()["standard_error"] == pytest.approx(expected.table()["standard_error"])


@pytest.mark.parametrize("tiny_pieces", [1500, 50_000], indirect=True)
def test_a_rankers_rows_may_lie_in_different_files(tmp_path):
    lists = orders()
    rows = long(lists).sample(fraction=1, shuffle=True, seed=0)
    rows[:1000].write_csv(tmp_path / "a.csv")
    rows[1000:1800].select("rank", "item", "ranker").write_parquet(tmp_path / "b.parquet")
    rows[1800:].write_ndjson(tmp_path / "c.jsonl")
    rows[:0].write_csv(tmp_path / "d.csv")
    (tmp_path / "_SUCCESS").touch()
    assert_same_answers(tmp_path, rg.Rankings.from_lists(lists))


def test_a_ranker_who_returns_much_later_gives_one_ranking(tmp_path):
    rows = long(lists := orders())
    pl.concat([rows[:502], rows[504:2000], rows[502:504], rows[2000:]]).write_csv(
        tmp_path / "a.csv"
    )
    assert_same_answers(tmp_path / "a.csv", rg.Rankings.from_lists(lists))


def test_partitions_may_list_other_items_in_other_orders(tmp_path):
    first, second = orders(items=6), orders(items=14, seed=1)
    for name, lists in ("a", first), ("b", second):
        rg.write(rg.Rankings.from_lists(lists), tmp_path / f"{name}.soi")
    together = rg.Rankings.from_lists(first + second[:300])
    rg.write(rg.Rankings.from_lists(first[:500]), tmp_path / "a.soi")
    rg.write(rg.Rankings.from_lists(second[:300] + first[500:]), tmp_path / "b.soi")
    assert_same_answers(str(tmp_path / "*.soi"), together)
    done = cli("quality", tmp_path / "a.soi", tmp_path / "b.soi", tmp_path / "a.soi", "--json")
    assert json.loads(done.stdout)["rankings"] == 900


def test_later_records_may_have_more_places(tmp_path):
    lists = [row[: 2 if n < 500 else 4] for n, row in enumerate(orders())]
    records = ({f"rank{place + 1}": item for place, item in enumerate(row)} for row in lists)
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    expected = rg.Rankings.from_lists(lists)
    assert_same_answers(tmp_path / "a.jsonl", expected, unranked="unseen")


@pytest.mark.parametrize(
    ("name", "damage", "line"),
    [
        ("a.csv", lambda lines: lines.insert(1500, "r1,item 1,1,one cell too many"), 1501),
        ("a.csv", lambda lines: lines.insert(1500, ",item 1,1"), 1501),
        ("a.jsonl", lambda lines: lines.insert(1500, '{"ranker": '), 1501),
        ("a.soi", lambda lines: lines.insert(400, "1: 2,99"), 401),
    ],
)
def test_a_damaged_row_is_named_with_its_file_and_line(tmp_path, name, damage, line):
    for prefix in "", "b":
        rg.write(rg.Rankings.from_lists(orders()), tmp_path / f"{prefix}{name}")
    lines = (tmp_path / name).read_text().splitlines()
    damage(lines)
    (tmp_path / name).write_text("\n".join(lines))
    with pytest.raises(rg.InputError, match=rf"/{name}, line {line}:"):
        rg.quality(tmp_path)


@pytest.mark.parametrize("suffix", ["parquet", "soi", "csv.gz", "csv"])
def test_a_partition_that_is_cut_short_is_named(tmp_path, suffix):
    for name in "good", "short":
        rg.write(rg.Rankings.from_lists(orders(), unranked="below"), tmp_path / f"{name}.{suffix}")
    short = tmp_path / f"short.{suffix}"
    short.write_bytes(short.read_bytes()[:-25])
    with pytest.raises(rg.InputError, match=f"short.{suffix}"):
        rg.quality(tmp_path)


@pytest.mark.parametrize("tiny_pieces", [60, 700, 5000], indirect=True)
def test_a_last_row_that_is_cut_off_is_refused_as_in_memory(tmp_path):
    text = wide(orders()).write_csv()
    (path := tmp_path / "a.csv").write_text(text[: text.rindex(",") - 2])
    with pytest.raises(rg.InputError, match="the last row stops after") as in_memory:
        rg.read(path)
    with pytest.raises(rg.InputError) as streamed, opened(path):
        pass
    assert str(streamed.value) == str(in_memory.value)


def test_partitions_that_do_not_belong_together_are_refused(tmp_path):
    for unranked in "below", "unseen":
        rg.write(
            rg.Rankings.from_lists(orders(), unranked=unranked), tmp_path / f"{unranked}.parquet"
        )
    with pytest.raises(rg.InputError, match="--unranked"):
        rg.quality(tmp_path)
    assert rg.quality(tmp_path, unranked="below").rankings == 1200
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(b"winner,loser\nA,B\nB,C\n"))
    with pytest.raises(rg.InputError, match=r"c\.csv\.gz: has .*unlike"):
        rg.quality(tmp_path, unranked="below")
    with pytest.raises(rg.InputError, match="matches no file"):
        rg.quality(str(tmp_path / "*.soi"))


def test_a_partition_is_never_the_output(tmp_path):
    wide(orders()).write_csv(tmp_path / "a.csv")
    with pytest.raises(rg.InputError, match="also an input"):
        rg.aggregate(tmp_path, "borda", output=tmp_path / "a.csv")


def test_a_full_disk_is_explained_and_leaves_no_result(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, content):
            if self.tell() > 1000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content)

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    wide(orders()).write_csv(tmp_path / "a.csv")
    with pytest.raises(rg.RankgaugeError, match=r"No space left.*TMPDIR"):
        rg.quality(tmp_path / "a.csv", output=tmp_path / "out.json")
    assert not (tmp_path / "out.json").exists()


def test_nothing_has_a_name_in_the_temporary_folder(tmp_path, monkeypatch):
    wide(orders()).write_csv(tmp_path / "a.csv")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with opened(tmp_path / "a.csv") as streamed:
        assert (streamed.tally.rows, list(scratch.iterdir())) == (600, [])
