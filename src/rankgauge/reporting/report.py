"""All four answers about one data set. The terminal, the page and the JSON only present this."""

import html
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rankgauge.certainty.groups import Grouped
from rankgauge.certainty.outlook import Outlook
from rankgauge.certainty.readings import OtherReading
from rankgauge.core.account import Account
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, protect_inputs, replacing
from rankgauge.core.progress import stage
from rankgauge.core.result import PRIVATE, Result
from rankgauge.core.source import Item
from rankgauge.measures.quality import Quality
from rankgauge.methods.consensus import Consensus
from rankgauge.methods.majority import CondorcetOutcome
from rankgauge.reporting.contrasts import Margins, Opinion
from rankgauge.reporting.coverage import Coverage
from rankgauge.reporting.explanations import Input, Measure
from rankgauge.reporting.findings import Finding
from rankgauge.reporting.text import harmless
from rankgauge.reporting.verdict import Verdict

if TYPE_CHECKING:
    import altair

POPULATION = (
    "Chances and intervals describe the population that the rankers were sampled from, "
    "and do not apply to the count of a full election."
)


@dataclass(frozen=True, repr=False)
class Report(Result):
    input: Input
    verdict: Verdict
    findings: tuple[Finding, ...]
    consensus: Consensus
    #: None where the rankings hold too many pairs to count.
    quality: Quality | None
    measures: tuple[Measure, ...]
    coverage: Coverage
    head_to_head: Margins
    condorcet: CondorcetOutcome
    #: What each other method makes of the data, and why any was left out.
    methods: Mapping[str, Opinion]
    methods_left_out: Mapping[str, str]
    outlook: Outlook
    #: The results of each group, where `by` was given.
    groups: Grouped | None
    version: str
    seed: int
    #: What gives this report again.
    command: str
    #: The files that were read, which are never written over.
    inputs: tuple[str, ...] = field(default=(), metadata=PRIVATE)

    @property
    def other_reading(self) -> OtherReading | None:
        return self.consensus.details.get("other_reading")

    @property
    def account(self) -> Account:
        return self.input.account

    @property
    def next_step(self) -> str:
        """How much more to collect, if any."""
        outlook = self.outlook
        if outlook.planned_needed == 0:
            return outlook.message
        optional = ["More data is optional."] * (not self.verdict.more_data_needed)
        return " ".join([*optional, outlook.message, *outlook.notes])

    @property
    def next_sets(self) -> tuple[tuple[Item, ...], ...]:
        return () if self.outlook.planned_needed == 0 else self.outlook.sets

    @property
    def remarks(self) -> list[str]:
        """What to keep in mind when reading the consensus, beyond the findings."""
        told = self.other_reading and self.other_reading.sentence
        return [*(note for note in self.consensus.notes if note != told), POPULATION]

    @property
    def chart_names(self) -> tuple[str, ...]:
        """The charts that there are for this data."""
        from rankgauge.reporting.charts import chart_specs

        return tuple(chart_specs(self))

    def table(self) -> dict[str, list[Any]]:
        return self.consensus.table()

    def chart(self, name: str) -> "altair.TopLevelMixin":
        """One of `chart_names`, as an Altair chart."""
        import altair

        from rankgauge.reporting.charts import chart_spec

        return altair.LayerChart.from_dict(chart_spec(self, name))

    def save_chart(self, name: str, path: PathLike) -> None:
        """Write one of `chart_names` as .svg, .png or .html."""
        from rankgauge.reporting.charts import chart_spec
        from rankgauge.reporting.style import save_chart

        save_chart(chart_spec(self, name), path, [*self.inputs, self.account.file])

    def to_html(self) -> str:
        """One page that works offline."""
        from rankgauge.reporting.page import page

        return page(self)

    def save(self, path: PathLike) -> None:
        """Write the page, or the JSON."""
        check_output(path, [*self.inputs, self.account.file])
        if Path(path).suffix.lower() == ".json":
            written = json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n"
        else:
            with stage("Drawing the page"):
                written = self.to_html()
        with replacing(path) as scratch:
            scratch.write_text(written, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Report on {self.input.size}: {harmless(self.verdict.text)}>"

    def __str__(self) -> str:
        from rankgauge.reporting.report_screen import draw_report
        from rankgauge.reporting.terminal import Screen

        draw_report(self, screen := Screen())
        return str(screen)

    def _repr_html_(self) -> str:
        sentences = [self.verdict.text, *(f"{f.message} {f.advice}" for f in self.findings)]
        lead, *rest = (html.escape(harmless(sentence)) for sentence in sentences)
        listed = "".join(f"<li>{sentence}</li>" for sentence in rest)
        told = f'<div class="tex2jax_ignore"><p><b>{lead}</b></p><ul>{listed}</ul></div>'
        return told + super()._repr_html_()


def check_output(path: PathLike, inputs: Iterable[object]) -> None:
    """Refuse an output that a report cannot be written to, which is best known before the work."""
    protect_inputs(path, inputs)
    if Path(path).suffix.lower() not in (".html", ".htm", ".json"):
        raise InputError(
            "a report is written as .html or .json",
            "For the ranking as a table, use: rankgauge aggregate FILE -o ranking.csv",
            path,
        )
    if not Path(path).parent.is_dir():
        raise InputError("its folder does not exist", "Make the folder, or choose another.", path)
