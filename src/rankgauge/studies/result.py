"""What a study found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rankgauge.core.result import PRIVATE, Result
from rankgauge.reporting import terminal, text

#: Of the stored table, and of the record from which a study resumes.
FORMAT_VERSION = 1


class Row(NamedTuple):
    """One figure of one cell."""

    experiment: str
    #: The generator, or the real data.
    source: str
    items: int
    rankings: int
    min_length: int | None
    length: int | None
    alpha: float | None
    #: Theta, ratio or beta.
    noise: float | None
    #: None for a measure of the data itself.
    method: str | None
    measure: str
    mean: float | None
    standard_error: float | None
    #: The trials in which the figure was defined.
    trials: int


def where(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    return [row for row in rows if all(getattr(row, k) == v for k, v in wanted.items())]


def grouped(rows: Iterable[Row], *columns: str) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(getattr(row, name) for name in columns), []).append(row)
    return groups


def by_column(rows: Sequence[Row]) -> dict[str, list[Any]]:
    return {name: [row[index] for row in rows] for index, name in enumerate(Row._fields)}


@dataclass(frozen=True)
class Claim(Result):
    #: Where the paper makes it.
    source: str
    statement: str
    #: None where the data to test it was not given.
    held: bool | None
    evidence: str

    @property
    def verdict(self) -> str:
        return {True: "held", False: "not held", None: "not tested"}[self.held]


@dataclass(frozen=True)
class Study(Result):
    name: str
    trials: int
    seed: int
    rows: tuple[Row, ...] = field(metadata=PRIVATE, repr=False)
    claims: tuple[Claim, ...] = ()
    #: What our own experiments show, in words.
    findings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    notes: tuple[str, ...] = field(default=(), metadata=PRIVATE, compare=False)
    format_version: int = FORMAT_VERSION

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "results": [row._asdict() for row in self.rows]}

    def table(self) -> dict[str, list[Any]]:
        return by_column(self.rows)


@terminal.draw.register
def _draw(study: Study, screen: terminal.Screen) -> None:
    if study.claims:
        screen.heading(f"The paper's claims, over {study.trials:,} trials")
        for claim in study.claims:
            lead = f"{claim.verdict:<12}"
            screen.say(
                f"{claim.statement} ({claim.source})", lead, None if claim.held else "yellow"
            )
            screen.say(claim.evidence, " " * len(lead), "dim")
        screen.heading("Our own experiments")
        for finding in study.findings:
            screen.say(finding, "- ")
    else:
        table = study.table()
        del table["experiment"]
        if table["min_length"] == table["length"]:
            del table["min_length"]
        same = {k: v[0] for k, v in table.items() if len(set(v)) == 1 and k != "mean"}
        screen.figures({key: value for key, value in same.items() if value is not None})
        screen.gap()
        # The means differ too much in size for the decimals to follow from the largest.
        table["mean"] = [text.cell(mean, 4) for mean in table["mean"]]
        cells = {key: text.cells(values) for key, values in table.items() if key not in same}
        screen.columns(cells, left=("source", "method", "measure"))
    if study.files:
        screen.heading("Files")
        screen.lines += map(text.harmless, study.files)
