"""Streaming, and a local Dask cluster. The inputs take about 8 GB of the temporary folder."""

import numpy as np
from harness import RANKGAUGE, Row, cached, time_call, time_command

MILLION = 1_000_000


def simulated(name, rankings, **options):
    def make(path):
        import rankgauge as rg

        rg.simulate("plackett-luce", items=50, length=10, rankings=rankings, output=path, **options)

    return cached(name, make)


def places_csv(millions):
    """The same rankings with a column per place. `simulate` writes CSV in long form."""

    def make(path):
        import polars as pl

        rows = pl.scan_parquet(simulated("100M.parquet", 100 * MILLION)).head(millions * MILLION)
        rows.select(pl.selectors.matches(r"^rank\d+$")).sink_csv(path)

    return cached(f"{millions}M-places.csv", make)


def write_battles(path, battles=10 * MILLION, items=200_000):
    import polars as pl

    rng = np.random.default_rng(0)
    skill, popularity = rng.normal(size=items), rng.lognormal(size=items)
    first, second = rng.choice(items, (2, battles), p=popularity / popularity.sum())
    won = skill[first] - skill[second] > rng.logistic(size=battles)
    names = "model-" + pl.Series(np.arange(items)).cast(pl.String)
    winner = pl.Series(["model_b", "model_a"]).gather(won.astype(int))
    pl.DataFrame({"model_a": names[first], "model_b": names[second], "winner": winner}).write_csv(
        path
    )


def on_a_cluster(path, workers):
    import os

    from distributed import Client, LocalCluster

    import rankgauge as rg

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    os.environ["POLARS_MAX_THREADS"] = "1"
    client = Client(LocalCluster(n_workers=workers, processes=True, **options))
    # Each worker gets one core, as it would on a machine of its own.
    for core, worker in zip(os.sched_getaffinity(0), client.nthreads(), strict=False):
        client.run(os.sched_setaffinity, 0, {core}, workers=[worker])
    return lambda: rg.quality(path, scheduler=client).rankings


def sizes():
    """What a cluster keeps of each ranking, and what it sends for each chunk."""
    import pickle

    import rankgauge as rg
    from rankgauge.core.spool import Packed

    data = rg.simulate("mallows", items=50, rankings=100_000, length=10).rankings
    kept, sent = (len(pickle.dumps(part)) for part in (Packed.of(data.rows), data.pairs.listed))
    return f"{kept / len(data):.0f} bytes; {sent / 1000:.0f} kB"


def once(*args):
    return time_command([*RANKGAUGE, *args], repeat=1, warm=False)


def within(job, timing, seconds, gigabytes):
    met = timing.seconds < seconds and timing.megabytes < 1024 * gigabytes
    return Row(job, timing, "", f"{seconds:.3g} s, {gigabytes} GB", met)


def rows():
    once("report", places_csv(2))  # Fills numba's cache.
    parquet = simulated("100M.parquet", 100 * MILLION)
    yield within(
        "`quality`, 100M rankings of 10 out of 50, Parquet", once("quality", parquet), 60, 1
    )
    for layout, make in (
        ("a column per place", places_csv),
        ("long form", lambda millions: simulated(f"{millions}M-long.csv", millions * MILLION)),
    ):
        small, large = once("quality", make(2)), once("quality", make(20))
        job = f"`quality`, 20M such rankings, one CSV, {layout} (2M: {small})"
        yield within(job, large, 11 * small.seconds, 1)
        yield within("`report` on the same", once("report", make(20)), 180, 2)
    battles = once("report", cached("battles.csv", write_battles))
    yield within("`report`, 10M battles among 200,000 items", battles, 120, 4)
    one, two = (time_call(on_a_cluster, places_csv(20), n).seconds for n in (1, 2))
    job = "`quality` on 20M, two Dask workers against one"
    yield Row(
        job, f"{two:.3g} s", f"one worker: {one:.3g} s ({one / two:.2f}x)", "1.7x", one / two >= 1.7
    )
    yield Row("one such ranking, encoded; one chunk's pair counts", sizes(), "", "", None)
