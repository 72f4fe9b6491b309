"""The options that say how to read a file, for every command that reads rankings."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from rankgauge.cli.options import Unranked

OPTIONS: dict[str, Any] = {"unranked": Unranked}


def reads_rankings(command: Callable[..., None]) -> Callable[..., None]:
    """Add the reading options to a command, which gets those that were given as `**reading`."""
    signature = inspect.signature(command)
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in OPTIONS.items()
    ]

    @wraps(command)
    def run(**values: Any) -> None:
        command(**{k: v for k, v in values.items() if k not in OPTIONS or v is not None})

    run.__signature__ = signature.replace(parameters=own + added)  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in own + added}
    return run
