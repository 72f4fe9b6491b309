"""A simulation as two files: its rankings, written chunk by chunk, and its truth."""

from collections.abc import Iterator
from pathlib import Path

from rankgauge.core.chunk import concatenate
from rankgauge.core.files import PathLike
from rankgauge.core.rankings import Rankings
from rankgauge.formats.table_writer import MOST_PLACE_COLUMNS
from rankgauge.formats.writing import (
    RANKING_FORMATS,
    TABLE_FORMATS,
    output_format,
    write_rankings,
    write_table,
)
from rankgauge.simulation.population import as_rankings
from rankgauge.simulation.result import Simulation


def truth_path(output: PathLike) -> Path:
    """`data.truth.csv` for `data.csv`."""
    path = Path(output)
    dot = path.name.lower().rindex("." + output_format(path, RANKING_FORMATS))
    return path.with_name(f"{path.name[:dot]}.truth{path.name[dot:]}")


def save(simulation: Simulation, output: PathLike) -> None:
    is_table = output_format(output, RANKING_FORMATS) in TABLE_FORMATS
    if not is_table:
        simulation.design.require_memory("Write .parquet or .csv, which is done in chunks.")
    write_rankings(_parts(simulation), output)
    if is_table:
        write_table(simulation.table(), truth_path(output))
    else:
        truth = Rankings.from_lists([simulation.truth], items=simulation.population.items)
        write_rankings(truth, truth_path(output))


def _parts(simulation: Simulation) -> Iterator[Rankings]:
    items, design = simulation.population.items, simulation.design
    chunks, first = simulation.population.chunks(design, simulation.chunk_seed), []
    # A table takes its columns from the first part, so that part should hold a longest ranking.
    for chunk in chunks:
        first.append(chunk)
        if chunk.lengths.max() >= min(design.length.most, MOST_PLACE_COLUMNS + 1):
            break
    yield as_rankings(items, concatenate(first))
    for chunk in chunks:
        yield as_rankings(items, chunk)
