"""From scores to ranks."""

import numpy as np

from rankgauge.core.arrays import Floats, Ints

#: Scores that are equal as fractions differ by less than this share after rounding.
ROUNDING = 1e-12


def shared_ranks(scores: Floats, components: Ints | None = None, tolerance: float = 0.0) -> Ints:
    """Ranks from 1 within each component, highest score first. Component 0 gets rank 0.

    Scores that differ only by rounding, or by at most `tolerance`, share the better rank.
    """
    groups = np.ones(len(scores), np.int64) if components is None else components
    order = np.lexsort((-scores, groups))
    ordered, groups = scores[order], groups[order]
    position = np.arange(len(scores))
    new_group, new_score = np.ones((2, len(scores)), np.bool_)
    new_group[1:] = groups[1:] != groups[:-1]
    new_score[1:] = ~np.isclose(ordered[1:], ordered[:-1], ROUNDING, tolerance, equal_nan=True)
    ranks = np.empty(len(scores), np.int64)
    ranks[order] = (groups > 0) * (
        np.maximum.accumulate(position * (new_group | new_score))
        - np.maximum.accumulate(position * new_group)
        + 1
    )
    return ranks


def dense_ranks(values: Floats | Ints) -> Ints:
    """0 for the lowest value, 1 for the next, and so on. Small whole numbers need no sort."""
    if (
        values.dtype.kind == "i"
        and len(values)
        and 0 <= values.min() <= values.max() <= 2 * len(values)
    ):
        return np.cumsum(np.bincount(values) > 0)[values] - 1
    return np.unique(values, return_inverse=True)[1].astype(np.int64, copy=False)
