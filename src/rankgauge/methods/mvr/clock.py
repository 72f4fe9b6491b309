"""The time that a solve has left."""

from time import perf_counter
from typing import Any, ParamSpec, TypeVar

from rankgauge.core.jit import Kernel

P = ParamSpec("P")
R = TypeVar("R")


class Clock:
    """Counts down from a limit. It stands still while a kernel is compiled or loaded."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self._start = perf_counter()

    @property
    def spent(self) -> float:
        return perf_counter() - self._start

    @property
    def left(self) -> float:
        return self.limit - self.spent

    def run(self, kernel: Kernel[P, R], steps: float, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a kernel on about this many inner steps."""
        before = perf_counter()
        function: Any = kernel.sized(steps)
        if getattr(function, "overloads", True):
            return function(*args, **kwargs)  # type: ignore[no-any-return]
        result: R = function(*args, **kwargs)
        self._start += perf_counter() - before
        return result
