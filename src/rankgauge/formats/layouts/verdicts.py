"""What the label in a winner column says about two sides."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from rankgauge.core.errors import InputError
from rankgauge.formats.names import MISSING, folded, vocabulary, words

FIRST, SECOND, DRAW, NO_RESULT, UNKNOWN = range(5)

_DRAWS = vocabulary("tie tied ties tievote draw drawn both bothbad neither equal same even")
_DRAW_SIGNS = vocabulary("d t x = 0.5 0,5 1.5 ½ 1/2 1/2-1/2 ½-½ 0.5-0.5")
_FILLERS = vocabulary(
    "model response answer output player team option item side is better much slightly wins win "
    "won winner vote preferred"
)
_USUAL_SIDES = {
    FIRST: vocabulary("a 1 first left leftvote w win won"),
    SECOND: vocabulary("b 2 second right rightvote l loss lost lose"),
}
_SCORELINE = re.compile(r"(\d{1,4})\s*[-:\u2013]\s*(\d{1,4})")


def names_no_side(label: str) -> bool:
    """Whether a label such as `2-1` or `W` leaves open which side it speaks for."""
    return bool(_SCORELINE.match(label)) or folded(label) in ("w", "l", "win", "loss")


@dataclass(frozen=True)
class Verdicts:
    #: Labels that are known as they stand.
    known: Mapping[str, int] = field(default_factory=dict)
    #: Words that stand for a side. Empty where the winner is named, or the labels were given.
    sides: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def for_headers(cls, first: str, second: str) -> Self:
        """Labels that point at one of two columns: `model_a`, `left`, `H` for `home_team`."""
        sides = {word: side for side, usual in _USUAL_SIDES.items() for word in usual}
        own = [w for w in words(first) if w not in words(second)][:1]
        own += [w for w in words(second) if w not in words(first)][:1]
        if len(own) == 2:
            if own[0] == "0":
                del sides["2"]
            if own[0][0] != own[1][0]:
                sides |= {own[0][0]: FIRST, own[1][0]: SECOND}
            if own == ["r", "b"]:
                sides |= {"red": FIRST, "blue": SECOND}
            sides |= {own[0]: FIRST, own[1]: SECOND}
        return cls({folded(first): FIRST, folded(second): SECOND}, sides)

    @classmethod
    def given(cls, labels: list[str]) -> Self:
        if len(labels) < 2:
            raise InputError(
                "`--winner-labels` needs two labels or more", "Give FIRST,SECOND,DRAW."
            )
        return cls({folded(label): min(side, DRAW) for side, label in enumerate(labels)})

    def of(self, label: str) -> int:
        text = folded(label)
        if text in self.known:
            return self.known[text]
        if not text or label.strip() in MISSING or text == "*":
            return NO_RESULT
        if (told := re.fullmatch(r"([wldt]),? \d+-\d+", text)) and self.sides:
            return self.of(told[1])
        parts = words(label)
        telling = [word for word in parts if word not in _FILLERS] or parts
        number = re.fullmatch(r"(\d+)\.0|[-+.,\d]+", text)
        word = (number[1] or text) if number else telling[0] if len(telling) == 1 else None
        if word and word in self.sides:
            return self.sides[word]
        if text in _DRAW_SIGNS or (parts and parts[0] in _DRAWS):
            return DRAW
        if self.sides and (score := _SCORELINE.fullmatch(text)):
            lead = int(score[1]) - int(score[2])
            return FIRST if lead > 0 else SECOND if lead < 0 else DRAW
        return UNKNOWN
