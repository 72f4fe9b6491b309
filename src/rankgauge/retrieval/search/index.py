"""The inverted index."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.result import PRIVATE, Result
from rankgauge.retrieval.search.analysis import Analyser
from rankgauge.retrieval.search.lookup import Lookup

if TYPE_CHECKING:
    from scipy.sparse import csc_array


@dataclass(frozen=True, eq=False)
class Postings:
    """Term t stands in `documents[offsets[t]:offsets[t + 1]]`, ascending, `counts` times each."""

    offsets: Ints
    documents: Ints
    counts: Ints
    #: How many documents there are, those without a term included.
    size: int

    def __post_init__(self) -> None:
        # Built and memory-mapped arrays then look alike to numba, which compiles once for both.
        for array in self.offsets, self.documents, self.counts:
            array.flags.writeable = False

    @classmethod
    def of(cls, matrix: Any) -> "Postings":
        """From a sparse matrix with a row for each document and a column for each term."""
        columns = matrix.tocsc()
        columns.sort_indices()
        documents, counts = (np.asarray(a, np.int32) for a in (columns.indices, columns.data))
        return cls(columns.indptr.astype(np.int64), documents, counts, matrix.shape[0])

    @cached_property
    def frequencies(self) -> Ints:
        """For each term, how many documents hold it."""
        return np.diff(self.offsets)

    @cached_property
    def matrix(self) -> "csc_array":
        from scipy.sparse import csc_array

        arrays = self.counts, self.documents, self.offsets.astype(np.int32)
        return csc_array(arrays, shape=(self.size, len(self.frequencies)))

    def span(self, term: int) -> slice:
        return slice(self.offsets[term], self.offsets[term + 1])


@dataclass(frozen=True, eq=False)
class Bags:
    """Query q has the distinct `terms[offsets[q]:offsets[q + 1]]`, with their `weights`."""

    offsets: Ints
    terms: Ints
    weights: Any

    @classmethod
    def summing(cls, size: int, rows: Ints, terms: Ints, weights: Any = None) -> "Bags":
        """From entries in any order. The weights of a repeated term, 1 by default, add up."""
        keys, entry = np.unique(rows.astype(np.int64) << 32 | terms, return_inverse=True)
        offsets = offsets_of(np.bincount(keys >> 32, minlength=size))
        return cls(offsets, keys & 0xFFFFFFFF, np.bincount(entry, weights).astype(np.float64))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def rows(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def weighted(self, weights: Any) -> "Bags":
        return Bags(self.offsets, self.terms, weights)

    def totals(self, values: Any) -> Any:
        """For each entry, the sum of `values` over its query."""
        return np.bincount(self.rows, values, len(self))[self.rows]


@dataclass(frozen=True, eq=False, repr=False)
class Index(Result):
    """Raw term counts, which serve every model.

    Documents stand in descending order of id, so that of two with equal scores the earlier one is
    the one that trec_eval puts first. Terms stand in ascending order.
    """

    ids: pl.Series = field(metadata=PRIVATE)
    vocabulary: list[str] = field(metadata=PRIVATE)
    postings: Postings = field(metadata=PRIVATE)
    #: For each document, how many terms it has, repeats included.
    lengths: Ints = field(metadata=PRIVATE)
    analyser: Analyser = field(metadata=PRIVATE)
    notes: tuple[str, ...] = ()
    #: What the last search worked out, for the next one with the same model.
    prepared: dict[Any, Any] = field(default_factory=dict, metadata=PRIVATE)

    def __repr__(self) -> str:
        return f"<Index: {len(self.ids):,} documents, {len(self.vocabulary):,} terms>"

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": len(self.ids),
            "terms": len(self.vocabulary),
            "postings": len(self.postings.documents),
            "mean_length": float(self.lengths.mean()),
            "language": self.analyser.language,
            "stop_words": len(self.analyser.stop_words),
            "stem": self.analyser.stem,
            "notes": list(self.notes),
        }

    @property
    def counts(self) -> "csc_array":
        """The counts as a SciPy matrix, with a row for each id and a column for each term."""
        return self.postings.matrix

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.vocabulary)

    def bags(self, texts: Sequence[str]) -> Bags:
        """How often each text has each term. Terms that the index lacks are left out."""
        words = list(map(self.analyser.words, texts))
        starts, terms = self.analyser.analyse(list(chain.from_iterable(words)))
        columns = self.lookup.many(terms)
        offsets = starts[offsets_of(np.fromiter(map(len, words), np.int64, len(words)))]
        rows = np.repeat(np.arange(len(texts)), np.diff(offsets))
        return Bags.summing(len(texts), rows[columns >= 0], columns[columns >= 0])
