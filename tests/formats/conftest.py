import pytest

import rankgauge as rg


@pytest.fixture
def read(tmp_path):
    """Read a file with this content, in which ` / ` ends a line."""

    def read_text(text, name="t.csv", **options):
        content = text if isinstance(text, bytes) else (text.replace(" / ", "\n") + "\n").encode()
        (tmp_path / name).write_bytes(content)
        return rg.read(tmp_path / name, **options)

    return read_text


@pytest.fixture
def shown():
    """Rankings as `A>B=C / 2:B>A`."""

    def group(tied):
        return "=".join(sorted(map(str, tied))) if isinstance(tied, frozenset) else str(tied)

    return lambda data: " / ".join(
        f"{count:g}:" * (count != 1) + ">".join(map(group, row))
        for row, count in zip(data, data.counts.tolist(), strict=True)
    )
