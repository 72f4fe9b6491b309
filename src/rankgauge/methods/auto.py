"""The default method: the model that tells the items apart most surely on this data."""

import numpy as np

from rankgauge.core.source import Source
from rankgauge.methods.fitting import Fit, Prior
from rankgauge.methods.likelihood import Likelihood, has_tails
from rankgauge.methods.luce import PlackettLuce, TwoWayLuce
from rankgauge.methods.method import Scores, method
from rankgauge.methods.modelled import fit_model, scores_of
from rankgauge.methods.pairwise import BradleyTerry

# Past these sizes the pairs cost far more than the rankings do.
_MOST_PAIRS = 2 * 10**6
_MOST_ITEMS_WITH_TAILS = 40


def candidates(data: Source) -> list[type[Likelihood]]:
    tally = data.tally
    if has_tails(data):
        return [BradleyTerry, PlackettLuce][tally.size > _MOST_ITEMS_WITH_TAILS :]
    if tally.longest <= 2 and not (data.below and tally.size > 2):
        return [BradleyTerry]
    pairs = min(tally.size**2, (tally.won + tally.lost + tally.tied).sum()) / 2
    models: list[type[Likelihood]] = [BradleyTerry, PlackettLuce, TwoWayLuce]
    return models[int(pairs > _MOST_PAIRS) :]


def confusion(fit: Fit) -> float:
    """The items' errors over the spread of the scores, which tracks the share of wrong pairs."""
    known = fit.model.data.components > 0
    variance = 1 / (fit.slope.curvature[known].clip(0) / fit.dispersion + fit.width**-2)
    return float(np.sqrt(variance).mean() / fit.width)


@method("The most accurate of three models on this data")
def auto(data: Source, *, prior: Prior = "learned") -> Scores:
    """Fit each model that suits the data's shape, and keep the one with the least confusion."""
    if not data.components.any():
        return fit_model(data, PlackettLuce, prior)
    fits = [Fit(model(data), prior).learn() for model in candidates(data)]
    return scores_of(min(fits, key=lambda fit: round(confusion(fit), 9)))
