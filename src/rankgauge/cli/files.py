"""The `convert` command."""

from typing import Annotated, Any

import typer

from rankgauge.cli.options import Json
from rankgauge.cli.output import show
from rankgauge.cli.reading import reads_rankings


@reads_rankings
def convert(
    file: Annotated[str, typer.Argument(metavar="FILE", help="Rankings, or - for standard input.")],
    output: Annotated[
        str,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The new file: csv, tsv, parquet, json, jsonl, soc, soi, toc, toi or blt.",
        ),
    ],
    as_json: Json = False,
    **reading: Any,
) -> None:
    """Write rankings in another format, without loss."""
    from rankgauge.api.files import convert

    show(convert(file, output, **reading), as_json)
