"""How a ranker departs from the true order. Models see true places only, with 0 the best."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, ClassVar, TypeAlias

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.simulation.mallows import mallows_orders
from rankgauge.simulation.parameters import checked_number
from rankgauge.simulation.selection import race, rising

#: Takes a matrix of true places, and returns each row in the order of one more ranker.
Ranker: TypeAlias = Callable[..., Ints]


@dataclass(frozen=True)
class Model(ABC):
    name: ClassVar[str]
    #: The parameter that sets the noise.
    noise: ClassVar[str]

    @abstractmethod
    def ranker(self, size: int, rng: np.random.Generator) -> Ranker:
        """Fix whatever all rankers of `size` items share. Call the result with `places, rng=`."""


@dataclass(frozen=True)
class Mallows(Model):
    """An order's chance is in proportion to exp(-theta x its Kendall distance to the truth)."""

    name = "mallows"
    noise = "theta"
    theta: float = 0.1

    def __post_init__(self) -> None:
        checked_number("theta", self.theta, 0)

    def ranker(self, size: int, rng: np.random.Generator) -> Ranker:
        return partial(mallows_orders, size=size, theta=float(self.theta))


@dataclass(frozen=True)
class PlackettLuce(Model):
    """Items are picked in turn, the i-th best in proportion to s_max x ratio^(i-1)."""

    name = "plackett-luce"
    noise = "ratio"
    ratio: float = 0.9
    #: It cancels from every chance.
    s_max: float = 100.0

    def __post_init__(self) -> None:
        for name, most in ("ratio", 1), ("s_max", math.inf):
            if checked_number(name, getattr(self, name), 0, most) == 0:
                raise InputError(f"{name} cannot be 0", "Strengths are positive: give more than 0.")

    def ranker(self, size: int, rng: np.random.Generator) -> Ranker:
        return partial(
            _by_strength, log_strengths=np.arange(size, dtype=np.float64) * math.log(self.ratio)
        )


@dataclass(frozen=True)
class Ability(Model):
    """A ranker sees beta x the true ability + (1 - beta) x uniform noise (Xiao et al., 2017)."""

    name = "ability"
    noise = "beta"
    beta: float = 0.8

    def __post_init__(self) -> None:
        checked_number("beta", self.beta, 0, 1)

    def ranker(self, size: int, rng: np.random.Generator) -> Ranker:
        return partial(_by_ability, shortfalls=np.sort(rng.random(size)), beta=float(self.beta))


def _by_strength(places: Ints, log_strengths: Floats, rng: np.random.Generator) -> Ints:
    if places.shape[1] == len(log_strengths):
        return race(np.broadcast_to(log_strengths, places.shape), rng)
    return _reordered(places, race(log_strengths.take(places), rng))


def _by_ability(places: Ints, shortfalls: Floats, beta: float, rng: np.random.Generator) -> Ints:
    seen = beta * shortfalls[places] + (1 - beta) * rng.random(places.shape)
    return _reordered(places, rising(seen))


def _reordered(places: Ints, columns: Ints) -> Ints:
    columns += np.arange(0, places.size, places.shape[1])[:, None]
    return places.take(columns)


MODELS: dict[str, type[Model]] = {model.name: model for model in (Mallows, PlackettLuce, Ability)}


def model_type(name: str) -> type[Model]:
    spelling = str(name).strip().lower().replace("_", "-")
    if spelling not in MODELS:
        raise unknown_name("model", name, MODELS)
    return MODELS[spelling]


def find_model(name: str, **parameters: Any) -> Model:
    """The model of that name. A parameter that is None takes the paper's value."""
    kind = model_type(name)
    given = {key: value for key, value in parameters.items() if value is not None}
    for key in sorted(given.keys() - {field.name for field in fields(kind)}):
        raise InputError(f"{kind.name} has no parameter {key}", f"Set its noise with {kind.noise}.")
    return kind(**given)
