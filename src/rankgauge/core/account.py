"""What became of every row of the input."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from rankgauge.core.result import Result


@dataclass(frozen=True)
class Account(Result):
    """Rows in = rows used + rows set aside, by reason."""

    rows_used: int = 0
    #: Whole rows that gave no ranking, by reason.
    set_aside: Mapping[str, int] = field(default_factory=dict)
    #: Rows that were used after a repair, such as dropping a repeated item, by kind.
    repairs: Mapping[str, int] = field(default_factory=dict)
    file: str | None = None
    layout: str | None = None
    #: Why left-out items are read as they are.
    reading_reason: str | None = None
    #: The column that says which rows are related.
    cluster: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return self.rows_used + sum(self.set_aside.values())

    def __add__(self, other: Self) -> Self:
        """The account of two parts of one input."""
        return replace(
            self,
            rows_used=self.rows_used + other.rows_used,
            set_aside=dict(Counter(self.set_aside) + Counter(other.set_aside)),
            repairs=dict(Counter(self.repairs) + Counter(other.repairs)),
            notes=tuple(dict.fromkeys(self.notes + other.notes)),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, **super().to_dict()}
