"""Relevance feedback: better queries, from documents that are judged or assumed to be relevant."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rankgauge.core.arrays import Floats, offsets_of
from rankgauge.retrieval.run import Run
from rankgauge.retrieval.search.index import Bags, Index
from rankgauge.retrieval.search.models import (
    BinaryIndependence,
    Feedback,
    Model,
    bm25_idf,
    relevance_weight,
)

#: A top result counts as (its score / the best score) to this power, so where one stands out it
#: leads the expansion, and where many are level they share it.
SHARPNESS = 4
QUERIES_PER_STEP = 2000


def judged_relevant(index: Index, queries: Sequence[str], judgments: Run) -> Any:
    """A 0/1 matrix with a row for each query and a column for each document."""
    chosen = judgments.select(queries)
    names = chosen.documents.gather(chosen.codes)
    numbers = pl.int_range(len(index.ids), eager=True)
    columns = names.replace_strict(index.ids, numbers, default=-1, return_dtype=pl.Int64).to_numpy()
    kept = (columns >= 0) & (chosen.scores > 0)
    entries = np.ones(kept.sum()), (chosen.rows[kept], columns[kept])
    return sparse.csr_array(entries, shape=(len(queries), len(index.ids)))


def revised(index: Index, model: Model, queries: Bags, judged: Any, settings: Feedback) -> Bags:
    """The weighted queries after feedback. `judged` is None, or as `judged_relevant` gives it."""
    assumed = sparse.csr_array((len(queries), len(index.ids)))
    judged = assumed if judged is None else judged
    if settings.feedback_documents:
        unjudged = sparse.diags_array((np.diff(judged.indptr) == 0).astype(float))
        assumed = unjudged @ _assumed_relevant(index, model, queries, settings)
    if not isinstance(model, BinaryIndependence):
        return model.weigh(index, _expanded(index, queries, judged + assumed, settings))
    # This model has its own use for judgments, and no use for how often a query has a term.
    expanded = _expanded(index, queries.weighted(np.ones(len(queries.terms))), assumed, settings)
    return expanded.weighted(expanded.weights * _relevance_weights(index, expanded, judged))


def _narrowed(index: Index, relevant: Any) -> tuple[Any, Any]:
    """The columns of `relevant` that are in use, and the term counts of those documents."""
    used = np.unique(relevant.indices)
    return relevant[:, used], index.counts[used].tocsr()


def _assumed_relevant(index: Index, model: Model, queries: Bags, settings: Feedback) -> Any:
    hits = model.scorer(index).top(model.weigh(index, queries), settings.feedback_documents)
    best = hits.scores[np.repeat(hits.offsets[:-1], np.diff(hits.offsets))]
    trust = np.divide(hits.scores, best, np.zeros(len(best)), where=hits.scores > 0) ** SHARPNESS
    shape = len(queries), len(index.ids)
    return sparse.csr_array((trust, hits.documents, hits.offsets), shape=shape)


def _relevance_weights(index: Index, queries: Bags, judged: Any) -> Floats:
    holding: Floats = np.zeros(len(queries.terms))
    if len(holding) and judged.nnz:
        relevant, counts = _narrowed(index, judged)
        holding = (relevant @ counts.sign())[queries.rows, queries.terms]
    frequencies, totals = index.postings.frequencies[queries.terms], judged.sum(axis=1)
    return relevance_weight(frequencies, len(index.ids), holding, totals[queries.rows])


def _expanded(index: Index, queries: Bags, relevant: Any, settings: Feedback) -> Bags:
    """Each query mixed with the top of its relevant documents' centroid, as Rocchio did."""
    relevant, counts = _narrowed(index, relevant)
    vectors = counts.astype(float)
    idf = bm25_idf(index, index.postings.frequencies[vectors.indices])
    vectors.data = (1 + np.log(vectors.data)) * idf
    lengths = np.sqrt((vectors * vectors).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    terms, weights = [], []
    for first in range(0, len(queries), QUERIES_PER_STEP):
        centroids = relevant[first : first + QUERIES_PER_STEP] @ vectors
        centroids.sort_indices()
        for row in map(slice, centroids.indptr[:-1], centroids.indptr[1:]):
            best = np.argsort(-centroids.data[row], kind="stable")[: settings.feedback_terms]
            terms.append(centroids.indices[row][best])
            weights.append(centroids.data[row][best])
    offsets = offsets_of(np.array([len(row) for row in terms]))
    added = Bags(offsets, np.concatenate(terms), np.concatenate(weights))
    # The new query weighs as much as the old one, and one that gains nothing stays as it was.
    size = np.maximum(np.bincount(queries.rows, queries.weights, len(queries)), 1)
    share = settings.feedback_weight * (np.diff(offsets) > 0)
    kept = queries.weights * (1 - share)[queries.rows]
    gained = added.weights / added.totals(added.weights) * (share * size)[added.rows]
    rows, columns, values = map(
        np.concatenate, ([queries.rows, added.rows], [queries.terms, added.terms], [kept, gained])
    )
    return Bags.summing(len(queries), rows[values > 0], columns[values > 0], values[values > 0])
