"""Rankings as series of choices among the items that remain, and the derivatives of their chance.

Tied items are chosen by Efron's rule. A tie with nothing behind it counts one choice fewer than it
has items, so a drawn battle is half a win each.

The items behind a row (its tail) are never visited. With the items in order of worth, the tail is
everything from the best left-out item on, less the listed items among those. Unlike the total less
the listed items, that loses no digits when the listed items hold nearly all the worth.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from rankgauge.core.arrays import Floats, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.jit import kernel
from rankgauge.core.pairs import PAIRS_AT_ONCE
from rankgauge.methods.likelihood import Residuals, Slope, Tails, laplacian, standings


@kernel()
def _choose(
    offsets: Ints, codes: Ints, places: Ints, counts: Floats,
    worth: Floats, standing: Ints, worth_from: Floats, below: bool, backwards: bool,
    totals: Floats, links: Floats, tail_links: Floats, residuals: Floats, tails: Floats,
    marks: Ints, item: Ints, place: Ints, behind: Floats, shared: Floats,
) -> None:  # fmt: skip
    """Add up each row's derivatives. An empty output is skipped; the last five are scratch.

    `totals` holds the gradient and curvature by item, then the tails' two sums by first standing.
    """
    size, one = len(worth), np.uint64(1)
    for row in range(len(counts)):
        start, stop, count = offsets[row], offsets[row + 1], counts[row]
        length, tailed = np.uint64(stop - start), below and stop - start < size
        if stop - start == size and 0 < places[stop - 1] < size - 1:
            length, tailed = np.uint64(places[stop - 1]), True
        for at in range(length):
            entry = np.uint64(stop) - one - at if backwards else np.uint64(start) + at
            item[at], place[at] = codes[entry], places[entry]
        first, left = size, 0.0
        if tailed:
            for at in range(length):
                marks[standing[item[at]]] = row
            first = 0
            while marks[first] == row:
                first += 1
            left = worth_from[first]
            for at in range(length):
                left -= worth[item[at]] * (standing[item[at]] > first)
        for back in range(length):
            behind[length - one - back] = left
            left += worth[item[length - one - back]]

        # Sums over the choices so far of 1 / remaining worth, and of its square.
        hazard = squares = 0.0
        lead = np.uint64(0)
        while lead < length:
            end, group = lead + one, worth[item[lead]]
            while end < length and place[end] == place[lead]:
                group += worth[item[end]]
                end += one
            tied, rest = float(end - lead), behind[end - one]
            won = 1.0 if rest > 0 else 1 - 1 / tied
            step = 1 / (rest + group)
            own_hazard = hazard = hazard + won * step
            own_squares = tie_squares = squares = squares + won * step * step
            for gone in range(one, end - lead):
                share = 1 - gone / tied
                step = 1 / (rest + share * group)
                hazard += won * step
                squares += won * step * step
                own_hazard += won * step * share
                own_squares += won * step * step * share
                tie_squares += won * step * step * share * share
            for at in range(lead, end):
                code, weight = item[at], worth[item[at]]
                residual = won - weight * own_hazard
                totals[code, 0] += count * residual
                totals[code, 1] += count * weight * (own_hazard - weight * tie_squares)
                shared[at] = own_squares
                if len(residuals):
                    residuals[
                        np.uint64(stop) - one - at if backwards else np.uint64(start) + at
                    ] = residual
                if len(links):
                    line = links[code]
                    for other in range(at + one, end):
                        line[item[other]] += count * tie_squares
                    for other in range(end, length):
                        line[item[other]] += count * own_squares
            lead = end
        if not tailed:
            continue

        tails[0, row], tails[1, row] = hazard, first
        totals[first, 2] += count * hazard
        totals[first, 3] += count * squares
        for at in range(length):
            code, weight = item[at], worth[item[at]]
            inside = standing[code] > first
            totals[code, 0] += inside * count * weight * hazard
            totals[code, 1] -= inside * count * weight * (hazard - weight * squares)
            if len(links):
                tail_links[code, first] += count * (shared[at] - inside * squares)
                for other in range(length * np.uint64(inside)):
                    both = standing[item[other]] > first
                    links[code, item[other]] -= count * (shared[other] - both * squares / 2)


@kernel()
def _choose_plainly(
    offsets: Ints, codes: Ints, counts: Floats, worth: Floats, backwards: bool,
    totals: Floats, links: Floats, residuals: Floats, steps: Floats,
) -> None:  # fmt: skip
    """The same for rows without ties or tails, several times as fast."""
    way, dense, by_entry = -1 if backwards else 1, len(links) > 0, len(residuals) > 0
    for row in range(len(counts)):
        start, stop, count = offsets[row], offsets[row + 1], counts[row]
        first, last = stop - 1 if backwards else start, stop - start - 1
        left, steps[np.uint64(last)] = worth[np.uint32(codes[np.uint64(first + way * last)])], 0
        for at in range(last - 1, -1, -1):
            left += worth[np.uint32(codes[np.uint64(first + way * at)])]
            steps[np.uint64(at)] = 1 / left
        hazard = squares = 0.0
        for at in range(last + 1):
            entry, step = first + way * at, steps[np.uint64(at)]
            code = np.uint32(codes[np.uint64(entry)])
            hazard, squares, own = hazard + step, squares + step * step, worth[code]
            residual = (at < last) - own * hazard
            totals[code, 0] += count * residual
            if dense:
                line, link = links[code], count * squares
                low, high = (start, entry) if backwards else (entry + 1, stop)
                for other in range(np.uint64(low), np.uint64(high)):
                    line[np.uint32(codes[other])] += link
            elif by_entry:
                residuals[np.uint64(entry)] = residual
            else:
                totals[code, 1] += count * own * (hazard - own * squares)


@dataclass(frozen=True, eq=False)
class Choices:
    """The choices of one direction, best first or worst first, at some scores."""

    worth: Floats
    #: Each item's position in falling order of worth, and the total worth from each position on.
    standing: Ints
    worth_from: Floats
    below: bool
    tied: bool
    backwards: bool

    @classmethod
    def at(cls, scores: Floats, *, below: bool, tied: bool, backwards: bool = False) -> "Choices":
        worth = np.exp(-scores if backwards else scores)
        worth_from = np.cumsum(np.sort(worth))[::-1].copy()
        return cls(worth, standings(worth), worth_from, below, tied, backwards)

    def _scan(self, chunk: Chunk, dense: bool, residuals: Floats) -> tuple[Floats, ...]:
        size, steps = chunk.size, len(chunk.codes) * (5 + dense * chunk.size / 50)
        totals, tails = np.zeros((size, 4)), np.zeros((2, len(chunk)))
        links, tail_links = np.zeros((2, size * dense, size))
        (item, place), (behind, shared) = np.empty((2, size), np.uint32), np.empty((2, size))
        if self.below or self.tied:
            _choose.sized(2 * steps)(
                *chunk.arrays, self.worth, self.standing, self.worth_from, self.below,
                self.backwards, totals, links, tail_links, residuals, tails,
                np.full(size, -1), item, place, behind, shared,
            )  # fmt: skip
        else:
            _choose_plainly.sized(steps)(
                chunk.offsets, chunk.codes, chunk.counts, self.worth, self.backwards,
                totals, links, residuals, behind,
            )  # fmt: skip
        return totals, tails, links, tail_links

    def slope(self, chunk: Chunk, dense: bool) -> Slope:
        pieces = chunk.split(PAIRS_AT_ONCE // chunk.size) if dense else [chunk]
        return reduce(add, (self._slope(piece, dense) for piece in pieces))

    def _slope(self, chunk: Chunk, dense: bool) -> Slope:
        totals, _, links, tail_links = self._scan(chunk, dense, np.empty(0))
        worth, standing = self.worth, self.standing
        hazard, squares = np.cumsum(totals[:, 2:], axis=0)[standing].T
        gradient = (totals[:, 0] - worth * hazard) * (-1 if self.backwards else 1)
        if not dense:
            return Slope(gradient, totals[:, 1] + worth * (hazard - worth * squares))
        if hazard.any():
            links += np.cumsum(tail_links, axis=1)[:, standing]
            links += np.minimum.outer(squares, squares) / 2
        matrix = laplacian((links + links.T) * worth * worth[:, None])
        return Slope(gradient, matrix.diagonal(), matrix)

    def residuals(self, chunk: Chunk) -> Residuals:
        by_entry = np.full(len(chunk.codes), np.nan)
        hazards, firsts = self._scan(chunk, False, by_entry)[1]
        if not hazards.any():
            return Residuals(chunk, -by_entry if self.backwards else by_entry)
        inside = self.standing[chunk.codes] >= np.repeat(firsts, chunk.lengths)
        taken = inside * np.repeat(hazards, chunk.lengths) * self.worth[chunk.codes]
        # A listed item gets back what the tail takes, unless it is part of the tail.
        tails = Tails(hazards, firsts.astype(np.int64), self.standing, taken)
        return Residuals(chunk, np.nan_to_num(by_entry + taken, copy=False), tails)
