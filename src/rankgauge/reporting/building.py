"""From rankings and their consensus to a report."""

from rankgauge import __version__
from rankgauge.certainty.diagnostics import diagnose
from rankgauge.certainty.groups import Grouped
from rankgauge.certainty.outlook import outlook
from rankgauge.core.errors import TooLargeError
from rankgauge.core.progress import stage
from rankgauge.core.source import Source
from rankgauge.measures.quality import measure
from rankgauge.methods.consensus import Consensus
from rankgauge.methods.majority import condorcet_outcome
from rankgauge.reporting import findings
from rankgauge.reporting.contrasts import margins, opinions
from rankgauge.reporting.coverage import coverage, even_design
from rankgauge.reporting.explanations import describe_input, explain
from rankgauge.reporting.report import Report
from rankgauge.reporting.verdict import of_verdict, verdict


def build_report(
    data: Source,
    consensus: Consensus,
    model: Consensus,
    *,
    groups: Grouped | None,
    target_tau: float | None,
    time_limit: float,
    seed: int,
    command: str,
    inputs: tuple[str, ...],
) -> Report:
    """`model` is the consensus by a statistical model: `consensus` itself, if that is one."""
    fitted, ranking = model.ranking.scores, consensus.ranking
    change = consensus.details.get("other_reading")
    read = describe_input(data, change is not None)
    with stage("Measuring and checking", 4) as advance:
        try:
            quality = measure(data, rng=seed)
        except TooLargeError:
            quality = None
        advance(1)
        covered = coverage(data, ranking.order)
        advance(1)
        diagnostics = diagnose(data, fitted, rng=seed)
        advance(1)
        majorities = condorcet_outcome(data)
    methods, left_out = opinions(data, consensus, time_limit, seed)
    with stage("Looking ahead"):
        ahead = outlook(data, fitted, target_tau=target_tau, rng=seed)
    found = findings.worst_first(
        findings.of_coverage(data, consensus),
        findings.of_reading(change),
        findings.of_model(diagnostics, model is consensus),
        findings.of_exposure(data, consensus.method, methods),
        findings.of_input(data, read),
        findings.of_majorities(data, consensus, majorities),
        [] if quality else [findings.too_many_pairs(read.items)],
    )
    judged = verdict(consensus, model, ahead, found, target_tau)
    return Report(
        input=read,
        verdict=judged,
        findings=findings.worst_first(of_verdict(judged) if model is consensus else [], found),
        consensus=consensus,
        quality=quality,
        measures=explain(quality, even_design(data)) if quality else (),
        coverage=covered,
        head_to_head=margins(data, consensus),
        condorcet=majorities,
        methods=methods,
        methods_left_out=left_out,
        outlook=ahead,
        groups=groups,
        version=__version__,
        seed=seed,
        command=command,
        inputs=inputs,
    )
