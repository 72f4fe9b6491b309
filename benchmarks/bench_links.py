"""PageRank and HITS."""

import numpy as np
from harness import CACHE, RANKGAUGE, Row, cached, race, time_call, time_command

PAGES, LINKS, SITE = 1_000_000, 5_000_000, 1_000


def web_like():
    """Popular pages draw most links, a tenth of the pages have none, and most stay in a site.

    Sites make a walk settle slowly, as it does on the web and not on a random graph.
    """
    rng = np.random.default_rng(0)
    sources = rng.choice(np.flatnonzero(rng.random(PAGES) < 0.9), LINKS)
    near = sources - sources % SITE + (SITE * rng.random(LINKS) ** 2).astype(int)
    far = rng.permutation(PAGES)[(PAGES * rng.random(LINKS) ** 3).astype(int)]
    names = rng.permutation(PAGES)
    return names[np.column_stack([sources, np.where(rng.random(LINKS) < 0.8, near, far)])]


def edges():
    return np.load(cached("links.npy", lambda path: np.save(path, web_like())))


def matrix():
    from scipy.sparse import csr_array

    return csr_array((np.ones(LINKS), edges().T.astype(np.int32)), shape=(PAGES, PAGES))


def keeping(name, compute):
    """The call to time. It leaves its scores behind, so that their errors can be compared."""
    return lambda: np.save(CACHE / f"scores-{name}.npy", compute())


def ours(method):
    import rankgauge as rg

    links = matrix()
    return keeping("ours", lambda: rg.links(links, method).scores.values)


def igraph(method):
    import igraph

    graph = igraph.Graph(PAGES, edges(), directed=True)
    return keeping("igraph", graph.pagerank if method == "pagerank" else graph.authority_score)


def errors(method):
    """Each contender's summed error, against plain iteration that runs until nothing changes."""
    links, exact, last = matrix(), np.full(PAGES, 1 / PAGES), 0
    scale = 1 / np.maximum(links.sum(axis=1), 1)
    while np.abs(exact - last).sum() > 2e-15:
        last = exact
        if method == "pagerank":
            exact = 0.85 * (links.T @ (exact * scale))
            exact += (1 - exact.sum()) / PAGES
        else:
            exact = links.T @ (links @ exact)
            exact /= exact.sum()
    found = (np.load(CACHE / f"scores-{name}.npy") for name in ("ours", "igraph"))
    return [np.abs(scores / scores.sum() - exact).sum() for scores in found]


def rows():
    for method in "pagerank", "hits":
        our, peer = time_call(ours, method), time_call(igraph, method, repeat=1, warm=False)
        job = f"{method}, 5M links among 1M pages"
        yield race(f"{job}, in memory", our, "igraph", peer, 3)
        mine, theirs = errors(method)
        yield Row(
            f"{job}: summed error",
            f"{mine:.0e}",
            f"igraph: {theirs:.0e}",
            "equal",
            mine <= max(theirs, 1e-13),
        )
    path = cached("links.tsv", lambda path: np.savetxt(path, edges(), "%d", "\t"))
    whole = time_command([*RANKGAUGE, "links", path], repeat=1, warm=False)
    yield Row("pagerank from that edge list, whole process", whole, "", "", None)
