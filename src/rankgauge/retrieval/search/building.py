"""From documents to their index."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rankgauge.core import executor
from rankgauge.core.arrays import Ints
from rankgauge.core.errors import TooLargeError
from rankgauge.core.progress import stage, tracked
from rankgauge.retrieval.search.analysis import Analyser, Numbering
from rankgauge.retrieval.search.index import Index, Postings
from rankgauge.retrieval.search.word_table import WordTable

MAX_WORDS = 500_000_000
BATCH_BYTES = 2**21
#: Python numbers this many batches in about the time that numba takes to start and compile.
BATCHES_WORTH_COMPILING = 12
WORDS_PER_STEP = 200_000


def build(records: Iterable[tuple[str, str]], analyser: Analyser) -> Index:
    """Index at least one (id, text). The ids are distinct."""
    ids: list[str] = []
    words, numbered = _number_words(_batches(records, analyser, ids))
    vocabulary, terms_of_words = _analyse(words, analyser)

    def count(batch: tuple[Ints, Ints]) -> Any:
        offsets, numbers = batch
        arrays = np.ones(len(numbers), np.int32), numbers, offsets.astype(np.int32)
        return sparse.csr_array(arrays, shape=(len(offsets) - 1, len(words))) @ terms_of_words

    batches = (numbered.pop(0) for _ in range(len(numbered)))
    parts = tracked(executor.current().map(count, batches), "Counting terms", len(numbered))
    counts = sparse.vstack(list(parts), format="csr")
    names = pl.Series("document", ids, pl.String)
    order = names.arg_sort(descending=True).to_numpy()
    counts = counts[order]
    lengths = counts @ np.ones(len(vocabulary), np.int32)
    return Index(names.gather(order), vocabulary, Postings.of(counts), lengths, analyser)


def _batches(
    records: Iterable[tuple[str, str]], analyser: Analyser, ids: list[str]
) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    with stage("Reading documents") as advance:
        for name, text in records:
            if size >= BATCH_BYTES:
                yield batch
                advance(len(batch))
                batch, size = [], 0
            ids.append(name)
            batch.append(analyser.encode(text))
            size += len(text) + 1
    yield batch


def _number_words(batches: Iterator[list[bytes]]) -> tuple[list[bytes], list[tuple[Ints, Ints]]]:
    head, size = [], 0
    for batch in batches:
        head.append(batch)
        size += sum(map(len, batch))
        if size > BATCHES_WORTH_COMPILING * BATCH_BYTES:
            break
    else:
        numbering = Numbering()
        numbered = [numbering.number(batch) for batch in head]
        return list(numbering), numbered
    table, numbered, total = WordTable(), [], 0
    for part in executor.current().map(table.number, chain(head, batches)):
        numbered.append(part)
        total += len(part[1])
        if total > MAX_WORDS:
            raise TooLargeError(
                f"the documents hold more than {MAX_WORDS:,} words", "Index them in parts."
            )
    return table.words, numbered


def _analyse(words: list[bytes], analyser: Analyser) -> tuple[list[str], Any]:
    """The sorted terms, and the matrix of how often each word stands for each of them."""
    terms: list[str] = []
    offsets: list[Ints] = [np.zeros(1, np.int64)]
    for first in range(0, len(words), WORDS_PER_STEP):
        starts, found = analyser.analyse(words[first : first + WORDS_PER_STEP])
        offsets.append(starts[1:] + len(terms))
        terms += found
    listed = pl.Series(terms, dtype=pl.String)
    order = listed.arg_sort().to_numpy()
    runs = listed.gather(order).rle_id().to_numpy()
    columns = np.empty(len(terms), np.int32)
    columns[order] = runs
    vocabulary = listed.gather(order[np.diff(runs, prepend=-1) > 0]).to_list()
    arrays = np.ones(len(terms), np.int32), columns, np.concatenate(offsets).astype(np.int32)
    return vocabulary, sparse.csr_array(arrays, shape=(len(words), len(vocabulary)))
