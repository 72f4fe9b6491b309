"""A study from start to finish: its cells, then its table, charts and claims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

from rankgauge.core.executor import Executor
from rankgauge.core.progress import tracked
from rankgauge.reporting.style import save_chart
from rankgauge.studies.cells import OPTIMAL, TAU_B, Cell
from rankgauge.studies.charts import MAX_PANELS, overview
from rankgauge.studies.result import FORMAT_VERSION, Claim, Row, Study, where
from rankgauge.studies.running import run
from rankgauge.studies.store import Store

Rows: TypeAlias = Sequence[Row]
Table: TypeAlias = dict[str, list[Any]]


@dataclass(frozen=True)
class Plan:
    """Charts and tables go by the stems of their files, which are known before any work."""

    name: str
    cells: Sequence[Cell]
    charts: Mapping[str, Callable[[Rows], dict[str, Any] | None]]
    tables: Mapping[str, Callable[[Rows], Table]] = field(default_factory=dict)
    claims: Callable[[Rows], tuple[Claim, ...]] = lambda rows: ()
    findings: Callable[[Rows], tuple[str, ...]] = lambda rows: ()
    notes: tuple[str, ...] = ()


def grid_plan(cells: Sequence[Cell], notes: Sequence[str]) -> Plan:
    def chart(measure: str, rows: Rows) -> dict[str, Any] | None:
        return overview(where(rows, measure=measure))

    measures = [TAU_B] * bool(cells[0].methods) + list(cells[0].measures)
    charts = {name.replace("_", "-"): partial(chart, name) for name in measures}
    return Plan("grid", cells, charts, notes=tuple(notes))


def conduct(plan: Plan, executor: Executor, store: Store | None, charts: str | None) -> Study:
    """`charts` is the kind of chart file, or None for no charts."""
    drawn = {f"{stem}.{charts}": make for stem, make in plan.charts.items() if charts}
    tables = {f"{stem}.csv": make for stem, make in plan.tables.items()}
    if store:
        store.claim([*tables, *drawn])
    rows, resumed = run(plan.cells, executor, store)
    notes, first = list(plan.notes), plan.cells[0]
    if resumed:
        notes.append(f"{resumed:,} of {len(plan.cells):,} cells were finished already.")
    if any(row.mean != 1 for row in where(rows, measure=OPTIMAL)):
        notes.append(
            "Some searches reached the time limit, as the rows `optimal` show. "
            "Their tau-b depends on the speed of the machine."
        )
    found = Study(
        plan.name, first.trials, first.seed, tuple(rows), plan.claims(rows), plan.findings(rows)
    )
    if not store:
        return replace(found, notes=tuple(notes))
    from rankgauge.formats.writing import write_table

    contents = {store.table: {**found.table(), "format_version": [FORMAT_VERSION] * len(rows)}}
    contents.update({store.path(name): make(rows) for name, make in tables.items()})
    for path, table in contents.items():
        with store.writing(path) as scratch:
            write_table(table, scratch)
    files = list(contents)
    for name, make_chart in tracked(drawn.items(), "Drawing charts", len(drawn)):
        if chart := make_chart(rows):
            files.append(store.path(name))
            with store.writing(files[-1]) as scratch:
                save_chart(chart, scratch)
        else:
            notes.append(f"{name} was not drawn: it would have more than {MAX_PANELS} panels.")
    store.remove_all_but(files)
    return replace(found, files=tuple(map(str, files)), notes=tuple(notes))
