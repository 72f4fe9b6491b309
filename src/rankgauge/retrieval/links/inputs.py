"""From whatever a caller holds to a graph, and to the pages that a walk jumps to."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.files import PathLike
from rankgauge.core.limits import MAX_ITEMS
from rankgauge.formats.text import read_bytes, suffix_of
from rankgauge.retrieval.inputs import is_path
from rankgauge.retrieval.links.edge_files import Listing, columns_of, read_listing
from rankgauge.retrieval.links.graph import Graph

ENDS = ("source", "target")
_FORMS = "Give a file, a sparse matrix, or rows of (source, target) or (source, target, weight)."


def as_graph(edges: Any, header: bool | None, weight: str | None) -> tuple[Graph, list[str]]:
    """The graph, and notes on how it was read."""
    path = edges if is_path(edges) else None
    if path and suffix_of(path) in ("mtx", "npz"):
        return _of_matrix(_read_matrix(path), int(suffix_of(path) == "mtx"), weight, path), []
    if (
        isinstance(edges, np.ndarray)
        and edges.shape == (len(edges),) * 2
        and edges.dtype.kind in "biuf"
    ):
        if len(edges) in (2, 3):
            raise InputError("this array may be a matrix or a list of links", _FORMS)
        edges = sparse.csr_array(edges)
    if sparse.issparse(edges):
        return _of_matrix(edges, 0, weight), []
    listing = read_listing(path, ENDS, header, weight) if path else _of_rows(edges, weight)
    if not len(listing.weights):
        raise InputError("there are no links", "Give at least one, as `source target`.", path)
    pages, codes = _numbered(pl.concat(listing.names))
    sources, targets = np.split(codes, 2)
    weights = _checked(listing.weights, path)
    notes = listing.notes + (_near_twins(pages) if path else [])
    return Graph.of_edges(pages, sources, targets, weights), notes


def _near_twins(pages: pl.Series) -> list[str]:
    """A note on names such as `Home` and `home`, or `7` and `7.0`, which split one page in two."""
    if not pages.cast(pl.Int64, strict=False).has_nulls():
        return []
    keys = pages.str.normalize("NFKC").str.to_lowercase().str.replace(r"\.0*$", "")
    if keys.n_unique() == len(keys):
        return []
    first, second = pages.filter(keys == keys.filter(keys.is_duplicated())[0])[:2]
    return [
        f"Names that differ only slightly, such as {first!r} and {second!r}, are separate pages. "
        "If they are one, spell them alike."
    ]


def _read_matrix(path: PathLike) -> Any:
    from scipy.io import mmread

    content = io.BytesIO(read_bytes(path))
    try:
        if suffix_of(path) == "mtx":
            return sparse.coo_array(mmread(content))
        matrix = sparse.load_npz(content)
        if hasattr(matrix, "check_format"):
            matrix.check_format()
    except (ValueError, KeyError, TypeError, OSError, EOFError, MemoryError, OverflowError,
            zipfile.BadZipFile, zlib.error) as error:  # fmt: skip
        cure = "Save it with scipy's mmwrite or save_npz."
        # NumPy's reason would advise unpickling the file.
        reason = f": {error}" if suffix_of(path) == "mtx" else ""
        raise InputError(f"is not a sparse matrix{reason}", cure, path) from None
    return matrix


def _of_matrix(matrix: Any, first: int, weight: str | None, path: PathLike | None = None) -> Graph:
    size = matrix.shape[0]
    if matrix.shape != (size, size) or not size or matrix.dtype.kind == "c":
        problem = f"the matrix is {' x '.join(map(str, matrix.shape))}, of {matrix.dtype}"
        raise InputError(problem, "Give real weights, with a row and a column per page.", path)
    if size > MAX_ITEMS:
        raise TooLargeError(f"{size:,} pages are past the limit of {MAX_ITEMS:,}", "", path)
    links = sparse.csr_array(matrix, dtype=np.float64)
    if weight is not None and weight.lower() == "none":
        links = (links != 0).astype(np.float64)
    if not _checked(links.data, path).all():
        links = links.copy()
        links.eliminate_zeros()
    return Graph(pl.Series(np.arange(first, first + size)), links, is_matrix=True)


def _of_rows(edges: Any, weight: str | None) -> Listing:
    columns: list[Any]
    titles = [str(title) for title in getattr(edges, "columns", ())]
    if titles:
        columns = [edges[title].to_numpy() for title in edges.columns]
    elif isinstance(edges, np.ndarray) and edges.ndim == 2 and edges.shape[1] in (2, 3):
        columns = list(edges.T)
    else:
        rows = list(edges) if isinstance(edges, Iterable) else [edges]
        if not all(isinstance(row, tuple | list) and len(row) in (2, 3) for row in rows):
            raise InputError("these are not links", _FORMS)
        columns = [[row[at] if at < len(row) else 1 for row in rows] for at in range(3)]
    places, weighed = columns_of(titles, len(columns), ENDS, weight, None)
    names = [_names(columns[at]) for at in places]
    if names[0].dtype != names[1].dtype:
        names = [column.cast(pl.String) for column in names]
    return Listing(names, np.ones(len(names[0])) if weighed is None else _floats(columns[weighed]))


def _names(values: Any) -> pl.Series:
    if isinstance(values, np.ndarray) and values.dtype.kind == "O":
        values = values.tolist()
    names = pl.Series("page", values, strict=False)
    if names.dtype.is_float() and names.is_finite().all() and (names % 1 == 0).all():
        names = names.cast(pl.Int64, strict=False)
    if names.has_nulls() or not (names.dtype.is_integer() or names.dtype in (pl.String, pl.Null)):
        raise InputError("a page has no name", "Use strings or whole numbers.")
    return names


def _floats(values: Any) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError("a weight is not a number", "Give numbers from 0 up.") from None


def _checked(weights: Floats, path: PathLike | None) -> Floats:
    for wrong in weights[~((weights == 0) | ((weights >= 1e-290) & (weights <= 1e290)))][:1]:
        raise InputError(f"a weight is {wrong:g}", "Give 0, or from 1e-290 to 1e290.", path)
    return weights


def _numbered(names: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct names, and each name's index among them."""
    numbers = names.cast(pl.UInt32, strict=False)
    spelt_plainly = not numbers.has_nulls() and (
        names.dtype != pl.String
        or not (names.str.starts_with("+") | (names.str.starts_with("0") & (names != "0"))).any()
    )
    if spelt_plainly and (values := numbers.to_numpy()).max() < 4 * len(values):
        # Small whole numbers need no hashing.
        used = np.zeros(int(values.max()) + 1, np.bool_)
        used[values] = True
        pages = pl.Series(np.flatnonzero(used)).cast(names.dtype)
        return pages, (np.cumsum(used, dtype=np.int32) - 1)[values]
    pages = names.unique().sort()
    indices = pages.to_frame("page").with_row_index()
    found = names.to_frame("page").join(indices, "page", maintain_order="left")["index"]
    return pages, found.to_numpy().astype(np.int32)


def as_jump(personalisation: Any, graph: Graph) -> Floats:
    """Shares that sum to 1, from a file, weights by page, a list of pages or a NumPy vector."""
    path = personalisation if is_path(personalisation) else None
    pages: Ints
    if isinstance(personalisation, np.ndarray) and personalisation.dtype.kind != "U":
        if personalisation.shape != (len(graph),) or not graph.is_matrix:
            raise InputError(
                "a vector needs a matrix, and a weight per row", "Give a dict instead."
            )
        pages, weights = np.arange(len(graph)), _floats(personalisation)
    else:
        if path:
            listing = read_listing(path, ("page",), None, None)
            names, weights = listing.names[0].to_list(), listing.weights
        else:
            given = personalisation if isinstance(personalisation, Iterable) else [personalisation]
            given = given if isinstance(given, Mapping) else dict.fromkeys(given, 1)
            names, weights = list(map(str, given)), _floats(list(given.values()))
        pages = graph.find(names)
        for row in np.flatnonzero(pages < 0)[:1].tolist():
            raise InputError(f"{names[row]!r} is not a page of the graph", "Check its name.", path)
    jump = np.bincount(pages, _checked(weights, path), len(graph))
    if not jump.any():
        raise InputError("no page has a personalisation weight", "Give one above 0.", path)
    return np.asarray(jump / jump.sum())
