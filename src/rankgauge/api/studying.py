"""Experiments over a grid, the paper's among them."""

import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from rankgauge.core.arrays import Seed
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.core.executor import Executor, Processes
from rankgauge.core.files import PathLike
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.reporting.style import CHART_SUFFIXES
from rankgauge.simulation.parameters import checked_number, checked_whole, random_stream
from rankgauge.simulation.thinning import reading_notes
from rankgauge.studies import grid, paper
from rankgauge.studies.cells import ENTROPIES, RealData
from rankgauge.studies.plan import Plan, conduct, grid_plan
from rankgauge.studies.result import Study
from rankgauge.studies.store import Store

MAX_TRIALS = 1_000_000
MAX_WORKERS = 1_024
CHART_KINDS = (*(suffix[1:] for suffix in CHART_SUFFIXES), "none")
_DEFAULTS = {
    "items": paper.ITEMS,
    "rankings": paper.RANKINGS,
    "length": None,
    "alpha": (0, 1, 2, 3),
    "measure": ENTROPIES,
    "method": paper.METHODS,
}


@fork_safe
def study(
    name: str = "grid",
    *,
    model: Any = None,
    items: Any = None,
    rankings: Any = None,
    length: Any = None,
    alpha: Any = None,
    theta: Any = None,
    ratio: Any = None,
    beta: Any = None,
    data: Any = None,
    unranked: str | None = None,
    measure: Any = None,
    method: Any = None,
    dublin: Any = None,
    agh: Any = None,
    trials: int = 100,
    output: PathLike | None = None,
    charts: str = "svg",
    workers: int | None = None,
    scheduler: Any = None,
    time_limit: float | None = None,
    rng: Seed = 0,
) -> Study:
    """Run `paper`, or a `grid` whose sides, from `model` to `method`, each take a list of values.

    A method is a registered name or a function of a `Rankings`. `data` thins real rankings instead
    of simulating. With an `output` (a folder, or a .csv or .parquet file) the table and the charts
    are written, and a study that was interrupted resumes.
    """
    sides = {
        "model": model, "items": items, "rankings": rankings, "theta": theta, "ratio": ratio,
        "beta": beta, "length": length, "alpha": alpha, "data": data, "unranked": unranked,
        "measure": measure, "method": method,
    }  # fmt: skip
    sides, real = _given(sides), _given({paper.DUBLIN: dublin, paper.AGH: agh})
    if charts not in CHART_KINDS:
        raise unknown_name("kind of chart", charts, CHART_KINDS)
    stream = random_stream(rng)
    protocol = grid.Protocol(
        checked_whole("trials", trials, 2 if name == "paper" else 1, MAX_TRIALS),
        int(rng if isinstance(rng, int | np.integer) else stream.integers(2**53)),
        None if time_limit is None else checked_number("time_limit", time_limit, 0),
    )
    if name == "paper":
        _refuse(list(sides), "the paper's grid is fixed", "Leave out `paper` for your own grid.")
        plan = paper.paper_plan(protocol, [_real(k, v, "unseen") for k, v in real.items()])
    elif name == "grid":
        _refuse(list(real), "this is a grid of your own", "Give real rankings as data.")
        if data is not None:
            real = sides["data"] = _labelled(data)
        plan = _own_plan(protocol, sides)
    else:
        raise unknown_name("study", name, ("paper", "grid"))
    store = None if output is None else Store(output, real.values())
    with _executor(workers, scheduler) as executor:
        return conduct(plan, executor, store, None if charts == "none" else charts)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: list[str], reason: str, cure: str) -> None:
    if options:
        raise InputError(f"{reason}, so it has no use for {' or '.join(options)}", cure)


def _own_plan(protocol: grid.Protocol, given: dict[str, Any]) -> Plan:
    side = {**_DEFAULTS, **given}
    noise = {name: given.get(name) for name in ("theta", "ratio", "beta")}
    notes = []
    if "data" in given:
        unused = [name for name in ("model", "items", "rankings", *noise) if name in given]
        _refuse(unused, "this grid thins real data", "Leave out one or the other.")
        if "length" not in given:
            raise InputError("thinning needs a length", "Say how many items each ranker keeps.")
        real = [_real(k, v, given.get("unranked")) for k, v in given["data"].items()]
        settings = grid.thinnings(real, side["length"], side["alpha"])
        notes = [f"{one.label}: {note}" for one in real for note in reading_notes(one.data)]
    else:
        _refuse(["unranked"] * ("unranked" in given), "this grid reads no data", "Leave it out.")
        generators = grid.models(given.get("model"), noise)
        settings = grid.synthetic(
            generators, side["items"], side["rankings"], side["length"], side["alpha"]
        )
    return grid_plan(protocol.cells("grid", settings, side["measure"], side["method"]), notes)


def _labelled(data: Any) -> dict[str, Any]:
    """One data set, a list of them, or a mapping that labels them."""
    if isinstance(data, Mapping):
        return {str(label): one for label, one in data.items()}
    labelled: dict[str, Any] = {}
    for number, one in enumerate(data if isinstance(data, list | tuple) else [data], 1):
        label = Path(one).name if isinstance(one, str | os.PathLike) else f"data {number}"
        labelled[f"{label} ({number})" if label in labelled else label] = one
    return labelled


def _real(label: str, data: Any, unranked: str | None) -> RealData:
    from rankgauge.api.opening import opened

    with opened(data, unranked=unranked) as source:
        rows = source.collect(lambda chunk: chunk)
        reading: dict[str, Any] = {"unranked": source.unranked, "assumed": source.assumed}
        return RealData(label, Rankings(items=source.items, rows=rows, **reading))


def _executor(workers: int | None, scheduler: Any) -> AbstractContextManager[Executor]:
    if scheduler is not None:
        from rankgauge.core.cluster import connected

        _refuse(["workers"] * (workers is not None), "a cluster has its own", "Leave it out.")
        return connected(scheduler)
    count = None if workers is None else checked_whole("workers", workers, 1, MAX_WORKERS)
    return nullcontext(Processes(count))
