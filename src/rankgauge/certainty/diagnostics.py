"""Signs that one fitted order does not tell the whole story."""

import math
from dataclasses import dataclass

import numpy as np

from rankgauge.certainty.camps import Camps, find_camps
from rankgauge.core.arrays import Floats, Ints, Seed, whole
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.methods.method import Scores
from rankgauge.methods.pairwise import meetings

#: Each check looks at this many items at most: the most compared, or the best.
_MOST_ITEMS = 100
#: The fit is bad from this error in the shares of wins, if chance cannot explain it.
_BAD_MISFIT, _BEYOND_CHANCE = 0.08, 4.0
_FEWEST_MEETINGS = 10


@dataclass(frozen=True)
class HeadToHead(Result):
    """More rankings put the rival above the leader than the other way round."""

    leader: Item
    rival: Item
    leader_wins: float
    rival_wins: float
    #: Whether the margin is more than chance would give.
    clear: bool


@dataclass(frozen=True)
class Diagnostics(Result):
    """For component 1. What was not found is None."""

    camps: Camps | None = None
    #: How far the pairs' shares of wins are from the model's, beyond chance (root mean square).
    misfit: float | None = None
    bad_fit: bool = False
    head_to_head: HeadToHead | None = None


def _misfit(data: Source, scores: Floats, among: Ints, scatter: float) -> tuple[float, bool]:
    wins, met = data.pairs.wins(among), meetings(data, among)
    pairs = np.triu(met > 0, 1)
    if not pairs.any():
        return 0.0, False
    met, lead = met[pairs], (wins - wins.T)[pairs]
    expected = np.tanh((scores[among, None] - scores[among])[pairs] / 2)
    chance = scatter * (1 - expected**2) / 4
    excess = (met * (lead / met - expected) ** 2 / 4 - chance).sum()
    misfit = math.sqrt(max(excess, 0) / met.sum())
    noise = math.sqrt((2 * chance**2 + chance / met).sum())
    return misfit, bool(misfit >= _BAD_MISFIT and excess > _BEYOND_CHANCE * noise)


def _head_to_head(data: Source, scores: Floats, best: Ints, scatter: float) -> HeadToHead | None:
    """A loss that is clear, or one to the runner-up or to an unbeaten rival, in enough meetings."""
    wins = data.pairs.wins(best)
    met, margin = wins[:, 0] + wins[0], wins[:, 0] - wins[0]
    surprise = margin / np.sqrt(np.maximum(met * scatter, 1e-300))
    clear = surprise > math.sqrt(2 * math.log(10 * len(best)))
    contender = (wins >= wins.T).all(axis=1) | (scores[best] == scores[best[1]])
    enough = met >= min(_FEWEST_MEETINGS, data.tally.informative / 2)
    lost = (surprise > 1e-9) & (clear | (contender & enough)) & (scores[best] < scores[best[0]])
    if not lost.any():
        return None
    rival = int(np.argmax(np.where(lost, surprise, 0)))
    names = data.items[best[0]], data.items[best[rival]]
    return HeadToHead(*names, whole(wins[0, rival]), whole(wins[rival, 0]), bool(clear[rival]))


@one_blas_thread()
def diagnose(data: Source, scores: Scores, *, rng: Seed = 0) -> Diagnostics:
    """Look for camps of rankers, a bad fit, and a leader that loses a head-to-head."""
    if scores.fit is None:
        return Diagnostics()
    values, tally, scatter = scores.values, data.tally, max(scores.fit.scatter, 1)
    members = np.flatnonzero(data.components == 1)
    ordered = members[np.argsort(-values[members], kind="stable")]
    busiest = ordered[np.argsort(-tally.listed[ordered], kind="stable")[:_MOST_ITEMS]]
    return Diagnostics(
        find_camps(data, values, busiest, rng),
        *_misfit(data, values, busiest, scatter),
        _head_to_head(data, values, ordered[:_MOST_ITEMS], scatter),
    )
