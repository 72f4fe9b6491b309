"""The options that say how to read a file. Importing this costs nothing."""

from collections.abc import Sequence
from typing import TypeAlias, TypedDict

#: A list of names, or one text with commas between them.
Names: TypeAlias = str | Sequence[str]


class ReadOptions(TypedDict, total=False):
    """None is the same as not given. A column is named by its header or its number, from 1."""

    #: What it means that a ranking leaves an item out: `unseen` or `below`.
    unranked: str | None
    layout: str | None
    #: One of several ranking questions, by part of its wording.
    question: str | None
    sheet: str | None
    #: The column whose equal values mark related rankings.
    cluster: str | None
    #: The columns of the places, items, sources, tasks or two sides. `A..B` is a range.
    columns: Names | None
    ranker_column: Names | None
    item_column: str | None
    rank_column: str | None
    #: One column in long form, or two for the sides of a match.
    score_column: Names | None
    count_column: str | None
    winner_column: str | None
    #: The labels for a win of the first side, a win of the second, and then any for a draw.
    winner_labels: Names | None
    #: Which scores are best: `high` or `low`.
    best: str | None
    #: The columns of a score table that run the other way.
    reverse: Names | None
    #: What stands between the items of a list in a cell.
    separator: str | None


READ_OPTIONS = tuple(ReadOptions.__annotations__)
