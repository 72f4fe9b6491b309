import subprocess
import sys

import numpy as np
import pytest
from support import column, parse, random_lists

import rankgauge as rg
from rankgauge.methods.markov import markov_chain


def by_definition(data, damping=0.85):
    """Solve each component's chain directly, from the full table of wins."""
    wins, scores = data.pairs.wins(), np.zeros(len(data.items))
    for component in range(1, data.components.max() + 1):
        members = np.flatnonzero(data.components == component)
        block, size = wins[np.ix_(members, members)], len(members)
        moves = (block < block.T) / size
        moves += np.diag(1 - moves.sum(axis=1))
        jump = np.full(size, (1 - damping) / size)
        scores[members] = np.linalg.solve(np.eye(size) - damping * moves.T, jump)
    return scores


@pytest.mark.parametrize("unranked", ["unseen", "below"])
@pytest.mark.parametrize("seed", range(15))
def test_matches_a_direct_solve(seed, unranked):
    counts = np.random.default_rng(seed).integers(1, 4, 6)
    data = rg.Rankings.from_lists(random_lists(seed, 9, 6), counts=counts, unranked=unranked)
    assert markov_chain(data).values == pytest.approx(by_definition(data), abs=1e-12)


@pytest.mark.parametrize("unranked", ["unseen", "below"])
def test_many_items_and_components(unranked):
    rng = np.random.default_rng(0)
    rows = [rng.choice(700, 2, replace=False).tolist() for _ in range(600)]
    data = rg.Rankings.from_lists(rows, items=range(700), unranked=unranked)
    assert not isinstance(data.pairs.listed.wins, np.ndarray)
    scores = markov_chain(data, damping=0.95)
    assert scores.details["converged"]
    assert scores.values == pytest.approx(by_definition(data, 0.95), abs=1e-12)


@pytest.mark.parametrize(
    ("text", "options", "ranks"),
    [
        ("A / B / C", {"unranked": "below"}, [1, 1, 1]),
        ("A=B>C", {}, [1, 1, 3]),
        ("A>B>C / B>C>A", {"counts": [3, 2]}, [1, 2, 3]),
        ("A>B / A>B / B>A", {"items": "ABC"}, [1, 2, None]),
        ("A>B / A>B / B>A", {"items": "ABC", "unranked": "below"}, [1, 2, 3]),
        ("A>B / A>B / C>D", {}, [1, 2, 1, 2]),
        ("A>B / A>B / B>A", {"counts": [0.1, 0.2, 0.3]}, [1, 1]),
        ("A / A / B", {"counts": [0.1, 0.2, 0.3], "unranked": "below"}, [1, 1]),
    ],
)
def test_known_ranks(text, options, ranks):
    found = column(rg.aggregate(parse(text, **options), "markov-chain"), "rank")
    assert [found[item] for item in sorted(found)] == ranks


def test_damping_is_checked():
    with pytest.raises(rg.InputError, match="from 0 to 1"):
        markov_chain(parse("A>B"), damping=1.5)


def test_a_small_input_loads_neither_numba_nor_scipy():
    program = (
        "import sys, rankgauge as rg;"
        "rg.aggregate(rg.Rankings.from_lists([[1, 2, 3], [2, 3]]), 'markov-chain');"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
