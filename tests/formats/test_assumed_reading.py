"""An assumed `below` holds for top choices, and gives way where each ranker saw only some items."""

import numpy as np
import polars as pl
import pytest
from support import public

import rankgauge as rg
from rankgauge.formats.settling import contradicts_below


def table(seed, size, rankings, length, alpha=None, ratio=0.9):
    """Plackett-Luce orders: the top few, or with `alpha`, a few that were drawn for each ranker."""
    rng = np.random.default_rng(seed)
    worth = np.log(ratio) * np.arange(size) + rng.gumbel(size=(rankings, size))
    if alpha is not None:
        draw = rng.gumbel(size=worth.shape) - alpha * np.log(rng.permutation(size) + 1)
        worth[draw.argsort(axis=1).argsort(axis=1) < size - length] = -np.inf
    orders = (-worth).argsort(axis=1)[:, :length]
    return pl.DataFrame({f"rank{place + 1}": orders[:, place] + 1 for place in range(length)})


@pytest.mark.parametrize("alpha", [0, 1, 2])
@pytest.mark.parametrize("shape", [(50, 1000, 10), (30, 300, 6), (200, 3000, 5)])
def test_drawn_items_are_unseen(shape, alpha):
    for seed in range(4):
        data = rg.read(table(seed, *shape, alpha))
        assert (data.unranked, data.assumed) == ("unseen", True)
        assert "listed most often" in data.account.reading_reason


def test_evenly_drawn_items_are_unseen_however_few():
    assert {rg.read(table(seed, 6, 300, 3, 0, 0.6)).unranked for seed in range(5)} == {"unseen"}


@pytest.mark.parametrize("ratio", [1, 0.97, 0.9, 0.6])
@pytest.mark.parametrize(
    "shape", [(50, 1000, 10), (5, 20, 3), (8, 5000, 3), (30, 40, 5), (9, 500, 7)]
)
def test_top_choices_stay_below(shape, ratio):
    assert {rg.read(table(seed, *shape, ratio=ratio)).unranked for seed in range(4)} == {"below"}


@pytest.mark.parametrize(
    ("name", "contradicted"),
    [
        ("preflib/00001-00000002.soi", False),
        ("preflib/00021-00000012.toi", False),
        ("exports/edinburgh-2017.blt", False),
        ("exports/edinburgh-2022.blt", False),
        ("exports/portland-2024.csv", False),
        ("exports/minneapolis-2017.xlsx", False),
        ("preflib/00034-00000001.soi", True),
    ],
)
def test_real_data(name, contradicted):
    assert contradicts_below(rg.read(public(name)).tally) == contradicted
