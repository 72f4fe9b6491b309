"""Every method, by name. Modules load on demand, so that listing the names costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

from rankgauge.core.errors import unknown_name

if TYPE_CHECKING:
    from rankgauge.methods.method import Method

METHODS = {
    "auto": "auto:auto",
    "plackett-luce": "plackett_luce:plackett_luce",
    "bradley-terry": "bradley_terry:bradley_terry",
    "borda": "positional:borda",
    "dowdall": "positional:dowdall",
    "extension-borda": "positional:extension_borda",
    "competition-graph": "positional:competition_graph",
    "mvr": "mvr:mvr",
    "copeland": "condorcet:copeland",
    "schulze": "condorcet:schulze",
    "ranked-pairs": "condorcet:ranked_pairs",
    "instant-runoff": "runoff:instant_runoff",
    "markov-chain": "markov:markov_chain",
    "rrf": "positional:rrf",
    "rra": "rra:rra",
}
ALIASES = {"kemeny": "mvr", "irv": "instant-runoff"}
DEFAULT_METHOD = "auto"


def method_name(name: str) -> str:
    """The registered spelling of a name."""
    spelling = str(name).strip().lower().replace("_", "-")
    spelling = ALIASES.get(spelling, spelling)
    if spelling not in METHODS:
        raise unknown_name("method", name, METHODS)
    return spelling


def find_method(name: str) -> "Method":
    module, function = METHODS[method_name(name)].split(":")
    found: Method = getattr(import_module(f"rankgauge.methods.{module}"), function)
    return found
