"""The options that say how to read a file, for every command that reads rankings."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from rankgauge.cli.options import Unranked


def _option(metavar: str, text: str) -> Any:
    return Annotated[str | None, typer.Option(metavar=metavar, help=text)]


OPTIONS: dict[str, Any] = {
    "unranked": Unranked,
    "layout": _option(
        "NAME",
        "How a table holds its rankings, where that is not plain: "
        "places, items, marks, lists, rows, long, pairs, sources or scores.",
    ),
    "question": _option("WORDS", "One of several ranking questions, by part of its wording."),
    "sheet": _option("NAME", "One of several sheets."),
    "cluster": _option("COLUMN", "Rankings with one value here are related, as by one prompt."),
    "columns": _option("A,B|A..B", "The columns of the places, items, sources, tasks or sides."),
    "ranker_column": _option("COLUMN", "In long form, who ranks. Several may be given."),
    "item_column": _option("COLUMN", "In long form or a score table, what is ranked."),
    "rank_column": _option("COLUMN", "In long form, the rank."),
    "score_column": _option("COLUMN", "In long form, the score. In pairs, one for each side."),
    "count_column": _option("COLUMN|none", "How many rankers gave each ranking."),
    "winner_column": _option("COLUMN", "In pairs, who won."),
    "winner_labels": _option("A,B,DRAW", "The labels for the first side, the second and a draw."),
    "best": _option("high|low", "Which scores are best."),
    "reverse": _option("A,B", "The columns of a score table that run the other way."),
    "separator": _option("TEXT", "What stands between the items of a list in a cell."),
}


def reads_rankings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading options to a command, which gets those that were given as `**reading`."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in OPTIONS.items()
    ]

    @wraps(command)
    def run(**values: Any) -> None:
        command(**{k: v for k, v in values.items() if k not in OPTIONS or v is not None})

    run.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in own + added}
    return run
