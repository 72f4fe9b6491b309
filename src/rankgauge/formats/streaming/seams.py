"""The parts of the in-memory readers that streaming needs by themselves."""

import re
from dataclasses import replace
from typing import Any

from rankgauge.core.rankings import Rankings
from rankgauge.formats import text

BALLOT_KINDS = ("blt", *text.PREFLIB_TYPES)


def binary_kind(raw: bytes) -> str | None:
    return text._SIGNATURES.get(raw[:4])


def text_kind(content: bytes, path: str) -> str:
    suffix, start = text.suffix_of(path), content[: 2**16].lstrip()
    shown = (kind for kind, opening in text._OPENINGS.items() if re.match(opening, start))
    return text._SUFFIXES.get(suffix) or next(shown, "json" if suffix == "json" else "csv")


def check_options(kind: str, options: Any) -> None:
    pass


def rankings_of(header: Any, chunk: Any, account: Any) -> Rankings:
    complete = header.data_type.endswith("c")
    return Rankings(
        items=header.items,
        unranked=header.unranked or "unseen",
        assumed=not (complete or header.unranked),
        account=replace(
            account, layout=f"PrefLib {header.data_type}", reading_reason="PrefLib files do not say"
        ),
        rows=chunk,
    )
