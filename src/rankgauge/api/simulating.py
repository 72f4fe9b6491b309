"""Synthetic rankings, and thinner versions of real ones."""

from dataclasses import asdict
from typing import Any

from rankgauge.core.arrays import Seed
from rankgauge.core.files import PathLike
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.reporting import terminal
from rankgauge.simulation.models import find_model
from rankgauge.simulation.parameters import SpanLike, random_stream
from rankgauge.simulation.population import Design, Population
from rankgauge.simulation.result import Simulation
from rankgauge.simulation.thinning import Thinning, thinned


@fork_safe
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
    output: PathLike | None = None,
    rng: Seed = 0,
) -> Simulation:
    """Draw rankings around a random true order, by `mallows`, `plackett-luce` or `ability`.

    Each ranker sees `length` items (a number or a range; by default all), selected with skew
    `alpha`. With an `output`, the rankings go there in chunks, and the truth to NAME.truth.EXT.
    """
    noise = find_model(model, theta=theta, ratio=ratio, s_max=s_max, beta=beta)
    design, stream = Design.checked(items, rankings, length, alpha), random_stream(rng)
    least, most = design.length
    details = {**asdict(design), "length": most if least == most else str(design.length)}
    details.update(asdict(noise))
    if output is not None:
        from rankgauge.simulation import saving

        details.update(output=str(output), truth_file=str(saving.truth_path(output)))
    population = Population(noise, design.items, stream)
    truth = [population.items[code] for code in population.order.tolist()]
    drawn = Simulation(noise.name, truth, population, design, int(stream.integers(2**63)), details)
    if output is None:
        _ = drawn.rankings
    else:
        saving.save(drawn, output)
    return drawn


@fork_safe
def thin(
    data: Any,
    *,
    length: SpanLike | None = None,
    remove: SpanLike | None = None,
    alpha: float = 0.0,
    output: PathLike | None = None,
    rng: Seed = 0,
    **reading: Any,
) -> Rankings:
    """Let each ranker keep `length` items, or `remove` that many, selected with skew `alpha`.

    Either may be a range, such as "0-7". The result is read as `unseen`.
    """
    from rankgauge.api.opening import input_paths, opened

    thinning, stream = Thinning.checked(length, remove, alpha), random_stream(rng)
    with opened(data, **reading) as source:
        thinner = thinned(source, thinning, stream)
    if output is not None:
        from rankgauge.formats.writing import write_rankings

        write_rankings(thinner, output, input_paths(data))
    return thinner


@terminal.draw.register
def _draw(simulation: Simulation, screen: terminal.Screen) -> None:
    screen.figures(terminal.figures_of(simulation))
