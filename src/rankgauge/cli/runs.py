"""The commands `evaluate` and `fuse`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from rankgauge.cli.options import Json, Seed, TimeLimit
from rankgauge.cli.output import note, show
from rankgauge.core.errors import InputError
from rankgauge.reporting.text import harmless

if TYPE_CHECKING:
    from rankgauge.retrieval.run import Run

Runs = Annotated[
    list[str],
    typer.Argument(metavar="RUN...", help="TREC runs, gzipped or not.", show_default=False),
]
RunOutput = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="RUN", help="Write the run here, not to the screen."),
]


def evaluate(
    qrels: Annotated[str, typer.Argument(metavar="QRELS", help="TREC judgments.")],
    runs: Runs,
    measures: Annotated[
        list[str] | None,
        typer.Option(
            "--measures",
            "--measure",
            "-m",
            metavar="NAME",
            help="Such as AP, nDCG@10, P@5 or ndcg_cut.10; `official` is trec_eval's set. "
            "Repeat it, or use commas.  [default: AP,nDCG@10,P@10,R@100,RR]",
        ),
    ] = None,
    threshold: Annotated[
        float, typer.Option("--threshold", "-l", metavar="GRADE", help="The lowest relevant grade.")
    ] = 1,
    depth: Annotated[
        int | None,
        typer.Option("--depth", "-M", metavar="K", help="Count only each query's first K results."),
    ] = None,
    shared_queries: Annotated[
        bool, typer.Option("--shared-queries", help="Leave out the queries that a run lacks.")
    ] = False,
    query: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this query. May be repeated.")
    ] = None,
    per_query: Annotated[
        bool, typer.Option("--per-query", "-q", help="Print each query's figures too.")
    ] = False,
    curve: Annotated[bool, typer.Option("--curve", help="Add precision against recall.")] = False,
    chart: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw those curves: .svg, .png or .html.")
    ] = None,
    trec: Annotated[bool, typer.Option("--trec", help="Print trec_eval's three columns.")] = False,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure runs against judgments, and test their differences."""
    from rankgauge.api import runs as api
    from rankgauge.reporting.runs import EvaluationView, trec_lines

    if trec and as_json:
        raise InputError("--trec and --json are two forms of output", "Choose one.")
    result = api.evaluate(
        qrels,
        runs,
        measures or ("official" if trec else None),
        threshold=threshold,
        depth=depth,
        shared_queries=shared_queries,
        query=query or None,
        curve=curve,
        chart=chart,
        rng=seed,
    )
    if trec:
        typer.echo("\n".join(trec_lines(result, per_query)).encode())
        for sentence in result.notes:
            note(sentence)
    else:
        show(result if as_json else EvaluationView(result, per_query, curve, result.notes), as_json)


def fuse(
    runs: Runs,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="Any method of aggregate, or combsum or combmnz.")
    ] = "rrf",
    output: RunOutput = None,
    weights: Annotated[
        str | None, typer.Option(metavar="W,W,...", help="A weight for each run, in order.")
    ] = None,
    depth: Annotated[int, typer.Option(metavar="K", help="Results to keep per query.")] = 1_000,
    ties: Annotated[
        bool, typer.Option("--ties", help="Let equal scores in a run share their places.")
    ] = False,
    k: Annotated[float | None, typer.Option(help="rrf's constant.  [default: 60]")] = None,
    norm: Annotated[
        str | None,
        typer.Option(
            metavar="min-max|sum|z-score|none",
            help="How combsum and combmnz scale scores.  [default: min-max]",
        ),
    ] = None,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Merge runs into one, and show how well each query is supported."""
    import rankgauge.reporting.runs  # noqa: F401 (teaches `show` to draw a fusion)
    from rankgauge.api import runs as api

    output = file_of(output)
    result = api.fuse(
        runs,
        method,
        output=output,
        weights=None if weights is None else weights.replace(",", " ").split(),
        depth=depth,
        ties=ties,
        time_limit=time_limit,
        rng=seed,
        k=k,
        norm=norm,
    )
    if output is None and not as_json:
        print_run(result.run, result.notes)
    else:
        show(result, as_json)


def file_of(output: str | None) -> str | None:
    """The file that `--output` names. `-` is standard output."""
    return None if output == "-" else output


def print_run(run: "Run", notes: tuple[str, ...]) -> None:
    """A run's lines: exact in a pipe, and harmless in a terminal."""
    from rankgauge.retrieval.trec import run_text

    for piece in run_text(run):
        shown = "\n".join(map(harmless, piece.split("\n"))) if sys.stdout.isatty() else piece
        typer.echo(shown.encode(), nl=False)
    for sentence in notes:
        note(sentence)
