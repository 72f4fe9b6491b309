"""Is this ranking data good enough, what is the consensus, how sure is it, and what comes next?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rankgauge.core import forks as _forks  # noqa: F401  (It must see every fork.)

if TYPE_CHECKING:
    from rankgauge.api.comparing import compare as compare
    from rankgauge.api.files import convert as convert
    from rankgauge.api.files import read as read
    from rankgauge.api.files import write as write
    from rankgauge.api.gauging import aggregate as aggregate
    from rankgauge.api.gauging import quality as quality
    from rankgauge.api.linking import links as links
    from rankgauge.api.planning import plan as plan
    from rankgauge.api.reports import report as report
    from rankgauge.api.runs import evaluate as evaluate
    from rankgauge.api.runs import fuse as fuse
    from rankgauge.api.searching import index as index
    from rankgauge.api.searching import search as search
    from rankgauge.api.simulating import simulate as simulate
    from rankgauge.api.simulating import thin as thin
    from rankgauge.api.studying import study as study
    from rankgauge.core.errors import InputError as InputError
    from rankgauge.core.errors import RankgaugeError as RankgaugeError
    from rankgauge.core.errors import TooLargeError as TooLargeError
    from rankgauge.core.rankings import Rankings as Rankings

__version__ = "0.1.0"

# Each name loads its module on first use, so that a command pays only for what it runs.
_HOMES = {
    "InputError": "core.errors",
    "RankgaugeError": "core.errors",
    "TooLargeError": "core.errors",
    "Rankings": "core.rankings",
    "read": "api.files",
    "write": "api.files",
    "convert": "api.files",
    "quality": "api.gauging",
    "aggregate": "api.gauging",
    "compare": "api.comparing",
    "report": "api.reports",
    "plan": "api.planning",
    "simulate": "api.simulating",
    "thin": "api.simulating",
    "study": "api.studying",
    "index": "api.searching",
    "search": "api.searching",
    "evaluate": "api.runs",
    "fuse": "api.runs",
    "links": "api.linking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rankgauge' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"rankgauge.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
