"""Pairs: a winner and a loser, two items and a winner label, or two teams and two scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from rankgauge.core.arrays import Ints
from rankgauge.core.errors import InputError
from rankgauge.formats.cells import Batch, Distinct
from rankgauge.formats.head import Column, Head, overlap, split_names
from rankgauge.formats.layouts.layout import (
    ITEM_WORDS,
    SCORE_WORDS,
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
    sign_of,
)
from rankgauge.formats.layouts.verdicts import DRAW, FIRST, NO_RESULT, SECOND, UNKNOWN, Verdicts
from rankgauge.formats.names import folded, listed, quoted, vocabulary
from rankgauge.formats.numbers import PLACE_WORDS, parse_number
from rankgauge.formats.options import ReadOptions

SELF_MATCH, UNDECIDED, ONE_SIDE = "item against itself", "no result", "a side is missing"
_DECIDED = vocabulary(
    "winner/loser winning/losing won/lost win/loss w/l wteam/lteam chosen/rejected better/worse "
    "preferred/rejected preferred/other preferred/dispreferred selected/rejected victor/loser"
)
_SIDES = vocabulary(
    "a/b 1/2 0/1 x/y i/j left/right first/second one/two home/away home/visitor home/visiting "
    "home/guest home/road h/a white/black red/blue r/b team/opponent player/opponent fthg/ftag "
    "hg/ag gf/ga for/against"
)
_WINNER_WORDS = vocabulary(
    "winner wins win won result outcome preference preferred choice chosen label vote verdict ftr "
    "selected better judgment judgement decision"
)
_GOALS = SCORE_WORDS | vocabulary("goal fthg hg gf winner wins win")
_TRUE = vocabulary("1 1.0 true yes y t x tie draw")
_SAMPLE = 200

Pair = tuple[Column, Column]


def _paired(columns: Sequence[Column], sides: frozenset[str]) -> Iterator[Pair]:
    """Columns whose headers differ in just the word for the side."""
    by_words = {tuple(column.words): column for column in reversed(columns)}
    for column in columns:
        for at, word in enumerate(column.words):
            for own, other in (side.split("/") for side in sorted(sides) if side.startswith(word)):
                twin = by_words.get((*column.words[:at], other, *column.words[at + 1 :]))
                if own == word and twin:
                    yield column, twin


def _merit(pair: Pair) -> tuple[bool, ...]:
    first = pair[0]
    named = first.is_called(ITEM_WORDS | {"name", "fighter"}) or len(first.words) == 1
    plain = named and len(first.words) <= 2
    return (
        not first.numeric,
        named,
        plain,
        first.is_called(frozenset({"name", "id"})),
        overlap(pair) > 0,
    )


def _best(pairs: Sequence[Pair]) -> list[Pair]:
    top = max(map(_merit, pairs), default=None)
    return [pair for pair in pairs if _merit(pair) == top]


def _verdicts(pair: Pair, winner: Column) -> tuple[Verdicts, float]:
    """How the column says who won, and the share of its labels that this explains."""
    rows = [r for r in zip(winner.cells[:_SAMPLE], *(c.cells for c in pair), strict=False) if r[0]]
    by_side, by_name = Verdicts.for_headers(pair[0].name, pair[1].name), Verdicts()
    sides = {label: by_side.of(label) for label in {row[0] for row in rows}}
    decided = [row for row in rows if sides[row[0]] not in (DRAW, NO_RESULT)]
    named = sum(folded(label) in (folded(a), folded(b)) for label, a, b in decided)
    sided = sum(sides[label] != UNKNOWN for label, _, _ in decided)
    share = max(named, sided) / len(decided) if decided else float(DRAW in sides.values())
    return by_name if named >= max(sided, 1) else by_side, share


def _winner(pair: Pair, columns: Sequence[Column]) -> Column | None:
    others = [column for column in columns if column not in pair and column.filled]
    found = []
    for column in others:
        named = column.is_called(_WINNER_WORDS) and len(column.words) <= 3
        if named or (not column.numeric and len(column.values) > 1 and not pair[0].numeric):
            share = _verdicts(pair, column)[1]
            if (share > 0.5 and named) or share > 0.95 or column.words == ["winner"]:
                found.append(((named, share), column))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def _scores(pair: Pair, columns: Sequence[Column]) -> list[Pair]:
    numeric = [column for column in columns if column.numeric and column not in pair]
    found = list(_paired(numeric, _SIDES))
    found += [(a, b) for a, b in combinations(numeric[:12], 2) if a.words == b.words]
    goals = [scores for scores in found if scores[0].is_called(_GOALS)]
    shortest = min((len(scores[0].words) for scores in goals), default=0)
    chosen = [scores for scores in goals if len(scores[0].words) == shortest] or found[:1]
    if not chosen and len(numeric) == 2 and all(c.is_called(_GOALS) for c in numeric):
        chosen = [(numeric[0], numeric[1])]
    # Scores whose headers name no side stand in the order of their teams.
    swapped = pair[0].index > pair[1].index
    sided = set(_paired(numeric, _SIDES))
    return [scores[::-1] if swapped and scores not in sided else scores for scores in chosen]


def _two(columns: list[Column], option: str) -> Pair:
    if len(columns) != 2:
        raise InputError(f"pairs need two columns in `{option}`", "Give one for each side.")
    return columns[0], columns[1]


@dataclass(frozen=True)
class Pairs(Layout):
    """Its columns are the two sides, and then a winner label, two scores, a draw flag or none."""

    name = "pairs"
    title = "pairs"
    takes = frozenset({"winner_column", "winner_labels", "score_column", "best"})
    reading = "unseen", False, "a match says nothing about the items that were not in it"
    count_names = vocabulary("count counts frequency freq n times")

    verdicts: Verdicts | None = None
    sign: float = -1.0

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen = head.choose(options.get("columns"))
        if len(chosen) not in (0, 2) and not insisted(options, cls):
            return
        free = [c for c in head.columns[:200] if c not in head.taken and c.filled]
        named = [p for p in _paired(free, _SIDES) if not p[0].is_called(PLACE_WORDS | _GOALS)]
        decided = _best(list(_paired(free, _DECIDED)))
        texts = [c for c in free if not c.numeric and not c.is_called(_WINNER_WORDS | PLACE_WORDS)]
        alike = [pair for pair in combinations(texts[:12], 2) if overlap(pair) > 0.4]
        third = {tuple(c.words[:-1]) for c in free if c.words[-1:] in (["3"], ["c"])}
        named = [pair for pair in named if tuple(pair[0].words[:-1]) not in third]
        sides = [_two(chosen, "--columns")] if chosen else _best(named) or alike * (len(alike) == 1)
        found = [c for pair in sides for c in cls._with_result(head, options, pair, free)]
        if decided and not chosen:
            found = [candidate for candidate in found if not candidate.needs]
        yield from found
        if found:
            return
        for pair in (
            sides
            if chosen
            else decided
            or (sides or [tuple(texts[:2])] * (len(texts) > 1)) * insisted(options, cls)
        ):
            flags = [c for c in free if c.words[-1:] in (["draw"], ["tie"], ["tied"])][:1]
            yield Candidate(
                cls(indices([*pair, *flags])),
                f"{quoted(pair[0].name)} beat {quoted(pair[1].name)}",
                {"columns": head.spelt(pair)},
                doubt=None if pair in decided else "no column says who won",
            )

    @classmethod
    def _with_result(
        cls, head: Head, options: ReadOptions, pair: Pair, free: list[Column]
    ) -> Iterator[Candidate]:
        sides = f"{quoted(pair[0].name)} against {quoted(pair[1].name)}"
        given = {"columns": head.spelt(pair)}
        stated = head.choose(options.get("score_column"))
        if len(stated) == 1 and not insisted(options, cls):
            return
        scores = [_two(stated, "--score-column")] if stated else _scores(pair, free)
        apart = [column for column in free if not any(column in both for both in scores)]
        winners = head.choose(options.get("winner_column")) or [
            None if stated else _winner(pair, apart)
        ]
        if winner := winners[0]:
            labels = options.get("winner_labels")
            verdicts = Verdicts.given(split_names(labels)) if labels else _verdicts(pair, winner)[0]
            layout = cls(indices([*pair, winner]), verdicts)
            given["winner_column"] = head.spelt([winner])
            yield Candidate(layout, f"{sides}, decided by {quoted(winner.name)}", given)
            return
        best = options.get("best")
        for both in scores if not any(_paired(pair, _DECIDED)) or stated else []:
            known = best or stated or both[0].is_called(_GOALS)
            summary = f"{sides}, won by the {best or 'high'}er of {listed([c.name for c in both])}"
            yield Candidate(
                cls(indices([*pair, *both]), sign=sign_of(best or "high")),
                summary,
                given | {"score_column": head.spelt(both), "best": best or "high"},
                needs=None if known else "these numbers may not be the scores",
                notes=(f"Read as {summary}.",),
            )
        if not scores and not any(_paired(pair, _DECIDED)):
            for column in [c for c in free if c.is_called(_WINNER_WORDS) and c not in pair][:1]:
                labels = options.get("winner_labels")
                verdicts = (
                    Verdicts.given(split_names(labels)) if labels else _verdicts(pair, column)[0]
                )
                layout = cls(indices([*pair, column]), verdicts)
                given["winner_column"] = head.spelt([column])
                yield Candidate(layout, f"{sides}, decided by {quoted(column.name)}", given)

    def entries(self, batch: Batch) -> Entries:
        names, (first, second) = batch.items(self.columns[:2])
        missing = (first < 0) | (second < 0)
        result = self._results(batch, names, first, second, missing)
        reasons = {
            ONE_SIDE: (first < 0) != (second < 0),
            SELF_MATCH: (first == second) & ~missing,
            UNDECIDED: (result == NO_RESULT) & ~missing,
        }
        codes = np.empty((len(batch), 2), np.int32)
        swap = (first ^ second) * (result == SECOND)
        codes[:, 0], codes[:, 1] = first ^ swap, second ^ swap
        codes[np.flatnonzero(missing | reasons[SELF_MATCH] | reasons[UNDECIDED])] = -1
        keys = None
        if (result == DRAW).any():
            keys = np.zeros(codes.size)
            keys[1::2] = result != DRAW
        offsets = np.arange(0, codes.size + 1, 2)
        return Entries(
            names, offsets, codes.ravel(), keys, reasons=reasons, blanks=bool(missing.any())
        )

    def _results(
        self, batch: Batch, names: list[str], first: Ints, second: Ints, missing: np.ndarray
    ) -> Ints:
        if len(self.columns) == 2:
            return np.full(len(batch), FIRST, np.int8)
        if len(self.columns) == 4:
            own, other = batch.numbers(self.columns[2:], parse_number) * self.sign
            result = (own > other) * np.int8(SECOND) + (own == other) * np.int8(DRAW)
            result[~(np.isfinite(own) & np.isfinite(other))] = NO_RESULT
            return np.asarray(result)
        labels = Distinct.of(batch.cells(self.columns[2:]))
        if self.verdicts is None:
            flags = labels.table(lambda text: DRAW * (folded(text) in _TRUE), FIRST, np.int8)
            return flags.take(labels.slots)
        table = labels.table(self.verdicts.of, NO_RESULT, np.int8)
        result = table.take(labels.slots)
        by_name = not (self.verdicts.sides or self.verdicts.known)
        if by_name or UNKNOWN in table:
            keys: dict[str, int] = {}
            key_of = np.array([*(keys.setdefault(folded(n), len(keys)) for n in names), -2, -2, -2])
            named = labels.table(lambda t: keys.get(folded(batch.style.name(t)), -1), -1, np.int32)
            winner = named.take(labels.slots)
            open_ = by_name | (result == UNKNOWN)
            result[open_ & (winner == key_of[second])] = SECOND
            result[open_ & (winner == key_of[first])] = FIRST
        if (unknown := (result == UNKNOWN) & ~missing).any():
            label = labels.texts[int(labels.slots[unknown.argmax()])]
            raise batch.fault(
                unknown.argmax(),
                f"the winner {quoted(label)} is neither side of this row, nor a draw",
                "Correct it, or say what the labels mean: `--winner-labels FIRST,SECOND,DRAW`.",
            )
        return result

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        return f"Read as no result: {listed(sorted(labels))}."
