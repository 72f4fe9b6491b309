"""How the input was read and what the measures mean, in words that need no background."""

import os
from dataclasses import dataclass

from rankgauge.core.account import Account
from rankgauge.core.arrays import whole
from rankgauge.core.result import Result
from rankgauge.core.source import Source
from rankgauge.measures.entropy import Spread
from rankgauge.measures.quality import Quality
from rankgauge.reporting.text import amount, counted, percent

READINGS = {
    "unseen": "the ranker did not see it",
    "below": "the ranker puts it below the rest",
}
_SPREAD = {
    "pair_coverage": ("Pair coverage", "share of pairs compared at least once"),
    "evenness": ("Evenness", "100% if all pairs met equally often"),
    "degree_entropy": ("Degree entropy", "higher if items met as many rivals"),
    "edge_weight_entropy": ("Edge-weight entropy", "higher if comparisons are spread out"),
}
_AGREEMENT = {
    "kendall_tau": ("Kendall tau", "rankers: 1 alike, -1 opposite"),
    "spearman_rho": ("Spearman rho", "the same, by gaps in rank"),
}


def reading_of(unranked: str) -> str:
    return f'A left-out item is "{unranked}": {READINGS[unranked]}'


@dataclass(frozen=True)
class Input(Result):
    """What went in, and how it was read."""

    account: Account
    rankings: float
    informative_rankings: float
    items: int
    unranked: str
    assumed: bool
    #: Whether every ranking lists every item, so that the reading does not matter.
    complete: bool
    #: Whether an assumed reading gives another order than the other one would.
    reading_matters: bool

    def to_dict(self) -> dict[str, object]:
        values = super().to_dict()
        return {**values.pop("account"), **values}

    @property
    def title(self) -> str:
        """The file's name, without its folder."""
        return os.path.basename(os.path.normpath(self.account.file or "Rankings"))

    @property
    def size(self) -> str:
        return f"{counted(self.rankings, 'ranking')} of {counted(self.items, 'item')}"

    @property
    def sentences(self) -> list[str]:
        account = self.account
        layout = f", read as {account.layout}," if account.layout else ""
        aside = ", ".join(f"{n:,} {why}" for why, n in account.set_aside.items())
        rows = f"{counted(account.rows, 'row')}{layout} gave {self.size}."
        rows += f" Set aside: {aside}." if aside else " None was set aside."
        if account.repairs:
            mended = ", ".join(f"{n:,} {kind}" for kind, n in account.repairs.items())
            rows += f" Used after repair: {mended}."
        if (idle := self.rankings - self.informative_rankings) > 1e-9 * self.rankings:
            rows += (
                f" {counted(idle, 'ranking')} of a single item compare{'s' * (idle == 1)} nothing,"
                f" which leaves {amount(self.informative_rankings)}."
            )
        related = f'Rows with the same "{account.cluster}" count as related.'
        return [rows, self._reading, *[related] * bool(account.cluster), *account.notes]

    @property
    def _reading(self) -> str:
        if self.complete:
            return "No ranking leaves an item out."
        reason = (self.account.reading_reason or "given").rstrip(".")
        why = "as given" if reason == "given" else f"assumed: {reason}" if self.assumed else reason
        checked = self.assumed and self.informative_rankings and not self.reading_matters
        same = " The other reading gives the same order." if checked else ""
        return f"{reading_of(self.unranked)} ({why}).{same}"


def describe_input(data: Source, reading_matters: bool) -> Input:
    tally = data.tally
    return Input(
        account=data.account,
        rankings=whole(tally.rankings),
        informative_rankings=whole(tally.informative),
        items=tally.size,
        unranked=data.unranked,
        assumed=data.assumed,
        complete=tally.entries == tally.rows * tally.size,
        reading_matters=reading_matters,
    )


@dataclass(frozen=True)
class Measure(Result):
    key: str
    label: str
    value: float | None
    meaning: str
    #: The standard error, where the value comes from a sample.
    error: float | None = None
    #: What as many comparisons would reach if spread evenly over the pairs.
    even_design: float | None = None

    def _written(self, value: float | None) -> str:
        if value is None:
            return "-"
        if self.key in ("pair_coverage", "evenness"):
            return percent(value)
        largest = max(value, self.even_design or 0)
        return f"{value:z,.3f}" if largest < 1000 else f"{value:,.0f}"

    @property
    def shown(self) -> str:
        return self._written(self.value)

    @property
    def even(self) -> str:
        return "" if self.even_design is None else self._written(self.even_design)


def explain(quality: Quality, even: Spread | None = None) -> tuple[Measure, ...]:
    """Each measure with a line on its meaning."""
    measures = []
    for key, (label, meaning) in _SPREAD.items():
        value = getattr(quality, key)
        if key == "edge_weight_entropy" and value < 1e-9 and quality.pair_coverage == 1:
            meaning = "0 since every ranking is complete"
        # With unequal weights, the even design is only an estimate.
        measures.append(
            Measure(key, label, value, meaning, None, even and max(value, getattr(even, key)))
        )
    for key, (label, meaning) in _AGREEMENT.items():
        value, error = getattr(quality, key), getattr(quality, f"{key}_error")
        meaning = "no two rankings order the same pair" if value is None else meaning
        meaning += f" (+/-{max(error, 0.001):.3f})" if error else ""
        measures.append(Measure(key, label, value, meaning, error or None))
    return tuple(measures)
