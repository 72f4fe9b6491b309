"""Evaluations and fusions as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rankgauge.core.result import Result
from rankgauge.reporting import text
from rankgauge.reporting.terminal import Screen, draw
from rankgauge.retrieval.evaluation.result import Evaluation
from rankgauge.retrieval.fusion.fusing import Fusion

SIGNIFICANCE = 0.05
WEAKEST_QUERIES = 10
CURVE_RANKS = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)


def _figure(value: Any) -> str:
    return text.cell(value, 4)


@dataclass(frozen=True)
class EvaluationView(Result):
    """An evaluation, with what is to be shown beside its main table."""

    result: Evaluation
    per_query: bool
    curves: bool
    notes: tuple[str, ...]


@draw.register
def draw_view(view: EvaluationView, screen: Screen) -> None:
    if view.per_query:
        _draw_per_query(view.result, screen)
    draw_evaluation(view.result, screen)
    if view.curves:
        _draw_curves(view.result, screen)


@draw.register
def draw_evaluation(result: Evaluation, screen: Screen) -> None:
    numbers = {run: number for number, run in enumerate(result.mean, 1)}
    beaten: dict[tuple[str, str], list[int]] = {}
    for pair in result.comparisons:
        if pair.p_value < SIGNIFICANCE:
            better, worse = (pair.first, pair.second)[:: 1 if pair.difference > 0 else -1]
            beaten.setdefault((better, pair.measure), []).append(numbers[worse])
    table = {"#": list(map(str, numbers.values()))} if result.comparisons else {}
    for key, values in result.table().items():
        table[key] = list(map(_figure, values))
        for row, run in enumerate(numbers):
            if (run, key) in beaten:
                table[key][row] += " >" + ",".join(map(str, sorted(beaten[run, key])))
    screen.columns(table, ["run", *(measure for _, measure in beaten)])
    screen.gap()
    legend = f"Over {result.queries:,} {'query' if result.queries == 1 else 'queries'}."
    test = f"(paired randomisation test with Holm's correction, p < {SIGNIFICANCE})."
    if beaten:
        legend += f" >2 means better than run 2 {test}"
    elif result.comparisons:
        legend += f" No difference is significant {test}"
    screen.say(legend, style="dim")


def _draw_per_query(result: Evaluation, screen: Screen) -> None:
    table = {key: list(map(_figure, values)) for key, values in result.per_query_table().items()}
    screen.columns(table, ["run", "query"])
    screen.gap()


def _draw_curves(result: Evaluation, screen: Screen) -> None:
    screen.heading("Interpolated precision")
    table = {}
    for run, curves in result.curves.items():
        table["recall"] = [f"{level:.1f}" for level in curves["interpolated"]["recall"]]
        table[f" {run}"] = list(map(_figure, curves["interpolated"]["precision"]))
    screen.columns(table)
    for run, curves in result.curves.items():
        depth = len(curves["raw"]["recall"])
        ranks = [rank for rank in CURVE_RANKS if rank < depth] + [depth] * (depth > 0)
        points = {key: [_figure(v[rank - 1]) for rank in ranks] for key, v in curves["raw"].items()}
        screen.heading(f"After each rank: {run}")
        screen.columns({"rank": list(map(str, ranks)), **points})


def trec_lines(result: Evaluation, per_query: bool) -> Iterator[str]:
    """trec_eval's three columns: measure, query or `all`, and value. Runs follow each other."""

    def line(name: str, query: str, value: Any) -> str:
        return f"{name:<22}\t{text.harmless(query)}\t{_figure(value)}"

    # trec_eval gives these two for the whole run only.
    of_queries = [m for m in result.measures if m.family.name not in ("NumQ", "GMAP")]
    for run, means in result.mean.items():
        for query, values in result.per_query[run].items() if per_query else ():
            yield from (line(m.trec_name, query, values[m.name]) for m in of_queries)
        yield line("runid", "all", result.tags[run])
        yield from (line(m.trec_name, "all", means[m.name]) for m in result.measures)


@draw.register
def draw_fusion(result: Fusion, screen: Screen) -> None:
    screen.figures(
        {"method": result.method, "runs": len(result.weights), "queries": result.queries}
    )
    weakest = sorted(
        result.quality.items(), key=lambda row: (row[1].rankings, row[1].kendall_tau or 0, row[0])
    )[:WEAKEST_QUERIES]
    screen.heading("Queries, least supported first")
    keys = {"runs": "rankings", "documents": "items", "overlap": "overlap"}
    keys |= {"tau": "kendall_tau", "rho": "spearman_rho", "evenness": "evenness"}
    table = {
        label: [text.cell(getattr(found, key), 3) for _, found in weakest]
        for label, key in keys.items()
    }
    screen.columns({"query": [text.harmless(query) for query, _ in weakest], **table}, ["query"])
    if result.queries > len(weakest):
        screen.say(f"and {result.queries - len(weakest):,} more: --json gives all.", style="dim")
