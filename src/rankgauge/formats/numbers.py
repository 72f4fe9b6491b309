"""Numbers and ranks as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from rankgauge.formats.names import MISSING, mark, quoted, vocabulary, words
from rankgauge.formats.ordinals import ORDINALS, PLACE_WORDS, in_english

#: The value of a cell that holds a label, such as DNF, in place of a number.
LABEL = math.inf

_ABOUT_RANKS = PLACE_WORDS | vocabulary("no number t p my most least best worst")
_ENDINGS = vocabulary("st nd rd th")
_ONLY_A_PLACE = _ABOUT_RANKS | _ENDINGS
_LONGEST_LABEL = 200
_RANK = re.compile(rf"(\d+(?:[.,]\d+)?)|\b({'|'.join(ORDINALS)})\b", re.IGNORECASE)
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_ORNAMENT = re.compile(r"(?<=[\d%])\s*(?:(?:±|\+/-)\s*[\d.,]+|\(±?[\d.,]+%?\))|[\s%$€£*†‡'\u2019]")
#: Numbers that are no rank: `1st (4 points)`, `Ret (lap 2)`, `DNF lap 2`.
_ASIDE = re.compile(
    r"(?<=\S)\s*\((?=[^()]*\d)[^()]*[^\W\d][^()]*\)|^(?:dnf|dsq|ret(?:ired)?)\b.*", re.I
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d\d\d?)*,\d{3}(\.\d+)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_DURATION = re.compile(r"\d{1,4}(:[0-5]\d){1,2}([.,]\d+)?")


def _bare(text: str) -> str:
    return _ORNAMENT.sub(
        "", text if text.isascii() else unicodedata.normalize("NFKC", text)
    ).replace("\u2212", "-")


def decimal_mark(cells: Iterable[str], usual: str | None) -> str | None:
    """The decimal mark that these cells show beyond doubt, or else the usual one."""
    clear = [_bare(c) for c in cells if len(c) < 30 and ("," in c or "." in c)]
    clear = [cell for cell in clear if not _EITHER.fullmatch(cell)]
    commas = sum(bool(_DECIMAL_COMMA.fullmatch(cell)) for cell in clear)
    points = sum("." in cell and bool(_PLAIN.fullmatch(cell)) for cell in clear)
    return "," if commas > points else "." if points else usual


def parse_number(text: str, decimal: str | None = ".") -> float:
    """NaN for a blank, LABEL for text without a digit, and ValueError for what is unclear."""
    bare = _bare(text)
    if not bare or text in MISSING:
        return math.nan
    if _EITHER.fullmatch(bare):
        if decimal is None:
            raise ValueError(f"{quoted(text)} may have a decimal mark or a thousands separator")
        return float(bare.replace(decimal, ".") if decimal in bare else re.sub("[.,]", "", bare))
    if _PLAIN.fullmatch(bare):
        return float(bare)
    if _DECIMAL_COMMA.fullmatch(bare):
        return float(bare.replace(",", "."))
    for point, pattern in _GROUPED.items():
        if pattern.fullmatch(bare):
            return float(bare.replace("," if point == "." else ".", "").replace(",", "."))
    if _DURATION.fullmatch(bare):
        parts = reversed(bare.replace(",", ".").split(":"))
        return math.fsum(float(part) * 60**power for power, part in enumerate(parts))
    if not re.search(r"\d", bare):
        return LABEL
    raise ValueError(f"{quoted(text)} is not a number")


def _without_asides(text: str) -> str:
    """`Best (1st choice)` keeps its brackets, since they speak of a place."""
    return _ASIDE.sub(lambda found: found[0] * _ONLY_A_PLACE.issuperset(_letters(found[0])), text)


def _letters(text: str) -> list[str]:
    return [word for word in words(text) if not word.isdigit()]


def parse_rank(text: str, decimal: str | None = ".") -> float:
    """The one number or ordinal in a cell. Otherwise like `parse_number`."""
    if text.isdecimal():
        return float(text)
    if not text or text in MISSING or mark(text):
        return math.nan
    if _EITHER.fullmatch(text) or _PLAIN.fullmatch(text):
        return parse_number(text, decimal)
    bare = _without_asides(in_english(text)) if len(text) <= _LONGEST_LABEL else text
    found = {
        float(number.replace(",", ".")) if number else ORDINALS.get(word.casefold(), LABEL)
        for number, word in _RANK.findall(bare)
    }
    if len(found) > 1 or re.fullmatch(r"\d+,\d*[1-46-9]\d*", text):
        raise ValueError(f"{quoted(text)} holds more than one rank")
    return found.pop() if found else LABEL


def is_only_a_rank(text: str) -> bool:
    """Whether a cell is like `2nd choice`, and too short to be the wording of an option."""
    parts = [word for word in words(in_english(text[:_LONGEST_LABEL])) if word not in _ENDINGS]
    return is_plain_rank(text) and len(parts) < 3


def is_plain_rank(text: str) -> bool:
    """Whether a cell with a number in it reads as a rank, like `2nd`, and not as a name."""
    parts = words(in_english(text[:_LONGEST_LABEL]))
    return bool(parts) and (
        parts[0].isdigit()
        or any(word in ORDINALS or word in PLACE_WORDS for word in parts)
        or all(word.isdigit() or word in _ABOUT_RANKS for word in parts)
    )
