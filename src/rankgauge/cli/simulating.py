"""The `simulate` and `thin` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rankgauge.cli.options import Files, Json, Seed
from rankgauge.cli.output import show
from rankgauge.cli.reading import reads_rankings

Alpha = Annotated[
    float, typer.Option(help="The skew of the selection: 0 is even, more favours a few items.")
]
Output = Annotated[
    Path,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Where the rankings go. The ending sets the format."
    ),
]


def _span(text: str) -> Any:
    return typer.Option(metavar="N|LEAST-MOST", help=text)


def simulate(
    model: Annotated[str, typer.Argument(help="mallows, plackett-luce or ability.")],
    output: Output,
    items: Annotated[int, typer.Option(help="How many items there are.")] = 50,
    rankings: Annotated[int, typer.Option(help="How many rankings to draw.")] = 1000,
    length: Annotated[str | None, _span("Items in each ranking. By default, all.")] = None,
    alpha: Alpha = 0.0,
    theta: Annotated[
        float | None, typer.Option(help="mallows: 0 is random, more is closer to the truth (0.1).")
    ] = None,
    ratio: Annotated[
        float | None,
        typer.Option(help="plackett-luce: an item's strength over the next better one's (0.9)."),
    ] = None,
    s_max: Annotated[
        float | None, typer.Option(help="plackett-luce: the best item's strength (100).")
    ] = None,
    beta: Annotated[
        float | None, typer.Option(help="ability: from 0, random, to 1, without error (0.8).")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Write synthetic rankings, with their true order.

    The true order goes beside the output, as NAME.truth.EXT.
    """
    from rankgauge.api import simulating

    drawn = simulating.simulate(
        model,
        items=items,
        rankings=rankings,
        length=length,
        alpha=alpha,
        theta=theta,
        ratio=ratio,
        s_max=s_max,
        beta=beta,
        output=output,
        rng=seed,
    )
    show(drawn, as_json)


@reads_rankings
def thin(
    files: Files,
    output: Output,
    length: Annotated[str | None, _span("Items that each ranker keeps.")] = None,
    remove: Annotated[str | None, _span("Items that each ranker loses.")] = None,
    alpha: Alpha = 0.0,
    seed: Seed = 0,
    as_json: Json = False,
    **reading: Any,
) -> None:
    """Thin real rankings, as if each ranker had seen fewer items."""
    from rankgauge.api import simulating

    thinner = simulating.thin(
        files, length=length, remove=remove, alpha=alpha, output=output, rng=seed, **reading
    )
    show(thinner.account, as_json)
