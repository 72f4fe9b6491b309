"""The report's charts, by name."""

from itertools import permutations
from typing import TYPE_CHECKING

from rankgauge.certainty.outlook import Outlook
from rankgauge.core.errors import unknown_name
from rankgauge.reporting import coverage_charts
from rankgauge.reporting.chart_parts import (
    LEGEND,
    Spec,
    chart,
    hover_name,
    labelled,
    layer,
    number,
    tooltip,
)
from rankgauge.reporting.contrasts import Margins
from rankgauge.reporting.standings import standings
from rankgauge.reporting.style import BLUE, INK, MUTED, ORANGE, THEME
from rankgauge.reporting.text import amount, percent

if TYPE_CHECKING:
    from rankgauge.reporting.report import Report

CONSENSUS_ROWS = 32
_OPPOSED = ["#e9a63a", "#f7f7f7", BLUE]


def chart_specs(report: "Report") -> dict[str, Spec]:
    """The charts that there is something to draw in."""
    if not report.verdict.leaders:
        return {}
    specs = {
        "consensus": _consensus(report),
        "coverage": coverage_charts.pair_map(report.coverage),
        "exposure": coverage_charts.exposure(report.coverage),
        "network": coverage_charts.network(report.coverage),
        "head_to_head": _head_to_head(report.head_to_head),
        "methods": _methods(report),
        "outlook": _outlook(report.outlook),
    }
    return {name: spec | {"config": THEME} for name, spec in specs.items() if spec}


def chart_spec(report: "Report", name: str) -> Spec:
    specs = chart_specs(report)
    if name not in specs:
        raise unknown_name("chart", name, specs)
    return specs[name]


def _consensus(report: "Report") -> Spec:
    standing = next(standings(report.consensus, 1, CONSENSUS_ROWS, 0))
    table, texts = standing.table, standing.columns(brief=True)
    ranks = table["rank"]
    rows = [
        {
            "at": at,
            "rank": rank,
            "low": table.get("rank_low", ranks)[at],
            "high": table.get("rank_high", ranks)[at],
        }
        | {label: column[at] for label, column in texts.items()}
        for at, rank in enumerate(ranks)
    ]
    scale = {"domainMin": 1, "nice": False, "padding": 10}
    across = {"scale": scale, "axis": {"tickMinStep": 1, "format": "d"}}
    shared = {"y": labelled("at", "Item"), "tooltip": tooltip(*texts)}
    band = {"type": "rule", "color": BLUE, "opacity": 0.3, "strokeWidth": 8, "strokeCap": "round"}
    layers = [
        layer(band, x=number("low", "Rank", **across), x2={"field": "high"}, **shared),
        layer(
            {"type": "circle", "size": 70, "opacity": 1},
            x=number("rank", "Rank", **across),
            **shared,
        ),
    ]
    caption = "A dot is the item's rank."
    caption += " The true rank is on its bar 9 times in 10." * ("tier" in table)
    caption += f" {standing.title}." * bool(standing.title)
    return chart("The consensus", caption, rows, layers, 20 * len(rows) + 10, table["item"])


def _head_to_head(margins: Margins) -> Spec:
    labels, rows = [hover_name(item) for item in margins.items], []
    for y, x in permutations(range(len(labels)), 2):
        won, lost = margins.wins[y][x], margins.wins[x][y]
        share = won / (won + lost) if won + lost else None
        record = "no wins either way" if share is None else f"{amount(won)} to {amount(lost)}"
        text = "-" if share is None else percent(share).strip("%")
        rows.append(
            {
                "y": y,
                "x": x,
                "share": share,
                "text": text,
                "Item": labels[y],
                "Against": labels[x],
                "Wins": record,
            }
        )
    place = {
        "x": labelled("x", "Against", labelAngle=-45, labelOverlap=False),
        "y": labelled("y", "Item"),
        "tooltip": tooltip("Item", "Against", "Wins"),
    }
    scale = {"domain": [0, 0.5, 1], "range": _OPPOSED, "interpolate": "lab"}
    colour = number("share", "Share of meetings won", scale=scale, legend=LEGEND | {"format": "%"})
    ink = {"condition": {"test": "datum.share > 0.85", "value": "white"}, "value": INK}
    layers = [
        layer({"type": "rect", "stroke": "white"}, "isValid(datum.share)", color=colour, **place),
        layer(
            {"type": "text", "fontSize": {"expr": "narrow ? 9 : 11"}},
            text={"field": "text"},
            color=ink,
            **place,
        ),
    ]
    caption = (
        "The percentage of their meetings that the row won against the column, ties aside. "
        "Orange above the diagonal is a result against the consensus."
    )
    return chart("Head to head at the top", caption, rows, layers, 28 * len(labels) + 20, labels)


def _methods(report: "Report") -> Spec | None:
    if not report.methods:
        return None
    items = [hover_name(item) for item in report.head_to_head.items]
    ours = report.consensus.ranking.table(slice(len(items)))["rank"]
    views = {"this consensus": ours} | {key: view.ranks for key, view in report.methods.items()}
    rows = [
        {
            "x": x,
            "y": len(items) + y,
            "gain": ours[x] - rank,
            "Method": method,
            "Item": items[x],
            "Rank": rank,
        }
        for y, (method, ranks) in enumerate(views.items())
        for x, rank in enumerate(ranks)
    ]
    place = {
        "x": labelled("x", "Item", labelAngle=-45, labelOverlap=False),
        "y": labelled("y", "Method"),
        "tooltip": tooltip("Method", "Item", "Rank"),
    }
    scale = {"domain": [-5, 0, 5], "range": _OPPOSED, "interpolate": "lab", "clamp": True}
    colour = number("gain", "Places above the consensus", scale=scale, legend=LEGEND)
    ink = {"condition": {"test": "datum.gain > 3", "value": "white"}, "value": INK}
    layers = [
        layer({"type": "rect", "stroke": "white"}, color=colour, **place),
        layer(
            {"type": "text", "fontSize": {"expr": "narrow ? 9 : 11"}},
            text={"field": "Rank"},
            color=ink,
            **place,
        ),
    ]
    caption = "The rank that each method gives to the leading items. Colour marks a disagreement."
    return chart("Rank by method", caption, rows, layers, 22 * len(views), [*items, *views])


def _outlook(outlook: Outlook) -> Spec | None:
    if len(outlook.added) < 2:
        return None
    curves = {"Planned": outlook.planned, "More of the same": outlook.same}
    if outlook.planned == outlook.same:
        del curves["Planned"]
    rows = [
        {
            "added": added,
            "tau": tau,
            "Rankings": kind,
            "Added": f"{added:,}",
            "Expected tau": f"{tau:.3f}",
        }
        for kind, taus in curves.items()
        for added, tau in zip(outlook.added, taus, strict=True)
    ]
    kind = {"field": "Rankings", "type": "nominal", "title": None}
    accuracy = {
        "title": "Expected tau (1 is perfect)",
        "scale": {"zero": False},
        "axis": {"tickCount": 5},
    }
    place = {
        "x": number(
            "added",
            "Rankings added",
            scale={"nice": False},
            axis={"tickCount": 5, "tickMinStep": 1},
        ),
        "y": {"field": "tau", "type": "quantitative", **accuracy},
        "color": kind
        | {
            "scale": {"domain": list(curves), "range": [BLUE, ORANGE]},
            "legend": {"orient": "top", "symbolType": "stroke"},
        },
    }
    target = {"y": {"datum": outlook.target_tau}}
    once = {"transform": [{"aggregate": [{"op": "count", "as": "points"}]}]}
    label = {"type": "text", "text": f"target {outlook.target_tau:g}", "color": MUTED}
    layers = [
        layer({"type": "line", "strokeWidth": 2.5}, **place),
        layer(
            {"type": "circle", "size": 22, "opacity": 1},
            **place,
            tooltip=tooltip("Rankings", "Added", "Expected tau"),
        ),
        layer({"type": "rule", "color": MUTED, "strokeDash": [4, 4]}, **target) | once,
        layer(label | {"align": "left", "x": 4, "dy": -8}, **target) | once,
    ]
    caption = "How close the consensus should come to the true order as rankings are added."
    caption += " Planned ones go where the order is least sure." * ("Planned" in curves)
    return chart("What more data would bring", caption, rows, layers, 240)
