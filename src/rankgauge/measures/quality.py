"""All the measures of one data set."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rankgauge.core.arrays import Seed, whole
from rankgauge.core.errors import InputError
from rankgauge.core.result import Result
from rankgauge.core.source import Item, Source
from rankgauge.measures.agreement import agreement
from rankgauge.measures.entropy import spread


@dataclass(frozen=True)
class Quality(Result):
    rankings: float
    #: Rankings that compare at least one pair.
    informative_rankings: float
    items: int
    unranked: str
    degree_entropy: float
    edge_weight_entropy: float
    #: The base of the entropies' logarithms.
    base: float
    pair_coverage: float
    evenness: float
    #: How many groups of items were never compared with each other, directly or through others.
    components: int
    component_sizes: tuple[int, ...]
    kendall_tau: float | None
    spearman_rho: float | None
    #: Standard errors of the two means: 0 where they are exact.
    kendall_tau_error: float | None
    spearman_rho_error: float | None
    #: How many rankings list each item.
    exposure: Mapping[Item, float] = field(repr=False)


def measure(data: Source, *, base: float = math.e, rng: Seed = 0) -> Quality:
    if not 1 < base < math.inf:
        raise InputError(f"the base is {base}", "Give a number above 1, such as 2 for bits.")
    tally, covered = data.tally, spread(data.pairs)
    sizes = np.bincount(data.components)[1:]
    return Quality(
        rankings=whole(tally.rankings),
        informative_rankings=whole(tally.informative),
        items=tally.size,
        unranked=data.unranked,
        degree_entropy=covered.degree_entropy / math.log(base),
        edge_weight_entropy=covered.edge_weight_entropy / math.log(base),
        base=base,
        pair_coverage=covered.pair_coverage,
        evenness=covered.evenness,
        components=len(sizes),
        component_sizes=tuple(sizes.tolist()),
        **agreement(data, rng)._asdict(),
        exposure=dict(zip(data.items, map(whole, tally.listed.tolist()), strict=True)),
    )
