"""The seam between a job's tasks and what runs them: threads, processes or a cluster."""

import os
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import reduce
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from rankgauge.core.shelf import Shelf

T = TypeVar("T")
S = TypeVar("S")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Tree(Generic[S]):
    """Merges neighbours in a balanced tree as they arrive, and so holds few parts at a time.

    The tree depends on the number of parts alone, so float sums do not vary with the workers.
    """

    def __init__(self, merge: Callable[[S, S], S]) -> None:
        self._merge, self._lock = merge, threading.Lock()
        #: By first part and number of parts.
        self._nodes: dict[tuple[int, int], S] = {}

    def add(self, first: int, part: S) -> None:
        width = 1
        while True:
            with self._lock:
                if (first ^ width, width) not in self._nodes:
                    self._nodes[first, width] = part
                    return
                other = self._nodes.pop((first ^ width, width))
            part = self._merge(other, part) if first & width else self._merge(part, other)
            first, width = first & ~width, 2 * width

    def total(self) -> S:
        nodes = (self._nodes.pop(key) for key in sorted(self._nodes, reverse=True))
        return reduce(lambda later, earlier: self._merge(earlier, later), nodes)


def merge_tree(parts: Iterable[S], merge: Callable[[S, S], S]) -> S:
    tree = _Tree(merge)
    for number, part in enumerate(parts):
        tree.add(number, part)
    return tree.total()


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

    def fold(self, function: Callable[[T], S], tasks: Iterable[T], merge: Callable[[S, S], S]) -> S:
        """The caller works too. Handing it each result would cost more than a short task does."""
        waiting = deque(enumerate(tasks))
        workers = min(self.workers or cores(), len(waiting))
        if workers < 2:
            return merge_tree((function(task) for _, task in waiting), merge)
        tree = _Tree(merge)
        errors: dict[int, BaseException] = {}

        def work() -> None:
            with using(SERIAL), suppress(IndexError):
                while not errors:
                    number, task = waiting.popleft()
                    try:
                        tree.add(number, function(task))
                    except BaseException as error:
                        errors[number] = error
                        if isinstance(error, KeyboardInterrupt):
                            raise

        # On Ctrl-C nothing waits for these, since a summary leaves nothing to clean up.
        others = [threading.Thread(target=work, daemon=True) for _ in range(workers - 1)]
        try:
            for thread in others:
                thread.start()
            work()
        finally:
            waiting.clear()
        for thread in others:
            thread.join()
        if errors:
            raise errors[min(errors)]
        return tree.total()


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
