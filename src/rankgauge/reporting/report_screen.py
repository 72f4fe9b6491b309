"""The report in a terminal, within 80 columns."""

from rankgauge.reporting import standings, text
from rankgauge.reporting.contrasts import summary
from rankgauge.reporting.forms import draw_groups, draw_measures, draw_standing
from rankgauge.reporting.report import Report
from rankgauge.reporting.terminal import ROOM, Screen, draw

COMPONENTS, FIRST_ROWS, LATER_ROWS = 3, 12, 5
METHOD_ROWS, GROUP_ROWS, SET_LINES = 4, 12, 4
INDENT = "  "
_MARKS = {
    "problem": ("!!", "red"),
    "warning": ("!", "yellow"),
    "note": ("-", "cyan"),
    "good": ("ok", "green"),
}


@draw.register
def draw_report(report: Report, screen: Screen) -> None:
    screen.heading(text.clip(text.harmless(report.input.title), ROOM))
    for sentence in report.input.sentences:
        screen.say(sentence, INDENT)
    screen.heading("Verdict")
    screen.say(report.verdict.lead, INDENT, "bold")
    screen.say(report.verdict.evidence, INDENT)
    _findings(report, screen)
    if report.verdict.leaders:
        _consensus(report, screen)
    if report.groups:
        screen.heading(f"By {report.groups.by}")
        draw_groups(report.groups, screen, GROUP_ROWS, len(INDENT))
    if report.measures and report.verdict.leaders:
        screen.heading("Measures")
        draw_measures(report.measures, screen, len(INDENT))
    if report.methods:
        _methods(report, screen)
    _next(report, screen)


def _findings(report: Report, screen: Screen) -> None:
    if report.findings:
        screen.heading("Findings")
    for finding in report.findings:
        mark, colour = _MARKS[finding.level]
        first, *rest = text.wrap(finding.message, ROOM, lead := INDENT + "   ")
        marked = INDENT + screen.styled(mark.ljust(3), colour) + first.removeprefix(lead)
        screen.lines += [marked, *rest]
        if finding.advice:
            screen.say(finding.advice, lead + "> ", "dim")


def _consensus(report: Report, screen: Screen) -> None:
    consensus = report.consensus
    screen.heading(standings.method_title(consensus))
    for standing in standings.standings(consensus, COMPONENTS, FIRST_ROWS, LATER_ROWS):
        draw_standing(standing, screen, len(INDENT), fit=True)
    screen.gap()
    key = "Items in a tier are too close to call. A likely rank holds 9 times in 10."
    told = [standings.hidden_components(consensus, COMPONENTS), key * ("top" in consensus.details)]
    screen.say(" ".join([*told, *report.remarks]), INDENT, "dim")


def _methods(report: Report, screen: Screen) -> None:
    screen.heading("Where methods disagree")
    screen.say(summary(report.methods, report.methods_left_out, report.condorcet), INDENT)
    whole = standings.method_table(report.methods)
    table = {label: cells[:METHOD_ROWS] for label, cells in whole.items()}
    if table["Method"]:
        screen.columns(table, ["Method", "Puts first", "Biggest move"], len(INDENT), fit=True)
        star = any(method.endswith("*") for method in table["Method"])
        key = "These differ most. " * (table != whole) + "Tau is 1 for the same order."
        key += " * favours much-shown items." * star
        screen.say(key, INDENT, "dim")


def _next(report: Report, screen: Screen) -> None:
    screen.heading("What to collect next")
    screen.say(report.next_step, INDENT)
    if report.next_sets:
        screen.say("The first sets to have ranked (`rankgauge plan` gives them all):", INDENT)
        last_line = len(screen.lines) + SET_LINES
        for number, items in enumerate(report.next_sets, 1):
            if len(screen.lines) < last_line:
                screen.say(text.names(items, 10), f"{INDENT}{number}. ")
