"""What several test files need."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rankgauge as rg

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_DATA = Path(os.environ.get("RANKGAUGE_DATA", ROOT.parent / "shared" / "data"))


def missing(reason):
    """Skip a test for want of something optional. CI has everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def public(name):
    """The path of a public data file that the project does not ship."""
    if not PUBLIC_DATA.is_dir():
        missing("needs the public data sets: set RANKGAUGE_DATA to their folder")
    return PUBLIC_DATA / name


def cli(*args, **options):
    """Run the command in a process of its own."""
    command = [sys.executable, "-m", "rankgauge", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def parse(text, **options):
    """Rankings from `A>B=C / B>A`."""
    rows = [[set(group.split("=")) for group in row.strip().split(">")] for row in text.split("/")]
    return rg.Rankings.from_lists(rows, **options)


def random_lists(seed, items=6, rankings=12, ties=0.25, shortest=1):
    """Seeded partial rankings of items named i0, i1, ..., as lists of tie groups."""
    rng = np.random.default_rng(seed)
    rows = []
    for _ in range(rankings):
        groups = []
        for item in rng.permutation(items)[: rng.integers(shortest, items + 1)]:
            if not groups or rng.random() >= ties:
                groups.append(set())
            groups[-1].add(f"i{item}")
        rows.append(groups)
    return rows


def column(result, key):
    """One column of a consensus, by item."""
    return {row["item"]: row[key] for row in result.to_dict()["ranking"]}
