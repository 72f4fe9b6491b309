"""Is more always better? What skewed rankings are worth, counted in evenly selected ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankgauge.reporting.text import names
from rankgauge.studies.cells import TAU_B
from rankgauge.studies.charts import SYMBOLS
from rankgauge.studies.claims import mean
from rankgauge.studies.result import Row, grouped, where


class Worth(NamedTuple):
    method: str | None
    length: int | None
    alpha: float | None
    rankings: int
    tau_b: float
    #: How many even rankings give the method the same tau-b.
    even_rankings: float
    #: "<" or ">" where that number lies beyond the grid, whose end then stands for it.
    bound: str

    def __str__(self) -> str:
        return f"{self.bound}{float(f'{self.even_rankings:.2g}'):,.0f}"


def worths(rows: Sequence[Row]) -> list[Worth]:
    """Each skewed cell, read off the even cells' curve of tau-b against log m."""
    found = []
    for alike in grouped(where(rows, measure=TAU_B), "method", "length").values():
        even = where(alike, alpha=0)
        taus = np.maximum.accumulate([mean(row) for row in even])
        log_counts = np.log([row.rankings for row in even])
        for row in (row for row in alike if row.alpha):
            tau = mean(row)
            count = float(np.exp(np.interp(tau, taus, log_counts)))
            bound = "<" if tau < taus[0] else ">" if tau > taus[-1] else ""
            found.append(Worth(row.method, row.length, row.alpha, row.rankings, tau, count, bound))
    return found


def worth_table(rows: Sequence[Row]) -> dict[str, list[Any]]:
    return dict(zip(Worth._fields, map(list, zip(*worths(rows), strict=True)), strict=True))


def worth_findings(rows: Sequence[Row]) -> list[str]:
    """For each method, the most and longest rankings."""
    most, longest = max(row.rankings for row in rows), max(row.length or 0 for row in rows)
    by_method: dict[str | None, list[str]] = {}
    for worth in worths(rows):
        if (worth.rankings, worth.length) == (most, longest):
            count = str(worth).replace("<", "under ").replace(">", "over ")
            by_method.setdefault(worth.method, []).append(f"{count} at alpha = {worth.alpha:g}")
    return [
        f"For {method}, {most:,} skewed rankings of {longest} items are worth this many even ones: "
        f"{names(counts, len(counts))}."
        for method, counts in by_method.items()
    ]


def worth_chart(rows: Sequence[Row]) -> dict[str, Any]:
    points = [
        {
            "method": worth.method,
            "length": f"L = {worth.length}",
            "alpha": worth.alpha,
            "rankings": worth.rankings,
            "label": str(worth),
            # A bound says only that the share is lower, so it gets no colour of its own.
            "share": None if worth.bound else min(worth.even_rankings / worth.rankings, 1),
        }
        for worth in worths(rows)
    ]
    header = {"labelFontSize": 12, "labelFontWeight": "bold"}

    def side(field: str) -> dict[str, Any]:
        order = list(dict.fromkeys(point[field] for point in points))
        return {"field": field, "sort": order, "title": None, "header": header}

    colour = {
        "field": "share",
        "type": "quantitative",
        "scale": {
            "type": "log",
            "domain": [0.01, 1],
            "clamp": True,
            "range": ["#D55E00", "#FDF3E3"],
        },
        "legend": {"title": "Worth, as a share of m", "format": ".0%", "values": [0.01, 0.1, 1]},
    }
    axes: dict[str, dict[str, Any]] = {
        "x": {
            "field": "rankings",
            "title": "Skewed rankings, m",
            "axis": {"format": ",", "labelAngle": 0},
        },
        "y": {"field": "alpha", "title": f"Skew, {SYMBOLS['alpha']}"},
    }
    return {
        "data": {"values": points},
        "facet": {"row": side("length"), "column": side("method")},
        "spec": {
            "width": 230,
            "height": 90,
            "encoding": {name: {**axis, "type": "ordinal"} for name, axis in axes.items()},
            "layer": [
                {"mark": {"type": "rect", "color": "#d5dbe2", "stroke": "white"}},
                {"mark": {"type": "rect", "stroke": "white"}, "encoding": {"color": colour}},
                {
                    "mark": {"type": "text", "color": "black"},
                    "encoding": {"text": {"field": "label"}},
                },
            ],
        },
    }
