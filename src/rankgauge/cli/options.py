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
