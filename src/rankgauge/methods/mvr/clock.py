"""The time that a solve has left."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from time import perf_counter
from typing import Any, ParamSpec, TypeVar

from rankgauge.core.jit import Kernel

P = ParamSpec("P")
R = TypeVar("R")

_loaded: set[Kernel[..., Any]] = set()
_solves = count()


class Clock:
    """Counts down from a limit. It stands still while a kernel is compiled or loaded."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self._start = perf_counter()
        # A process that solves again and again, as a study does, repays any compiling.
        self._habitual = next(_solves) >= 4

    @property
    def spent(self) -> float:
        return perf_counter() - self._start

    @property
    def left(self) -> float:
        return self.limit - self.spent

    @contextmanager
    def stopped(self) -> Iterator[None]:
        before = perf_counter()
        try:
            yield
        finally:
            self._start += perf_counter() - before

    def run(self, kernel: Kernel[P, R], steps: float, *args: P.args, **kwargs: P.kwargs) -> R:
        """Call a kernel on about this many inner steps."""
        if kernel in _loaded:
            return kernel.compiled(*args, **kwargs)
        with self.stopped():
            function = kernel.compiled if self._habitual and _loaded else kernel.sized(steps)
            if hasattr(function, "py_func"):
                _loaded.add(kernel)
                return function(*args, **kwargs)
        return function(*args, **kwargs)
