"""A progress bar on standard error, for commands that have run for a while."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rankgauge.core.progress import Advance
from rankgauge.reporting.text import clip, harmless

QUIET_SECONDS = 2.0
FRAME_SECONDS = 0.1


@dataclass(eq=False)
class _Job:
    label: str
    total: float | None
    done: float = 0.0

    def advance(self, amount: float) -> None:
        self.done += amount


class ProgressBar:
    """Jobs only add up numbers. A thread draws them, and wipes its lines when the last one ends."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._jobs: list[_Job] = []

    @contextmanager
    def stage(self, label: str, total: float | None) -> Iterator[Advance]:
        job, finished = _Job(clip(harmless(label), 40), total), threading.Event()
        painter = None if self._jobs else threading.Thread(target=self._paint, args=[finished])
        self._jobs.append(job)
        if painter:
            painter.daemon = True
            painter.start()
        try:
            yield job.advance
        finally:
            self._jobs.remove(job)
            finished.set()
            if painter:
                painter.join()

    def _paint(self, finished: threading.Event) -> None:
        if finished.wait(max(FRAME_SECONDS, self._started + QUIET_SECONDS - time.monotonic())):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar as Bar
        from rich.table import Table
        from rich.text import Text

        with Live(
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as live:
            while not finished.is_set():
                grid = Table.grid(padding=(0, 1))
                elapsed = f"{time.monotonic() - self._started:.0f} s"
                for job in list(self._jobs):
                    share = f"{min(job.done / job.total, 1):.0%}" if job.total else ""
                    bar = Bar(job.total or None, job.done, width=24)
                    grid.add_row(Text(job.label), bar, share, elapsed)
                    elapsed = ""
                live.update(grid, refresh=True)
                finished.wait(FRAME_SECONDS)
