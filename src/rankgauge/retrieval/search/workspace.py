"""The arrays that the kernels in `pruning` read and write."""

from typing import Any, NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints


class Collection(NamedTuple):
    documents: Ints
    counts: Ints
    saturation: float
    divisors: Floats
    #: For each common term, its largest impact and each document's count.
    peaks: Floats
    row_counts: Ints
    #: Bounds in 255ths of that impact: by document for the first few rows, by posting for the rest.
    row_bounds: Ints
    posting_bounds: Ints


class Terms(NamedTuple):
    """The terms of all queries end to end, each query's rare ones before its common ones."""

    weights: Floats
    #: Where its postings start and end, and the next one to read.
    starts: Ints
    ends: Ints
    cursors: Ints
    #: What one step of a common term's bounds adds to a score, at most.
    units: Any
    #: The row of a common term, or -1.
    rows: Ints


class Window(NamedTuple):
    """Between windows, `scores` and `flags` are all zero."""

    scores: Floats
    bounds: Any
    flags: Ints
    eight_flags: Ints
    candidates: Ints
    #: What each posting of the query's rare terms adds.
    gains: Floats

    @classmethod
    def empty(cls, width: int, postings: int) -> "Window":
        flags, listed = np.zeros(width, np.uint8), np.empty(width + 8, np.uint16)
        sums = np.zeros(width), np.zeros(width, np.float32)
        return cls(*sums, flags, flags.view(np.int64), listed, np.empty(postings))


class Pool(NamedTuple):
    """The documents that beat the threshold when they were met, and their histogram."""

    documents: Ints
    scores: Floats
    buckets: Ints
    #: How many each bucket holds, and its lowest score.
    sizes: Ints
    lows: Floats
    #: In the end, the best of them in order.
    best_documents: Ints
    best_scores: Floats

    @classmethod
    def empty(cls, size: int, most_buckets: int) -> "Pool":
        documents, buckets, best = np.empty((3, size), np.uint32)
        sizes, lows = np.zeros(most_buckets, np.uint32), np.full(most_buckets, np.inf)
        return cls(documents, np.empty(size), buckets, sizes, lows, best, np.empty(size))
