"""Saved indexes, and the two commands."""

import json
import mmap
import os

import pytest
from support import cli

import rankgauge as rg
from rankgauge.retrieval.search import storage

DOCUMENTS = {"é": "Häuser und Gärten", "b": "Ein Haus", "c": ""}


@pytest.fixture
def folder(tmp_path):
    rg.index(DOCUMENTS, tmp_path / "index", language="german")
    return tmp_path / "index"


@pytest.mark.parametrize("model", ["bm25", "tfidf", "bim", "boolean"])
def test_a_saved_index_answers_as_its_documents_do(folder, model):
    direct = rg.search(DOCUMENTS, query="das Haus", model=model, language="german")
    assert set(direct[1]) == {"é", "b"}
    assert rg.search(folder, query="das Haus", model=model).to_dict() == direct.to_dict()


def test_postings_are_memory_mapped(folder):
    array = rg.index(folder).postings.documents
    while hasattr(array, "base"):
        array = array.base
    assert isinstance(array.obj, mmap.mmap)


def test_any_damage_is_noticed(folder):
    file = folder / storage.FILE_NAME
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for content in b"", whole[:50], whole[:-1], whole + b" ", *flipped:
        file.write_bytes(content)
        with pytest.raises(rg.InputError, match=r"(is damaged|has format \d+).*Build it again"):
            rg.search(folder, query="Haus")


def test_saving_never_touches_what_is_not_an_index(tmp_path, folder):
    (folder / "notes.txt").write_text("mine")
    for place in tmp_path, folder / "notes.txt":
        with pytest.raises(rg.InputError, match="is not an index"):
            rg.index(["fox"], place)
    opened = rg.index(folder)
    rg.index(["fox"], folder)
    assert (folder / "notes.txt").read_text() == "mine"
    assert list(rg.search(folder, query="fox")[1]) == ["0"]
    assert len(rg.search(opened, query="Haus")[1]) == 2


def test_a_failed_save_leaves_the_old_index_or_none(tmp_path, folder, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", fail)
    for place in folder, tmp_path / "new":
        with pytest.raises(rg.RankgaugeError, match="No space"):
            rg.index(["fox"], place)
    assert [path.name for path in tmp_path.rglob("*")] == ["index", storage.FILE_NAME]
    assert len(rg.index(folder).ids) == 3


def test_an_index_keeps_its_analysis(folder):
    assert rg.search(folder, query="Haus", language="german").results == 2
    with pytest.raises(rg.InputError, match="keeps the language"):
        rg.search(folder, query="Haus", language="english")


def test_a_run_never_replaces_an_input(tmp_path, folder):
    text = tmp_path / "texts" / "a.txt"
    text.parent.mkdir()
    text.write_text("fox")
    for documents, output in (folder, folder / storage.FILE_NAME), (text.parent, text):
        with pytest.raises(rg.InputError, match="also an input"):
            rg.search(documents, query="fox", output=output)


def test_the_commands(tmp_path):
    (tmp_path / "docs.tsv").write_text("".join(f"d{i}\tfox\n" for i in range(1200)))
    (tmp_path / "queries.tsv").write_text("q1\tfoxes\n")
    made = cli("index", "docs.tsv", "-o", "index", "--json", cwd=tmp_path)
    assert json.loads(made.stdout)["documents"] == 1200
    cli("search", "index", "--queries", "queries.tsv", "-o", "run", cwd=tmp_path)
    lines = (tmp_path / "run").read_text().splitlines()
    assert len(lines) == 1000
    assert lines[0].startswith("q1 Q0 d999 1 ")
    piped = cli("search", "index", "--queries", "queries.tsv", "-o", "-", cwd=tmp_path)
    assert piped.stdout.splitlines() == lines
    assert cli("search", "index", "-q", "fox", cwd=tmp_path).stdout.count(" d99") == 10
    wrong = cli("search", "index", "-q", "fox AND", "--model", "boolean", cwd=tmp_path)
    assert wrong.returncode == 2
    assert "fox AND [HERE]" in wrong.stderr
