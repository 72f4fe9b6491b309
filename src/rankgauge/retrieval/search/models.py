"""The ranked models, as one formula with different ingredients.

A document's score is the sum, over the query's terms that it holds, of

    weight of the term  x  count / (saturation x count + divisor of the document).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.retrieval.search.index import Bags, Index
from rankgauge.retrieval.search.scoring import Scorer

POSTINGS_PER_STEP = 2**20


@dataclass(frozen=True)
class Model(ABC):
    def scorer(self, index: Index) -> Scorer:
        """Kept with the index, until another model takes its place."""
        if (scorer := index.prepared.get(self)) is None:
            scorer = Scorer(index.postings, *self.shape(index))
            index.prepared.clear()
            index.prepared[self] = scorer
        return scorer

    @abstractmethod
    def shape(self, index: Index) -> tuple[float, Floats]:
        """The saturation, and each document's divisor."""

    @abstractmethod
    def weigh(self, index: Index, queries: Bags) -> Bags:
        """From how often a query has each term to that term's weight."""


@dataclass(frozen=True)
class BM25(Model):
    """idf x count (k1 + 1) / (count + k1 (1 - b + b x length / mean length))."""

    k1: float = 1.2
    b: float = 0.75

    def shape(self, index: Index) -> tuple[float, Floats]:
        relative = index.lengths / (index.lengths.mean() or 1)
        return 1.0, self.k1 * (1 - self.b + self.b * relative)

    def weigh(self, index: Index, queries: Bags) -> Bags:
        idf = bm25_idf(index, index.postings.frequencies[queries.terms])
        return queries.weighted(queries.weights * idf * (self.k1 + 1))


@dataclass(frozen=True)
class TfIdf(Model):
    """The cosine between vectors of count x idf, with idf = 1 + ln((1 + N) / (1 + n))."""

    def shape(self, index: Index) -> tuple[float, Floats]:
        postings = index.postings
        idf = smooth_idf(index, postings.frequencies)
        squares = np.zeros(postings.size)
        steps = np.arange(0, len(postings.documents), POSTINGS_PER_STEP)
        firsts = np.unique([*np.searchsorted(postings.offsets, steps), len(idf)])
        for terms in map(slice, firsts[:-1], firsts[1:]):
            span = slice(postings.offsets[terms.start], postings.offsets[terms.stop])
            values = np.repeat(idf[terms], postings.frequencies[terms]) * postings.counts[span]
            np.add.at(squares, postings.documents[span], values * values)
        return 0.0, np.sqrt(squares)

    def weigh(self, index: Index, queries: Bags) -> Bags:
        idf = smooth_idf(index, index.postings.frequencies[queries.terms])
        vector = queries.weights * idf
        return queries.weighted(vector / np.sqrt(queries.totals(vector**2)) * idf)


@dataclass(frozen=True)
class BinaryIndependence(Model):
    """The sum of the Robertson-Sparck Jones weights of the terms that match."""

    def shape(self, index: Index) -> tuple[float, Floats]:
        return 1.0, np.zeros(len(index.ids))

    def weigh(self, index: Index, queries: Bags) -> Bags:
        holding = index.postings.frequencies[queries.terms]
        return queries.weighted(relevance_weight(holding, len(index.ids)))


@dataclass(frozen=True)
class Feedback:
    #: How many top results stand in for the judgments that a query lacks.
    feedback_documents: int = 20
    #: How many terms are taken from the relevant documents.
    feedback_terms: int = 40
    #: Their share of the new query.
    feedback_weight: float = 0.5


def bm25_idf(index: Index, holding: Ints) -> Floats:
    return np.log1p((len(index.ids) - holding + 0.5) / (holding + 0.5))


def smooth_idf(index: Index, holding: Ints) -> Floats:
    return 1 + np.log((1 + len(index.ids)) / (1 + holding))


def relevance_weight(
    n: Ints, documents: int, r: Floats | int = 0, relevant: Floats | int = 0
) -> Floats:
    """Robertson and Sparck Jones's weight of a term in n documents, r of them relevant."""
    odds = (r + 0.5) * (documents - n - relevant + r + 0.5)
    return np.log(odds / ((relevant - r + 0.5) * (n - r + 0.5)))
