"""From the head of a table to a plan, or to an error that lists the options to paste."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from rankgauge.core.errors import InputError, unknown_name
from rankgauge.core.source import Reading, checked_reading
from rankgauge.formats.cells import Style
from rankgauge.formats.head import Column, Head
from rankgauge.formats.layouts.layout import HEADER_WORDS, Candidate, Layout, sign_of
from rankgauge.formats.layouts.registry import LAYOUTS
from rankgauge.formats.layouts.sides import WINNER_WORDS
from rankgauge.formats.names import folded, listed, quoted
from rankgauge.formats.numbers import decimal_mark
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.plan import Plan
from rankgauge.formats.stated import CLUSTER_COLUMN, STATED_PATTERN, VERSION
from rankgauge.formats.tables import Table

MOST_CHOICES = 12
_TREC_RUN = re.compile(r"\S+\s+Q0\s+\S+\s+\d+\s+[-+.\deE]+\s+\S+\s*")
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)


class UnclearError(InputError):
    """The table can be read in several ways, or in none that it makes plain."""

    #: What to paste, and what that would read.
    choices: Sequence[tuple[Mapping[str, str], str]] = ()
    #: Whether the choices are all plainly rankings.
    plain = False


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _unclear(
    problem: str, choices: Sequence[tuple[Mapping[str, str], str]], plain: bool
) -> UnclearError:
    lines = [
        f"\n  {' '.join(f'{_flag(k)} {shlex.quote(v)}' for k, v in options.items())}\n      {what}"
        for options, what in choices[:MOST_CHOICES]
    ]
    error = UnclearError(
        problem, f"Add {'one of these' if len(lines) > 1 else 'this'}:{''.join(lines)}"
    )
    error.choices, error.plain = choices, plain
    return error


def _layouts(options: ReadOptions) -> list[type[Layout]]:
    """The layouts that take the options that were given."""
    kinds = list(LAYOUTS)
    if name := options.get("layout"):
        kinds = [kind for kind in LAYOUTS if kind.name == name]
        if not kinds:
            raise unknown_name("layout", name, [kind.name for kind in LAYOUTS])
    special = {
        k for k, v in options.items() if v is not None and any(k in c.takes for c in LAYOUTS)
    }
    if not (fitting := [kind for kind in kinds if special <= kind.takes]):
        flags = ", ".join(map(_flag, sorted(special - (kinds[0].takes if name else set()))))
        problem = (
            f"the layout {name} takes no {flags}" if name else f"no layout takes all of {flags}"
        )
        raise InputError(problem, "Leave out what does not apply.")
    return fitting


def _asked_for(question: str, found: Sequence[Candidate]) -> list[Candidate]:
    asked = [candidate for candidate in found if candidate.question]
    same = [c for c in asked if folded(c.question or "") == folded(question)]
    return same or [c for c in asked if folded(question) in folded(c.question or "")]


def _choice(candidate: Candidate, found: Sequence[Candidate]) -> tuple[Mapping[str, str], str]:
    why = candidate.needs or candidate.doubt
    what = f"{candidate.layout.title}: {candidate.summary}" + (f"; but {why}" if why else "")
    line = (candidate.question or "").strip().partition("\n")[0]
    for words in (" ".join(line.split()[:8]), line):
        fit = words.isprintable() and not words.startswith("-")
        if words and fit and not why and _foremost(_asked_for(words, found)) == [candidate]:
            return {"question": words}, what
    return {"layout": candidate.layout.name, **candidate.options}, what


def _foremost(found: Sequence[Candidate]) -> list[Candidate]:
    """The plain candidates, without those whose columns an earlier layout reads."""
    kept: list[Candidate] = []
    for candidate in (c for c in found if not c.doubt and not c.needs):
        rivals = [k.layout for k in kept if k.layout.name != candidate.layout.name]
        # In a table of matches or in long form, further numbers are no second question.
        minor = not candidate.question and any(r.name in ("pairs", "long") for r in rivals)
        # Beside ranked ovals, columns of 0 and 1 are contests with one vote.
        minor = minor or any(rival.name == "marks" for rival in rivals)
        if not minor and all(
            set(rival.columns).isdisjoint(candidate.layout.columns) for rival in rivals
        ):
            kept.append(candidate)
    return kept


def _choose(head: Head, options: ReadOptions) -> Candidate:
    every = found = [c for kind in _layouts(options) for c in kind.find(head, options)]
    question = options.get("question")
    if question is not None and every and not (found := _asked_for(str(question), every)):
        choices = [_choice(c, every) for c in _foremost(every) or every]
        raise _unclear(f"no ranking question has the words {quoted(question)}", choices, False)
    # `rank_a,rank_b` beside two sides are not the ranks of two items of those names.
    matches = [set(c.layout.columns) for c in found if c.layout.name == "pairs"]
    plain = [
        c
        for c in _foremost(found)
        if c.layout.name != "items" or not any(m.issuperset(c.layout.columns) for m in matches)
    ]
    described = any(options.get(key) for key in ("item_column", "rank_column", "separator"))
    if not plain and (question or options.get("layout") or (described and len(found) == 1)):
        plain = [candidate for candidate in found if not candidate.needs]
    if len(plain) == 1:
        return plain[0]
    if plain:
        problem = f"there are {len(plain)} ways to read rankings from this table"
        if all(candidate.question for candidate in plain):
            problem = f"there are {len(plain)} ranking questions in this table"
        raise _unclear(problem, [_choice(candidate, every) for candidate in plain], True)
    empty = not any(column.filled for column in head.columns)
    headed = any(
        c.is_called(HEADER_WORDS)
        or (empty and (c.is_called(WINNER_WORDS) or c.bookkeeping or c.in_grid))
        for c in head.columns
    )
    if headed and not head.header_recurs:
        found = [c for c in found if c.layout.name != "rows" or head.ragged]
    if found:
        scored = any(c.layout.name == "scores" and len(c.layout.columns) > 2 for c in found)
        likely = sorted(found, key=lambda c: (c.layout.name != "scores" or not scored, not c.needs))
        likely.sort(key=lambda c: c.layout.name in ("long", "scores") or not c.needs)
        choices = [_choice(candidate, every) for candidate in likely]
        raise _unclear("the table does not make its layout plain", choices, False)
    if empty:
        raise UnclearError("has a header but no rows", "Check that the export has any responses.")
    names = ", ".join(kind.name for kind in LAYOUTS)
    raise UnclearError(
        f"no rankings were recognised under the headers {listed([c.name for c in head.columns])}",
        f"Give `--layout` ({names}) and name the columns: `--columns` in most layouts, "
        "and `--ranker-column`, `--item-column` and `--rank-column` in long form.",
    )


def _stated(head: Head) -> Column | None:
    for column in head.columns:
        if found := STATED_PATTERN.fullmatch(column.name):
            if int(found[1]) > VERSION:
                raise InputError("a later version of rankgauge wrote this", "Upgrade rankgauge.")
            return column
    return None


def _count(head: Head, layout: Layout) -> Column | None:
    """The column of counts, where a header makes it plain."""

    def is_count(column: Column) -> bool:
        name = re.sub(
            r"^(number|num|no|n|#)[ _.]*(of )?(?=v|b)|^(vote|ballot)[ _]", "", folded(column.label)
        )
        return name in layout.count_names and column.index not in layout.columns

    found = [c for c in head.free if is_count(c) and (c.numeric or folded(c.name) == "count")]
    if layout.together:
        rankers = list(zip(*(head.columns[c].cells for c in layout.together), strict=True))
        found = [c for c in found if len({*zip(rankers, c.cells, strict=True)}) == len({*rankers})]
    if len(found) > 1:
        choices = [({"count_column": head.spelt([c])}, "these are the counts") for c in found]
        choices.append(({"count_column": "none"}, "each row counts once"))
        raise _unclear("several columns may hold the counts", choices, True)
    return found[0] if found and not layout.whole else None


def _may_count(head: Head, layout: Layout) -> Column | None:
    """The only other column, if it has whole numbers and no ranking recurs, as in a tally."""
    used = set(layout.columns)
    others = [c for c in head.free if c.index not in used and c.filled]
    if len(others) != 1 or "count" not in layout.count_names or layout.together or layout.whole:
        return None
    rows = list(zip(*(head.columns[c].cells for c in layout.columns), strict=True))
    numbers = [int(text) for text in others[0].values if text.isdecimal() and len(text) < 16]
    if len(numbers) < len(others[0].values) or len(set(rows)) < len(rows):
        return None
    return None if numbers == [*range(numbers[0], numbers[0] + len(rows))] else others[0]


def recognise(table: Table, options: ReadOptions, by: str | None = None) -> Plan:
    """Look at the head of a table alone. `by` names a column that batches will be split on."""
    if not options.get("layout") and _TREC_RUN.fullmatch(" ".join(next(iter(table.head), []))):
        raise InputError(
            "is a retrieval run, with a ranking for each query",
            "Use `rankgauge fuse`, or `rankgauge report` with `--query ID`.",
        )
    total = _total_label(table)
    rows = [[] if total and row[:1] == [total] else row for row in table.head]
    return replace(_under_best_header(table, rows, options, by), total=total)


def _total_label(table: Table) -> str | None:
    """The first cell of the last row, if that row only sums up the others."""
    first, *rest = table.last or [""]
    figures = all(re.fullmatch(r"[-+\d\s.,%e]*", cell) for cell in rest)
    if figures and _TOTAL.fullmatch(first.strip()):
        return first if sum(row.count(first) for row in table.head[1:]) <= 1 else None
    return None


def _under_best_header(
    table: Table, rows: list[list[str]], options: ReadOptions, by: str | None
) -> Plan:
    head = Head(rows)
    found: Plan | InputError
    try:
        found = _plan(table, head, options, by)
        if not (found.layout.ragged or found.whole) or options.get("layout"):
            return found
    except InputError as error:
        found = error
    for header in head.later_headers():
        later = Head(rows, header)
        with suppress(InputError):
            plan = _plan(table, later, options, by)
            if plan.start > header and not plan.layout.whole and not later.ragged:
                return replace(plan, notes=(f"The header is in row {header + 1}.", *plan.notes))
    if isinstance(found, InputError):
        raise found
    return found


def _plan(table: Table, head: Head, options: ReadOptions, by: str | None) -> Plan:
    if not any(map(any, head.grid)):
        raise UnclearError("is empty", "Export or download it again.")
    if best := options.get("best"):
        sign_of(best)
    stated, counts = _stated(head), options.get("count_column")
    ours = stated and any(column.name == CLUSTER_COLUMN for column in head.columns)
    count, cluster, group = (
        None if name is None else head.column(name)
        for name in (
            None if counts == "none" else counts,
            options.get("cluster") or (CLUSTER_COLUMN if ours else None),
            by,
        )
    )
    head.taken = {column for column in (stated, count, cluster, group) if column}
    head.counts_known = counts is not None
    chosen = _choose(head, options)
    layout, notes = chosen.layout, chosen.notes
    if layout.whole and (count or cluster) and not layout.takes & {"rank_column"}:
        problem = f"in {layout.title}, the rankings are columns, which have no count or cluster"
        raise InputError(problem, "Use long form: ranker, item, rank.")
    if counts is None and chosen.start is None and (count := _count(head, layout)) and not stated:
        notes += (f"The column {quoted(count.name)} says how many rankers gave each ranking.",)
    elif counts is None and not stated and (maybe := _may_count(head, layout)):
        flag = f"--count-column {shlex.quote(head.spelt([maybe]))}"
        notes += (f"Each row counts once. If {quoted(maybe.name)} holds counts, add `{flag}`.",)
    start = head.start if chosen.start is None else chosen.start
    numeric = [c for c in head.columns[:200] if c is count or c.index in layout.columns]
    delimiter = table.dialect.delimiter if table.dialect else None
    cells = (cell for column in numeric for cell in islice(column.values, 100))
    decimal = decimal_mark(cells, None if delimiter == ";" else ".")
    width = len(head.columns) if layout.ragged else head.width
    return Plan(
        layout,
        Style(stated is not None, delimiter, decimal),
        tuple(column.name for column in head.columns[:width]),
        start,
        *table.position(start),
        dialect=table.dialect,
        keys=table.keys,
        count=count.index if count else None,
        cluster=cluster.index if cluster else None,
        by=group.index if group else None,
        reading=_reading(options, stated),
        notes=notes,
        regular=table.is_regular(start, width),
    )


def _reading(options: ReadOptions, stated: Column | None) -> tuple[Reading, str] | None:
    if given := options.get("unranked"):
        return checked_reading(given), "given"
    if stated and len(stated.keys) > 1:
        raise InputError("the rows state different readings", "Choose one with `--unranked`.")
    return (checked_reading(*stated.keys), "stated in the file") if stated and stated.keys else None


def recognise_one(
    tables: Sequence[Table], options: ReadOptions, by: str | None = None
) -> tuple[Table, Plan]:
    """The one sheet that holds rankings, and its plan."""
    if len(tables) == 1:
        return tables[0], recognise(tables[0], options, by)
    plans: list[tuple[Table, Plan]] = []
    errors: list[tuple[Table, InputError]] = []
    for table in tables:
        try:
            plans.append((table, recognise(table, options, by)))
        except InputError as error:
            errors.append((table, error))
    unclear = [(table, error) for table, error in errors if isinstance(error, UnclearError)]
    rivals = [(table, error) for table, error in unclear if error.plain]
    if len(plans) == 1 and not rivals:
        table, plan = plans[0]
        return table, replace(
            plan, notes=(f"Read from the sheet {quoted(table.sheet or '')}.", *plan.notes)
        )
    choices: list[tuple[Mapping[str, str], str]] = [
        ({"sheet": table.sheet or ""}, plan.layout.title) for table, plan in plans
    ]
    for table, doubt in rivals if plans or rivals else unclear:
        choices += [({"sheet": table.sheet or "", **given}, what) for given, what in doubt.choices]
    if not choices:
        raise max(errors, key=lambda entry: len(entry[0].head))[1]
    raise _unclear("the workbook does not make plain which rankings to read", choices, bool(plans))
