"""What every layout provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from rankgauge.core.arrays import Bools, Floats, Ints
from rankgauge.core.errors import unknown_name
from rankgauge.core.source import Reading
from rankgauge.formats.cells import Batch
from rankgauge.formats.head import Column, Head
from rankgauge.formats.names import vocabulary
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.ordinals import PLACE_WORDS

#: Up to this many, the names of the rankers are kept.
MOST_NAMED_RANKERS = 5000

RANKER_WORDS = vocabulary(
    "ranker voter judge respondent user rater reviewer annotator participant assessor evaluator "
    "taster expert juror panelist panellist worker subject ballot race event track circuit heat "
    "round game match contest competition tournament query qid topic task dataset benchmark "
    "source list study session trial poll"
)
ITEM_WORDS = vocabulary(
    "item items candidate option alternative driver player team model product entry doc docno "
    "document gene athlete runner rider horse competitor contestant project proposal paper "
    "system method algorithm title movie film song choice"
)
SCORE_WORDS = vocabulary(
    "score scores points pts rating grade stars goals runs relevance accuracy marks votes"
)
_FAULTS = vocabulary(
    "error errors err loss penalty penalties faults strokes brier rmse mse mae wer cer fid "
    "perplexity ppl latency time seconds"
)
ORDER_WORDS = PLACE_WORDS | vocabulary("rankings order orders ordering preferences ballot ballots")
HEADER_WORDS = (
    ORDER_WORDS | RANKER_WORDS | ITEM_WORDS | vocabulary("question answer sep votes name")
)


@dataclass
class Entries:
    """Raw rankings, as `core.tidy` takes them. Unless `rows` says otherwise, one for each row."""

    names: Sequence[str]
    offsets: Ints
    codes: Ints
    keys: Floats | Bools | None = None
    #: For each ranking, the row with its count and cluster.
    rows: Ints | None = None
    #: The row of each entry, where `rows` is given and they are not in the order of the rows.
    members: Ints | None = None
    #: For each ranking, how many rows it took up.
    sizes: Ints | None = None
    #: Where the rankings run down the columns, how many rows had a part in them.
    rows_used: int | None = None
    rankers: Sequence[str] | None = None
    #: Where the cells themselves give the counts.
    counts: Floats | None = None
    #: Why some rankings are empty.
    reasons: Mapping[str, Bools] = field(default_factory=dict)
    #: Which rankings were mended, by kind.
    repairs: Mapping[str, Bools] = field(default_factory=dict)
    #: Rows that belong to no ranking, by reason.
    dropped: Mapping[str, int] = field(default_factory=dict)
    #: Whether there were real blanks, beside which a text such as NA may be a name.
    blanks: bool = False
    #: Whether there were ballot marks.
    marks: bool = False


@dataclass(frozen=True)
class Layout(ABC):
    """One way to read one table. It is small, and can be pickled."""

    #: What `--layout` calls it, and what the account does.
    name: ClassVar[str]
    title: ClassVar[str]
    #: The options that it takes, beside `columns`.
    takes: ClassVar[frozenset[str]] = frozenset()
    #: The reading of left-out items, whether it is a guess, and the reason.
    reading: ClassVar[tuple[Reading, bool, str]]
    #: Headers that make a column the count.
    count_names: ClassVar[frozenset[str]] = vocabulary(
        "count counts votes voters ballots frequency freq n weight weights tally multiplicity "
        "qty quantity occurrences anzahl stimmen voix effectif votos cantidad voti aantal stemmen"
    )
    #: Whether the rankings run down the columns, so that the table can only be read whole.
    whole: ClassVar[bool] = False
    #: Whether a text such as NA is a name, whatever the data look like.
    literal: ClassVar[bool] = False

    #: The indices of the columns that it reads.
    columns: tuple[int, ...]

    @classmethod
    @abstractmethod
    def find(cls, head: Head, options: ReadOptions) -> Iterator["Candidate"]:
        """The ways in which the table may have this layout, given the options."""

    @abstractmethod
    def entries(self, batch: Batch) -> Entries: ...

    @property
    def together(self) -> tuple[int, ...]:
        """Rows that agree in these columns must be in one batch."""
        return ()

    @property
    def ragged(self) -> bool:
        """Whether it reads every cell of a row, however long the row is."""
        return False

    def about_labels(self, labels: Mapping[str, tuple[int, int]]) -> str | None:
        """A note on the labels that stood in place of numbers, or an error."""
        return None


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    #: What it would read, in words.
    summary: str
    #: The options that would choose it, beside `layout`.
    options: Mapping[str, str] = field(default_factory=dict)
    question: str | None = None
    #: Why the table does not make it plain. Naming the layout or the question overrules this.
    doubt: str | None = None
    #: What has to be said in any case, by giving all of `options`.
    needs: str | None = None
    #: The first row of data, where the table has no header.
    start: int | None = None
    notes: tuple[str, ...] = ()


def indices(columns: Sequence[Column]) -> tuple[int, ...]:
    return tuple(column.index for column in columns)


def insisted(options: ReadOptions, layout: type[Layout]) -> bool:
    return options.get("layout") == layout.name


def lower_is_better(column: Column) -> bool:
    """Whether the header hints at it. A hint is a reason to ask, and never decides."""
    return "↓" in column.name or column.is_called(_FAULTS)


def sign_of(best: str) -> float:
    """What turns a score into a key, of which the lowest is best."""
    if best not in ("high", "low"):
        raise unknown_name("direction of the scores", best, ("high", "low"))
    return -1.0 if best == "high" else 1.0
