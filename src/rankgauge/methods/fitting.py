"""Finding the most probable scores, and the width of the prior, for any likelihood."""

import math
from collections import deque
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from rankgauge.core import progress
from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError
from rankgauge.core.source import Source
from rankgauge.methods.dispersion import dispersion
from rankgauge.methods.likelihood import Likelihood, Slope, centred, hides_items

Prior: TypeAlias = "float | Literal['learned', 'none'] | str"

#: Up to here every step is Newton's. Beyond, steps need only the diagonal of the Hessian.
NEWTON_ITEMS = 300
_NEWTON_WORK = 6.0
_CHEAP_AXES = 60
#: The logarithm of the prior's width is itself normal, with this centre and spread.
_USUAL_WIDTH, _WIDTH_SPREAD = 1.0, 0.8
_LOG_WIDTHS = np.linspace(math.log(0.01), math.log(30), 41)
#: So wide that it moves no score that has a maximum, while it stops those that have none.
FLAT_WIDTH = 3e4
#: The square of exp(score) must stay a float.
_LARGEST_SCORE = 300.0
_MOST_STEPS, _MOST_NEWTON_STEPS = 4000, 100
_TINY_MOVE = 1e-4
_MOST_ROUNDS, _MOST_TURNS = 10, 40
_REMEMBERED_STEPS = 12


def checked_prior(prior: Prior) -> float | None:
    """The width that was asked for, or None if it is to be learned."""
    text = str(prior).strip().lower()
    if text in ("learned", "none"):
        return None if text == "learned" else FLAT_WIDTH
    try:
        width = float(text)
    except ValueError:
        width = math.nan
    if not width >= 1e-6:
        raise InputError(
            f"the prior is {prior!r}", "Give learned, none, or a width above 0, such as 1."
        )
    return min(width, FLAT_WIDTH)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _first_guess(data: Source) -> Floats:
    """The log-odds of each item's wins, held back where it was seldom seen."""
    tally = data.tally
    won, lost = tally.won, tally.lost
    doubt = 1 + (won + lost) * (0.002 + 1 / max(tally.rankings, 1))
    return centred(np.log((won + doubt) / (lost + doubt)), data.components)


class Fit:
    """A climb towards the mode of likelihood / dispersion + prior.

    `learn` settles the width and the dispersion, and leaves the scores roughly right. `finish`
    then makes the scores exact. No step depends on anything but sums over the rankings.
    """

    def __init__(self, model: Likelihood, prior: Prior, start: Floats | None = None) -> None:
        self.model, self._components = model, model.data.components
        given = checked_prior(prior)
        self.fixed_width, self.width = given is not None, given or _USUAL_WIDTH
        # Items that are only there because they were named look more alike than they are.
        self._least_width = _USUAL_WIDTH * hides_items(model.data)
        size, tally = len(self._components), model.data.tally
        cheap = model.dense_work <= _NEWTON_WORK or tally.listed.sum() * model.dense_work < 10**6
        self._dense = size <= NEWTON_ITEMS and cheap
        #: The measured scatter of rankers over what the model expects.
        self.scatter = 1.0
        self.relative_scatter: Floats | float = 1.0
        self.converged = False
        self._history: deque[tuple[Floats, Floats]] = deque(maxlen=_REMEMBERED_STEPS)
        self._advance: progress.Advance = lambda amount: None
        self._hessian_at = np.full(size, np.inf)
        self._axes: tuple[Floats, Floats] | None = None
        self.scores: Floats = _first_guess(model.data) if start is None else start
        self._move_to(self.scores)
        self._overcount = model.overcount(self.slope)

    @property
    def dispersion(self) -> float:
        """What the likelihood is divided by."""
        return self.scatter * self._overcount

    @property
    def _ridge(self) -> float:
        return self.dispersion / self.width**2

    def learn(self) -> "Fit":
        with progress.stage(f"Fitting {self.model.name}") as self._advance:
            self._settle()
            for _ in range(_MOST_ROUNDS):
                spectrum = self._spectrum()[0]
                fitted = (spectrum / (spectrum + self._ridge)).sum()
                before = self.scatter
                self.scatter, self.relative_scatter = dispersion(
                    self.model, self.scores, self.slope, self._ridge, fitted, self._blur()
                )
                # Residuals hardly move unless the prior's pull on the scores does.
                pull = (self._ridge / (spectrum + self._ridge))[spectrum > 0].mean()
                change = abs(math.log(self.scatter / before))
                if change * pull < 0.01:
                    break
                self._settle()
        # Rounded, they are the same whatever the order in which the sums were taken.
        self.scatter, self._overcount = _rounded(self.scatter), _rounded(self._overcount)
        self.width = self.width if self.fixed_width else _rounded(self.width)
        return self

    def finish(self) -> "Fit":
        with progress.stage(f"Fitting {self.model.name}") as self._advance:
            for _ in range(_MOST_NEWTON_STEPS if self._dense else _MOST_STEPS):
                direction = self._direction()
                if self._is_last(direction):
                    self.scores, self.converged = self.scores + direction, True
                    break
                if not self._step(direction):
                    self.converged = bool(np.abs(direction).max() < 1e-6)
                    break
        if self.width == FLAT_WIDTH and self.converged:
            pull = self._solve(self._ridge * self.scores)
            self.converged = bool(np.abs(pull).max() < 1e-3)
        return self

    def _blur(self) -> float:
        """How much flatter a battle's logistic curve is for the doubt about its gap (MacKay, 1992).

        Leaving this out would halve the learned width where items have few battles each.
        """
        if self.fixed_width:
            return 1.0
        return math.sqrt(max(1 - math.pi / 4 * self.dispersion * self._rival_doubt(), 0))

    def _rival_doubt(self) -> float:
        """The variance of a typical rival's score, before the dispersion."""
        curvature = np.maximum(self.slope.curvature, 1e-300)
        return float(np.average(1 / (curvature + self._ridge), weights=curvature))

    def _settle(self) -> None:
        """Take turns between the scores and the width, until neither moves much."""
        for _ in range(_MOST_TURNS):
            before = self._ridge
            self._overcount = self.model.overcount(self.slope)
            if not self.fixed_width:
                self.width = max(self._best_width(), self._least_width)
            steady = abs(math.log(self._ridge / before)) < 0.03
            start = self.scores
            for _ in range(1 if self._dense else 10):
                direction = self._direction()
                if np.abs(direction).max() < (0.02 if steady else 0.002):
                    break
                self._step(direction)
            if steady and np.abs(self.scores - start).max() < 0.1:
                return

    def _is_last(self, direction: Floats) -> bool:
        """Whether this step leaves no error, or none but the rounding of huge counts."""
        length = np.abs(direction).max()
        # Newton's step errs by its length times the change in the Hessian.
        stale = np.abs(self.scores - self._hessian_at).max() if self._dense else 1
        if length * (length + stale) < 1e-11:
            return True
        tally = self.model.data.tally
        pairs = tally.won + tally.lost + tally.tied
        rounding = 4e-16 * (pairs + pairs.mean())
        return bool(length < 1e-2 and (np.abs(self._gradient()) < rounding).all())

    def _step(self, direction: Floats) -> bool:
        """Go along the direction, but not far past the top. Return whether that was possible."""
        start, slope, longest = self.scores, self.slope, float(np.abs(direction).max())
        rise = float((self._gradient() * direction).sum())
        if rise <= 0:
            return False
        length = min(1.0, (4 + np.abs(start).max() / 2) / longest)
        for _ in range(12):
            if np.abs(target := start + length * direction).max() > _LARGEST_SCORE:
                length /= 2
                continue
            self._move_to(target)
            rise_there = float((self._gradient() * direction).sum())
            if rise_there >= -rise / 2:
                self._history.append((target - start, slope.gradient - self.slope.gradient))
                return True
            length *= max(rise / (rise - rise_there), 0.2)
        self._move_to(start)
        return False

    def _move_to(self, scores: Floats) -> None:
        """After a tiny move, the last Hessian is still good."""
        if self._dense and np.abs(scores - self._hessian_at).max() < _TINY_MOVE:
            self.slope: Slope = replace(self.model.slope(scores), matrix=self.slope.matrix)
        else:
            self.slope = self.model.slope(scores, dense=self._dense)
            self._hessian_at, self._axes = scores, None
        self.scores = scores
        self._advance(1)

    def _gradient(self) -> Floats:
        return centred(self.slope.gradient - self._ridge * self.scores, self._components)

    def _direction(self) -> Floats:
        """Newton's direction, or that of L-BFGS on top of the diagonal."""
        direction = self._gradient()
        if self._dense:
            return self._solve(direction)
        memory = []
        for moved, fall in reversed(self._history):
            fall = fall + self._ridge * moved
            if (bend := (moved * fall).sum()) > 0:
                share = (moved * direction).sum() / bend
                direction = direction - share * fall
                memory.append((moved, fall, bend, share))
        direction = self._solve(direction)
        for moved, fall, bend, share in reversed(memory):
            direction += moved * (share - (fall * direction).sum() / bend)
        return direction

    def _solve(self, gradient: Floats) -> Floats:
        if self.slope.matrix is None:
            curvature = np.maximum(self.slope.curvature, 0) + self._ridge
            return centred(gradient / curvature, self._components)
        if self._well_known():
            # Pinning the components' levels, which the data cannot move, keeps this well posed.
            same = self._components == self._components[:, None]
            matrix = self.slope.matrix + same * (self.slope.curvature.mean() / len(gradient))
            matrix[np.diag_indices_from(matrix)] += self._ridge
            return centred(np.linalg.solve(matrix, gradient), self._components)
        values, axes = self._eigen()
        return centred(axes @ (gradient @ axes / (values + self._ridge)), self._components)

    def _well_known(self) -> bool:
        """Whether the prior matters so little, among so many items, that axes are a waste."""
        if len(self.scores) <= _CHEAP_AXES or self.width == FLAT_WIDTH:
            return False
        return bool(self.slope.curvature[self._components > 0].min() > 10 * self._ridge)

    def _eigen(self) -> tuple[Floats, Floats]:
        """The curvature along each axis in which the data can move the scores."""
        if self._axes is None:
            values, axes = np.linalg.eigh(self.slope.matrix)  # type: ignore[arg-type]
            level = self._components.max() + np.count_nonzero(self._components == 0)
            self._axes = np.maximum(values[level:], 1e-15 * values[-1]), axes[:, level:]
        return self._axes

    def _spectrum(self) -> tuple[Floats, Floats]:
        """Independent directions: the curvature of each, and the gradient that it had at 0."""
        if self.slope.matrix is None or self._well_known():
            tally, curvature = self.model.data.tally, np.maximum(self.slope.curvature, 0)
            # A pair tells less about one item when the other is in doubt.
            by_pair = curvature / np.maximum(tally.won + tally.lost + tally.tied, 1)
            curvature = curvature * np.maximum(1 - by_pair * self._rival_doubt(), 0.5)
            return curvature, curvature * self.scores + self.slope.gradient
        values, axes = self._eigen()
        return values, values * (self.scores @ axes) + self.slope.gradient @ axes

    def _best_width(self) -> float:
        """The most probable width, were the likelihood as quadratic as it is here."""
        curvature, pull = (values / self.dispersion for values in self._spectrum())
        evidence, fitted = [], []
        for logs in np.array_split(_LOG_WIDTHS, min(len(pull) // 10**4 + 1, len(_LOG_WIDTHS))):
            ridges = np.exp(-2 * logs)
            variances = 1 / (curvature + ridges[:, None])
            evidence.append(ridges * ((pull * variances) ** 2).sum(axis=1))
            fitted.append((curvature * variances).sum(axis=1))
        lean = (_LOG_WIDTHS - math.log(_USUAL_WIDTH)) / _WIDTH_SPREAD**2
        wider = np.concatenate(evidence) + np.maximum(-lean, 0) + 1e-300
        narrower = np.concatenate(fitted) + np.maximum(lean, 0) + 1e-300
        excess = np.maximum.accumulate(np.log(narrower) - np.log(wider))
        return math.exp(np.interp(0, excess, _LOG_WIDTHS))
