"""The `rankgauge` command and its subcommands."""

from importlib import import_module
from typing import Annotated

import typer

from rankgauge import __version__

# A command is the function of that name in that module.
COMMANDS = {
    "report": "reports",
    "quality": "gauging",
    "aggregate": "gauging",
    "compare": "gauging",
    "plan": "planning",
    "convert": "files",
    "simulate": "simulating",
    "thin": "simulating",
    "study": "studying",
    "index": "searching",
    "search": "searching",
    "evaluate": "runs",
    "fuse": "runs",
    "links": "linking",
}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"rankgauge {__version__}")
        raise typer.Exit


@app.callback()
def rankgauge(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Is this ranking data good enough, what is the consensus, how sure is it, and what should be
    collected next? Start with: rankgauge report FILE
    """


for name, module in COMMANDS.items():
    app.command(name)(getattr(import_module(f"rankgauge.cli.{module}"), name))
