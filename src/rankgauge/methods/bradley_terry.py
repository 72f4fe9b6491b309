"""The Bradley-Terry method."""

from rankgauge.core.source import Source
from rankgauge.methods.fitting import Prior
from rankgauge.methods.method import Scores, method
from rankgauge.methods.modelled import fit_model
from rankgauge.methods.pairwise import BradleyTerry


@method("A model of who wins each pair")
def bradley_terry(data: Source, *, prior: Prior = "learned") -> Scores:
    """Item i beats j with the odds exp(score_i - score_j) (Bradley and Terry, 1952).

    `prior` is "learned", "none" for plain maximum likelihood, or the width of a Gaussian.
    """
    return fit_model(data, BradleyTerry, prior)
