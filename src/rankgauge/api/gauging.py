"""The measures, and one consensus."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, Unpack, overload

from rankgauge.api.opening import input_paths, opened, opened_groups
from rankgauge.certainty.groups import Grouped, compare_groups
from rankgauge.certainty.readings import other_reading
from rankgauge.core.arrays import Seed
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.core.result import Result
from rankgauge.core.source import Source
from rankgauge.formats.options import ReadOptions
from rankgauge.measures.quality import Quality, measure
from rankgauge.methods.consensus import Consensus, consensus
from rankgauge.methods.registry import DEFAULT_METHOD, find_method, method_name

R = TypeVar("R", bound=Result)

#: The longest that a search may take to check the other reading, in seconds.
CHECK_TIME_LIMIT = 0.5


@overload
def quality(data: Any, *, by: str, **options: Any) -> Grouped: ...
@overload
def quality(data: Any, *, by: None = None, **options: Any) -> Quality: ...
@fork_safe  # type: ignore[misc]
def quality(
    data: Any,
    *,
    output: PathLike | None = None,
    by: str | None = None,
    base: float = math.e,
    rng: Seed = 0,
    scheduler: Any = None,
    **reading: Unpack[ReadOptions],
) -> Quality | Grouped:
    """Measure how well rankings cover their items, and how far the rankers agree.

    `data` is a `Rankings`, a data frame, or the path of a file, a folder or a glob. `by` names a
    column whose groups are measured apart. `base` is that of the entropies' logarithms.
    """
    measured = partial(measure, base=base, rng=rng)
    save = _saver(output, data)
    if by is not None:
        groups = opened_groups(data, by, scheduler, **reading)
        return save(compare_groups(by, groups, measured, lambda g: aggregate(g, rng=rng), rng))
    with opened(data, scheduler, **reading) as source:
        return save(measured(source))


@overload
def aggregate(data: Any, method: str = ..., *, by: str, **options: Any) -> Grouped: ...
@overload
def aggregate(data: Any, method: str = ..., *, by: None = None, **options: Any) -> Consensus: ...
@fork_safe
def aggregate(
    data: Any,
    method: str = DEFAULT_METHOD,
    *,
    output: PathLike | None = None,
    by: str | None = None,
    top: int = 3,
    time_limit: float | None = None,
    rng: Seed = 0,
    scheduler: Any = None,
    **options: Any,
) -> Consensus | Grouped:
    """Rank the items by one method. The statistical models also say how sure the ranking is.

    `data` and `by` are as for `quality`. Each item's `chance_top` is that of being in the first
    `top`. The other options are those of `read`, and those of the method, such as `prior`.
    """
    reading: Any = {key: options.pop(key) for key in ReadOptions.__annotations__ if key in options}
    if top < 1:
        raise InputError(f"top is {top}", "Give a number from 1 up.")
    name = method_name(method)
    score = partial(find_method(name), time_limit=time_limit, rng=rng, **options)
    ranked = partial(_rank, name=name, score=score, top=top, rng=rng)
    save = _saver(output, data)
    if by is not None:
        groups = opened_groups(data, by, scheduler, **reading)
        return save(compare_groups(by, groups, partial(measure, rng=rng), ranked, rng))
    with opened(data, scheduler, **reading) as source:
        return save(ranked(source))


def _saver(output: PathLike | None, data: Any) -> Callable[[R], R]:
    """Refuse a bad output before the work. What this returns writes a result and passes it on."""
    if output is None:
        return lambda result: result
    protect_inputs(output, input_paths(data))

    def save(result: R) -> R:
        from rankgauge.api.files import write

        write(result, output)
        return result

    return save


def _rank(data: Source, name: str, score: "partial[Any]", top: int, rng: Seed) -> Consensus:
    scores = score(data)
    if scores.fit is not None:
        from rankgauge.certainty.assessment import with_certainty

        scores = with_certainty(data, scores, top=top, rng=rng)
    result = consensus(data, name, scores)
    if scores.details.get("interrupted"):
        return result
    limit = score.keywords["time_limit"]
    check: Callable[[Source], Any] = partial(
        score, time_limit=CHECK_TIME_LIMIT if limit is None else min(limit, CHECK_TIME_LIMIT)
    )
    if (change := other_reading(data, result.ranking, check)) is None:
        return result
    return replace(
        result,
        notes=(*result.notes, change.sentence),
        details={**result.details, "other_reading": change},
    )
