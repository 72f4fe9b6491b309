"""Sizes past which a job is refused before it starts."""

from rankgauge.core.errors import TooLargeError

MAX_ITEMS = 10_000_000
MAX_TABLE_BYTES = 4 * 2**30


def require_memory(job: str, needed_bytes: float, alternative: str) -> None:
    """Refuse a job whose tables would be past the limit, naming what to do instead."""
    if needed_bytes > MAX_TABLE_BYTES:
        raise TooLargeError(
            f"{job} would need about {needed_bytes / 2**30:,.1f} GB of memory, "
            f"and the limit is {MAX_TABLE_BYTES / 2**30:.0f} GB",
            alternative,
        )
