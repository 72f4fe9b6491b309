"""The layouts in which documents and queries are saved. Each yields (id, text, line)."""

import csv
import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike
from rankgauge.formats.text import suffix_of

Record: TypeAlias = tuple[str, str, int]
#: Cells, and the line on which they start.
_Row: TypeAlias = tuple[list[str], int]

ID_FIELDS = ("id", "_id", "docid", "doc_id", "docno", "document_id", "pid", "qid", "query_id")
MAIN_FIELDS = ("text", "contents", "content", "body", "query")
SIDE_FIELDS = ("title", "headline", "abstract")
#: A title or notes may stand above a table.
ROWS_ABOVE_HEADER = 10

_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<!--[^<>]*-->")
_SPACE = re.compile(r"[\s\ufeff]*")
_BETWEEN_OBJECTS = re.compile(r"[\s\ufeff,\[\]]*")
_OPENING = re.compile(r"\s*(?:<[^<>]*>\s*){0,4}?<(doc|top)(?:\s[^<>]*)?>", re.I)
_DOCNO = re.compile(r"<docno>([^<]*)</docno>", re.I)
_TOPIC_PART = re.compile(r"<(\w+)>\s*(?:(Number|Topic|Description|Narrative):)?([^<]*)", re.I)


def is_sgml(text: str) -> bool:
    return bool(_OPENING.match(text))


def records(text: str, path: PathLike, pick: "Picker", notes: list[str]) -> Iterator[Record]:
    """Read a file in whichever layout it has. What may have been misread is added to `notes`."""
    if "\n" not in text:
        text = text.replace("\r", "\n")
    suffix = suffix_of(path)
    if opening := _OPENING.match(text):
        return (_documents if opening[1].lower() == "doc" else _topics)(text, path, pick)
    if suffix in ("json", "jsonl", "ndjson") or re.match(r'[\s\[]*\{\s*"', text):
        return _json(text, path, pick)
    first = text[:1_000].partition("\n")[0]
    commas = suffix == "csv" or ("\t" not in first and _is_header(re.split("[,;]", first), False))
    return _table(text, path, pick, commas, notes)


def without_markup(text: str) -> str:
    return html.unescape(_TAG.sub(" ", text))


class Picker:
    """Finds the id and the text among a record's fields."""

    def __init__(self, fields: Sequence[str] | None) -> None:
        self.fields = fields
        #: The fields that were asked for, and that no record has had so far.
        self._unmet = {_plain_name(field): field for field in fields or ()}
        self._choices: dict[tuple[Any, ...], tuple[Any, list[Any]]] = {}

    def __call__(self, record: Mapping[Any, Any]) -> tuple[Any, str]:
        keys = tuple(record)
        if keys not in self._choices:
            self._choices[keys] = self._choose(keys)
        id_key, text_keys = self._choices[keys]
        return record[id_key], " ".join([text_of(record[key]) for key in text_keys])

    def meet(self, names: Iterable[object]) -> None:
        for name in names if self._unmet else ():
            self._unmet.pop(_plain_name(name), None)

    @property
    def unmet(self) -> list[str]:
        return list(self._unmet.values())

    def _choose(self, keys: tuple[Any, ...]) -> tuple[Any, list[Any]]:
        self.meet(keys)
        named = {_plain_name(key): key for key in keys}
        present = ", ".join(map(str, keys))
        id_key = next((named[name] for name in ID_FIELDS if name in named), None)
        if id_key is None:
            raise InputError(f"there is no id among the fields ({present})", "Name one `id`.")
        if self.fields:
            wanted = [_plain_name(field) for field in self.fields]
        elif named.keys() & MAIN_FIELDS:
            wanted = [*SIDE_FIELDS, *MAIN_FIELDS]
        else:
            wanted = [name for name in named if name and named[name] != id_key]
        chosen = [named[name] for name in wanted if name in named]
        if not chosen:
            raise InputError(
                f"there is no {' or '.join(self.fields or ['text'])} among the fields ({present})",
                "Name the fields that hold the text.",
            )
        return id_key, chosen


def _plain_name(key: object) -> str:
    return re.sub("[ -]", "_", str(key).strip().strip('"').lower())


def text_of(value: Any) -> str:
    """All the text in a value, however it is nested."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return " ".join(map(text_of, value))
    if isinstance(value, bytes):
        raise InputError("a text is given as bytes", "Decode it first.")
    return "" if value is None or value != value else str(value)


def _json(text: str, path: PathLike, pick: Picker) -> Iterator[Record]:
    # Numbers stay as they are spelt, or the id 1.10 would become 1.1.
    parse = json.JSONDecoder(parse_float=str, parse_int=str, strict=False).raw_decode
    line, start, end = 1, 0, 0
    while (at := _BETWEEN_OBJECTS.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", start, at)
        start = at
        try:
            record, end = parse(text, at)
            if not isinstance(record, dict):
                raise InputError("this is not a JSON object", 'Write {"id": ..., "text": ...}.')
            name, body = pick(record)
        except (json.JSONDecodeError, RecursionError) as error:
            problem = f"this is not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"
            raise InputError(problem, "Write one whole object on each line.", path, line) from None
        except InputError as error:
            raise InputError(error.problem, error.cure, path, line) from None
        yield name, body, line


def _table(
    text: str, path: PathLike, pick: Picker, commas: bool, notes: list[str]
) -> Iterator[Record]:
    rows = (row for row in _rows(text, path, commas) if any(map(str.strip, row[0])))
    head = list(islice(rows, ROWS_ABOVE_HEADER + 1))
    start = next((at + 1 for at, row in enumerate(head) if _is_header(row[0], at == 0)), 0)
    header, header_line = head[start - 1] if start else ([], 0)
    if not header:
        if pick.fields:
            cure = "Add one, with `id`."
            raise InputError("there is no header to name the fields", cure, path, 1)
        start = _past_titles(head)
        notes += (f"{path}: {doubt}" for doubt in _doubts(head, start))
    for cells, line in chain(head[start:], rows):
        if len(cells) < 2:
            cure = f"Write an id, a {'comma' if commas else 'tab'} and the text on each line."
            raise InputError("this line has no id, or no text after it", cure, path, line)
        if not header:
            yield cells[0], " ".join(cells[1:]), line
            continue
        last = len(header) - 1
        cells = [*cells[:last], *[""] * (last - len(cells)), " ".join(cells[last:])]
        try:
            name, body = pick(dict(zip(header, cells, strict=True)))
        except InputError as error:
            raise InputError(error.problem, error.cure, path, header_line) from None
        yield name, body, line


def _is_header(cells: list[str], is_first: bool) -> bool:
    names = {*map(_plain_name, cells)}
    if is_first and _plain_name(cells[0]) in ID_FIELDS:
        return True
    return bool(names & {*ID_FIELDS} and names & {*MAIN_FIELDS, *SIDE_FIELDS})


def _past_titles(head: list[_Row]) -> int:
    """How many rows at the top are remarks, or several words with no text beside them."""
    for at, (cells, _) in enumerate(head):
        # A lone cell may be a record that lacks its tab, so it must show that it is a remark.
        remark = len(cells) == 1 and cells[0].startswith(("#", "sep="))
        title = len(cells) > 1 and not "".join(cells[1:]).strip() and not _could_be_id(cells[0])
        if not (remark or title):
            return at
    return 0


def _could_be_id(cell: str) -> bool:
    return len(cell.split()) == 1


def _doubts(head: list[_Row], start: int) -> Iterator[str]:
    """What is odd about the first rows of a table without a header."""
    if start:
        yield f"what stands above line {head[start][1]} was passed over as a title."
    rows = [cells for cells, _ in head[start:] if len(cells) > 1]
    if len(rows) < 2:
        return
    numbered = [bool(re.search(r"\d", cells[0])) for cells in rows]
    cure = "Name the columns `id` and `text` in a header."
    if not any(_could_be_id(cells[0]) for cells in rows) and all(_could_be_id(c[1]) for c in rows):
        yield f"the first column was read as the ids, but looks like text. {cure}"
    elif (all(numbered[1:]) and not numbered[0]) or _plain_name(rows[0][1]) in ("", *MAIN_FIELDS):
        yield f"line {head[start][1]} was read as data, but may be a header or a title. {cure}"


def _rows(text: str, path: PathLike, commas: bool) -> Iterator[_Row]:
    lines = text.split("\n")
    # Most TSV is not quoted, and a stray quotation mark in it must not swallow the next lines.
    if not commas and (all("\t" in line or not line.strip() for line in lines) or '"' not in text):
        for number, line in enumerate(lines, 1):
            cells = line.rstrip("\r").split("\t")
            yield [_unquoted(cell) for cell in cells] if '"' in line else cells, number
        return
    mark = re.search("[,;\t]", text) if commas else None
    delimiter = mark[0] if mark else "\t"
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, strict=True)
    number = 1
    try:
        for cells in reader:
            yield cells, number
            number = reader.line_num + 1
    except csv.Error:
        cure = "Keep each text on the line of its id, or quote it whole and double its quotes."
        raise InputError("a quotation runs on from here", cure, path, number) from None


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if quoted else cell


def _elements(text: str, path: PathLike, tag: str) -> Iterator[tuple[str, int]]:
    """The content of each element of this name, and the line on which it opens."""
    line, counted, opened = 1, 0, None
    for mark in re.finditer(rf"<(/?){tag}(?:\s[^<>]*)?>", text, re.I):
        if opened is None:
            line += text.count("\n", counted, mark.start())
            counted = mark.start()
        if bool(mark[1]) == (opened is None):
            break
        if opened is not None:
            yield text[opened : mark.start()], line
        opened = None if mark[1] else mark.end()
    else:
        if opened is None:
            return
    cure = f"Put each between <{tag}> and </{tag}>, and check that the file is whole."
    raise InputError(f"this <{tag}> is never closed, or never opened", cure, path, line)


def _documents(text: str, path: PathLike, pick: Picker) -> Iterator[Record]:
    names = "|".join(map(re.escape, pick.fields or ["docno", "docid", "dochdr", "docoldno"]))
    element = re.compile(rf"<({names})(?:\s[^<>]*)?>([^<]*(?:<(?!/?\1\b)[^<]*)*)</\1>", re.I)
    for content, line in _elements(text, path, "DOC"):
        if not (number := _DOCNO.search(content)):
            raise InputError("this document has no id", "Give it a <DOCNO>.", path, line)
        if pick.fields:
            found = element.findall(content)
            pick.meet(tag for tag, _ in found)
            body = " ".join(inner for _, inner in found)
        else:
            body = element.sub(" ", content)
        yield number[1], without_markup(body), line


def _topics(text: str, path: PathLike, pick: Picker) -> Iterator[Record]:
    wanted = [field.lower() for field in pick.fields or ["title"]]
    pick.meet(wanted)
    for content, line in _elements(text, path, "top"):
        parts = {tag.lower(): (label, body) for tag, label, body in _TOPIC_PART.findall(content)}
        if absent := [tag for tag in ["num", *wanted] if tag not in parts]:
            cure = f"Add it, or choose query fields from: {', '.join(parts)}."
            raise InputError(f"this topic has no <{absent[0]}>", cure, path, line)
        label, number = parts["num"]
        # NIST's early topics say "Number: 051", and their judgments say 51.
        number = re.sub(r"^\s*0+(?=\d+\s*$)", "", number) if label else number
        yield number, html.unescape(" ".join(parts[tag][1] for tag in wanted)), line
