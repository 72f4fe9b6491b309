"""Finding the two sides of a match among the columns, and what decides between them."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rankgauge.formats.head import Column, overlap
from rankgauge.formats.layouts.layout import ITEM_WORDS, SCORE_WORDS
from rankgauge.formats.layouts.verdicts import DRAW, FIRST, NO_RESULT, SECOND, UNKNOWN, Verdicts
from rankgauge.formats.names import folded, vocabulary
from rankgauge.formats.ordinals import PLACE_WORDS

DECIDED = vocabulary(
    "winner/loser winning/losing won/lost win/loss w/l wteam/lteam chosen/rejected better/worse "
    "preferred/rejected preferred/other preferred/dispreferred selected/rejected victor/loser "
    "gewinner/verlierer sieger/verlierer gagnant/perdant vainqueur/perdant ganador/perdedor"
)
_SIDES = vocabulary(
    "a/b 1/2 0/1 x/y i/j left/right first/second one/two home/away home/visitor home/visiting "
    "home/guest home/road h/a white/black red/blue r/b team/opponent player/opponent fthg/ftag "
    "hg/ag gf/ga for/against heim/gast heim/auswärts domicile/extérieur dom/ext local/visitante "
    "mandante/visitante casa/fora casa/trasferta thuis/uit"
)
WINNER_WORDS = vocabulary(
    "winner wins win won result outcome preference preferred choice chosen label vote verdict ftr "
    "selected picked chose better judgment judgement decision res ergebnis résultat "
    "resultado risultato uitslag"
)
GOALS = SCORE_WORDS | vocabulary("goal fthg hg gf winner wins win tore buts goles gols gol")
_WINS = vocabulary("win wins won winner")
_YES, _NO = vocabulary("1 1.0 true yes"), vocabulary("0 0.0 false no")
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


def decided_among(columns: Sequence[Column]) -> list[Pair]:
    """Columns of winners and losers. In a league table, `W` and `L` are only counts."""
    named = any(not column.numeric and not column.bookkeeping for column in columns)
    counts = [["w"], ["won"], ["win"]] * named
    return likeliest(
        [p for p in paired(columns, DECIDED) if not (p[0].numeric and p[0].words in counts)]
    )


def _flag(pair: Pair, winner: Column) -> Verdicts | None:
    """The labels of a column such as `home_win`, which says yes or no about one side."""
    if not (winner.is_called(_WINS) and winner.keys <= _YES | _NO):
        return None
    sides = ((pair, FIRST, SECOND), (pair[::-1], SECOND, FIRST))
    for (own, other), yes, no in sides:
        if winner.is_called(frozenset(own.words).difference(other.words)):
            return Verdicts(dict.fromkeys(_YES, yes) | dict.fromkeys(_NO, no))
    return None


def verdicts_in(pair: Pair, winner: Column) -> tuple[Verdicts, float]:
    """How the column says who won, and the share of its labels that this explains."""
    if flag := _flag(pair, winner):
        return flag, 1.0
    rows = [r for r in zip(winner.cells[:_SAMPLE], *(c.cells for c in pair), strict=False) if r[0]]
    by_side, by_name = Verdicts.for_headers(pair[0].name, pair[1].name), Verdicts()
    sides = {label: by_side.of(label) for label in {row[0] for row in rows}}
    decided = [row for row in rows if sides[row[0]] not in (DRAW, NO_RESULT)]
    named = sum(folded(label) in (folded(a), folded(b)) for label, a, b in decided)
    sided = sum(sides[label] != UNKNOWN for label, _, _ in decided)
    share = max(named, sided) / len(decided) if decided else float(DRAW in sides.values())
    return by_name if named >= max(sided, 1) else by_side, share


def winners_of(pair: Pair, columns: Sequence[Column], anyway: bool) -> list[Column]:
    """The columns that may say who won. With `anyway`, a header is enough, whatever the labels."""
    found = []
    for column in (column for column in columns if column not in pair):
        named = column.is_called(WINNER_WORDS) and len(column.words) <= 3
        pointing = not (column.bookkeeping or column.keys.isdisjoint(folded(s.name) for s in pair))
        scoreline = not column.numeric and column.is_called(SCORE_WORDS | {"ft"})
        if (
            named
            or scoreline
            or (pointing and all(folded(column.name) not in c.keys for c in columns))
        ):
            share = verdicts_in(pair, column)[1]
            third = not share and column.filled > 2 and not column.keys.isdisjoint(pair[0].keys)
            if share > 0.5 or (not third and (column.words == ["winner"] or (named and anyway))):
                found.append(((share, named), column))
    # `winner` goes before `toss_winner`, but only the user can choose between two of the latter.
    rivals = [entry for entry in found if entry[0][0] > 0.5 and entry[0][1]]
    bare = [entry for entry in rivals if WINNER_WORDS.issuperset(entry[1].words)]
    if not bare and len({tuple(column.cells) for _, column in rivals}) > 1:
        return [column for _, column in rivals]
    return [max(bare or found, key=lambda entry: entry[0])[1]] if found else []


def sides_among(columns: Sequence[Column]) -> list[Pair]:
    """The likeliest columns for the two sides of a match, by their headers or else their cells."""
    third = {tuple(c.words[:-1]) for c in columns if c.words[-1:] in (["3"], ["c"])}
    named = [
        pair
        for pair in paired(columns, _SIDES)
        if not pair[0].is_called(PLACE_WORDS | GOALS) and tuple(pair[0].words[:-1]) not in third
    ]
    texts = [c for c in columns if not c.numeric and not c.is_called(WINNER_WORDS | PLACE_WORDS)]
    alike = [pair for pair in combinations(texts[:12], 2) if overlap(pair) > 0.4]
    found = likeliest(named) or alike * (len(alike) == 1)
    headed = any(column.is_called(WINNER_WORDS) for column in columns)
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
