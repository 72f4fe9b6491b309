"""What a search returns."""

from dataclasses import dataclass, field
from typing import Any

from rankgauge.core.result import PRIVATE, Result
from rankgauge.retrieval.run import Run


@dataclass(frozen=True, eq=False)
class Search(Result):
    """Each query's documents, best first. `evaluate` and `fuse` take this as a run."""

    model: str
    #: How many documents were searched, for how many queries, with how many results in all.
    documents: int
    queries: int
    results: int
    #: The most results that a query may have, or None if all its matches are there.
    depth: int | None
    run: Run = field(metadata=PRIVATE)
    #: The settings of the model and of feedback.
    details: dict[str, Any]
    notes: tuple[str, ...]

    def __getitem__(self, query: str | int) -> dict[str, float]:
        """One query's scores by document, best first."""
        return self.run[str(query)]

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "run": self.run.to_dict()}

    def table(self) -> dict[str, list[Any]]:
        return self.run.to_polars().to_dict(as_series=False)
