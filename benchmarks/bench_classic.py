"""Schulze, ranked pairs and robust rank aggregation. Each side starts from plain lists."""

import numpy as np
from harness import PUBLIC_DATA, Row, race, time_call


def ballots(items, count, noise):
    rng = np.random.default_rng(0)
    return np.argsort(np.arange(items) + rng.normal(0, noise * items, (count, items))).tolist()


def ours(method, *shape):
    import rankgauge as rg

    lists = ballots(*shape)
    return lambda: rg.aggregate(rg.Rankings.from_lists(lists), method).ranking[0].item


def ours_on_file(method, name):
    import rankgauge as rg

    return lambda: rg.aggregate(PUBLIC_DATA / name, method).ranking[0].item


def pref_voting_schulze(*shape):
    from pref_voting.margin_based_methods import beat_path
    from pref_voting.profiles import Profile

    lists = ballots(*shape)
    beat_path(Profile([[0, 1, 2], [1, 0, 2], [0, 2, 1]]))
    return lambda: int(beat_path(Profile(lists))[0])


def votekit_ranked_pairs(*shape):
    from votekit import RankBallot, RankProfile
    from votekit.elections import RankedPairs

    def elect(lists):
        cast = [RankBallot(ranking=[{f"c{item}"} for item in row]) for row in lists]
        (winner,) = RankedPairs(RankProfile(ballots=cast)).get_elected()[0]
        return int(winner[1:])

    lists = ballots(*shape)
    elect([[0, 1, 2], [1, 0, 2], [0, 2, 1]])
    return lambda: elect(lists)


def robustrankaggregpy(*shape):
    from robustrankaggregpy.aggregate_ranks import aggregate_ranks

    lists = ballots(*shape)
    return lambda: int(aggregate_ranks(lists).index[0])


def rows():
    election, genes = (200, 1001, 1.0), (20_000, 20, 0.3)
    for job, method, shape, name, peer, times in [
        (
            "Schulze, 200 items, 1,001 ballots",
            "schulze",
            election,
            "pref_voting",
            pref_voting_schulze,
            50,
        ),
        ("Ranked pairs, the same", "ranked-pairs", election, "votekit", votekit_ranked_pairs, 20),
        ("RRA, 20 lists of 20,000", "rra", genes, "robustrankaggregpy", robustrankaggregpy, 10),
    ]:
        mine, theirs = (
            time_call(ours, method, *shape),
            time_call(peer, *shape, repeat=1, warm=False),
        )
        if mine.value != theirs.value:
            raise RuntimeError(f"{job}: the winner is {mine.value}, but {name} has {theirs.value}")
        yield race(job, mine, name, theirs, times)
    for method in ("copeland", "schulze", "ranked-pairs", "instant-runoff", "rra"):
        timing = time_call(ours_on_file, method, "preflib/00041-00000001.soi", repeat=1, warm=False)
        yield Row(f"{method}, board games (5,904 items), from the file", timing, "", "", None)
