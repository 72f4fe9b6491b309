"""The measures, one consensus, and the agreement of two rankings."""

import math
from typing import Any

from rankgauge.api.opening import opened
from rankgauge.core.arrays import Seed
from rankgauge.measures.quality import Quality, measure
from rankgauge.methods.consensus import Consensus, consensus
from rankgauge.methods.registry import DEFAULT_METHOD, find_method, method_name


def quality(data: Any, *, base: float = math.e, rng: Seed = 0, **reading: Any) -> Quality:
    with opened(data, **reading) as source:
        return measure(source, base=base, rng=rng)


def aggregate(
    data: Any, method: str = DEFAULT_METHOD, *, unranked: str | None = None, **options: Any
) -> Consensus:
    name = method_name(method)
    with opened(data, unranked) as source:
        return consensus(source, name, find_method(name)(source, **options))
