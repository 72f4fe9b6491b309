"""Pairs: a winner and a loser, two items and a winner label, or two teams and two scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rankgauge.core.arrays import Bools, Ints
from rankgauge.core.errors import InputError
from rankgauge.formats.cells import Batch
from rankgauge.formats.distinct import Distinct
from rankgauge.formats.head import Column, Head, split_names
from rankgauge.formats.layouts.layout import (
    Candidate,
    Entries,
    Layout,
    indices,
    insisted,
    lower_is_better,
    sign_of,
)
from rankgauge.formats.layouts.sides import (
    DECIDED,
    GOALS,
    WINNER_WORDS,
    Pair,
    decided_among,
    paired,
    scores_of,
    sides_among,
    verdicts_in,
    winners_of,
)
from rankgauge.formats.layouts.verdicts import (
    DRAW,
    FIRST,
    NO_RESULT,
    SECOND,
    UNKNOWN,
    Verdicts,
    names_no_side,
)
from rankgauge.formats.names import folded, listed, quoted, vocabulary
from rankgauge.formats.numbers import parse_number
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.ordinals import PLACE_WORDS

SELF_MATCH, UNDECIDED, ONE_SIDE = "item against itself", "no result", "a side is missing"
_WINS = vocabulary("win wins votes")
_TRUE = vocabulary("1 1.0 true yes y t x tie draw")


def _two(columns: list[Column], option: str) -> Pair:
    if len(columns) != 2:
        raise InputError(f"pairs need two columns in `{option}`", "Give one for each side.")
    return columns[0], columns[1]


def _against(pair: Pair) -> str:
    return f"{quoted(pair[0].name)} against {quoted(pair[1].name)}"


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
    #: Whether the two numbers count each side's wins, so that a row holds many matches.
    tallies: bool = False

    @classmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator[Candidate]:
        chosen = head.choose(options.get("columns"))
        if len(chosen) not in (0, 2) and not insisted(options, cls):
            return
        free = [c for c in head.columns[:200] if c not in head.taken and c.filled]
        decided = decided_among(free)
        sides = [_two(chosen, "--columns")] if chosen else sides_among(free)
        found = [c for pair in sides for c in cls._with_result(head, options, pair, free)]
        if decided and not chosen:
            found = [candidate for candidate in found if not candidate.needs]
        yield from found
        texts = [column for column in free if not column.numeric]
        guesses = sides or [(texts[0], texts[1])] if len(texts) > 1 else sides
        plain = sides if chosen else decided or guesses * insisted(options, cls)
        for pair in [] if found else plain:
            flags = [
                c for c in free if c.words[-1:] in (["draw"], ["tie"], ["tied"]) and c not in pair
            ]
            flags += [
                c
                for c in free
                if c.is_called(WINNER_WORDS) and c.keys & {"draw", "tie"} and c not in pair
            ]
            yield Candidate(
                cls(indices([*pair, *flags[:1]])),
                f"{quoted(pair[0].name)} beat {quoted(pair[1].name)}",
                {"columns": head.spelt(pair)},
                doubt=None if pair in decided else "no column says who won",
            )

    @classmethod
    def _with_result(
        cls, head: Head, options: ReadOptions, pair: Pair, free: list[Column]
    ) -> Iterator[Candidate]:
        sides, given = _against(pair), {"columns": head.spelt(pair)}
        stated = head.choose(options.get("score_column"))
        if len(stated) == 1 and not insisted(options, cls):
            return
        scores = [_two(stated, "--score-column")] if stated else scores_of(pair, free)
        apart = [column for column in free if not any(column in both for both in scores)]
        decided = any(paired(pair, DECIDED))
        winners = head.choose(options.get("winner_column"))[:1]
        if not winners and not stated:
            winners = winners_of(pair, apart, anyway=not (scores or decided))
        for winner in winners:
            yield cls._with_winner(head, options, pair, winner)
            # Where the away team stands first, `2-1` may start with either side's goals.
            swapped = pair[0].index > pair[1].index and not (
                "white" in pair[0].words or "opponent" in pair[1].words
            )
            if swapped and not options.get("columns") and any(map(names_no_side, winner.values)):
                yield cls._with_winner(head, options, (pair[1], pair[0]), winner)
        if winners:
            return
        for both in scores if stated or not decided else []:
            falling = lower_is_better(both[0]) or both[0].is_called(PLACE_WORDS)
            best = options.get("best") or ("low" if falling and not stated else "high")
            # A player's rating is what was expected, not what happened.
            known = (
                options.get("best")
                or stated
                or (both[0].is_called(GOALS - {"rating"}) and not falling)
            )
            summary = f"{sides}, won by the {best}er of {listed([c.name for c in both])}"
            tallies = both[0].is_called(_WINS) and any(
                r > 1 for c in both for r in c.ranks.values()
            )
            if tallies:
                summary = f"{sides}, with their wins counted in {listed([c.name for c in both])}"
            yield Candidate(
                cls(indices([*pair, *both]), None, sign_of(best), tallies),
                summary,
                given | {"score_column": head.spelt(both), "best": best},
                needs=None if known else "these numbers may not be the scores",
                notes=(f"Read as {summary}.",),
            )

    @classmethod
    def _with_winner(
        cls, head: Head, options: ReadOptions, pair: Pair, winner: Column
    ) -> Candidate:
        labels = options.get("winner_labels")
        verdicts = Verdicts.given(split_names(labels)) if labels else verdicts_in(pair, winner)[0]
        return Candidate(
            cls(indices([*pair, winner]), verdicts),
            f"{_against(pair)}, decided by {quoted(winner.name)}",
            {"columns": head.spelt(pair), "winner_column": head.spelt([winner])},
        )

    def entries(self, batch: Batch) -> Entries:
        names, (first, second) = batch.items(self.columns[:2])
        missing = (first < 0) | (second < 0)
        if self.tallies:
            return self._tallied(batch, names, first, second, missing | (first == second))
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
            keys = np.zeros(codes.size, np.bool_)
            keys[1::2] = result != DRAW
        offsets = np.arange(0, codes.size + 1, 2)
        return Entries(
            names, offsets, codes.ravel(), keys, reasons=reasons, blanks=bool(missing.any())
        )

    def _tallied(
        self, batch: Batch, names: list[str], first: Ints, second: Ints, void: Bools
    ) -> Entries:
        wins = np.nan_to_num(batch.numbers(self.columns[2:], parse_number), posinf=-1) * ~void
        if (wrong := (wins < 0).any(axis=0)).any():
            raise batch.fault(wrong.argmax(), "these are no counts of wins", "Count from 0 up.")
        used = int(wins.any(axis=0).sum())
        return Entries(
            names,
            np.arange(0, 4 * len(batch) + 1, 2),
            np.column_stack([first, second, second, first]).ravel(),
            rows=np.arange(2 * len(batch)) // 2,
            rows_used=used,
            counts=wins.T.ravel(),
            dropped={UNDECIDED: len(batch) - used},
        )

    def _results(
        self, batch: Batch, names: list[str], first: Ints, second: Ints, missing: Bools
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
            flags = labels.table(lambda text: DRAW * (folded(text) in _TRUE), np.int8)
            return flags.take(labels.slots)
        table = labels.table(self.verdicts.of, np.int8)
        result = table.take(labels.slots)
        by_name = not (self.verdicts.sides or self.verdicts.known)
        if by_name or UNKNOWN in table:
            keys: dict[str, int] = {}
            key_of = np.array([*(keys.setdefault(folded(n), len(keys)) for n in names), -2, -2, -2])
            named = labels.table(lambda t: keys.get(folded(batch.style.name(t)), -1), np.int32)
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
