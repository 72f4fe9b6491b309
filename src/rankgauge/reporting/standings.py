"""The tables that the terminal and the page both show, as text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankgauge.certainty.groups import Grouped
from rankgauge.methods.consensus import Consensus
from rankgauge.reporting.contrasts import Opinion
from rankgauge.reporting.text import amount, cell, cells, chance, counted, harmless, names, percent

_SHAPED = (
    "item",
    "rank",
    "component",
    "rank_low",
    "rank_high",
    "chance_first",
    "chance_top",
    "tier",
)


@dataclass(frozen=True)
class Standing:
    """The top of one component."""

    #: Empty where there is only one component.
    title: str
    #: The first rows of the consensus's table, by column.
    table: dict[str, list[Any]]
    #: How many more items the component has.
    hidden: int
    #: The k of `chance_top`, where the component is large enough for that to say something.
    top: int | None

    def columns(self, brief: bool) -> dict[str, list[str]]:
        """`brief` leaves out the method's own columns, other than the score."""
        table = self.table
        shown = {"Rank": list(map(str, table["rank"])), "Item": list(map(harmless, table["item"]))}
        if "tier" in table:
            shown["Tier"] = list(map(str, table["tier"]))
            shown["Likely rank"] = list(map(_range, table["rank_low"], table["rank_high"]))
            shown["Best"] = list(map(chance, table["chance_first"]))
            if self.top:
                shown[f"Top {self.top}"] = list(map(chance, table["chance_top"]))
        for key in ["score"] if brief else [key for key in table if key not in _SHAPED]:
            label = "Error" if key == "standard_error" else key.replace("_", " ").capitalize()
            if key == "p_value":
                shown[label] = [f"{value:.2g}" for value in table[key]]
            elif brief and "tier" in table:
                shown[label] = [cell(value, 2) for value in table[key]]
            else:
                shown[label] = cells(table[key])
        return shown


def _range(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"


def standings(consensus: Consensus, components: int, first: int, later: int) -> Iterator[Standing]:
    """About `first` rows of the largest component, and `later` rows of each next one."""
    ranking, top = consensus.ranking, consensus.details.get("top", 0)
    sizes, start = np.bincount(ranking.components)[1:].tolist(), 0
    for number, size in enumerate(sizes[:components], 1):
        most = first if number == 1 else later
        # It is not worth hiding a few rows behind a line that says so.
        shown = size if size <= 1.25 * most else most
        title = f"Group {number} of {len(sizes):,}: {counted(size, 'item')}" * (len(sizes) > 1)
        table = ranking.table(slice(start, start + shown))
        yield Standing(title, table, size - shown, top if 1 < top < size else None)
        start += size


def hidden_components(consensus: Consensus, components: int) -> str:
    """A sentence on the components after so many, if there are any."""
    numbers = consensus.ranking.components
    if (more := int(numbers.max(initial=0)) - components) <= 0:
        return ""
    items = counted(int(np.count_nonzero(numbers > components)), "item")
    return f"Not shown: {counted(more, 'more group')} with {items}."


def method_title(consensus: Consensus) -> str:
    model = consensus.details.get("model")
    return f"Consensus by the {model} model" if model else f"Consensus by {consensus.method}"


def method_table(opinions: Mapping[str, Opinion]) -> dict[str, list[str]]:
    """The methods that give another order: first those with another leader, then by agreement."""
    differing = sorted(
        ((key, opinion) for key, opinion in opinions.items() if not opinion.same_order),
        key=lambda pair: (pair[1].same_leader, pair[1].kendall_tau_b or 0),
    )
    moves = [opinion.move for _, opinion in differing]
    table = {
        "Method": [key + " *" * opinion.rewards_exposure for key, opinion in differing],
        "Tau": [cell(opinion.kendall_tau_b, 2) for _, opinion in differing],
        "Puts first": [
            harmless(names(opinion.leaders, 1, opinion.leader_count)) for _, opinion in differing
        ],
        "Biggest move": [harmless(move.item) if move else "" for move in moves],
        "Rank": [f"{move.rank} to {move.other_rank}" if move else "" for move in moves],
    }
    if all(opinion.same_leader for _, opinion in differing):
        del table["Puts first"]
    return table


def groups_sentence(grouped: Grouped, most: int) -> str:
    told = f'There are {counted(len(grouped.groups), "group")} by "{grouped.by}".'
    if len(grouped.groups) == 1:
        return f'All rankings have the same "{grouped.by}".'
    if grouped.kendall_tau is not None:
        told += f" Their orders have a mean tau of {grouped.kendall_tau:z.2f} (1 is alike)."
    return told + f" These are the {most} largest." * (len(grouped.groups) > most)


def group_table(grouped: Grouped, most: int) -> dict[str, list[str]]:
    groups = list(grouped.groups)
    if len(groups) > most:
        groups = sorted(groups, key=lambda group: -group.quality.rankings)[:most]
    tops = (group.consensus.ranking[:4] for group in groups)
    firsts = [[row.item for row in top if (row.rank, row.component) == (1, 1)] for top in tops]
    table = {
        "Group": [harmless(group.name) for group in groups],
        "Rankings": [amount(group.quality.rankings) for group in groups],
        "First": [
            harmless(", ".join(map(str, first[:3])) + ", ..." * (len(first) > 3)) or "-"
            for first in firsts
        ],
        "Evenness": [percent(group.quality.evenness) for group in groups],
        "Expected tau": [cell(group.consensus.details.get("expected_tau"), 2) for group in groups],
        "Tau to all": [cell(group.tau_to_overall, 2) for group in groups],
    }
    return {label: texts for label, texts in table.items() if set(texts) != {"-"}}
