"""Numbers, names and columns as text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

# Control codes, marks that reverse the direction of a line, and halves of surrogate pairs.
_HARMFUL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
NAME_WIDTH = 40


def harmless(text: object) -> str:
    """The text with whatever a terminal would obey spelt out, as in `\\x1b`."""
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def width(text: str) -> int:
    """How many columns of a terminal the text fills."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def clip(text: str, room: int) -> str:
    """Shorten in the middle, since long names often differ only at one end."""
    if width(text) <= room:
        return text
    kept = room - 3
    while True:
        tail = kept // 3
        short = f"{text[: kept - tail]}...{text[len(text) - tail :]}"
        if kept <= 1 or width(short) <= room:
            return short
        kept -= 1


def name(item: object) -> str:
    """An item's name, short enough for a sentence."""
    return clip(str(item), NAME_WIDTH)


def names(items: Sequence[object], most: int = 3, total: int | None = None) -> str:
    """`A, B, C and 4 more`. `total` says how many there are, where `items` is only the first."""
    return listed([name(item) for item in items[: most + 1]], most, total or len(items))


def listed(phrases: Sequence[str], most: int, total: int) -> str:
    shown = list(phrases[: most + (total == most + 1)])
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def amount(number: float) -> str:
    """A count, which may be a fraction."""
    if 0 < abs(number) < 1:
        return f"{number:.2g}"
    return f"{number:,.1f}".removesuffix(".0")


def counted(number: float, noun: str) -> str:
    """`1 item`, `1,200 items`."""
    return f"{amount(number)} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Never rounds to all, or to none, what is not."""
    if 0.995 <= share < 1 - 1e-9:
        return ">99%"
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def chance(share: float) -> str:
    """A sampled chance, which is never quite 0 or 1."""
    return percent(min(max(share, 0.001), 0.999))


def cell(value: Any, decimals: int | None = None) -> str:
    """Any value of a result."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        if decimals is None:
            return f"{value:z.6g}" if abs(value) < 1e5 else f"{value:.0f}"
        return f"{value:z.{decimals}f}" if decimals >= 0 else f"{value:z.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return harmless(value)


def cells(values: Sequence[Any]) -> list[str]:
    """A column, with the same decimals all the way down."""
    sizes = [abs(v) for v in values if isinstance(v, float) and math.isfinite(v) and v]
    largest = max(sizes, default=1.0)
    if all(size.is_integer() for size in sizes):
        decimals = 0
    elif largest < 0.01:
        decimals = -1
    else:
        decimals = min(4, max(1, 4 - int(math.log10(largest))))
    return [cell(value, decimals) for value in values]


def wrap(text: str, room: int, first: str = "", later: str | None = None) -> list[str]:
    """A paragraph, with `first` before its first line and `later` before the others."""
    later = " " * width(first) if later is None else later
    lines, line, empty = [], first, True
    for word in filter(None, harmless(text).split(" ")):
        if not empty and width(line) + 1 + width(word) > room:
            lines.append(line)
            line, empty = later, True
        while empty and len(word) > 1 and width(line + word[: 2 * room]) > room:
            cut = max(1, (room - width(line)) // (1 if word.isascii() else 2))
            lines.append(line + word[:cut])
            line, word = later, word[cut:]
        line, empty = line + " " * (not empty) + word, False
    return [*lines, line]


def columns(
    table: Mapping[str, Sequence[str]], left: Iterable[str] = (), room: int | None = None
) -> list[str]:
    """A header and aligned rows. To fit the room, the columns set to the left are shortened."""
    texts = {key: [harmless(key), *values] for key, values in table.items()}
    widths = {key: max(map(width, values)) for key, values in texts.items()}
    left = [key for key in left if key in texts]
    if room and left:
        widths = {key: min(size, room) for key, size in widths.items()}
        for _ in range(sum(widths.values()) + 2 * (len(widths) - 1) - room):
            widest = max(left, key=widths.__getitem__)
            widths[widest] = max(widths[widest] - 1, min(widths[widest], 8))

    def aligned(key: str) -> Iterable[str]:
        for text in texts[key]:
            text = clip(text, widths[key])
            gap = " " * (widths[key] - width(text))
            yield text + gap if key in left else gap + text

    return ["  ".join(row).rstrip() for row in zip(*map(aligned, texts), strict=True)]
