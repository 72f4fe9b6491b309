"""The seam between a job's tasks and what runs them: threads, processes or a cluster."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

from rankgauge.core.shelf import Shelf

T = TypeVar("T")
S = TypeVar("S")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def merge_tree(parts: Iterable[S], merge: Callable[[S, S], S]) -> S:
    """Merge neighbours in a balanced tree, holding only a logarithmic number of parts.

    The tree depends on the number of parts alone, so float sums do not vary with the workers.
    """
    stack: list[S] = []
    for number, part in enumerate(parts, 1):
        stack.append(part)
        for _ in range((number & -number).bit_length() - 1):
            stack[-2:] = [merge(*stack[-2:])]
    while len(stack) > 1:
        stack[-2:] = [merge(*stack[-2:])]
    return stack[0]


class Executor(ABC):
    """Runs independent tasks."""

    @abstractmethod
    def map(self, function: Callable[[T], S], tasks: Iterable[T]) -> Iterator[S]:
        """The results, in the order of the tasks, as they become ready."""

    def fold(self, function: Callable[[T], S], tasks: Iterable[T], merge: Callable[[S, S], S]) -> S:
        """The merged results of at least one task."""
        return merge_tree(self.map(function, tasks), merge)

    def hold(
        self, produce: Callable[[T], Iterable[tuple[S, Any]]], tasks: Iterable[T]
    ) -> Iterator[tuple[S, Any]]:
        """Run tasks that yield (summary, bulk) pairs, and keep the bulk out of this memory.

        Each summary comes back with a handle. A later task that is given the handle, alone or in
        a tuple or list, gets the bulk from its `load()`.
        """
        shelf = Shelf()
        held = self.map(lambda task: [(s, shelf.put(bulk)) for s, bulk in produce(task)], tasks)
        return chain.from_iterable(held)


class Threads(Executor):
    """For kernels and NumPy. No pool outlives a call, so a forked child inherits none."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers

    def map(self, function: Callable[[T], S], tasks: Iterable[T]) -> Iterator[S]:
        workers = self.workers or cores()
        rest = iter(tasks)
        first = list(islice(rest, 2))
        if workers == 1 or len(first) < 2:
            yield from map(function, chain(first, rest))
            return
        pool = ThreadPoolExecutor(workers, initializer=_current.set, initargs=(SERIAL,))
        running: deque[Future[S]] = deque()
        try:
            for task in chain(first, rest):
                running.append(pool.submit(function, task))
                if len(running) > workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


class Processes(Executor):
    """For tasks that spend their time in the interpreter. Lambdas and closures travel too."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers

    def map(self, function: Callable[[T], S], tasks: Iterable[T]) -> Iterator[S]:
        from joblib import Parallel, delayed

        run = Parallel(self.workers or cores(), return_as="generator", batch_size=1)
        yield from run(delayed(run_serially)(function, task) for task in tasks)


SERIAL = Threads(1)
_current: ContextVar[Executor | None] = ContextVar("executor", default=None)


def current() -> Executor:
    """The executor for data that is in this process: all cores, unless this is already a task."""
    return _current.get() or Threads()


@contextmanager
def using(executor: Executor) -> Iterator[None]:
    token = _current.set(executor)
    try:
        yield
    finally:
        _current.reset(token)


def run_serially(function: Callable[[T], S], task: T) -> S:
    """Run one task on one core, since its siblings have the others."""
    with using(SERIAL):
        return function(task)
