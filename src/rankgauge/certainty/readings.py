"""Whether an assumed reading of left-out items decides the order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rankgauge.core.ranks import shared_ranks
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.measures.correlation import correlate
from rankgauge.methods.consensus import Ranking
from rankgauge.methods.method import Scores

SHOWN_MOVES = 10


@dataclass(frozen=True)
class Move(Result):
    item: Item
    rank: int
    other_rank: int


@dataclass(frozen=True)
class OtherReading(Result):
    """What changes under the reading that was not assumed."""

    unranked: str
    #: Who comes first then, in the largest component.
    leaders: tuple[Item, ...]
    leader_changes: bool
    #: Between the two orders, in the largest component.
    kendall_tau_b: float | None
    items_moved: int
    #: The moves nearest the top.
    moves: tuple[Move, ...]

    @property
    def sentence(self) -> str:
        moves = "; ".join(f"{m.item} {m.rank} -> {m.other_rank}" for m in self.moves[:4])
        return (
            f"The reading of left-out items was assumed. With --unranked {self.unranked}, "
            f"{self.items_moved:,} {'item changes' if self.items_moved == 1 else 'items change'} "
            f"rank{', the leader too' if self.leader_changes else ''} "
            f"({moves}{'; ...' if self.items_moved > 4 else ''})."
        )


def other_reading(
    data: Source, ranking: Ranking, score: Callable[[Source], Scores]
) -> OtherReading | None:
    """None where the reading was given, no item is left out, or the order stays the same."""
    tally = data.tally
    if not data.assumed or tally.entries == tally.rows * tally.size:
        return None
    other = data.with_reading("unseen" if data.below else "below")
    scores = score(other)
    # Only items that both readings compare can change places.
    components = (other if data.below else data).components
    here, there = (
        shared_ranks(s.values, components, s.tolerance) for s in (ranking.scores, scores)
    )
    moved = ranking.order[(here != there)[ranking.order]]
    if not len(moved):
        return None
    nearest = moved[np.argsort(np.minimum(here, there)[moved], kind="stable")[:SHOWN_MOVES]]
    main = components == 1
    leaders = ranking.order[(main & (there == 1))[ranking.order]][:SHOWN_MOVES]
    return OtherReading(
        unranked=other.unranked,
        leaders=tuple(data.items[item] for item in leaders),
        leader_changes=bool(((here == 1) != (there == 1))[main].any()),
        kendall_tau_b=correlate(here[main], there[main]).kendall_tau_b,
        items_moved=len(moved),
        moves=tuple(Move(data.items[i], int(here[i]), int(there[i])) for i in nearest),
    )
