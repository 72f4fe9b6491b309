"""TREC's run and qrels files."""

import gzip
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from rankgauge.core import executor
from rankgauge.core.arrays import Floats, Ints, offsets_of
from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, replacing
from rankgauge.retrieval.fields import Block, blocks
from rankgauge.retrieval.run import Run

__all__ = ["Run", "read_qrels", "read_run", "run_text", "write_run"]

_NUMBERS = ("rank", "score", "grade")
_HEADER_STARTS = ("q", "topic")
#: The words by which a header names a field. One such as "id" may follow.
_TITLES = {
    "query": "q|query|topic",
    "document": "d|p|doc|document|corpus|passage",
    "rank": "rank",
    "value": "score|sim|similarity|grade|rel|relevance|label|judge?ment",
    "tag": "tag|run|runtag|system",
}


@dataclass(frozen=True)
class _Format:
    name: str
    #: The names of the fields, by how many a line has. The first is the usual form.
    layouts: dict[int, list[str]]
    #: The field that orders the documents.
    value: str
    #: Whether more fields may follow.
    open_ended: bool = False

    @property
    def cure(self) -> str:
        usual = " ".join(next(iter(self.layouts.values())))
        return f"Write each line of {self.name} as `{usual}`, with spaces or tabs between."


_RUN_FIELDS = ["query", "Q0", "document", "rank", "score", "tag"]
_RUN = _Format("a run", {6: _RUN_FIELDS, 5: _RUN_FIELDS[:5]}, "score", open_ended=True)
_QRELS = _Format(
    "qrels", {4: ["query", "0", "document", "grade"], 3: ["query", "document", "grade"]}, "grade"
)


def read_run(path: PathLike) -> Run:
    """Lines of `query Q0 document rank score tag`. The scores give the order."""
    return _Reader(path, _RUN).read()


def read_qrels(path: PathLike) -> Run:
    """Lines of `query 0 document grade`, as the ideal run: its scores are the grades."""
    return _Reader(path, _QRELS).read()


class _Parsed(NamedTuple):
    block: Block
    lines: int
    #: Comments and blank lines, from 0.
    skipped: Ints
    #: The first line that is not as it should be.
    wrong: int | None
    #: The length and the query of each stretch of lines that share one.
    stretches: pl.DataFrame
    documents: pl.Series
    values: Floats


class _Reader:
    def __init__(self, path: PathLike, form: _Format) -> None:
        self.path, self.form = path, form
        self.layout: list[str] = []
        self.open_ended = form.open_ended
        self.separator: bytes | None = None
        self.tag = "run"
        self.lines_read = 0
        self.header: tuple[Block, int] | None = None
        self.skipped: list[Ints] = []

    def read(self) -> Run:
        stretches, names, values = [], [], []
        for parsed in executor.current().map(self._parse, self._blocks()):
            if parsed.wrong is not None:
                fields = next(islice(parsed.block.lines(), parsed.wrong, None))
                raise self._error(fields, parsed.wrong)
            self.skipped.append(self.lines_read + parsed.skipped)
            self.lines_read += parsed.lines
            stretches.append(parsed.stretches)
            names.append(parsed.documents)
            values.append(parsed.values)
        if not any(map(len, names)):
            return Run.build([], [0], [], [], [])
        lengths, owners = pl.concat(stretches).select("len", "value")
        queries = owners.unique(maintain_order=True)
        rows = owners.cast(pl.Enum(queries)).to_physical().to_numpy()
        offsets = offsets_of(np.bincount(rows, lengths.to_numpy()).astype(np.int64))
        scores = np.concatenate(values)
        del values
        order: Ints = np.arange(len(scores), dtype=np.int32)
        if (rows[1:] < rows[:-1]).any():
            order = np.argsort(np.repeat(rows, lengths.to_numpy()), kind="stable").astype(np.int32)
            scores = scores[order]
        run = Run(tuple(queries.to_list()), offsets, order, pl.concat(names), scores, self.tag)
        for _ in executor.current().map(self._finish, run.pieces()):
            pass
        return run

    def _blocks(self) -> Iterator[Block]:
        """From the first one with content."""
        for block in blocks(self.path):
            if self.layout:
                yield replace(block, separator=self.separator)
            elif first := self._first_with_content(block):
                yield first
            else:
                lines = block.text.count(b"\n")
                self.skipped.append(self.lines_read + np.arange(lines))
                self.lines_read += lines

    def _parse(self, block: Block) -> _Parsed:
        def columns(*names: str) -> dict[str, tuple[int, Any]]:
            return {
                name: (at, pl.Float64 if name in _NUMBERS else pl.String)
                for at, name in enumerate([*self.layout, "more"])
                if name in names
            }

        table = block.table(columns("query", "document", self.form.value))
        values = table[self.form.value].to_numpy(writable=True)
        unfit = np.isnan(values) if self.form is _RUN else ~np.isfinite(values)
        # The other fields need a look only if there are too many or too few.
        if not block.has_fields(len(table) * len(self.layout)):
            for other in block.table(columns("query", "rank", self.layout[-1], "more")):
                if other.name != "more":
                    unfit |= other.is_null().to_numpy()
                elif not self.open_ended:
                    unfit |= other.is_not_null().to_numpy()
        skip = table["query"].str.starts_with("#").fill_null(True).to_numpy(writable=True)
        if self.header and self.header[0] is block:
            skip[self.header[1]] = True
        wrong = next(map(int, np.flatnonzero(unfit & ~skip)), None)
        if skip.any():
            table, values = table.filter(~skip), values[~skip]
        stretches = table["query"].rle().struct.unnest()
        return _Parsed(
            block, len(skip), np.flatnonzero(skip), wrong, stretches, table["document"], values
        )

    def _first_with_content(self, block: Block) -> Block | None:
        """The block as it is to be read, if it has a line that settles the fields."""
        for line, fields in enumerate(block.lines()):
            if fields and not fields[0].startswith("#"):
                self.separator = _separator(fields)
                block = replace(block, separator=self.separator)
                self._find_layout(block, line)
                return block
        return None

    def _find_layout(self, block: Block, line: int) -> None:
        fields, *following = islice(block.lines(), line, line + 2)
        titles = re.sub(r"(?i) (id|no)\b", "", " ".join(fields)).split()
        roles = [_role(title, self.form) for title in titles]
        needed = "query", "document", self.form.value
        if all(roles.count(role) == 1 for role in needed) and not any(
            _is_number(field) for field in fields if field != "0"
        ):
            if not line and block.raw.startswith((b"\t", b",", b";")):
                roles.insert(0, None)  # pandas gives its index no name.
            self.layout = [
                role if role and roles.count(role) == 1 else f"other {at}"
                for at, role in enumerate(roles)
            ]
            self.header = block, line
            # Only in the usual order does the rank show a space in an id.
            self.open_ended &= self.layout[2:5] == _RUN_FIELDS[2:5]
            fields = following[0] if following else []
        else:
            widest = max(self.form.layouts) if self.open_ended else len(fields)
            self.layout = self.form.layouts.get(min(len(fields), widest), [])
            if not self.layout:
                raise self._error(fields, line)
            if fields[0].lower().startswith(_HEADER_STARTS) and all(
                field[0].isalpha() and not _is_number(field) for field in fields[1:]
            ):
                self.header, fields = (block, line), []
        self.tag = dict(zip(self.layout, fields, strict=False)).get("tag", self.tag)

    def _error(self, fields: list[str], line: int) -> InputError:
        problem = f"this line has {len(fields)} field{'s' * (len(fields) != 1)}"
        cure = self.form.cure
        if self.header and not self.open_ended and self.layout not in self.form.layouts.values():
            cure = "Fill each column of the header, and use no spaces within a field."
        if self.layout and len(fields) >= len(self.layout):
            for name, field in zip(self.layout, fields, strict=False):
                if name in _NUMBERS and not _is_number(field):
                    problem = f"the {name} {field[:40]!r} is not a number"
                    break
        elif (self.form, len(fields)) in ((_RUN, 4), (_QRELS, 6)) and not self.layout:
            cure += " It looks like " + (
                "qrels." if self.form is _RUN else "a run: qrels go first."
            )
        return InputError(problem, cure, self.path, self.lines_read + line + 1)

    def _finish(self, run: Run) -> None:
        """Put a piece in order, and refuse a document that one of its queries lists twice."""
        run.put_in_order()
        keys = run.fingerprints()
        keys.sort()
        suspects = keys[1:][keys[1:] == keys[:-1]]
        if not len(suspects):
            return
        entries = np.flatnonzero(np.isin(run.fingerprints(), suspects))
        # A code is still the entry's position in the file.
        entries = entries[np.argsort(run.codes[entries])]
        codes = run.codes[entries]
        repeats = pl.DataFrame(
            {"row": run.rows_of(entries), "document": run.ids(codes), "code": codes}
        )
        repeats = repeats.filter(~pl.struct("row", "document").is_first_distinct())
        if len(repeats):
            repeat = repeats.row(0, named=True)
            lines = np.delete(np.arange(self.lines_read), np.concatenate(self.skipped))
            raise InputError(
                f"query {run.queries[repeat['row']]!r} lists {repeat['document']!r} a second time",
                "Keep one line for each document of a query.",
                self.path,
                int(lines[repeat["code"]]) + 1,
            )


def _separator(fields: list[str]) -> bytes | None:
    """What a spreadsheet put between the fields of this first line, if one saved it."""
    for mark in ",;":
        if all(field.endswith(mark) for field in fields[:-1]) and "".join(fields).count(mark) > 1:
            return mark.encode()
    return b" " if fields[0][0] == fields[0][-1] == '"' else None


def _role(title: str, form: _Format) -> str | None:
    word = re.sub(r"[\W_]", "", title.lower())
    for role, words in _TITLES.items():
        if re.fullmatch(f"({words})(id|no|name)?", word):
            return form.value if role == "value" else role
    return None


def _is_number(field: str) -> bool:
    return bool(pl.Series([field]).cast(pl.Float64, strict=False).is_finite()[0])


def run_text(run: Run) -> Iterator[str]:
    """The lines of a run file, in pieces, with every digit that it takes to read back the same."""
    _refuse_ids("query", pl.Series(run.queries, dtype=pl.String), r"^$|^#|[\x00 \t-\r]")
    tag = pl.lit("_".join(run.tag.split()) or "run")
    for piece in run.pieces():
        table = piece.to_polars()
        _refuse_ids("document", table["document"], r"^$|[\x00 \t-\r]")
        lines = table.select("query", pl.lit("Q0"), "document", "rank", "score", tag=tag)
        yield lines.write_csv(include_header=False, separator=" ", quote_style="never")


def _refuse_ids(kind: str, ids: pl.Series, unfit: str) -> None:
    wrong = ids.filter(ids.str.contains(unfit))
    if len(wrong):
        raise InputError(
            f"a run file cannot hold the {kind} id {wrong[0]!r}",
            "Use ids without spaces, and start no query id with #.",
        )


def write_run(run: Run, path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Write a run, packed if the name ends in .gz. It refuses to replace one of `inputs`."""
    with replacing(path, inputs) as scratch, scratch.open("wb") as raw:
        packed = scratch.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 1, raw, mtime=0) if packed else nullcontext(raw) as file:
            for piece in run_text(run):
                file.write(piece.encode())
