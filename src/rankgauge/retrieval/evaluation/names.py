"""Measures by name, as ir_measures and trec_eval spell them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf

import numpy as np

from rankgauge.core.arrays import Floats
from rankgauge.core.errors import InputError, unknown_name
from rankgauge.retrieval.evaluation import formulas
from rankgauge.retrieval.evaluation.judged import Judged

DEFAULT_MEASURES = ("AP", "nDCG@10", "P@10", "R@100", "RR")
CUTOFFS = (5, 10, 15, 20, 30, 100, 200, 500, 1000)
#: What trec_eval prints when it is asked for nothing.
OFFICIAL = "NumQ NumRet NumRel NumRelRet AP GMAP Rprec Bpref RR IPrec P"
#: trec_eval's floor under a query's AP in the geometric mean.
GEOMETRIC_FLOOR = 1e-5


@dataclass(frozen=True)
class Family:
    name: str
    formula: Callable[[Judged, float], Floats]
    #: trec_eval's names, without and with a cut-off. None where there is no such form.
    whole: str | None = None
    cut: str | None = None
    #: What the name stands for if it needs a cut-off and has none.
    usual: tuple[float, ...] = CUTOFFS
    #: How the queries combine: "mean", "sum" or "geometric".
    overall: str = "mean"
    aliases: tuple[str, ...] = ()


FAMILIES = (
    Family("P", formulas.precision, cut="P", aliases=("precision",)),
    Family("R", formulas.recall, cut="recall"),
    Family("F1", formulas.f1, cut="F1"),
    Family("SetP", formulas.precision, "set_P"),
    Family("SetR", formulas.recall, "set_recall"),
    Family("SetF", formulas.f1, "set_F", aliases=("setf1",)),
    Family("AP", formulas.average_precision, "map", "map_cut"),
    Family("GMAP", formulas.average_precision, "gm_map", overall="geometric"),
    Family("Rprec", formulas.r_precision, "Rprec", aliases=("r-precision",)),
    Family("RR", formulas.reciprocal_rank, "recip_rank", "recip_rank_cut", aliases=("mrr",)),
    Family("nDCG", formulas.ndcg, "ndcg", "ndcg_cut"),
    Family("Bpref", formulas.bpref, "bpref"),
    Family("Judged", formulas.judged, "judged", "judged_cut"),
    Family("Success", formulas.success, cut="success", usual=(1, 5, 10)),
    Family(
        "IPrec", formulas.interpolated_precision, None, "iprec_at_recall", formulas.RECALL_LEVELS
    ),
    Family("11pt_avg", formulas.eleven_point, "11pt_avg"),
    Family("NumQ", formulas.queries, "num_q", overall="sum"),
    Family("NumRet", formulas.retrieved, "num_ret", overall="sum"),
    Family("NumRel", formulas.relevant, "num_rel", overall="sum"),
    Family("NumRelRet", Judged.found, "num_rel_ret", overall="sum"),
)
_BY_SPELLING = {
    spelling.lower(): family
    for family in FAMILIES
    for spelling in (family.name, family.whole, family.cut, *family.aliases)
    if spelling
}
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_NAME = re.compile(
    rf"(?P<family>.+?)(?:\(rel=(?P<rel>-?{_NUMBER})\))?(?:[@_.](?P<at>{_NUMBER}(?:,{_NUMBER})*))?"
)
# A comma divides names, unless another cut-off follows it, as in P.5,10.
_BETWEEN_NAMES = re.compile(r"[\s;]+|,(?![\d.]+(?:[,\s]|$))")


@dataclass(frozen=True)
class Measure:
    family: Family
    #: A rank, or a level of recall.
    at: float = inf
    #: A relevance threshold of its own.
    threshold: float | None = None

    @property
    def name(self) -> str:
        return self.family.name + self._own_threshold + (f"@{self.at}" if self.at < inf else "")

    @property
    def trec_name(self) -> str:
        at = f"{self.at:.2f}" if isinstance(self.at, float) else self.at
        name = self.family.whole if self.at == inf else f"{self.family.cut}_{at}"
        return f"{name}{self._own_threshold}"

    @property
    def _own_threshold(self) -> str:
        return "" if self.threshold is None else f"(rel={self.threshold:g})"

    def per_query(self, run: Judged) -> Floats:
        return self.family.formula(run.at_threshold(self.threshold), self.at)

    def additive(self, values: Floats) -> Floats:
        """The values on the scale on which they are averaged."""
        geometric = self.family.overall == "geometric"
        return np.log(np.maximum(values, GEOMETRIC_FLOOR)) if geometric else values

    def overall(self, values: Floats) -> float:
        if self.family.overall == "sum":
            return int(values.sum())
        mean = self.additive(values).mean()
        return float(np.exp(mean) if self.family.overall == "geometric" else mean)


def parse_measures(names: str | Iterable[object]) -> list[Measure]:
    """The measures that these names stand for, each once."""
    text = names if isinstance(names, str) else " ".join(map(str, names))
    words = _BETWEEN_NAMES.split(re.sub(r"\bofficial\b", OFFICIAL, text))
    measures = list(dict.fromkeys(m for word in words if word for m in _parse(word)))
    if not measures:
        raise InputError("no measure is named", f"Try: {', '.join(DEFAULT_MEASURES)}.")
    return measures


def _parse(word: str) -> list[Measure]:
    parts = _NAME.fullmatch(word.lower())
    if not parts or parts["family"] not in _BY_SPELLING:
        raise unknown_name("measure", word, (f.name + "@k" * (not f.whole) for f in FAMILIES))
    family = _BY_SPELLING[parts["family"]]
    threshold = float(parts["rel"]) if parts["rel"] else None
    if not parts["at"]:
        whole = family.whole and parts["family"] != family.cut
        return [Measure(family, at, threshold) for at in ((inf,) if whole else family.usual)]
    cutoffs: list[float] = [float(at) for at in parts["at"].split(",")]
    if not family.cut:
        raise InputError(f"{family.name} takes no cut-off", f"Write {family.name} alone.")
    if family.name == "IPrec":
        if max(cutoffs) > 1:
            raise InputError(f"{word} is past full recall", "Give a level from 0 to 1: IPrec@0.5.")
    elif all(at >= 1 and at % 1 == 0 for at in cutoffs):
        cutoffs = [int(at) for at in cutoffs]
    else:
        raise InputError(f"the cut-off of {word} is not a rank", "Give a whole number from 1 up.")
    return [Measure(family, at, threshold) for at in cutoffs]
