"""The verbs `index` and `search`."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rankgauge.core.errors import InputError
from rankgauge.core.files import PathLike, protect_inputs
from rankgauge.core.forks import fork_safe
from rankgauge.formats.text import decode, read_bytes
from rankgauge.retrieval.inputs import as_qrels
from rankgauge.retrieval.search import boolean, storage
from rankgauge.retrieval.search.analysis import NO_LANGUAGE, Analyser
from rankgauge.retrieval.search.index import Index
from rankgauge.retrieval.search.plan import Plan, check_options, model_name, some
from rankgauge.retrieval.search.results import Search
from rankgauge.retrieval.search.texts import Reader, Texts
from rankgauge.retrieval.trec import write_run

_OPERATOR = re.compile(r"\b(AND|OR|NOT)\b")


@fork_safe
def index(
    documents: Texts | Index,
    output: PathLike | None = None,
    *,
    language: str | None = None,
    stop_words: PathLike | Iterable[str] | None = None,
    stem: bool | None = None,
    fields: str | Sequence[str] | None = None,
) -> Index:
    """Index documents for `search`, and save the index in the folder `output` if one is given.

    `documents` is a file, a folder, a dict of texts by id, a list or a data frame. Given a saved
    index, this opens it. `language` (English by default) chooses the stemmer and the stop words.
    `stop_words` replaces those by a list, a file or "none". `fields` names what holds the text.
    """
    if output is not None:
        storage.check_destination(output)
    made, _ = _opened(documents, language, stop_words, stem, fields)
    if output is not None:
        storage.save(made, output)
    return made


@fork_safe
def search(
    documents: Texts | Index,
    queries: Texts | None = None,
    *,
    query: str | Sequence[str] | None = None,
    model: str = "bm25",
    depth: int | None = None,
    output: PathLike | None = None,
    k1: float | None = None,
    b: float | None = None,
    feedback: bool = False,
    judgments: Any = None,
    feedback_documents: int | None = None,
    feedback_terms: int | None = None,
    feedback_weight: float | None = None,
    past_queries: Texts | None = None,
    query_fields: str | Sequence[str] | None = None,
    language: str | None = None,
    stop_words: PathLike | Iterable[str] | None = None,
    stem: bool | None = None,
    fields: str | Sequence[str] | None = None,
) -> Search:
    """Rank documents for each query, and write the run to `output` if that is given.

    `documents` is an index, a saved one, or anything that `index` takes. `queries` is a file, a
    dict or a list; `query` is the text of one or more, which get the ids 1, 2 and so on.
    `model` is bm25, tfidf, bim, boolean or maron-kuhns. Each query gets at most `depth` results:
    by default 1,000, or every match of a Boolean query.

    `feedback` improves each query from its top results, and `judgments` from the documents judged
    relevant to it. For maron-kuhns, `judgments` are those of the `past_queries`.
    """
    options = {
        "depth": depth,
        "k1": k1,
        "b": b,
        "feedback": feedback or None,
        "judgments": judgments,
        "feedback_documents": feedback_documents,
        "feedback_terms": feedback_terms,
        "feedback_weight": feedback_weight,
        "past_queries": past_queries,
    }
    given = {name: value for name, value in options.items() if value is not None}
    model = model_name(model)
    check_options(model, given)
    inputs = [documents, queries, judgments, past_queries, stop_words]
    if output is not None:
        protect_inputs(output, inputs)
    reader = Reader(_asked(queries, query), "query", query_fields)
    texts = dict(reader)
    if model == "boolean":
        boolean.check(texts, reader.files[0] if len(reader.files) == 1 else None)
    notes, past = reader.notes, {}
    if past_queries is not None:
        past = dict(earlier := Reader(past_queries, "query", query_fields))
        notes += earlier.notes
    if query is not None and model != "boolean" and any(map(_OPERATOR.search, texts.values())):
        notes.append(f"To {model}, AND, OR and NOT are mere words. --model boolean obeys them.")
    plan = Plan(model, texts, given, None if judgments is None else as_qrels(judgments), past)
    searched, files = _opened(documents, language, stop_words, stem, fields)
    result = plan.carry_out(searched, notes)
    if output is not None:
        write_run(result.run, output, [*inputs, *files, *reader.files])
    return result


def _asked(queries: Texts | None, query: str | Sequence[str] | None) -> Texts:
    if query is not None and queries is None:
        return dict(enumerate([query] if isinstance(query, str) else query, 1))
    if query is not None or queries is None:
        raise InputError("one source of queries is needed", "Give --queries FILE or --query TEXT.")
    if isinstance(queries, str) and queries != "-" and not os.path.exists(queries):
        cure = "Check the path. To search for these words, give them as --query, or query=."
        raise InputError("there is no such file of queries", cure, queries)
    return queries


def _opened(
    documents: Texts | Index,
    language: str | None,
    stop_words: PathLike | Iterable[str] | None,
    stem: bool | None,
    fields: str | Sequence[str] | None,
) -> tuple[Index, Sequence[PathLike]]:
    """The index of these documents, and the files that it came from."""
    listed = _stop_list(stop_words)
    saved = storage.saved_file(documents) if isinstance(documents, str | os.PathLike) else None
    source = storage.load(saved) if saved else documents
    if isinstance(source, Index):
        had = source.analyser
        if (language, listed, stem, fields) != (None,) * 4:
            kept = had.stop_words if listed is None else listed
            wanted = Analyser.of(language or had.language, kept, had.stem if stem is None else stem)
            if fields or wanted != had:
                problem = (
                    "an index keeps the language, stop words, stemming and fields it was built with"
                )
                raise InputError(
                    problem, "Leave those options out, or index the documents again.", saved
                )
        return source, [saved] if saved else []

    from rankgauge.retrieval.search.building import build

    analyser, reader = Analyser.of(language, listed, stem), Reader(source, "document", fields)
    made, notes = build(reader, analyser), reader.notes
    if reader.skipped:
        notes.append(f"These files are not text, and were left out: {some(reader.skipped)}.")
    if 2 * (worded := int((made.lengths > 0).sum())) < len(made.ids):
        few = f"Only {worded:,} of the documents have" if worded else "No document has"
        notes.append(f"{few} a word to index. Check which fields hold the text.")
    if listed is None and not analyser.stop_words and analyser.language != NO_LANGUAGE:
        notes.append(f"There is no stop list for {analyser.language}: --stop-words takes yours.")
    return replace(made, notes=tuple(notes)), reader.files


def _stop_list(stop_words: PathLike | Iterable[str] | None) -> list[str] | None:
    if not isinstance(stop_words, str | os.PathLike):
        return None if stop_words is None else list(stop_words)
    return [] if stop_words == "none" else decode(read_bytes(stop_words), stop_words).split()
