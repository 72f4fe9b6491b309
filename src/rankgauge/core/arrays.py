"""Array types and small helpers."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Seed: TypeAlias = "int | np.random.Generator | None"


def offsets_of(lengths: Ints | Bools) -> Ints:
    """Where each row starts in a flat array, followed by where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def gather_rows(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The offsets of the chosen rows laid end to end, and the flat positions that fill them."""
    starts = offsets[rows]
    lengths = offsets[rows + 1] - starts
    gathered = offsets_of(lengths)
    return gathered, np.repeat(starts - gathered[:-1], lengths) + np.arange(gathered[-1])


def whole(number: float) -> float:
    """An int where the number is whole, so that a count prints as a count."""
    return int(number) if float(number).is_integer() else float(number)
