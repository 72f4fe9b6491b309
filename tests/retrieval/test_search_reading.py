"""From files and containers to terms."""

import gzip
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankgauge as rg
from rankgauge.retrieval.search import building, word_table
from rankgauge.retrieval.search.analysis import Analyser
from rankgauge.retrieval.search.lookup import Lookup

TEXTS = {"007": 'Café "foxes"', "7": "fox, fox & whale"}
COUNTS = {"007": {"café": 1, "fox": 1}, "7": {"fox": 2, "whale": 1}}
FILES = {
    "a.jsonl": '{"id": "007", "text": "Caf\\u00e9 foxes"}\n\n{"id": 7, "text": "fox fox whale"}\n',
    "beir.jsonl": '{"_id": "007", "title": "Café", "text": "foxes", "url": "left.out"}\n'
    '{"_id": "7", "title": null, "text": ["fox", "fox whale"]}',
    "array.json": '[\n {"docno": "007",\n "name": "Café", "about": "foxes"},\n'
    ' {"docno": "7", "contents": "fox fox whale"}\n]',
    "bare.tsv": '007\t"Café\tfoxes\n\n7\tfox fox whale"\n',
    "headed.tsv": "url\tID\tText\nx\t007\tCafé foxes\n\t\t\ny\t7\tfox fox whale\n",
    "quoted.tsv": '"id"\t"text"\n"007"\t"Café\n""foxes"""\n"7"\t"fox fox whale"\n',
    "comma.csv": 'id,text\n007,Café foxes\n7,"fox, fox whale"\n',
    "titled.csv": "Export\nsep=;\n\nid;text\n007;Café foxes\n7;fox, fox whale\n",
    "titled.tsv": "# Exported\nOur animals\t\n\t\n007\tCafé foxes\n7\tfox fox whale\n",
    "commas.txt": '"id","text"\n007,Café foxes\n7,"fox, fox whale"\n',
    "semicolon.csv": "007;Café foxes\n7;fox, fox whale\n",
    "sgml": "<DOC>\n<DOCNO> 007 </DOCNO><DOCHDR>left out</DOCHDR>"
    "<HEAD>Caf&eacute;</HEAD>foxes</DOC>\n"
    "<doc><docno>7</docno>\n<TEXT>fox < fox <!-- no --> &amp; whale</TEXT></doc>",
}


def counts_of(documents, **options):
    index = rg.index(documents, **options)
    rows = zip(index.ids, index.counts.toarray(), strict=True)
    return {name: {index.vocabulary[t]: row[t] for t in np.flatnonzero(row)} for name, row in rows}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_every_layout_gives_the_same_index(tmp_path, name, encoding, newline):
    (tmp_path / name).write_text(FILES[name], encoding, newline=newline)
    assert counts_of(tmp_path / name) == COUNTS


def test_containers_give_the_same_index():
    records = [{"id": name, "text": text} for name, text in TEXTS.items()]
    frames = pd.DataFrame(records), pl.DataFrame(records), pd.Series(TEXTS)
    for documents in TEXTS, TEXTS.items(), records, iter(records), *frames:
        assert counts_of(documents) == COUNTS
    assert counts_of(list(TEXTS.values())) == {"0": COUNTS["007"], "1": COUNTS["7"]}


def test_a_folder_holds_documents_and_collections(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "my notes.txt").write_text("badger", "utf-16")
    (tmp_path / "page.html").write_text("<p class=x>otter</p>")
    (tmp_path / "part.gz").write_bytes(gzip.compress(FILES["sgml"].encode()))
    (tmp_path / "empty.txt").touch()
    (tmp_path / ".hidden").write_text("secret")
    (tmp_path / "program").write_bytes(b"\x7fELF\0\0")
    files = {"sub/my%20notes.txt": {"badger": 1}, "page.html": {"otter": 1}, "empty.txt": {}}
    assert counts_of(tmp_path) == COUNTS | files
    assert rg.index(tmp_path).notes == ("These files are not text, and were left out: program.",)


def test_fields_choose_the_text(tmp_path):
    for name, field in ("beir.jsonl", "title"), ("sgml", "head"):
        (tmp_path / name).write_text(FILES[name], "utf-8")
        assert counts_of(tmp_path / name, fields=field) == {"007": {"café": 1}, "7": {}}
        with pytest.raises(rg.InputError, match="no document has the field 'txet'"):
            rg.index(tmp_path / name, fields=[field, "txet"])


@pytest.mark.parametrize(
    ("content", "ids", "note"),
    [
        ("Our animals\t\n1\tfox\n2\towl\n", "1 2", "above line 2 was passed over"),
        ("Animals\t\na\tfox\nb\towl\n", "Animals a b", "line 1 was read as data"),
        ("number\tquestion\n1\tfox\n2\towl\n", "1 2 number", "line 1 was read as data"),
        ("name\ttext\na\tfox\nb\towl\n", "a b name", "line 1 was read as data"),
        ("a fox\t1\nan owl\t2\n", "a fox an owl", "looks like text"),
    ],
)
def test_a_doubtful_table_gets_a_note(tmp_path, content, ids, note):
    (path := tmp_path / "table.tsv").write_text(content)
    assert " ".join(sorted(rg.index(path).ids)) == ids
    assert note in rg.index(path).notes[0]
    assert note in rg.search(TEXTS, path).notes[0]


def test_mostly_empty_documents_get_a_note():
    assert "Only 1 of the documents" in rg.index(["fox", "", "the"]).notes[0]


def test_operators_in_a_ranked_query_get_a_note():
    assert "--model boolean" in rg.search(TEXTS, query="fox NOT whale", model="TF-IDF").notes[0]
    assert not rg.search(TEXTS, query="fox and whale").notes


def test_trec_topics(tmp_path):
    topics = tmp_path / "topics"
    topics.write_text(
        "<top>\n<num> Number: 051\n<title> Topic: whale\n<desc> Description:\nfoxes\n</top>"
    )
    assert list(rg.search(TEXTS, topics)["51"]) == ["7"]
    assert list(rg.search(TEXTS, topics, query_fields="title,desc")["51"]) == ["7", "007"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.jsonl", '{"id": 1, "text": "x"}\n{"id": 2, "te', "line 2: this is not valid JSON"),
        ("d.jsonl", '{"id": 1, "text": "x"}\n\n{"id": "1", "text": "y"}', "line 3: .* twice"),
        ("d.jsonl", '{"name": "x", "text": "y"}', "line 1: there is no id"),
        ("d.jsonl", '{"id": null, "text": "y"}', "line 1: .* no usable id"),
        ("d.jsonl", '{"id": 1}', "line 1: there is no text"),
        ("d.jsonl", '"text"', "line 1: this is not a JSON object"),
        ("d.jsonl", '{"id":' * 100_000, "line 1: this is not valid JSON"),
        ("d.tsv", "1\tx\n2 y\n", "line 2: this line has no id"),
        ("d.csv", '1,x\n2,"y\n3,z\n', "line 2: a quotation runs on"),
        ("d.trec", "<DOC><DOCNO>1</DOCNO>\n<DOC><DOCNO>2</DOCNO></DOC>", "line 1: .* never closed"),
        ("d.trec", "<DOC><DOCNO>1</DOCNO></DOC>\n<DOC><DOCNO>2", "line 2: .* never closed"),
        ("d.trec", "<DOC>x</DOC>", "line 1: this document has no id"),
        ("d.tsv", "", "there is no document"),
    ],
    ids=range(13),
)
def test_bad_documents_are_located(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(rg.InputError, match=f"{name}.*{message}"):
        rg.index(tmp_path / name)


@pytest.mark.parametrize(
    ("language", "text", "terms"),
    [
        ("english", "The Libraries\u2019 RUNNING—costs, vitamin_C", "librari run cost vitamin c"),
        ("none", "Cafe\u0301 CAFÉ ﬁn co\u00adop Acme™ Straße", "café café fin coop acme strasse"),
        ("none", "हिन्दी भाषा", "हिन्दी भाषा"),
        ("none", "東京都2020", "2020 東 京 都 東京 京都"),
        ("german", "Die Häuser und das Haus", "haus haus"),
        ("french", "l'école des chevaux", "écol cheval"),
        ("russian", "Книги и книга", "книг книг"),
        ("turkish", "IRMAK İZ", "\u0131rmak iz"),
    ],
)
def test_analysis(language, text, terms):
    assert Analyser.of(language).terms(text) == terms.split()


def test_stop_words_and_stemming_can_be_changed(tmp_path):
    (tmp_path / "stop").write_text("FOXES\n")
    assert counts_of(["the foxes"], stop_words="none", stem=False) == {"0": {"the": 1, "foxes": 1}}
    assert counts_of(["the foxes"], stop_words=tmp_path / "stop") == {"0": {"the": 1}}


def test_the_compiled_word_table_counts_as_python_does(monkeypatch):
    rng = np.random.default_rng(0)
    letters = np.array([*"aaaaaaaaaaaaaaaAAb1é語 —.\0"])
    texts = ["".join(rng.choice(letters, size)) for size in rng.integers(200, size=400)]
    expected = {str(i): Counter(Analyser.of().terms(text)) for i, text in enumerate(texts)}
    assert counts_of(texts) == expected
    monkeypatch.setattr(building, "BATCH_BYTES", 2000)
    monkeypatch.setattr(word_table, "FEWEST_SLOT_BITS", 4)
    monkeypatch.setattr(word_table, "WORDS_PER_CALL", 200)
    assert counts_of(texts) == expected


def test_lookup_finds_what_a_dict_would():
    vocabulary = sorted(f"w{number}" for number in range(0, 40_000, 2))
    asked = [f"w{number}" for number in range(40_000)]
    position = {term: at for at, term in enumerate(vocabulary)}
    assert Lookup(vocabulary).many(asked).tolist() == [position.get(term, -1) for term in asked]
