"""report."""

from pathlib import Path
from typing import Annotated, Any

import typer

import rankgauge as rg
from rankgauge.cli.options import By, Files, Json, Scheduler, Seed, TimeLimit
from rankgauge.cli.output import note, show
from rankgauge.cli.reading import reads_rankings
from rankgauge.methods.registry import DEFAULT_METHOD


@reads_rankings
def report(
    files: Files,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also write a page to share (.html), or .json."),
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="The method of the consensus, as for aggregate.")
    ] = DEFAULT_METHOD,
    target_tau: Annotated[
        float | None,
        typer.Option(metavar="TAU", help="Say how many more rankings reach this accuracy."),
    ] = None,
    top: Annotated[int, typer.Option(help="Give each item's chance of being in this many.")] = 3,
    by: By = None,
    query: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The files are retrieval runs: report on this query."),
    ] = None,
    time_limit: TimeLimit = None,
    as_json: Json = False,
    seed: Seed = 0,
    scheduler: Scheduler = None,
    **reading: Any,
) -> None:
    """Give the quality, consensus, certainty and next steps."""
    import rankgauge.reporting.report_screen  # noqa: F401  (It registers the report's form.)

    result = rg.report(
        files,
        output=output,
        method=method,
        by=by,
        query=query,
        top=top,
        target_tau=target_tau,
        time_limit=time_limit,
        rng=seed,
        scheduler=scheduler,
        **reading,
    )
    show(result, as_json)
    if output is not None:
        note(f"Wrote {output}")
