"""A run: the documents that a system returned for each query, with their scores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from rankgauge.core.arrays import Floats, Ints, gather_rows, offsets_of

#: From this mean length up, sorting query by query beats one sort of everything.
LONG_ROW = 32
#: In ties of up to this many, comparing all pairs beats sorting.
SMALL_TIE = 8
#: Work goes in pieces of about this many entries, which stay in the processor's cache.
PIECE_ENTRIES = 2**17


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Query q has the entries `offsets[q]:offsets[q + 1]`, best first.

    Equal scores stand in trec_eval's order: by document id, descending. `Run.build` sees to that.
    No query lists a document twice.
    """

    queries: tuple[str, ...]
    offsets: Ints
    #: For each entry, an index into `documents`.
    codes: Ints
    #: Ids as strings. An id may stand here more than once, or go unused.
    documents: pl.Series
    scores: Floats
    #: The last column of a run file.
    tag: str = "run"

    @classmethod
    def build(
        cls,
        queries: Iterable[str],
        offsets: ArrayLike,
        codes: ArrayLike,
        documents: Sequence[str] | pl.Series,
        scores: ArrayLike,
        tag: str = "run",
    ) -> Self:
        """From entries in any order within each query. Those already in order cost least."""
        run = cls(
            tuple(queries),
            np.asarray(offsets, np.int64),
            np.array(codes, np.int32),
            pl.Series("document", documents, pl.String),
            np.array(scores, np.float64),
            tag,
        )
        run.put_in_order()
        return run

    def put_in_order(self) -> None:
        """Sort in place. Only for a new run, whose arrays nothing else uses."""
        for piece in self.pieces():
            codes, scores = piece.codes, piece.scores
            follows = np.ones(len(scores) + 1, np.bool_)
            follows[piece.offsets] = False
            if ((scores[1:] > scores[:-1]) & follows[1:-1]).any():
                order = order_within(piece.offsets, -scores)
                codes[:], scores[:] = codes[order], scores[order]
            follows[1:-1] &= scores[1:] == scores[:-1]
            tied = np.flatnonzero(follows[1:] | follows[:-1])
            if len(tied):
                groups, listed = np.cumsum(~follows[tied], dtype=np.int32), codes[tied]
                codes[tied[_places_by_id(groups, self.ids(listed))]] = listed

    def piece(self, first: int, last: int) -> Self:
        """A stretch of the queries, which shares this run's memory."""
        entries = slice(self.offsets[first], self.offsets[last])
        return replace(
            self,
            queries=self.queries[first:last],
            offsets=self.offsets[first : last + 1] - entries.start,
            codes=self.codes[entries],
            scores=self.scores[entries],
        )

    def pieces(self) -> Iterator[Self]:
        return (self.piece(*span) for span in spans(self.offsets))

    def ids(self, codes: Ints) -> pl.Series:
        """The documents with these codes."""
        names, at = self.among_few(codes)
        # A file's ids lie in many blocks, and it is far quicker to pick from one.
        return names.rechunk().gather(at)

    def among_few(self, codes: Ints) -> tuple[pl.Series, Ints]:
        """These documents, perhaps among a few others, and the position of each."""
        low, high = (int(codes.min()), int(codes.max())) if len(codes) else (0, 0)
        if high - low < 4 * len(codes):
            return self.documents[low : high + 1], codes - low
        return self.documents.gather(codes), np.arange(len(codes))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Ints:
        """For each entry, the index of its query."""
        return np.repeat(np.arange(len(self.queries), dtype=np.int32), self.lengths)

    @property
    def ranks(self) -> Ints:
        """For each entry, its position in its query, from 1."""
        return np.arange(1, len(self.codes) + 1) - np.repeat(self.offsets[:-1], self.lengths)

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {query: row for row, query in enumerate(self.queries)}

    def __getitem__(self, query: str) -> dict[str, float]:
        """One query's scores by document, best first."""
        row = self.row_of[str(query)]
        entries = slice(self.offsets[row], self.offsets[row + 1])
        names = self.ids(self.codes[entries]).to_list()
        return dict(zip(names, self.scores[entries].tolist(), strict=True))

    def __repr__(self) -> str:
        return f"<Run {self.tag!r}: {len(self.codes):,} results for {len(self.queries):,} queries>"

    def to_dict(self) -> dict[str, dict[str, float]]:
        """Scores by query, then by document, best first."""
        return {query: self[query] for query in self.queries}

    def to_polars(self) -> pl.DataFrame:
        """The columns query, document, rank and score."""
        return pl.DataFrame(
            {
                "query": pl.Series(self.queries, dtype=pl.String).gather(self.rows),
                "document": self.ids(self.codes),
                "rank": self.ranks,
                "score": self.scores,
            }
        )

    def fingerprints(self) -> Ints:
        """For each entry, a hash of its query and document: a quick sieve before an exact test."""
        queries = pl.Series(self.queries, dtype=pl.String).hash(1).to_numpy()
        names, at = self.among_few(self.codes)
        return np.asarray(names.hash().to_numpy().take(at) + queries.repeat(self.lengths))

    def rows_of(self, entries: Ints) -> Ints:
        """The query of each of these entries."""
        return np.searchsorted(self.offsets, entries, "right") - 1

    def top(self, depth: int | None) -> Self:
        """The first results of each query."""
        if depth is None or self.lengths.max(initial=0) <= depth:
            return self
        kept = self.ranks <= depth
        offsets = offsets_of(np.minimum(self.lengths, depth))
        return replace(self, offsets=offsets, codes=self.codes[kept], scores=self.scores[kept])

    def select(self, queries: Sequence[str]) -> Self:
        """These queries, in this order. One that the run lacks has no results."""
        if tuple(queries) == self.queries:
            return self
        rows = np.array([self.row_of.get(query, len(self.queries)) for query in queries], np.int64)
        offsets, entries = gather_rows(np.append(self.offsets, self.offsets[-1]), rows)
        return replace(
            self,
            queries=tuple(queries),
            offsets=offsets,
            codes=self.codes[entries],
            scores=self.scores[entries],
        )


def _places_by_id(groups: Ints, ids: pl.Series) -> Ints:
    """Where each entry goes if the ids of each group are to descend. The groups ascend."""
    places = np.arange(len(ids), dtype=np.int32)
    if (groups[SMALL_TIE:] == groups[:-SMALL_TIE]).any():
        table = pl.DataFrame({"group": groups, "id": ids, "entry": places})
        order = table.sort("group", "id", descending=[False, True])["entry"].to_numpy()
        places = np.empty_like(places)
        places[order] = np.arange(len(ids))
        return places
    gap = 1
    while (together := groups[gap:] == groups[:-gap]).any():
        swapped = together & (ids[:-gap] < ids[gap:]).to_numpy()
        places[:-gap] += swapped
        places[gap:] -= swapped
        gap += 1
    return places


def order_within(offsets: Ints, keys: Floats | Ints) -> Ints:
    """The positions that sort each row by rising key."""
    rows = len(offsets) - 1
    if len(keys) < LONG_ROW * rows:
        order = np.argsort(keys)
        owners = np.repeat(np.arange(rows, dtype=np.min_scalar_type(rows)), np.diff(offsets))
        return order[np.argsort(owners[order], kind="stable")]
    order = np.empty(len(keys), np.int64)
    for start, stop in pairwise(offsets.tolist()):
        np.add(keys[start:stop].argsort(), start, out=order[start:stop])
    return order


def spans(offsets: Ints) -> Iterator[tuple[int, int]]:
    """Stretches of whole rows with about `PIECE_ENTRIES` entries each."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], PIECE_ENTRIES)).tolist()
    return pairwise(sorted({0, *cuts, len(offsets) - 1}))
