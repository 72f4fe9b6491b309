"""Simulated rankers who share one true order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rankgauge.core import executor
from rankgauge.core.account import Account
from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.chunk import Chunk
from rankgauge.core.limits import MAX_ITEMS, require_memory
from rankgauge.core.progress import stage
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item
from rankgauge.simulation.models import Model
from rankgauge.simulation.parameters import Span, checked_alpha, checked_span, checked_whole
from rankgauge.simulation.selection import Selection, rows_by_length

#: Each chunk has a random stream of its own, so this is part of what a seed means.
CHUNK_ENTRIES = 2**17


@dataclass(frozen=True)
class Design:
    """How many rankings there are, and how the items of each are selected."""

    items: int
    rankings: int
    length: Span
    alpha: float

    @classmethod
    def checked(cls, items: Any, rankings: Any, length: Any, alpha: Any) -> Self:
        """Without a length, the rankings are complete."""
        size = checked_whole("items", items, 2, MAX_ITEMS)
        return cls(
            size,
            checked_whole("rankings", rankings, 1),
            checked_span("length", size if length is None else length, 1, size),
            checked_alpha(alpha),
        )

    def require_memory(self, alternative: str) -> None:
        needed = self.rankings * (16 + 8 * self.length.most)
        require_memory(f"holding {self.rankings:,} rankings", needed, alternative)


class Population:
    """The true order is a random one, so neither codes nor the selection tell anything of it."""

    def __init__(self, model: Model, size: int, rng: np.random.Generator) -> None:
        self.size = size
        #: Item codes, best first.
        self.order = rng.permutation(size).astype(np.int32)
        #: Each item's true place, from 0.
        self.places = np.empty(size, np.int32)
        self.places[self.order] = np.arange(size)
        self._ranker = model.ranker(size, rng)

    @cached_property
    def items(self) -> tuple[Item, ...]:
        pattern = f"item%0{len(str(self.size))}d"
        return tuple(pattern % number for number in range(1, self.size + 1))

    def rank(self, sets: Ints, rng: np.random.Generator) -> Ints:
        """Each row of a matrix of distinct item codes, as one more ranker orders it."""
        complete = sets.shape[1] == self.size
        places = np.broadcast_to(self.places, sets.shape) if complete else self.places.take(sets)
        return self.order.take(self._ranker(places, rng=rng))

    def chunks(self, design: Design, seed: int) -> Iterator[Chunk]:
        """The rankings, a bounded number at a time. They do not depend on the workers."""
        selection = Selection(self.size, design.alpha)
        step = max(1, max(CHUNK_ENTRIES, self.size // 8) // design.length.most)

        def draw(start: int) -> Chunk:
            stream, count = np.random.default_rng([seed, start]), min(step, design.rankings - start)
            if design.length.least == (length := design.length.most):
                offsets: Ints = np.arange(count + 1) * length
                codes = self.rank(selection.draw(count, length, stream), stream).ravel()
                places = np.tile(np.arange(length, dtype=np.int32), count)
            else:
                offsets = offsets_of(design.length.draw(count, stream))
                codes, places = np.empty((2, offsets[-1]), np.int32)
                for _, entries in rows_by_length(offsets):
                    count_alike, length = entries.shape
                    codes[entries] = self.rank(selection.draw(count_alike, length, stream), stream)
                    places[entries] = np.arange(length)
            return Chunk(self.size, offsets, codes, places, np.ones(count))

        with stage("Simulating", design.rankings) as advance:
            for chunk in executor.current().map(draw, range(0, design.rankings, step)):
                yield chunk
                advance(len(chunk))

    def sample(self, design: Design, seed: int) -> Rankings:
        # Filling room for the longest rows spares a second copy, and the rest is never touched.
        codes, places = np.empty((2, design.rankings * design.length.most), np.int32)
        offsets, row = np.zeros(design.rankings + 1, np.int64), 0
        for chunk in self.chunks(design, seed):
            start, stop = offsets[row], offsets[row] + len(chunk.codes)
            codes[start:stop], places[start:stop] = chunk.codes, chunk.places
            offsets[row : row + len(chunk) + 1] = start + chunk.offsets
            row += len(chunk)
        used = slice(offsets[-1])
        rows = Chunk(self.size, offsets, codes[used], places[used], np.ones(row))
        return as_rankings(self.items, rows)


def as_rankings(items: tuple[Item, ...], rows: Chunk) -> Rankings:
    return Rankings(items=items, rows=rows, account=Account(len(rows), reading_reason="given"))
