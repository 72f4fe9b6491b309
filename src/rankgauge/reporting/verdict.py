"""The whole report in two sentences: who leads and how surely, and whether the data is enough."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rankgauge.certainty.outlook import Outlook
from rankgauge.core.result import Result
from rankgauge.core.source import Item
from rankgauge.methods.consensus import Consensus
from rankgauge.reporting.findings import Finding
from rankgauge.reporting.text import chance, name, names, percent

#: Without a target, this expected tau is enough: 19 pairs in 20 are the right way round.
ENOUGH_TAU = 0.9
#: A leader with a lower chance than this, and company in its tier, is too close to call.
CLEAR_CHANCE = 0.85
_MOST_NAMED = 10
_GRADES = ((ENOUGH_TAU, "reliable"), (0.75, "fairly reliable"), (0.5, "rough"), (-1, "unreliable"))
_ODDS = ((0.99, "almost certainly"), (0.9, "very likely"), (0.6, "probably"), (0, "possibly"))
#: Findings that qualify the lead. The chances cannot see them, so the verdict must say them.
_DOUBTS = {
    ("reading_matters", "problem"): "that depends on what a left-out item means",
    ("leader_loses_head_to_head", "warning"): "it loses a head-to-head",
    ("camps", "warning"): "the rankers split into camps",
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


class _Race:
    """The contest for first place in one component."""

    def __init__(self, consensus: Consensus, model: Consensus, component: int) -> None:
        ranking, columns = consensus.ranking, model.ranking.scores.columns
        members = ranking.order[ranking.components[ranking.order] == component]
        chances, tiers = columns["chance_first"][members], columns["tier"][members]
        self.sharing = int(np.count_nonzero(ranking.ranks[members] == 1))
        self.leaders = tuple(ranking.items[i] for i in members[: min(self.sharing, _MOST_NAMED)])
        self.chance, self.in_first_tier = float(chances[0]), tiers[0] == 1
        rival = 1 + int((chances + (tiers == 1))[1:].argmax())
        self.rival, self.rival_chance = ranking.items[members[rival]], float(chances[rival])
        self.open = self.sharing > 1 or bool(tiers[rival] == 1 and self.chance < CLEAR_CHANCE)

    def in_full(self, by: str) -> str:
        if self.sharing > 1:
            return f"{names(self.leaders, 3, self.sharing)} share the lead{by}"
        leads, rival = f"{name(self.leaders[0])} leads{by}", name(self.rival)
        if not self.open:
            likely = next(word for least, word in _ODDS if self.chance >= least)
            return f"{leads} and is {likely} the best ({chance(self.chance)} chance)"
        odds = f"{chance(self.chance)} and {chance(self.rival_chance)} chance of being the best"
        if self.in_first_tier:
            return f"{leads}, but first place is too close to call with {rival} ({odds})"
        return f"{leads}, but the statistical model favours {rival} ({odds})"

    def in_brief(self, group: int) -> str:
        if self.sharing > 1:
            return f"{names(self.leaders, 2, self.sharing)} share the lead of group {group}"
        sure = "too close to call" if self.open else f"{chance(self.chance)} sure"
        return f"{name(self.leaders[0])} leads group {group} ({sure})"


def verdict(
    consensus: Consensus,
    model: Consensus,
    outlook: Outlook,
    findings: Sequence[Finding],
    target_tau: float | None,
) -> Verdict:
    """`model` says how sure things are. It is the consensus, unless another method was chosen."""
    components = consensus.ranking.components
    if not (groups := int(components.max(initial=0))):
        return Verdict(
            "Nothing leads, because no two items were compared.",
            "Rankings of at least two items each are needed.",
        )
    race, tau = _Race(consensus, model, 1), model.details["expected_tau"]
    subject = "The order" if model is consensus else "The statistical model's order"
    if groups == 1:
        lead = race.in_full("" if model is consensus else f" by {consensus.method}")
        lead += _doubt(findings, race.open)
    else:
        subject += " of group 1"
        lead = (
            f"There is no overall leader, as the items form {groups:,} groups that never met: "
            f"{race.in_brief(1)}, and {_Race(consensus, model, 2).in_brief(2)}"
        )
    if (components != 1).any():
        aim = "link the groups" if groups > 1 else "place the items without a rank"
        need = f"but more data is needed to {aim}"
    elif target_tau is not None and outlook.planned_needed != 0:
        need = f"and more data is needed for the target of {target_tau:g}"
    elif target_tau is None and tau < ENOUGH_TAU:
        need = "so more data is needed to trust it in detail"
    else:
        need = "and only first place needs more data" * race.open
    evidence = f"{subject} is {_accuracy(tau)}, {need or 'and no more data is needed'}"
    if any(finding.code == "bad_fit" for finding in findings):
        evidence += "; but the model fits badly, so take this as optimistic"
    return Verdict(
        f"{lead}.", f"{evidence}.", race.leaders, race.chance, race.open, tau, bool(need)
    )


def _doubt(findings: Sequence[Finding], open_race: bool) -> str:
    for finding in findings:
        doubt = _DOUBTS.get((finding.code, finding.level))
        if doubt and (finding.level == "problem" or not open_race):
            return f", {'and' if open_race else 'although'} {doubt}"
    return ""


def _accuracy(tau: float) -> str:
    grade = next(word for least, word in _GRADES if tau >= least)
    right = "over 99%" if tau >= 0.99 else f"about {percent((1 + tau) / 2)}"
    figure = "above 0.99" if tau >= 0.995 else f"{tau:z.2f}"
    return f"{grade}, with {right} of pairs the right way round (expected tau {figure})"


def of_verdict(found: Verdict) -> list[Finding]:
    """What to do about a lead that is not settled."""
    advice = "`rankgauge plan --top 1` picks the rankings that do most to settle it."
    message = "The lead could be chance: treat the items of tier 1 as level."
    return [Finding("close_lead", "note", message, advice)] * found.too_close_to_call
