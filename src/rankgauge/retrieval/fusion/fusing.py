"""Fusing runs with any method, one query at a time."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import polars as pl

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, offsets_of
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.core.progress import tracked
from rankgauge.core.ranks import ROUNDING
from rankgauge.core.result import PRIVATE, Result, plain
from rankgauge.methods.method import SHARED_OPTIONS, Scores
from rankgauge.methods.registry import METHODS, find_method, method_name
from rankgauge.retrieval.fusion.comb import SCORE_METHODS, combine
from rankgauge.retrieval.fusion.pool import Pool, pools
from rankgauge.retrieval.fusion.support import Support, support
from rankgauge.retrieval.run import Run, order_within

T = TypeVar("T")

#: Threads pay only for queries that take this many seconds: quicker ones fight for the GIL.
WORTH_A_THREAD = 0.003
MOST_NOTES = 3


@dataclass(frozen=True, eq=False)
class Fusion(Result):
    method: str
    #: By run.
    weights: Mapping[str, float]
    queries: int
    notes: tuple[str, ...]
    run: Run = field(metadata=PRIVATE)
    pools: Sequence[Pool] = field(metadata=PRIVATE, repr=False)
    ties: bool = field(metadata=PRIVATE, repr=False)
    #: Where the run was written. Without such a file, `to_dict()` holds the run itself.
    output: str | None = None

    @cached_property
    def quality(self) -> dict[str, Support]:
        """By query. It is measured on first use."""
        once = np.ones(self.pools[0].runs)
        found = _each_query(
            lambda pool, query: support(
                pool.rankings(range(query, query + 1), once, ties=self.ties)
            ),
            self.pools,
            "Measuring each query",
        )
        return dict(zip(self.run.queries, found, strict=True))

    def to_dict(self) -> dict[str, Any]:
        quality = {query: dict(vars(found)) for query, found in self.quality.items()}
        unsaved = {} if self.output else {"run": plain(self.run.to_dict())}
        return {**super().to_dict(), "quality": quality, **unsaved}

    def table(self) -> dict[str, list[Any]]:
        rows = self.quality.values()
        columns = {key: [getattr(row, key) for row in rows] for key in Support.__dataclass_fields__}
        return {"query": list(self.quality), **columns}


def fusion_method(name: str) -> str:
    spelling = str(name).strip().lower().replace("-", "").replace("_", "")
    try:
        return spelling if spelling in SCORE_METHODS else method_name(name)
    except InputError:
        raise unknown_name("method", name, [*METHODS, *SCORE_METHODS]) from None


def fuse_runs(
    runs: Mapping[str, Run],
    method: str,
    weights: Mapping[str, float],
    depth: int,
    ties: bool,
    options: Mapping[str, Any],
) -> Fusion:
    used = {name: run for name, run in runs.items() if weights[name] > 0}
    answers = Counter(
        query
        for run in used.values()
        for query, length in zip(run.queries, run.lengths.tolist(), strict=True)
        if length
    )
    if not answers:
        raise InputError("the runs hold no results", "Give a run with at least one.")
    queries, counts = list(answers), np.array([weights[name] for name in used])
    pooled = pools(list(used.values()), queries, scored=ties or method in SCORE_METHODS)
    notes = []
    if lacking := [query for query, answered in answers.items() if answered < len(used)]:
        notes.append(
            f"Some run has no results for {len(lacking):,} of the {len(queries):,} queries, "
            f"such as {lacking[0]!r}. The other runs decide those."
        )
    if method in SCORE_METHODS:
        given = {k: v for k, v in options.items() if v is not None and k not in SHARED_OPTIONS}
        norm = given.pop("norm", "min-max")
        for option in given:
            raise InputError(f"{method} has no option {option!r}", "Its one option is norm.")
        scored = [(combine(pool, counts, method, norm), np.zeros(len(pool))) for pool in pooled]
    else:
        scored = _by_method(pooled, queries, method, counts, ties, options, notes)
    parts = list(
        executor.current().map(
            lambda job: _best(job[0], *job[1], depth), zip(pooled, scored, strict=True)
        )
    )
    shifts = offsets_of(np.array([len(part.documents) for part in parts])).tolist()
    run = Run(
        tuple(queries),
        offsets_of(np.concatenate([part.lengths for part in parts])),
        np.concatenate([part.codes + shift for part, shift in zip(parts, shifts, strict=False)]),
        pl.concat([part.documents for part in parts]),
        np.concatenate([part.scores for part in parts]),
        method,
    )
    return Fusion(method, weights, len(queries), tuple(notes), run, pooled, ties)


def _by_method(
    pooled: Sequence[Pool],
    queries: Sequence[str],
    name: str,
    counts: Floats,
    ties: bool,
    options: Mapping[str, Any],
    notes: list[str],
) -> list[tuple[Floats, Floats]]:
    """For each pool, its documents' scores and its queries' tolerances. Adds to `notes`."""
    method = find_method(name)

    def score_all(pool: Pool) -> tuple[Floats, Floats]:
        found = method(pool.rankings(range(len(pool)), counts, ties=ties), **options)
        return found.values, np.full(len(pool), found.tolerance)

    if method.separable:
        return list(executor.current().map(score_all, pooled))

    def score(pool: Pool, query: int) -> Scores:
        data = pool.rankings(range(query, query + 1), counts, ties=ties, named=method.breaks_ties)
        found = method(data, **options)
        if found.details.get("interrupted"):
            raise KeyboardInterrupt  # mvr took Ctrl-C to mean this query alone.
        values = found.values
        if method.breaks_ties:
            names = pool.documents[pool.starts[query] : pool.starts[query + 1]]
            values = values[names.rank("ordinal").to_numpy() - 1]
        return Scores(values, notes=found.notes, tolerance=found.tolerance)

    results = _each_query(score, pooled, "Fusing")
    scored, remarks = [], {}
    labels = iter(queries)
    for pool in pooled:
        found = list(islice(results, len(pool)))
        values = np.concatenate([scores.values for scores in found])
        scored.append((values, np.array([scores.tolerance for scores in found])))
        remarks.update({q: s.notes for s, q in zip(found, labels, strict=False) if s.notes})
    next(results, None)
    notes += (f"Query {q}: {' '.join(said)}" for q, said in islice(remarks.items(), MOST_NOTES))
    if len(remarks) > MOST_NOTES:
        notes.append(f"{name} has such notes on {len(remarks):,} queries in all.")
    return scored


def _each_query(job: Callable[[Pool, int], T], pooled: Sequence[Pool], label: str) -> Iterator[T]:
    def results() -> Iterator[T]:
        tasks = ((pool, query) for pool in pooled for query in range(len(pool)))
        slow = 0
        for task in tasks:
            start = time.perf_counter()
            result = job(*task)
            slow = slow + 1 if time.perf_counter() - start > WORTH_A_THREAD else 0
            yield result
            if slow == 3:
                yield from executor.current().map(lambda task: job(*task), tasks)

    return tracked(results(), label, sum(map(len, pooled)))


def _best(pool: Pool, values: Floats, tolerances: Floats, depth: int) -> Run:
    """Each query's best documents. Scores that differ only by rounding are made equal."""
    order = order_within(pool.starts, -values)
    values, sizes = values.take(order), np.diff(pool.starts)
    # An infinite score gets a finite slack.
    slack = ROUNDING * np.minimum(np.abs(values), np.finfo(np.float64).max)
    if tolerances.any():
        slack += tolerances.repeat(sizes)
    is_new = np.append(True, values[1:] < values[:-1] - slack[1:])
    is_new[pool.starts[:-1]] = True
    leaders = np.maximum.accumulate(np.arange(len(values)) * is_new)
    offsets = pool.starts
    if sizes.max() > depth:
        # A tie that straddles the depth is kept whole until its ids have put it in order.
        kept = leaders < (pool.starts[:-1] + depth).repeat(sizes)
        offsets = offsets_of(np.add.reduceat(kept, pool.starts[:-1], dtype=np.int64))
        order, leaders = order[kept], leaders[kept]
    run = Run.build([""] * len(pool), offsets, order, pool.documents, values.take(leaders))
    return run.top(depth)
