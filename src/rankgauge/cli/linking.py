"""The command `links`."""

from typing import Annotated

import typer

from rankgauge.cli.options import Json
from rankgauge.cli.output import show
from rankgauge.cli.runs import file_of, print_run


def links(
    edges: Annotated[
        str,
        typer.Argument(
            metavar="EDGES", help="Lines of `source target [weight]`, or a .mtx or .npz matrix."
        ),
    ],
    method: Annotated[str, typer.Option(metavar="pagerank|hits")] = "pagerank",
    damping: Annotated[
        float | None,
        typer.Option(metavar="D", help="The chance of following a link.  [default: 0.85]"),
    ] = None,
    personalisation: Annotated[
        str | None,
        typer.Option(
            "--personalisation",
            "--personalization",
            metavar="FILE",
            help="Where PageRank jumps to: lines of `page [weight]`.",
        ),
    ] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Rank each query's results instead.")
    ] = None,
    root: Annotated[
        int | None,
        typer.Option(metavar="K", help="Results that start a query's subgraph.  [default: 200]"),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write the table, or with --run the run."
        ),
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether the first line names the columns."),
    ] = None,
    weight: Annotated[
        str | None, typer.Option(metavar="COLUMN|none", help="The column of weights.")
    ] = None,
    tolerance: Annotated[
        float, typer.Option(metavar="X", help="Stop when the scores change by less, in sum.")
    ] = 1e-13,
    max_iterations: Annotated[int, typer.Option(metavar="N", help="Stop here anyway.")] = 10_000,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="Rows to show; 0 for all.")] = 100,
    as_json: Json = False,
) -> None:
    """Rank pages by their links, with PageRank or HITS."""
    from rankgauge.api import linking
    from rankgauge.reporting.links import LinksView
    from rankgauge.retrieval.links.result import Links

    output = file_of(output)
    result = linking.links(
        edges,
        method,
        damping=damping,
        personalisation=personalisation,
        run=run,
        root=root,
        output=output,
        header=header,
        weight=weight,
        tolerance=tolerance,
        max_iterations=max_iterations,
    )
    if as_json:
        show(result, as_json)
    elif isinstance(result, Links) or output:
        show(LinksView(result, top, result.notes), as_json)
    else:
        print_run(result.run, result.notes)
