"""The `study` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rankgauge.cli.options import Json, Seed, TimeLimit, Unranked
from rankgauge.cli.output import show
from rankgauge.core.errors import InputError

Texts = list[str] | None


def _side(text: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="A,B,...", help=text)


def _words(given: Texts) -> list[str] | None:
    """A side's values, whether separated by commas or given by repeating the option."""
    words = [word for text in given or () for word in text.replace(",", " ").split()]
    return None if given is None else words


def _numbers(name: str, given: Texts) -> list[float] | None:
    if (words := _words(given)) is None:
        return None
    try:
        return [int(word) if word.isdecimal() else float(word) for word in words]
    except ValueError:
        raise InputError(
            f"--{name} cannot be {','.join(given or ())!r}", "Give numbers, such as 0,0.5,1."
        ) from None


def study(
    name: Annotated[
        str, typer.Argument(metavar="[NAME]", help="paper, or by default a grid of your own.")
    ] = "grid",
    model: Annotated[Texts, _side("Generators: mallows, plackett-luce, ability (all).")] = None,
    items: Annotated[Texts, _side("Numbers of items (50).")] = None,
    rankings: Annotated[Texts, _side("Numbers of rankings (1000).")] = None,
    length: Annotated[Texts, _side("Items in a ranking, or ranges such as 2-10 (10).")] = None,
    alpha: Annotated[Texts, _side("Skews of the selection (0,1,2,3).")] = None,
    theta: Annotated[Texts, _side("Noise levels of mallows (0.1).")] = None,
    ratio: Annotated[Texts, _side("Noise levels of plackett-luce (0.9).")] = None,
    beta: Annotated[Texts, _side("Noise levels of ability (0.8).")] = None,
    data: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Thin these real rankings instead. Repeat for more."),
    ] = None,
    unranked: Unranked = None,
    measure: Annotated[Texts, _side("Measures of the data, or '' (both entropies).")] = None,
    method: Annotated[Texts, _side("Methods, or '' (the paper's five).")] = None,
    dublin: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For paper: PrefLib's 00001-00000002.soi.")
    ] = None,
    agh: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For paper: PrefLib's 00009-00000001.soc.")
    ] = None,
    trials: Annotated[int, typer.Option(help="Data sets drawn for each cell.")] = 100,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder (study-NAME), or the table's name: a .csv or .parquet file.",
        ),
    ] = None,
    charts: Annotated[
        str, typer.Option(metavar="svg|png|html|none", help="The kind of chart files.")
    ] = "svg",
    workers: Annotated[int | None, typer.Option(help="Processes to use (all cores).")] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    time_limit: TimeLimit = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run experiments over a grid, or reproduce the paper.

    After an interruption, the same command resumes.
    """
    from rankgauge.api import studying

    sides = {
        "items": items, "rankings": rankings, "alpha": alpha,
        "theta": theta, "ratio": ratio, "beta": beta,
    }  # fmt: skip
    numbers: dict[str, Any] = {key: _numbers(key, values) for key, values in sides.items()}
    found = studying.study(
        name,
        model=_words(model),
        length=_words(length),
        data=data,
        unranked=unranked,
        measure=_words(measure),
        method=_words(method),
        dublin=dublin,
        agh=agh,
        trials=trials,
        output=output or f"study-{name}",
        charts=charts,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        rng=seed,
        **numbers,
    )
    show(found, as_json)
