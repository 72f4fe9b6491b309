"""What link analysis returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from rankgauge.core.result import PRIVATE, Result, plain
from rankgauge.methods.consensus import Ranking
from rankgauge.methods.method import Scores
from rankgauge.retrieval.run import Run


@dataclass(frozen=True, eq=False)
class _Analysis(Result):
    method: str
    pages: int
    #: Distinct pairs of a source and a target.
    links: int
    converged: bool
    iterations: int
    #: How far the last iteration moved the scores, in sum.
    change: float
    notes: tuple[str, ...]
    details: Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Links(_Analysis):
    names: pl.Series = field(metadata=PRIVATE, repr=False)
    #: `scores.values` is in the order of `names`, which for a matrix is that of its rows.
    scores: Scores = field(metadata=PRIVATE, repr=False)

    @cached_property
    def ranking(self) -> Ranking:
        """Best first. All scores are on one scale, so all pages are in component 1."""
        return Ranking(self.names.to_list(), self.scores, np.ones(self.pages, np.int64))

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "ranking": self.ranking.to_list()}

    def table(self) -> dict[str, list[Any]]:
        return {key: values for key, values in self.ranking.table().items() if key != "component"}


@dataclass(frozen=True, eq=False)
class LinkedRun(_Analysis):
    queries: int
    run: Run = field(metadata=PRIVATE)
    #: Where the run was written. Without such a file, `to_dict()` holds the run itself.
    output: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | ({} if self.output else {"run": plain(self.run.to_dict())})
