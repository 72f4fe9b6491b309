"""Simulated rankings with their truth."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from rankgauge.core.arrays import Seed
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import PRIVATE, Result
from rankgauge.core.source import Item
from rankgauge.simulation.parameters import random_stream
from rankgauge.simulation.population import Design, Population
from rankgauge.simulation.selection import rows_by_length


@dataclass(frozen=True, eq=False)
class Simulation(Result):
    """The parameters, and the files if any were written, read as further attributes."""

    model: str
    #: The items, best first.
    truth: list[Item] = field(repr=False)
    population: Population = field(metadata=PRIVATE, repr=False)
    design: Design = field(metadata=PRIVATE, repr=False)
    chunk_seed: int = field(metadata=PRIVATE, repr=False)
    details: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def rankings(self) -> Rankings:
        """Rankings that went to a file are not held, but drawn again, the same, if asked for."""
        self.design.require_memory("Write them to a file, which is done in chunks.")
        return self.population.sample(self.design, self.chunk_seed)

    def rank(self, sets: Iterable[Iterable[Item]], *, rng: Seed = None) -> Rankings:
        """A new ranking of each set of items, from the same truth and with the same noise."""
        items, stream = self.population.items, random_stream(rng)
        shown = Rankings.from_lists([sorted(some, key=str) for some in sets], items=items).rows
        codes = np.empty_like(shown.codes)
        for _, entries in rows_by_length(shown.offsets):
            codes[entries] = self.population.rank(shown.codes[entries], stream)
        return Rankings.from_entries(items, shown.offsets, codes)

    def table(self) -> dict[str, list[Any]]:
        return {"item": list(self.truth), "rank": list(range(1, len(self.truth) + 1))}
