"""The paper's claims, each as a test of the study's rows."""

import math
from collections.abc import Sequence
from itertools import pairwise, takewhile

from rankgauge.reporting.text import names
from rankgauge.studies.cells import OPTIMAL, TAU_B
from rankgauge.studies.result import Claim, Row, grouped, where

#: Two means differ if they are this many standard errors apart.
CLEAR = 3
#: The degree entropy is flat while it is within this many nats of its value at the lowest alpha.
FLAT = 0.005
DUBLIN_BALLOTS = (29_988, 28_245)

#: The rows of one figure, by rising alpha.
Curve = Sequence[Row]


def mean(row: Row) -> float:
    return math.nan if row.mean is None else row.mean


def change(before: Row, after: Row) -> int:
    """1 for a clear rise, -1 for a clear fall, and otherwise 0."""
    error = math.hypot(before.standard_error or 0, after.standard_error or 0)
    gap, margin = mean(after) - mean(before), CLEAR * error + 1e-9
    return (gap > margin) - (gap < -margin)


def direction(curve: Curve) -> int:
    """The change from end to end, unless some step clearly goes the other way."""
    overall = change(curve[0], curve[-1])
    return 0 if any(change(*step) == -overall for step in pairwise(curve)) else overall


def flat_stretch(curve: Curve) -> Curve:
    return list(takewhile(lambda row: abs(mean(row) - mean(curve[0])) <= FLAT, curve))


def is_flat_then_falls(curve: Curve) -> bool:
    flat = len(flat_stretch(curve))
    return 1 < flat < len(curve) and direction(curve[flat - 1 :]) < 0


def falls_throughout(curve: Curve) -> bool:
    return all(change(*step) < 0 for step in pairwise(curve))


def _curves(rows: Sequence[Row], measure: str, *columns: str) -> list[Curve]:
    return list(grouped(where(rows, measure=measure), *columns).values())


def ends(curve: Curve, digits: int = 3) -> str:
    return f"{mean(curve[0]):.{digits}f} to {mean(curve[-1]):.{digits}f}"


def _accuracy_falls(rows: Sequence[Row]) -> Claim:
    curves = sorted(
        _curves(rows, TAU_B, "source", "method"), key=lambda c: mean(c[-1]) - mean(c[0])
    )
    falling = sum(direction(curve) < 0 for curve in curves)
    most, least = (f"{c[0].method} on {c[0].source}, {ends(c)}" for c in (curves[0], curves[-1]))
    evidence = f"{falling} of {len(curves)} curves fall. Most: {most}. Least: {least}."
    if searches := where(rows, measure=OPTIMAL):
        proved = round(sum(mean(row) * row.trials for row in searches))
        evidence += f" mvr was exact in {proved:,} of {sum(r.trials for r in searches):,} trials."
    return Claim(
        "Figure 7",
        "Tau-b to the truth falls with alpha, for all five methods and all three generators.",
        falling == len(curves),
        evidence,
    )


def _agreement_wanders(rows: Sequence[Row], source: str, measure: str, label: str) -> Claim:
    curves = _curves(rows, measure, "source")
    words = {1: "rises", 0: "has no steady direction", -1: "falls"}
    return Claim(
        source,
        f"The mean {label} between rankings has no steady direction.",
        not any(map(direction, curves)),
        " ".join(f"On {c[0].source} it {words[direction(c)]}: {ends(c)}." for c in curves),
    )


def _degree_entropy_bends(rows: Sequence[Row]) -> Claim:
    curves = _curves(rows, "degree_entropy", "source")
    return Claim(
        "Table 4",
        "The degree entropy is flat, then falls.",
        all(map(is_flat_then_falls, curves)),
        " ".join(
            f"On {c[0].source}: flat to alpha = {flat_stretch(c)[-1].alpha:g}; {ends(c)} in all."
            for c in curves
        ),
    )


def _weight_entropy_falls(rows: Sequence[Row], source: str, statement: str, side: str) -> Claim:
    curves = _curves(rows, "edge_weight_entropy", side)
    steps = [change(*step) < 0 for curve in curves for step in pairwise(curve)]
    falls = [
        f"{ends(c, 1)} "
        + (f"on {c[0].source}" if side == "source" else f"at m = {c[0].rankings:,}")
        for c in curves
    ]
    return Claim(
        source,
        statement,
        all(map(falls_throughout, curves)),
        f"{sum(steps)} of {len(steps)} steps are clear falls: {names(falls, len(falls))}.",
    )


def _flat_stretch_grows(rows: Sequence[Row]) -> Claim:
    curves = _curves(rows, "degree_entropy", "rankings")
    stretches = [flat_stretch(curve) for curve in curves]
    reach = [
        f"{flat[-1].alpha:g}{' or more' * (len(flat) == len(curve))} at m = {flat[0].rankings:,}"
        for flat, curve in zip(stretches, curves, strict=True)
    ]
    return Claim(
        "Figure 8",
        "The degree entropy's flat stretch grows with m.",
        all(len(shorter) < len(longer) for shorter, longer in pairwise(stretches)),
        f"It reaches alpha = {names(reach, len(reach))}.",
    )


def _ballots_match(rows: Sequence[Row]) -> Claim:
    source, (ballots, comparing) = "real data", DUBLIN_BALLOTS
    statement = f"Dublin West has {ballots:,} ballots, {comparing:,} without the one-item ones."
    for row in where(rows, measure="informative_rankings"):
        found = row.rankings, round(mean(row))
        evidence = f"The file has {found[0]:,} and {found[1]:,}."
        return Claim(source, statement, found == DUBLIN_BALLOTS, evidence)
    return Claim(source, statement, None, "Its file was not given.")


def tested(skew: Sequence[Row], volume: Sequence[Row], dublin: Sequence[Row]) -> tuple[Claim, ...]:
    """From the rows that vary alpha, those that also vary m, and those of the election."""
    falls = "The edge-weight entropy falls"
    return (
        _accuracy_falls(skew),
        _agreement_wanders(skew, "Table 2", "kendall_tau", "Kendall tau"),
        _agreement_wanders(skew, "Table 3", "spearman_rho", "Spearman rho"),
        _degree_entropy_bends(skew),
        _weight_entropy_falls(skew, "Table 5", f"{falls} throughout.", "source"),
        _flat_stretch_grows(volume),
        _weight_entropy_falls(volume, "Figure 9", f"{falls} at every m.", "rankings"),
        _ballots_match(dublin),
    )
