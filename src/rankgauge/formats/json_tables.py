"""JSON and JSON Lines as a table."""

import io
import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import polars as pl

from rankgauge.core.errors import InputError
from rankgauge.core.limits import require_memory
from rankgauge.formats.delimited import check_width

_NOT_RANKINGS = "Give a list of records, or a list of lists of names."
_SIDES = ("models", "players", "teams", "scores")
_DEEPEST = 4


def text_of(value: Any) -> str | None:
    """What a typed value would look like in a CSV file."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, list | tuple | set | frozenset):
        return json.dumps(list(value), ensure_ascii=False, default=_jsonable)
    return str(value)


def _jsonable(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _load(text: bytes, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"is not valid JSON: {getattr(error, 'msg', 'too deep, or a number too long')}",
            "Mend it, or download the file again if it is cut short.",
            line=first_line + getattr(error, "lineno", 1) - 1,
        ) from None


def _flat(record: Any) -> dict[str, Any]:
    if isinstance(record, list | str):
        return {"ranking": record}
    if not isinstance(record, dict | None):
        raise InputError("this JSON holds neither records nor lists", _NOT_RANKINGS)
    return dict(_fields(_with_sides(record or {}), ()))


def _fields(record: dict[str, Any], path: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    """A nested field is named like an option of a question: `battle.left [model]`."""
    for key, value in record.items():
        if isinstance(value, dict) and len(path) < _DEEPEST:
            yield from _fields(value, (*path, key))
        else:
            yield f"{'.'.join(path)} [{key}]" if path else key, value


def _with_sides(record: dict[str, Any]) -> dict[str, Any]:
    """Beside a result, `"models": [A, B]` holds the sides of a match and is no ranking."""
    pairs = [k for k in _SIDES if isinstance(record.get(k), list) and len(record[k]) == 2]
    voted = bool(pairs) and str(record.get("type")).endswith("vote")
    if not (voted or (pairs and "winner" in record) or pairs[1:] == ["scores"]):
        return record
    cells = {"vote" if voted and k == "type" else k: v for k, v in record.items() if k not in pairs}
    return cells | {f"{k[:-1]}_{s}": v for k in pairs for s, v in zip("ab", record[k], strict=True)}


def _frame(records: list[Any]) -> pl.DataFrame:
    rows = list(map(_flat, records))
    names = dict.fromkeys(name for row in rows for name in row)
    check_width(len(names))
    require_memory("this table", 24 * len(names) * len(rows), "Use long form: ranker, item, rank.")
    try:
        cells = {name: [text_of(row.get(name)) for row in rows] for name in names}
        return pl.DataFrame(cells, dict.fromkeys(names, pl.String))
    except UnicodeError:
        raise InputError("this JSON holds half a character", "Export it again.") from None


def _is_split(value: dict[str, Any]) -> bool:
    """Whether the header and the rows stand apart, as pandas can write them."""
    lists = all(isinstance(part, list) for part in value.values())
    keys = value.keys() - {"index"} == {"columns", "data"}
    return lists and keys and all(isinstance(row, list) for row in value["data"])


def _records(value: Any) -> list[Any]:
    """The rows in a document: itself, its one list of records, or its columns side by side."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict):
        raise InputError("this JSON holds neither records nor lists", _NOT_RANKINGS)
    if isinstance(consensus := value.get("consensus"), dict):
        value = consensus
    if _is_split(value):
        labels = value.get("index") or range(len(value["data"]))
        names = ["", *map(str, value["columns"])]
        rows = zip(labels, value["data"], strict=False)
        return [dict(zip(names, [label, *row], strict=False)) for label, row in rows]
    tables = {
        key: rows
        for key, rows in value.items()
        if isinstance(rows, list) and rows and isinstance(rows[0], dict | list)
    }
    if len(tables) == 1 or "ranking" in tables:
        return tables.get("ranking") or next(iter(tables.values()))
    if all(isinstance(column, list) for column in value.values()) and not tables:
        return [dict(zip(value, row, strict=True)) for row in zip_longest(*value.values())]
    if all(isinstance(column, dict) for column in value.values()):
        keys = dict.fromkeys(key for column in value.values() for key in column)
        return [{"": key} | {n: column.get(key) for n, column in value.items()} for key in keys]
    if tables:
        raise InputError(f"this JSON holds several tables: {', '.join(tables)}", "Keep one.")
    return [value]


def read_json(text: bytes, lines: bool) -> pl.DataFrame:
    """With `lines`, each line is one row."""
    # polars would force nested values of mixed types into one type, so it gets flat records only.
    opening = re.match(rb"\s*(?=\{)" if lines else rb"\s*\[\s*(?=\{)", text)
    if opening and not re.search(rb'":\s*[\[{]', text[: 2**16]):
        try:
            read = pl.read_ndjson if lines else pl.read_json
            frame = read(io.BytesIO(text), infer_schema_length=None)
            if not any(dtype.is_nested() for dtype in frame.dtypes):
                return frame
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            pass
    if lines:
        numbered = enumerate(text.rstrip().split(b"\n"), 1)
        return _frame([_load(line, number) if line.strip() else None for number, line in numbered])
    return _frame(_records(_load(text)))
