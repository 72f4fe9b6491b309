"""Pieces of Vega-Lite that the report's charts share.

Charts are plain specifications, so that the page does not wait for Altair to load and check them.
"""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

from rankgauge.reporting.text import clip, harmless

Spec: TypeAlias = dict[str, Any]

WIDTH = 560
LABEL_WIDTH = 28
_LONG_LABEL = 18
#: Labels take less room where the chart is narrow.
LABEL_LIMIT = {"expr": "narrow ? 96 : 170"}
LEGEND = {"orient": "top", "direction": "horizontal", "gradientLength": 160, "titleLimit": 300}


def chart(
    title: str,
    caption: str,
    rows: list[Spec],
    layers: list[Spec],
    height: float,
    labels: Iterable[object] = (),
) -> Spec:
    """`labels` name the positions of any axis made by `labelled`."""
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": title, "subtitle": textwrap.wrap(caption, 90)},
        "description": caption,
        "width": WIDTH,
        "height": height,
        "params": [
            {"name": "labels", "value": short_labels(labels)},
            {"name": "narrow", "value": False},
        ],
        "data": {"values": rows},
        "layer": layers,
    }


def short_labels(labels: Iterable[object]) -> list[str]:
    """An axis cuts off the end of a long name, so a start that most of them share goes first."""
    texts = [harmless(label) for label in labels]
    long = [text for text in texts if len(text) > _LONG_LABEL]
    starts = Counter(found[0] for text in long if (found := re.match(r"[^\W_]{4,}[_/: ]", text)))
    for start, uses in starts.most_common(1):
        if uses > max(2, 0.8 * len(long)):
            texts = [f"\u2026{t[len(start) :]}" if t.startswith(start) else t for t in texts]
    return [clip(text, LABEL_WIDTH) for text in texts]


def hover_name(item: object) -> str:
    """A name for a tooltip. A map repeats it in every cell, so its length is bounded."""
    return clip(harmless(item), 100)


def labelled(field: str, title: str, **axis: Any) -> Spec:
    """An axis of items by position. Names are never keys, so any name is safe, and may repeat."""
    look = {"labelExpr": "labels[datum.value]", "labelLimit": LABEL_LIMIT, "ticks": False}
    look |= {"domain": False, "labelPadding": 6, "labelOverlap": "parity"}
    return {"field": field, "type": "ordinal", "title": title, "axis": look | axis}


def number(field: str, title: str | None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def tooltip(*fields: str) -> list[Spec]:
    return [{"field": field, "type": "nominal"} for field in fields]


def layer(mark: Spec, where: str | None = None, /, **encoding: Any) -> Spec:
    return {"mark": mark, "encoding": encoding} | (
        {"transform": [{"filter": where}]} if where else {}
    )
