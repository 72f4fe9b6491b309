"""Long jobs say how far they are. Nothing is shown unless a caller, such as the CLI, listens."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Advance: TypeAlias = Callable[[float], None]
Listener: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def stage(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Announce a job. Call what this yields with each amount of work done."""
    listener = _listener.get()
    return listener(label, total) if listener else nullcontext(lambda amount: None)


def tracked(steps: Iterable[T], label: str, total: float | None = None) -> Iterator[T]:
    """Announce a job that advances by one with each element."""
    with stage(label, total) as advance:
        for step in steps:
            yield step
            advance(1)
