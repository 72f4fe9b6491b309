"""The agreement of two rankings."""

import os
from collections.abc import Mapping
from itertools import chain, count
from typing import Any

import numpy as np

from rankgauge.api.files import read
from rankgauge.core.arrays import Ints
from rankgauge.core.errors import InputError
from rankgauge.core.forks import fork_safe
from rankgauge.core.rankings import Rankings
from rankgauge.core.ranks import dense_ranks
from rankgauge.measures.correlation import Comparison, correlate
from rankgauge.methods.consensus import Consensus

_TWICE = "a ranking lists an item twice", "List each item once."


@fork_safe
def compare(first: Any, second: Any) -> Comparison:
    """Kendall's tau, tau-b and Spearman's rho between two rankings, on their common items.

    Each is a list (best first, with sets for ties), a dict of ranks, a consensus (its largest
    component), text such as `A>B=C`, or a file or `Rankings` that holds one ranking.
    """
    (names, places), (other_names, other_places) = _placed(first), _placed(second)
    here, there = _common(names, other_names)
    if len(here) < 2:
        raise InputError(
            f"the two rankings have {'one item' if len(here) else 'no item'} in common",
            "Give rankings that share two items or more, spelt alike.",
        )
    return correlate(places[here], other_places[there])


def _placed(ranking: Any) -> tuple[Any, Ints]:
    """The items of one ranking, and their places."""
    if isinstance(ranking, Consensus):
        ranked = ranking.ranking
        main = np.flatnonzero(ranked.components == 1)
        return [ranked.items[item] for item in main.tolist()], ranked.ranks[main]
    if isinstance(ranking, np.ndarray) and ranking.ndim == 1 and ranking.dtype.kind in "iu":
        return ranking, np.arange(len(ranking))
    if isinstance(ranking, list | tuple) and set(map(type, ranking)) <= {str, int}:
        return ranking, np.arange(len(ranking))
    data = _as_rankings(ranking)
    if len(data) != 1:
        raise InputError(
            f"holds {len(data):,} rankings, and compare takes one",
            "Write their consensus with `rankgauge aggregate FILE -o FILE.csv`, and compare that.",
            data.account.file,
        )
    if data.account.repairs and not data.account.file:
        raise InputError(*_TWICE)
    return [data.items[code] for code in data.rows.codes.tolist()], data.rows.places


def _as_rankings(ranking: Any) -> Rankings:
    if isinstance(ranking, Rankings):
        return ranking
    if isinstance(ranking, Mapping):
        return Rankings.from_ranks([list(ranking.values())], items=ranking)
    if isinstance(ranking, str) and not os.path.exists(ranking) and {">", "="} & set(ranking):
        ranking = [{name.strip() for name in tie.split("=")} - {""} for tie in ranking.split(">")]
    if isinstance(ranking, str | os.PathLike):
        return read(ranking)
    return Rankings.from_lists([ranking])


def _common(names: Any, other_names: Any) -> tuple[Ints, Ints]:
    """Where each shared item stands in both. Names match as text, so 7 is the 7 of a file."""
    if isinstance(names, np.ndarray) and isinstance(other_names, np.ndarray):
        ids = dense_ranks(np.append(names, other_names))
    else:
        known: dict[str, int] = {}
        texts = map(str, chain(names, other_names))
        ids = np.fromiter(map(known.setdefault, texts, count()), np.int64)
    positions = np.full((2, len(ids)), -1)
    for at, side in zip(positions, np.split(ids, [len(names)]), strict=True):
        at[side] = np.arange(len(side))
        if np.count_nonzero(at >= 0) < len(side):
            raise InputError(*_TWICE)
    shared = np.flatnonzero(positions.min(axis=0) >= 0)
    return positions[0, shared], positions[1, shared]
