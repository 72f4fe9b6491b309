"""Every layout. Where two would read the same columns, the earlier has them."""

from rankgauge.formats.layouts.items import Items
from rankgauge.formats.layouts.layout import Layout
from rankgauge.formats.layouts.lists import Lists
from rankgauge.formats.layouts.long import Long
from rankgauge.formats.layouts.marks import Marks
from rankgauge.formats.layouts.pairs import Pairs
from rankgauge.formats.layouts.places import Places
from rankgauge.formats.layouts.rows import Rows
from rankgauge.formats.layouts.scores import Scores
from rankgauge.formats.layouts.sources import Sources

LAYOUTS: tuple[type[Layout], ...] = (
    Marks,
    Pairs,
    Long,
    Places,
    Lists,
    Items,
    Sources,
    Scores,
    Rows,
)
