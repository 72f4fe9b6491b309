"""The executor for a Dask cluster. Dask schedules, moves data and recovers from lost workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from rankgauge.core.errors import RankgaugeError
from rankgauge.core.executor import Executor, merge_tree, run_serially

T = TypeVar("T")
S = TypeVar("S")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
#: Summaries that one task merges. A power of two keeps the tree that of the other executors.
FAN_IN = 8


@dataclass(frozen=True)
class _Held:
    bulk: Any

    def load(self) -> Any:
        return self.bulk


def _produce_all(produce: Callable[[T], Iterable[tuple[S, Any]]], task: T) -> list[tuple[S, Any]]:
    return list(produce(task))


def _summaries(produced: list[tuple[S, Any]]) -> list[S]:
    return [summary for summary, _ in produced]


def _bulk(produced: list[tuple[S, Any]], position: int) -> _Held:
    return _Held(produced[position][1])


class Cluster(Executor):
    def __init__(self, client: Any) -> None:
        self.client = client

    def _submit(self, function: Callable[[T], Any], tasks: Iterable[T]) -> list[Any]:
        futures: list[Any] = self.client.map(
            partial(run_serially, function), list(tasks), pure=False
        )
        return futures

    def map(self, function: Callable[[T], S], tasks: Iterable[T]) -> Iterator[S]:
        futures = self._submit(function, tasks)[::-1]
        while futures:
            yield futures.pop().result()

    def fold(self, function: Callable[[T], S], tasks: Iterable[T], merge: Callable[[S, S], S]) -> S:
        # Only the root comes back: the rest of the tree is merged on the workers.
        parts = self._submit(function, tasks)
        while len(parts) > 1:
            groups = [parts[at : at + FAN_IN] for at in range(0, len(parts), FAN_IN)]
            parts = self._submit(partial(merge_tree, merge=merge), groups)
        merged: S = parts[0].result()
        return merged

    def hold(
        self, produce: Callable[[T], Iterable[tuple[S, Any]]], tasks: Iterable[T]
    ) -> Iterator[tuple[S, Any]]:
        produced = self._submit(partial(_produce_all, produce), tasks)[::-1]
        summaries = self.client.map(_summaries, produced, pure=False)
        while produced:
            future = produced.pop()
            for position, summary in enumerate(summaries.pop().result()):
                yield summary, self.client.submit(_bulk, future, position, pure=False)


@contextmanager
def connected(scheduler: Any) -> Iterator[Cluster]:
    """`scheduler` is an address, or a `dask.distributed.Client`, which is left open."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError:
        raise RankgaugeError(
            "a scheduler needs Dask, which is not installed",
            'Install the extra rankgauge[cluster]: pip install ".[cluster]" in its source folder.',
        ) from None
    with ExitStack() as stack:
        client: Any = scheduler
        try:
            if isinstance(scheduler, str):
                client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
                stack.callback(client.close)
        except (OSError, ValueError) as error:
            raise RankgaugeError(
                f"no Dask scheduler answers at {scheduler}",
                "Check the address, such as tcp://HOST:8786, and that `dask scheduler` runs there.",
            ) from error
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise RankgaugeError(
                "the Dask scheduler has no workers", "Start some with `dask worker ADDRESS`."
            ) from error
        try:
            yield Cluster(client)
        except (KilledWorker, FutureCancelledError) as error:
            raise RankgaugeError(
                f"the cluster could not finish: {error}",
                "Check that the scheduler still runs, and that workers have memory and disk left.",
            ) from error
