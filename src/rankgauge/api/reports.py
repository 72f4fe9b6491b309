"""The main job: all four answers about one data set."""

import os
import shlex
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np

from rankgauge.api.gauging import aggregate
from rankgauge.api.opening import input_paths, opened, opened_groups
from rankgauge.certainty.groups import Grouped, compare_groups, pooled
from rankgauge.certainty.outlook import checked_target
from rankgauge.core.arrays import Seed
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.core.forks import fork_safe
from rankgauge.core.progress import stage
from rankgauge.core.source import Source
from rankgauge.formats.options import ReadOptions
from rankgauge.measures.quality import measure
from rankgauge.methods.registry import DEFAULT_METHOD, method_name
from rankgauge.reporting.building import build_report
from rankgauge.reporting.contrasts import MVR_SECONDS
from rankgauge.reporting.report import Report, check_output

DEFAULT_TOP = 3


@fork_safe
def report(
    data: Any,
    *,
    output: PathLike | None = None,
    method: str = DEFAULT_METHOD,
    by: str | None = None,
    query: str | None = None,
    top: int = DEFAULT_TOP,
    target_tau: float | None = None,
    time_limit: float | None = None,
    rng: Seed = 0,
    scheduler: Any = None,
    **reading: Unpack[ReadOptions],
) -> Report:
    """Is the data good enough, what is the consensus, how sure is it, and what should come next?

    `data`, `by`, `method`, `top` and the reading options are as for `aggregate`. With `query`,
    `data` is retrieval runs. `target_tau` is the accuracy to aim for. `output` is .html or .json.
    """
    name, inputs = method_name(method), tuple(input_paths(data))
    if output is not None:
        check_output(output, inputs)
    if target_tau is not None:
        target_tau = checked_target(target_tau)
    if query is not None and by is not None:
        raise InputError("runs have no column to group by", "Leave out either by or query.")
    # The report names its seed, so a generator only serves to draw one.
    seed = int(
        rng if isinstance(rng, int | np.integer) else np.random.default_rng(rng).integers(2**32)
    )
    options = {
        "method": None if name == DEFAULT_METHOD else name,
        "by": by,
        "query": query,
        "top": None if top == DEFAULT_TOP else top,
        "target_tau": target_tau,
        "time_limit": time_limit,
        **reading,
    }
    command = _command(data, options, seed)
    if query is not None:
        from rankgauge.api.runs import query_rankings

        data = query_rankings(data, query)
    limit = MVR_SECONDS if time_limit is None else time_limit
    rank: Callable[..., Any] = partial(aggregate, top=top, time_limit=limit, rng=seed)
    groups: Grouped | None = None
    if by is not None:
        parts = opened_groups(data, by, scheduler, **reading)
        groups = compare_groups(
            by, parts, partial(measure, rng=seed), partial(rank, method=name), seed
        )
        data, reading = pooled(parts), {}
    with stage("Making the report"), opened(data, scheduler, **reading) as source:
        consensus = rank(source, name)
        model = consensus if "model" in consensus.details else rank(_settled(source))
        result = build_report(
            source,
            consensus,
            model,
            groups=groups,
            target_tau=target_tau,
            time_limit=limit,
            seed=seed,
            command=command,
            inputs=inputs,
        )
    if output is not None:
        result.save(output)
    return result


def _settled(source: Source) -> Source:
    """The same rankings, with no need to check the other reading again."""
    return source.with_reading(source.unranked)


def _command(data: Any, options: Mapping[str, Any], seed: int) -> str:
    given = {key: value for key, value in options.items() if value is not None}
    files = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(file, str | os.PathLike) for file in files):
        arguments = "".join(f"{key}={value!r}, " for key, value in given.items())
        return f"rankgauge.report(data, {arguments}rng={seed})"
    words = ["rankgauge", "report", *map(os.fspath, files)]
    for key, value in {**given, "seed": seed}.items():
        listed = isinstance(value, list | tuple)
        words += [f"--{key.replace('_', '-')}", ",".join(map(str, value)) if listed else str(value)]
    return shlex.join(words)
