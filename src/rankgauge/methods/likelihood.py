"""What the fitting code needs from a model of how rankings follow from scores."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.source import Source


@dataclass(frozen=True, eq=False)
class Slope:
    """The derivatives of a log-likelihood at some scores."""

    gradient: Floats
    #: The diagonal of minus the Hessian.
    curvature: Floats
    #: Minus the Hessian, where it was asked for.
    matrix: Floats | None = None

    def __add__(self, other: Self) -> Self:
        matrix: Any = self.matrix
        return type(self)(
            self.gradient + other.gradient,
            self.curvature + other.curvature,
            None if matrix is None else matrix + other.matrix,
        )


class Tails(NamedTuple):
    """Row r takes `hazards[r] * exp(score_j)` from each item j with `standing[j] >= firsts[r]`."""

    hazards: Floats
    firsts: Ints
    standing: Ints
    #: What that comes to for each listed entry.
    taken: Floats


class Residuals(NamedTuple):
    """Each row's own gradient, for one ranker: `by_entry`, less what its tail takes."""

    rows: Chunk
    by_entry: Floats
    tails: Tails | None = None


class Likelihood(ABC):
    """A concave log-likelihood that depends on the differences of scores alone."""

    name: ClassVar[str]
    #: Whether its residuals list the items that a ranking leaves below.
    writes_tails: ClassVar[bool] = False

    def __init__(self, data: Source) -> None:
        self.data = data

    @abstractmethod
    def slope(self, scores: Floats, *, dense: bool = False) -> Slope: ...

    @abstractmethod
    def residuals(self, scores: Floats) -> Callable[[Chunk], Residuals]:
        """A function for `fold`."""

    @property
    def dense_work(self) -> float:
        """The steps that a Hessian takes, as a multiple of those of a gradient."""
        return 1.0

    def overcount(self, slope: Slope) -> float:
        """How many times the likelihood counts each piece of evidence, if the model is true."""
        return 1.0

    @staticmethod
    @abstractmethod
    def pair_worth(rivals: Floats) -> Floats:
        """What a pair tells inside a ranking where an item has this many close rivals.

        A battle, with one rival, tells 1.
        """


def sums_by(keys: Ints, values: Floats, size: int = 0) -> Floats:
    """The sum of the values for each key from 0."""
    return np.bincount(keys, values, size).astype(np.float64, copy=False)


def standings(worth: Floats) -> Ints:
    """Each item's position, from 0, in falling order of worth."""
    standing = np.empty(len(worth), np.int64)
    standing[np.argsort(-worth, kind="stable")] = np.arange(len(worth))
    return standing


def laplacian(links: Floats) -> Floats:
    """The matrices whose off-diagonal cells are minus these links, and whose rows sum to 0."""
    matrix = -links
    diagonal = np.arange(links.shape[-1])
    matrix[..., diagonal, diagonal] = 0
    matrix[..., diagonal, diagonal] = -matrix.sum(axis=-1)
    return matrix


def closeness(gaps: Floats) -> Floats:
    """p (1 - p), for the chance p that an item this far ahead wins."""
    odds = np.exp(-np.abs(gaps))
    return np.asarray(odds / (1 + odds) ** 2)


def ends_in_tail(chunk: Chunk) -> Bools:
    """The rows that list every item and end in a tie, which only means "behind the rest"."""
    last = chunk.places[chunk.offsets[1:] - 1]
    return np.asarray((chunk.lengths == chunk.size) & (last > 0) & (last < chunk.size - 1))


def only_battles(data: Source) -> bool:
    """Whether no ranking compares more than two items. All the models are then the same."""
    return (data.tally.size if data.below else data.tally.longest) <= 2


def has_tails(data: Source) -> bool:
    """Whether some ranking leaves two items or more in no order behind the others."""
    tally = data.tally
    if data.below and tally.entries < tally.rows * (tally.size - 1):
        return True
    if not (data.below or (tally.has_ties and tally.longest == tally.size)):
        return False
    shortest = (tally.size - 1) * data.below

    def find(chunk: Chunk) -> bool:
        return bool(ends_in_tail(chunk).any() or (chunk.lengths < shortest).any())

    return data.remember(("tails", data.below), lambda: data.fold(find, max))


def in_tail(chunk: Chunk) -> Bools:
    """The entries of those last ties."""
    last = np.where(ends_in_tail(chunk), chunk.places[chunk.offsets[1:] - 1], -1)
    return np.asarray(chunk.places == np.repeat(last, chunk.lengths))


def hides_items(data: Source) -> bool:
    """Whether these are the tops of a longer list, whose other items nobody happened to name.

    The sign is that many items were named once, and none was never named.
    """
    if not has_tails(data):
        return False

    def count(chunk: Chunk) -> Floats:
        named = np.repeat(chunk.counts, chunk.lengths) * ~in_tail(chunk)
        return sums_by(chunk.codes, named, chunk.size)

    named = data.fold(count) if data.tally.has_ties else data.tally.listed
    return bool(named.min() > 0 and (named < 1.5).mean() >= 0.25)


def with_tails(chunk: Chunk) -> Chunk:
    """The rows with their left-out items written out, for models that must visit them anyway."""
    shape, lengths = (len(chunk), chunk.size), chunk.lengths
    rows = np.repeat(np.arange(len(chunk)), lengths)
    left_out = np.ones(shape, np.bool_)
    left_out[rows, chunk.codes] = False
    listed = np.arange(chunk.size) < lengths[:, None]
    codes, places = np.empty((2, *shape), np.int32)
    codes[listed], codes[~listed] = chunk.codes, np.nonzero(left_out)[1]
    places[:] = lengths[:, None]
    places[listed] = chunk.places
    offsets = np.arange(len(chunk) + 1) * chunk.size
    return replace(chunk, offsets=offsets, codes=codes.ravel(), places=places.ravel())


def centred(values: Floats, components: Ints) -> Floats:
    """The values less the mean of their component."""
    means = np.bincount(components, values) / np.maximum(np.bincount(components), 1)
    return np.asarray(values - means[components])
