"""The default method: the model that tells the items apart most surely on this data."""

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.blas import one_blas_thread
from rankgauge.core.source import Source
from rankgauge.methods.fitting import Fit, Prior
from rankgauge.methods.likelihood import Likelihood, has_tails, only_battles
from rankgauge.methods.luce import PlackettLuce, TwoWayLuce
from rankgauge.methods.method import Scores, method
from rankgauge.methods.modelled import fit_model, scores_of
from rankgauge.methods.pairwise import BradleyTerry

# Past these sizes the pairs cost far more than the rankings do.
_FEW_PAIRS, _MOST_PAIRS = 50_000, 2 * 10**6
_MOST_ITEMS_WITH_TAILS = 40
#: Where Plackett-Luce is true, the models differ by about half this share of the pairs' variance.
_MOST_DISAGREEMENT = 0.6


def _candidates(data: Source) -> list[type[Likelihood]]:
    tally = data.tally
    if has_tails(data):
        return [BradleyTerry, PlackettLuce][tally.size > _MOST_ITEMS_WITH_TAILS :]
    if only_battles(data):
        return [BradleyTerry]
    pairs = min(tally.size**2, (tally.won + tally.lost + tally.tied).sum()) / 2
    models: list[type[Likelihood]] = [BradleyTerry, TwoWayLuce, PlackettLuce]
    affordable = np.clip(10 * tally.listed.sum(), _FEW_PAIRS, _MOST_PAIRS)
    return models[int(pairs > affordable) :]


def _rough_posterior(fit: Fit) -> tuple[Floats, Floats]:
    """The scores of the items with data, and their variances were all other scores known."""
    known = fit.model.data.components > 0
    precision = fit.slope.curvature[known].clip(0) / fit.dispersion + fit.width**-2
    return fit.scores[known], 1 / precision


def _confusion(fit: Fit) -> float:
    """The items' errors over the spread of the scores, which tracks the share of wrong pairs."""
    scores, variances = _rough_posterior(fit)
    spread = np.sqrt((scores**2 + variances).mean()) if fit.fixed_width else fit.width
    confusion = np.sqrt(variances).mean() / spread
    if type(fit.model) is PlackettLuce:
        # One last place can sink an item, so with few rankings the spread is partly noise.
        data = fit.model.data
        seen = data.tally.rankings if has_tails(data) else data.tally.listed.sum() / len(scores)
        confusion *= 1 + 0.5 / seen
    return round(float(confusion), 9)


def _agrees(fit: Fit, reference: Fit) -> bool:
    """Whether the scores differ, scale aside, by less than the reference's own errors.

    If they differ by more, the model is no sharper view of the same order (Hausman, 1978). With
    polarised rankers, Plackett-Luce favours the items that nobody puts last.
    """
    scores, (plain, variances) = _rough_posterior(fit)[0], _rough_posterior(reference)
    basis = np.column_stack([np.ones(len(scores)), scores]) / np.sqrt(variances)[:, None]
    target = plain / np.sqrt(variances)
    unexplained = ((target - basis @ np.linalg.lstsq(basis, target)[0]) ** 2).sum()
    return bool(unexplained <= _MOST_DISAGREEMENT * max(len(scores) - 2, 1))


@method("The most accurate of three models on this data")
def auto(data: Source, *, prior: Prior = "learned") -> Scores:
    """Fit each model that suits the data's shape, and keep the least confused.

    The first candidate is the most robust. Another replaces it only if the two agree.
    """
    if not data.components.any():
        return fit_model(data, PlackettLuce, prior)
    first, *others = _candidates(data)
    with one_blas_thread():
        reference = Fit(first(data), prior).learn()
        fits = [Fit(model(data), prior, reference.scores).learn() for model in others]
        admitted = [reference, *(fit for fit in fits if _agrees(fit, reference))]
        return scores_of(min(admitted, key=_confusion))
