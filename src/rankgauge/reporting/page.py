"""The report as one page that works offline."""

from typing import Any

import jinja2
from markupsafe import Markup

from rankgauge.reporting import standings, text
from rankgauge.reporting.charts import chart_specs
from rankgauge.reporting.contrasts import summary
from rankgauge.reporting.explanations import READINGS
from rankgauge.reporting.report import Report
from rankgauge.reporting.style import chart_library, script_json

COMPONENTS, FIRST_ROWS, LATER_ROWS, GROUP_ROWS = 8, 400, 40, 50
#: A longer table opens with this many rows, and a switch for the rest.
OPEN_ROWS = 20


def _printable(value: Any) -> Any:
    """Escaping keeps text from the browser. This keeps it from reordering the text around it."""
    return text.harmless(value) if type(value) is str else value


def page(report: Report) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rankgauge.reporting"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    charts = chart_specs(report)
    # The page draws the consensus as a table.
    charts.pop("consensus", None)
    consensus, groups = report.consensus, report.groups
    return environment.get_template("page.html").render(
        report=report,
        title=text.clip(report.input.title, 80),
        command=report.command + " -o report.html" * report.command.startswith("rankgauge "),
        tables=list(standings.standings(consensus, COMPONENTS, FIRST_ROWS, LATER_ROWS)),
        hidden_groups=standings.hidden_components(consensus, COMPONENTS),
        method_title=standings.method_title(consensus),
        method_summary=report.methods
        and summary(report.methods, report.methods_left_out, report.condorcet),
        method_table=standings.method_table(report.methods),
        groups_sentence=groups and standings.groups_sentence(groups, GROUP_ROWS),
        group_table=groups and standings.group_table(groups, GROUP_ROWS),
        open_rows=OPEN_ROWS,
        readings=READINGS,
        text=text,
        charts=charts,
        chart_data=Markup(script_json(charts)),
        library=Markup(chart_library() if charts else ""),
    )
