"""Cells into rows of means. Each trial has its own random stream, so the workers do not matter."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankgauge.core.executor import Executor, run_serially
from rankgauge.core.progress import listening, stage
from rankgauge.studies.cells import Cell, Figures
from rankgauge.studies.result import Row
from rankgauge.studies.store import Store

#: Cells are cut up until there are about this many tasks to share out.
TASKS = 512


class _Task(NamedTuple):
    cell: Cell
    trials: range


def _perform(task: _Task) -> list[Figures]:
    with listening(None):
        return [run_serially(task.cell.trial, number) for number in task.trials]


def _fingerprint(cell: Cell) -> str | None:
    with listening(None):
        return run_serially(Cell.fingerprint, cell)


def _summary(trials: list[Figures]) -> list[list[Any]]:
    """Method, measure, mean, standard error and the number of trials, for each figure."""
    figures = []
    for key in dict.fromkeys(key for trial in trials for key in trial):
        values = np.array([trial.get(key, np.nan) for trial in trials])
        values = values[~np.isnan(values)]
        mean = float(values.mean()) if len(values) else None
        error = float(values.std(ddof=1) / len(values) ** 0.5) if len(values) > 1 else None
        figures.append([*key, mean, error, len(values)])
    return figures


def run(cells: Sequence[Cell], executor: Executor, store: Store | None) -> tuple[list[Row], int]:
    """The rows of all cells, and how many cells were taken from the store."""
    done = {
        cell.key: entry["figures"]
        for cell in cells
        if store
        and (entry := store.cells.get(cell.key))
        and entry["fingerprint"] == _fingerprint(cell)
    }
    resumed = sum(cell.key in done for cell in cells)
    waiting = {cell.key: cell for cell in cells if cell.key not in done}.values()
    tasks = []
    for cell in waiting:
        step = max(1, cell.trials * len(waiting) // TASKS)
        tasks += [
            _Task(cell, range(cell.trials)[n : n + step]) for n in range(0, cell.trials, step)
        ]
    if tasks:
        trials: list[Figures] = []
        with stage("Running trials", sum(cell.trials for cell in waiting)) as advance:
            for (cell, _), figures in zip(tasks, executor.map(_perform, tasks), strict=True):
                trials += figures
                advance(len(figures))
                if len(trials) == cell.trials:
                    done[cell.key], trials = _summary(trials), []
                    if store:
                        entry = {"cell": cell.key, "fingerprint": _fingerprint(cell)}
                        store.record({**entry, "figures": done[cell.key]})
    rows = [
        Row(cell.experiment, *cell.setting.columns.values(), *figure)
        for cell in cells
        for figure in done[cell.key]
    ]
    return rows, resumed
