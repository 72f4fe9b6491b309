"""The solver against a dynamic programme, an integer programme and published optima."""

import csv
import itertools
import signal
import time
from contextlib import contextmanager

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from support import public

from rankgauge.core.errors import InputError
from rankgauge.core.progress import listening
from rankgauge.methods.mvr import insertion, packing, relaxation, schedule, solve
from rankgauge.methods.mvr.block import Block
from rankgauge.methods.mvr.clock import Clock
from rankgauge.methods.mvr.margins import strong_components

KINDS = {
    "few": lambda rng, shape: rng.integers(0, 3, shape),
    "many": lambda rng, shape: rng.integers(0, 100, shape),
    "sparse": lambda rng, shape: rng.random(shape) < 0.25,
    "tournament": lambda rng, shape: (draw := rng.random(shape)) > draw.T,
    "heavy-tailed": lambda rng, shape: np.floor(10 ** rng.uniform(-1, 12, shape)),
    "nearly equal": lambda rng, shape: (
        (rng.random(shape) < 0.5) * (10**12 + rng.integers(0, 3, shape))
    ),
    "signed": lambda rng, shape: rng.integers(-9, 9, shape),
    "halves": lambda rng, shape: rng.integers(0, 5, shape) / 2,
    "fractional": lambda rng, shape: rng.random(shape),
}


def table(kind, size, seed):
    wins = KINDS[kind](np.random.default_rng([size, seed]), (size, size)).astype(float)
    np.fill_diagonal(wins, 0)
    return wins


def violations(wins, order):
    assert sorted(order) == list(range(len(wins)))
    return np.tril(wins[np.ix_(order, order)], -1).sum()


def by_subsets(wins):
    """The fewest violations, and how many orders have them."""
    size = len(wins)
    members = np.arange(1 << size)[:, None] >> np.arange(size) & 1
    as_last = (members @ wins.T).tolist()
    least, ways = [0], [1]
    for subset in range(1, 1 << size):
        options = [
            (least[subset ^ 1 << last] + as_last[subset][last], ways[subset ^ 1 << last])
            for last in range(size)
            if subset >> last & 1
        ]
        least.append(min(options)[0])
        ways.append(sum(count for cost, count in options if cost == least[-1]))
    return least[-1], ways[-1]


def by_integer_programme(wins):
    pairs = {pair: at for at, pair in enumerate(itertools.combinations(range(len(wins)), 2))}
    triples = list(itertools.combinations(range(len(wins)), 3))
    columns = [pairs[pair] for i, j, k in triples for pair in ((i, j), (j, k), (i, k))]
    rows = csr_array(([1, 1, -1] * len(triples), columns, range(0, len(columns) + 1, 3)))
    best = milp(
        [wins[j, i] - wins[i, j] for i, j in pairs],
        constraints=LinearConstraint(rows, 0, 1),
        integrality=1,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return round(best.fun + np.triu(wins).sum())


@pytest.mark.parametrize("kind", KINDS)
def test_small_tables_against_a_dynamic_programme(kind):
    for size, seed in itertools.product(range(1, 11), range(6)):
        wins = table(kind, size, seed)
        least, ways = by_subsets(wins)
        best = solve(wins, time_limit=60)
        found = [best.violations, best.lower_bound, violations(wins, best.order)]
        assert found == pytest.approx([least] * 3, abs=1e-9, rel=0), (size, seed)
        assert best.optimal
        assert best.equally_good_orders == (ways > 1), (size, seed)


@pytest.mark.parametrize("kind", ["few", "many", "sparse", "tournament"])
def test_against_the_full_integer_programme(kind):
    for seed in range(3):
        wins = table(kind, 17, seed)
        best = solve(wins, time_limit=60)
        assert (best.violations, best.optimal) == (by_integer_programme(wins), True)


@pytest.mark.parametrize("kind", ["many", "tournament", "heavy-tailed"])
def test_branching_alone_reaches_the_optimum_and_never_bounds_above_it(kind, monkeypatch):
    monkeypatch.setattr(Block, "improve", lambda block, start: iter(()))
    for seed in range(10):
        wins = table(kind, 8, seed).astype(np.int64)
        least = by_subsets(wins)[0] - np.minimum(wins, wins.T).sum() // 2
        block = Block(wins - wins.T, True, Clock(60))
        for _ in schedule.prove(block):
            assert block.bound <= least
        assert block.bound == block.cost == least


def test_any_prices_give_a_valid_bound():
    rng = np.random.default_rng(0)
    wins = table("many", 6, 0).astype(np.int64)
    least = by_subsets(wins)[0] - np.minimum(wins, wins.T).sum() // 2
    margins = np.array([wins[i, j] - wins[j, i] for j in range(6) for i in range(j)])
    triples = np.array([
        [j * (j - 1) // 2 + i, k * (k - 1) // 2 + j, k * (k - 1) // 2 + i, 0]
        for i, j, k in itertools.combinations(range(6), 3)
    ])  # fmt: skip
    for scale in [1, 3, 10, 1e18, np.inf, np.nan] * 20:
        prices, free = scale * rng.normal(size=len(triples)), np.ones(len(margins))
        assert relaxation._certify(triples, prices, margins, free, free, margins.copy()) <= least


@pytest.mark.parametrize("kind", ["many", "tournament", "nearly equal"])
def test_packed_cycles_bound_from_below(kind):
    packed = fewest = 0
    for seed in range(10):
        wins = table(kind, 9, seed).astype(np.int64)
        block = Block(wins - wins.T, True, Clock(60))
        list(packing.pack_cycles(block))
        least = by_subsets(wins)[0] - np.minimum(wins, wins.T).sum() // 2
        assert block.bound <= least
        packed, fewest = packed + block.bound, fewest + least
    assert packed > fewest / 3


@pytest.mark.parametrize("size", [3, 15, 16, 17, 34])
def test_local_search_leaves_no_gainful_move(size):
    wins = table("many", size, 0).astype(np.int64)
    block = Block(wins - wins.T, True, Clock(60))
    list(block.improve(block.order))
    order, cost = block.order.tolist(), violations(wins, block.order)
    assert block.cost == block.cost_of(block.order)
    for source, target in itertools.product(range(size), repeat=2):
        moved = order.copy()
        moved.insert(target, moved.pop(source))
        assert violations(wins, moved) >= cost


def test_compiled_and_interpreted_kernels_find_the_same_order(monkeypatch):
    wins, orders = table("tournament", 16, 1), []
    for form in (lambda kernel: kernel), (lambda kernel: kernel.compiled):
        monkeypatch.setattr(Clock, "run", lambda _, kernel, steps, *args, f=form: f(kernel)(*args))
        orders.append(solve(wins, time_limit=60).order.tolist())
    assert orders[0] == orders[1]


def test_blocks_are_the_strong_components_in_order():
    for seed in range(40):
        wins = np.random.default_rng(seed).random((30, 30)) < seed / 400
        margins = wins.astype(np.int64) - wins.T
        groups = strong_components(margins, Clock(60))
        count, labels = connected_components(margins > 0, connection="strong")
        assert sorted(groups) == sorted(
            np.flatnonzero(labels == at).tolist() for at in range(count)
        )
        number = {item: at for at, group in enumerate(groups) for item in group}
        assert all(number[upper] <= number[lower] for upper, lower in np.argwhere(margins > 0))


def test_huge_margins_fit_the_table_of_the_local_search():
    wins = table("nearly equal", 20, 0).astype(np.int64)
    assert 2**29 < np.abs(insertion.padded(wins - wins.T)[0]).sum(1).max() < 2**31


def test_published_optima():
    with public("lolib/values.csv").open(newline="") as file:
        records = [record for record in csv.DictReader(file) if record["status"] == "optimal"]
    assert len(records) == 15
    for record in records:
        size, *cells = map(int, public(f"lolib/{record['instance']}").read_text().split())
        wins = np.reshape(cells, (size, size))
        best = solve(wins, time_limit=120)
        assert best.optimal, record
        assert np.triu(wins[np.ix_(best.order, best.order)], 1).sum() == int(record["value"])


def test_a_finished_run_does_not_depend_on_the_time_limit():
    wins = table("tournament", 28, 0)
    first, second = solve(wins, time_limit=60), solve(wins, time_limit=np.inf)
    assert first.optimal
    assert first.order.tolist() == second.order.tolist()


@pytest.mark.parametrize(
    ("kind", "size", "limit"),
    [("many", 120, 0), ("many", 120, 0.3), ("fractional", 320, 0.3), ("few", 1600, 0.5)],
)
def test_the_time_limit_leaves_an_order_and_an_honest_gap(kind, size, limit):
    wins = table(kind, size, 0)
    best = solve(wins, time_limit=limit)
    assert not best.optimal
    assert not best.interrupted
    assert best.violations == pytest.approx(violations(wins, best.order), rel=1e-12)
    assert np.minimum(wins, wins.T).sum() / 2 <= best.lower_bound * (1 + 1e-12) < best.violations
    assert best.violations < violations(wins, np.argsort((wins.T - wins).sum(1)))


def test_breeding_stops_at_the_limit_even_if_no_generation_fits(monkeypatch):
    monkeypatch.setattr(schedule, "_prove_all", lambda *_: iter(()))
    monkeypatch.setattr(schedule, "_LONGEST_RUN", 1e-9)
    assert not solve(table("many", 60, 0), time_limit=0.05).optimal


def test_a_planted_optimum_is_found_among_thousands_of_items():
    size = 1600
    wins = 3 * np.triu(np.ones((size, size)), 1)
    for start in range(0, size - 7, 5):  # Overlapping cycles, each with its own cheapest arc.
        wins[start + 7, start] = 4
    shuffled = np.random.default_rng(0).permutation(size)
    best = solve(wins[np.ix_(shuffled, shuffled)], time_limit=60)
    assert best.optimal
    assert shuffled[best.order].tolist() == list(range(size))


def test_progress_is_shown_and_ctrl_c_returns_the_best_so_far():
    @contextmanager
    def listener(label, total):
        def advance(amount):
            assert 0 < amount < total
            signal.raise_signal(signal.SIGINT)
            time.sleep(5)

        yield advance

    wins = table("many", 100, 0)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with listening(listener):
            best = solve(wins, time_limit=600)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert best.interrupted
    assert not best.optimal
    assert best.lower_bound < best.violations == violations(wins, best.order)


@pytest.mark.parametrize(
    "wins", [[], [1, 2], [[0, 1, 2], [1, 0, 2]], [[0, 1], [1]], [[0, np.nan], [1, 0]], [["a"]]]
)
def test_what_is_not_a_square_table_is_refused(wins):
    with pytest.raises(InputError, match="square table"):
        solve(wins)


@pytest.mark.parametrize("limit", [-1, np.nan])
def test_a_bad_time_limit_is_refused(limit):
    with pytest.raises(InputError, match="time limit"):
        solve([[0, 1], [0, 0]], time_limit=limit)
