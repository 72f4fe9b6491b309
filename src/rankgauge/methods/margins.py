"""What the majority methods share: head-to-head margins, and the order that breaks their ties."""

from typing import NamedTuple

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.ranks import ROUNDING, shared_ranks
from rankgauge.core.source import Source


class Majorities(NamedTuple):
    """Each pair in which more rankings put the winner above the loser than the reverse."""

    winners: Ints
    losers: Ints
    margins: Floats


def noise(data: Source) -> float:
    """The largest margin that may be a rounding error. Whole counts have none."""
    whole = data.remember(
        "whole counts", lambda: data.fold(lambda c: not (c.counts % 1).any(), min)
    )
    return 0.0 if whole else ROUNDING * float(data.tally.listed.max())


def majorities(data: Source) -> Majorities:
    """Under `unseen` this is as sparse as the data. Under `below` it is quadratic in the items."""
    wins = data.pairs.wins() if data.below else data.pairs.listed.wins
    margins = wins - wins.T
    if isinstance(margins, np.ndarray):
        won = margins > noise(data)
        codes = np.arange(len(won), dtype=np.int32)
        winners = np.repeat(codes, won.sum(axis=1))
        return Majorities(winners, np.broadcast_to(codes, won.shape)[won], margins[won])
    cells = margins.tocoo()
    won = cells.data > noise(data)
    return Majorities(cells.row[won], cells.col[won], cells.data[won])


def standing(data: Source) -> Ints:
    """Shared ranks, from 1: by pairs won less pairs lost, then pairs won, then exposure."""
    tally = data.tally
    keys = tally.won - tally.lost, tally.won, tally.listed
    ranks = np.array([shared_ranks(key, tolerance=noise(data)) for key in keys])
    order = np.lexsort(ranks[::-1])
    shared = np.ones(tally.size, np.int64)
    shared[order[1:]] += np.cumsum(np.diff(ranks[:, order]).any(axis=0))
    return shared


def precedence(data: Source) -> Ints:
    """Each item's place, from 0, by `standing` and, where that is equal, by name."""
    names = [(str(item), isinstance(item, str)) for item in data.items]
    by_name = np.array(sorted(range(len(names)), key=names.__getitem__))
    return np.argsort(by_name[np.argsort(standing(data)[by_name], kind="stable")])
