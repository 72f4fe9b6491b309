"""The whole report in two sentences: who leads and how surely, and whether the data is enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankgauge.certainty.outlook import Outlook
from rankgauge.core.result import Result
from rankgauge.core.source import Item
from rankgauge.methods.consensus import Consensus
from rankgauge.reporting.contrasts import main_component
from rankgauge.reporting.findings import Finding
from rankgauge.reporting.text import name, names, percent

#: Without a target, this expected tau is enough: 19 pairs in 20 are the right way round.
ENOUGH_TAU = 0.9
#: A leader with a lower chance than this, and company in its tier, is too close to call.
CLEAR_CHANCE = 0.85
_GRADES = ((ENOUGH_TAU, "reliable"), (0.75, "fairly reliable"), (0.5, "rough"), (-1, "unreliable"))
_ODDS = ((0.99, "almost certainly"), (0.9, "very likely"), (0.6, "probably"), (0, "possibly"))
#: Findings that qualify the lead. The chances cannot see them, so the verdict must say them.
_DOUBTS = {
    "reading_matters": "the lead depends on what a left-out item means",
    "leader_loses_head_to_head": "it loses a head-to-head",
    "camps": "the rankers are split",
}


@dataclass(frozen=True)
class Verdict(Result):
    lead: str
    evidence: str
    #: Those ranked first in component 1, up to ten.
    leaders: tuple[Item, ...] = ()
    #: The chance that the first of them is truly the best.
    chance_first: float | None = None
    too_close_to_call: bool = False
    expected_tau: float | None = None
    more_data_needed: bool = True

    @property
    def text(self) -> str:
        return f"{self.lead} {self.evidence}"


def verdict(
    consensus: Consensus,
    model: Consensus,
    outlook: Outlook,
    findings: Sequence[Finding],
    target_tau: float | None,
) -> Verdict:
    """`model` says how sure things are. It is the consensus, unless another method was chosen."""
    main, ranking = main_component(consensus), consensus.ranking
    if not len(main):
        return Verdict(
            "Nothing leads, because no two items were compared.",
            "Rankings of at least two items each are needed.",
        )
    first, columns = main[ranking.ranks[main] == 1], model.ranking.scores.columns
    chances, tau = columns["chance_first"], model.details["expected_tau"]
    chance, leaders = float(chances[first[0]]), [ranking.items[item] for item in first[:10]]
    rivals = main[1:][columns["tier"][main[1:]] == 1]
    close = len(first) > 1 or bool(len(rivals) and chance < CLEAR_CHANCE)
    by = "" if model is consensus else f" by {consensus.method}"
    if len(first) > 1:
        lead = f"{names(leaders, 3, len(first))} share the lead{by}"
    elif close:
        rival = rivals[chances[rivals].argmax()]
        odds = f"{percent(chance)} and {percent(chances[rival])} chance of being the best"
        lead = f"{name(leaders[0])} leads{by}, but " + (
            f"first place is too close to call with {name(ranking.items[rival])} ({odds})"
            if columns["tier"][first[0]] == 1
            else f"{name(ranking.items[rival])} is more likely to be better ({odds})"
        )
    else:
        likely = next(word for least, word in _ODDS if chance >= least)
        odds = ">99%" if chance > 0.99 else percent(chance)
        lead = f"{name(leaders[0])} leads{by} and is {likely} the best ({odds} chance)"
        lead += _doubt(findings)
    if (groups := int(ranking.components.max())) > 1:
        lead = f"There is no single ranking, as {groups:,} groups never met; in group 1, {lead}"
    gaps = bool(np.any(ranking.components != 1))
    evidence, needed = _evidence(tau, outlook, target_tau, close, gaps)
    subject = "The order" if model is consensus else "The default method's order"
    subject += " of that group" if groups > 1 else ""
    return Verdict(f"{lead}.", f"{subject} {evidence}.", tuple(leaders), chance, close, tau, needed)


def _doubt(findings: Sequence[Finding]) -> str:
    for finding in findings:
        if finding.code in _DOUBTS and (
            finding.code != "reading_matters" or finding.level == "problem"
        ):
            return f", although {_DOUBTS[finding.code]}"
    return ""


def _evidence(
    tau: float, outlook: Outlook, target_tau: float | None, close: bool, gaps: bool
) -> tuple[str, bool]:
    grade = next(word for least, word in _GRADES if tau >= least)
    right = ">99%" if tau >= 0.99 else f"about {percent((1 + tau) / 2)}"
    figure = "above 0.99" if tau >= 0.995 else f"{tau:z.2f}"
    told = f"is {grade}, with {right} of pairs the right way round (expected tau {figure})"
    if gaps:
        return f"{told}, but more data is needed to place the other items", True
    if target_tau is not None and outlook.planned_needed != 0:
        return f"{told}, and more data is needed for the target of {target_tau:g}", True
    if target_tau is None and tau < ENOUGH_TAU:
        return f"{told}, so more data is needed to trust it in detail", True
    if close:
        return f"{told}, so more data is needed only to settle first place", True
    return f"{told}, and no more data is needed", False
