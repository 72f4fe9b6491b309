"""Link analysis as text."""

from dataclasses import dataclass

from rankgauge.core.result import Result
from rankgauge.reporting.terminal import Screen, draw, figures_of
from rankgauge.retrieval.links.result import LinkedRun, Links


@dataclass(frozen=True)
class LinksView(Result):
    """A result, and how many of its pages to show: 0 for all."""

    result: Links | LinkedRun
    top: int
    notes: tuple[str, ...]


@draw.register
def draw_links(view: LinksView, screen: Screen) -> None:
    result = view.result
    screen.figures(figures_of(result))
    if isinstance(result, Links):
        table = result.ranking.table(slice(view.top or None))
        del table["component"]
        screen.gap()
        screen.table(table)
        if hidden := result.pages - len(table["item"]):
            screen.say(f"and {hidden:,} more: --top 0 or --json gives all.", style="dim")
