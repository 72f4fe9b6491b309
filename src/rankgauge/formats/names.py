"""What the text of a cell may stand for, other than an item of just that name."""

import re
import unicodedata
from collections.abc import Sequence

from rankgauge.core.errors import InputError

OVERVOTE, UNDERVOTE = "overvote", "undervote"
#: What programs write for a blank. The data decide whether it is one.
MISSING = frozenset(
    re.findall(
        r"\S+",
        "NA N/A n/a #N/A <NA> NaN nan NULL null \\N - -- \u2013 \u2014 . "
        "#DIV/0! #VALUE! #NUM! #REF!",
    )
)
#: What short lists are filled up with, though it is more often a name.
PADDING = frozenset(
    spelling
    for text in re.split(
        r", ",
        "0, -1, -9, -99, none, (none), blank, empty, abstain, exhausted, under, skip, select, "
        "no opinion, keine, keine angabe, aucun, ninguno, ninguna",
    )
    for spelling in (text, text.capitalize(), text.title(), text.upper())
)

_MARK = re.compile(
    r"[\W_]*(?:(over[ _-]?vot(?:e|ed|es))|under[ _-]?vot(?:e|ed|es)|skipped|\(blank\)"
    r"|(?:please |[-\u2013\u2014(\[]+ ?)(?:select|choose)(?: one)?|(?:select|choose) one"
    r"|no (?:(?:further|second|third|fourth|fifth|\d+(?:nd|rd|th)) )?"
    r"(?:selection|choice|vote|ranking|preference|answer|response)|(?:not |un)ranked)[\W_]*"
)
_WORD = re.compile(r"\d+|[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def trimmed(text: str) -> str:
    """Without outer spaces, and with one form for what looks the same."""
    plain = text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")
    return plain.strip()


def folded(name: str) -> str:
    """Equal for names that differ only in case or spacing."""
    return " ".join(trimmed(name).casefold().split())


def mark(name: str) -> str | None:
    """The ballot mark that this text is, if any."""
    found = _MARK.fullmatch(name.lower())
    return found and (OVERVOTE if found[1] else UNDERVOTE)


def are_plain(names: list[str]) -> bool:
    """Whether reading these names from a typed table would leave every one as it is."""
    keys = set(map(folded, names))
    return (
        len(keys) == len(names)
        and MISSING.isdisjoint(names)
        and not any(name != trimmed(name) or "\n" in name or mark(name) for name in names)
    )


def written_names(items: Sequence[object]) -> list[str]:
    """The items as text, where that keeps them apart."""
    names = list(map(str, items))
    if len(set(names)) < len(names) or not all(map(str.strip, names)):
        problem = "an item would be lost, since its name is blank or, as text, that of another"
        raise InputError(problem, "Rename it.")
    return names


def words(name: str) -> list[str]:
    """The words and numbers of a header, in lower case: `HomeTeam_2` has three."""
    return _WORD.findall(_HUMP.sub(" ", name[:1000]).casefold())


def quoted(text: str, longest: int = 60) -> str:
    """Text from a file, fit for a message."""
    return repr(text if len(text) <= longest else text[: longest - 3] + "...")


def listed(texts: Sequence[str], most: int = 8) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())
