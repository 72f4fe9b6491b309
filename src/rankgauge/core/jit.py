"""Loops that are compiled by numba, but only once there is enough work to repay the wait."""

import os
import sys
import threading
from collections.abc import Callable
from functools import update_wrapper
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

# Steps of an inner loop that the interpreter runs in about the time that it takes to start numba,
# and, once it is started, to load one more kernel.
STEPS_WORTH_STARTING = 250_000
STEPS_WORTH_LOADING = 20_000

_compiling = threading.RLock()


def _renew_lock() -> None:
    global _compiling
    _compiling = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


class Kernel(Generic[P, R]):
    """One function that runs either interpreted or compiled, without the GIL.

    A kernel may call kernels of its own file only: numba's cache does not notice edits elsewhere.
    """

    def __init__(self, function: Callable[P, R], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options
        self._compiled: Callable[P, R] | None = None
        self._steps = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        """Run interpreted. This is how one interpreted kernel calls another."""
        return self._function(*args, **kwargs)

    def __reduce__(self) -> str:
        return self._function.__qualname__

    def sized(self, steps: float) -> Callable[P, R]:
        """The quicker form for a call of about this many inner steps. Small calls add up."""
        self._steps += steps
        worth = STEPS_WORTH_LOADING if "numba" in sys.modules else STEPS_WORTH_STARTING
        return self.compiled if self._steps > worth else self._function

    @property
    def compiled(self) -> Callable[P, R]:
        if self._compiled is None:
            with _compiling:
                self._compiled = self._compiled or self._compile()
        return self._compiled

    def _compile(self) -> Callable[P, R]:
        import numba

        function = self._function
        scope = dict(function.__globals__)
        for name in function.__code__.co_names:
            if isinstance(callee := scope.get(name), Kernel):
                scope[name] = callee.compiled
        twin = FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **self._options}
        compiled: Callable[P, R]
        try:
            compiled = numba.njit(twin, cache=True, **options)
            _load_lightly(getattr(compiled, "_cache", None))
        except RuntimeError:  # No folder is writable.
            compiled = numba.njit(twin, **options)
        return compiled


def _load_lightly(cache: Any) -> None:
    """Before it reads its cache, numba imports all that compiling needs, which takes 0.3 s.

    Compiled code needs only the runtime. A numba that lacks these private parts loads as usual.
    """
    from numba.core.runtime import rtsys

    def load(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    if hasattr(cache, "_load_overload") and hasattr(cache, "_guard_against_spurious_io_errors"):
        cache.load_overload = load


def kernel(**options: Any) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Mark a function as a kernel. Options go to `numba.njit`. Call it as `f.sized(steps)(...)`."""
    return lambda function: Kernel(function, options)
