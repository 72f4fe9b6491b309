"""Minimum violations: ranking data against igraph's integer programme, and LOLIB."""

import csv
import statistics
import time

import numpy as np
from harness import PUBLIC_DATA, Row, time_call

import rankgauge as rg
from rankgauge.methods.mvr import solve

TRIALS = 45
MODELS = ("mallows", "plackett-luce", "ability")
#: Seconds allowed for each proof, and the mean gap to the record allowed after ten, by family.
PROOFS = {"IO": 0.25, "MB": 0.25, "SGB": 10, "RandB": 30}
GAPS = {"xLOLIB": 0.05, "RandA1": 0.01}


def _tables(items, rankings, alpha, trials):
    for trial in range(trials):
        drawn = rg.simulate(
            MODELS[trial % 3], items=items, rankings=rankings, length=10, alpha=alpha, rng=trial
        )
        yield drawn.rankings.pairs.wins()


def _lolib(family):
    with (PUBLIC_DATA / "lolib" / "values.csv").open(newline="") as file:
        records = [record for record in csv.DictReader(file) if record["family"] == family]
    for record in records:
        size, *cells = map(int, (PUBLIC_DATA / "lolib" / record["instance"]).read_text().split())
        wins = np.reshape(cells, (size, size))
        np.fill_diagonal(wins, 0)
        yield wins, int(record["value"])


def _timed(function, *args, **options):
    start = time.perf_counter()
    result = function(*args, **options)
    return time.perf_counter() - start, result


def _load_kernels():
    for _ in range(6):
        solve(np.random.default_rng(0).integers(100, size=(80, 80)), time_limit=0.1)
        solve(np.random.default_rng(0).integers(2, size=(9, 9)))


def ours(*design):
    tables = list(_tables(*design))
    _load_kernels()

    def run():
        solved = [_timed(solve, wins) for wins in tables]
        return [(seconds, best.violations, best.optimal) for seconds, best in solved]

    return run


def igraph_ip(*design):
    """The peer gets its graph ready-made, with only the net margin of each pair as an arc."""
    import igraph

    def one(wins):
        graph = igraph.Graph.Weighted_Adjacency(np.maximum(wins - wins.T, 0))
        seconds, arcs = _timed(graph.feedback_arc_set, weights="weight", method="ip")
        return seconds, sum(graph.es[arcs]["weight"]) + np.minimum(wins, wins.T).sum() / 2

    tables = list(_tables(*design))
    return lambda: [one(wins) for wins in tables]


def lolib(family, time_limit):
    instances = list(_lolib(family))
    _load_kernels()

    def one(wins, record):
        seconds, best = _timed(solve, wins, time_limit=time_limit)
        return seconds, 100 * (record - int(wins.sum()) + best.violations) / record, best.optimal

    return lambda: [one(*instance) for instance in instances]


def _once(prepare, *args):
    return zip(*time_call(prepare, *args, repeat=1, warm=False).value, strict=True)


def ranking_rows():
    for alpha, times in (0, 2), (1, 20), (2, 50):
        seconds, violations, proved = _once(ours, 50, 1000, alpha, TRIALS)
        peer_seconds, peer_violations = _once(igraph_ip, 50, 1000, alpha, TRIALS)
        median, peer = statistics.median(seconds), statistics.median(peer_seconds)
        same = sum(a == b for a, b in zip(violations, peer_violations, strict=True))
        yield Row(
            f"mvr, 50 items, 1,000 rankings of 10, alpha = {alpha} (median of {TRIALS})",
            f"{median * 1e3:.2f} ms; {sum(proved)} proved, {same} with the peer's optimum",
            f"igraph: {peer * 1e3:,.1f} ms ({peer / median:,.1f}x)",
            f"{times}x",
            peer >= times * median and all(proved) and same == TRIALS,
        )
    for items, rankings in (50, 50), (100, 1000):
        runs = [tuple(_once(ours, items, rankings, alpha, TRIALS)) for alpha in (0, 1, 2)]
        medians = [statistics.median(seconds) * 1e3 for seconds, _, _ in runs]
        each = ", ".join(f"{median:.1f}" for median in medians)
        proved = sum(sum(optimal) for _, _, optimal in runs)
        yield Row(
            f"mvr, {items} items, {rankings:,} rankings of 10, alpha = 0, 1, 2 (medians)",
            f"{each} ms; {proved} of {3 * TRIALS} proved",
            "",
            "proved; 10 ms",
            max(medians) < 10 and proved == 3 * TRIALS,
        )


def proof_rows():
    for family, allowed in PROOFS.items():
        seconds, gaps, proved = _once(lolib, family, 30)
        right = sum(optimal and gap == 0 for gap, optimal in zip(gaps, proved, strict=True))
        yield Row(
            f"mvr, LOLIB {family}",
            f"{right} of {len(gaps)} proved at the known optimum; slowest {max(seconds):.3f} s",
            "",
            f"each in {allowed} s",
            right == len(gaps) and max(seconds) <= allowed,
        )


def search_rows():
    for family, allowed in GAPS.items():
        _, gaps, _ = _once(lolib, family, 10)
        each = ", ".join(f"{gap:.3f}" for gap in gaps)
        yield Row(
            f"mvr, LOLIB {family}, after 10 s",
            f"mean gap to the record {statistics.mean(gaps):.4f}% ({each})",
            "",
            f"{allowed}%",
            statistics.mean(gaps) <= allowed,
        )


def rows():
    yield from ranking_rows()
    yield from proof_rows()
    yield from search_rows()
