import pytest

from rankgauge.core import rankings
from rankgauge.formats.streaming import blocks, heaps, partition, paths, table_pieces


@pytest.fixture
def tiny_pieces(request, monkeypatch):
    """Small files stream as huge ones do."""
    size = getattr(request, "param", 3000)
    monkeypatch.setattr(blocks, "LOOKAHEAD_BYTES", 400)
    monkeypatch.setattr(paths, "LARGE_BYTES", 0)
    monkeypatch.setattr(partition, "HEAD_BYTES", 2000)
    monkeypatch.setattr(partition, "TABLE_BLOCK_BYTES", size)
    monkeypatch.setattr(partition, "BALLOT_BLOCK_BYTES", size)
    monkeypatch.setattr(table_pieces, "PIECE_CELLS", size // 4)
    monkeypatch.setattr(heaps, "HEAP_ROWS", size // 10)
    monkeypatch.setattr(heaps, "MOST_WAYS", 3)
    monkeypatch.setattr(rankings, "MIN_CHUNK_ENTRIES", 1)
    monkeypatch.setattr(rankings, "MAX_CHUNK_ENTRIES", size // 4)
