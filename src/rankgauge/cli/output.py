"""Results go to standard output; progress, notes and errors to standard error."""

import json
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NoReturn, TextIO

from rankgauge.core.progress import listening
from rankgauge.reporting.text import harmless

if TYPE_CHECKING:
    from rankgauge.core.result import Result


def show(result: "Result", as_json: bool) -> None:
    """Print the result: as JSON, or as its figures and main table. Its notes follow."""
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        from rankgauge.reporting.forms import as_text

        colour = _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
        _print(as_text(result, colour), sys.stdout)
    sys.stdout.flush()
    for sentence in getattr(result, "notes", ()):
        note(sentence)


def note(message: str) -> None:
    _print(harmless(message), sys.stderr)


def fail(error: Exception) -> NoReturn:
    for line in f"rankgauge: {error}".split("\n"):
        note(line)
    sys.exit(2)


def showing_progress() -> AbstractContextManager[None]:
    """Within this, a terminal shows a bar for the jobs of a command that takes long."""
    if not _is_terminal(sys.stderr):
        return nullcontext()
    from rankgauge.reporting.progress_bar import ProgressBar

    return listening(ProgressBar().stage)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _print(lines: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(lines.encode(encoding, "backslashreplace").decode(encoding), file=stream)
