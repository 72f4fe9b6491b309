"""Which items the next rankers should get."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankgauge.api.opening import input_paths, opened
from rankgauge.certainty.outlook import caveats, checked_target, look_ahead, usual_length
from rankgauge.certainty.planning import lists
from rankgauge.certainty.planning.beliefs import believe, with_new_items
from rankgauge.certainty.planning.plan import Plan, first_round, next_round, require_size
from rankgauge.certainty.planning.roster import Roster, require_judges, roster_of, set_labels
from rankgauge.core.arrays import Ints, Seed
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item, Source
from rankgauge.formats.writing import output_format, write_table
from rankgauge.measures.entropy import spread
from rankgauge.methods.registry import DEFAULT_METHOD, find_method
from rankgauge.reporting import terminal
from rankgauge.simulation.parameters import checked_whole, random_stream

#: A target alone plans no more sets than this: it is better to plan again once they are in.
MOST_SETS_FOR_TARGET = 10_000
SETS_SHOWN_OF_FILE = 10


@fork_safe
def plan(
    data: Any = None,
    *,
    count: int | None = None,
    length: int | None = None,
    items: Any = None,
    top: int | None = None,
    rankers: Any = None,
    conflicts: Any = None,
    target_tau: float | None = None,
    output: PathLike | None = None,
    rng: Seed = 0,
    **reading: Any,
) -> Plan:
    """Choose `count` sets of `length` items for the next rankers.

    With data, they are the sets that most raise the expected accuracy, of the whole order or of
    the `top` few, and `items` may add new ones. Without, they are a balanced design of `items`.
    `items` and `rankers` are each a number, a list or a file. `conflicts` holds the (ranker, item)
    pairs that must not occur. `target_tau` asks how many rankings would reach that expected tau.
    By default `count` is that many, or one for each ranker, and `length` is usual for the data.
    `output` gets the sheet to hand out, with the columns ranker, item and a blank rank.
    """
    random, notes = random_stream(rng), list[str]()
    count = None if count is None else checked_whole("count", count, 1)
    length = None if length is None else checked_whole("length", length, 2)
    top = None if top is None else checked_whole("top", top, 1)
    target_tau = None if target_tau is None else checked_target(target_tau)
    inputs = [*input_paths(data), *filter(lists.is_file, (items, rankers)), conflicts]
    if output is not None:
        output_format(output)
        protect_inputs(output, inputs)
    if data is None and items is None:
        raise InputError("there is nothing to plan for", "Give a file of rankings, or --items.")
    if conflicts is not None and rankers is None:
        raise InputError("there are conflicts but no rankers", "Name them all with --rankers.")
    listed = [] if items is None else lists.names_from(items, "item", notes)
    people = () if rankers is None else tuple(map(str, lists.names_from(rankers, "ranker", notes)))
    with nullcontext() if data is None else opened(data, **reading) as source:
        names = tuple(listed) if source is None else lists.with_items(source.items, listed)
        barred = [] if conflicts is None else lists.conflicts_from(conflicts, people, names, notes)
        length = _checked_length(length, source, len(names))
        require_size(count or 1, length)
        used = lists.labels_used(source, input_paths(data))
        request = _Request(source, names, length, people, barred, used, random, notes)
        if source is not None and source.components.any():
            planned = request.next_round(source, count, top, target_tau)
        else:
            planned = request.first_round(count, top, target_tau)
    if output is None:
        return planned
    write_table(planned.table(), output, inputs)
    return replace(planned, output=str(output))


def _checked_length(length: int | None, source: Source | None, size: int) -> int:
    if size < 2:
        raise InputError("there is only one item", "Give at least two with --items.")
    if length is None and (source is None or not source.components.any()):
        raise InputError("the length of the sets is not given", "Add it, as in --length 5.")
    length = usual_length(source) if length is None and source is not None else length or 0
    if length > size:
        raise InputError(
            f"a set of {length:,} cannot be made from {size:,} items",
            f"Give a length of at most {size:,}.",
        )
    return length


@dataclass(frozen=True)
class _Request:
    source: Source | None
    items: tuple[Item, ...]
    length: int
    rankers: tuple[str, ...]
    conflicts: list[tuple[int, int]]
    used_labels: list[str]
    rng: np.random.Generator
    notes: list[str]

    def first_round(self, count: int | None, top: int | None, target_tau: float | None) -> Plan:
        if target_tau is not None:
            raise InputError(
                "a target tau needs some rankings, which show how much rankers disagree",
                "Plan a first round with --count, and ask again once it is ranked.",
            )
        if top is not None:
            self.notes.append("Without data any item may be at the top, so all are treated alike.")
        count, roster = self._deal(count)
        sets = first_round(self.items, count, self.length, roster, self.rng)
        design = Rankings.from_array(sets)
        if np.ptp(exposure := design.tally.listed) > 1:
            self.notes.append(
                f"Because of the conflicts, items are in {exposure.min():,.0f} to "
                f"{exposure.max():,.0f} sets each."
            )
        return self._plan(sets, roster, evenness=spread(design.pairs).evenness)

    @one_blas_thread()
    def next_round(
        self, source: Source, count: int | None, top: int | None, target_tau: float | None
    ) -> Plan:
        posterior = with_new_items(find_method(DEFAULT_METHOD)(source).fit, len(self.items))
        figures: dict[str, Any] = {}
        if target_tau is not None:
            ahead = look_ahead(
                source, posterior, self.items, self.length, top, target_tau, self.rng
            )
            keys = "target_tau", "planned_needed", "same_needed", "message"
            figures = {key: getattr(ahead, key) for key in keys}
            if count is None:
                count = min(ahead.planned_needed or 0, MOST_SETS_FOR_TARGET)
                if count < (ahead.planned_needed or 0):
                    self.notes.append(f"These are the first {count:,} sets. Plan again after them.")
        count, roster = self._deal(count)
        if roster is not None and count >= len(roster.names):
            require_judges(roster, self.items, posterior.components == 0)
        belief = believe(posterior, top, self.rng)
        figures["expected_tau"] = belief.tau()
        sets = next_round(belief, count, self.length, roster, self.notes)
        self.notes.extend(caveats(source, posterior, self.length))
        if belief.top:
            self.notes.append(f"The expected tau is for the pairs that hold one of the top {top}.")
        return self._plan(sets, roster, expected_tau_after=belief.tau(), **figures)

    def _deal(self, count: int | None) -> tuple[int, Roster | None]:
        if count is None and not self.rankers:
            raise InputError(
                "the number of sets is not given", "Add --count, --rankers or --target-tau."
            )
        count = len(self.rankers) if count is None else count
        require_size(count, self.length)
        if not self.rankers:
            return count, None
        size = len(self.items)
        return count, roster_of(self.rankers, self.conflicts, self.source, size, count, self.length)

    def _plan(self, sets: Ints, roster: Roster | None, **figures: Any) -> Plan:
        # The order within a set would otherwise hint at the ranking so far.
        shuffled = self.rng.permuted(sets, axis=1).tolist()
        rows = 0 if self.source is None else self.source.tally.rows
        return Plan(
            [[self.items[item] for item in one] for one in shuffled],
            None if roster is None else [roster.names[ranker] for ranker in roster.turns.tolist()],
            set_labels(roster, self.used_labels, rows, len(sets)),
            len(sets),
            self.length,
            len(self.items),
            notes=tuple(self.notes),
            **figures,
        )


@terminal.draw.register
def _draw(planned: Plan, screen: terminal.Screen) -> None:
    figures = terminal.figures_of(planned)
    message = figures.pop("message", None)
    screen.figures(figures)
    if message:
        screen.gap()
        screen.say(message)
    shown = planned.count if planned.output is None else min(planned.count, SETS_SHOWN_OF_FILE)
    if shown:
        screen.gap()
        sets = [", ".join(map(str, one)) for one in planned.assignments[:shown]]
        screen.table({"ranker": planned.labels[:shown], "items": sets})
    if shown < planned.count:
        screen.say(f"and {planned.count - shown:,} more in {planned.output}", style="dim")
