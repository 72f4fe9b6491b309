"""The measures of one run or several, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats, Seed
from rankgauge.core.result import PRIVATE, Result
from rankgauge.retrieval.evaluation.formulas import curves
from rankgauge.retrieval.evaluation.judged import Judged
from rankgauge.retrieval.evaluation.names import Measure
from rankgauge.retrieval.evaluation.significance import holm, paired_p_values


@dataclass(frozen=True)
class Difference(Result):
    """Two runs on one measure."""

    measure: str
    first: str
    second: str
    #: The first run's figure less the second's.
    difference: float
    #: Corrected for all the pairs of runs on this measure.
    p_value: float
    uncorrected_p_value: float


@dataclass(frozen=True)
class Evaluation(Result):
    #: How many queries the means are over.
    queries: int
    #: By run, then by measure. Counts are totals.
    mean: Mapping[str, Mapping[str, float]]
    #: By run, query and measure.
    per_query: Mapping[str, Mapping[str, Mapping[str, float]]] = field(repr=False)
    comparisons: tuple[Difference, ...] = field(repr=False)
    #: By run, "raw" or "interpolated", then "recall" or "precision". Empty unless asked for.
    curves: Mapping[str, Mapping[str, Mapping[str, list[float]]]] = field(repr=False)
    notes: tuple[str, ...]
    measures: tuple[Measure, ...] = field(metadata=PRIVATE, repr=False)
    #: The last column of each run's file.
    tags: Mapping[str, str] = field(metadata=PRIVATE, repr=False)

    def table(self) -> dict[str, list[Any]]:
        means = {m.name: [row[m.name] for row in self.mean.values()] for m in self.measures}
        return {"run": list(self.mean), **means}

    def per_query_table(self) -> dict[str, list[Any]]:
        rows = [(run, *row) for run, rows in self.per_query.items() for row in rows.items()]
        values = {m.name: [row[2][m.name] for row in rows] for m in self.measures}
        return {"run": [row[0] for row in rows], "query": [row[1] for row in rows], **values}


def evaluation(
    runs: Mapping[str, Judged],
    tags: Mapping[str, str],
    measures: Sequence[Measure],
    notes: Sequence[str],
    curve: bool,
    rng: Seed,
) -> Evaluation:
    """Measure runs that were judged on the same queries."""
    queries, names = next(iter(runs.values())).qrels.queries, [m.name for m in measures]
    values = {name: [m.per_query(run) for m in measures] for name, run in runs.items()}
    mean, per_query = {}, {}
    for run, columns in values.items():
        measured = list(zip(measures, columns, strict=True))
        mean[run] = {m.name: m.overall(column) for m, column in measured}
        lists = [(c.astype(int) if m.family.overall == "sum" else c).tolist() for m, c in measured]
        rows = (dict(zip(names, row, strict=True)) for row in zip(*lists, strict=True))
        per_query[run] = dict(zip(queries, rows, strict=True))
    return Evaluation(
        len(queries),
        mean,
        per_query,
        _comparisons(values, mean, measures, rng),
        {name: curves(run) for name, run in runs.items()} if curve else {},
        tuple(notes),
        tuple(measures),
        tags,
    )


def _comparisons(
    values: Mapping[str, list[Floats]],
    mean: Mapping[str, Mapping[str, float]],
    measures: Sequence[Measure],
    rng: Seed,
) -> tuple[Difference, ...]:
    tested = [(at, m) for at, m in enumerate(measures) if m.family.overall != "sum"]
    if len(values) < 2 or not tested:
        return ()
    table = np.array([[m.additive(columns[at]) for at, m in tested] for columns in values.values()])
    raw = paired_p_values(np.ascontiguousarray(table.transpose(2, 0, 1)), rng)
    return tuple(
        Difference(m.name, a, b, mean[a][m.name] - mean[b][m.name], corrected, uncorrected)
        for (_, m), *p_values in zip(tested, holm(raw).T.tolist(), raw.T.tolist(), strict=True)
        for (a, b), corrected, uncorrected in zip(combinations(values, 2), *p_values, strict=True)
    )
