"""From whatever a caller holds to runs."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from rankgauge.core.arrays import offsets_of
from rankgauge.core.errors import InputError
from rankgauge.retrieval.trec import Run, read_qrels, read_run

_NESTED = "Give a file, or a dict such as {'query': {'document': 1.5}}."


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def as_run(source: Any) -> Run:
    """From a file, scores by query and document, a Run, or a result that has one as `run`."""
    if is_path(source):
        return read_run(source)
    if isinstance(source, Mapping):
        return _from_nested(source)
    run = getattr(source, "run", source)
    if not isinstance(run, Run):
        raise InputError(f"a {type(source).__name__} is not a run", _NESTED)
    return run


def as_qrels(source: Any) -> Run:
    """From a file, or from grades by query and document."""
    qrels = read_qrels(source) if is_path(source) else as_run(source)
    if not len(qrels.codes):
        raise InputError(
            "there are no judgments",
            "Give at least one, as `query 0 document grade`.",
            source if is_path(source) else None,
        )
    if not np.isfinite(qrels.scores).all():
        raise InputError("a grade is infinite", "Give a number such as 0, 1 or 2.")
    return qrels


def named_runs(runs: Any) -> dict[str, Any]:
    """One run, a list of them or a dict of them, by name. Nothing is read yet."""
    if isinstance(runs, Mapping) and _holds_runs(runs):
        return {str(name): source for name, source in runs.items()}
    several = isinstance(runs, Iterable) and not isinstance(runs, str | Mapping)
    sources = list(runs) if several and not hasattr(runs, "run") else [runs]
    if not sources:
        raise InputError("there is no run", "Give at least one.")
    names = [Path(source).name if is_path(source) else _tag(source) for source in sources]
    uses = Counter(names)
    names = [
        str(source) if uses[name] > 1 and is_path(source) else name
        for name, source in zip(names, sources, strict=True)
    ]
    uses = Counter(names)
    return {
        name if uses[name] == 1 else f"{name}-{number}": source
        for number, (name, source) in enumerate(zip(names, sources, strict=True), 1)
    }


def _tag(source: Any) -> str:
    return "run" if isinstance(source, Mapping) else as_run(source).tag


def _holds_runs(given: Mapping[Any, Any]) -> bool:
    """Whether its values are runs, rather than the scores of one query each."""
    return any(
        is_path(value)
        or isinstance(getattr(value, "run", value), Run)
        or (isinstance(value, Mapping) and isinstance(next(iter(value.values()), 0), Mapping))
        for value in given.values()
    )


def _from_nested(nested: Mapping[Any, Any]) -> Run:
    rows = list(nested.values())
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("each query needs a dict of its documents", _NESTED)
    documents = list(chain.from_iterable(rows))
    if set(map(type, documents)) - {str}:
        documents = list(map(str, documents))
        for row in rows:
            _distinct_ids(row)
    try:
        values = chain.from_iterable(row.values() for row in rows)
        scores = np.fromiter(values, np.float64, len(documents))
    except (TypeError, ValueError, OverflowError):
        scores = np.array([np.nan])
    if np.isnan(scores).any():
        raise InputError("a score or a grade is not a number", _NESTED)
    offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    return Run.build(_distinct_ids(nested), offsets, np.arange(len(scores)), documents, scores)


def _distinct_ids(keys: Iterable[Any]) -> list[str]:
    ids = list(map(str, keys))
    if len(set(ids)) < len(ids):
        twice = Counter(ids).most_common(1)[0][0]
        raise InputError(f"the id {twice!r} is given twice", "Ids are compared as text.")
    return ids


def checked_count(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise InputError(f"{name} is {value!r}", "Give a whole number from 1 up.")
    return min(int(value), 2**31 - 1)
