"""Charts of where the comparisons fell."""

import math
from itertools import accumulate, combinations, product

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
from rankgauge.reporting.coverage import MAP_ROWS, NETWORK_ITEMS, Coverage
from rankgauge.reporting.style import BLUE, INK, ORANGE
from rankgauge.reporting.text import amount


def pair_map(covered: Coverage) -> Spec:
    labels = [hover_name(item) for item in covered.items]
    described, axis = labels, "Item"
    if covered.binned:
        ends = list(accumulate(covered.sizes))
        described = [
            f"{label} and {size - 1:,} more" if size > 1 else label
            for label, size in zip(labels, covered.sizes, strict=True)
        ]
        labels, axis = [f"{start + 1:,}" for start in [0, *ends[:-1]]], "Items, in bins"
    rows = [
        {
            "y": y,
            "x": x,
            "n": mean,
            "Row": described[y],
            "Column": described[x],
            "Comparisons per pair": amount(mean),
        }
        for y, x in product(range(len(labels)), repeat=2)
        if (mean := covered.comparisons[y][x]) is not None
    ]
    counts = [mean for row in covered.comparisons for mean in row if mean]
    wide = max(counts) > 30 * min(counts)
    scale: Spec = {"range": ["#dcebf6", BLUE, "#08304f"], "interpolate": "lab"}
    colour = number("n", "Comparisons per pair", legend=LEGEND | {"format": ",.3~r"})
    colour["scale"] = {**scale, "type": "log"} if wide else {**scale, "zero": True}
    ticks = {"values": list(range(0, len(labels), 5))} if covered.binned else {}
    place = {
        "x": labelled("x", axis, labelAngle=0 if covered.binned else -90, **ticks),
        "y": labelled("y", axis, **ticks),
        "tooltip": tooltip("Row", "Column", "Comparisons per pair"),
    }
    cell = {"type": "rect", "stroke": "white", "strokeWidth": 1 if len(labels) < MAP_ROWS else 0.3}
    layers = [layer(cell, "datum.n > 0", color=colour, **place)]
    caption = "Darker pairs were compared more often."
    if any(row["n"] == 0 for row in rows):
        layers.append(layer(cell | {"color": "#f6d08a"}, "datum.n == 0", **place))
        caption += " Yellow pairs never met."
    if covered.binned:
        caption += f" The {sum(covered.sizes):,} items are pooled into {len(labels)} bins."
    height = min(max(26 * len(labels), 100), 460)
    return chart("How often each pair was compared", caption, rows, layers, height, labels)


def exposure(covered: Coverage) -> Spec:
    rows = [
        {
            "at": point.position - 1,
            "position": point.position,
            "n": point.rankings,
            "Item": hover_name(point.item),
            "Rankings": amount(point.rankings),
        }
        for point in covered.exposure
    ]
    title, hover = "How often each item was ranked", tooltip("Item", "Rankings")
    count = number("n", "Rankings that list the item", axis={"tickCount": 5, "tickMinStep": 1})
    if not covered.binned:
        bars = layer(
            {"type": "bar", "cornerRadiusEnd": 2}, x=count, y=labelled("at", "Item"), tooltip=hover
        )
        caption = "An item that is ranked less often has a less certain place."
        labels = [point.item for point in covered.exposure]
        return chart(title, caption, rows, [bars], max(18 * len(rows), 60), labels)
    across = number(
        "position",
        "Items, the most often ranked first",
        scale={"nice": False},
        axis={"tickCount": 5},
    )
    layers = [
        layer({"type": "area", "opacity": 0.2, "line": True}, x=across, y=count),
        layer({"type": "circle", "size": 60, "opacity": 0.01}, x=across, y=count, tooltip=hover),
    ]
    caption = "The steeper the fall, the more the data is about a few items."
    return chart(title, caption, rows, layers, 220)


def network(covered: Coverage) -> Spec | None:
    """The items on a circle, in the map's order. None where that would be a blur, or trivial."""
    size = len(covered.items)
    if covered.binned or not 3 <= size <= NETWORK_ITEMS:
        return None
    angles = [2 * math.pi * (index + 0.5) / size for index in range(size)]
    spots = [(round(math.sin(angle), 4), round(math.cos(angle), 4)) for angle in angles]
    labels = [hover_name(item) for item in covered.items]
    rows: list[Spec] = [
        {
            "x": spots[a][0],
            "y": spots[a][1],
            "x2": spots[b][0],
            "y2": spots[b][1],
            "n": count,
            "Pair": f"{labels[a]} and {labels[b]}",
            "Comparisons": amount(count),
        }
        for a, b in combinations(range(size), 2)
        if (count := covered.comparisons[a][b])
    ]
    rows += [
        {
            "x": x,
            "y": y,
            "at": index,
            "Item": labels[index],
            "Group": covered.components[index] or "none",
        }
        for index, (x, y) in enumerate(spots)
    ]
    reach = {"expr": "narrow ? [-2.1, 2.1] : [-2, 2]"}
    place = {
        "x": number("x", None, axis=None, scale={"domain": reach}),
        "y": number("y", None, axis=None, scale={"domain": [-1.1, 1.1]}),
    }
    width = number("n", "Comparisons", scale={"range": [0.7, 5], "zero": True}, legend=None)
    links = {"x2": {"field": "x2"}, "y2": {"field": "y2"}, "strokeWidth": width}
    alone = {"condition": {"test": "datum.Group == 'none'", "value": ORANGE}, "value": INK}
    words = {
        "type": "text",
        "align": {"expr": "datum.x < 0 ? 'right' : 'left'"},
        "dx": {"expr": "datum.x < 0 ? -9 : 9"},
        "dy": {"expr": "-5 * datum.y"},
        "limit": {"expr": "width / 2 - abs(datum.x) * width / 4.1 - 12"},
        "color": INK,
    }
    nodes = "isValid(datum.at)"
    layers = [
        layer(
            {"type": "rule", "color": BLUE, "opacity": 0.4},
            "datum.n > 0",
            **place,
            **links,
            tooltip=tooltip("Pair", "Comparisons"),
        ),
        layer(
            {"type": "circle", "size": 90, "opacity": 1},
            nodes,
            **place,
            color=alone,
            tooltip=tooltip("Item", "Group"),
        ),
        layer(words | {"text": {"expr": "labels[datum.at]"}}, nodes, **place),
    ]
    caption = "A line joins two items that were compared, and is thicker the more often they were."
    return chart("The comparison network", caption, rows, layers, 320, labels)
