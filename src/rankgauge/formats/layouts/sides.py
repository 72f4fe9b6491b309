"""Finding the two sides of a match among the columns, and what decides between them."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rankgauge.formats.head import Column, overlap
from rankgauge.formats.layouts.layout import ITEM_WORDS, SCORE_WORDS
from rankgauge.formats.layouts.verdicts import DRAW, NO_RESULT, UNKNOWN, Verdicts
from rankgauge.formats.names import folded, vocabulary
from rankgauge.formats.numbers import PLACE_WORDS

DECIDED = vocabulary(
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
    "selected picked chose better judgment judgement decision"
)
GOALS = SCORE_WORDS | vocabulary("goal fthg hg gf winner wins win")
_SAMPLE = 200

Pair = tuple[Column, Column]


def paired(columns: Sequence[Column], sides: frozenset[str]) -> Iterator[Pair]:
    """Columns whose headers differ in just the word for the side."""
    by_words = {tuple(column.words): column for column in reversed(columns)}
    for column in columns:
        for at, word in enumerate(column.words[:6]):
            for other in sorted(
                side.split("/")[1] for side in sides if side.startswith(f"{word}/")
            ):
                if twin := by_words.get((*column.words[:at], other, *column.words[at + 1 :])):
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


def likeliest(pairs: Sequence[Pair]) -> list[Pair]:
    top = max(map(_merit, pairs), default=None)
    return [pair for pair in pairs if _merit(pair) == top]


def verdicts_in(pair: Pair, winner: Column) -> tuple[Verdicts, float]:
    """How the column says who won, and the share of its labels that this explains."""
    rows = [r for r in zip(winner.cells[:_SAMPLE], *(c.cells for c in pair), strict=False) if r[0]]
    by_side, by_name = Verdicts.for_headers(pair[0].name, pair[1].name), Verdicts()
    sides = {label: by_side.of(label) for label in {row[0] for row in rows}}
    decided = [row for row in rows if sides[row[0]] not in (DRAW, NO_RESULT)]
    named = sum(folded(label) in (folded(a), folded(b)) for label, a, b in decided)
    sided = sum(sides[label] != UNKNOWN for label, _, _ in decided)
    share = max(named, sided) / len(decided) if decided else float(DRAW in sides.values())
    return by_name if named >= max(sided, 1) else by_side, share


def winner_of(pair: Pair, columns: Sequence[Column], anyway: bool) -> Column | None:
    """The column that says who won. With `anyway`, its header is enough, whatever its labels."""
    found = []
    for column in (column for column in columns if column not in pair):
        named = column.is_called(_WINNER_WORDS) and len(column.words) <= 3
        pointing = not column.keys.isdisjoint(folded(side.name) for side in pair)
        scoreline = not column.numeric and column.is_called(SCORE_WORDS | {"ft"})
        if (
            named
            or scoreline
            or (pointing and all(folded(column.name) not in c.keys for c in columns))
        ):
            share = verdicts_in(pair, column)[1]
            if share > 0.5 or column.words == ["winner"] or (named and anyway):
                found.append(((share, named), column))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def sides_among(columns: Sequence[Column]) -> list[Pair]:
    """The likeliest columns for the two sides of a match, by their headers or else their cells."""
    third = {tuple(c.words[:-1]) for c in columns if c.words[-1:] in (["3"], ["c"])}
    named = [
        pair
        for pair in paired(columns, _SIDES)
        if not pair[0].is_called(PLACE_WORDS | GOALS) and tuple(pair[0].words[:-1]) not in third
    ]
    texts = [c for c in columns if not c.numeric and not c.is_called(_WINNER_WORDS | PLACE_WORDS)]
    alike = [pair for pair in combinations(texts[:12], 2) if overlap(pair) > 0.4]
    found = likeliest(named) or alike * (len(alike) == 1)
    headed = any(column.is_called(_WINNER_WORDS) for column in columns)
    return [(a, b) for a, b in found if headed or folded(a.name) not in a.keys | b.keys]


def scores_of(pair: Pair, columns: Sequence[Column]) -> list[Pair]:
    numeric = [column for column in columns if column.numeric and column not in pair]
    found = list(paired(numeric, _SIDES))
    found += [(a, b) for a, b in combinations(numeric[:12], 2) if a.words == b.words]
    goals = [scores for scores in found if scores[0].is_called(GOALS)]
    shortest = min((len(scores[0].words) for scores in goals), default=0)
    chosen = [scores for scores in goals if len(scores[0].words) == shortest] or found[:1]
    if not chosen and len(numeric) == 2 and all(c.is_called(GOALS) for c in numeric):
        chosen = [(numeric[0], numeric[1])]
    # Scores whose headers name no side stand in the order of their teams.
    swapped = pair[0].index > pair[1].index
    sided = set(paired(numeric, _SIDES))
    return [scores[::-1] if swapped and scores not in sided else scores for scores in chosen]
