"""Link analysis."""

from dataclasses import replace
from typing import Any

from rankgauge.api.files import write
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.formats.writing import TABLE_FORMATS, output_format
from rankgauge.methods.stationary import MAX_ITERATIONS
from rankgauge.retrieval.inputs import as_run, checked_count
from rankgauge.retrieval.links.analysis import Analysis
from rankgauge.retrieval.links.inputs import as_graph, as_jump
from rankgauge.retrieval.links.result import LinkedRun, Links
from rankgauge.retrieval.trec import write_run

LINK_METHODS = ("pagerank", "hits")


@fork_safe
def links(
    edges: Any,
    method: str = "pagerank",
    *,
    damping: float | None = None,
    personalisation: Any = None,
    run: Any = None,
    root: int | None = None,
    output: PathLike | None = None,
    header: bool | None = None,
    weight: str | None = None,
    tolerance: float = 1e-13,
    max_iterations: int = MAX_ITERATIONS,
) -> Links | LinkedRun:
    """Rank pages by `pagerank` or `hits`.

    `edges` is a file, a SciPy sparse matrix with sources as rows, a data frame, or rows of
    (source, target) or (source, target, weight). `weight` names a column, or is "none".

    PageRank follows a link with chance `damping` (0.85), and otherwise jumps to any page, or to
    those of `personalisation`: weights by page, a list of pages, a file, or a matrix's vector.

    `output` saves the table. With `run`, each query's results are ranked instead, and `output`
    saves the new run. HITS then works on each query's first `root` results (200) and their
    neighbours.
    """
    name = str(method).strip().lower().replace("-", "")
    if name not in LINK_METHODS:
        raise unknown_name("method", method, LINK_METHODS)
    if name == "hits" and (damping is not None or personalisation is not None):
        raise InputError("hits has no damping or personalisation", "Use pagerank for those.")
    if root is not None and (name != "hits" or run is None):
        raise InputError("root is for hits on a run", "Leave it out, or add those.")
    if output is not None and run is None:
        output_format(output, TABLE_FORMATS)
    if not 1e-15 <= tolerance < 1:
        raise InputError(f"the tolerance is {tolerance}", "Give a number from 1e-15 to below 1.")
    most = checked_count("max_iterations", max_iterations)
    roots = checked_count("root", 200 if root is None else root)
    if output is not None:
        protect_inputs(output, [edges, run, personalisation])
    graph, notes = as_graph(edges, header, weight)
    jump = None if personalisation is None else as_jump(personalisation, graph)
    following = 0.85 if damping is None else damping
    analysis = Analysis(graph, name, following, jump, tolerance, most, tuple(notes))
    if run is None:
        ranked = analysis.of_graph()
        if output is not None:
            write(ranked, output)
        return ranked
    result = analysis.of_run(as_run(run), roots)
    if output is None:
        return result
    write_run(result.run, output)
    return replace(result, output=str(output))
