"""The generators against prefsampling and choix, and at other shapes."""

import math
import tempfile
from pathlib import Path

from harness import RANKGAUGE, Row, race, time_call, time_command

ITEMS, RANKINGS = 50, 50_000
OTHER_SHAPES = {
    "Mallows, 1M pairs out of 100,000 items": (
        "mallows", {"items": 100_000, "rankings": 1_000_000, "length": 2, "alpha": 1}
    ),
    "Mallows, 10 nearly random rankings of 100,000": (
        "mallows", {"items": 100_000, "rankings": 10, "theta": 1e-5}
    ),
    "Plackett-Luce, 500 rankings of 10,000": ("plackett-luce", {"items": 10_000, "rankings": 500}),
    "Ability, 1M rankings of 2 to 10 out of 1,000, alpha 20": (
        "ability", {"items": 1_000, "rankings": 1_000_000, "length": "2-10", "alpha": 20}
    ),
}  # fmt: skip


def ours(model, options):
    import rankgauge as rg

    return lambda: len(rg.simulate(model, **options).rankings)


def prefsampling_mallows():
    from prefsampling.ordinal import mallows

    return lambda: len(mallows(RANKINGS, ITEMS, math.exp(-0.1), seed=0))


def choix_plackett_luce():
    import choix
    import numpy as np

    log_strengths = np.arange(ITEMS) * math.log(0.9)
    return lambda: len(choix.generate_rankings(log_strengths, RANKINGS, size=ITEMS))


def rows():
    for label, model, name, peer, times in [
        ("Mallows", "mallows", "prefsampling", prefsampling_mallows, 300),
        ("Plackett-Luce", "plackett-luce", "choix", choix_plackett_luce, 100),
    ]:
        timing = time_call(ours, model, {"items": ITEMS, "rankings": RANKINGS}, repeat=5)
        theirs = time_call(peer, repeat=1, warm=False)
        yield race(f"Simulate {label}, 50,000 rankings of 50", timing, name, theirs, times)
    for label, shape in OTHER_SHAPES.items():
        yield Row(f"Simulate {label}", time_call(ours, *shape, repeat=1), "", "", None)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--items", 1000, "--rankings", 10**7, "--length", 10, "--alpha", 1]
        command = [
            *RANKGAUGE,
            "simulate",
            "plackett-luce",
            *options,
            "-o",
            Path(folder, "a.parquet"),
        ]
        timing = time_command(command, repeat=1, warm=False)
    yield Row("`simulate`, 10M rankings of 10 out of 1,000, to Parquet", timing, "", "", None)
