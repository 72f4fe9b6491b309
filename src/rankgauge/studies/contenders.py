"""The methods that a study compares: the registered ones, and a researcher's own."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.methods.consensus import Consensus
from rankgauge.methods.method import Method, Scores
from rankgauge.methods.registry import find_method, method_name


@dataclass(frozen=True)
class Contender:
    name: str
    #: None for a registered method.
    function: Callable[..., Any] | None = None
    time_limit: float | None = None

    @property
    def identity(self) -> list[Any]:
        """What must be the same for stored results to be this method's."""
        try:
            code = None if self.function is None else inspect.getsource(self.function)
        except (OSError, TypeError):
            code = ""
        return [self.name, code, self.time_limit]

    def __call__(self, data: Rankings, seed: int) -> Scores:
        function = self.function or find_method(self.name)
        if isinstance(function, Method):
            scores = function(data, rng=seed, time_limit=self.time_limit)
            if scores.details.get("interrupted"):
                # A search answers Ctrl-C with its best so far, which must not pass for a result.
                raise KeyboardInterrupt
            return scores
        seeded = "rng" in inspect.signature(function).parameters
        answer = function(data, rng=np.random.default_rng(seed)) if seeded else function(data)
        if isinstance(answer, Consensus):
            answer = {row.item: row.score for row in answer.ranking}
        if isinstance(answer, Scores):
            return answer
        try:
            return Scores(_as_scores(answer, data))
        except (KeyError, TypeError, ValueError):
            raise InputError(
                f"the method {self.name!r} did not return a ranking of these items",
                "Return a list of items, best first, a dict from item to score, "
                "or an array of scores in the order of data.items.",
            ) from None


def _as_scores(answer: Any, data: Rankings) -> Floats:
    """Items in a study are named by strings, so a list of them cannot be taken for scores."""
    size = len(data.items)
    if hasattr(answer, "keys"):  # A mapping, or a pandas Series.
        scores, by_item = np.full(size, np.nan), dict(answer)
    elif isinstance(answer, set | frozenset):
        raise TypeError
    elif (entries := list(answer)) and all(isinstance(entry, str) for entry in entries):
        scores = np.zeros(size)
        by_item = {item: len(entries) - place for place, item in enumerate(entries)}
        if len(by_item) < len(entries):
            raise ValueError
    else:
        return np.array(entries, np.float64).reshape(size)
    codes = {item: code for code, item in enumerate(data.items)}
    scores[[codes[item] for item in by_item]] = np.array(list(by_item.values()), np.float64)
    return scores


def contenders(methods: Any, time_limit: float | None) -> tuple[Contender, ...]:
    """From a list of names and functions, or from a mapping that labels them."""
    given = methods.items() if isinstance(methods, Mapping) else [(None, m) for m in methods]
    found: dict[str, Contender] = {}
    for label, method in given:
        if callable(method):
            name = label or getattr(getattr(method, "function", method), "__name__", "own")
            contender = Contender(str(name), method, time_limit)
        elif label is None:
            contender = Contender(method_name(method), None, time_limit)
        else:
            contender = Contender(str(label), find_method(method), time_limit)
        if found.setdefault(contender.name, contender) != contender:
            raise InputError(
                f"two methods are called {contender.name!r}",
                "Pass the methods as a dict from name to function.",
            )
    return tuple(found.values())
