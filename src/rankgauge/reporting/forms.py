"""The terminal forms of the measures, of a consensus, and of results by group."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankgauge.certainty.groups import Grouped
from rankgauge.core.result import Result
from rankgauge.measures.quality import Quality
from rankgauge.methods.consensus import Consensus
from rankgauge.reporting import text
from rankgauge.reporting.explanations import Measure, explain, reading_of
from rankgauge.reporting.standings import (
    Standing,
    group_table,
    groups_sentence,
    method_title,
    standings,
)
from rankgauge.reporting.terminal import Screen, draw, figures_of

_NAMED_ITEMS = 20


def as_text(result: Result, colour: bool = False) -> str:
    """The result in the form that is registered for it with `draw`."""
    draw(result, screen := Screen(colour))
    return str(screen)


def draw_measures(measures: Sequence[Measure], screen: Screen, indent: int = 0) -> None:
    table = {"Measure": [m.label for m in measures], "Value": [m.shown for m in measures]}
    if any(m.even_design is not None for m in measures):
        table["If even"] = [m.even for m in measures]
    header, *rows = (" " * indent + row for row in text.columns(table, ["Measure"]))
    screen.say("Meaning", f"{header}  ", "dim")
    for row, measure in zip(rows, measures, strict=True):
        screen.say(measure.meaning, f"{row:{len(header)}}  ")


def draw_standing(standing: Standing, screen: Screen, indent: int = 0, fit: bool = False) -> None:
    if standing.title:
        screen.gap()
        screen.say(standing.title, " " * indent)
    screen.columns(standing.columns(brief=fit), ["Item"], indent, fit)
    if standing.hidden:
        more = f"and {standing.hidden:,} more: `rankgauge aggregate` lists them all."
        screen.say(more, " " * indent, "dim")


@draw.register
def draw_quality(quality: Quality, screen: Screen) -> None:
    size = f"{text.counted(quality.rankings, 'ranking')} of {text.counted(quality.items, 'item')}"
    if quality.informative_rankings != quality.rankings:
        size += f"; {text.amount(quality.informative_rankings)} compare at least one pair"
    screen.say(f"{size}.", style="bold")
    screen.say(f"{reading_of(quality.unranked)}.")
    sizes = text.names([f"{size:,}" for size in quality.component_sizes[:6]], 5, quality.components)
    if quality.components > 1:
        screen.say(
            f"The items fall into {quality.components:,} components that never met: {sizes}."
        )
    if missing := quality.items - sum(quality.component_sizes):
        screen.say(f"Never compared with anything: {text.counted(missing, 'item')}.")
    screen.gap()
    draw_measures(explain(quality), screen)
    screen.gap()
    shown = sorted(quality.exposure.items(), key=lambda pair: (-pair[1], str(pair[0])))
    rows: list[tuple[Any, str]] = [
        (item, text.amount(count)) for item, count in shown[:_NAMED_ITEMS]
    ]
    if (between := len(shown) - _NAMED_ITEMS) > 0:
        half = _NAMED_ITEMS // 2
        rows[half:] = [
            (f"({between:,} more)", ""),
            *((i, text.amount(n)) for i, n in shown[-half:]),
        ]
    table = {
        "Item": [text.harmless(row[0]) for row in rows],
        "In rankings": [row[1] for row in rows],
    }
    screen.columns(table, ["Item"], fit=True)


@draw.register
def draw_consensus(consensus: Consensus, screen: Screen) -> None:
    """Every item, with its name in full."""
    screen.say(method_title(consensus), style="bold")
    screen.say(f"{reading_of(consensus.unranked)}.")
    said = ("method", "model", "unranked", "top", "converged", "interrupted")
    if figures := {k: v for k, v in figures_of(consensus).items() if k not in said}:
        screen.figures(figures)
    ranking, size = consensus.ranking, len(consensus.ranking)
    screen.gap()
    for standing in standings(consensus, size, size, size):
        draw_standing(standing, screen)
    if missing := int(np.count_nonzero(ranking.components == 0)):
        screen.heading("No rank, as they were never compared")
        screen.lines += (text.harmless(ranking.items[item]) for item in ranking.order[-missing:])


def draw_groups(grouped: Grouped, screen: Screen, most: int, indent: int = 0) -> None:
    screen.say(groups_sentence(grouped, most), " " * indent)
    screen.columns(group_table(grouped, most), ["Group", "First"], indent, fit=True)


@draw.register
def draw_grouped(grouped: Grouped, screen: Screen) -> None:
    draw_groups(grouped, screen, len(grouped.groups))
    for group in grouped.groups:
        screen.heading(f"{grouped.by}: {group.name}")
        screen.say(", ".join(f"{m.label} {m.shown}" for m in explain(group.quality)), style="dim")
        size = len(group.consensus.ranking)
        for standing in standings(group.consensus, size, size, size):
            draw_standing(standing, screen)
