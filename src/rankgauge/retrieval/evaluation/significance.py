"""Whether two runs differ by more than the choice of queries explains."""

from collections.abc import Iterator

import numpy as np

from rankgauge.core.arrays import Floats, Seed
from rankgauge.core.progress import tracked

MIN_PERMUTATIONS, MAX_PERMUTATIONS = 10_000, 200_000
#: With this many for each pair, the least corrected p-value is about 0.001.
PERMUTATIONS_PER_PAIR = 1_000
CELLS_PER_STEP = 2**19


def paired_p_values(values: Floats, rng: Seed) -> Floats:
    """Two-sided p-values of Fisher's randomisation test (Smucker, Allan and Carterette, 2007).

    `values` is by query, run and measure; the result is by pair of runs, in the order of
    `itertools.combinations`, and measure. It is exact where there are few queries.
    """
    queries, runs, measures = values.shape
    first, second = np.triu_indices(runs, 1)
    wanted = int(np.clip(PERMUTATIONS_PER_PAIR * len(first), MIN_PERMUTATIONS, MAX_PERMUTATIONS))
    exact = 2**queries <= wanted
    totals = values.sum(axis=0)
    # A sum that equals the observed one but for rounding is as extreme.
    observed = np.abs(totals[first] - totals[second]) - 1e-12 * np.abs(values).sum(axis=(0, 1))
    step = max(16, CELLS_PER_STEP // max(queries, len(first) * measures))
    extreme = np.zeros(observed.shape)
    for kept in _coin_tosses(queries, 2**queries if exact else wanted, exact, step, rng):
        sums = 2 * (kept @ values.reshape(queries, -1)).reshape(-1, runs, measures) - totals
        extreme += (np.abs(sums[:, first] - sums[:, second]) >= observed).sum(axis=0)
    return np.asarray(extreme / 2**queries if exact else (extreme + 1) / (wanted + 1))


def _coin_tosses(queries: int, rounds: int, exact: bool, step: int, rng: Seed) -> Iterator[Floats]:
    stream = np.random.default_rng(rng)
    starts = range(0, rounds, step)
    for start in tracked(starts, "Testing the differences", len(starts)):
        numbers = np.arange(start, min(start + step, rounds))
        if exact:
            yield (numbers[:, None] >> np.arange(queries) & 1).astype(np.float64)
        else:
            words = stream.integers(2**64, size=(len(numbers), -(-queries // 64)), dtype=np.uint64)
            yield np.unpackbits(words.view(np.uint8), axis=1, count=queries).astype(np.float64)


def holm(p_values: Floats) -> Floats:
    """Holm's (1979) step-down correction of each column."""
    order = np.argsort(p_values, axis=0)
    scaled = np.take_along_axis(p_values, order, 0) * np.arange(len(p_values), 0, -1)[:, None]
    corrected = np.empty_like(p_values)
    np.put_along_axis(corrected, order, np.minimum(np.maximum.accumulate(scaled), 1), 0)
    return corrected
