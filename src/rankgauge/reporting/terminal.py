"""Any result as lines of a terminal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import singledispatch
from typing import Any

from rankgauge.core.result import Result
from rankgauge.reporting import text

ROOM = 80
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


@dataclass
class Screen:
    """Collects lines. Every way in makes the text harmless, or takes cells that already are."""

    colour: bool = False
    lines: list[str] = field(default_factory=list)

    def styled(self, line: str, style: str | None) -> str:
        return f"\x1b[{_STYLES[style]}m{line}\x1b[0m" if style and self.colour else line

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def heading(self, title: str) -> None:
        self.gap()
        self.say(title, style="bold")

    def say(self, sentence: str, lead: str = "", style: str | None = None) -> None:
        self.lines += (self.styled(line, style) for line in text.wrap(sentence, ROOM, lead))

    def columns(
        self,
        table: Mapping[str, Sequence[str]],
        left: Sequence[str] = (),
        indent: int = 0,
        fit: bool = False,
    ) -> None:
        header, *rows = text.columns(table, left, ROOM - indent if fit else None)
        self.lines += (" " * indent + line for line in [self.styled(header, "dim"), *rows])

    def table(self, table: Mapping[str, Sequence[Any]]) -> None:
        """Values as they are, with numbers to the right."""
        if table:
            left = [k for k, v in table.items() if any(isinstance(c, str | list) for c in v)]
            self.columns({key: text.cells(values) for key, values in table.items()}, left)

    def figures(self, figures: Mapping[str, Any]) -> None:
        labels = [text.harmless(key) for key in figures]
        room = max(map(text.width, labels), default=0)
        for label, value in zip(labels, figures.values(), strict=True):
            self.lines.append(f"{self.styled(label.ljust(room), 'dim')}  {text.cell(value)}")

    def __str__(self) -> str:
        return "\n".join(self.lines)


def figures_of(result: Result) -> dict[str, Any]:
    """The result's single values, without building its lists."""
    values = {f.name: getattr(result, f.name) for f in fields(result) if not f.metadata}
    values.update(values.pop("details", {}))
    return {key: value for key, value in values.items() if isinstance(value, str | int | float)}


@singledispatch
def draw(result: Result, screen: Screen) -> None:
    """Its figures, then its main table."""
    table = result.table()
    if type(result).table is Result.table:
        screen.figures({key: values[0] for key, values in table.items()})
        return
    screen.figures(figures_of(result))
    screen.gap()
    screen.table(table)
