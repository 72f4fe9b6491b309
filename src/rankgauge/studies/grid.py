"""From a researcher's lists of values to the cells of their product."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from rankgauge.core.errors import InputError, TooLargeError, unknown_name
from rankgauge.simulation.models import MODELS, Model, find_model, model_type
from rankgauge.simulation.parameters import Span
from rankgauge.simulation.population import Design
from rankgauge.simulation.thinning import Thinning
from rankgauge.studies.cells import MEASURES, TAU_B, Cell, RealData, Setting, Synthetic, Thinned
from rankgauge.studies.contenders import contenders

MAX_CELLS = 100_000
DEFAULT_LENGTH = 10


@dataclass(frozen=True)
class Protocol:
    """What all cells of a study share."""

    trials: int
    seed: int
    time_limit: float | None = None

    def cells(
        self, experiment: str, settings: Iterable[Setting], measures: Any = (), methods: Any = ()
    ) -> list[Cell]:
        asked = dict.fromkeys(str(name).lower().replace("-", "_") for name in listed(measures))
        # Every method gets its tau-b, whether or not that is asked for.
        names = tuple(name for name in asked if name != TAU_B)
        for name in names:
            if name not in MEASURES:
                raise unknown_name("measure", name, MEASURES)
        rivals = contenders(
            methods if isinstance(methods, Mapping) else listed(methods), self.time_limit
        )
        if not names and not rivals:
            raise InputError("there is nothing to measure", "Give a measure or a method.")
        return [
            Cell(experiment, setting, names, rivals, self.trials, self.seed)
            for setting in dict.fromkeys(settings)
        ]


def listed(values: Any) -> list[Any]:
    """The values along one side of a grid: a collection, one value, or text with commas."""
    if isinstance(values, str):
        return [part.strip() for part in values.split(",") if part.strip()]
    if isinstance(values, np.ndarray):
        return list(values.ravel().tolist())
    return list(values) if isinstance(values, Iterable) else [values]


def _points(**sides: Any) -> Iterable[tuple[Any, ...]]:
    values = {name: listed(side) for name, side in sides.items()}
    for name, side in values.items():
        if not side:
            raise InputError(f"the grid has no value for {name}", "Give one, or leave it out.")
    if (cells := math.prod(map(len, values.values()))) > MAX_CELLS:
        raise TooLargeError(
            f"the grid has {cells:,} cells, and the limit is {MAX_CELLS:,}", "Give fewer values."
        )
    return product(*values.values())


def models(names: Any, noise: Mapping[str, Any]) -> list[Model]:
    """Each model at each of its noise levels. Without names, those whose noise is given, or all."""
    given = {key for key, levels in noise.items() if levels is not None}
    if names is None:
        names = [name for name, kind in MODELS.items() if not given or kind.noise in given]
    kinds = [model_type(name) for (name,) in _points(model=names)]
    for key in sorted(given - {kind.noise for kind in kinds}):
        raise InputError(f"no model of this grid has {key}", "Add its model, or leave it out.")
    return [
        find_model(kind.name, **{kind.noise: level})
        for kind in kinds
        for (level,) in _points(**{kind.noise: noise.get(kind.noise)})
    ]


def synthetic(
    generators: Sequence[Model], items: Any, rankings: Any, length: Any, alpha: Any
) -> list[Setting]:
    points = _points(model=generators, items=items, rankings=rankings, length=length, alpha=alpha)
    settings: list[Setting] = []
    for model, *values in points:
        design = Design.checked(*values)
        if length is None and design.items > DEFAULT_LENGTH:
            design = replace(design, length=Span(DEFAULT_LENGTH, DEFAULT_LENGTH))
        design.require_memory("Study fewer or shorter rankings.")
        settings.append(Synthetic(model, design))
    return settings


def thinnings(data: Sequence[RealData], length: Any, alpha: Any) -> list[Setting]:
    points = _points(data=data, length=length, alpha=alpha)
    return [Thinned(real, Thinning.checked(kept, None, skew)) for real, kept, skew in points]
