"""Each layout at a million rows against polars' bare read, and ten times the rows."""

import numpy as np
import polars as pl
from harness import Row, cached, time_call

import rankgauge as rg

ROWS = 1_000_000
NAMES = pl.Series([f"Candidate {number}" for number in range(20)])


def _orders(rows, items=20):
    """Noisy orders of the items, as a row of indices for each ranker."""
    noise = np.random.default_rng(0).gumbel(size=(rows, items)).astype(np.float32)
    return np.argsort(0.1 * np.arange(items, dtype=np.float32) - noise, axis=1)


def places(rows):
    top, lengths = _orders(rows)[:, :6], np.random.default_rng(1).integers(2, 7, rows)
    names = NAMES.extend_constant(None, 1)
    columns = {
        f"Rank {p + 1}": names.gather(np.where(lengths > p, top[:, p], 20)) for p in range(6)
    }
    return pl.DataFrame({"id": np.arange(rows), **columns})


def items(rows):
    ranks = _orders(rows, 8).argsort(axis=1) + 1
    columns = {f"Best [{NAMES[item]}]": ranks[:, item] for item in range(8)}
    return pl.DataFrame({"id": np.arange(rows), **columns})


def lists(rows):
    joined = pl.concat_str(pl.exclude("id"), separator=";", ignore_nulls=True)
    return places(rows).select("id", ranking=joined)


def lines(rows):
    return places(rows).drop("id")


def long(rows):
    rankers = rows // 5
    ranks = np.tile(np.arange(1, 6), rankers)
    chosen = NAMES.gather(_orders(rankers)[:, :5].ravel())
    return pl.DataFrame({"ranker": np.arange(rows) // 5, "item": chosen, "rank": ranks})


def pairs(rows):
    sides = _orders(rows)[:, :2]
    winner = pl.Series(["model_a", "model_b", "tie"]).gather(sides.sum(axis=1) % 3)
    first, second = (NAMES.gather(side) for side in sides.T)
    return pl.DataFrame({"model_a": first, "model_b": second, "winner": winner})


def sources(rows):
    genes, rng = "gene" + pl.Series(np.arange(rows)).cast(pl.String), np.random.default_rng(0)
    orders = (np.argsort(np.arange(rows) * rng.uniform(1, 2, rows)) for _ in range(5))
    return pl.DataFrame({f"study {n}": genes.gather(order) for n, order in enumerate(orders)})


def scores(rows):
    tasks = np.random.default_rng(0).random((5, rows)).round(6)
    models = "model" + pl.Series(np.arange(rows)).cast(pl.String)
    return pl.DataFrame({"model": models, **{f"task {n}": task for n, task in enumerate(tasks)}})


def blt(rows):
    orders = pl.DataFrame(_orders(rows)[:, :6] + 1, orient="row")
    return orders.select(pl.lit(1).alias("count"), pl.all(), pl.lit(0).alias("end"))


LAYOUTS = {
    "a column per place": places,
    "a column per item": items,
    "a list in a cell": lists,
    "a list on each line": lines,
    "long form": long,
    "pairs": pairs,
    "a column per source": sources,
    "a score table": scores,
    "BLT": blt,
}


def file_of(make, rows):
    def write(path):
        if make is blt:
            ballots = blt(rows).write_csv(separator=" ", include_header=False)
            path.write_text("\n".join(["20 1", f"{ballots}0", *NAMES, "Title"]))
        else:
            make(rows).write_csv(path, include_header=make is not lines)

    return cached(f"formats-{make.__name__}-{rows}.{'blt' if make is blt else 'csv'}", write)


def ours(path):
    options = {"layout": "scores"} if "scores" in path else {}
    return lambda: rg.read(path, **options).account.rows


def bare(path):
    ballots = {"separator": " ", "skip_lines": 1, "ignore_errors": True}
    return lambda: len(pl.read_csv(path, **(ballots if path.endswith(".blt") else {})))


def rows():
    for title, make in LAYOUTS.items():
        path = file_of(make, ROWS)
        own, peer = time_call(ours, path), time_call(bare, path)
        tenth = time_call(ours, file_of(make, ROWS // 10))
        assert (own.value, tenth.value) == (ROWS, ROWS // 10)
        ratio, growth = own.seconds / peer.seconds, own.seconds / tenth.seconds
        against = f"polars' bare read: {peer} (ours takes {ratio:.1f}x)"
        yield Row(f"read 1M rows, {title}", own, against, "at most 3x its time", ratio <= 3)
        job = f"10x the rows, {title}"
        yield Row(job, f"{growth:.1f}x the time", f"100,000 rows: {tenth}", "11x", growth <= 11)
