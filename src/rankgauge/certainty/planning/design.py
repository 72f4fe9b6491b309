"""Sets for a first round: every item equally often, and every pair as equally often as can be.

Simulated annealing trades items between sets. It lowers the number of times that a pair meets
again, which is least where the pairs are most even, and it stops when that is as low as can be.
"""

import math

import numpy as np

from rankgauge.certainty.planning.joining import join
from rankgauge.certainty.planning.roster import Roster
from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.core.progress import stage

#: With more pairs than this prime, some share a counter, which only blurs the search a little.
_MOST_COUNTERS = 16_777_213
_HOTTEST, _COLDEST = 0.45, 0.1
#: A trade takes steps in proportion to the length. These bound the search, not the time.
_TRADES_PER_SLOT, _FEWEST_TRADES_PER_SLOT, _USUAL_STEPS, _STEPS_PER_CALL = 20_000, 6, 4e7, 2e6
#: An item in a pair that meets too often is tried in this many trades, for one of any other item.
_EFFORT = 8
#: The cost of uneven exposure, which outweighs all else.
_UNEVEN = 10**9


@kernel()
def _counter(first: int, second: int, size: int, counters: int) -> int:
    cell = min(first, second) * size + max(first, second)
    return cell if cell < counters else cell % counters


@kernel()
def _put(sets: Ints, row: int, column: int, item: int, met: Ints, size: int) -> int:
    """Put an item in a slot, and return the change in the number of repeated meetings."""
    change, old = 0, sets[row, column]
    for other in range(sets.shape[1]):
        if other != column:
            cell = _counter(old, sets[row, other], size, len(met))
            met[cell] -= 1
            change -= met[cell]
            cell = _counter(item, sets[row, other], size, len(met))
            change += met[cell]
            met[cell] += 1
    sets[row, column] = item
    return int(change)


@kernel()
def _trade(
    sets: Ints, met: Ints, exposure: Ints, turns: Ints, barred: Bools, held: Ints, dislike: Ints,
    chances: Floats, thresholds: Floats, slot: int, fair: int, excess: int,
) -> tuple[int, int]:  # fmt: skip
    """Go through the slots, trying trades. Return the slot reached, and the cost above the least.

    A trade swaps the items of two slots or, `alone`, gives one slot to an item that is rarer.
    """
    (count, length), size, tries = sets.shape, len(exposure), 0
    for trade in range(len(chances)):
        if excess <= 0:
            break
        slot = slot if tries else (slot + 1) % (count * length)
        row, column = divmod(slot, length)
        mine = sets[row, column]
        if not tries:
            tries = 1
            for partner in sets[row]:
                if partner != mine and met[_counter(mine, partner, size, len(met))] > fair:
                    tries = _EFFORT
        tries -= 1
        far_row, far_column = divmod(int(chances[trade] * count * length), length)
        theirs = int(chances[trade] * size)
        alone = trade % 3 == 0 and exposure[theirs] < exposure[mine]
        theirs = theirs if alone else sets[far_row, far_column]
        me, them = turns[row], turns[far_row]
        clash = barred[me, theirs] or (barred[them, mine] and not alone)
        for other in range(length):
            clash |= sets[row, other] == theirs or (sets[far_row, other] == mine and not alone)
        if clash:
            continue
        change = _put(sets, row, column, theirs, met, size)
        if alone or me != them:
            change += dislike[me] * (held[me, theirs] - held[me, mine] + 1)
        if alone:
            change -= _UNEVEN * (exposure[mine] - exposure[theirs] - 1)
        else:
            change += _put(sets, far_row, far_column, mine, met, size)
            change += (me != them) * dislike[them] * (held[them, mine] - held[them, theirs] + 1)
        if change > thresholds[trade]:
            _put(sets, row, column, mine, met, size)
            if not alone:
                _put(sets, far_row, far_column, theirs, met, size)
            continue
        excess, tries = excess + change, 0
        held[me, mine] -= 1
        held[me, theirs] += 1
        if alone:
            exposure[mine] -= 1
            exposure[theirs] += 1
        else:
            held[them, theirs] -= 1
            held[them, mine] += 1
    return slot, int(excess)


def _dealt(size: int, count: int, length: int, rng: np.random.Generator) -> Ints:
    """Deal from one shuffled pack of the items after another."""
    slots = np.empty(count * length + size, np.int64)
    for start in range(0, count * length, size):
        pack = rng.permutation(size)
        in_hand = np.isin(pack, slots[start - start % length : start])
        slots[start : start + size] = np.append(pack[~in_hand], pack[in_hand])
    return slots[: count * length].reshape(count, length)


def _dealt_to(roster: Roster, length: int, rng: np.random.Generator) -> Ints:
    """Give each set the rarest items that its ranker may judge, new ones first."""
    sets, size = np.empty((len(roster.turns), length), np.int64), roster.barred.shape[1]
    exposure, had = np.zeros(size), np.zeros(roster.barred.shape, np.bool_)
    for row in rng.permutation(len(sets)).tolist():
        ranker = roster.turns[row]
        keys = np.where(
            roster.barred[ranker], np.inf, 2 * exposure + had[ranker] + rng.random(size)
        )
        sets[row] = np.argpartition(keys, length - 1)[:length]
        exposure[sets[row]] += 1
        had[ranker, sets[row]] = True
    return sets


def _repeats(counts: Ints) -> int:
    return int((counts * (counts - 1) // 2).sum())


def _excess(counts: Ints, cells: int) -> int:
    """The repeats in these counts, beyond those of the same total spread evenly over the cells."""
    each, left = divmod(int(counts.sum()), cells)
    return _repeats(counts) - cells * math.comb(each, 2) - left * each


def _anneal(sets: Ints, size: int, roster: Roster | None, rng: np.random.Generator) -> None:
    (count, length), pairs = sets.shape, math.comb(size, 2)
    turns = np.zeros(count, np.int64) if roster is None else roster.turns.astype(np.int64)
    barred = np.zeros((1, size), np.bool_) if roster is None else roster.barred
    held = np.bincount((turns[:, None] * size + sets).ravel(), minlength=barred.size)
    held = held.reshape(barred.shape)
    # Meeting an item twice counts against a ranker only if they could be spared it.
    dislike = 2 * length * (held.sum(axis=1) <= (~barred).sum(axis=1)) * (roster is not None)
    met, ordered = np.zeros(min(size**2, _MOST_COUNTERS), np.int64), np.sort(sets)
    for column in range(length - 1):
        np.add.at(met, (ordered[:, column, None] * size + ordered[:, column + 1 :]) % len(met), 1)
    exposure = held.sum(axis=0)
    excess = _excess(met[met > 0], min(pairs, len(met))) + _UNEVEN * _excess(exposure, size)
    excess += int(dislike @ (held * (held - 1) // 2).sum(axis=1))
    fair = -(-count * math.comb(length, 2) // pairs)
    trades = min(_TRADES_PER_SLOT * sets.size, _USUAL_STEPS / length)
    trades = max(trades, _FEWEST_TRADES_PER_SLOT * sets.size)
    done = slot = 0
    with stage("Balancing the sets", trades) as advance:
        while done < trades and excess > 0:
            # Calls start small, so that an easy design is done before compiling could pay.
            batch = int(min(200 + done, _STEPS_PER_CALL / length, trades / 30)) + 1
            heat = _HOTTEST * (_COLDEST / _HOTTEST) ** (done / trades) * (done < 0.95 * trades)
            slot, excess = _trade.sized(20 * batch * length)(
                sets, met, exposure, turns, barred, held, dislike,
                rng.random(batch), rng.exponential(heat, batch), slot, fair, excess,
            )  # fmt: skip
            done += batch
            advance(batch)


def balanced_sets(
    size: int, count: int, length: int, roster: Roster | None, rng: np.random.Generator
) -> Ints:
    """A row of item indices for each set. The sets link all items, unless conflicts prevent it."""
    if length == size:
        return np.tile(np.arange(size), (count, 1))
    sets = _dealt(size, count, length, rng) if roster is None else _dealt_to(roster, length, rng)
    _anneal(sets, size, roster, rng)
    join(sets, size, roster)
    return sets
