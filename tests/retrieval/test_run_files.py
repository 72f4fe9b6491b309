import gzip

import numpy as np
import pytest

import rankgauge as rg
from rankgauge.retrieval import fields, run
from rankgauge.retrieval.inputs import as_run
from rankgauge.retrieval.trec import read_qrels, read_run, write_run

CLEAN = '1 Q0 é" 1 2.5 t\n2 Q0 007 1 -1e-3 t\n1 Q0 NA 2 3 t\n'
SCORES = {"1": {"NA": 3, 'é"': 2.5}, "2": {"007": -0.001}}


@pytest.fixture(params=[1, 2**22], ids=["line by line", "whole"])
def saved(request, tmp_path, monkeypatch):
    monkeypatch.setattr(fields, "BLOCK_BYTES", request.param)

    def save(content):
        path = tmp_path / "file"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\t"),
        "  " + CLEAN.replace(" ", " \t ").replace("\n", " \n\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n# a comment\n" + CLEAN.replace("\n", "\n\n#\n"),
        "qid Q0 docno rank score tag\n" + CLEAN,
        CLEAN.replace(" t\n", "\n"),
        CLEAN.replace(" t\n", " t and more\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=range(14),
)
def test_ways_to_save_a_run(saved, content):
    assert read_run(saved(content)).to_dict() == SCORES


@pytest.mark.parametrize(
    "content",
    [
        "qid Q0 docno score rank tag\n1 Q0 a 0.5 2 t\n1 Q0 b 0.75 1 t\n",
        "qid,docid,docno,rank,score\n1,40,a,1,0.5\n1,41,b,0,0.75\n",
        "score\tdoc_id\tquery_id\n0.5\ta\t1\n0.75\tb\t1\n",
        "Query ID\tDoc ID\tScore\n1\ta\t0.5\n1\tb\t0.75\n",
        "qid Q0 docno rank score\n1 Q0 a 2 0.5 t\n1 Q0 b 1 0.75 t\n",
        ",qid,docno,score\n0,1,a,0.5\n1,1,b,0.75\n",
        "1, Q0, a, 2, 0.5, t\n1, Q0, b, 1, 0.75, t\n",
    ],
)
def test_a_run_as_a_table(saved, content):
    assert list(read_run(saved(content))["1"].items()) == [("b", 0.75), ("a", 0.5)]


@pytest.mark.parametrize(
    "content",
    [
        "1 0 a 2\n1 0 b#1 -1\n",
        "1;0;a;2\n;;;\n1;0;b#1;-1\n",
        "query-id\tcorpus-id\tscore\n1\ta\t2\n1\tb#1\t-1\n",
        "query-id\tcorpus-id\tscore\tround\n1\ta\t2\t5\n1\tb#1\t-1\t6\n",
        '"label"\t"docno"\t"qid"\n"2"\t"a"\t"1"\n"-1"\t"b#1"\t"1"\n',
        "query_id,doc_id,relevance,iteration\n1,a,2,0\n1,b#1,-1,0\n",
    ],
)
def test_ways_to_save_qrels(saved, content):
    assert read_qrels(saved(content)).to_dict() == {"1": {"a": 2, "b#1": -1}}


@pytest.mark.parametrize(
    ("read", "content", "line", "message"),
    [
        (read_run, "#\n1 Q0 a 1 1 t\n2 Q0 a 1 1 t\n\n1 Q0 a 2 5 t\n", 5, "'a' a second time"),
        (read_run, "1 Q0 a 1 1 t\n\n1 Q0 b 2 0,5 t\n", 3, "score '0,5' is not a number"),
        (read_run, "1 Q0 a 1 nan t\n", 1, "score 'nan'"),
        (read_run, "1 Q0 my file 1 2 t\n", 1, "rank 'file'"),
        (read_run, "1 Q0 a 1 1.5 t\n1 Q0 b 2 1.", 2, "5 fields"),
        (read_run, "1 0 a 1\n", 1, "looks like qrels"),
        (read_run, "1|Q0|a|1|1|t\n", 1, "1 field"),
        (read_run, "qid,docno,score,rank\n1,a,,2\n", 2, "3 fields"),
        (read_run, "qid,docno,score\n1,a 7,2\n", 2, "4 fields"),
        (read_qrels, "1 Q0 a 1 1 t\n", 1, "qrels go first"),
        (read_qrels, "1 0 a 1\n1 0 b 7 1\n", 2, "5 fields"),
        (read_qrels, "1 0 a 1\n1 0 b yes\n", 2, "grade 'yes'"),
        (read_qrels, "q1 0 a yes\n", 1, "grade 'yes'"),
        (read_qrels, "1 0 a 1\n1 0 a 0\n", 2, "a second time"),
    ],
)
def test_a_bad_line_is_named(saved, read, content, line, message):
    path = saved(content)
    with pytest.raises(rg.InputError, match=message) as caught:
        read(path)
    assert (caught.value.file, caught.value.line) == (path, line)


@pytest.mark.parametrize("name", ["run.trec", "run.gz"])
@pytest.mark.parametrize("depth", [5, 20, 200])
def test_a_written_run_reads_back_in_order(tmp_path, monkeypatch, name, depth):
    monkeypatch.setattr(run, "PIECE_ENTRIES", 7)
    rng = np.random.default_rng(depth)
    values = [1, 1 + 1e-9, np.nextafter(1, 0), 1e-300, -np.inf, 0.1 + 0.2]
    nested = {str(q): {f"d{d}": rng.choice(values) for d in range(depth)} for q in range(4)}
    write_run(as_run(nested), tmp_path / name)
    found = read_run(tmp_path / name)
    for query, scores in nested.items():
        expected = sorted(scores.items(), key=lambda pair: pair[::-1], reverse=True)
        assert list(found[query].items()) == expected


def test_an_id_that_a_file_cannot_hold_leaves_the_old_file(tmp_path):
    path = tmp_path / "run"
    path.write_text("old")
    with pytest.raises(rg.InputError, match="'my file'"):
        write_run(as_run({"1": {"my file": 1}}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "nested", [{"q": ["a"]}, {"q": {"a": "x"}}, {"q": {"a": np.nan}}, {"q": {1: 1, "1": 2}}, 5]
)
def test_a_bad_dict_is_refused(nested):
    with pytest.raises(rg.InputError):
        as_run(nested)
