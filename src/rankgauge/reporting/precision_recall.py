"""The precision-recall chart."""

import altair as alt
import numpy as np

from rankgauge.core.errors import InputError
from rankgauge.reporting.style import PALETTE, themed
from rankgauge.reporting.text import harmless
from rankgauge.retrieval.evaluation.result import Evaluation

#: Deeper runs are drawn at about this many ranks, closest together at the top.
MOST_POINTS = 300


def precision_recall_chart(result: Evaluation) -> alt.HConcatChart:
    """Each run's interpolated curve, beside its curve rank by rank."""
    if not result.curves:
        raise InputError("this evaluation has no curves", "Evaluate with curve=True.")
    over = "One query" if result.queries == 1 else f"Mean of {result.queries:,} queries"
    panels = (
        _panel(result, "interpolated", alt.Title("Interpolated at 11 levels", subtitle=over)),
        _panel(result, "raw", alt.Title("After each rank", subtitle=over)),
    )
    return themed(alt.hconcat(*panels))


def _panel(result: Evaluation, kind: str, title: alt.Title) -> alt.Chart:
    names, points = [harmless(run) for run in result.curves], []
    for name, curves in zip(names, result.curves.values(), strict=True):
        recall, precision = curves[kind]["recall"], curves[kind]["precision"]
        steps = np.arange(len(recall))
        if len(steps) > MOST_POINTS:
            steps = np.unique(np.geomspace(1, len(steps), MOST_POINTS).round().astype(int)) - 1
        points += [
            {"run": name, "step": step, "recall": recall[step], "precision": precision[step]}
            for step in steps.tolist()
        ]
    unit = alt.Scale(domain=[0, 1])
    colours = (
        alt.Scale(domain=names) if len(names) <= len(PALETTE) else alt.Scale(scheme="tableau20")
    )
    chart: alt.Chart = (
        alt.Chart({"values": points}, title=title, width=320, height=280)
        .mark_line(point=kind == "interpolated")
        .encode(
            alt.X("recall:Q", title="Recall", scale=unit),
            alt.Y("precision:Q", title="Precision", scale=unit),
            alt.Color("run:N", title=None, scale=colours, legend=alt.Legend(labelLimit=260)),
            alt.Order("step:Q"),
            tooltip=[
                "run:N",
                *(alt.Tooltip(f"{k}:Q", format=".3f") for k in ("recall", "precision")),
            ],
        )
    )
    return chart
