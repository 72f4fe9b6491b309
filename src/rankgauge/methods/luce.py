"""The Plackett-Luce likelihood, and a symmetric form of it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.chunk import Chunk
from rankgauge.methods.choices import Choices
from rankgauge.methods.likelihood import Likelihood, Residuals, Slope, with_tails


class PlackettLuce(Likelihood):
    name = "plackett-luce"

    def slope(self, scores: Floats, *, dense: bool = False) -> Slope:
        choices = Choices.at(scores, below=self.data.below, tied=self.data.tally.has_ties)
        return self.data.fold(lambda chunk: choices.slope(chunk, dense))

    def residuals(self, scores: Floats) -> Callable[[Chunk], Residuals]:
        return Choices.at(scores, below=self.data.below, tied=self.data.tally.has_ties).residuals

    @property
    def dense_work(self) -> float:
        tally = self.data.tally
        return float(1 + tally.totals.sum() / tally.listed.sum() / 10)

    @staticmethod
    def pair_worth(rivals: Floats) -> Floats:
        # Among L equals, the information has the trace L - (1 + 1/2 + ... + 1/L).
        length = np.maximum(rivals, 1) + 1
        harmonic = np.log(length) + np.euler_gamma + 1 / (2 * length) - 1 / (12 * length**2)
        return np.asarray(4 * (length - harmonic) / (length * (length - 1)))


class TwoWayLuce(PlackettLuce):
    """The mean of two likelihoods: choosing the best first, and discarding the worst first.

    It weighs both ends of a ranking alike, and so needs rankings without tails.
    """

    name = "two-way-luce"

    def _both_ways(self, scores: Floats) -> tuple[Choices, Choices]:
        at = partial(Choices.at, scores, below=False, tied=self.data.tally.has_ties)
        return at(), at(backwards=True)

    def slope(self, scores: Floats, *, dense: bool = False) -> Slope:
        best, worst = self._both_ways(scores)
        below = self.data.below

        def add_up(chunk: Chunk) -> Slope:
            rows = with_tails(chunk) if below else chunk
            return best.slope(rows, dense) + worst.slope(rows, dense)

        both = self.data.fold(add_up)
        matrix = None if both.matrix is None else both.matrix / 2
        return Slope(both.gradient / 2, both.curvature / 2, matrix)

    def residuals(self, scores: Floats) -> Callable[[Chunk], Residuals]:
        best, worst = self._both_ways(scores)
        below = self.data.below

        def find(chunk: Chunk) -> Residuals:
            rows = with_tails(chunk) if below else chunk
            both = best.residuals(rows).by_entry + worst.residuals(rows).by_entry
            return Residuals(rows, both / 2)

        return find
