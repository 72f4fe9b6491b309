"""Linear algebra on one thread.

The matrices here are small. On a busy machine, waking BLAS's threads for each takes a hundred times
as long as the work, and the number of threads would change the rounding.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
#: A limit for each caller inside. The setting is the process's, so the last to leave restores it.
_limits: list[Any] = []
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context, or a decorator."""
    with _lock:
        _limits.append(None if _limits else _controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            if limit := _limits.pop():
                limit.restore_original_limits()
