import json
import re

import numpy as np
import pytest
import Stemmer
from support import public

import rankgauge as rg

#: Every combination of three words.
DOCUMENTS = {
    f"{n:03b}": " ".join(w for w, bit in zip("xyz", f"{n:03b}", strict=True) if bit == "1")
    for n in range(8)
}


def matches(text, documents=DOCUMENTS):
    return set(rg.search(documents, query=text, model="boolean")[1])


def test_cisi_queries_match_a_scan():
    stem = Stemmer.Stemmer("english").stemWords
    path = public("retrieval/cisi/docs.jsonl")
    records = map(json.loads, path.read_text().splitlines())
    terms = {r["id"]: set(stem(re.findall("[a-z0-9]+", r["text"].lower()))) for r in records}

    def translate(tokens):
        """The query in infix form, and the documents that satisfy it."""
        token = next(tokens)
        if token == ")":
            return None
        if not token.startswith("#"):
            wanted = set(stem(token.strip("'").split("-")))
            return token.strip("'"), {name for name in terms if wanted <= terms[name]}
        texts, sets = zip(*iter(lambda: translate(tokens), None), strict=True)
        if token == "#not":
            return f"NOT {texts[0]}", terms.keys() - sets[0]
        combine = set.intersection if token == "#and" else set.union
        return "(" + f" {token[1:].upper()} ".join(texts) + ")", combine(*sets)

    source = public("retrieval/cisi/CISI.BLN").read_text()
    cases = {
        number: translate(iter(re.findall(r"#\w+|'[^']*'|\)", body)))
        for number, body in re.findall(r"#q(\d+)=([^;]*);", source)
    }
    found = rg.search(path, {number: case[0] for number, case in cases.items()}, model="boolean")
    assert len(cases) == 35
    assert {q: set(found[q]) for q in cases} == {q: case[1] for q, case in cases.items()}


def test_precedence_is_pythons():
    rng = np.random.default_rng(0)

    def draw(depth):
        parts = []
        for _ in range(rng.integers(1, 4)):
            operand = (
                f"({draw(depth - 1)})" if depth and rng.random() < 0.4 else rng.choice([*"xyz"])
            )
            parts += [rng.choice(["and", "or"]), "not " * rng.integers(3) + operand]
        return " ".join(parts[1:])

    queries = [draw(2) for _ in range(100)]
    found = rg.search(DOCUMENTS, queries, model="boolean")
    for number, text in enumerate(queries):
        truths = {name: dict(zip("xyz", map(int, name), strict=True)) for name in DOCUMENTS}
        assert set(found[number]) == {name for name in DOCUMENTS if eval(text, truths[name])}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x y", {"110", "111"}),
        ('x-y NOT "z"', {"110"}),
        ("NOT(x OR y OR z)", {"000"}),
        ("x AND unknown", set()),
        ("NOT unknown", set(DOCUMENTS)),
        ("", set()),
        ("(" * 100 + "x y z" + ")" * 100, {"111"}),
        ("NOT " * 5000 + "x y z", {"111"}),
    ],
    ids=range(8),
)
def test_short_forms(text, expected):
    assert matches(text) == expected


@pytest.mark.parametrize(
    ("text", "position", "problem"),
    [
        ("x AND", 6, "a word"),
        ("x AND OR y", 7, "a word"),
        ("x ()", 4, "a word"),
        ("x AND (y OR z", 7, "this bracket is never closed"),
        ("x) y", 2, "this bracket closes nothing"),
        ('z "x y"', 3, "phrases"),
        ('z "x', 3, "this quotation"),
        ("x -y", 3, "write NOT"),
        ("x | y", 3, "write AND or OR"),
        ("x*", 1, "there are no wildcards"),
        ("(" * 10_000, 101, "brackets nest more than 100"),
    ],
    ids=range(11),
)
def test_a_syntax_error_points_at_its_position(text, position, problem):
    with pytest.raises(rg.InputError, match=f"query 1, character {position}: {problem}"):
        matches(text)


def test_every_match_comes_back_unless_a_depth_is_given():
    assert len(matches("x", ["x"] * 1500)) == 1500
    cut = rg.search(DOCUMENTS, query="x AND the", model="boolean", depth=2)
    assert list(cut[1]) == ["111", "110"]
    assert "left out: the." in cut.notes[0]
    assert "More than 2 documents match query 1" in cut.notes[1]
