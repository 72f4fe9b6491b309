"""Sources that gave the same ranking, where chance does not explain it."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.chunk import Chunk
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Source

#: Rankings without names are sources, not ballots, only where they are this few and this long.
FEW_LISTS = 100
LONG_LIST = 20
#: Equal rankings are twins where chance would give fewer equal pairs than this.
SURPRISE = 1e-3
#: People copy a form's order or a party's list, so no place is taken to be less likely than this.
LEAST_CHANCE = 0.25
_COPY_NUMBER = re.compile(r"( \(\d+\)|\.\d+|_duplicated_\d+)$")


def twin_sources(data: Source) -> tuple[tuple[str, ...], ...]:
    """Groups of sources that are probably one: equal beyond chance, or equal in name too.

    Sources without a name are called "ranking 1", "ranking 2" and so on.
    """
    tally = data.tally
    names = data.rankers if isinstance(data, Rankings) else None
    if not names and (tally.rankings > FEW_LISTS or tally.rows > FEW_LISTS):
        return ()
    rows = data.collect(lambda chunk: chunk) if not isinstance(data, Rankings) else data.rows
    prints = _fingerprints(rows)
    # Most surveys are too short for any match to be a surprise, and need no closer look.
    allowed = math.log(SURPRISE / max(math.comb(len(rows), 2), 1))
    shortest = max(allowed / math.log(LEAST_CHANCE), 0 if names else LONG_LIST)
    groups = [
        group
        for group in _equal(prints, np.flatnonzero(rows.lengths >= shortest))
        if _log_chance(rows, group) < allowed
    ]
    if not names:
        return tuple(tuple(f"ranking {row + 1}" for row in group) for group in groups)
    found = {group[0]: group for group in groups}
    covered = {row for group in groups for row in group}
    found.update((g[0], g) for g in _namesakes(names, prints) if g[0] not in covered)
    return tuple(tuple(names[row] for row in found[first]) for first in sorted(found))


def _fingerprints(rows: Chunk) -> Ints:
    """A 64-bit number for each row, whatever the order in which its tied items are stored."""
    mixed = (rows.codes.astype(np.uint64) << np.uint64(32)) + rows.places.astype(np.uint64) + 1
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        mixed *= np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    return np.add.reduceat(mixed, rows.offsets[:-1])


def _equal(prints: Ints, among: Ints) -> list[list[int]]:
    groups = defaultdict(list)
    for row, fingerprint in zip(among.tolist(), prints[among].tolist(), strict=True):
        groups[fingerprint].append(row)
    return [group for group in groups.values() if len(group) > 1]


def _namesakes(names: Sequence[str], prints: Ints) -> list[list[int]]:
    """Rows equal in name and ranking, unless it is usual here for one name to give several."""
    by_name, known = defaultdict(list), set(names)
    for row, name in enumerate(names):
        # A repeated header is read as `name (2)`, and comes from a data frame as `name.1`.
        stem = _COPY_NUMBER.sub("", name)
        if name:
            by_name[stem if stem in known else name].append(row)
    repeated = [rows for rows in by_name.values() if len(rows) > 1]
    same = [rows for rows in repeated if (prints[rows] == prints[rows[0]]).all()]
    return same if 4 * (len(repeated) - len(same)) <= len(by_name) else []


def _log_chance(rows: Chunk, group: list[int]) -> float:
    """ln of the chance that a source repeats this ranking, judged by how near the others come."""
    own = slice(*rows.offsets[group[0] : group[0] + 2])
    codes, places = rows.codes[own], rows.places[own]
    place_of = np.full(rows.size, -1)
    place_of[codes] = places
    agreeing = np.bincount(rows.codes[place_of[rows.codes] == rows.places], minlength=rows.size)
    listing = np.bincount(rows.codes, minlength=rows.size)
    # Laplace's rule of succession, on the sources outside the group.
    chances = (agreeing[codes] - len(group) + 1) / (listing[codes] - len(group) + 2)
    choices = np.count_nonzero(np.diff(places))
    return float(choices * np.log(np.maximum(chances, LEAST_CHANCE)).mean())
