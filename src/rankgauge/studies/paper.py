"""The experiments of Liu, Xiao, Long and Wu (2025), and two of our own."""

from functools import partial
from typing import Any

from rankgauge.simulation.models import Ability, Mallows, PlackettLuce
from rankgauge.studies import claims
from rankgauge.studies.cells import AGREEMENTS, ENTROPIES, TAU_B, Cell, RealData, Thinned
from rankgauge.studies.charts import caption, lines, titled
from rankgauge.studies.grid import Protocol, synthetic, thinnings
from rankgauge.studies.plan import Plan, Rows, Table
from rankgauge.studies.result import Claim, grouped, where
from rankgauge.studies.worth import worth_chart, worth_findings, worth_table

ITEMS, RANKINGS, LENGTH = 50, 1_000, 10
ALPHAS = (0, 0.5, 1, 1.5, 2, 2.5, 3)
METHODS = ("borda", "dowdall", "extension-borda", "competition-graph", "mvr")
MEASURES = (*AGREEMENTS, *ENTROPIES)
DUBLIN, AGH = "Dublin West", "AGH"
#: Removing 0 to 7 of AGH's 9 courses leaves 2 to 9.
KEPT = {DUBLIN: "3", AGH: "2-9"}

SKEW, VOLUME, REAL = "paper: skew", "paper: volume", "paper: real data"
THINNING, MORE = "ours: thinning", "ours: more or even"


def paper_plan(protocol: Protocol, real: list[RealData]) -> Plan:
    """`real` holds whichever of Dublin West and AGH were given."""
    plan_charts: dict[str, Any] = {
        "figure-7": _figure_7,
        "figure-8": partial(_by_volume, "Figure 8. Degree entropy", "degree_entropy"),
        "figure-9": partial(_by_volume, "Figure 9. Edge-weight entropy", "edge_weight_entropy"),
        "ours-more-or-even": _more_or_even,
        "ours-worth": _worth,
    }
    tables = {f"table-{n}": partial(_by_generator, m) for n, m in enumerate(MEASURES, 2)}
    others: dict[str, Any] = {
        "claims": _claims_table,
        "ours-worth": lambda rows: worth_table(where(rows, experiment=MORE)),
    }
    if real:
        plan_charts["ours-thinning"], others["real-data"] = _thinning, _real_table
    missing = [label for label in KEPT if label not in {data.label for data in real}]
    notes = tuple(
        f"{label} was left out: give its PrefLib file as --{label.split()[0].lower()}."
        for label in missing
    )
    return Plan(
        "paper", _cells(protocol, real), plan_charts, tables | others, _claims, _findings, notes
    )


def _cells(protocol: Protocol, real: list[RealData]) -> list[Cell]:
    skews = synthetic([Mallows(), PlackettLuce(), Ability()], ITEMS, RANKINGS, LENGTH, ALPHAS)
    # The entropies depend on the selection step alone, so one generator stands for all three.
    volumes = synthetic([PlackettLuce()], ITEMS, (50, 500, 5_000, 50_000), LENGTH, ALPHAS)
    # Not Plackett-Luce, which is the very model that `auto` fits.
    budgets = synthetic([Mallows()], ITEMS, (10, 40, 160, 640, 2_560), (3, 5, 10), (0, 1, 2, 3))
    cells = [
        *protocol.cells(SKEW, skews, MEASURES, METHODS),
        *protocol.cells(VOLUME, volumes, ENTROPIES),
        *protocol.cells(MORE, budgets, (), ("borda", "competition-graph", "auto")),
    ]
    for data in real:
        thinner = thinnings([data], KEPT[data.label], ALPHAS)
        if data.label == DUBLIN:
            once = Protocol(1, protocol.seed)
            cells += once.cells(REAL, [Thinned(data)], (*MEASURES, "informative_rankings"))
        else:
            cells += protocol.cells(REAL, thinner[:1], MEASURES)
        cells += protocol.cells(THINNING, thinner, ENTROPIES, METHODS)
    return cells


def _claims(rows: Rows) -> tuple[Claim, ...]:
    return claims.tested(*(where(rows, experiment=name) for name in (SKEW, VOLUME, REAL)))


def _findings(rows: Rows) -> tuple[str, ...]:
    found = []
    for (source,), alike in grouped(where(rows, experiment=THINNING), "source").items():
        degrees, weights = (claims.ends(where(alike, measure=name), 2) for name in ENTROPIES)
        accuracy = "; ".join(
            f"{method} {claims.ends(curve, 2)}"
            for (method,), curve in grouped(where(alike, measure=TAU_B), "method").items()
        )
        found.append(
            f"Thinning {source} with alpha from {ALPHAS[0]} to {ALPHAS[-1]} takes the degree "
            f"entropy from {degrees}, and the edge-weight entropy from {weights}. "
            f"Each method's tau-b to its answer on the whole data: {accuracy}."
        )
    return (*found, *worth_findings(where(rows, experiment=MORE)))


def _by_generator(measure: str, rows: Rows) -> Table:
    table: Table = {"measure": [measure] * len(ALPHAS), "alpha": list(map(float, ALPHAS))}
    for (name,), curve in grouped(where(rows, experiment=SKEW, measure=measure), "source").items():
        table[name] = [row.mean for row in curve]
        table[f"{name} standard error"] = [row.standard_error for row in curve]
    return table


def _real_table(rows: Rows) -> Table:
    real, columns = where(rows, experiment=REAL), ("source", "measure", "mean", "standard_error")
    return {name: [getattr(row, name) for row in real] for name in columns}


def _claims_table(rows: Rows) -> Table:
    found, columns = _claims(rows), ("source", "statement", "verdict", "evidence")
    return {name: [getattr(claim, name) for claim in found] for name in columns}


def _figure_7(rows: Rows) -> dict[str, Any]:
    rows = where(rows, experiment=SKEW, measure=TAU_B)
    chart = lines(rows, "alpha", ["method"], ["source"])
    return titled(chart, "Figure 7. Tau-b to the true order as the selection skews", caption(rows))


def _by_volume(title: str, measure: str, rows: Rows) -> dict[str, Any]:
    rows = where(rows, experiment=VOLUME, measure=measure)
    return titled(lines(rows, "alpha", ["rankings"]), f"{title} for 4 sizes of data", caption(rows))


def _more_or_even(rows: Rows) -> dict[str, Any]:
    rows = where(rows, experiment=MORE)
    chart = lines(rows, "rankings", ["alpha"], ["method", "length"])
    return titled(chart, "Our experiment: is more always better?", caption(rows))


def _worth(rows: Rows) -> dict[str, Any]:
    return titled(
        worth_chart(where(rows, experiment=MORE)),
        "Our experiment: how many even rankings do as well as m skewed ones?",
        "The number of evenly selected rankings with which the same method reaches the same "
        "tau-b. Grey cells lie beyond the even sizes that were tried.",
    )


def _thinning(rows: Rows) -> dict[str, Any]:
    rows = where(rows, experiment=THINNING)
    panels = []
    for alike in grouped(rows, "source").values():
        row = [
            lines(where(alike, measure=measure), "alpha", ["method"] * (measure == TAU_B))
            for measure in (*ENTROPIES, TAU_B)
        ]
        row[-1]["encoding"]["color"]["legend"].update(orient="right", columns=1)
        row[0]["title"] = {
            "text": f"{alike[0].source}, L = {KEPT[alike[0].source]}",
            "fontSize": 12,
        }
        sized = [{**panel, "width": 210, "height": 170} for panel in row]
        own = {"color": "independent", "shape": "independent"}
        panels.append({"hconcat": sized, "resolve": {"scale": own}})
    return titled(
        {"vconcat": panels},
        "Our experiment: thinning real data",
        f"Tau-b is to each method's own answer on the whole data. {caption(rows)}",
    )
