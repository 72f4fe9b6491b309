"""The selection step on real rankings: each ranker keeps some items, in the order given."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rankgauge.core import executor
from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.chunk import Chunk, concatenate
from rankgauge.core.errors import InputError
from rankgauge.core.limits import MAX_ITEMS, require_memory
from rankgauge.core.progress import tracked
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Source
from rankgauge.core.tidy import tidy
from rankgauge.simulation.parameters import Span, checked_alpha, checked_span
from rankgauge.simulation.population import CHUNK_ENTRIES, as_rankings
from rankgauge.simulation.selection import Selection, race, rows_by_length


@dataclass(frozen=True)
class Thinning:
    """Each ranker keeps `amount` items, or loses that many, but is left with at least one."""

    amount: Span
    removes: bool
    alpha: float

    @classmethod
    def checked(cls, length: Any, remove: Any, alpha: Any) -> Self:
        if (length is None) == (remove is None):
            raise InputError(
                "thinning needs either a length or a number to remove",
                "Give one of them, such as length 3 or remove 0-7.",
            )
        if remove is None:
            return cls(checked_span("length", length, 1, MAX_ITEMS), False, checked_alpha(alpha))
        return cls(checked_span("remove", remove, 0, MAX_ITEMS), True, checked_alpha(alpha))

    def kept(self, lengths: Ints, rng: np.random.Generator) -> Ints:
        amounts = self.amount.draw(len(lengths), rng)
        return np.clip(lengths - amounts if self.removes else amounts, 1, lengths)

    def most_kept(self, length: int) -> int:
        return max(1, min(length, length - self.amount.least if self.removes else self.amount.most))


def thinned(data: Source, thinning: Thinning, rng: np.random.Generator) -> Rankings:
    """A row for each ranker, read as `unseen`, since a removed item is not a worse one."""
    size, tally = len(data.items), data.tally
    width = max(tally.entries / max(tally.rows, 1), data.below * thinning.most_kept(size))
    require_memory(
        "thinning each ranker's list",
        (tally.rankings + tally.rows) * (48 + 16 * width),
        "Thin a sample of the rankers.",
    )
    rows = data.collect(lambda chunk: chunk)
    # A count of 2.5 is three rankers, who count 1, 1 and 0.5.
    firsts = offsets_of(np.ceil(rows.counts).astype(np.int64))
    owners = np.repeat(np.arange(len(rows)), np.diff(firsts))
    counts = np.minimum(rows.counts[owners] - (np.arange(len(owners)) - firsts[owners]), 1)
    selection, by_popularity = Selection(size, thinning.alpha), rng.permutation(size)
    popularity, seed = np.argsort(by_popularity), int(rng.integers(2**63))
    below, step = data.below, max(1, int(CHUNK_ENTRIES / max(width, 1)))

    def thin(start: int) -> Chunk:
        stream, some = np.random.default_rng([seed, start]), slice(start, start + step)
        full = rows.take(owners[some])
        if below:
            kept = thinning.kept(np.full(len(full), size), stream)
            entries = _among_all(full, kept, selection, by_popularity, stream)
        else:
            kept = thinning.kept(full.lengths, stream)
            entries = _among_listed(full, kept, selection, popularity, stream)
        return tidy(size, offsets_of(kept), *entries, counts[some], full.clusters)[0]

    starts = range(0, max(len(owners), 1), step)
    parts = tracked(executor.current().map(thin, starts), "Thinning", len(starts))
    result = as_rankings(data.items, concatenate(list(parts)))
    rankers = getattr(data, "rankers", None)
    return replace(
        result,
        rankers=rankers and tuple(rankers[row] for row in owners.tolist()),
        account=replace(result.account, notes=reading_notes(data)),
    )


def reading_notes(data: Source) -> tuple[str, ...]:
    """An assumed reading decides which items a ranker can keep, so the user hears of it."""
    if not data.assumed or data.tally.entries == data.tally.rows * len(data.items):
        return ()
    effect = "can be kept, tied last" if data.below else "are never kept"
    return (f"Left-out items were read as `{data.unranked}`, so they {effect}. See --unranked.",)


def _among_listed(
    full: Chunk, kept: Ints, selection: Selection, popularity: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """The codes and places of the entries that stay."""
    stays, log_weights = np.empty(len(full.codes), np.bool_), selection.log_weights
    for rows, entries in rows_by_length(full.offsets):
        drawn = race(log_weights[popularity[full.codes[entries]]], rng)
        stays[entries[:, :1] + drawn] = np.arange(entries.shape[1]) < kept[rows, None]
    return full.codes[stays], full.places[stays]


def _among_all(
    full: Chunk, kept: Ints, selection: Selection, by_popularity: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Under `below`, a ranker places every item: those that were left out stay tied last."""
    size, rows, offsets = full.size, np.arange(len(full)), offsets_of(kept)
    codes = np.empty(offsets[-1], np.int64)
    for _, entries in rows_by_length(offsets):
        codes[entries] = by_popularity[selection.draw(len(entries), entries.shape[1], rng)]
    listed = np.repeat(rows, full.lengths) * size + full.codes
    wanted, order = np.repeat(rows, kept) * size + codes, np.argsort(listed)
    found = order[np.minimum(np.searchsorted(listed[order], wanted), len(order) - 1)]
    return codes, np.where(listed[found] == wanted, full.places[found], size)
