"""From paths to a spool. Workers read the files; the client sees only names, plans and totals."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import count, islice
from operator import add
from typing import Any

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import Ints
from rankgauge.core.errors import InputError, TooLargeError
from rankgauge.core.executor import Executor
from rankgauge.core.limits import MAX_ITEMS
from rankgauge.core.progress import tracked
from rankgauge.core.spool import Codes, Spool
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.preflib import check_voters
from rankgauge.formats.reading import check_options, naming
from rankgauge.formats.streaming.blocks import Span, probe, spans
from rankgauge.formats.streaming.encoding import Found, encode_piece
from rankgauge.formats.streaming.partition import Partition, Piece, survey
from rankgauge.formats.streaming.paths import expanded

_COMPLETE = ("PrefLib soc", "PrefLib toc")


def scan(paths: Sequence[str], options: ReadOptions, executor: Executor, name: str) -> Spool:
    """Read the files once, and leave them encoded with the executor. `name` is for messages."""
    files = _surveyed(paths, options, executor)
    pieces, plan = _pieces(files, executor), files[0].guide
    held: Iterable[tuple[Found, Any]]
    if files[0].ballots or not plan.together:
        held = tracked(
            executor.hold(partial(encode_piece, options), pieces), "Reading", len(pieces)
        )
    else:
        from rankgauge.formats.streaming.regrouping import encode_grouped

        held = encode_grouped(files, pieces, options, executor)
    spool, found = _spooled(held, executor)
    if not spool.parts:
        raise InputError("holds no rankings", "Check that the files have any rows.", name)
    if files[0].ballots:
        return _settled_ballots(spool, files, found, options, name)
    return _settled_tables(spool, files, found, name)


def _survey(options: ReadOptions, model: Partition | None, file: Partition) -> Partition:
    with naming(file.path):
        surveyed = survey(file, options, model)
        check_options(surveyed.kind, options)
        return surveyed


def _largest_first(paths: Sequence[str]) -> list[str]:
    """The largest file shows the layout best."""
    files = expanded(paths)
    largest = max(files, key=lambda path: os.path.isfile(path) and os.path.getsize(path))
    return sorted(files, key=largest.__ne__)


def _surveyed(paths: Sequence[str], options: ReadOptions, executor: Executor) -> list[Partition]:
    (names,) = executor.map(_largest_first, [paths])
    first, *others = map(Partition, names, count())
    (model,) = executor.map(partial(_survey, options, None), [first])
    return [model, *executor.map(partial(_survey, options, model), others)]


def _probe(task: tuple[str, int, int, bool]) -> Any:
    with naming(task[0]):
        return probe(*task)


def _pieces(files: list[Partition], executor: Executor) -> list[Piece]:
    def starts(file: Partition) -> range:
        return range(*file.body[:2], file.step) if file.body else range(0)

    cut = [file for file in files if file.access == "bytes"]
    stretches = [(f.path, start, f.step, f.kind == "csv") for f in cut for start in starts(f)]
    probes = executor.map(_probe, stretches)
    pieces: list[Piece] = []
    for file in files:
        own: Iterable[Span | None] = [file.body]
        if file.body and file.access == "bytes":
            own = spans(file.body, list(islice(probes, len(starts(file)))))
        elif file.access == "rows":
            own = (Span(start, start + file.step, start + 1) for start in starts(file))
        pieces += [(file, span) for span in own]
    return pieces


def _numbered(numbers: dict[Any, int], names: Sequence[Any]) -> Ints:
    return np.fromiter(map(numbers.__getitem__, names), np.int32, len(names))


def _spooled(held: Iterable[tuple[Found, Any]], executor: Executor) -> tuple[Spool, list[Found]]:
    """Number the items and clusters of all pieces alike, forgetting each piece's own names."""
    items: dict[Any, int] = defaultdict(count().__next__)
    clusters: dict[Any, int] = defaultdict(count().__next__)
    parts, found = [], []
    for piece, handle in held:
        codes = _numbered(items, piece.items)
        if len(items) > MAX_ITEMS:
            raise TooLargeError(f"there are more than {MAX_ITEMS:,} items", "Rank fewer at a time.")
        same = np.array_equal(codes, np.arange(len(codes)))
        related = None if piece.clusters is None else _numbered(clusters, piece.clusters.tolist())
        if piece.entries:
            parts.append((handle, Codes(None if same else codes, related, piece.entries)))
        found.append(replace(piece, items=(), clusters=None))
    account = reduce(add, [piece.account for piece in found] or [Account()])
    spool = Spool(
        items=tuple(items), account=account, executor=executor, parts=tuple(parts), size=len(items)
    )
    return spool, found


def _one_reading(readings: Iterable[tuple[str, str]]) -> None:
    """Takes the reading that each file states, and its path."""
    stated = dict(readings)
    if len(stated) > 1:
        problem = f"is to be read as `below`, but {stated['unseen']} as `unseen`"
        raise InputError(problem, "Choose one with `--unranked`.", stated["below"])


def _settled_ballots(
    spool: Spool, files: list[Partition], found: list[Found], options: ReadOptions, name: str
) -> Spool:
    voters = defaultdict(list)
    for piece in found:
        voters[piece.file].append(piece.voters)
    for file in (file for file in files if file.guide):
        with naming(file.path):
            check_voters(file.guide, math.fsum(voters[file.number]))
    spool = replace(spool, account=replace(spool.account, file=name))
    if given := options.get("unranked"):
        return spool.with_reading(given)
    _one_reading((piece.reading[0], files[piece.file].path) for piece in found)
    # A file that is complete over its own items is partial beside the items of the others.
    widened = len(files) > 1 and spool.tally.entries < spool.tally.rows * spool.size
    silent = [f for f in found if f.reading[1] or (widened and f.account.layout in _COMPLETE)]
    reason = "PrefLib files do not say" if silent else found[0].account.reading_reason
    return spool.with_reading(found[0].reading[0], assumed=bool(silent), reason=reason or "")


def _settled_tables(spool: Spool, files: list[Partition], found: list[Found], name: str) -> Spool:
    from rankgauge.formats.settling import renaming, settled

    _one_reading((file.guide.reading[0], file.path) for file in files if file.guide.reading)
    plan = next((file.guide for file in files if file.guide.reading), files[0].guide)
    evidence = reduce(add, (piece.evidence for piece in found if piece.evidence))
    with naming(name):
        names, emptied = renaming(spool, plan, evidence), 0
        if names.codes is not None:
            nameless = replace(names, items=tuple(range(len(names.items))))
            raw = spool
            spool = replace(
                raw, items=names.items, finish=lambda chunk: nameless.of_chunk(chunk)[0]
            )
            emptied = raw.tally.rows - spool.tally.rows
        spool = spool.with_account(names.of_account(spool.account, emptied))
        return settled(spool, plan, evidence, name)
