"""The mean Kendall tau and Spearman rho over all pairs of rankings."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Seed
from rankgauge.core.chunk import Chunk
from rankgauge.core.progress import tracked
from rankgauge.core.source import Source
from rankgauge.measures.correlation import correlate_rows

ALWAYS_EXACT_ROWS = 1_000
# Work is counted in items that two rankings have in common.
EXACT_WORK = 20_000_000
SAMPLE_WORK = 1_000_000
WORK_PER_TASK = 2_000_000
SAMPLE_ENTRIES = 500_000
MIN_BLOCKS = 24


class Agreement(NamedTuple):
    """None where no two rankings can be compared. The errors are 0 where the means are exact."""

    kendall_tau: float | None = None
    spearman_rho: float | None = None
    kendall_tau_error: float | None = None
    spearman_rho_error: float | None = None


def agreement(data: Source, rng: Seed = 0) -> Agreement:
    """Exact where that is cheap, and otherwise from a sample of bounded size."""
    tally = data.tally
    if not tally.informative:
        return Agreement()
    overlap = _overlap(data)
    if tally.rows <= ALWAYS_EXACT_ROWS or (
        tally.rows**2 / 2 * overlap <= EXACT_WORK and tally.entries <= EXACT_WORK / 4
    ):
        rows = data.collect(lambda chunk: chunk)
        sums = _sums(rows, data.below, len(rows), overlap).sum(axis=0)
        return _means(sums[None] + _pairs_of_twins(rows, data.below))
    if tally.longest == 2 and not data.below:
        return _of_battles(data)
    return _sampled(data, overlap, np.random.default_rng(rng))


def _overlap(data: Source) -> float:
    """The work that a typical pair of rankings takes."""
    tally = data.tally
    if data.below:
        return 2 * tally.entries / tally.rows
    return float(((tally.listed / tally.rankings) ** 2).sum())


def _sums(rows: Chunk, below: bool, block: int, overlap: float) -> Floats:
    """Each row's weight, tau and rho, summed over the earlier rows of its block."""
    lengths, entries = rows.lengths, len(rows.codes)
    owners = np.repeat(np.arange(len(rows)), lengths)
    by_item = np.argsort(rows.codes.astype(np.min_scalar_type(rows.size)), kind="stable")
    earlier = np.full(entries, -1)
    follows = rows.codes[by_item[1:]] == rows.codes[by_item[:-1]]
    earlier[by_item[1:][follows]] = by_item[:-1][follows]
    sums = np.zeros((len(rows), 3))
    work = len(rows) * block / 2 * overlap
    run = correlate_rows.sized(10 * (work + entries))

    def judge(span: tuple[int, int]) -> None:
        scratch = np.empty((4, 2 * int(lengths.max()) + 2), np.int64)
        shared, place_of = np.zeros((2, block + 1), np.int64), np.full(rows.size, -1)
        run(*rows.arrays, below, owners, earlier, block, *span, place_of, scratch, shared, sums)

    cuts = np.unique(np.linspace(0, len(rows), int(work / WORK_PER_TASK) + 2).astype(int)).tolist()
    done = executor.current().map(judge, pairwise(cuts))
    for _ in tracked(done, "Measuring agreement", len(cuts) - 1):
        pass
    return sums


def _pairs_of_twins(rows: Chunk, below: bool) -> float:
    """The pairs of rankers within each row, who agree fully. A count of 2.5 is 1, 1 and 0.5."""
    orders_a_pair = (rows.places[rows.offsets[1:] - 1] > 0) | (below & (rows.lengths < rows.size))
    part, full = np.modf(rows.counts[orders_a_pair])
    return float((full * (full - 1) / 2 + full * part).sum())


def _of_battles(data: Source) -> Agreement:
    """Two battles can be compared only if they are between the same two items."""
    wins = data.pairs.listed.wins
    opposed = float((wins * wins.T).sum()) / 2
    squares = data.fold(
        lambda chunk: (
            2 * _pairs_of_twins(chunk, False)
            - float((chunk.counts[chunk.places[chunk.offsets[1:] - 1] > 0] ** 2).sum())
        )
    )
    alike = (float((wins * wins).sum()) + squares) / 2
    if alike + opposed <= 1e-12 * -squares:
        return Agreement()
    return _means(np.array([[alike + opposed, alike - opposed, alike - opposed]]))


def _sampled(data: Source, overlap: float, rng: np.random.Generator) -> Agreement:
    """Deal a sample of rankers into blocks, and judge all pairs within each.

    The blocks are independent, so their spread gives the standard error.
    """
    tally, seed = data.tally, int(rng.integers(2**63))
    rankers = data.fold(lambda chunk: float(np.ceil(chunk.counts).sum()))
    wanted = max(SAMPLE_ENTRIES * tally.rows / tally.entries, ALWAYS_EXACT_ROWS)
    share = min(1.0, wanted / rankers)

    def draw(chunk: Chunk) -> Chunk:
        stream = np.random.default_rng([seed, chunk.index])
        part, full = np.modf(chunk.counts)
        whole_rows = np.repeat(np.arange(len(chunk)), stream.binomial(full.astype(np.int64), share))
        part_rows = np.flatnonzero(part)
        part_rows = part_rows[stream.random(len(part_rows)) < share]
        counts = np.append(np.ones(len(whole_rows)), part[part_rows])
        return replace(chunk.take(np.append(whole_rows, part_rows)), counts=counts)

    sample = data.collect(draw)
    sample = sample.take(rng.permutation(len(sample)))
    block = int(np.clip(2 * SAMPLE_WORK / (overlap * len(sample)), 4, len(sample) // MIN_BLOCKS))
    sums = _sums(sample, data.below, block, overlap)
    return _means(np.add.reduceat(sums, np.arange(0, len(sample), block)))


def _means(blocks: Floats) -> Agreement:
    """The ratio estimate over blocks of (weight, tau, rho). One block is the whole data."""
    weights, sums = blocks[:, :1], blocks[:, 1:]
    if weights.sum() <= 0:
        return Agreement()
    means = np.clip(sums.sum(axis=0) / weights.sum(), -1, 1)
    errors = np.zeros(2)
    if len(blocks) > 1:
        # One more block, as far off as a block can be, keeps a few lucky pairs from looking sure.
        lightest = weights[weights > 0].min()
        errors = np.sqrt(((sums - weights * means) ** 2).sum(axis=0) + lightest**2) / weights.sum()
    return Agreement(*means.tolist(), *errors.tolist())
