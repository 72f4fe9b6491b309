"""Rewrite the parts of the docs that come from the code: `python scripts/reference.py`."""

import inspect
import re
from pathlib import Path

import typer

import rankgauge as rg
from rankgauge.cli.app import app
from rankgauge.cli.reading import OPTIONS
from rankgauge.methods.registry import METHODS, find_method

DOCS = Path(__file__).resolve().parents[1] / "docs"
GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', ' or ') for c in line)} |" for line in lines)


def prose(docstring):
    return inspect.cleandoc(docstring).replace("*", r"\*")


def methods():
    rows = []
    for name in METHODS:
        method = find_method(name)
        marks = method.condorcet, method.breaks_ties, method.rewards_exposure
        rows.append([f"[`{name}`](#{name})", method.summary, *("yes" * mark for mark in marks)])
    return table(["Method", "Idea", "Condorcet", "Breaks ties", "Rewards exposure"], rows)


def definitions():
    texts = {name: inspect.cleandoc(find_method(name).function.__doc__) for name in METHODS}
    return "\n\n".join(f"### {name}\n\n{text}" for name, text in texts.items())


def commands():
    sections = []
    for name, command in typer.main.get_command(app).commands.items():
        context = typer.Context(command, info_name=name)
        reads = set(OPTIONS) <= {parameter.name for parameter in command.params}
        own = [p for p in command.params if not (reads and p.name in OPTIONS)]
        records = filter(None, (parameter.get_help_record(context) for parameter in own))
        rows = [[f"`{flags}`", " ".join(text.split())] for flags, text in records]
        more = "\n\nIt also takes the [reading options](formats.md#options)." * reads
        listing = table(["Argument", "Meaning"], rows)
        sections.append(f"## {name}\n\n{prose(command.help)}\n\n{listing}{more}")
    return "\n\n".join(sections)


def functions():
    builders = {
        f"Rankings.{n}": getattr(rg.Rankings, n) for n in ("from_lists", "from_array", "from_ranks")
    }
    verbs = {name: getattr(rg, name) for name in rg.__all__ if name.islower()}
    sections = []
    for name, function in (builders | verbs).items():
        parameters = inspect.signature(function).parameters.values()
        bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
        sections.append(f"### {name}\n\n`{name}{bare}`\n\n{prose(function.__doc__)}")
    return "\n\n".join(sections)


PARTS = {part.__name__: part for part in (methods, definitions, commands, functions)}


def refreshed(text):
    return GENERATED.sub(lambda found: f"{found[1]}\n{PARTS[found[2]]()}\n\n{found[3]}", text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text()))
