"""The quality and the consensus of each group of rankers, and how far the groups agree."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from rankgauge.core.arrays import Seed, offsets_of
from rankgauge.core.chunk import concatenate
from rankgauge.core.progress import tracked
from rankgauge.core.rankings import Rankings
from rankgauge.core.result import Result
from rankgauge.measures.agreement import agreement
from rankgauge.measures.correlation import correlate
from rankgauge.measures.quality import Quality
from rankgauge.methods.consensus import Consensus


@dataclass(frozen=True)
class Group(Result):
    name: str
    quality: Quality
    consensus: Consensus
    #: Kendall's tau-b between this group's consensus and that of all groups together.
    tau_to_overall: float | None


@dataclass(frozen=True)
class Grouped(Result):
    by: str
    groups: tuple[Group, ...]
    #: The means over all pairs of groups, between their consensus orders.
    kendall_tau: float | None
    spearman_rho: float | None

    def table(self) -> dict[str, list[Any]]:
        """Every group's ranking, one below the other."""
        table: dict[str, list[Any]] = {"group": []}
        for group in self.groups:
            table["group"] += [group.name] * len(group.consensus.ranking)
            for name, values in group.consensus.table().items():
                table.setdefault(name, []).extend(values)
        return {
            name: values for name, values in table.items() if len(values) == len(table["group"])
        }


def pooled(groups: Mapping[str, Rankings]) -> Rankings:
    parts = list(groups.values())
    rows, accounts = concatenate([part.rows for part in parts]), (part.account for part in parts)
    return replace(parts[0], rows=rows, rankers=None, account=reduce(add, accounts))


def compare_groups(
    by: str,
    groups: Mapping[str, Rankings],
    measure: Callable[[Rankings], Quality],
    aggregate: Callable[[Rankings], Consensus],
    rng: Seed = 0,
) -> Grouped:
    """The groups share their items. Orders are compared within their largest components."""
    everyone = replace(pooled(groups), assumed=False)
    overall = aggregate(everyone).ranking
    results, codes, ranks = [], [], []
    for name, data in tracked(groups.items(), "Gauging each group", len(groups)):
        consensus = aggregate(data)
        ranking = consensus.ranking
        main = np.flatnonzero(ranking.components == 1)
        shared = main[overall.components[main] == overall.components[main[:1]].sum()]
        tau = correlate(ranking.ranks[shared], overall.ranks[shared]).kendall_tau_b
        results.append(Group(name, measure(data), consensus, tau))
        codes.append(main)
        ranks.append(ranking.ranks[main])
    offsets = offsets_of(np.array([len(main) for main in codes]))
    orders = Rankings.from_entries(
        everyone.items, offsets, np.concatenate(codes), np.concatenate(ranks)
    )
    between = agreement(orders, rng)
    return Grouped(by, tuple(results), between.kendall_tau, between.spearman_rho)
