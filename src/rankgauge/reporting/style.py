"""The look that all charts share, and charts as files."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, replacing

if TYPE_CHECKING:
    import altair

C = TypeVar("C", bound="altair.TopLevelMixin")

#: Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
BLUE, ORANGE = PALETTE[:2]
INK, MUTED, FAINT = "#1c2733", "#5b6876", "#e3e8ee"
FONT = "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif"
CHART_SUFFIXES = (".svg", ".png", ".html")

_LABELS = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 11, "titleFontSize": 12}
#: A Vega-Lite configuration.
THEME: dict[str, Any] = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None},
    "mark": {"color": BLUE},
    "range": {"category": list(PALETTE)},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 14,
        "offset": 12,
        "subtitleColor": MUTED,
        "subtitleFontSize": 12,
    },
    "axis": {
        **_LABELS,
        "titleFontWeight": "normal",
        "gridColor": FAINT,
        "domainColor": FAINT,
        "tickColor": FAINT,
    },
    "legend": {**_LABELS, "titleFontWeight": "normal"},
    "header": _LABELS,
}


def themed(chart: C) -> C:
    """The chart in the shared look. Apply it last, after any layering or faceting."""
    return chart.configure(**THEME)


def script_json(value: Any) -> str:
    """JSON that is safe inside a <script>: no text in it can close the element."""
    written = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return written.replace("<", "\\u003c")


@cache
def chart_library() -> str:
    """The JavaScript that draws charts offline. It defines `vegaEmbed`."""
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def save_chart(
    chart: "altair.TopLevelMixin | Mapping[str, Any]", path: PathLike, inputs: Iterable[object] = ()
) -> None:
    """Write a chart, in the shared look, as SVG, PNG or a page that works offline."""
    import vl_convert

    suffix = Path(path).suffix.lower()
    if suffix not in CHART_SUFFIXES:
        raise InputError("this is not a kind of chart file", "Use .svg, .png or .html.", path)
    spec = dict(chart) if isinstance(chart, Mapping) else chart.to_dict()
    spec["config"] = {**THEME, **spec.get("config", {})}
    spec["config"]["view"] = {**THEME["view"], **spec["config"]["view"]}
    with replacing(path, inputs) as scratch:
        if suffix == ".png":
            scratch.write_bytes(vl_convert.vegalite_to_png(spec, scale=2))
        else:
            drawn = vl_convert.vegalite_to_svg(spec) if suffix == ".svg" else _chart_page(spec)
            scratch.write_text(drawn, encoding="utf-8")


def _chart_page(spec: Mapping[str, Any]) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Chart</title>'
        f'<link rel="icon" href="data:,"><div id="chart"></div><script>{chart_library()}</script>'
        f'<script>vegaEmbed("#chart", {script_json(spec)}, {{actions: false, renderer: "svg"}})'
        "</script></html>"
    )
