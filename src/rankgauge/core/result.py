"""What all results share: a JSON form and a main table."""

import html
import math
from collections.abc import Mapping
from dataclasses import fields
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    import pandas
    import polars

#: Metadata for a field that is kept out of `to_dict()`.
PRIVATE = MappingProxyType({"private": True})
NOTEBOOK_ROWS = 30


def plain(value: Any) -> Any:
    """The value in JSON's own types, with null for what is not finite."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    return [plain(entry) for entry in value]


class Result:
    """Base of the frozen dataclasses that the verbs return.

    A field named `details` holds what only some methods give. Its entries read as attributes, and
    stand beside the other fields in `to_dict()`.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            try:
                return self.__dict__["details"][name]
            except KeyError:
                raise AttributeError(f"this {type(self).__name__} has no {name!r}") from None

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if not f.metadata}
        values.update(values.pop("details", {}))
        return {name: plain(value) for name, value in values.items()}

    def table(self) -> dict[str, list[Any]]:
        """The main table, by column. Unless a result has a better one, its figures in one row."""
        return {k: [v] for k, v in self.to_dict().items() if not isinstance(v, list | dict)}

    def to_polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.table(), strict=False)

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(self.table())

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Any) -> str:
            texts = ("" if c is None else f"{c:.6g}" if isinstance(c, float) else c for c in cells)
            return "".join(["<tr>", *(f"<{tag}>{html.escape(str(t))}</{tag}>" for t in texts)])

        table = self.table()
        rows = list(zip(*table.values(), strict=True))
        body = "".join(row("td", cells) for cells in rows[:NOTEBOOK_ROWS])
        more = f"<p>and {len(rows) - NOTEBOOK_ROWS:,} more rows</p>" * (len(rows) > NOTEBOOK_ROWS)
        return f'<table class="tex2jax_ignore">{row("th", table)}{body}</table>{more}'
