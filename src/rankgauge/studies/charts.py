"""Line charts of a study's rows, as Vega-Lite specifications."""

import textwrap
from collections.abc import Sequence
from typing import Any

from rankgauge.reporting.style import PALETTE
from rankgauge.reporting.text import harmless
from rankgauge.simulation.models import MODELS
from rankgauge.studies.result import Row, grouped

LABELS = {
    "alpha": "Skew of the selection, α",  # noqa: RUF001
    "rankings": "Rankings, m",
    "length": "Length, L",
    "items": "Items, n",
    "noise": "Noise parameter",
    "source": "Source",
    "method": "Method",
    "tau_b": "Tau-b",
    "optimal": "Share proved optimal",
    "degree_entropy": "Degree entropy",
    "edge_weight_entropy": "Edge-weight entropy",
    "pair_coverage": "Pair coverage",
    "evenness": "Evenness",
    "kendall_tau": "Mean Kendall tau",
    "spearman_rho": "Mean Spearman rho",
    "components": "Components",
    "informative_rankings": "Informative rankings",
}
#: The sides of a grid, with those that make the best horizontal axis first.
SIDES = ("alpha", "rankings", "length", "items", "noise", "source")
MAX_PANELS = 48
SYMBOLS = {"alpha": "α", "rankings": "m", "length": "L", "items": "n"}  # noqa: RUF001
_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")


def _label(row: Row, sides: Sequence[str]) -> str:
    def part(side: str) -> str:
        value = getattr(row, side)
        if side == "length" and row.min_length != row.length:
            return f"L = {row.min_length}-{row.length}"
        if side == "noise":
            return f"{MODELS[row.source].noise} = {value:.10g}"
        return f"{SYMBOLS[side]} = {value:,.10g}" if side in SYMBOLS else harmless(value)

    return ", ".join(part(side) for side in sides if getattr(row, side) is not None)


def lines(
    rows: Sequence[Row],
    x: str,
    colour: Sequence[str] = (),
    panels: Sequence[str] = (),
) -> dict[str, Any]:
    """One measure against one side of the grid, in a band of two standard errors either way."""
    points = [
        {
            "x": getattr(row, x),
            "mean": row.mean,
            "low": row.mean - 2 * (row.standard_error or 0),
            "high": row.mean + 2 * (row.standard_error or 0),
            "series": _label(row, colour),
            "panel": _label(row, panels),
        }
        for row in rows
        if row.mean is not None
    ]
    series, names = (list(dict.fromkeys(p[key] for p in points)) for key in ("series", "panel"))
    y = {"type": "quantitative", "title": LABELS[rows[0].measure], "scale": _heights(points)}
    legend = (
        {"title": None, "orient": "bottom", "columns": 6, "symbolOpacity": 1} if colour else None
    )
    palette: dict[str, Any] = (
        {"range": list(PALETTE)} if len(series) <= len(PALETTE) else {"scheme": "tableau20"}
    )

    def by_series(scale: dict[str, Any]) -> dict[str, Any]:
        return {"field": "series", "legend": legend, "scale": {"domain": series, **scale}}

    layers: list[dict[str, Any]] = [
        {
            "mark": {"type": "rule"} if x == "source" else {"type": "area", "opacity": 0.2},
            "encoding": {"y": {**y, "field": "low"}, "y2": {"field": "high"}},
        },
        *[{"mark": {"type": "line", "strokeWidth": 1.8}}] * (x != "source"),
        {
            "mark": {"type": "point", "filled": True, "opacity": 1, "size": 36},
            "encoding": {"shape": by_series({"range": list(_SHAPES)})},
        },
    ]
    panel = {
        "width": 230 if len(names) > 1 else 460,
        "height": 190 if len(names) > 1 else 270,
        "encoding": {
            "x": _axis(x, sorted({point["x"] for point in points})),
            "y": {**y, "field": "mean"},
            "color": by_series(palette),
            **({"xOffset": {"field": "series", "sort": series}} if x == "source" else {}),
        },
        "layer": layers,
    }
    if not panels:
        return {"data": {"values": points}, **panel}
    header = {"labelFontSize": 12, "labelFontWeight": "bold", "labelPadding": 4}
    return {
        "data": {"values": points},
        "facet": {"field": "panel", "sort": names, "title": None, "header": header},
        "columns": 3,
        "spec": panel,
    }


def _heights(points: list[dict[str, Any]]) -> dict[str, Any]:
    """A level line needs a range of its own, or its axis shows one rounded number."""
    means = [point["mean"] for point in points]
    if means and max(means) - min(means) < 1e-9:
        return {"zero": False, "domain": [means[0] - 0.05, means[0] + 0.05]}
    return {"zero": False}


def _axis(side: str, values: list[Any]) -> dict[str, Any]:
    axis = {"field": "x", "title": LABELS[side]}
    if side == "source":
        return {**axis, "type": "nominal", "axis": {"labelAngle": 0}}
    wide = bool(values) and values[0] > 0 and values[-1] >= 20 * values[0]
    ticks = {"values": values, "format": ",~g"} if len(values) <= 8 else {}
    scale = {"type": "log" if wide else "linear", "zero": False, "nice": False, "padding": 8}
    return {**axis, "type": "quantitative", "scale": scale, "axis": {**ticks, "labelFlush": False}}


def titled(chart: dict[str, Any], title: str, subtitle: str) -> dict[str, Any]:
    return {**chart, "title": {"text": title, "subtitle": textwrap.wrap(subtitle, 90)}}


def caption(rows: Sequence[Row]) -> str:
    """What all the rows have in common."""
    varying = _varying(rows)
    shared = _label(rows[0], [side for side in reversed(SIDES) if side not in varying])
    trials = max(row.trials for row in rows)
    return f"{shared}{'. ' * bool(shared)}Means of {trials:,} trials, ± 2 standard errors."


def _varying(rows: Sequence[Row]) -> list[str]:
    return [side for side in SIDES if len({_label(row, [side]) for row in rows}) > 1]


def overview(rows: Sequence[Row]) -> dict[str, Any] | None:
    """One measure of any grid, or None if that would take too many panels to read."""
    sides = _varying(rows)
    if all(len(grouped(alike, "noise")) == 1 for alike in grouped(rows, "source").values()):
        sides = [side for side in sides if side != "noise"]
    # Ranges of lengths have no place on an axis.
    ranges = any(row.min_length != row.length for row in rows)
    x = next((side for side in sides if not (ranges and side == "length")), "source")
    rest = [side for side in reversed(sides) if side != x]
    colour, panels = (["method"], rest) if rows[0].method else (rest[-1:], rest[:-1])
    if colour == ["noise"] and "source" in panels:
        colour, panels = ["source", "noise"], panels[1:]
    if len({_label(row, panels) for row in rows}) > MAX_PANELS:
        return None
    title = f"{LABELS[rows[0].measure]} by {LABELS[x].split(',')[0].lower()}"
    return titled(lines(rows, x, colour, panels), title, caption(rows))
