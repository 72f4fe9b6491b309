"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of whatever is sampled.")]
TimeLimit = Annotated[
    float | None, typer.Option(min=0, metavar="SECONDS", help="How long mvr may search.")
]
Unranked = Annotated[
    str | None,
    typer.Option(
        metavar="unseen|below",
        help="What it means that a ranking leaves an item out: the ranker did not see it, "
        "or puts it below the rest. By default, what the file suggests.",
    ),
]
Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="Rankings: a file, several partitions, a folder or a glob. - is standard input.",
        show_default=False,
    ),
]
By = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Give a result for each group in this column.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")
]
