"""Working in a forked child, where polars waits for ever on threads that only the parent has.

Such a child hands its calls to a fresh interpreter, which lives until the child ends.
"""

import os
import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class _Deputy:
    def __init__(self) -> None:
        self._process: Any = None
        self._lock = threading.Lock()

    def call(self, *task: Any) -> Any:
        import pickle
        import subprocess

        import cloudpickle

        request = cloudpickle.dumps((os.getcwd(), *task))
        with self._lock:
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-c", f"import {__name__} as forks; forks.serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            process: Any = self._process
            try:
                process.stdin.write(request)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except BaseException:
                # An answer that comes later would be taken for that of the next call.
                process.kill()
                self._process = None
                raise


_deputy: _Deputy | None = None


def _after_fork() -> None:
    global _deputy
    _deputy = _Deputy() if "polars" in sys.modules else None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def serve() -> None:
    import pickle
    import signal

    import cloudpickle

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        folder, verb, args, options = pickle.load(requests)
        os.chdir(folder)
        answer: tuple[Any, Exception | None, Any]
        try:
            answer = verb(*args, **options), None, options.get("rng")
        except Exception as error:
            answer = None, error, None
        answers.write(cloudpickle.dumps(answer))
        answers.flush()


def _all_in_memory(verb: Callable[..., Any], /, *args: Any, **options: Any) -> bool:
    from inspect import signature

    from rankgauge.core.rankings import Rankings

    given = signature(verb).bind(*args, **options).arguments
    files = (given.get(name) for name in ("output", "path", "items", "rankers", "conflicts"))
    return isinstance(given.get("data"), Rankings) and all(file is None for file in files)


def fork_safe(verb: Callable[P, R]) -> Callable[P, R]:
    """For every public function that may reach polars."""

    @wraps(verb)
    def call(*args: P.args, **options: P.kwargs) -> R:
        if _deputy is None or _all_in_memory(verb, *args, **options):
            return verb(*args, **options)
        result: R
        result, error, rng = _deputy.call(call, args, options)
        if error is not None:
            raise error
        if hasattr(rng, "bit_generator"):
            options["rng"].bit_generator.state = rng.bit_generator.state  # type: ignore[attr-defined]
        return result

    return call
