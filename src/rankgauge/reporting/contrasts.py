"""The consensus beside other views of the same data: other methods, and plain head-to-heads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rankgauge.certainty.readings import Move
from rankgauge.core.arrays import Ints, whole
from rankgauge.core.errors import TooLargeError
from rankgauge.core.progress import tracked
from rankgauge.core.ranks import shared_ranks
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.measures.correlation import correlate
from rankgauge.methods.consensus import Consensus
from rankgauge.methods.majority import CondorcetOutcome
from rankgauge.methods.registry import DEFAULT_METHOD, METHODS, find_method
from rankgauge.reporting.text import counted, names

#: How many of the best items are followed through the other views.
LEADING_ITEMS = 10
MVR_SECONDS = 1.0
#: The most items, and the most ranked entries, at which a method is quick enough for a second
#: opinion. These are sizes and not times, so that every machine gives the same report.
_QUICK: dict[str, tuple[float, float]] = {
    "plackett-luce": (20_000, 2e6),
    "bradley-terry": (2_000, np.inf),
    "mvr": (150, np.inf),
    "copeland": (2_000, np.inf),
    "schulze": (500, np.inf),
    "ranked-pairs": (500, np.inf),
    "instant-runoff": (500, 2e6),
    "markov-chain": (2_000, np.inf),
    "rra": (20_000, 2e6),
}


@dataclass(frozen=True)
class Opinion(Result):
    """One other method's order of the largest component, against the consensus."""

    #: Up to ten of those that it ranks first, and how many they are.
    leaders: tuple[Item, ...]
    leader_count: int
    #: Whether it puts a leader of the consensus first.
    same_leader: bool
    kendall_tau_b: float | None
    #: Its rank for each of the consensus's first items.
    ranks: tuple[int, ...]
    #: The item near the top of either order that moves most. None where the top is the same.
    move: Move | None
    same_order: bool
    #: Here, it gives an item more for being shown more often.
    rewards_exposure: bool
    #: Kendall's tau-b between its order and how often the items were shown, where it rewards that.
    tau_to_exposure: float | None


@dataclass(frozen=True)
class Margins(Result):
    """`wins[i][j]` rankings put the consensus's item i above its item j."""

    items: tuple[Item, ...]
    wins: tuple[tuple[float, ...], ...]


def main_component(consensus: Consensus) -> Ints:
    """The items of component 1, best first."""
    ranking = consensus.ranking
    return ranking.order[: np.count_nonzero(ranking.components == 1)]


def margins(data: Source, consensus: Consensus) -> Margins:
    best = main_component(consensus)[:LEADING_ITEMS]
    wins = data.pairs.wins(best).round(9).tolist()
    return Margins(tuple(data.items[i] for i in best), tuple(tuple(map(whole, r)) for r in wins))


def opinions(
    data: Source, consensus: Consensus, time_limit: float, seed: int
) -> tuple[dict[str, Opinion], dict[str, str]]:
    """What each other method makes of the data, and why the rest were left out."""
    found: dict[str, Opinion] = {}
    left_out: dict[str, str] = {}
    main, tally = main_component(consensus), data.tally
    others = [name for name in METHODS if name not in (DEFAULT_METHOD, consensus.method)]
    for name in tracked(others if len(main) else (), "Comparing methods", len(others)):
        most_items, most_entries = _QUICK.get(name, (np.inf, np.inf))
        if np.count_nonzero(data.components) > most_items or tally.entries > most_entries:
            left_out[name] = "slow at this size"
            continue
        method = find_method(name)
        try:
            scores = method(data, time_limit=time_limit, rng=seed)
        except TooLargeError as error:
            left_out[name] = error.problem
            continue
        if scores.details.get("interrupted"):
            raise KeyboardInterrupt
        ranks = shared_ranks(scores.values[main], None, scores.tolerance)
        biased = method.rewards_exposure and not data.below and np.ptp(tally.listed[main]) > 0
        found[name] = _opinion(data, main, consensus.ranking.ranks[main], ranks, bool(biased))
    return found, left_out


def _opinion(data: Source, main: Ints, ours: Ints, theirs: Ints, biased: bool) -> Opinion:
    # A move counts by its ratio, so that one at the top outweighs a longer one far down.
    shift = np.abs(np.log(theirs / ours)) * (np.minimum(ours, theirs) <= LEADING_ITEMS)
    at = int(shift.round(9).argmax())
    exposure = -data.tally.listed[main]
    return Opinion(
        leaders=tuple(data.items[item] for item in main[theirs == 1][:LEADING_ITEMS]),
        leader_count=int(np.count_nonzero(theirs == 1)),
        same_leader=bool((theirs[ours == 1] == 1).any()),
        kendall_tau_b=correlate(ours, theirs).kendall_tau_b,
        ranks=tuple(theirs[:LEADING_ITEMS].tolist()),
        move=Move(data.items[main[at]], int(ours[at]), int(theirs[at])) if shift[at] else None,
        same_order=bool((ours == theirs).all()),
        rewards_exposure=biased,
        tau_to_exposure=correlate(exposure, theirs).kendall_tau_b if biased else None,
    )


def summary(
    found: Mapping[str, Opinion], left_out: Mapping[str, str], majorities: CondorcetOutcome
) -> str:
    """How far the other methods bear the consensus out."""
    leader = sum(opinion.same_leader for opinion in found.values())
    order = sum(opinion.same_order for opinion in found.values())
    others = counted(len(found), "other method")
    if order == len(found):
        told = f"All {others} give the same order."
    else:
        share = "All" if leader == len(found) else f"{leader or 'None'} of the"
        told = f"{share} {others} pick{'s' * (leader <= 1)} the same leader"
        told += f", and {order} the very same order." if order else "."
    # A winner or a cycle is among the findings.
    if majorities.kind not in ("winner", "cycle"):
        told += f" {majorities.message}"
    if left_out:
        told += f" Left out at this size: {names(list(left_out), len(left_out))}."
    return told
