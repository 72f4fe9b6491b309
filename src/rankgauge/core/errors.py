"""The errors that rankgauge raises on purpose. The CLI prints them and exits with 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


class RankgaugeError(Exception):
    """A problem that the user can mend: where it is, what it is, and the cure."""

    def __init__(
        self,
        problem: str,
        cure: str = "",
        file: str | PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(problem, cure, file, line)
        self.problem, self.cure, self.file, self.line = problem, cure, file, line

    def __str__(self) -> str:
        place = [str(self.file)] if self.file else []
        if self.line is not None:
            place.append(f"line {self.line}")
        prefix = ", ".join(place) + ": " if place else ""
        return f"{prefix}{self.problem.rstrip('.')}. {self.cure}".rstrip()


class InputError(RankgaugeError, ValueError):
    """The data or an option is wrong or ambiguous."""


class TooLargeError(RankgaugeError):
    """The job is past a stated limit, and was refused before it started."""


def unknown_name(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not on offer."""
    return InputError(f"unknown {kind} {name!r}", f"Choose from: {', '.join(choices)}.")


@contextmanager
def from_line(first_line: int) -> Iterator[None]:
    """For work on a part of a file: errors count their lines from this one."""
    try:
        yield
    except RankgaugeError as error:
        line = first_line - 1 + (error.line or 1)
        raise type(error)(error.problem, error.cure, line=line) from None
