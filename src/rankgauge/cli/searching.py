"""The commands `index` and `search`."""

import os
from typing import Annotated, Any

import typer

from rankgauge.cli.options import Json
from rankgauge.cli.output import note, show
from rankgauge.cli.runs import file_of, print_run
from rankgauge.reporting.text import counted

SHOWN_DEPTH = 10


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


Language = Annotated[
    str | None, _option("NAME", "Whose stemmer and stop words to use: english by default, or none.")
]
StopWords = Annotated[
    str | None, _option("FILE|none", "Words to leave out, in place of the language's.")
]
Stem = Annotated[
    bool | None, typer.Option("--stem/--no-stem", help="Whether to stem words. By default, yes.")
]
Fields = Annotated[
    str | None, _option("A,B", "The fields, columns or tags that hold a document's text.")
]


def index(
    documents: Annotated[
        str, typer.Argument(metavar="DOCS", help="JSON Lines, TSV, TREC SGML, or a folder.")
    ],
    output: Annotated[str, _option("DIR", "The folder to save the index in.", "--output", "-o")],
    language: Language = None,
    stop_words: StopWords = None,
    stem: Stem = None,
    fields: Fields = None,
    as_json: Json = False,
) -> None:
    """Index documents once, to search them many times."""
    from rankgauge.api import searching

    made = searching.index(
        documents, output, language=language, stop_words=stop_words, stem=stem, fields=fields
    )
    show(made, as_json)


def search(
    documents: Annotated[
        str, typer.Argument(metavar="DOCS_OR_DIR", help="Documents, or a saved index.")
    ],
    queries: Annotated[str | None, _option("FILE", "TSV, JSON Lines or TREC topics.")] = None,
    query: Annotated[
        list[str] | None, _option("TEXT", "One query. May be repeated.", "--query", "-q")
    ] = None,
    model: Annotated[
        str, _option("NAME", "bm25 (the default), tfidf, bim, boolean or maron-kuhns.")
    ] = "bm25",
    output: Annotated[str | None, _option("RUN", "Write a TREC run.", "--output", "-o")] = None,
    depth: Annotated[
        int | None,
        _option(
            "K",
            "Results for each query: 1,000 in a run or JSON, 10 in a table, all for boolean.",
            "--depth",
            "-k",
        ),
    ] = None,
    k1: Annotated[float | None, _option("X", "How slowly bm25 saturates: 1.2.", "--k1")] = None,
    b: Annotated[float | None, _option("X", "How far bm25 evens out lengths: 0.75.", "--b")] = None,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Improve each query from its top results.")
    ] = False,
    judgments: Annotated[
        str | None,
        _option("QRELS", "Judgments for relevance feedback, or those of the past queries."),
    ] = None,
    feedback_documents: Annotated[
        int | None, _option("N", "Top results to learn from: 20.")
    ] = None,
    feedback_terms: Annotated[int | None, _option("N", "Terms to take from them: 40.")] = None,
    feedback_weight: Annotated[
        float | None, _option("X", "Those terms' share of the new query: 0.5.")
    ] = None,
    past_queries: Annotated[
        str | None, _option("FILE", "The searches that maron-kuhns learns from.")
    ] = None,
    query_fields: Annotated[
        str | None, _option("A,B", "What holds a query's text, such as title,desc.")
    ] = None,
    language: Language = None,
    stop_words: StopWords = None,
    stem: Stem = None,
    fields: Fields = None,
    as_json: Json = False,
) -> None:
    """Rank documents for each query."""
    from rankgauge.api import searching
    from rankgauge.retrieval.search.plan import model_name

    model = model_name(model)
    tabulated = output is None and not as_json
    result = searching.search(
        documents,
        queries,
        query=query and [os.fsencode(text).decode(errors="replace") for text in query],
        model=model,
        depth=SHOWN_DEPTH if depth is None and tabulated and model != "boolean" else depth,
        output=file_of(output),
        k1=k1,
        b=b,
        feedback=feedback,
        judgments=judgments,
        feedback_documents=feedback_documents,
        feedback_terms=feedback_terms,
        feedback_weight=feedback_weight,
        past_queries=past_queries,
        query_fields=query_fields,
        language=language,
        stop_words=stop_words,
        stem=stem,
        fields=fields,
    )
    if tabulated or as_json:
        show(result, as_json)
    elif file_of(output) is None:
        print_run(result.run, result.notes)
    else:
        for sentence in *result.notes, f"Wrote {counted(result.results, 'result')} to {output}.":
            note(sentence)
