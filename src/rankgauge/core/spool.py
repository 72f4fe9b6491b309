"""Rankings that an executor holds in compact parts, on disk or on a cluster's workers."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.chunk import Chunk, concatenate
from rankgauge.core.executor import Executor
from rankgauge.core.progress import stage
from rankgauge.core.rankings import chunk_entries
from rankgauge.core.source import Source

S = TypeVar("S")


def _narrowed(values: Ints) -> Ints:
    return values.astype(np.min_scalar_type(values.max(initial=0)))


class Packed(NamedTuple):
    """A chunk in the narrowest types: two bytes an entry for up to 256 items."""

    lengths: Ints
    codes: Ints
    places: Ints
    #: None where all are 1.
    counts: Floats | None
    clusters: Ints | None

    @classmethod
    def of(cls, chunk: Chunk) -> Self:
        counts = None if (chunk.counts == 1).all() else chunk.counts
        lengths, codes, places = map(_narrowed, (chunk.lengths, chunk.codes, chunk.places))
        return cls(lengths, codes, places, counts, chunk.clusters)


@dataclass(frozen=True, eq=False)
class Codes:
    """From one part's own numbers for items and clusters to those of the whole data."""

    #: None where they are the same.
    items: Ints | None
    clusters: Ints | None
    entries: int

    def unpack(self, packed: Packed, size: int) -> Chunk:
        return Chunk(
            size,
            offsets_of(packed.lengths),
            packed.codes if self.items is None else self.items.take(packed.codes),
            packed.places,
            np.ones(len(packed.lengths)) if packed.counts is None else packed.counts,
            None if self.clusters is None else self.clusters[packed.clusters],
        )


#: The handle of a `Packed`, and how to read it.
Stored = tuple[Any, Codes]


def _summarise(
    summarise: Callable[[Chunk], S],
    size: int,
    finish: Callable[[Chunk], Chunk] | None,
    task: tuple[int, list[Stored]],
) -> S:
    index, parts = task
    chunk = concatenate([codes.unpack(handle.load(), size) for handle, codes in parts])
    return summarise(replace(finish(chunk) if finish else chunk, index=index))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spool(Source):
    executor: Executor
    parts: tuple[Stored, ...]
    #: How many items the parts are coded over.
    size: int
    #: What turns a chunk of the parts into one over `items`, where the two differ.
    finish: Callable[[Chunk], Chunk] | None = None

    def fold(self, summarise: Callable[[Chunk], S], merge: Callable[[S, S], S] = operator.add) -> S:
        task = partial(_summarise, summarise, self.size, self.finish)
        with stage("Going through the rankings"):
            return self.executor.fold(task, enumerate(self._batches()), merge)

    def _batches(self) -> Iterator[list[Stored]]:
        """Small parts join up, as chunks in memory would."""
        wanted = chunk_entries(sum(codes.entries for _, codes in self.parts), self.size)
        batch: list[Stored] = []
        entries = 0
        for handle, codes in self.parts:
            if batch and entries + codes.entries > wanted:
                yield batch
                batch, entries = [], 0
            batch.append((handle, codes))
            entries += codes.entries
        yield batch
