"""quality, aggregate and compare."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

import rankgauge as rg
from rankgauge.cli.options import By, Files, Json, Scheduler, Seed, TimeLimit
from rankgauge.cli.output import show
from rankgauge.cli.reading import reads_rankings
from rankgauge.methods.registry import DEFAULT_METHOD, METHODS

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Also write the result: .csv, .tsv, .json or .parquet."),
]


@reads_rankings
def quality(
    files: Files,
    output: Output = None,
    by: By = None,
    base: Annotated[
        float, typer.Option(help="The base of the entropies: 2 gives bits.", show_default="e")
    ] = math.e,
    as_json: Json = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Measure the coverage of the data, and how far rankers agree."""
    result = rg.quality(
        files, output=output, by=by, base=base, rng=seed, scheduler=scheduler, **reading
    )
    show(result, as_json)


@reads_rankings
def aggregate(
    files: Files,
    method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of: {', '.join(METHODS)}.")
    ] = DEFAULT_METHOD,
    output: Output = None,
    by: By = None,
    top: Annotated[int, typer.Option(help="Give each item's chance of being in this many.")] = 3,
    prior: Annotated[
        str | None,
        typer.Option(
            metavar="none|WIDTH",
            help="For the statistical models: none for plain maximum likelihood, or a fixed "
            "width. By default it is learned from the data.",
        ),
    ] = None,
    k: Annotated[float | None, typer.Option(help="The constant of rrf.", show_default="60")] = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Find the consensus by one method."""
    result = rg.aggregate(
        files,
        method,
        output=output,
        by=by,
        top=top,
        prior=prior,
        k=k,
        time_limit=time_limit,
        rng=seed,
        scheduler=scheduler,
        **reading,
    )
    show(result, as_json)


def compare(
    first: Annotated[str, typer.Argument(help="A file with one ranking, or text such as 'A>B=C'.")],
    second: Annotated[str, typer.Argument(help="The other ranking.")],
    as_json: Json = False,
) -> None:
    """Give tau, tau-b and rho between two rankings."""
    show(rg.compare(first, second), as_json)
