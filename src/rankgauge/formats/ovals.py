"""The headers of cast vote records that have a column for each oval on the ballot."""

import re
from itertools import zip_longest
from typing import NamedTuple

_NUMBERED = re.compile(r"(?P<item>.*\S)\s*\((?:rank )?(?P<place>[1-9]\d?)\)", re.IGNORECASE)
_FIELDS = re.compile(
    r"Choice_[\d_]+:(?P<contest>[^:]+):(?P<place>[1-9]\d?):[^:]*:(?P<item>[^:]+)(:[^:]*)?"
)
_FEWEST = 4


class Oval(NamedTuple):
    contest: str
    item: str
    place: int


def oval_of(question: str | None, label: str) -> Oval | None:
    """From `Ash(2)`, as Dominion writes it, or from Clear Ballot's fields between colons."""
    found = _FIELDS.fullmatch(label) or _NUMBERED.fullmatch(label)
    if not found:
        return None
    contest = found.groupdict().get("contest") or question or ""
    return Oval(contest, found["item"], int(found["place"]))


def stacked_header(grid: list[list[str]]) -> tuple[int, list[str]] | None:
    """Where rows of contests, of ovals and of parties end, and the three as one header."""
    for at, (contests, ovals, last) in enumerate(zip(grid[:3], grid[1:], grid[2:], strict=False)):
        stacks = list(zip_longest(contests, ovals, last, fillvalue=""))
        numbered = [bool(contest and _NUMBERED.fullmatch(oval)) for contest, oval, _ in stacks]
        if not (contests[0] or ovals[0]) and last[0] and sum(numbered) >= _FEWEST:
            return at + 2, [f"{above} [{oval}]" if oval else own for above, oval, own in stacks]
    return None
