"""What every measure and method takes: rankings that can be summarised chunk by chunk."""

import copy
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias, TypeVar, cast, get_args

from rankgauge.core.account import Account
from rankgauge.core.arrays import Ints
from rankgauge.core.chunk import Chunk, concatenate
from rankgauge.core.errors import unknown_name
from rankgauge.core.pairs import PairCounts
from rankgauge.core.tally import Tally, tally_chunk

S = TypeVar("S")

Item: TypeAlias = str | int
Reading: TypeAlias = Literal["unseen", "below"]


def checked_reading(unranked: str) -> Reading:
    if unranked not in get_args(Reading):
        raise unknown_name("reading of left-out items", unranked, get_args(Reading))
    return cast(Reading, unranked)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Source(ABC):
    """Rankings in memory, on disk or on a cluster. Chunks never hold the left-out items."""

    items: tuple[Item, ...]
    #: What it means that a ranking leaves an item out.
    unranked: Reading = "unseen"
    #: Whether that reading was assumed, and so should be checked against the other.
    assumed: bool = False
    account: Account = field(default_factory=Account)
    _memo: dict[Any, Any] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        checked_reading(self.unranked)

    @abstractmethod
    def fold(self, summarise: Callable[[Chunk], S], merge: Callable[[S, S], S] = operator.add) -> S:
        """Summarise each chunk, in parallel, and merge the summaries.

        `summarise` may run in another process: let it refer to small arrays, never to the source.
        """

    def collect(self, select: Callable[[Chunk], Chunk]) -> Chunk:
        """Bring what `select` keeps of each chunk into memory."""
        return concatenate(self.fold(lambda chunk: [select(chunk)]))

    def remember(self, key: Any, compute: Callable[[], S]) -> S:
        """Compute once for these rankings. Put the reading in the key if the value needs it."""
        if key not in self._memo:
            self._memo[key] = compute()
        return cast(S, self._memo[key])

    @property
    def below(self) -> bool:
        return self.unranked == "below"

    @property
    def tally(self) -> Tally:
        """Totals for each item, and the components, under this reading."""
        return self.remember(
            ("tally", self.below),
            lambda: replace(
                self.remember("tally", lambda: self.fold(tally_chunk)), below=self.below
            ),
        )

    @property
    def components(self) -> Ints:
        """Each item's component, from 1 and largest first, or 0 without any comparison."""
        return self.remember(("components", self.below), lambda: self.tally.components(self.items))

    @property
    def pairs(self) -> PairCounts:
        """Totals for each pair of items, under this reading."""
        return PairCounts(self)

    def with_reading(self, unranked: str, *, assumed: bool = False, reason: str = "given") -> Self:
        """The same rankings under this reading. What was counted already is not counted again."""
        twin = self.with_account(replace(self.account, reading_reason=reason))
        vars(twin).update(unranked=checked_reading(unranked), assumed=assumed)
        return twin

    def with_account(self, account: Account) -> Self:
        """The same rankings with another account. Unlike `replace`, this keeps what was counted."""
        twin = copy.copy(self)
        vars(twin)["account"] = account
        return twin
