"""Methods built on head-to-head majorities. A Condorcet winner comes first in each."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.errors import TooLargeError
from rankgauge.core.jit import kernel
from rankgauge.core.progress import stage
from rankgauge.core.source import Source
from rankgauge.methods.margins import majorities, noise, precedence
from rankgauge.methods.method import Scores, method

MAX_PATH_ITEMS = 7_000
#: Small components share a table of about this many items, so that each does not cost a call.
BLOCK_ITEMS = 256
#: A set of items is a row of words. The sign bit stays clear, so Python and numba agree on them.
WORD_BITS = 63
STEPS_PER_CALL = 50_000_000
#: The last position that fits the 16 bits which a packed majority has for an item.
_LAST = 2**16 - 1


@method("Head-to-head contests won less those lost", condorcet=True)
def copeland(data: Source) -> Scores:
    """The sum over j of sign(a_ij - a_ji) (Copeland, 1951).

    A draw counts 0, and so does a pair that never met.
    """
    wins, tolerance = data.pairs.listed.wins, noise(data)
    listed = data.tally.listed * data.below

    def sign(margins: Floats) -> Floats:
        return np.subtract(margins > tolerance, margins < -tolerance, dtype=np.float64)

    # Under `below`, a margin is that of the rankings that list both, plus the gap in exposure.
    if isinstance(wins, np.ndarray):
        bands = (slice(start, start + BLOCK_ITEMS) for start in range(0, len(wins), BLOCK_ITEMS))
        margins = (wins[band] - wins[:, band].T + listed[band, None] - listed for band in bands)
        return Scores(np.concatenate([sign(band).sum(axis=1) for band in margins]))
    ordered, met = np.sort(listed), (wins - wins.T).tocoo()
    ahead_of = np.searchsorted(ordered, listed - tolerance)
    behind = len(listed) - np.searchsorted(ordered, listed + tolerance, "right")
    gaps = listed[met.row] - listed[met.col]
    changes = np.bincount(met.row, sign(met.data + gaps) - sign(gaps), len(listed))
    return Scores(np.asarray(ahead_of - behind + changes, np.float64))


@kernel()
def _link(
    winners: Ints, losers: Ints, levels: Ints, start: int, acyclic: bool,
    leads_to: Ints, led_from: Ints, gained: Ints, paths: Ints,
) -> int:  # fmt: skip
    """Add majorities, strongest first, keeping the transitive closure. Return where it paused.

    The level at which a path from i to j first appears is the strength of the strongest one.
    """
    words, steps = len(gained), 0
    for edge in range(start, len(winners)):
        if steps > STEPS_PER_CALL:
            return edge
        winner, loser = winners[edge], losers[edge]
        steps += 10
        if paths[winner, loser] or (acyclic and paths[loser, winner]):
            continue
        for word in range(words):
            gained[word] = leads_to[loser, word] & ~leads_to[winner, word]
        for outer in range(words):
            sources = led_from[winner, outer] & ~led_from[loser, outer]
            while sources:
                source_bit = sources & -sources
                sources ^= source_bit
                source = outer * WORD_BITS + math.frexp(source_bit)[1] - 1
                steps += 2 * words
                for word in range(words):
                    targets = gained[word] & ~leads_to[source, word]
                    leads_to[source, word] |= targets
                    while targets:
                        target_bit = targets & -targets
                        targets ^= target_bit
                        target = word * WORD_BITS + math.frexp(target_bit)[1] - 1
                        led_from[target, outer] |= source_bit
                        paths[source, target] = levels[edge]
                        steps += 20
    return len(winners)


def _paths(size: int, winners: Ints, losers: Ints, levels: Ints, acyclic: bool) -> Ints:
    """The strength of the strongest path between each two items, or 0 where there is none."""
    items = np.arange(size)
    leads_to = np.zeros((size, size // WORD_BITS + 1), np.int64)
    leads_to[items, items // WORD_BITS] = 1 << items % WORD_BITS
    state = leads_to, leads_to.copy(), leads_to[0].copy()
    paths, done = np.zeros((size, size), np.int32), 0
    link = _link.sized(5 * min(size**2, len(winners) ** 2))
    with stage("Following majorities", len(winners)) as advance:
        while done < len(winners):
            start, done = done, link(winners, losers, levels, done, acyclic, *state, paths)
            advance(done - start)
    return paths


def _graphs(data: Source, name: str) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """Blocks of whole components: their items, and their winners, losers and levels of margin.

    Majorities come strongest first, then by the winner's precedence, then against the loser's.
    """
    components = data.components
    sizes = np.bincount(components)
    if (largest := sizes[1:].max(initial=0)) > MAX_PATH_ITEMS:
        raise TooLargeError(
            f"{name} needs a table of all pairs of {largest:,} items, "
            f"and its limit is {MAX_PATH_ITEMS:,} items",
            "Use plackett-luce, competition-graph or borda, which take any number.",
        )
    items = np.lexsort((precedence(data), components))[sizes[0] :]
    starts = np.cumsum(sizes[1:]) - sizes[1:]
    cuts = np.append(starts[np.unique(starts // BLOCK_ITEMS, return_index=True)[1]], len(items))
    for (first, last), keys in zip(pairwise(cuts), _packed(data, items, cuts), strict=False):
        keys.sort()
        falling = keys[::-1]
        winners = _LAST - (falling >> 16 & _LAST).astype(np.int32)
        losers, levels = (falling & _LAST).astype(np.int32), (falling >> 32).astype(np.int32)
        yield items[first:last], winners, losers, levels


def _packed(data: Source, items: Ints, cuts: Ints) -> list[Ints]:
    """Each block's majorities as single numbers, which sort far quicker than three keys do."""
    block, position = np.zeros((2, len(data.items)), np.int32)
    block[items] = np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
    position[items] = np.arange(len(items)) - cuts[block[items]]
    winners, losers, margins = majorities(data)
    keys: Ints
    if noise(data) or margins.max(initial=0) >= 2**31:
        distinct, levels = np.unique(margins, return_inverse=True)
        keys = offsets_of(np.diff(distinct, prepend=0) > noise(data))[levels + 1]
    else:
        keys = margins.astype(np.int64)
    keys <<= 16
    keys |= _LAST - position[winners]
    keys <<= 16
    keys |= position[losers]
    if len(cuts) <= 2:
        return [keys]
    ends = np.cumsum(np.bincount(block[winners], minlength=len(cuts) - 1))
    return np.split(keys[np.argsort(block[winners])], ends[:-1])


def _rivals(data: Source) -> Floats:
    """How many other items each item's component holds."""
    components = data.components
    return np.where(components > 0, np.bincount(components)[components] - 1, 0).astype(np.float64)


@method("The strongest chains of head-to-head wins", condorcet=True)
def schulze(data: Source) -> Scores:
    """The rivals that do not defeat an item, where i defeats j if p_ij > p_ji (Schulze, 2011).

    p_ij is the strength of the strongest chain of majorities from i to j, and a chain is as
    strong as its smallest margin a_xy - a_yx. All the undefeated items share first place.
    """
    scores = _rivals(data)
    for items, *edges in _graphs(data, "schulze"):
        paths = _paths(len(items), edges[0], edges[1], edges[2], acyclic=False)
        scores[items] -= (paths > paths.T).sum(axis=0)
    return Scores(scores)


@method("Lock in the largest majorities that form no cycle", condorcet=True, breaks_ties=True)
def ranked_pairs(data: Source) -> Scores:
    """The rivals that are not locked in above an item (Tideman, 1987).

    Majorities are taken by falling margin a_ij - a_ji, and each is locked in unless it would close
    a cycle. Of equal margins, that of the stronger winner goes first, then that of the weaker
    loser. Strength is pairs won less pairs lost, then pairs won, then exposure, then the name.
    """
    scores, broke_tie = _rivals(data), False
    for items, winners, losers, levels in _graphs(data, "ranked-pairs"):
        paths = _paths(len(items), winners, losers, levels, acyclic=True)
        scores[items] -= np.count_nonzero(paths, axis=0)
        # The order of equals matters only if a majority was shut out by one no larger than itself.
        broke_tie |= bool((paths[losers, winners] == levels).any())
    note = (
        "A tie was broken: equal margins formed a cycle, so those of items that won more pairs "
        "overall were locked in first, with names as the last resort."
    )
    return Scores(scores, notes=(note,) * broke_tie)
