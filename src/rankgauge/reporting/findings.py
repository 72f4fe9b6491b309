"""What the reader should know about the data, worst first, each with what to do about it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from rankgauge.certainty.diagnostics import Diagnostics
from rankgauge.certainty.readings import OtherReading
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.measures.twins import twin_sources
from rankgauge.methods.consensus import Consensus
from rankgauge.methods.majority import CondorcetOutcome
from rankgauge.methods.registry import find_method
from rankgauge.reporting.contrasts import Opinion
from rankgauge.reporting.explanations import Input
from rankgauge.reporting.text import amount, counted, listed, name, names, percent

Level: TypeAlias = Literal["problem", "warning", "note", "good"]

#: Exposure is uneven from this standard deviation, as a share of its mean.
UNEVEN = 0.25
#: An item in no more rankings than this is seldom seen, if the typical item is in far more.
SELDOM = 2
MANY_SET_ASIDE = 0.1
FEW_RANKINGS = 10
#: Here a ranker is a study, a task or a system. Anywhere else it may be a person, and is not named.
_LAYOUTS_OF_SOURCES = ("a column per source", "a score table", "runs")


@dataclass(frozen=True)
class Finding(Result):
    code: str
    level: Level
    message: str
    advice: str


def worst_first(*findings: Iterable[Finding]) -> tuple[Finding, ...]:
    found = (finding for some in findings for finding in some)
    return tuple(sorted(found, key=lambda finding: get_args(Level).index(finding.level)))


def _are(count: float) -> str:
    return "is" if count == 1 else "are"


def of_input(data: Source, read: Input) -> Iterator[Finding]:
    account = read.account
    if (aside := account.rows - account.rows_used) and aside >= MANY_SET_ASIDE * account.rows:
        yield Finding(
            "rows_set_aside",
            "note",
            f"{percent(aside / account.rows)} of the rows gave no ranking.",
            "Check that those who did not answer are like those who did.",
        )
    if twins := twin_sources(data):
        told = f"{sum(map(len, twins)):,} rankings are exact copies of one another"
        if len(twins) > 1:
            told += f", in {len(twins):,} sets"
        if account.layout in _LAYOUTS_OF_SOURCES:
            told += f" ({'; '.join(map(names, twins[:3]))}{'; ...' * (len(twins) > 3)})"
        yield Finding(
            "same_source",
            "warning",
            f"{told}. They are probably the same source, counted more than once.",
            "Remove the copies, unless they really are independent.",
        )
    if 0 < (few := read.informative_rankings) < FEW_RANKINGS:
        yield Finding(
            "few_rankings",
            "warning",
            f"There {_are(few)} only {counted(few, 'ranking')} to go on.",
            "With so few, the chances rest partly on the model's assumptions: take them as rough.",
        )
    if read.complete and read.informative_rankings:
        yield Finding(
            "complete",
            "good",
            "The data is complete: every ranking lists every item, so there are no gaps.",
            "",
        )


def of_coverage(data: Source, consensus: Consensus) -> Iterator[Finding]:
    sizes, order = np.bincount(data.components, minlength=1), consensus.ranking.order
    if len(sizes) == 1:
        yield Finding(
            "no_comparisons",
            "problem",
            "No ranking compares two items.",
            "If each is a vote for one item over all the others, use `--unranked below`.",
        )
        return
    if len(sizes) > 2:
        groups = listed([f"{size:,}" for size in sizes[1:5]], 4, min(len(sizes) - 1, 4))
        groups += " items" + " for the largest" * (len(sizes) > 5)
        yield Finding(
            "separate_components",
            "problem",
            f"The items fall into {len(sizes) - 1:,} groups (components) that were never compared "
            f"with each other, of {groups}. Each group is ranked on its own.",
            "Collect rankings that mix the groups: `rankgauge plan` starts with those.",
        )
    if missing := int(sizes[0]):
        which = names([data.items[item] for item in order[-missing:][:4]], 3, missing)
        yield Finding(
            "items_without_data",
            "warning",
            f"{which} {'was' if missing == 1 else 'were'} never compared with anything, "
            f"and so {'has' if missing == 1 else 'have'} no rank.",
            "No rank is not a low rank. `rankgauge plan` brings such items in first.",
        )
    ranked = order[: len(order) - missing]
    shown = data.tally.listed[ranked]
    seldom = ranked[shown <= SELDOM]
    if not data.below and len(seldom) and np.median(shown) > 2 * SELDOM:
        which = names([data.items[item] for item in seldom[:4]], 3, len(seldom))
        yield Finding(
            "seldom_ranked",
            "note",
            f"{which} {_are(len(seldom))} in only one or two rankings.",
            "Go by the range of likely ranks, not by the rank.",
        )


def of_exposure(data: Source, method: str, opinions: Mapping[str, Opinion]) -> Iterator[Finding]:
    shown = data.tally.listed[data.components == 1]
    if data.below or not len(shown) or shown.std() < UNEVEN * shown.mean():
        return
    biased = find_method(method).rewards_exposure
    mostly = any(
        (opinion.tau_to_exposure or 0) > (opinion.kendall_tau_b or 0)
        for key, opinion in opinions.items()
        if key in ("borda", "dowdall")
    )
    borda = opinions.get("borda")
    misled = ""
    if borda and not borda.same_leader and not biased:
        misled = f" Here Borda would put {names(borda.leaders, 2, borda.leader_count)} first."
    yield Finding(
        "uneven_exposure",
        "problem" if biased else "warning",
        f"Exposure is uneven: items are in {amount(shown.min())} to {amount(shown.max())} "
        f"rankings each. Point counts such as Borda and Dowdall then "
        f"{'mostly' if mostly else 'partly'} measure how often an item was shown.{misled}",
        f"Do not rely on {method} here: leave out `--method`."
        if biased
        else "Use this consensus, which allows for that, and not a count of points.",
    )


def of_reading(change: OtherReading | None) -> Iterator[Finding]:
    if change is None:
        return
    moves = [
        f"{name(move.item)} from {move.rank:,} to {move.other_rank:,}" for move in change.moves
    ]
    effect = f"{names(change.leaders, 2)} would lead, and " if change.leader_changes else ""
    yield Finding(
        "reading_matters",
        "problem" if change.leader_changes else "warning",
        "The order depends on what a left-out item means. "
        f'Read as "{change.unranked}", {effect}'
        f"{counted(change.items_moved, 'item')} would move: "
        f"{listed(moves, 2, change.items_moved)}.",
        "Use `--unranked below` if rankers chose from all items, as on a ballot, "
        "or `--unranked unseen` if each was given only some.",
    )


def _own_favourites(best: Sequence[Item], rivals: Sequence[Item]) -> list[Item]:
    """Up to two that this camp puts higher than the other camp does."""
    own = [item for place, item in enumerate(best) if item not in rivals[: place + 1]]
    return own[:2] or [best[0]]


def of_model(found: Diagnostics, shown: bool) -> Iterator[Finding]:
    """`shown` says whether the model's order is the consensus of the report."""
    if camps := found.camps:
        larger, smaller = (
            f"about {percent(share)} favour {names(_own_favourites(best, rivals))}"
            for share, best, rivals in zip(
                camps.shares, camps.favourites, camps.favourites[::-1], strict=True
            )
        )
        yield Finding(
            "camps",
            "note" if camps.favourites[0][0] == camps.favourites[1][0] else "warning",
            f"The rankers split into camps: {larger}; {smaller}".removesuffix(".") + ".",
            "The consensus is a compromise. If a column tells the camps apart, try `--by COLUMN`.",
        )
    if found.bad_fit and found.misfit is not None:
        yield Finding(
            "bad_fit",
            "warning",
            "One order fits the data badly: head-to-head shares are typically "
            f"{100 * found.misfit:.0f} percentage points from what it predicts.",
            "Take the chances and ranges as optimistic, and check close calls head to head.",
        )
    if shown and (lost := found.head_to_head):
        yield Finding(
            "leader_loses_head_to_head",
            "warning",
            f"{name(lost.leader)} does best against the whole field, but loses head to head to "
            f"{name(lost.rival)}, {amount(lost.leader_wins)} to {amount(lost.rival_wins)}"
            f"{'' if lost.clear else ', which may be chance'}.",
            "If the majority should decide, use `--method schulze`.",
        )


def of_majorities(data: Source, consensus: Consensus, found: CondorcetOutcome) -> Iterator[Finding]:
    message = "In group 1: " * bool((data.components > 1).any()) + found.message
    if found.kind == "cycle":
        yield Finding(
            "condorcet_cycle", "note", message, "Expect methods to differ on these items."
        )
    elif found.winner is None:
        return
    elif consensus.ranking.ranks[data.items.index(found.winner)] == 1:
        yield Finding("condorcet_winner", "good", message, "")
    else:
        advice = "It does not lead this consensus, but would with `--method schulze`."
        yield Finding("condorcet_winner", "note", message, advice)


def too_many_pairs(items: int) -> Finding:
    return Finding(
        "too_many_pairs",
        "note",
        f"These rankings of {items:,} items hold too many pairs to count, so the measures "
        "are left out.",
        "To get them, keep only the top of each ranking.",
    )
