"""What only the whole table can settle: spellings, NA, and the reading of left-out items."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeVar, cast

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import Bools, Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item, Source
from rankgauge.core.tally import Tally
from rankgauge.core.tidy import EMPTY, tidy
from rankgauge.formats.batches import Evidence
from rankgauge.formats.layouts.lists import Lists
from rankgauge.formats.layouts.places import ONLY_OVERVOTES, OVERVOTE_SKIPPED, Places
from rankgauge.formats.names import MISSING, PADDING, folded, listed, quoted
from rankgauge.formats.plan import Plan

S = TypeVar("S", bound=Source)
_MOST_CANDIDATES = 2000


@dataclass(frozen=True)
class Renaming:
    """From raw names to items."""

    items: tuple[Item, ...]
    #: For each raw code its item, or -1 for a blank. None where nothing changes.
    codes: Ints | None
    notes: tuple[str, ...]

    def of_chunk(self, chunk: Chunk) -> tuple[Chunk, Bools]:
        """The chunk over the items, and which of its rows are left."""
        codes = chunk.codes if self.codes is None else self.codes.take(chunk.codes)
        if self.codes is None or self.codes.min() >= 0:
            return replace(chunk, size=len(self.items), codes=codes), np.ones(len(chunk), np.bool_)
        rows, _, used = tidy(
            len(self.items), chunk.offsets, codes, chunk.places, chunk.counts, chunk.clusters
        )
        return replace(rows, index=chunk.index), used

    def of_account(self, account: Account, emptied: int) -> Account:
        """`emptied` is the number of rows that `of_chunk` did not leave."""
        return account + Account(-emptied, {EMPTY: emptied}, notes=self.notes)

    def of_rankings(self, data: Rankings) -> Rankings:
        if self.codes is None:
            vars(data)["account"] = self.of_account(data.account, 0)  # Keeps what was counted.
            return data
        rows, used = self.of_chunk(data.rows)
        return replace(
            data,
            items=self.items,
            rows=rows,
            rankers=data.rankers and tuple(compress(data.rankers, used)),
            account=self.of_account(data.account, len(data) - len(rows)),
        )


def _blanks(data: Source, evidence: Evidence) -> tuple[list[int], list[str]]:
    """The codes of the texts that stand for a blank, and notes on those that might have."""
    codes, notes = [], []
    for name in sorted((MISSING | (PADDING & evidence.twice)).intersection(data.items)):
        code = data.items.index(name)
        ahead, listings = data.tally.totals[code, 1], data.tally.listed[code]
        if name in PADDING:
            blank = ahead <= 0.02 * listings
        else:
            blank = name in evidence.twice or not (evidence.blanks or ahead)
        if blank:
            codes.append(code)
            notes.append(f"{quoted(name)} is read as a blank, not as an item.")
        elif name in MISSING:
            notes.append(f"{quoted(name)} is read as an item, since it is used like a name.")
    return codes, notes


def _that_meet(data: Source, family: Ints) -> set[int]:
    """The families of spellings of which some ranking has two. -1 is no family."""
    families = int(family.max()) + 1

    def meeting(chunk: Chunk) -> set[int]:
        at = np.flatnonzero((family >= 0).take(chunk.codes))
        keys = np.sort(
            np.searchsorted(chunk.offsets, at, "right") * families + family[chunk.codes[at]]
        )
        return set((keys[1:][keys[1:] == keys[:-1]] % families).tolist())

    return data.fold(meeting, set.union)


def _spellings(data: Source, blanks: list[int]) -> dict[int, int]:
    """For each name that is another spelling of a commoner one, that one's code."""
    raw = cast(tuple[str, ...], data.items)
    text = "/".join(raw)
    # Where only case can tell spellings apart, a million names need not be folded one by one.
    simple = text.isascii() and text.isprintable() and "  " not in text
    if simple and text in (text.lower(), text.upper()):
        return {}
    keys = list(map(str.lower if simple else folded, raw))
    if len(set(keys)) == len(keys):
        return {}
    uses, alike = Counter(keys), defaultdict(list)
    for code, key in enumerate(keys):
        if uses[key] > 1 and code not in blanks:
            alike[key].append(code)
    family = np.full(len(keys), -1)
    for number, codes in enumerate(alike.values()):
        family[codes] = number
    apart = _that_meet(data, family) if alike else set()
    merged = {}
    for number, codes in enumerate(alike.values()):
        if number not in apart:
            names = {code: raw[code] for code in codes}
            usual = min(
                codes,
                key=lambda c: (-data.tally.listed[c], len(names[c]), names[c].isupper(), names[c]),
            )
            merged.update({code: usual for code in codes if code != usual})
    return merged


def _several_in_one(items: tuple[Item, ...]) -> list[str]:
    """Names such as `Ash;Birch` that are made of other items' names."""
    names = set(map(str, items)) if len(items) <= _MOST_CANDIDATES else set()
    parts = {name: re.split(r"\s*[;,|=~]\s*", name) for name in names}
    return sorted(name for name, own in parts.items() if len(own) > 1 and names.issuperset(own))


def renaming(data: Source, plan: Plan, evidence: Evidence) -> Renaming:
    """Decide which raw names are blanks, and which are spellings of one item."""
    if plan.style.exact:
        return Renaming(data.items, None, ())
    blanks, notes = ([], []) if plan.layout.literal else _blanks(data, evidence)
    merged = _spellings(data, blanks)
    if plan.layout.name in (Places.name, Lists.name) and (several := _several_in_one(data.items)):
        notes.append(
            f"Read as one item each, though they may be ties or overvotes: {listed(several)}."
        )
    if not (blanks or merged):
        return Renaming(data.items, None, tuple(notes))
    if merged:
        pairs = sorted((str(data.items[b]), str(data.items[a])) for a, b in merged.items())
        shown = ", ".join(f"{quoted(other)} as {quoted(usual)}" for usual, other in pairs[:5])
        more = f", and {len(pairs) - 5:,} more" * (len(pairs) > 5)
        notes.append(f"Names that differ only in case or spacing are one item: {shown}{more}.")
    kept = np.ones(len(data.items), np.bool_)
    kept[[*blanks, *merged]] = False
    codes = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    codes[list(merged)] = codes[list(merged.values())]
    return Renaming(tuple(compress(data.items, kept)), codes, tuple(notes))


def contradicts_below(tally: Tally) -> bool:
    """Whether the lists are clearly not each ranker's top few.

    In such lists, the items that are placed highest are also listed most often: the odds of being
    listed rise at least as fast as the odds of winning within a list.
    """
    listings, won, lost = tally.listed, tally.totals[:, 1], tally.totals[:, 2]
    known = (listings >= 5) & (won + lost > 0)
    size = int(known.sum())
    if size < 4 or listings[known].mean() > 0.9 * tally.rankings:
        return False
    listings, share = listings[known], won[known] / (won + lost)[known]
    share = (share * listings + 0.5) / (listings + 1)
    placed = np.log(share / (1 - share))
    seen = np.log((listings + 0.5) / (tally.rankings - listings + 0.5))
    # A list's verdict on an item has a variance of about 2 in log odds, and up to 4 for a pair.
    noise = (4 / 3 + 8 / 3 * listings / np.maximum((won + lost)[known], listings)) / listings
    weights = 1 / (noise + placed.var() + 1e-9)
    (spread, shared), (_, exposure) = np.cov(placed, seen, aweights=weights)
    signal = spread - np.average(noise, weights=weights)
    if signal < max(0.6 * spread, 0.04):
        return False
    slope = shared / signal
    error = math.sqrt(max(exposure - shared**2 / spread, 0) * spread / (size - 2)) / signal
    correlation = shared / math.sqrt(signal * exposure) if exposure > 1e-12 else 0
    weak = correlation < math.tanh(0.87 - 2 / math.sqrt(size - 3))
    return bool(weak or slope + 2 * error < 0.7)


def _nearly_complete(data: Source) -> bool:
    """A short cut past the tally, where the rankings are at hand."""
    return isinstance(data, Rankings) and len(data.rows.codes) > 0.95 * len(data) * len(data.items)


def _check(data: Source, plan: Plan, evidence: Evidence) -> None:
    account = data.account
    if not account.rows_used:
        why = ", ".join(f"{rows:,}: {reason}" for reason, rows in account.set_aside.items())
        problem = "holds no rankings" + (f" (rows set aside, {why})" if why else "")
        raise InputError(problem, "Check that it is filled in, and that the export is whole.")
    if getattr(plan.layout, "guessed", False) and evidence.repeats > max(10, account.rows / 5):
        ranker = listed([plan.header[column] for column in plan.together])
        raise InputError(
            "the same items come again and again" + f" under one {ranker}" * bool(ranker),
            "Name the columns that together make one ranking: `--ranker-column A,B`.",
        )


def settled(data: S, plan: Plan, evidence: Evidence, file: str | None = None) -> S:
    """The renamed rankings under their reading, with the account filled in."""
    _check(data, plan, evidence)
    account, layout = data.account, plan.layout
    notes = [*plan.notes, *account.notes]
    if evidence.labels and (note := layout.about_labels(evidence.labels)):
        notes.append(note)
    if overvotes := account.repairs.get(OVERVOTE_SKIPPED, 0) + account.set_aside.get(
        ONLY_OVERVOTES, 0
    ):
        notes.append(
            f"Overvotes are skipped, and later choices move up. Rows with one: {overvotes:,}."
        )
    reading, assumed, reason = layout.reading
    if plan.reading:
        (reading, reason), assumed = plan.reading, False
    elif evidence.marks:
        reading, assumed, reason = (
            "below",
            False,
            "marks such as undervote show that these are ballots",
        )
    elif reading == "below" and not _nearly_complete(data) and contradicts_below(data.tally):
        reading = "unseen"
        reason = (
            "the items placed highest are not those listed most often, as they are in top choices"
        )
    result = data.with_reading(reading, assumed=assumed, reason=reason)
    vars(result)["account"] = replace(
        result.account,
        file=file,
        layout=layout.title,
        cluster=None if plan.cluster is None else plan.header[plan.cluster],
        notes=tuple(notes),
    )
    return result
