"""Where the comparisons fell: by pair and by item, at a size that can be drawn."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from rankgauge.core.arrays import Floats, Ints, whole
from rankgauge.core.chunk import Chunk
from rankgauge.core.pairs import ALWAYS_DENSE
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.measures.entropy import Spread, entropy

#: With more items than this, a row of the map is a bin of items.
MAP_ROWS = 40
NETWORK_ITEMS = 24
EXPOSURE_POINTS = 200
#: A second eigenvalue of the normalised Laplacian below this means clusters that seldom meet.
_WEAK_LINK = 0.35


@dataclass(frozen=True)
class Exposure(Result):
    #: From 1, the most often ranked first.
    position: int
    item: Item
    rankings: float


@dataclass(frozen=True)
class Coverage(Result):
    """A map of all pairs, with items that were compared with each other side by side."""

    #: The first item of each row of the map, its component, and how many items the row holds.
    items: tuple[Item, ...]
    components: tuple[int, ...]
    sizes: tuple[int, ...]
    #: Comparisons per pair, between the items of two rows. None where there is no such pair.
    comparisons: tuple[tuple[float | None, ...], ...]
    #: Every item, or an even selection from the most to the least often ranked.
    exposure: tuple[Exposure, ...]

    @property
    def binned(self) -> bool:
        return max(self.sizes, default=1) > 1


def coverage(data: Source, ranked: Ints) -> Coverage:
    """`ranked` is the consensus order, which settles whatever the comparisons leave open."""
    listed, size = data.tally.listed, len(ranked)
    busiest = ranked[np.argsort(-listed[ranked], kind="stable")]
    order = _map_order(data, busiest)
    rows = min(size, MAP_ROWS)
    row_of = np.empty(size, np.int64)
    row_of[order] = np.arange(size) * rows // size
    sizes = np.bincount(row_of)
    firsts = order[sizes.cumsum() - sizes]
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    means = _binned_comparisons(data, row_of, sizes) / np.where(pairs > 0, pairs, np.nan)
    positions = np.unique(np.linspace(0, size - 1, EXPOSURE_POINTS).round().astype(int)).tolist()
    return Coverage(
        items=tuple(data.items[item] for item in firsts),
        components=tuple(data.components[firsts].tolist()),
        sizes=tuple(sizes.tolist()),
        comparisons=tuple(tuple(map(_rounded, row)) for row in means.tolist()),
        exposure=tuple(
            Exposure(at + 1, data.items[busiest[at]], whole(listed[busiest[at]]))
            for at in positions
        ),
    )


def _rounded(mean: float) -> float | None:
    return None if math.isnan(mean) else whole(float(f"{mean:.9g}"))


def _map_order(data: Source, busiest: Ints) -> Ints:
    """By component; then by cluster where there are clusters, and otherwise by exposure."""
    components = data.components[busiest]
    order = busiest[np.lexsort((components, components == 0))]
    main = order[: np.count_nonzero(components == 1)]
    if 3 < len(main) <= ALWAYS_DENSE and not data.below:
        weights = data.pairs.compared(main)
        scale = weights.sum(axis=1) ** -0.5
        values, vectors = np.linalg.eigh(weights * scale * scale[:, None])
        if 1 - values[-2] < _WEAK_LINK:
            side = vectors[:, -2] * scale
            side *= np.copysign(1 / np.ptp(side), -side[0])
            main[:] = main[np.argsort(side.round(6), kind="stable")]
    return order


def _listed_together(chunk: Chunk, row_of: Ints, rows: int) -> Floats:
    """Pairs of entries by the bins of their items, without going through the pairs."""
    from scipy.sparse import csr_array

    weights = np.repeat(chunk.counts, chunk.lengths)
    held = csr_array(
        (np.sqrt(weights), row_of[chunk.codes], chunk.offsets.copy()), (len(chunk), rows)
    )
    held.sum_duplicates()
    own = np.bincount(row_of[chunk.codes], weights, rows)
    return np.asarray((held.T @ held).toarray() - np.diag(own))


def _binned_comparisons(data: Source, row_of: Ints, sizes: Ints) -> Floats:
    """The sum of w_ij over ordered pairs, by the rows of i and of j."""
    if len(row_of) <= ALWAYS_DENSE:
        member = np.eye(len(sizes))[row_of]
        return np.asarray(member.T @ data.pairs.compared() @ member)
    both = data.fold(partial(_listed_together, row_of=row_of, rows=len(sizes)))
    both[both < 1e-12 * data.tally.listed.sum()] = 0
    if not data.below:
        return both
    # A pair is compared by every ranking that lists either of its items.
    listed = np.bincount(row_of, data.tally.listed)
    one = np.outer(listed, sizes) - np.diag(listed)
    return np.asarray(np.maximum(one + one.T - both, 0))


def even_design(data: Source) -> Spread | None:
    """The measures, had as many comparisons been spread over the pairs as evenly as can be."""
    tally = data.tally
    if not tally.informative:
        return None
    # Fractional counts are weights, so a comparison is worth the mean weight.
    unit = tally.rankings / tally.rows if (tally.listed % 1).any() else 1.0
    pairs = math.comb(tally.size, 2)
    comparisons = float((tally.won + tally.tied / 2).sum()) / unit
    places = float(tally.listed.sum()) / unit
    each, spare = divmod(comparisons, pairs)

    def summed(total: float) -> float:
        fewer, more = (entropy(np.array([min(n / total, 1)])) for n in (each, each + 1))
        return (pairs - spare) * fewer + spare * more

    return Spread(
        degree_entropy=math.log(tally.size if data.below else min(tally.size, places)),
        edge_weight_entropy=summed(tally.informative / unit),
        pair_coverage=min(comparisons / pairs, 1.0),
        evenness=min(math.exp(summed(comparisons)) / pairs, 1.0),
    )
