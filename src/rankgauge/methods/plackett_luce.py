"""The Plackett-Luce method."""

from rankgauge.core.source import Source
from rankgauge.methods.fitting import Prior
from rankgauge.methods.luce import PlackettLuce
from rankgauge.methods.method import Scores, method
from rankgauge.methods.modelled import fit_model


@method("A model in which rankers pick the best item that remains")
def plackett_luce(data: Source, *, prior: Prior = "learned") -> Scores:
    """Item i is picked next with a chance proportional to exp(score_i) (Plackett, 1975).

    `prior` is "learned", "none" for plain maximum likelihood, or the width of a Gaussian.
    """
    return fit_model(data, PlackettLuce, prior)
