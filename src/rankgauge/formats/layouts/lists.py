"""A list in a cell: `A;B;C;`, `A>B=C` or `["A", ["B", "C"]]`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np
import polars as pl

from rankgauge.core.arrays import Ints, gather_rows, offsets_of
from rankgauge.core.source import Reading
from rankgauge.formats.cells import BLANK, Batch
from rankgauge.formats.distinct import Distinct, as_text, flattened, split
from rankgauge.formats.head import MOST_TITLE_ROWS, Column, Head
from rankgauge.formats.layouts.layout import (
    HEADER_WORDS,
    ORDER_WORDS,
    Candidate,
    Entries,
    Layout,
    insisted,
)
from rankgauge.formats.layouts.list_text import (
    BRACES,
    BRACKETS,
    COUNTS,
    RANK_LAST,
    affix_of,
    groups_of,
    numbering_of,
    separator_of,
    tokens_of,
)
from rankgauge.formats.names import MISSING, folded, listed, quoted, vocabulary, words
from rankgauge.formats.options import ReadOptions

LIST_READING: tuple[Reading, bool, str] = "unseen", True, "a list does not say why it is short"
_ALSO_TICKED = vocabulary("pick top choice choices favorite favourite")
_RESULTS = vocabulary("winner result outcome scores ranks")
_SAMPLE = 200


def first_list(rows: Sequence[Sequence[str]]) -> tuple[int, tuple[str, ...]]:
    """Where the lists start in a table that may have no header, and a note on what came before."""
    lists = [[folded(cell) for cell in row if cell] for row in rows[:_SAMPLE]]
    uses = Counter(chain.from_iterable(map(set, lists)))
    start = 0
    for row in lists[: min(MOST_TITLE_ROWS, len(lists) - 1)]:
        strange = all(uses[cell] == 1 for cell in row)
        named = any(not HEADER_WORDS.isdisjoint(words(c)) and not c[-1].isdigit() for c in row)
        wordy = len(row) == 1 and " " in row[0] and max(map(len, lists)) > 1
        if row and not (strange and (named or wordy)) and not row[0].startswith("# "):
            break
        start += 1
    above = [" ".join(filter(None, row)) for row in rows[:start] if any(row)]
    return start, (f"Passed over as a title or header: {listed(above, 3)}.",) * bool(above)


def leading_numbers(head: Head, column: Column) -> tuple[str | None, dict[str, str]]:
    """What to ask about numbers beside lists without a header, unless they count the lines."""
    numbers = [column.ranks.get(cell, 0) for cell in column.cells[:_SAMPLE]]
    if head.counts_known or (len(numbers) > 1 and set(np.diff(numbers)) == {1}):
        return None, {}
    needs = f"column {column.index + 1} may hold counts; if not, give `--count-column none`"
    return needs, {"count_column": head.number(column)}


def _doubt(column: Column, lists: list[list[str]], separator: str) -> str | None:
    uses = Counter(chain.from_iterable(lists))
    spoken_of = column.is_called(ORDER_WORDS)
    if separator == ">" and not any("<" in name for name in uses):
        return None
    if all(re.match(RANK_LAST, name) for name in uses):
        return "the numbers in the cells may be scores"
    if not spoken_of and (max(uses.values()) < 2 or len(uses) > 0.7 * uses.total()):
        return "the cells may be free text"
    pairs = {pair for names in lists[:60] for pair in combinations(names[:30], 2)}
    reversals = any((second, first) in pairs for first, second in pairs if first != second)
    same_items = len(set(map(frozenset, lists))) == 1 and len(lists[0]) > 2
    # `Your top choices` may head ticked boxes too, which many lists in one order give away.
    if len(set(map(tuple, lists))) > 3 and not column.is_called(ORDER_WORDS - _ALSO_TICKED):
        spoken_of = False
    if not (spoken_of or reversals or (same_items and len(lists) < 10)):
        return "the items always come in one order, as ticked boxes do"
    return None


def _rival(head: Head, column: Column, lists: list[list[str]]) -> str | None:
    """Lists that only name the sides, or only give the ranks of what another column lists."""
    others = [c for c in head.free if c is not column and c.filled]
    if column.words[-1:] in (["ranks"], ["scores"]) and all(map(str.isdigit, chain(*lists))):
        if any(separator_of(list(c.values)[:_SAMPLE]) == BRACKETS for c in others):
            return "the numbers may be ranks, not items"
    elif not column.is_called(ORDER_WORDS) and any(
        _RESULTS.issuperset(c.words or "?") for c in others
    ):
        return "another column may say which item won"
    return None


@dataclass(frozen=True)
class Lists(Layout):
    name = "lists"
    title = "a list in a cell"
    takes = frozenset({"separator"})
    reading = LIST_READING

    separator: str = ">"
    #: The patterns of what goes with a list, as in `3: A>B`, and of an item with its rank.
    affix: str | None = None
    numbering: str | None = None

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen = head.choose(options.get("columns"))
        alone = len(head.columns) == 1
        for column in chosen or (head.columns if alone else head.free):
            cells = list(column.values)[:_SAMPLE]
            cells += [column.name] * (alone and bool(column.name))
            separator = options.get("separator") or separator_of(cells)
            if not separator and insisted(options, cls) and (alone or chosen):
                separator = ">"
            if not separator and cells and (alone or column.is_called(ORDER_WORDS)):
                yield from _unseparated(head, column, cells)
            if separator and cells and (chosen or alone or not column.numeric):
                yield from cls._candidate(head, column, separator, bool(chosen or alone))

    @classmethod
    def _candidate(
        cls, head: Head, column: Column, separator: str, sure: bool
    ) -> Iterator[Candidate]:
        cells = [cell for cell in column.cells if cell in column.values][:_SAMPLE] or [column.name]
        headless = len(head.columns) == 1 and separator in column.name
        affix = affix_of(cells, separator) or affix_of([column.name] * headless + cells, separator)

        def tokens(cell: str) -> list[str]:
            return tokens_of(re.sub(affix, "", cell) if affix else cell, separator)

        lists = [names for names in map(tokens, cells) if names]
        if not lists or (not sure and 10 * sum(len(names) > 1 for names in lists) < len(lists)):
            return
        numbering = None if separator in (BRACKETS, BRACES, ">") else numbering_of(lists)
        doubt = (
            None if numbering else _doubt(column, lists, separator) or _rival(head, column, lists)
        )
        needs, start, notes = None, None, tuple[str, ...]()
        given = {"columns": head.spelt([column])}
        top = set(tokens(column.name))
        if len(head.columns) == 1:
            start, notes = first_list([tokens(row[0]) or row[:1] for row in head.grid])
            # One word above lists that never use it is their header.
            lone = start == head.header and len(top) == 1 and top.isdisjoint(chain(*lists))
            if lone and len(lists) > 3 and min(map(len, lists)) > 1:
                start, notes = start + 1, (f"Passed over as a header: {quoted(column.name)}.",)
            doubt = doubt if separator == "," else None
        elif top and top <= set(chain(*lists)):
            start = head.header
            for other in (c for c in head.columns if c.numeric):
                needs, given = leading_numbers(head, other)
        elif not sure and (
            head.ragged
            or any(c.keys & column.keys for c in head.free if c is not column and separator != ">")
        ):
            doubt = "the cells may be names"
        layout = cls((column.index,), separator, affix, numbering)
        summary = f"the lists are in {quoted(column.name)}"
        yield Candidate(layout, summary, given, column.name, doubt, needs, start, notes)

    def entries(self, batch: Batch) -> Entries:
        cells, counts = batch.cells(self.columns), None
        if isinstance(cells.dtype, pl.List | pl.Array) and not cells.dtype.inner.is_nested():
            return _coded(batch, *flattened(cells.cast(pl.List(cells.dtype.inner))), ties=False)
        cells = as_text(cells)
        if self.affix in COUNTS:
            counts = cells.str.extract(self.affix).cast(pl.Float64, strict=False).fill_null(1)
        if self.affix:
            cells = cells.str.replace(self.affix, "")
        if self.separator in (BRACKETS, BRACES) or cells.head(1000).n_unique() < 500:
            entries = self._by_distinct(batch, Distinct.of(cells))
        else:
            entries = self._coded(batch, *split(cells, self.separator))
        entries.counts = None if counts is None else counts.to_numpy()
        return entries

    def _coded(self, batch: Batch, offsets: Ints, tokens: Distinct) -> Entries:
        if self.numbering is None:
            return _coded(batch, offsets, tokens, ties=self.separator == ">")
        parts = tokens.texts.str.extract_groups(self.numbering).struct.unnest()
        names = replace(tokens, texts=parts["name"].fill_null(tokens.texts))
        # An item without a number follows those that have one.
        ranks = parts["rank"].cast(pl.Float64, strict=False).fill_null(np.inf).to_numpy()
        return replace(_coded(batch, offsets, names, ties=False), keys=ranks.take(tokens.slots))

    def _by_distinct(self, batch: Batch, distinct: Distinct) -> Entries:
        """Split each distinct list once."""
        texts = ["" if t.strip() in MISSING else t for t in distinct.texts]
        if self.separator in (BRACKETS, BRACES):
            found = _from_groups(batch, distinct, texts, self.separator)
        else:
            lists = pl.Series(texts, dtype=pl.String).str.split(self.separator)
            found = self._coded(batch, *flattened(lists))
        found.offsets, entries = gather_rows(found.offsets, distinct.slots)
        found.codes = found.codes.take(entries)
        found.keys = None if found.keys is None else found.keys.take(entries)
        return found


def _unseparated(head: Head, column: Column, cells: list[str]) -> Iterator[Candidate]:
    """What a column may be whose cells have no usual separator."""
    parts = Counter(part for cell in cells for part in cell.split())
    given = {"columns": head.spelt([column])}
    layout, doubt = Lists((column.index,)), "they may be something else"
    if len(cells) < parts.total() and 1.5 * len(parts) < parts.total():
        yield Candidate(layout, "spaces part the items", given | {"separator": " "}, needs=doubt)
    elif len(head.columns) == 1:
        yield Candidate(layout, "each line is a vote for one item", needs=doubt)


def _coded(batch: Batch, offsets: Ints, tokens: Distinct, ties: bool) -> Entries:
    texts, entries, keys = tokens.texts, tokens.slots, None
    if ties and texts.str.contains("=", literal=True).any():
        groups = texts.str.split("=")
        texts = groups.explode()
        ends, entries = gather_rows(offsets_of(groups.list.len().to_numpy()), tokens.slots)
        offsets, keys = ends[offsets], np.repeat(np.arange(len(ends) - 1.0), np.diff(ends))
    names, table = batch.names(texts)
    marks = bool(table.min(initial=0) < BLANK)
    return Entries(names, offsets, table.take(entries), keys, blanks=True, marks=marks)


def _from_groups(batch: Batch, distinct: Distinct, texts: list[str], separator: str) -> Entries:
    lists = []
    for text in texts:
        try:
            lists.append(groups_of(text, separator) if text.strip() else [])
        except ValueError as error:
            raise batch.fault(distinct.first(text), str(error), 'Write ["A", "B"].') from None
    groups = list(chain(*lists))
    names, codes = batch.names(pl.Series(list(chain(*groups)), dtype=pl.String))
    sizes = np.array(list(map(len, groups)), np.int64)
    offsets = offsets_of(sizes)[offsets_of(np.array(list(map(len, lists))))]
    keys = np.repeat(np.arange(float(len(groups))), sizes)
    return Entries(names, offsets, codes, keys, blanks=True)
