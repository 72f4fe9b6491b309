"""A search's options: checked before any document is read, then carried out on an index."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from rankgauge.core.errors import InputError, unknown_name
from rankgauge.core.limits import require_memory
from rankgauge.core.progress import tracked
from rankgauge.retrieval.run import Run
from rankgauge.retrieval.search import boolean
from rankgauge.retrieval.search.index import Bags, Index
from rankgauge.retrieval.search.models import BM25, BinaryIndependence, Feedback, Model, TfIdf
from rankgauge.retrieval.search.results import Search
from rankgauge.retrieval.search.scoring import Hits

DEPTH = 1000
MAX_K1 = 1000
_EXPANSION = ("feedback_terms", "feedback_weight")
_FEEDBACK = ("judgments", "feedback", "feedback_documents", *_EXPANSION)
#: Each model's options.
MODELS = {
    "bm25": ("k1", "b", *_FEEDBACK),
    "tfidf": _FEEDBACK,
    "bim": _FEEDBACK,
    "boolean": (),
    "maron-kuhns": ("past_queries", "judgments"),
}
_RANKED: dict[str, type[Model]] = {"bm25": BM25, "tfidf": TfIdf, "bim": BinaryIndependence}
_RANGES = {
    "depth": (Integral, 1, math.inf),
    "k1": (Real, 0, MAX_K1),
    "b": (Real, 0, 1),
    "feedback_documents": (Integral, 1, math.inf),
    "feedback_terms": (Integral, 1, math.inf),
    "feedback_weight": (Real, 0, 1),
}


def model_name(name: str) -> str:
    """The model that this spells, in any case and with or without hyphens."""
    spelling = re.sub(r"[\s_-]", "", str(name).lower())
    for model in MODELS:
        if model.replace("-", "") == spelling:
            return model
    raise unknown_name("model", name, MODELS)


def check_options(model: str, given: Mapping[str, Any]) -> None:
    """Refuse an option that is out of range, or that would have no effect."""
    for name, value in given.items():
        if name != "depth" and name not in MODELS[model]:
            users = " or ".join(other for other in MODELS if name in MODELS[other])
            raise InputError(f"{model} has no option {name}", f"Leave it out, or use {users}.")
        if name in _RANGES:
            kind, low, high = _RANGES[name]
            is_number = isinstance(value, kind)
            if not is_number or not low <= value <= high:
                wanted = (
                    f"a number from {low} to {high}" if kind is Real else "a whole number above 0"
                )
                raise InputError(f"{name} is {value!r}", f"Give {wanted}.")
        expands_judged = name in _EXPANSION and "judgments" in given and model != "bim"
        if name.startswith("feedback_") and "feedback" not in given and not expands_judged:
            raise InputError(f"{name} has no effect without feedback", "Add feedback.")
    if model == "maron-kuhns" and not given.keys() >= {*MODELS[model]}:
        raise InputError(
            "maron-kuhns learns from past searches", "Give --past-queries and their --judgments."
        )


@dataclass(frozen=True)
class Plan:
    model: str
    queries: dict[str, str]
    #: The options that were given, which `check_options` has passed.
    given: Mapping[str, Any]
    judgments: Run | None
    past: dict[str, str]

    def carry_out(self, index: Index, remarks: Sequence[str]) -> Search:
        depth = self.given.get("depth", None if self.model == "boolean" else DEPTH)
        most = min(depth or len(index.ids), len(index.ids))
        notes, details = [*index.notes, *remarks], dict[str, Any]()
        if self.model == "boolean":
            hits = self._match(index, most, notes)
        elif self.model == "maron-kuhns":
            hits = self._learn(index, most, notes)
        else:
            hits = self._rank(index, most, notes, details)
        tag = self.model + "-feedback" * ("feedback_documents" in details)
        run = Run(tuple(self.queries), hits.offsets, hits.documents, index.ids, hits.scores, tag)
        if len(empty := np.flatnonzero(run.lengths == 0)):
            notes.append(f"No document matches {_queries([run.queries[row] for row in empty])}.")
        sizes = len(index.ids), len(run.queries), len(run.codes)
        return Search(self.model, *sizes, depth, run, details, tuple(notes))

    def _rank(self, index: Index, depth: int, notes: list[str], details: dict[str, Any]) -> Hits:
        constants = {name: float(self.given[name]) for name in ("k1", "b") if name in self.given}
        model = _RANKED[self.model](**constants)
        details.update(asdict(model))
        queries = index.bags(list(self.queries.values()))
        if self.judgments is None and "feedback" not in self.given:
            return model.scorer(index).top(model.weigh(index, queries), depth)
        revised = self._revise(index, model, queries, notes, details)
        return model.scorer(index).top(revised, depth)

    def _revise(
        self, index: Index, model: Model, queries: Bags, notes: list[str], details: dict[str, Any]
    ) -> Bags:
        from rankgauge.retrieval.search.feedback import judged_relevant, revised

        chosen = {k: v for k, v in self.given.items() if k.startswith("feedback_")}
        settings = Feedback(
            **chosen if "feedback" in self.given else {**chosen, "feedback_documents": 0}
        )
        details.update(asdict(settings))
        judged = None
        if self.judgments is not None:
            judged = judged_relevant(index, list(self.queries), self.judgments)
            lacking = [
                q for q, n in zip(self.queries, np.diff(judged.indptr), strict=True) if not n
            ]
            if lacking:
                notes.append(f"No document here is judged relevant to {_queries(lacking)}.")
            if judged.nnz:
                notes.append(_CIRCULAR)
        return revised(index, model, queries, judged, settings)

    def _learn(self, index: Index, depth: int, notes: list[str]) -> Hits:
        from rankgauge.retrieval.search.maron_kuhns import maron_kuhns

        assert self.judgments is not None
        if self.past.items() & self.queries.items():
            notes.append(_CIRCULAR)
        return maron_kuhns(index, list(self.queries.values()), self.past, self.judgments, depth)

    def _match(self, index: Index, depth: int, notes: list[str]) -> Hits:
        matcher, rows, cut, total = boolean.Matcher(index, {}), [], [], 0
        for query, text in tracked(self.queries.items(), "Searching", len(self.queries)):
            matches = matcher.matches(boolean.parse(text, query))
            found = np.flatnonzero([] if matches is None else matches).astype(np.int32)
            rows.append((found[:depth].copy(), np.ones(min(len(found), depth))))
            cut += [query] * (len(found) > depth)
            total += len(rows[-1][0])
            require_memory("this run", 24 * total, "Give a depth, or search in parts.")
        if matcher.ignored:
            notes.append(
                f"These are not indexed, and were left out: {some(list(matcher.ignored))}. "
                "To search for stop words, index with --stop-words none."
            )
        if cut:
            notes.append(f"More than {depth:,} documents match {_queries(cut)}: the rest are cut.")
        return Hits.of(rows)


_CIRCULAR = "These results drew on their own judgments: evaluating by those would flatter them."


def some(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def _queries(ids: list[str]) -> str:
    return f"{'query' if len(ids) == 1 else 'queries'} {some(ids)}"
