"""The agreement of two rankings."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from rankgauge.api.files import read
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.measures.correlation import Comparison, correlate
from rankgauge.methods.consensus import Consensus


def compare(first: Any, second: Any) -> Comparison:
    """Kendall's tau, tau-b and Spearman's rho between two rankings, on their common items.

    Each is a list (best first, with sets for ties), a dict of ranks, a consensus (its largest
    component), text such as `A>B=C`, or a file or `Rankings` that holds one ranking.
    """
    ranks, other_ranks = _ranks(first), _ranks(second)
    common = [item for item in ranks if item in other_ranks]
    if len(common) < 2:
        raise InputError(
            f"the two rankings have {'one item' if common else 'no item'} in common",
            "Give rankings that share two items or more, spelt alike.",
        )
    return correlate(*(np.array([by[item] for item in common]) for by in (ranks, other_ranks)))


def _ranks(ranking: Any) -> dict[str, int]:
    """Places by name. Names are text, so that 7 in a list is the 7 of a file."""
    if isinstance(ranking, Consensus):
        ranking = {row.item: row.rank for row in ranking.ranking if row.component == 1}
    if isinstance(ranking, str) and not os.path.exists(ranking) and {">", "="} & set(ranking):
        ranking = [{name.strip() for name in tie.split("=")} - {""} for tie in ranking.split(">")]
    if isinstance(ranking, Rankings):
        data = ranking
    elif isinstance(ranking, str | os.PathLike):
        data = read(ranking)
    elif isinstance(ranking, Mapping):
        data = Rankings.from_ranks([list(ranking.values())], items=ranking)
    else:
        data = Rankings.from_lists([ranking])
    if len(data) != 1:
        raise InputError(
            f"holds {len(data):,} rankings, and compare takes one",
            "Write their consensus with `rankgauge aggregate FILE -o FILE.csv`, and compare that.",
            data.account.file,
        )
    if data.account.repairs and not data.account.file:
        raise InputError("a ranking lists an item twice", "List each item once.")
    names = [str(data.items[code]) for code in data.rows.codes.tolist()]
    return dict(zip(names, data.rows.places.tolist(), strict=True))
