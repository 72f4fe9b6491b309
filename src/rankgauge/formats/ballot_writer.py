"""Writing PrefLib and BLT files, which both hold each distinct order once, with its count."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import IO, TypeAlias

import numpy as np

from rankgauge.core.arrays import whole
from rankgauge.core.errors import InputError
from rankgauge.core.rankings import Rankings
from rankgauge.formats.names import written_names
from rankgauge.formats.preflib import READING_KEY

#: Tie groups of ids, best first.
Order: TypeAlias = list[list[int]]


def _refusal(kind: str, loss: str, instead: str = ".csv or .parquet") -> InputError:
    return InputError(f"a .{kind} file would lose {loss}", f"Write {instead} instead.")


def _distinct_orders(parts: Iterable[Rankings]) -> list[tuple[Order, float]]:
    counts: Counter[bytes] = Counter()
    for part in parts:
        rows = part.rows
        # Tied items are put in one order, so that equal rankings have equal bytes.
        group = np.repeat(rows.offsets[:-1], rows.lengths) + rows.places
        ids = rows.codes[np.argsort(group * rows.size + rows.codes, kind="stable")] + 1
        packed = np.column_stack([rows.places, ids]).tobytes()
        spans = pairwise((8 * rows.offsets).tolist())
        for (start, stop), count in zip(spans, rows.counts.tolist(), strict=True):
            counts[packed[start:stop]] += count

    def order(packed: bytes) -> Order:
        numbers = memoryview(packed).cast("i").tolist()
        entries = groupby(zip(numbers[::2], numbers[1::2], strict=True), lambda entry: entry[0])
        return [[id_ for _, id_ in tied] for _, tied in entries]

    return [(order(packed), whole(count)) for packed, count in counts.most_common()]


def _preflib(
    data: Rankings, names: list[str], orders: list[tuple[Order, float]], kind: str, title: str
) -> list[str]:
    tied = any(len(group) > 1 for order, _ in orders for group in order)
    partial = any(sum(map(len, order)) < len(names) for order, _ in orders)
    fitting = f".{'st'[tied]}o{'ci'[partial]}"
    if tied and kind[0] == "s":
        raise _refusal(kind, "the ties", fitting)
    if partial and kind[2] == "c":
        raise _refusal(kind, "which items each ranking leaves out", fitting)
    if any(count % 1 for _, count in orders):
        raise _refusal(kind, "the fractions of the counts")
    header = {
        "FILE NAME": title,
        "TITLE": title.rpartition(".")[0],
        "DESCRIPTION": "",
        "DATA TYPE": kind,
        "MODIFICATION TYPE": "original",
        **dict.fromkeys(
            ["RELATES TO", "RELATED FILES", "PUBLICATION DATE", "MODIFICATION DATE"], ""
        ),
        **({} if data.assumed and not data.below else {READING_KEY: data.unranked}),
        "NUMBER ALTERNATIVES": len(names),
        "NUMBER VOTERS": sum(count for _, count in orders),
        "NUMBER UNIQUE ORDERS": len(orders),
        **{f"ALTERNATIVE NAME {id_}": name for id_, name in enumerate(names, 1)},
    }

    def written(group: list[int]) -> str:
        return str(group[0]) if len(group) == 1 else "{" + ",".join(map(str, group)) + "}"

    return [f"# {key}: {value}" for key, value in header.items()] + [
        f"{count}: {','.join(map(written, order))}" for order, count in orders
    ]


def _blt(
    data: Rankings, names: list[str], orders: list[tuple[Order, float]], title: str
) -> list[str]:
    if not data.below and any(sum(map(len, order)) < len(names) for order, _ in orders):
        loss = "the reading `unseen`, since its ballots put left-out items below the rest"
        raise _refusal("blt", loss, ".toi, .csv or .parquet")
    ballots = [
        f"{count} {' '.join('='.join(map(str, group)) for group in order)} 0"
        for order, count in orders
    ]
    quoted = ['"' + name.replace('"', '""') + '"' for name in [*names, title]]
    return [f"{len(names)} 1", *ballots, "0", *quoted]


def write_ballots(
    first: Rankings, parts: Iterable[Rankings], kind: str, title: str, file: IO[bytes]
) -> None:
    """`parts` begins with `first`. `kind` is `blt` or one of PrefLib's types."""
    names, title = written_names(first.items), " ".join(title.split())
    for name in names:
        if name != name.strip() or len(name.splitlines()) > 1:
            raise _refusal(kind, f"the spacing of the name {name[:40]!r}")
    if first.rows.clusters is not None:
        raise _refusal(kind, "the clusters")
    orders = _distinct_orders(parts)
    if kind == "blt":
        lines = _blt(first, names, orders, title)
    else:
        lines = _preflib(first, names, orders, kind, title)
    file.write("\n".join([*lines, ""]).encode())
