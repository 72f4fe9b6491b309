"""Boolean queries: AND, OR, NOT and brackets."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from rankgauge.core.arrays import Bools
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.retrieval.search.index import Index

MAX_NESTING = 100
SHOWN_AROUND = 35

_TOKEN = re.compile(r'[()]|["“][^"“”]*["”]|[^\s()"“”]+|\S')
_OPERATORS = ("AND", "OR", "NOT")
#: Syntax that other engines have. Taken for punctuation, it would silently change the meaning.
_FOREIGN = {
    r'["“]\s*\S+\s+\S.*["”]': "phrases are not indexed: join the words by AND",
    r'["“”]': "this quotation mark has no partner",
    r"[-!~].*": "write NOT to exclude a word",
    r".*(\||&&).*|&": "write AND or OR",
    r".*\*.*": "there are no wildcards, though a word matches its other endings",
}
_FOREIGN_PATTERNS = [(re.compile(pattern, re.S), advice) for pattern, advice in _FOREIGN.items()]

#: A word, or an operator and its operands.
Expression: TypeAlias = "str | tuple[str, list[Expression]]"


def parse(text: str, query: str) -> Expression:
    """NOT binds tightest, then AND, which may be left out, then OR."""
    return _Parser(text, query).whole()


def check(queries: Mapping[str, str], file: PathLike | None) -> None:
    """Raise the first syntax error."""
    try:
        for query, text in queries.items():
            parse(text, query)
    except InputError as error:
        raise InputError(error.problem, error.cure, file) from None


class _Parser:
    def __init__(self, text: str, query: str) -> None:
        self._text, self._query = text, query
        self._tokens = [(m[0], m.start()) for m in _TOKEN.finditer(text)] + [("", len(text))]
        self._at = 0

    def whole(self) -> Expression:
        expression = self._any(0) if self._next else ""
        if self._next:
            raise self._error("this bracket closes nothing, so remove it", self._at)
        return expression

    @property
    def _next(self) -> str:
        return self._tokens[self._at][0].upper()

    def _take(self, token: str) -> bool:
        found = self._next == token
        self._at += found
        return found

    def _any(self, nesting: int) -> Expression:
        operands = [self._all(nesting)]
        while self._take("OR"):
            operands.append(self._all(nesting))
        return ("OR", operands) if len(operands) > 1 else operands[0]

    def _all(self, nesting: int) -> Expression:
        operands = [self._operand(nesting)]
        while self._take("AND") or self._next not in ("OR", ")", ""):
            operands.append(self._operand(nesting))
        return ("AND", operands) if len(operands) > 1 else operands[0]

    def _operand(self, nesting: int) -> Expression:
        negated = False
        while self._take("NOT"):
            negated = not negated
        start = self._at
        if self._take("("):
            if nesting == MAX_NESTING:
                raise self._error(f"brackets nest more than {MAX_NESTING} deep", start)
            operand = self._any(nesting + 1)
            if not self._take(")"):
                raise self._error("this bracket is never closed", start)
        elif self._next in (*_OPERATORS, ")", ""):
            raise self._error("a word or an opening bracket is needed", start)
        else:
            operand = self._tokens[start][0]
            for pattern, advice in _FOREIGN_PATTERNS:
                if pattern.fullmatch(operand):
                    raise self._error(advice, start)
            self._at += 1
        return ("NOT", [operand]) if negated else operand

    def _error(self, problem: str, token: int) -> InputError:
        position = self._tokens[token][1]
        before = self._text[:position][-SHOWN_AROUND:]
        shown = " ".join(f"{before} [HERE] {self._text[position:][:SHOWN_AROUND]}".split())
        return InputError(f"query {self._query}, character {position + 1}: {problem}", shown)


@dataclass
class Matcher:
    """Evaluates expressions, and collects the words that it had to leave out."""

    index: Index
    ignored: dict[str, None]

    def matches(self, expression: Expression) -> Bools | None:
        """For each document, whether it matches. None if there are only stop words."""
        if isinstance(expression, str):
            return self._word(expression)
        operator, operands = expression
        result = None
        for operand in operands:
            if (found := self.matches(operand)) is None:
                continue
            if result is None:
                result = ~found if operator == "NOT" else found
            else:
                result = result & found if operator == "AND" else result | found
        return result

    def _word(self, word: str) -> Bools | None:
        """A word of several terms, such as data-processing, needs them all."""
        postings, result = self.index.postings, None
        for term in self.index.analyser.terms(word):
            found = np.zeros(postings.size, np.bool_)
            if (column := self.index.lookup.one(term)) >= 0:
                found[postings.documents[postings.span(column)]] = True
            result = found if result is None else result & found
        if result is None and word:
            self.ignored[word] = None
        return result
