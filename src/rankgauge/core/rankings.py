"""Rankings in memory."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, count, groupby
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rankgauge.core import executor
from rankgauge.core.arrays import Bools, Floats, Ints, offsets_of, whole
from rankgauge.core.chunk import Chunk
from rankgauge.core.errors import InputError
from rankgauge.core.source import Item, Reading, Source
from rankgauge.core.tidy import tidy

S = TypeVar("S")

MIN_CHUNK_ENTRIES = 2**17
MAX_CHUNK_ENTRIES = 2**22
_TIE_GROUPS = (set, frozenset, list, tuple)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rankings(Source):
    """An immutable set of partial rankings, with ties and counts.

    Build one with `from_lists`, `from_array`, `from_ranks` or `rankgauge.read`.
    """

    rows: Chunk
    #: Who gave each row, where the input says.
    rankers: Sequence[str] | None = None

    @classmethod
    def from_lists(
        cls,
        lists: Iterable[Iterable[Any]],
        *,
        counts: ArrayLike | None = None,
        items: Iterable[Item] | None = None,
        unranked: Reading = "unseen",
        clusters: ArrayLike | None = None,
    ) -> Self:
        """From lists of names, best first. A set inside a list is a group of tied items.

        `items` may declare some that nobody ranked. Rows with equal `clusters` are related.
        """
        rows: list[Any] = list(lists)
        if not set(map(type, rows)) <= {list, tuple}:
            rows = [_as_list(row) for row in rows]
        flat = list(chain.from_iterable(rows))
        offsets = offsets_of(np.fromiter(map(len, rows), np.int64, len(rows)))
        keys = None
        if any(issubclass(kind, _TIE_GROUPS) for kind in set(map(type, flat))):
            groups = [sorted(g, key=str) if isinstance(g, _TIE_GROUPS) else (g,) for g in flat]
            sizes = np.fromiter(map(len, groups), np.int64, len(groups))
            flat, keys = list(chain.from_iterable(groups)), np.repeat(np.arange(len(flat)), sizes)
            offsets = offsets_of(sizes)[offsets]
        declared = () if items is None else _checked_items(items)
        index: dict[Any, int] = defaultdict(count(len(declared)).__next__)
        index.update(zip(declared, count()))
        try:
            codes = np.fromiter(map(index.__getitem__, flat), np.int32, len(flat))
        except TypeError:
            raise InputError("an item is not a name", "Use strings or whole numbers.") from None
        if items is not None and len(index) > len(declared):
            stranger = list(index)[len(declared)]
            raise InputError(f"{stranger!r} is ranked but not declared", "Add it to `items`.")
        return cls.from_entries(
            index, offsets, codes, keys, counts=counts, unranked=unranked, clusters=clusters
        )

    @classmethod
    def from_array(
        cls, orders: ArrayLike, *, items: Iterable[Item] | None = None, **options: Any
    ) -> Self:
        """From a matrix whose rows hold item indices, best first, padded with -1.

        The other options are those of `from_lists`.
        """
        matrix = np.asarray(orders)
        if matrix.ndim != 2 or matrix.dtype.kind not in "iu":
            raise InputError(
                "orders must be a matrix of whole numbers, one ranking to a row",
                "Use from_lists for names, or from_ranks for a column per item.",
            )
        names = range(int(matrix.max(initial=0)) + 1) if items is None else items
        offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
        return cls.from_entries(names, offsets, matrix.ravel(), **options)

    @classmethod
    def from_ranks(
        cls, ranks: ArrayLike, *, items: Iterable[Item] | None = None, **options: Any
    ) -> Self:
        """From a matrix with a column per item. Lower is better, equal is tied, NaN is left out.

        The other options are those of `from_lists`.
        """
        matrix = np.asarray(ranks, np.float64)
        names = tuple(range(matrix.shape[-1]) if items is None else items)
        if matrix.ndim != 2 or matrix.shape[1] != len(names):
            raise InputError("ranks must be a matrix with a column for each item")
        given = ~np.isnan(matrix)
        offsets = offsets_of(given.sum(axis=1))
        return cls.from_entries(names, offsets, np.nonzero(given)[1], matrix[given], **options)

    @classmethod
    def from_entries(
        cls,
        items: Iterable[Item],
        offsets: ArrayLike,
        codes: ArrayLike,
        keys: ArrayLike | None = None,
        *,
        counts: ArrayLike | None = None,
        unranked: Reading = "unseen",
        clusters: ArrayLike | None = None,
        rankers: Sequence[str] | None = None,
    ) -> Self:
        """From flat arrays: row r is `codes[offsets[r]:offsets[r + 1]]`, ordered by `keys`."""
        names = _checked_items(items)
        labels = None
        if clusters is not None:
            labels = np.unique(np.asarray(clusters), return_inverse=True)[1]
            if labels.shape != (np.size(offsets) - 1,):
                raise InputError("the clusters do not fit the rankings", "Give one for each.")
        rows, account, used = tidy(len(names), offsets, codes, keys, counts, labels)
        return cls(
            items=names,
            unranked=unranked,
            account=replace(account, reading_reason="given"),
            rows=rows,
            rankers=None if rankers is None else tuple(compress(rankers, used)),
        )

    @property
    def counts(self) -> Floats:
        """How many rankers gave each row."""
        return self.rows.counts

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[list[Item | frozenset[Item]]]:
        """Each row, as `from_lists` takes it."""
        offsets, codes, places = (values.tolist() for values in self.rows.arrays[:3])
        for row in range(len(self)):
            entries = groupby(range(offsets[row], offsets[row + 1]), places.__getitem__)
            groups = ([self.items[codes[entry]] for entry in tied] for _, tied in entries)
            yield [group[0] if len(group) == 1 else frozenset(group) for group in groups]

    def __repr__(self) -> str:
        return (
            f"<Rankings: {whole(self.counts.sum()):,} rankings of {len(self.items):,} items, "
            f"unranked={self.unranked!r}{' (assumed)' * self.assumed}>"
        )

    def take(self, rows: Ints | Bools) -> Self:
        """The chosen rows, by index or by mask, over the same items."""
        chosen = np.arange(len(self))[rows]
        return replace(
            self,
            rows=self.rows.take(chosen),
            rankers=self.rankers and tuple(self.rankers[row] for row in chosen.tolist()),
            account=replace(self.account, rows_used=len(chosen), set_aside={}, repairs={}),
        )

    def fold(self, summarise: Callable[[Chunk], S], merge: Callable[[S, S], S] = operator.add) -> S:
        return executor.current().fold(summarise, self.remember("chunks", self._split), merge)

    def _split(self) -> list[Chunk]:
        return self.rows.split(chunk_entries(len(self.rows.codes), len(self.items)))


def chunk_entries(entries: int, size: int) -> int:
    """How long a chunk should be: enough to outweigh its summary, which grows with the items."""
    return min(max(MIN_CHUNK_ENTRIES, entries // 16 + 1, 128 * size), MAX_CHUNK_ENTRIES)


def _as_list(row: Any) -> list[Any]:
    if isinstance(row, str | bytes | set | frozenset | Mapping) or not isinstance(row, Iterable):
        raise InputError(
            f"a ranking is a list of items, best first, not a {type(row).__name__}",
            'Write, for example, [["A", "B"], ["B", {"A", "C"}]].',
        )
    return row.tolist() if isinstance(row, np.ndarray) else list(row)


def _checked_items(items: Iterable[Any]) -> tuple[Item, ...]:
    names = tuple(items)
    if not set(map(type, names)) <= {str, int}:
        names = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
        for name in names:
            if not isinstance(name, str | int):
                raise InputError(f"{name!r} is not a name", "Use strings or whole numbers.")
    if len(set(names)) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise InputError(f"the item {twice!r} is declared twice", "Give each item its own name.")
    return names
