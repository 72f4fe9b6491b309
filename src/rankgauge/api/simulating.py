"""Synthetic rankings, and thinner versions of real ones."""

from dataclasses import asdict

from rankgauge.core.arrays import Seed
from rankgauge.simulation.models import find_model
from rankgauge.simulation.parameters import SpanLike, random_stream
from rankgauge.simulation.population import Design, Population
from rankgauge.simulation.result import Simulation


def simulate(
    model: str,
    *,
    items: int = 50,
    rankings: int = 1000,
    length: SpanLike | None = None,
    alpha: float = 0.0,
    theta: float | None = None,
    ratio: float | None = None,
    s_max: float | None = None,
    beta: float | None = None,
    rng: Seed = 0,
) -> Simulation:
    """Draw rankings around a random true order."""
    noise = find_model(model, theta=theta, ratio=ratio, s_max=s_max, beta=beta)
    design, stream = Design.checked(items, rankings, length, alpha), random_stream(rng)
    design.require_memory("Write them to a file, which is done in chunks.")
    population = Population(noise, design.items, stream)
    truth = [population.items[code] for code in population.order.tolist()]
    details = {**asdict(design), **asdict(noise)}
    return Simulation(noise.name, truth, population.sample(design, stream), population, details)
