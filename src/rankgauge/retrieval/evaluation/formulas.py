"""Each measure, for all queries at once. They follow trec_eval 10; 0 / 0 is 0."""

from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.retrieval.evaluation.judged import Judged

RECALL_LEVELS = tuple(level / 10 for level in range(11))


def share(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, np.inf))


def _listed(run: Judged, cutoff: float) -> Any:
    """A run that is shorter than the cut-off counts as filled up with irrelevant documents."""
    return run.retrieved if cutoff == np.inf else cutoff


def queries(run: Judged, _: float) -> Floats:
    return np.ones(len(run.retrieved))


def retrieved(run: Judged, _: float) -> Floats:
    return run.retrieved.astype(np.float64)


def relevant(run: Judged, _: float) -> Floats:
    return run.wanted


def precision(run: Judged, cutoff: float) -> Floats:
    return share(run.found(cutoff), _listed(run, cutoff))


def recall(run: Judged, cutoff: float) -> Floats:
    return share(run.found(cutoff), run.wanted)


def f1(run: Judged, cutoff: float) -> Floats:
    return share(2 * run.found(cutoff), _listed(run, cutoff) + run.wanted)


def success(run: Judged, cutoff: float) -> Floats:
    return np.minimum(run.found(cutoff), 1)


def average_precision(run: Judged, cutoff: float) -> Floats:
    return share(run.total(run.precision * (run.ranks <= cutoff)), run.wanted)


def r_precision(run: Judged, _: float) -> Floats:
    return share(run.total(run.relevant & (run.ranks <= run.wanted[run.rows])), run.wanted)


def reciprocal_rank(run: Judged, cutoff: float) -> Floats:
    first = run.relevant & (run.running(run.relevant) == 1)
    return run.total((first & (run.ranks <= cutoff)) / run.ranks)


def ndcg(run: Judged, cutoff: float) -> Floats:
    """The gain is the grade, or 0 if that is negative, whatever the threshold."""

    def gained(listing: Judged) -> Floats:
        gains = np.maximum(listing.grades, 0) * (listing.ranks <= cutoff)
        return listing.total(gains / np.log2(listing.ranks + 1))

    return share(gained(run), gained(run.ideal))


def bpref(run: Judged, _: float) -> Floats:
    """Buckley and Voorhees (2004). A negative grade counts as no judgment."""
    all_rejected = run.ideal.total(~run.ideal.relevant & (run.ideal.grades >= 0))
    ahead = np.minimum(run.running(~run.relevant & (run.grades >= 0)), run.wanted[run.rows])
    penalty = share(ahead, np.minimum(all_rejected, run.wanted)[run.rows])
    return share(run.total(run.relevant * (1 - penalty)), run.wanted)


def judged(run: Judged, cutoff: float) -> Floats:
    return share(run.total(run.ranks <= cutoff), np.minimum(run.retrieved, cutoff))


def interpolated_precision(run: Judged, level: float) -> Floats:
    """The best precision from this recall on, which is rounded to a whole number of documents."""
    needed = np.floor(level * run.wanted + 0.5)
    reached = run.running(run.relevant) >= needed[run.rows]
    best = np.zeros(len(needed))
    np.maximum.at(best, run.rows, run.precision * reached)
    return best


def eleven_point(run: Judged, _: float) -> Floats:
    return np.asarray(np.mean([interpolated_precision(run, at) for at in RECALL_LEVELS], axis=0))


def curves(run: Judged) -> dict[str, dict[str, list[float]]]:
    """Mean precision against mean recall: after each rank, and interpolated at 11 levels."""
    count, depth = len(run.retrieved), int(run.retrieved.max())
    steps, rows = run.ranks[run.relevant] - 1, run.rows[run.relevant]
    found = np.cumsum(np.bincount(steps, minlength=depth)) / count
    recalled = np.cumsum(np.bincount(steps, 1 / run.wanted[rows], depth)) / count
    return {
        "raw": {
            "recall": recalled.tolist(),
            "precision": (found / np.arange(1, depth + 1)).tolist(),
        },
        "interpolated": {
            "recall": list(RECALL_LEVELS),
            "precision": [float(interpolated_precision(run, at).mean()) for at in RECALL_LEVELS],
        },
    }
