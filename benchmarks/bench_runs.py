"""Evaluating and fusing runs."""

import json
import sys

import numpy as np
from harness import RANKGAUGE, Row, cached, race, time_call, time_command

COLLECTION, DEPTH = 8_000_000, 1_000
MEASURES = {"AP": "map", "nDCG@10": "ndcg_cut_10", "P@10": "P_10", "RR": "recip_rank"}
PYTREC_EVAL = """
import json, sys, pytrec_eval
qrels, run = pytrec_eval.parse_qrel(open(sys.argv[1])), pytrec_eval.parse_run(open(sys.argv[2]))
rows = pytrec_eval.RelevanceEvaluator(qrels, sys.argv[3:]).evaluate(run).values()
print(json.dumps([sum(row[name] for row in rows) / len(rows) for name in sys.argv[3:]]))
"""


def candidates(query):
    """Each query has 3,000 documents of its own, the likelier to be returned the earlier."""
    return np.random.default_rng(query).choice(COLLECTION, 3 * DEPTH, replace=False)


def run_file(queries, system):
    def make(path):
        rng = np.random.default_rng([queries, system])
        with path.open("w") as file:
            for query in range(queries):
                scores = np.linspace(22, 20, 3 * DEPTH) + rng.normal(size=3 * DEPTH)
                best = np.argsort(-scores)[:DEPTH]
                results = zip(candidates(query)[best].tolist(), scores[best].tolist(), strict=True)
                file.writelines(
                    f"q{query} Q0 D{document} {rank} {score:.4f} system{system}\n"
                    for rank, (document, score) in enumerate(results, 1)
                )

    return cached(f"run-{queries}-{system}.trec", make)


def qrels_file(queries):
    def make(path):
        rng = np.random.default_rng(0)
        with path.open("w") as file:
            for query in range(queries):
                judged = zip(candidates(query)[:500:10], rng.integers(0, 4, 50), strict=True)
                file.writelines(f"q{query} 0 D{document} {grade}\n" for document, grade in judged)

    return cached(f"qrels-{queries}.trec", make)


def our_fusion(paths, with_quality):
    import rankgauge as rg
    from rankgauge.retrieval.trec import read_run

    runs = [read_run(path) for path in paths]

    def fuse():
        fused = rg.fuse(runs, depth=3 * DEPTH)
        if with_quality:
            fused.table()
        return float(fused.run.scores.sum())

    return fuse


def ranx_fusion(paths):
    import ranx

    runs = [ranx.Run.from_file(path, kind="trec") for path in paths]
    return lambda: ranx.fuse(runs, norm=None, method="rrf").size


def rows():
    qrels, run = qrels_file(5_000), run_file(5_000, 0)
    command = [*RANKGAUGE, "evaluate", qrels, run, "-m", ",".join(MEASURES)]
    ours = time_command(command)
    peer_command = [sys.executable, "-c", PYTREC_EVAL, qrels, run, *MEASURES.values()]
    peer = time_command(peer_command, repeat=1, warm=False)
    means = [float(figure) for figure in ours.value.splitlines()[1].split()[1:]]
    np.testing.assert_allclose(means, json.loads(peer.value), atol=6e-5)
    job = "evaluate 5,000 x 1,000, whole process"
    yield race(job, ours, "pytrec_eval", peer, 4)
    yield Row(
        f"{job}: memory",
        f"{ours.megabytes:,.0f} MB",
        f"pytrec_eval: {peer.megabytes:,.0f} MB",
        "half",
        ours.megabytes <= peer.megabytes / 2,
    )

    paths = [run_file(1_000, system) for system in range(3)]
    ours, peer = time_call(our_fusion, paths, False), time_call(ranx_fusion, paths, repeat=1)
    np.testing.assert_allclose(ours.value, 3_000 * (1 / (60 + np.arange(1, DEPTH + 1))).sum())
    yield race("RRF of three runs of 1,000 x 1,000, in memory", ours, "ranx, warm", peer, 10)
    yield Row(
        "the same, with each query's quality", time_call(our_fusion, paths, True), "", "", None
    )
