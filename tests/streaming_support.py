"""Inputs for streaming, and what it means that two sources are the same."""

import numpy as np
import polars as pl
import pytest
from support import column

import rankgauge as rg


def orders(rows=600, items=12, length=4, seed=0):
    """Noisy orders of random items, as names."""
    rng = np.random.default_rng(seed)
    chosen = rng.random((rows, items)).argsort(axis=1)[:, :length]
    ordered = np.take_along_axis(
        chosen, (chosen + rng.normal(0, 4, chosen.shape)).argsort(), axis=1
    )
    return [[f"item {code}" for code in row] for row in ordered]


def wide(lists):
    names = [f"rank{place + 1}" for place in range(len(lists[0]))]
    return pl.DataFrame(lists, schema=dict.fromkeys(names, pl.String), orient="row")


def long(lists):
    rows = [
        (f"r{n}", item, place + 1) for n, row in enumerate(lists) for place, item in enumerate(row)
    ]
    return pl.DataFrame(rows, schema=["ranker", "item", "rank"], orient="row")


def assert_same_answers(streamed, in_memory, methods=("borda", "auto"), **options):
    measured, expected = rg.quality(streamed, **options).to_dict(), rg.quality(in_memory).to_dict()
    for key in "exposure", "component_sizes", "unranked":
        assert measured.pop(key) == expected.pop(key)
    assert measured == pytest.approx(expected, rel=1e-12)
    for method in methods:
        result, reference = (
            rg.aggregate(streamed, method, **options),
            rg.aggregate(in_memory, method),
        )
        assert column(result, "rank") == column(reference, "rank")
        assert column(result, "score") == pytest.approx(column(reference, "score"), abs=1e-9)
