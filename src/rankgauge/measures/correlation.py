"""Kendall's tau and Spearman's rho between two rankings, and between all pairs of many."""

from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.jit import kernel
from rankgauge.core.ranks import dense_ranks
from rankgauge.core.result import Result


@kernel()
def _correlate(
    xs: Ints, ys: Ints, points: int, levels: int, tail: int, tree: Ints, tied: Ints
) -> tuple[float, float, float]:
    """Concordant less discordant pairs, tau-b and rho, in O(points log levels).

    `ys` rises, and `xs` lies below `levels`. The last point stands for `tail` more like it.
    `tree` (a Fenwick tree of the xs seen so far) and `tied` are scratch space.
    """
    for level in range(levels + 1):
        tree[level] = tied[level] = 0
    total = points + tail
    balance = tied_y = cubes_y = start = 0.0
    seen = 0
    while seen < points:
        end = seen + 1
        while end < points and ys[end] == ys[seen]:
            end += 1
        for point in range(seen, end):
            lower, node = 0, xs[point]
            while node > 0:
                lower += tree[node]
                node &= node - 1
            copies = 1 + tail * (point == points - 1)
            balance += copies * (2 * lower + tied[xs[point]] - seen)
        group = float(end - seen + tail * (end == points))
        tied_y += group * (group - 1)
        cubes_y += group * group * group
        for point in range(seen, end):
            tied[xs[point]] += 1
            # From here on a point's y is twice its mid-rank, centred.
            ys[point] = 2 * seen + group - total
            node = xs[point] + 1
            while node <= levels:
                tree[node] += 1
                node += node & -node
        seen = end
    tied[xs[points - 1]] += tail
    tied_x = cubes_x = 0.0
    for level in range(levels):
        group = float(tied[level])
        tree[level] = 2 * start + group - total
        start += group
        tied_x += group * (group - 1)
        cubes_x += group * group * group
    product = float(tail) * tree[xs[points - 1]] * ys[points - 1]
    for point in range(points):
        product += tree[xs[point]] * ys[point]
    pairs, cubed = float(total) * (total - 1), float(total) * total * total
    if tied_x == pairs or tied_y == pairs:
        return balance, np.nan, np.nan
    tau_b = 2 * balance / np.sqrt((pairs - tied_x) * (pairs - tied_y))
    return balance, tau_b, 3 * product / np.sqrt((cubed - cubes_x) * (cubed - cubes_y))


@kernel()
def correlate_rows(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats, below: bool,
    owners: Ints, earlier: Ints, block: int, start: int, stop: int,
    place_of: Ints, scratch: Ints, shared: Ints, sums: Floats,
) -> None:  # fmt: skip
    """For each row from `start` to `stop`, judge it against the earlier rows of its block.

    Adds up the weight of the pairs that are defined, their tau-b and their rho. `owners` is each
    entry's row, and `earlier` the previous entry of the same item, or -1. Following it finds the
    rows that share two items without visiting the rest.
    """
    xs, ys, tree, tied = scratch[0], scratch[1], scratch[2], scratch[3]
    hits, partners = shared[0], shared[1]
    for row in range(start, stop):
        first_row, found = row - row % block, 0
        length = offsets[row + 1] - offsets[row]
        for entry in range(offsets[row], offsets[row + 1]):
            place_of[codes[entry]] = places[entry]
            other = -1 if below else earlier[entry]
            while other >= offsets[first_row]:
                slot = owners[other] - first_row
                # A row's stamp is 2 * row + 1 after one shared item, and one more after two.
                partners[found] = slot
                found += hits[slot] == 2 * row + 1
                hits[slot] = 2 * row + 1 + (hits[slot] > 2 * row)
                other = earlier[other]
        for candidate in range(row - first_row if below else found):
            partner = first_row + (candidate if below else partners[candidate])
            points = tail = 0
            for entry in range(offsets[partner], offsets[partner + 1]):
                place = place_of[codes[entry]]
                xs[points], ys[points] = length if place < 0 else place, places[entry]
                points += below or place >= 0
            if below:
                # The partner's left-out items: those that this row lists, then those it omits too.
                last = points
                for level in range(length + 1):
                    tied[level] = 0
                for point in range(last):
                    tied[xs[point]] += 1
                for entry in range(offsets[row], offsets[row + 1]):
                    xs[points], ys[points] = places[entry], last
                    points += tied[places[entry]] <= 0
                    tied[places[entry]] -= 1
                if points < len(place_of):
                    xs[points], ys[points], tail = length, last, len(place_of) - points - 1
                    points += 1
            if points == 2 and not below:
                tau = rho = (
                    np.nan if xs[0] == xs[1] or ys[0] == ys[1] else 2.0 * (xs[0] < xs[1]) - 1
                )
            else:
                _, tau, rho = _correlate(xs, ys, points, length + below, tail, tree, tied)
            if tau == tau:
                weight = counts[row] * counts[partner]
                sums[row, 0] += weight
                sums[row, 1] += weight * tau
                sums[row, 2] += weight * rho
        for entry in range(offsets[row], offsets[row + 1]):
            place_of[codes[entry]] = -1


@dataclass(frozen=True)
class Comparison(Result):
    """How far two rankings agree on the items that they share. None where that is undefined."""

    items: int
    kendall_tau: float | None
    kendall_tau_b: float | None
    spearman_rho: float | None


def correlate(first: Floats | Ints, second: Floats | Ints) -> Comparison:
    """Compare two arrays of ranks, or of scores, for the same items."""
    size = len(first)
    if size < 2:
        return Comparison(size, None, None, None)
    order = np.argsort(second)
    xs, ys = dense_ranks(first)[order], dense_ranks(second[order])
    tree, tied = np.empty((2, size + 1), np.int64)
    balance, tau_b, rho = _correlate.sized(size * np.log2(size))(xs, ys, size, size, 0, tree, tied)
    tau = float(2 * balance / (size * (size - 1)))
    if np.isnan(tau_b):
        return Comparison(size, tau, None, None)
    return Comparison(size, tau, float(np.clip(tau_b, -1, 1)), float(np.clip(rho, -1, 1)))
