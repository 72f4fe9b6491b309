"""How well the runs support each query's fused ranking."""

import math
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.chunk import Chunk
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import Result
from rankgauge.measures.agreement import agreement

KINDS_PER_STEP = 256


@dataclass(frozen=True)
class Support(Result):
    """The quality measures of one query's runs, read as `below`, each run counting once."""

    #: The runs that have results for the query.
    rankings: int
    #: The distinct documents among them.
    items: int
    #: The chance that a result of one run is also in another. None with fewer than two runs.
    overlap: float | None
    kendall_tau: float | None
    spearman_rho: float | None
    degree_entropy: float
    edge_weight_entropy: float
    pair_coverage: float
    evenness: float


def support(data: Rankings) -> Support:
    runs, size = len(data), len(data.items)
    listings = np.bincount(data.rows.codes)
    shared = float(listings @ (listings - 1))
    overlap = shared / (len(data.rows.codes) * (runs - 1)) if runs > 1 else None
    if size < 2:
        return Support(runs, size, overlap, None, None, 0.0, 0.0, 0.0, 0.0)
    shares, pairs = np.arange(1, runs + 1) / runs, _pairs_by_weight(data.rows)[1:]
    weight_entropy, total = 0.0 - float(pairs @ (shares * np.log(shares))), float(pairs @ shares)
    evenness = min(math.exp(weight_entropy / total) * total / math.comb(size, 2), 1.0)
    tau, rho = agreement(data)[:2]
    # Some run lists each document, and so compares it with every other.
    return Support(runs, size, overlap, tau, rho, math.log(size), weight_entropy, 1.0, evenness)


def _pairs_by_weight(rows: Chunk) -> Floats:
    """How many pairs of documents exactly w runs compare, for each w.

    That depends only on which runs list the two. Few runs make few such kinds of document, so
    this takes a small table of kinds where `quality` takes a large one of documents.
    """
    runs = len(rows)
    words = np.zeros((-(-runs // 64), rows.size), np.uint64)
    for run, codes in enumerate(np.split(rows.codes, rows.offsets[1:-1])):
        words[run // 64][codes] |= np.uint64(1 << run % 64)
    kinds, sizes = np.unique(
        words[0] if len(words) == 1 else words, return_counts=True, axis=1 if runs > 64 else None
    )
    kinds = np.atleast_2d(kinds)
    pairs = -np.bincount(np.bitwise_count(kinds).sum(axis=0, dtype=np.int64), sizes, runs + 1)
    for start in range(0, len(sizes), KINDS_PER_STEP):
        some = slice(start, start + KINDS_PER_STEP)
        either = np.bitwise_count(kinds[:, some, None] | kinds[:, None]).sum(axis=0, dtype=np.int64)
        pairs += np.bincount(either.ravel(), np.outer(sizes[some], sizes).ravel(), runs + 1)
    return np.asarray(pairs / 2)
