"""From text to terms.

Text is first cut, as bytes, at every ASCII character that is no letter or digit. The costly steps
(Unicode, stop words, stemming) then run once for each distinct word, not for each occurrence.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, compress
from typing import Self

import numpy as np
import Stemmer

from rankgauge.core.arrays import Ints, offsets_of
from rankgauge.core.errors import unknown_name
from rankgauge.retrieval.search.stopwords import STOP_WORDS

#: For `bytes.translate`: ASCII letters to lower case, and other ASCII but digits to a space.
WORD_BYTES = bytes(b if b > 127 or chr(b).isalnum() else 32 for b in range(256)).lower()
NO_LANGUAGE = "none"


@cache
def _unspaced() -> re.Pattern[str]:
    """Thai, Lao, Burmese, Khmer, kana, Han and Hangul, where spaces do not mark off the words."""
    return re.compile(
        "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
        "\U00020000-\U000323af]+)"
    )


class _WordCharacters(dict[int, str]):
    """For `str.translate`: keeps letters, marks and numbers, and drops what is invisible."""

    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(chr(code))
        invisible = (kind == "Cf" and code != 0x200B) or 0xFE00 <= code <= 0xFE0F
        self[code] = kept = "" if invisible else chr(code) if kind[0] in "LMN" else " "
        return kept


_WORD_CHARACTERS = _WordCharacters()


def _tokens(word: str) -> list[str]:
    # Symbols go first, or normalising would glue the letters of a trademark sign to the name.
    folded = unicodedata.normalize("NFKC", word.translate(_WORD_CHARACTERS)).casefold()
    pieces = _unspaced().split(folded.replace("i\u0307", "i").translate(_WORD_CHARACTERS))
    tokens = " ".join(pieces[::2]).split()
    for run in pieces[1::2]:
        tokens += [*run, *map(str.__add__, run, run[1:])]
    return tokens


@dataclass(frozen=True)
class Analyser:
    """The settings that documents and their queries must share."""

    language: str
    stop_words: frozenset[str]
    stem: bool

    @classmethod
    def of(
        cls,
        language: str | None = None,
        stop_words: Iterable[str] | None = None,
        stem: bool | None = None,
    ) -> Self:
        """What is not given is English, with its stop words, stemmed."""
        language = (language or "english").lower()
        if language not in (languages := [*Stemmer.algorithms(), NO_LANGUAGE]):
            raise unknown_name("language", language, languages)
        listed = STOP_WORDS.get(language, "") if stop_words is None else " ".join(stop_words)
        stopped = cls(language, frozenset(), stem=False).terms(listed)
        return cls(language, frozenset(stopped), stem is not False and language != NO_LANGUAGE)

    def encode(self, text: str) -> bytes:
        """The bytes to cut into words."""
        if self.language == "turkish":
            text = text.replace("I\u0307", "i").replace("I", "\u0131")
        return text.encode(errors="replace")

    def words(self, text: str) -> list[bytes]:
        return self.encode(text).translate(WORD_BYTES).split()

    def analyse(self, words: Sequence[bytes]) -> tuple[Ints, list[str]]:
        """The terms of these words end to end, and before them the offset of each word's."""
        joined = b" ".join(words).decode()
        tokens, sizes = joined.split(" ") if words else [], np.ones(len(words), np.int64)
        if not joined.isascii():
            parts = [[word] if word.isascii() else _tokens(word) for word in tokens]
            tokens, sizes = list(chain.from_iterable(parts)), np.fromiter(map(len, parts), np.int64)
        kept = ~np.fromiter(map(self.stop_words.__contains__, tokens), np.bool_, len(tokens))
        tokens = list(compress(tokens, kept.tolist()))
        if self.stem:
            tokens = Stemmer.Stemmer(self.language, 0).stemWords(tokens)
        return offsets_of(kept)[offsets_of(sizes)], tokens

    def terms(self, text: str) -> list[str]:
        return self.analyse(self.words(text))[1]


class Numbering(dict[bytes, int]):
    """Gives each word the next number when it is first asked for."""

    def __missing__(self, word: bytes) -> int:
        self[word] = number = len(self)
        return number

    def number(self, texts: Iterable[bytes]) -> tuple[Ints, Ints]:
        """The offset of each text, and the numbers of their words end to end."""
        rows = [text.translate(WORD_BYTES).split() for text in texts]
        offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
        numbers = map(self.__getitem__, chain.from_iterable(rows))
        return offsets, np.fromiter(numbers, np.int32, offsets[-1])
