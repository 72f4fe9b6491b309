"""What a method is: a function from rankings to scores, with the properties that it claims."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError
from rankgauge.core.source import Source

#: Options that callers may pass to any method. Those that have no use for them do not get them.
SHARED_OPTIONS = ("rng", "time_limit")


@dataclass(frozen=True, eq=False)
class Scores:
    """A score for every item, in the order of `data.items`. Higher is better."""

    values: Floats
    #: More figures for each item, such as a standard error.
    columns: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    #: Figures of the whole result, such as `violations`.
    details: Mapping[str, Any] = field(default_factory=dict)
    #: Sentences for the user, such as that a tie was broken.
    notes: tuple[str, ...] = ()
    #: Scores this close are equal. Iterative methods set it above their precision.
    tolerance: float = 0.0
    #: The statistical model behind the scores, from which their certainty follows.
    fit: Any = None


@dataclass(frozen=True)
class Method:
    function: Callable[..., Scores]
    #: One line for the table of methods.
    summary: str
    #: A Condorcet winner always comes first.
    condorcet: bool = False
    #: It must break ties, by a fixed rule, and says when it did.
    breaks_ties: bool = False
    #: Under `unseen`, an item gains by being shown more often.
    rewards_exposure: bool = False
    #: An item's score depends only on its own places, so one call can serve unrelated rankings.
    separable: bool = False

    @cached_property
    def options(self) -> tuple[str, ...]:
        return tuple(inspect.signature(self.function).parameters)[1:]

    def __call__(self, data: Source, **options: Any) -> Scores:
        """Score the items. An option that is None takes the method's default."""
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() - {*self.options, *SHARED_OPTIONS}:
            raise InputError(
                f"this method has no option {name!r}",
                f"Its options are: {', '.join(self.options)}." if self.options else "Leave it out.",
            )
        return self.function(data, **{name: given[name] for name in self.options if name in given})


def method(summary: str, **properties: bool) -> Callable[[Callable[..., Scores]], Method]:
    """Declare `function(data, *, options...)` a method. Then give it a line in the registry."""
    return lambda function: Method(function, summary, **properties)
