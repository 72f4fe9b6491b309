"""How the time is shared between proofs and the search for better orders.

Up to a proof, every step is fixed by the input and the seed, and the clock only decides when to
stop. A block whose proof is out of reach gets a search that is planned to fill the time instead.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import count, repeat, takewhile

import numpy as np

from rankgauge.core.arrays import Seed
from rankgauge.core.progress import stage
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.branching import prove
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.memetic import Population, breed_for
from rankgauge.methods.mvr.packing import pack_cycles

#: The quick bound often proves a smaller block, and for a larger one the other bound comes late.
_NOT_PACKED = range(16, 300)
#: From this many items, a block gets only the quick bound.
_ONLY_PACKED_FROM = 1500
#: The most that the quick bound may take, as a share of the time.
_PACKING = 0.4
#: Branching cannot close a gap of this many typical margins in any useful time.
_HOPELESS_GAP = 25
#: The outlook is judged each time that this share of the limit has passed.
_REVIEW = 0.03
_STEPS_TO_JUDGE = 24
_FIRST_BREEDING_STEP = 48
_LONGEST_RUN = 600.0
_QUIET_SECONDS = 0.25


def _towards_proof(block: Block, seed: Callable[[], int]) -> Iterator[None]:
    """Steps of the proof. Ever longer runs of breeding, ever further apart, feed it good orders."""
    due = _FIRST_BREEDING_STEP
    for step, _ in enumerate(prove(block) if block.size < _ONLY_PACKED_FROM else repeat(None)):
        yield
        if step == due and not block.proved:
            due, children = 3 * due, 25 * due**0.7
            population = Population(block, children, np.random.default_rng([seed(), step]))
            yield from population.evolve(lambda made: made / children)  # noqa: B023


def _prove_all(blocks: Sequence[Block], clock: Clock, seed: Callable[[], int]) -> Iterator[None]:
    """A step of each proof in turn, until each is done or is seen to be out of reach."""
    proofs = {block: _towards_proof(block, seed) for block in blocks if not block.proved}
    gaps = {block: block.cost - block.bound for block in blocks}
    reviewed, turns = clock.spent, 0
    while proofs:
        for block, proof in list(proofs.items()):
            if next(proof, True) or block.proved:
                del proofs[block]
            yield
        period, turns = clock.spent - reviewed, turns + 1
        # Bounds rise in fits, so a verdict waits for enough steps, unless they are very slow.
        if period > clock.limit * (_REVIEW if turns >= _STEPS_TO_JUDGE else 5 * _REVIEW):
            reviewed, turns = reviewed + period, 0
            for block in list(proofs):
                gap = block.cost - block.bound
                # Gaps close ever more slowly, so even the present pace has to be ample.
                ample = (gaps[block] - gap) / period * clock.left > 2 * gap
                if gap > _HOPELESS_GAP * block.typical_margin and not ample:
                    del proofs[block]
                gaps[block] = gap


def _steps(blocks: Sequence[Block], clock: Clock, seed: Callable[[], int]) -> Iterator[None]:
    packed_by = clock.spent + _PACKING * clock.left
    for block in blocks:
        if block.size not in _NOT_PACKED:
            yield from takewhile(lambda _: clock.spent < packed_by, pack_cycles(block))
    yield from _prove_all(blocks, clock, seed)
    for run in count():
        unproved = [block for block in blocks if not block.proved]
        if not unproved:
            return
        cells = sum(block.size**2 for block in unproved)
        for block in unproved:
            seconds = min(max(clock.left, 1e-3), _LONGEST_RUN) * block.size**2 / cells
            cells -= block.size**2
            yield from breed_for(block, seconds, np.random.default_rng([seed(), run, 1]))
            yield


def search(blocks: Sequence[Block], clock: Clock, rng: Seed) -> None:
    """Work on the blocks until all are proved or the time is up."""
    blocks = sorted(blocks, key=lambda block: block.size)
    for block in blocks:
        for _ in block.improve(block.order):
            if clock.left <= 0:
                break
    seed = cache(lambda: int(np.random.default_rng(rng).integers(2**62)))
    with ExitStack() as stack:
        advance, shown = None, 0.0
        for _ in _steps(blocks, clock, seed) if clock.left > 0 else ():
            if (spent := clock.spent) >= clock.limit:
                return
            if spent > shown + _QUIET_SECONDS:
                total = clock.limit if clock.limit < np.inf else None
                advance = advance or stack.enter_context(stage("Minimising violations", total))
                advance(spent - shown)
                shown = spent
