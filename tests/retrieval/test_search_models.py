"""The ranked models against their definitions, written out."""

import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from support import public

import rankgauge as rg
from rankgauge.retrieval.search import scoring
from rankgauge.retrieval.trec import read_run

RANKED = ["bm25", "tfidf", "bim"]
COLLECTIONS = {
    "cranfield": ("docs.jsonl", "queries.tsv", "qrels.trec"),
    "cisi": ("docs.jsonl", "queries.tsv", "qrels.trec"),
    "vaswani": ("doc-text.trec", "query-text.trec", "qrels"),
}
#: nDCG@10 and AP of bm25s and of scikit-learn's tf-idf.
PEERS = {
    "cranfield": {"bm25": (0.3695, 0.3062), "tfidf": (0.3649, 0.3050)},
    "cisi": {"bm25": (0.3957, 0.2208), "tfidf": (0.3963, 0.2331)},
    "vaswani": {"bm25": (0.4362, 0.2870), "tfidf": (0.3174, 0.2060)},
}


def random_texts(rng, count, longest, words=60, prefix="d"):
    shares = 1 / np.arange(1, words + 1) ** 1.3
    lengths = rng.integers(longest + 1, size=count)
    drawn = rng.choice(words, lengths.sum(), p=shares / shares.sum())
    rows = np.split(drawn, np.cumsum(lengths)[:-1])
    return {f"{prefix}{i}": " ".join(f"w{word}" for word in row) for i, row in enumerate(rows)}


def by_definition(model, documents, query, relevant=(), k1=1.2, b=0.75):
    bags = {name: Counter(text.split()) for name, text in documents.items()}
    holding = Counter(term for bag in bags.values() for term in bag)
    size, mean = len(bags), np.mean([bag.total() for bag in bags.values()])
    asked = Counter(term for term in query.split() if term in holding)

    def unit(bag):
        vector = {t: c * (1 + math.log((1 + size) / (1 + holding[t]))) for t, c in bag.items()}
        return {term: value / math.hypot(*vector.values()) for term, value in vector.items()}

    def part(term, bag):
        n, r, known = holding[term], sum(term in bags[name] for name in relevant), len(relevant)
        if model == "tfidf":
            return unit(bag)[term] * unit(asked)[term]
        if model == "bim":
            odds = (r + 0.5) / (known - r + 0.5)
            return math.log(odds / ((n - r + 0.5) / (size - n - known + r + 0.5)))
        saturated = bag[term] * (k1 + 1) / (bag[term] + k1 * (1 - b + b * bag.total() / mean))
        return asked[term] * math.log(1 + (size - n + 0.5) / (n + 0.5)) * saturated

    shared = {name: asked.keys() & bag.keys() for name, bag in bags.items()}
    return {d: sum(part(t, bags[d]) for t in terms) for d, terms in shared.items() if terms}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("model", "options"),
    [*((model, {}) for model in RANKED), ("bm25", {"k1": 0, "b": 1}), ("bm25", {"k1": 2, "b": 0})],
)
def test_scores_follow_the_definitions(model, options, seed):
    rng = np.random.default_rng(seed)
    documents, queries = random_texts(rng, 40, 12), random_texts(rng, 8, 5, prefix="q")
    found = rg.search(documents, queries, model=model, **options)
    for name, text in queries.items():
        assert found[name] == pytest.approx(by_definition(model, documents, text, **options))
        order = [(score, document) for document, score in found[name].items()]
        assert order == sorted(order, reverse=True)


def test_bim_learns_from_judgments():
    documents = random_texts(np.random.default_rng(0), 40, 12)
    judged = {"1": {"d1": 1, "d2": 2, "d7": 0.5, "d3": 0, "d4": -1, "elsewhere": 1}}
    found = rg.search(documents, query=["w0 w2 w5 w5", "w1"], model="bim", judgments=judged)
    assert found[1] == pytest.approx(
        by_definition("bim", documents, "w0 w2 w5", ["d1", "d2", "d7"])
    )
    assert found[2] == pytest.approx(by_definition("bim", documents, "w1"))
    assert "No document here is judged relevant to query 2." in found.notes


@pytest.mark.parametrize("model", RANKED)
@pytest.mark.parametrize("skewed", [False, True])
def test_pruning_changes_nothing(model, skewed, monkeypatch):
    rng = np.random.default_rng(1)
    texts = [*random_texts(rng, 33_000, 14, 3000).values(), "w0 w1 " * 300, "w0 " * 255]
    # The best documents first is the order in which an early threshold is too high.
    texts = sorted(texts, key=lambda text: -len(text)) if skewed else texts
    index = rg.index({f"{i:05}": text for i, text in enumerate(texts)})
    queries = random_texts(rng, 50, 12, 3000) | {"rare": "w2500 w2999", "all": "w0"}
    monkeypatch.setattr(scoring, "TASK_COSTS", (1, 5_000_000))
    for options in {"depth": 1}, {"depth": 10}, {}, {"depth": 10**6}, {"feedback": True}:
        runs = []
        for compiled in False, True:
            monkeypatch.setattr(scoring, "worth_compiling", lambda *_, answer=compiled: answer)
            runs.append(rg.search(index, queries, model=model, **options).run)
        for name in "offsets", "codes", "scores":
            np.testing.assert_array_equal(*(getattr(run, name) for run in runs))


@pytest.mark.parametrize("feedback", [False, True])
@pytest.mark.parametrize("model", RANKED)
def test_only_matching_documents_come_back(model, feedback):
    documents = {"a": "red fox", "b": "blue whale", "c": ""}
    options = {"model": model, "depth": 10**12, "feedback": feedback}
    found = rg.search(documents, query=["", "unheard of", "the", "fox zzz"], **options)
    assert [list(found[query]) for query in "1234"] == [[], [], [], ["a"]]
    assert found.notes == ("No document matches queries 1, 2, 3.",)
    assert rg.search({"a": "the", "b": ""}, query="the fox", **options)[1] == {}


def test_a_term_in_half_of_the_documents_has_a_positive_weight():
    assert rg.search(["fox", "whale"], query="fox")[1] == {"0": pytest.approx(math.log(2))}


@pytest.mark.parametrize("model", RANKED)
def test_the_order_of_documents_and_the_depth_do_not_matter(model, tmp_path):
    documents = random_texts(np.random.default_rng(2), 200, 4)
    options = {"query": "w0 w3 w9", "model": model, "feedback": True}
    whole = list(rg.search(documents, output=tmp_path / "run", **options)[1].items())
    turned = rg.search(dict(reversed(documents.items())), depth=30, **options)
    assert list(turned[1].items()) == whole[:30]
    assert list(read_run(tmp_path / "run")["1"].items()) == whole


def test_maron_kuhns_is_the_mean_share_of_past_searches():
    past = {"p": "cheap flights", "q": "cheap cheap hotel", "r": "flight delay", "s": "cheap"}
    judged = {"p": {"a": 1, "b": 0}, "q": {"a": 2, "b": 1}, "r": {"c": 1, "gone": 1}}
    found = rg.search(
        dict.fromkeys("abcd", "unrelated"),
        query=["cheap flight flight", "delay novelty", "nothing"],
        model="maron-kuhns",
        past_queries=past,
        judgments=judged,
    )
    assert found[1] == pytest.approx({"a": (2 / 3 + 1 / 2) / 2, "c": 1 / 4, "b": 1 / 6})
    assert (found[2], found[3]) == ({"c": 0.5}, {})


def test_judgments_bring_in_documents_that_share_no_word_with_the_query():
    documents = {"a": "jaguar engine", "b": "jaguar jungle", "c": "jungle prey", "d": "engine oil"}
    found = rg.search(documents, query="jaguar", judgments={"1": {"b": 1, "a": 0}})
    assert list(found[1]) == ["b", "a", "c"]
    unmoved = rg.search(documents, query="jaguar", feedback=True, feedback_weight=0)
    assert unmoved[1] == rg.search(documents, query="jaguar")[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "bm26"}, "Choose from: bm25"),
        ({"depth": 0}, "depth is 0"),
        ({"b": math.nan}, "from 0 to 1"),
        ({"model": "tfidf", "k1": 1}, "tfidf has no option k1"),
        ({"model": "boolean", "feedback": True}, "no option feedback"),
        ({"feedback_terms": 5}, "no effect without feedback"),
        ({"model": "maron-kuhns"}, "past searches"),
        ({"language": "klingon"}, "unknown language"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(rg.InputError, match=message):
        rg.search(["fox"], query="fox", **options)


@pytest.fixture(scope="module")
def measured():
    """nDCG@10 and AP by collection, model and feedback."""
    figures = {}
    for name, files in COLLECTIONS.items():
        documents, queries, qrels = (public(f"retrieval/{name}/{file}") for file in files)
        index = rg.index(documents)
        for model in RANKED:
            for feedback in False, True:
                run = rg.search(index, queries, model=model, feedback=feedback)
                (mean,) = rg.evaluate(qrels, run, measures=["nDCG@10", "AP"]).mean.values()
                figures[name, model, feedback] = np.array([mean["nDCG@10"], mean["AP"]])
    return figures


@pytest.mark.parametrize("model", ["bm25", "tfidf"])
@pytest.mark.parametrize("name", COLLECTIONS)
def test_quality_is_level_with_the_peers(measured, name, model):
    assert (measured[name, model, False] + 0.005 >= PEERS[name][model]).all()


@pytest.mark.parametrize(("model", "gain"), [("bm25", 1.1), ("tfidf", 1.05), ("bim", 1.1)])
def test_feedback_helps_on_every_collection(measured, model, gain):
    plain, fed = (
        np.array([measured[c, model, on][1] for c in COLLECTIONS]) for on in (False, True)
    )
    assert (fed > plain).all()
    assert fed.mean() > gain * plain.mean()


def test_a_small_search_compiles_nothing():
    documents, queries, _ = (public(f"retrieval/vaswani/{f}") for f in COLLECTIONS["vaswani"])
    program = (
        "import sys, rankgauge as rg; rg.search(*sys.argv[1:], feedback=True);"
        "print('numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, documents, queries])
    assert printed.strip() == b"False"
