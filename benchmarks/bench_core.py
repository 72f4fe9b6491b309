"""Reading PrefLib, counting pairs, the measures, Borda and compare."""

import numpy as np
from harness import SCIKIT_LR, Row, cached, race, time_call

RANKINGS, ITEMS, LENGTH = 1_000_000, 50, 10


def orders(rankings=RANKINGS, items=ITEMS, length=LENGTH):
    def make(path):
        rng = np.random.default_rng(0)
        blocks = (rng.random((rankings // 100, items)).argsort()[:, :length] for _ in range(100))
        np.save(path, np.concatenate([block.astype(np.int32) for block in blocks]))

    return np.load(cached(f"orders-{rankings}-{items}-{length}.npy", make))


def rank_matrix(missing):
    ranks = np.full((RANKINGS, ITEMS), missing)
    np.put_along_axis(ranks, orders(), np.arange(1, LENGTH + 1), axis=1)
    return ranks


def write_soi(path):
    header = ["DATA TYPE: soi", f"NUMBER ALTERNATIVES: {ITEMS}", f"NUMBER VOTERS: {RANKINGS}"]
    header += [f"ALTERNATIVE NAME {id_}: item {id_}" for id_ in range(1, ITEMS + 1)]
    layout = "1: " + ",".join(["%d"] * LENGTH)
    np.savetxt(path, orders() + 1, layout, header="\n".join(header))


def our_file_to_pairs(path):
    import rankgauge as rg

    return lambda: rg.quality(path).pair_coverage


def peer_file_to_pairs(path):
    from preflibtools.instances import OrdinalInstance
    from preflibtools.properties import pairwise_scores

    return lambda: len(pairwise_scores(OrdinalInstance(path)))


def uncounted(data):
    """The same rankings with nothing remembered from an earlier call."""
    from dataclasses import replace

    return replace(data)


def our_pairs():
    import rankgauge as rg
    from rankgauge.measures.entropy import spread

    data = rg.Rankings.from_array(orders())
    return lambda: spread(uncounted(data).pairs)


def peer_pairs():
    import ranky

    ranks = rank_matrix(np.nan).T.copy()
    return lambda: ranky.pairwise(ranks).shape


def our_borda():
    import rankgauge as rg

    data = rg.Rankings.from_array(orders())
    return lambda: rg.aggregate(uncounted(data), "borda").ranking[0].item


def peer_borda():
    from sklr._distributions.mallows import estimate_center

    ranks = rank_matrix(np.nan)
    return lambda: estimate_center(ranks, max_iter=0).shape


def our_compare(size):
    import rankgauge as rg

    first, second = (np.random.default_rng(seed).permutation(size) for seed in (0, 1))
    return lambda: rg.compare(first, second).kendall_tau_b


def peer_compare(size):
    from scipy import stats

    first, second = (np.random.default_rng(seed).permutation(size) for seed in (0, 1))

    def both():
        ranks = np.argsort(first), np.argsort(second)
        return stats.kendalltau(*ranks).statistic, stats.spearmanr(*ranks).statistic

    return both


def rows():
    soi = cached("million.soi", write_soi)
    ours = time_call(our_file_to_pairs, soi)
    peer = time_call(peer_file_to_pairs, soi, repeat=1, warm=False)
    yield race(
        ".soi of 1M lines to pair counts (ours: all of `quality`)", ours, "preflibtools", peer, 20
    )
    share = ours.megabytes / peer.megabytes
    yield Row("the same, memory", f"{share:.2f} of the peer's", "", "a third", share <= 1 / 3)
    job = "pair counts and entropies, 1M rankings of 10 out of 50"
    yield race(job, time_call(our_pairs), "ranky", time_call(peer_pairs, repeat=1, warm=False), 20)
    peer = time_call(peer_borda, python=SCIKIT_LR)
    yield race("Borda on the same", time_call(our_borda), "scikit-lr", peer, 5)
    for size in 100, 1_000_000:
        ours, peer = time_call(our_compare, size, repeat=9), time_call(peer_compare, size)
        yield race(f"`compare`, two orders of {size:,}", ours, "scipy", peer, 2)
