"""The numbers that describe a simulation, and their ranges."""

import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rankgauge.core.arrays import Ints, Seed
from rankgauge.core.errors import InputError

#: One number, or the least and the most as a pair, a `range` or text such as "2-10".
SpanLike: TypeAlias = int | str | Sequence[int]

MAX_ALPHA = 1_000


class Span(NamedTuple):
    """The whole numbers from `least` to `most`, all equally likely."""

    least: int
    most: int

    def __str__(self) -> str:
        return str(self.most) if self.least == self.most else f"{self.least}-{self.most}"

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        return rng.integers(self.least, self.most + 1, count)


def checked_number(name: str, value: Any, least: float, most: float = math.inf) -> float:
    if not (_is_number(value) and least <= value <= most):
        limits = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
        raise InputError(f"{name} cannot be {value!r}", f"Give a number {limits}.")
    return float(value)


def checked_whole(name: str, value: Any, least: int, most: int = 10**15) -> int:
    if not (_is_number(value) and least <= value <= most and value == int(value)):
        raise InputError(
            f"{name} cannot be {value!r}", f"Give a whole number from {least:,} to {most:,}."
        )
    return int(value)


def checked_span(name: str, value: Any, least: int, most: int) -> Span:
    if isinstance(value, str):
        found = re.fullmatch(r"\s*(\d{1,15})\s*(?:(?:[-:\u2013]|\.\.)\s*(\d{1,15})\s*)?", value)
        ends = [int(end) for end in found.groups() if end] if found else []
    elif isinstance(value, range):
        ends = [value.start, value.stop - 1] if value.step == 1 else []
    else:
        ends = list(value) if isinstance(value, Sequence) else [value]
    whole_ends = [checked_whole(name, end, least, most) for end in ends]
    if len(ends) not in (1, 2) or whole_ends[0] > whole_ends[-1]:
        raise InputError(
            f"{name} cannot be {value!r}", "Give a whole number, or a range such as 2-10."
        )
    return Span(whole_ends[0], whole_ends[-1])


def checked_alpha(alpha: Any) -> float:
    return checked_number("alpha", alpha, 0, MAX_ALPHA)


def random_stream(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"the seed cannot be {rng!r}", "Give a whole number of 0 or more, or a Generator."
        ) from None


def _is_number(value: Any) -> bool:
    real: bool = isinstance(value, Real) and not isinstance(value, bool)
    return real and bool(abs(value) < math.inf)
