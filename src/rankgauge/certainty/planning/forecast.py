"""How many more rankings it takes to reach an expected tau."""

import math
from collections.abc import Iterator

import numpy as np

from rankgauge.certainty.planning.beliefs import Belief, SeparateBelief
from rankgauge.certainty.planning.choosing import Chooser
from rankgauge.core.arrays import Floats
from rankgauge.core.tally import Tally
from rankgauge.methods.posterior import Posterior

#: A target that needs more than this many times the data, and this many rankings, is out of reach.
MOST_TIMES, MOST_RANKINGS = 10_000, 10_000_000
#: In each stage of a forecast, the sets hold each item about this often.
_STAGE_COVERS = 3
#: An item in no more rankings than this may have missed the others by chance.
_RARE = 3


def _sharpness(tau: float) -> float:
    """Errors fall with the square root of the data, so this grows about in step with it."""
    return max(1 - tau, 1e-12) ** -2


class Curve:
    """Expected tau against added rankings: some points, and what lies between them."""

    def __init__(self, tau: float) -> None:
        self.added, self.taus = [0.0], [tau]

    def extend(self, added: float, tau: float) -> None:
        self.added.append(added)
        self.taus.append(max(tau, self.taus[-1]))

    def at(self, added: float) -> float:
        return float(1 - np.interp(added, self.added, [*map(_sharpness, self.taus)]) ** -0.5)

    def needed(self, target: float) -> int | None:
        if self.taus[-1] < target:
            return None
        if self.taus[0] >= target:
            return 0
        return math.ceil(np.interp(_sharpness(target), [*map(_sharpness, self.taus)], self.added))


def _horizons(curve: Curve, first: float, rankings: float, target: float) -> Iterator[float]:
    """Growing numbers of rankings, until the target is passed. Flat stretches go by quickly."""
    added, most = first, max(MOST_TIMES * rankings, MOST_RANKINGS)
    while True:
        yield added
        flat = 1 - curve.taus[-1] > 0.95 * (1 - curve.taus[-2])
        if added >= most or curve.taus[-1] >= target:
            return
        added *= 4 if flat else 2


def _arrivals(posterior: Posterior, listed: Floats) -> Floats:
    """The precision that as much data again would give, beyond repeating today's comparisons.

    Items that nobody has ranked turn up about as often as the rarest did (Good, 1953). Where no
    item is rare, or a separate group is well sampled, the separation is taken to be by design.
    Linked items get one more ranking each, since the rarest were partly just unlucky.
    """
    components = posterior.components[: len(listed)]
    rare, absent = (listed > 0) & (listed <= _RARE), listed == 0
    turn_up = (np.count_nonzero(listed == 1) + rare.any() / 2) / max(int(absent.sum()), 1)
    well_sampled = np.bincount(components, listed > _RARE)[components] > 0
    rates = np.where(absent, min(turn_up, 1), listed * (rare & ~well_sampled & (components != 1)))
    each = posterior.evidence.diagonal().sum() / listed.sum()
    return np.pad((rates + (components == 1)) * each, (0, len(posterior.mean) - len(listed)))


def same_curve(belief: Belief, tally: Tally, target: float, at_least: float = 0) -> Curve:
    """For rankings that are collected as the present ones were."""
    tau_after = belief.growing(_arrivals(belief.posterior, tally.listed) * (not tally.below))
    curve, rankings = Curve(tau_after(0)), tally.rankings
    for added in _horizons(curve, math.ceil(rankings / 4), rankings, target):
        curve.extend(added, tau_after(added / rankings))
    if curve.added[-1] < at_least:
        curve.extend(at_least, tau_after(at_least / rankings))
    return curve


def planned_curve(belief: Belief, length: int, rankings: float, target: float) -> Curve:
    """For planned sets, which are added to the belief. Far ahead, one set stands for many."""
    curve, chooser = Curve(belief.tau()), Chooser(belief, length)
    stage_sets = math.ceil(_STAGE_COVERS * belief.size / length) if length < belief.size else 1
    for added in _horizons(curve, max(stage_sets // 8, 1), rankings, target):
        more = added - curve.added[-1]
        if isinstance(belief, SeparateBelief):
            belief.spread(more, length)
        else:
            sets = int(min(more, stage_sets))
            for _ in range(sets):
                chooser.choose(repeats=more / sets)
        curve.extend(added, belief.tau())
    return curve
