"""Indexing 200,000 documents, and searching them."""

import json
import re
import shutil
import string
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from harness import RANKGAUGE, Row, cached, race, time_call, time_command

DOCUMENTS, VOCABULARY, TOPICS, TOPIC_WORDS = 200_000, 400_000, 500, 400
QUERIES, ROUNDS = 1000, 4
FUNCTION_WORDS = "the of and to in a is that for it as was with be by on not this are or at but"
ENDINGS = ["", "", "", "", "s", "s", "ed", "ing", "ly", "ation", "er"]
#: The ranks, by frequency, of the words that each kind of query draws on.
BANDS = {"common": (0, 200), "rare": (2000, 50_000)}


@cache
def stems():
    """Pronounceable words, the frequent ones shorter."""
    rng = np.random.default_rng(0)
    syllables = [c + v for c in "bcdfghklmnprstvw" for v in "aeiou"]
    found = {}
    while len(found) < VOCABULARY:
        size = 1 + (len(found) > 300) + (len(found) > 20_000) + rng.integers(2)
        last = string.ascii_lowercase[rng.choice([1, 3, 6, 10, 12, 13, 15, 19])]
        found["".join(syllables[i] for i in rng.integers(len(syllables), size=size)) + last] = None
    return list(found)


def zipf(rng, size, count, exponent, shift):
    shares = np.cumsum((np.arange(count) + shift) ** -float(exponent))
    return np.searchsorted(shares, rng.random(size) * shares[-1])


def write_corpus(path):
    """Zipf's law, log-normal lengths, topics, repeated words, endings, capitals and full stops."""
    rng = np.random.default_rng(1)
    words = np.array([*stems(), *FUNCTION_WORDS.split()], object)
    topics = 200 + zipf(rng, (TOPICS, TOPIC_WORDS), 60_000, 0.7, 50)
    endings, marks = np.array(ENDINGS, object), np.array([""] * 17 + [",", ",", "."], object)
    with open(path, "w") as file:
        for first in range(0, DOCUMENTS, 10_000):
            lengths = np.clip(rng.lognormal(4.8, 0.6, 10_000), 5, 3000).astype(int)
            owner, size = np.repeat(np.arange(10_000), lengths), lengths.sum()
            starts, kind = np.cumsum(lengths) - lengths, rng.random(size)
            topical = topics[rng.integers(TOPICS, size=10_000)[owner], zipf(rng, size, 400, 1, 3)]
            codes = np.where(kind < 0.15, topical, zipf(rng, size, VOCABULARY, 1.2, 20))
            again = codes[starts[owner] + (rng.random(size) * lengths[owner]).astype(int)]
            codes = np.where(rng.random(size) < 0.25, again, codes)
            codes = np.where(kind > 0.62, VOCABULARY + zipf(rng, size, 22, 1, 1), codes)
            inflected = rng.integers(len(endings), size=size) * (codes < 30_000)
            tokens = words[codes] + endings[inflected] + marks[rng.integers(20, size=size)]
            for number, row in enumerate(np.split(tokens, starts[1:]), first):
                text = ". ".join(map(str.capitalize, " ".join(row).split(". ")))
                file.write(json.dumps({"id": f"d{number}", "text": text}) + "\n")


def write_queries(path):
    rng = np.random.default_rng(2)
    sizes = rng.integers(2, 7, QUERIES * ROUNDS)
    picks = {kind: [rng.integers(*band, size) for size in sizes] for kind, band in BANDS.items()}
    picks["long"] = np.split(
        zipf(rng, 4 * sizes.sum(), VOCABULARY, 1.2, 20), 4 * sizes.cumsum()[:-1]
    )
    texts = {k: [" ".join(stems()[i] for i in row) for row in rows] for k, rows in picks.items()}
    path.write_text(json.dumps(texts))


def corpus():
    return cached("search-corpus.jsonl", write_corpus)


def queries(kind, turn=0):
    texts = json.loads(cached("search-query-rounds.json", write_queries).read_text())[kind]
    return texts[turn * QUERIES : (turn + 1) * QUERIES]


def records():
    with open(corpus()) as file:
        yield from map(json.loads, file)


def tantivy_analyser():
    import tantivy

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.lowercase(),
        tantivy.Filter.stopword("english"),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(step)
    return builder.build()


def write_tantivy(folder):
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("text", tokenizer_name="english", index_option="freq")
    Path(folder).mkdir()
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("english", tantivy_analyser())
    writer = index.writer(1_000_000_000)
    with open(corpus()) as file:
        for line in file:
            writer.add_json(line)
    writer.commit()
    writer.wait_merging_threads()


def write_ours(folder):
    import rankgauge as rg

    rg.index(corpus(), folder)


def bm25s_tokens(texts, **options):
    import bm25s
    import Stemmer

    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False, **options)


def write_bm25s(folder):
    import bm25s

    model = bm25s.BM25(method="lucene", k1=1.2, b=0.75)
    model.index(bm25s_tokens([record["text"] for record in records()]), show_progress=False)
    model.save(folder)


def indexing(write):
    def call():
        folder = tempfile.mkdtemp()
        globals()[write](Path(folder, "index"))
        shutil.rmtree(folder)

    return call


def our_search():
    import rankgauge as rg

    index = rg.index(cached("search-ours", write_ours))
    return lambda texts, depth: rg.search(index, texts, depth=depth)


def bm25s_search():
    import bm25s

    model = bm25s.BM25.load(cached("search-bm25s", write_bm25s), backend="numba")

    def search(texts, depth):
        tokens = bm25s_tokens(texts, return_ids=False)
        return model.retrieve(tokens, k=depth, n_threads=-1, show_progress=False)

    return search


def tantivy_search():
    from concurrent.futures import ThreadPoolExecutor

    import tantivy

    from rankgauge.core.executor import cores

    index = tantivy.Index.open(str(cached("search-tantivy", write_tantivy)))
    index.register_tokenizer("english", tantivy_analyser())
    searcher = index.searcher()

    def part(texts, depth):
        parsed = (index.parse_query(text, ["text"]) for text in texts)
        return [searcher.search(query, depth, count=False).hits for query in parsed]

    def threaded(texts, depth):
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(lambda i: part(texts[i :: cores()], depth), range(cores())))

    return part, threaded


def scikit_search():
    """Its tf-idf weights and sparse product. The counts are ours, to spare a minute of stemming."""
    import Stemmer
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    import rankgauge as rg

    index = rg.index(cached("search-ours", write_ours))
    stem, stopped = Stemmer.Stemmer("english", 0).stemWords, index.analyser.stop_words
    words = re.compile(r"\w+").findall
    counter = CountVectorizer(
        analyzer=lambda text: stem([word for word in words(text.lower()) if word not in stopped]),
        vocabulary=index.vocabulary,
    )
    weigher = TfidfTransformer()
    by_term = weigher.fit_transform(index.counts.tocsr()).T.tocsr()

    def search(texts, depth):
        scores, best = weigher.transform(counter.transform(texts)) @ by_term, []
        for row in map(slice, scores.indptr[:-1], scores.indptr[1:]):
            values = -scores.data[row]
            top = (
                np.argpartition(values, min(depth, len(values) - 1))[:depth] if len(values) else []
            )
            best.append(scores.indices[row][top][np.argsort(values[top])])
        return best

    return search


JOBS = [(kind, depth) for kind in ("common", "rare", "long") for depth in (10, 1000)]


def searching():
    """For each job and contender, the queries a second, from text to ranked documents.

    They take turns, on queries that none has seen. The first round only warms them up.
    """
    alone, threaded = tantivy_search()
    contenders = {"tantivy": alone, "tantivy on threads": threaded, "bm25s": bm25s_search()}
    contenders |= {"scikit-learn": scikit_search(), "ours": our_search()}

    def rates(kind, depth):
        seconds = {name: [] for name in contenders}
        for turn in range(ROUNDS):
            texts = queries(kind, turn)
            for name, search in contenders.items():
                if turn > 1 and seconds[name][1] > 8 * seconds["ours"][1]:
                    continue  # Too far behind to be worth more rounds.
                time.sleep(0.05)  # Lets the last contender's threads come to rest.
                start = time.perf_counter()
                search(texts, depth)
                seconds[name].append(time.perf_counter() - start)
        return {name: QUERIES / np.median(times[1:]) for name, times in seconds.items()}

    return lambda: [rates(*job) for job in JOBS]


def rows():
    corpus()
    ours = time_call(indexing, "write_ours")
    peer = time_call(indexing, "write_tantivy", repeat=1, warm=False)
    yield race("text to index, 200,000 documents", ours, "tantivy", peer, 1)

    measured = time_call(searching, repeat=1, warm=False).value
    for (kind, depth), rates in zip(JOBS, measured, strict=True):
        rate, best = rates.pop("ours"), max(rates, key=rates.get)
        ratio = rate / rates[best]
        yield Row(
            f"bm25 on 200,000 documents, {kind} queries, top {depth:,}",
            f"{rate:,.0f} a second",
            f"{best}, the best peer: {rates[best]:,.0f} a second ({ratio:.1f}x)",
            "2x",
            ratio >= 2,
        )

    saved = cached("search-ours", write_ours)
    one = time_command([*RANKGAUGE, "search", saved, "--query", queries("common")[0]])
    yield Row("one query on that saved index, whole process", one, "", "", None)
