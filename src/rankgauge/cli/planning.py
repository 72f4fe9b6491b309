"""The `plan` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rankgauge.cli.options import Json, Seed
from rankgauge.cli.output import show
from rankgauge.cli.reading import reads_rankings


def _names(text: str) -> Any:
    return typer.Option(metavar="N|A,B,C|FILE", help=text)


@reads_rankings
def plan(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="The rankings so far.", show_default=False),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(help="How many sets. By default, what the target needs, or one per ranker."),
    ] = None,
    length: Annotated[
        int | None, typer.Option(help="Items in each set. By default, as is usual in the file.")
    ] = None,
    items: Annotated[
        str | None, _names("The items. With a file, those it lacks are added.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(metavar="K", help="Aim at the first K places, not at all.")
    ] = None,
    rankers: Annotated[str | None, _names("Who will rank. Each gets an even share.")] = None,
    conflicts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Lines of ranker,item: who must not judge what."),
    ] = None,
    target_tau: Annotated[
        float | None,
        typer.Option(metavar="TAU", help="Say how many more rankings reach this expected tau."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write a sheet of ranker, item and a blank rank."
        ),
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
    **reading: Any,
) -> None:
    """Choose which items the next rankers should get.

    Give the rankings so far, or --items for a first round.
    """
    from rankgauge.api import planning

    planned = planning.plan(
        files or None,
        count=count,
        length=length,
        items=items,
        top=top,
        rankers=rankers,
        conflicts=conflicts,
        target_tau=target_tau,
        output=output,
        rng=seed,
        **reading,
    )
    show(planned, as_json)
