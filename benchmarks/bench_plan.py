"""Planning: what planned rankings are worth, how true the forecasts come, and the time taken."""

import numpy as np
from harness import CACHE, PUBLIC_DATA, RANKGAUGE, Row, cached, time_call, time_command

import rankgauge as rg
from rankgauge.certainty.outlook import outlook
from rankgauge.core.chunk import concatenate
from rankgauge.measures.correlation import correlate
from rankgauge.methods.registry import find_method
from rankgauge.simulation.population import Design, as_rankings

TRIALS = 180
NOISE = {
    "mallows": ("theta", [0.05, 0.1, 0.3]),
    "plackett-luce": ("ratio", [0.8, 0.9, 0.95]),
    "ability": ("beta", [0.5, 0.7, 0.8]),
}
ALPHAS = [1, 1.5, 2, 2.5]
EVEN_TIMES = [1, 1.5, 2, 3, 5]
SAME_TIMES = [1, 2, 5, 12, 30]


def setting(seed, alphas):
    """A simulation of a random size and noise."""
    rng, model = np.random.default_rng(seed), list(NOISE)[seed % 3]
    name, levels = NOISE[model]
    return rg.simulate(
        model,
        items=int(rng.choice([20, 50, 100])),
        length=int(rng.choice([2, 3, 5, 10])),
        rankings=int(50 * 100 ** rng.random()),
        alpha=alphas[seed % len(alphas)],
        rng=seed,
        **{name: rng.choice(levels)},
    )


def error_with(drawn, more):
    """1 - tau to the truth, of the default method on the start and these further rankings."""
    data = as_rankings(more.items, concatenate([drawn.rankings.rows, more.rows]))
    return 1 - correlate(find_method("auto")(data).values, -drawn.population.places).kendall_tau


def unplanned(drawn, count, alpha):
    design = Design.checked(drawn.items, max(round(count), 1), drawn.length, alpha)
    return drawn.population.sample(design, drawn.chunk_seed + 1)


def planned(drawn, count, seed):
    return drawn.rank(rg.plan(drawn.rankings, count=count, rng=seed).assignments, rng=seed + 1)


def worth(seed):
    """The errors after half as many rankings again: planned, then even, then of the same kind."""
    drawn = setting(seed, ALPHAS)
    count = len(drawn.rankings) // 2
    return [
        error_with(drawn, planned(drawn, count, seed)),
        *(error_with(drawn, unplanned(drawn, count * times, 0)) for times in EVEN_TIMES),
        *(error_with(drawn, unplanned(drawn, count * times, drawn.alpha)) for times in SAME_TIMES),
    ]


def multiples(errors):
    """How many even rankings, and how many of the same kind, match one planned ranking."""
    # Each setting counts alike, whatever the size of its errors.
    shares = errors / np.maximum(errors.mean(axis=1, keepdims=True), 1e-9)
    ours, even, same = np.split(-np.log(shares.mean(axis=0)), [1, 1 + len(EVEN_TIMES)])
    curves = (even, EVEN_TIMES), (same, SAME_TIMES)
    return [float(np.exp(np.interp(ours[0], curve, np.log(times)))) for curve, times in curves]


def misses(seed):
    """The real tau less the target, after as many rankings as were forecast to reach it."""
    drawn = setting(seed, [0, 0.5, *ALPHAS[::2]])
    scores = find_method("auto")(drawn.rankings)
    target = 1 - (1 - outlook(drawn.rankings, scores).expected_tau) * 2 / 3
    ahead, found = outlook(drawn.rankings, scores, target_tau=target), [np.nan, np.nan]
    if ahead.planned_needed and ahead.planned_needed < 20_000:
        found[0] = 1 - error_with(drawn, planned(drawn, ahead.planned_needed, seed)) - target
    if ahead.same_needed and ahead.same_needed < 200_000:
        found[1] = 1 - error_with(drawn, unplanned(drawn, ahead.same_needed, drawn.alpha)) - target
    return found


def skewed(items, rankings, length, alpha=1, **options):
    shape = {"items": items, "rankings": rankings, "length": length, "alpha": alpha}
    return rg.simulate("ability", **shape, **options)


def next_round(items, rankings, length):
    data = skewed(items, rankings, length).rankings
    return lambda: rg.plan(data.take(np.arange(rankings)), count=1000).count


def first_round(length):
    return lambda: rg.plan(items=200, count=1000, length=length).count


def looking_ahead(source, unranked=None):
    if isinstance(source, str):
        data = rg.read(PUBLIC_DATA / "preflib" / source, unranked=unranked)
    else:
        data = skewed(*source, alpha=0.5).rankings
    scores = find_method("auto")(data)
    return lambda: outlook(data, scores).planned_needed


def within(job, timing, seconds):
    return Row(job, timing, "", f"{seconds:g} s", timing.seconds <= seconds)


def accuracy_rows():
    errors = np.array([worth(seed) for seed in range(TRIALS)])
    even, same = multiples(errors)
    by_skew = [multiples(errors[start :: len(ALPHAS)]) for start in range(len(ALPHAS))]
    for column, (kind, times, target) in enumerate(
        [("even ones", even, 1.5), ("more of the same", same, 5)]
    ):
        each = ", ".join(f"{pair[column]:.1f}x" for pair in by_skew)
        job = f"What planned rankings are worth after a skewed start, in {kind}"
        yield Row(
            job, f"{times:.1f}x (alpha 1 to 2.5: {each})", "", f"{target:g}x", times >= target
        )
    gaps = np.array([misses(seed) for seed in range(TRIALS // 2)])
    for kind, gap in zip(("planned", "of the same kind"), gaps.T, strict=True):
        bias, error = np.nanmean(gap), np.nanmean(np.abs(gap))
        job = f"Real tau less the target, after the forecast number of rankings, {kind}"
        figures = f"mean {bias:+.3f}, mean size {error:.3f}"
        yield Row(job, figures, "", "mean size 0.04", bool(error <= 0.04))


def rows():
    yield from accuracy_rows()
    for length in (2, 5, 10):
        timing = time_call(next_round, 200, 2000, length)
        yield within(f"1,000 sets of {length} among 200 items, fit included", timing, 2)
    yield within("1,000 sets of 10 among 200 items, no data", time_call(first_round, 10), 2)
    file = cached("plan.csv", lambda path: rg.write(skewed(200, 2000, 5).rankings, path))
    command = [*RANKGAUGE, "plan", file, "--count", 1000, "-o", CACHE / "sheet.csv"]
    yield within("1,000 sets of 5 among 200 items, whole command", time_command(command), 2)
    timing = time_call(next_round, 20_000, 100_000, 5, repeat=1)
    yield Row("1,000 sets of 5 among 20,000 items, fit included", timing, "", "", None)
    for job, source, seconds in [
        ("Dublin West", ["00001-00000002.soi", "below"], 0.02),
        ("sushi (100 items)", ["00014-00000002.soi"], 1),
        ("board games (5,904 items)", ["00041-00000001.soi"], 3),
        ("200,000 items", [[200_000, 400_000, 5]], 3),
    ]:
        yield within(
            f"Forecast of how many more, {job}", time_call(looking_ahead, *source), seconds
        )
