"""Evaluating and fusing runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import Bools, Seed
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.reporting import text
from rankgauge.retrieval.evaluation.judged import judge
from rankgauge.retrieval.evaluation.names import DEFAULT_MEASURES, parse_measures
from rankgauge.retrieval.evaluation.result import Evaluation, evaluation
from rankgauge.retrieval.fusion.fusing import Fusion, fuse_runs, fusion_method
from rankgauge.retrieval.fusion.pool import pools
from rankgauge.retrieval.inputs import as_qrels, as_run, checked_count, named_runs
from rankgauge.retrieval.trec import Run, write_run

#: Seconds that `mvr` gets for each query.
FUSION_TIME_LIMIT = 1.0


@fork_safe
def evaluate(
    qrels: Any,
    runs: Any,
    measures: str | Iterable[object] | None = None,
    *,
    threshold: float = 1,
    depth: int | None = None,
    shared_queries: bool = False,
    query: str | Iterable[str] | None = None,
    curve: bool = False,
    chart: PathLike | None = None,
    rng: Seed = 0,
) -> Evaluation:
    """Measure one run or several against judgments, and test the differences between them.

    A run is a TREC file, `{query: {document: score}}`, or the result of `search`, `fuse` or
    `links`; `runs` is one, a list, or a dict by name. `qrels` is a file or a dict of grades.

    Grades from `threshold` up are relevant, and only the first `depth` results count. A judged
    query that a run lacks scores 0, unless `shared_queries` leaves it out. `query` picks some.
    `curve` adds the precision-recall curves, and `chart` draws them to a .svg, .png or .html file.
    """
    chosen = parse_measures(DEFAULT_MEASURES if measures is None else measures)
    if not np.isfinite(threshold):
        raise InputError(f"the threshold is {threshold}", "Give the lowest relevant grade.")
    depth = None if depth is None else checked_count("depth", depth)
    sources, judgments = named_runs(runs), as_qrels(qrels)
    judgments = judgments.select(_judged_queries(judgments, query))
    judged, tags, notes = {}, {}, []
    for name, source in sources.items():
        run = as_run(source).top(depth)
        judged[name], tags[name] = judge(run, judgments, threshold), run.tag
        if query is None:
            notes += _unjudged_queries(name, run, judgments)
        notes += _gaps(name, judged[name].retrieved > 0, judgments, shared_queries)
        if judged[name].retrieved.any() and not len(judged[name].rows):
            notes.append(f"No result of {name} is judged. Do the two spell document ids alike?")
        del run
    if shared_queries:
        shared = np.all([run.retrieved > 0 for run in judged.values()], axis=0)
        if not shared.any():
            raise InputError("no judged query is in every run", "Check the query ids.")
        judged = {name: run.among(shared) for name, run in judged.items()}
    if judgments.scores.max() < threshold:
        notes.append(f"No grade reaches the threshold of {threshold:g}, so nothing is relevant.")
    result = evaluation(judged, tags, chosen, notes, curve or chart is not None, rng)
    if chart is not None:
        from rankgauge.reporting.precision_recall import precision_recall_chart
        from rankgauge.reporting.style import save_chart

        save_chart(precision_recall_chart(result), chart, [qrels, *sources.values()])
    return result


def _judged_queries(qrels: Run, wanted: str | Iterable[str] | None) -> list[str]:
    """In trec_eval's order, so that nothing depends on the order of the lines."""
    judged = {q for q, length in zip(qrels.queries, qrels.lengths.tolist(), strict=True) if length}
    if wanted is None:
        return sorted(judged)
    chosen = {str(wanted)} if isinstance(wanted, str | int) else set(map(str, wanted))
    if not chosen or chosen - judged:
        raise InputError(
            f"there are no judgments for query {min(chosen - judged, default='')!r}",
            f"The qrels have {text.names(sorted(judged))}.",
        )
    return sorted(chosen)


def _unjudged_queries(name: str, run: Run, qrels: Run) -> list[str]:
    strangers = [query for query in run.queries if query not in qrels.row_of]
    if strangers and len(strangers) == len(run.queries):
        return [
            f"No query of {name} is judged: it has {text.names(strangers)}, "
            f"and the qrels have {text.names(qrels.queries)}."
        ]
    left_out = f"In {name}, but not judged, and so left out: query {text.names(strangers)}."
    return [left_out] if strangers else []


def _gaps(name: str, answered: Bools, qrels: Run, left_out: bool) -> list[str]:
    lacking = [qrels.queries[row] for row in np.flatnonzero(~answered).tolist()]
    if not lacking:
        return []
    fate = "left out" if left_out else "counted as 0 (--shared-queries leaves such queries out)"
    return [f"Judged, but without results in {name}, and so {fate}: query {text.names(lacking)}."]


@fork_safe
def fuse(
    runs: Any,
    method: str = "rrf",
    *,
    output: PathLike | None = None,
    weights: Sequence[float | str] | Mapping[str, float] | None = None,
    depth: int = 1_000,
    ties: bool = False,
    time_limit: float | None = None,
    rng: Seed = 0,
    **options: Any,
) -> Fusion:
    """Merge runs into one, query by query, with any method of `aggregate`, combsum or combmnz.

    `runs` is as for `evaluate`. A run with weight 2 counts as two. A document that a run lacks is
    below all that it lists. Equal scores in a run stand in trec_eval's order, or with `ties` share
    their places. The result has the best `depth` documents as `run`, which `output` saves, and
    each query's `quality`. Other options go to the method: `k` for rrf, `norm` for the comb pair.
    """
    name, sources = fusion_method(method), named_runs(runs)
    shares, depth = _weights(weights, list(sources)), checked_count("depth", depth)
    if output is not None:
        protect_inputs(output, sources.values())
    if isinstance(rng, np.random.Generator):
        rng = int(rng.integers(2**63))  # Queries on several threads cannot share one stream.
    options |= {"rng": rng, "time_limit": FUSION_TIME_LIMIT if time_limit is None else time_limit}
    loaded = {label: as_run(source) for label, source in sources.items()}
    result = fuse_runs(loaded, name, shares, depth, ties, options)
    if output is None:
        return result
    write_run(result.run, output)
    return replace(result, output=str(output))


def _weights(given: Any, names: list[str]) -> dict[str, float]:
    cure = f"Give a number from 0 up for each of {text.names(names, 5)}, and not all 0."
    if isinstance(given, Mapping):
        if set(given) - set(names):
            raise InputError(f"no run is called {(set(given) - set(names)).pop()!r}", cure)
        given = [given.get(name, 1) for name in names]
    try:
        values = np.ones(len(names)) if given is None else np.array(given, np.float64)
    except (TypeError, ValueError):
        raise InputError("a weight is not a number", cure) from None
    if values.shape != (len(names),):
        counts = text.counted(values.size, "weight"), text.counted(len(names), "run")
        raise InputError(" for ".join(counts), cure)
    if not (((values >= 0) & (values < 1e15)).all() and values.any()):
        raise InputError(f"the weights are {text.cell(values.tolist())}", cure)
    return dict(zip(names, values.tolist(), strict=True))


def query_rankings(runs: Any, query: str) -> Rankings:
    """One query's results as rankings, a row for each run, read as `below`."""
    loaded, known = {}, {}
    for name, source in named_runs(runs).items():
        run = as_run(source)
        loaded[name] = run.select([str(query)])
        known.update(run.row_of)
    rankers = tuple(name for name, run in loaded.items() if len(run.codes))
    if not rankers:
        raise InputError(
            f"no run has results for query {str(query)!r}",
            f"The runs have {text.names(list(known), 5) or 'no queries'}.",
        )
    (pool,) = pools(list(loaded.values()), [str(query)])
    silent = len(loaded) - len(rankers)
    account = Account(
        rows_used=len(rankers),
        set_aside={"no results for the query": silent} if silent else {},
        file=f"query {query} of {text.names(list(loaded))}",
        layout="runs",
        reading_reason="a document that a run did not return is behind those that it did",
    )
    data = pool.rankings(range(1), np.ones(len(loaded)), named=True)
    return replace(data, rankers=rankers, account=account)
