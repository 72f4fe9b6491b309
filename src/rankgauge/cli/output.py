"""Results go to standard output; progress, notes and errors to standard error."""

import json
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from rankgauge.core.result import Result


def show(result: "Result", as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        print(result.table())


def note(message: str) -> None:
    print(message, file=sys.stderr)


def fail(error: Exception) -> NoReturn:
    note(f"rankgauge: {error}")
    sys.exit(2)


def showing_progress() -> AbstractContextManager[None]:
    return nullcontext()
