"""A cell is one point of a grid, and a trial is one data set drawn there and judged."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rankgauge import __version__
from rankgauge.core.arrays import Floats
from rankgauge.core.rankings import Rankings
from rankgauge.core.ranks import shared_ranks
from rankgauge.measures.agreement import agreement
from rankgauge.measures.correlation import correlate
from rankgauge.measures.entropy import Spread, spread
from rankgauge.methods.method import Scores
from rankgauge.simulation.models import Model
from rankgauge.simulation.population import Design, Population
from rankgauge.simulation.thinning import Thinning, thinned
from rankgauge.studies.contenders import Contender

ENTROPIES = ("degree_entropy", "edge_weight_entropy")
AGREEMENTS = ("kendall_tau", "spearman_rho")
MEASURES = (*Spread._fields, *AGREEMENTS, "components", "informative_rankings")
#: What is measured of each method: its tau-b to the truth and, for a search, whether it finished.
TAU_B, OPTIMAL = "tau_b", "optimal"

#: By method, which is None for a measure of the data, and measure. NaN where undefined.
Figures: TypeAlias = dict[tuple[str | None, str], float]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


class Draw(NamedTuple):
    data: Rankings
    #: Scores of the true order, or None where each method is judged against the whole data.
    truth: Floats | None


class Setting(ABC):
    """Where a cell's data comes from."""

    @property
    @abstractmethod
    def columns(self) -> dict[str, Any]:
        """Its place in the table."""

    @property
    @abstractmethod
    def identity(self) -> Any:
        """All that the draws depend on, in JSON's types."""

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Draw: ...


@dataclass(frozen=True)
class Synthetic(Setting):
    model: Model
    design: Design

    @property
    def columns(self) -> dict[str, Any]:
        return {
            "source": self.model.name,
            "items": self.design.items,
            "rankings": self.design.rankings,
            "min_length": self.design.length.least,
            "length": self.design.length.most,
            "alpha": self.design.alpha,
            "noise": float(getattr(self.model, self.model.noise)),
        }

    @property
    def identity(self) -> Any:
        return self.columns

    def draw(self, rng: np.random.Generator) -> Draw:
        population = Population(self.model, self.design.items, rng)
        data = population.sample(self.design, int(rng.integers(2**63)))
        return Draw(data, -population.places.astype(np.float64))


class RealData:
    """Rankings with a label, and with strings for names."""

    def __init__(self, label: str, data: Rankings) -> None:
        names = tuple(map(str, data.items))
        if len(set(names)) < len(names):
            names = tuple(map(repr, data.items))
        self.label, self.data = label, replace(data, items=names, rankers=None)
        content = hashlib.sha256(json.dumps([names, data.unranked]).encode())
        for values in (*data.rows.arrays, data.rows.clusters):
            content.update(b"" if values is None else values.tobytes())
        self.content = content.hexdigest()


@dataclass(frozen=True)
class Thinned(Setting):
    real: RealData
    #: None for the data as it is.
    thinning: Thinning | None = None

    @property
    def columns(self) -> dict[str, Any]:
        data, thinning = self.real.data, self.thinning
        return {
            "source": self.real.label,
            "items": len(data.items),
            "rankings": round(float(data.counts.sum())),
            "min_length": thinning and thinning.amount.least,
            "length": thinning and thinning.amount.most,
            "alpha": thinning and thinning.alpha,
            "noise": None,
        }

    @property
    def identity(self) -> Any:
        return [self.real.content, self.thinning and asdict(self.thinning)]

    def draw(self, rng: np.random.Generator) -> Draw:
        whole = self.real.data
        return Draw(thinned(whole, self.thinning, rng) if self.thinning else whole, None)


@dataclass(frozen=True)
class Cell:
    experiment: str
    setting: Setting
    measures: tuple[str, ...]
    methods: tuple[Contender, ...]
    trials: int
    seed: int

    @cached_property
    def key(self) -> str:
        """Equal for two cells only if they give the same figures."""
        methods = [method.identity for method in self.methods]
        return digest(
            [__version__, self.setting.identity, self.measures, methods, self.trials, self.seed]
        )

    @cached_property
    def _stream_key(self) -> int:
        # The draws depend on neither the rest of the grid nor what is measured.
        return int(digest([self.setting.identity, self.seed]), 16)

    def _draw(self, number: int) -> tuple[Draw, int]:
        rng = np.random.default_rng([self._stream_key, number])
        return self.setting.draw(rng), int(rng.integers(2**63))

    def trial(self, number: int) -> Figures:
        (data, truth), seed = self._draw(number)
        figures: Figures = {(None, k): v for k, v in _measure(data, self.measures, seed).items()}
        for method in self.methods:
            scores = method(data, seed)
            target = self._of_whole_data(method) if truth is None else truth
            # A method that ties every item found nothing: leaving that out would flatter it.
            figures[method.name, TAU_B] = correlate(_merit(scores), target).kendall_tau_b or 0.0
            if OPTIMAL in scores.details:
                figures[method.name, OPTIMAL] = float(scores.details[OPTIMAL])
        return figures

    def fingerprint(self) -> str | None:
        """What a researcher's own methods make of the first trial.

        Their code does not show a change in what they call or capture, but their scores do.
        """
        own = [method for method in self.methods if method.function is not None]
        if not own:
            return None
        (data, _), seed = self._draw(0)
        return digest([[f"{v:.9g}" for v in method(data, seed).values.tolist()] for method in own])

    def _of_whole_data(self, method: Contender) -> Floats:
        assert isinstance(self.setting, Thinned)
        whole = self.setting.real.data
        return whole.remember(("study", method.name), lambda: _merit(method(whole, self.seed)))


def _merit(scores: Scores) -> Floats:
    """Scores with their ties made exact. An item without a score goes to the middle."""
    known = ~np.isnan(scores.values)
    ranks = shared_ranks(scores.values[known], tolerance=scores.tolerance)
    merit = np.full(len(known), -np.median(ranks) if len(ranks) else 0.0)
    merit[known] = -ranks
    return merit


def _measure(data: Rankings, names: tuple[str, ...], seed: int) -> dict[str, float]:
    found: dict[str, float | None] = {}
    if not set(names).isdisjoint(Spread._fields):
        found.update(spread(data.pairs)._asdict())
    if not set(names).isdisjoint(AGREEMENTS):
        found.update(agreement(data, seed)._asdict())
    if names:
        found["informative_rankings"] = data.tally.informative
        found["components"] = float(data.components.max())
    return {name: np.nan if (value := found[name]) is None else value for name in names}
