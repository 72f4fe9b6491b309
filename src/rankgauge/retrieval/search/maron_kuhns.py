"""Maron and Kuhns's probabilistic indexing: a document is described by the searches it answered."""

from collections.abc import Mapping, Sequence

import numpy as np

from rankgauge.core.errors import InputError
from rankgauge.retrieval.run import Run
from rankgauge.retrieval.search.building import build
from rankgauge.retrieval.search.feedback import judged_relevant
from rankgauge.retrieval.search.index import Index, Postings
from rankgauge.retrieval.search.scoring import Hits, Scorer


def maron_kuhns(
    index: Index, texts: Sequence[str], past: Mapping[str, str], judgments: Run, depth: int
) -> Hits:
    """The mean over a query's distinct terms of: past searches with the term in which the document
    was judged relevant / past searches with the term."""
    history = build(past.items(), index.analyser)
    relevant = judged_relevant(index, history.ids.to_list(), judgments)
    if not relevant.nnz:
        raise InputError(
            "no judgment calls one of these documents relevant to one of the past queries",
            "Check that the judgments use the same ids.",
        )
    successes = Postings.of(relevant.T @ history.counts.sign())
    queries = history.bags(texts)
    sizes = np.array([len(set(index.analyser.terms(text))) for text in texts])
    weights = 1 / (history.postings.frequencies[queries.terms] * sizes[queries.rows])
    return Scorer(successes, 0.0, np.ones(successes.size)).top(queries.weighted(weights), depth)
