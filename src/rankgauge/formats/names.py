"""What the text of a cell may stand for, other than an item of just that name."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from rankgauge.core.errors import InputError

OVERVOTE, UNDERVOTE = "overvote", "undervote"
#: What programs write for a blank. The data decide whether it is one.
MISSING = frozenset({"na", "n/a", "#n/a", "<na>", "nan", "null", "\\n", "-", "--", "\u2014", "."})
#: What short lists are filled up with, though it is more often a name.
PADDING = frozenset({"0", "-1", "-99", "none"})

_MARK = re.compile(
    r"[\W_]*(?:(over[ _-]?vot(?:e|ed|es))|under[ _-]?vot(?:e|ed|es)|skipped|\(blank\)"
    r"|no (?:selection|choice|vote|ranking|preference|answer|response)|(?:not |un)ranked)[\W_]*"
)


def folded(name: str) -> str:
    """Equal for names that differ only in case or spacing."""
    text = name if name.isascii() else unicodedata.normalize("NFC", name)
    return " ".join(text.casefold().split())


@lru_cache(2**12)
def mark(name: str) -> str | None:
    """The ballot mark that this text is, if any."""
    found = _MARK.fullmatch(name.lower())
    return found and (OVERVOTE if found[1] else UNDERVOTE)


def are_plain(names: list[str]) -> bool:
    """Whether reading these names from a typed table would leave every one as it is."""
    keys = set(map(folded, names))
    return (
        len(keys) == len(names)
        and keys.isdisjoint(MISSING)
        and not any(name != name.strip() or mark(name) for name in names)
    )


def written_names(items: Sequence[object]) -> list[str]:
    """The items as text, where that keeps them apart."""
    names = list(map(str, items))
    if len(set(names)) < len(names) or not all(map(str.strip, names)):
        problem = "an item would be lost, since its name is blank or, as text, that of another"
        raise InputError(problem, "Rename it.")
    return names
