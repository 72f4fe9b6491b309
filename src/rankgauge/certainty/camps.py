"""Whether the rankers split into two camps, by a mixture fitted to a sample of them.

Two Plackett-Luce camps are fitted to half of the sample, and must predict the other half better
than one order can, even when some rankers follow that order closely and others hardly at all.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints, Seed
from rankgauge.core.chunk import Chunk
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.methods.likelihood import ends_in_tail, in_tail, sums_by

_MOST_RANKINGS, _MOST_ENTRIES = 3000, 16_000
_ROUNDS, _SETTLED = 25, 0.004
#: With fewer rankers than this in a half, each half takes a turn at being held out.
_ENOUGH_HELD_OUT = 700
#: How closely rankers may follow a single order.
_SHARPNESS = np.array([0, 0.5, 0.8, 1, 1.3, 1.8, 2.6, 4])
#: Camps are reported from this gain in log-likelihood, this size, and this share of opposed pairs.
_LEAST_GAIN, _LEAST_SHARE, _LEAST_OPPOSED = 5.0, 0.1, 0.15
#: Two camps can also mimic noise of another shape, but gain less than this for each ranker.
_LEAST_GAIN_EACH = 0.02
#: The log-odds from which a camp has a preference: 60 to 40.
_PREFERENCE = 0.4


@dataclass(frozen=True)
class Camps(Result):
    """Two groups of rankers, the larger first. The figures come from a sample."""

    shares: tuple[float, float]
    #: Each camp's first three items.
    favourites: tuple[tuple[Item, ...], tuple[Item, ...]]
    #: The share of pairs that the camps clearly order in opposite ways.
    opposed: float


@dataclass(frozen=True, eq=False)
class _Sample:
    """Strict orders, one to a column, padded with the code `size`."""

    orders: Ints
    size: int
    tailed: Bools
    #: Who gave each order, from 0. A cluster joins a camp as a whole.
    rankers: Ints

    def part(self, chosen: Bools) -> Self:
        rankers = np.unique(self.rankers[chosen], return_inverse=True)[1]
        orders = np.ascontiguousarray(self.orders[:, chosen])
        return replace(self, orders=orders, tailed=self.tailed[chosen], rankers=rankers)

    def assess(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each ranker's log-likelihood, and the hazard that each entry has faced."""
        worth = np.append(np.exp(scores), 0)
        own, listed = worth[self.orders], self.orders < self.size
        left = np.cumsum(own[::-1], axis=0)[::-1]
        left += self.tailed * np.maximum(worth.sum() - left[0], 0) + ~listed
        fit = sums_by(self.rankers, np.log(own / left + ~listed).sum(axis=0))
        return fit, np.cumsum(listed / left, axis=0)

    def improve(self, scores: Floats, hazards: Floats, members: Floats) -> Floats:
        """One minorise-maximise step (Hunter, 2004) for rankers with these weights."""
        weights, codes = members[self.rankers], self.orders.ravel()
        tails = hazards[-1] * self.tailed
        faced = np.bincount(codes, ((hazards - tails) * weights).ravel(), self.size + 1)[:-1]
        chosen = np.bincount(codes, np.tile(weights, len(hazards)), self.size + 1)[:-1]
        faced = np.maximum(faced + (tails * weights).sum(), 0)
        better = np.log((chosen + 1) / (faced + 2 / (1 + np.exp(scores)) + 1e-9))
        return np.asarray(better - better.mean())


def _sample(data: Source, among: Ints, random: np.random.Generator) -> _Sample | None:
    tally, size, seed = data.tally, len(among), int(random.integers(2**62))
    rate = min(1, _MOST_RANKINGS / tally.rankings * max(1, tally.size / size))
    rate = min(rate, _MOST_ENTRIES / max(tally.listed[among].sum(), 1))

    code_of, fewest = np.full(tally.size, size), 1 if data.below else 2
    code_of[among] = np.arange(size)

    def select(chunk: Chunk) -> Chunk:
        luck = np.random.default_rng([seed, chunk.index]).random(len(chunk))
        copies = (chunk.counts * rate + luck).astype(np.int64)
        copies *= np.add.reduceat(code_of[chunk.codes] < size, chunk.offsets[:-1]) >= fewest
        return chunk.take(np.repeat(np.arange(len(chunk)), copies))

    rows = data.collect(select)
    if len(rows) < 4:
        return None
    codes, row = code_of[rows.codes], np.repeat(np.arange(len(rows)), rows.lengths)
    kept = (codes < size) & ~in_tail(rows)
    # Ties are broken at random.
    entries = np.flatnonzero(kept)
    entries = entries[
        np.argsort(row[kept] * tally.size + rows.places[kept] + random.random(kept.sum()))
    ]
    lengths = np.bincount(row[entries], minlength=len(rows))
    orders = np.full((len(rows), max(lengths.max(), 1)), size)
    orders[np.arange(orders.shape[1]) < lengths[:, None]] = codes[entries]
    rankers = np.arange(len(rows)) if rows.clusters is None else rows.clusters
    sample = _Sample(orders.T, size, ends_in_tail(rows) | data.below, rankers)
    useful = lengths + sample.tailed > 1
    return sample.part(useful) if len(np.unique(rankers[useful])) >= 4 else None


def _mix(fits: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Each ranker's log-likelihood under a mixture, and the chance of belonging to each part."""
    best = fits.max(axis=0)
    joint = shares[:, None] * np.exp(fits - best)
    total = joint.sum(axis=0)
    return best + np.log(total), joint / total


def _shares(members: Floats) -> Floats:
    return np.asarray((members.sum(axis=1) + 0.5) / (members.sum() + len(members) / 2))


def _one_order(sample: _Sample, scores: Floats, members: Floats) -> Floats:
    for _ in range(_ROUNDS // 5):
        scores = sample.improve(scores, sample.assess(scores)[1], members)
    return scores


def _first_split(sample: _Sample, scores: Floats, random: np.random.Generator) -> Floats:
    """Scores for the rankers on each side of the main axis of the residuals."""
    hazards, worth = sample.assess(scores)[1], np.append(np.exp(scores), 0)
    tails, rankers = hazards[-1] * sample.tailed, sample.rankers.max() + 1
    cells = sample.rankers * len(worth) + sample.orders
    surprise = 1 - worth[sample.orders] * (hazards - tails)
    residuals = np.bincount(cells.ravel(), surprise.ravel(), rankers * len(worth))
    residuals = residuals.reshape(rankers, -1) - np.outer(np.bincount(sample.rankers, tails), worth)
    residuals = np.clip(residuals[:, :-1], -2, 2)
    residuals -= residuals.mean(axis=0)
    products = residuals.T @ residuals
    scale = 1 / np.sqrt(products.diagonal() + 1)
    axis = np.linalg.eigh(products * scale * scale[:, None])[1][:, -1]
    side = residuals @ (axis * scale) + 1e-9 * random.standard_normal(rankers) > 0
    return np.array([_one_order(sample, scores, members) for members in (1.0 * side, 1.0 - side)])


def _two_camps(sample: _Sample, camps: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """Both camps' scores and shares, by expectation and maximisation from these."""
    for _ in range(2 * _ROUNDS):
        fits, hazards = zip(*map(sample.assess, camps), strict=True)
        members, before = _mix(np.array(fits), shares)[1], camps
        camps = np.array(list(map(sample.improve, camps, hazards, members)))
        shares = _shares(members)
        if np.abs(camps - before).mean() < _SETTLED:
            break
    return camps, shares


def _gain(sample: _Sample, one: Floats, camps: Floats, shares: Floats) -> Floats:
    """For rankers that were held out, the camps' log-likelihood less that of a single order."""
    fits = np.array(
        [sample.assess((one * sharpness).clip(-200, 200))[0] for sharpness in _SHARPNESS]
    )
    members = np.ones_like(fits) / len(fits)
    for _ in range(_ROUNDS):
        single, members = _mix(fits, _shares(members))
    return np.asarray(
        _mix(np.array([sample.assess(camp)[0] for camp in camps]), shares)[0] - single
    )


def find_camps(data: Source, scores: Floats, among: Ints, rng: Seed = 0) -> Camps | None:
    """The two camps in how the chosen items are ranked, if there clearly are any."""
    random = np.random.default_rng(rng)
    sample = _sample(data, among, random)
    if sample is None:
        return None
    start = (scores[among] - scores[among].mean()).clip(-20, 20)
    half = (random.permutation(sample.rankers.max() + 1) % 2 == 0)[sample.rankers]
    gains = []
    for chosen in (half, ~half):
        fitted = sample.part(chosen)
        one = _one_order(fitted, start, np.ones(len(fitted.rankers)))
        camps, shares = _two_camps(fitted, _first_split(fitted, one, random), np.full(2, 0.5))
        gains.append(_gain(sample.part(~chosen), one, camps, shares))
        if len(gains[0]) >= _ENOUGH_HELD_OUT:
            break
    gain = np.concatenate(gains)
    if gain.sum() < max(
        _LEAST_GAIN, _LEAST_GAIN_EACH * len(gain), 2 * gain.std() * len(gain) ** 0.5
    ):
        return None
    camps, shares = _two_camps(sample, camps, shares)
    first, second = camps[:, :, None] - camps[:, None, :]
    opposed = (
        2 * ((first > _PREFERENCE) & (second < -_PREFERENCE)).sum() / (first.size - len(first))
    )
    if shares.min() < _LEAST_SHARE or opposed < _LEAST_OPPOSED:
        return None
    larger, smaller = np.argsort(-shares)
    liked = [tuple(data.items[i] for i in among[np.argsort(-camp)[:3]]) for camp in camps]
    share = round(float(shares[larger]), 2)
    return Camps((share, round(1 - share, 2)), (liked[larger], liked[smaller]), float(opposed))
