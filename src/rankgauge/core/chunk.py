"""Some rankings as flat arrays: the unit of work."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, gather_rows, offsets_of


@dataclass(frozen=True, eq=False)
class Chunk:
    """Row r lists `codes[offsets[r]:offsets[r + 1]]`, best first.

    No row is empty or repeats an item, and every count is positive. The arrays are read-only.
    """

    #: The number of items in the whole data set.
    size: int
    #: int64, starting at 0.
    offsets: Ints
    #: int32, an item's index.
    codes: Ints
    #: int32, how many items of the row are strictly ahead. Tied items have equal places.
    places: Ints
    #: float64, how many rankers gave each row.
    counts: Floats
    #: int32, equal for related rows.
    clusters: Ints | None = None
    #: Which chunk of the data set this is, so that it can have a random stream of its own.
    index: int = 0

    def __post_init__(self) -> None:
        # Kernels compile once for each combination of types and flags, so there is just one.
        types = {"offsets": "i8", "codes": "i4", "places": "i4", "counts": "f8", "clusters": "i4"}
        for name, dtype in types.items():
            if (values := getattr(self, name)) is not None:
                frozen = np.ascontiguousarray(values, dtype).view()
                frozen.flags.writeable = False
                object.__setattr__(self, name, frozen)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), tuple(vars(self).values())

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def arrays(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Offsets, codes, places and counts: the first arguments of most kernels."""
        return self.offsets, self.codes, self.places, self.counts

    def take(self, rows: Ints | Bools) -> Self:
        """The chosen rows, by index or by mask."""
        chosen = np.arange(len(self))[rows]
        offsets, entries = gather_rows(self.offsets, chosen)
        return replace(
            self,
            offsets=offsets,
            codes=self.codes[entries],
            places=self.places[entries],
            counts=self.counts[chosen],
            clusters=None if self.clusters is None else self.clusters[chosen],
        )

    def split(self, entries: int) -> list[Self]:
        """Even pieces of at most about this many entries, which share this chunk's memory."""
        pieces = -(-len(self.codes) // entries)
        if pieces <= 1:
            return [self]
        marks = np.arange(pieces + 1) * len(self.codes) // pieces
        cuts = np.unique(np.searchsorted(self.offsets, marks))
        return [self._slice(*rows, index) for index, rows in enumerate(pairwise(cuts))]

    def _slice(self, start: int, stop: int, index: int) -> Self:
        first, last = self.offsets[start], self.offsets[stop]
        return type(self)(
            self.size,
            self.offsets[start : stop + 1] - first,
            self.codes[first:last],
            self.places[first:last],
            self.counts[start:stop],
            None if self.clusters is None else self.clusters[start:stop],
            index,
        )


def concatenate(chunks: list[Chunk]) -> Chunk:
    """One chunk with the rows of several, which code their items alike."""
    if len(chunks) == 1:
        return chunks[0]
    clusters = [chunk.clusters for chunk in chunks if chunk.clusters is not None]
    return Chunk(
        max(chunk.size for chunk in chunks),
        offsets_of(np.concatenate([chunk.lengths for chunk in chunks])),
        np.concatenate([chunk.codes for chunk in chunks]),
        np.concatenate([chunk.places for chunk in chunks]),
        np.concatenate([chunk.counts for chunk in chunks]),
        np.concatenate(clusters) if clusters else None,
    )
