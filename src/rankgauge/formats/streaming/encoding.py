"""What a worker does with one piece: encode its rankings, and report what it found."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from rankgauge.core.account import Account
from rankgauge.core.arrays import Ints
from rankgauge.core.errors import from_line
from rankgauge.core.rankings import Rankings
from rankgauge.core.source import Item, Reading
from rankgauge.core.spool import Packed
from rankgauge.formats.options import ReadOptions
from rankgauge.formats.preflib import rankings_of, read_orders
from rankgauge.formats.reading import naming, read_rankings
from rankgauge.formats.streaming.partition import Partition, Piece

if TYPE_CHECKING:
    from rankgauge.formats.batches import Evidence, Part


@dataclass(frozen=True)
class Found:
    """All that the client learns of a piece."""

    items: tuple[Item, ...]
    entries: int
    account: Account
    #: For ballots: the file's number, its reading and whether that is assumed, and the voters.
    file: int = 0
    reading: tuple[Reading, bool] = ("unseen", False)
    voters: float = 0
    #: For tables.
    evidence: "Evidence | None" = None
    #: A hash for each of the piece's clusters.
    clusters: Ints | None = None


def _of_ballots(data: Rankings, file: Partition, voters: float) -> tuple[Found, Packed]:
    reading = data.unranked, data.assumed
    found = Found(data.items, len(data.rows.codes), data.account, file.number, reading, voters)
    return found, Packed.of(data.rows)


def encoded_part(part: "Part") -> tuple[Found, Packed]:
    data, hashes = part.rankings, None
    rows = data.rows
    if part.clusters is not None:
        hashes, numbers = np.unique(part.clusters.hash(0).to_numpy(), return_inverse=True)
        rows = replace(rows, clusters=numbers)
    found = Found(
        data.items, len(rows.codes), data.account, evidence=part.evidence, clusters=hashes
    )
    return found, Packed.of(rows)


def encode_piece(options: ReadOptions, piece: Piece) -> Iterator[tuple[Found, Packed]]:
    file, span = piece
    with naming(file.path):
        if not file.ballots:
            from rankgauge.formats.batches import read_batch
            from rankgauge.formats.streaming.table_pieces import table_rows

            for rows in table_rows(file, span, options):
                yield encoded_part(read_batch(*rows))
        elif span is None:
            yield _of_ballots(read_rankings(file.path, options), file, 0)
        else:
            for text, line in file.texts(span):
                with from_line(line):
                    chunk, account, voters = read_orders(file.guide, text + b"\n"[text[-1] == 10 :])
                yield _of_ballots(rankings_of(file.guide, chunk, account), file, voters)
