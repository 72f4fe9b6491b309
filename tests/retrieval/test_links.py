import json

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.io import mmwrite
from support import cli, column, public

import rankgauge as rg
from rankgauge.core import executor

CHAIN = [("a", "b"), ("b", "c")]
WEIGHTED = [("é", "007", 2), ("007", "7", 0.5), ("é", "7", 1), ("7", "é", 1)]
CLEAN = "é 007 2\n007 7 0.5\né 7 1\n7 é 1\n"


def scores(*args, **options):
    result = rg.links(*args, **options)
    assert result.converged
    return column(result, "score")


def digraph(edges):
    graph = nx.DiGraph()
    for source, target, *weight in edges:
        before = graph.get_edge_data(source, target, {"weight": 0})["weight"]
        graph.add_edge(source, target, weight=before + (weight or [1])[0])
    return graph


def random_edges(seed, pages=40, links=90):
    rng = np.random.default_rng(seed)
    return [(*map(str, rng.integers(pages, size=2)), rng.random()) for _ in range(links)]


@pytest.mark.parametrize("name", ["polblogs", "cora"])
def test_real_graphs_match_networkx(name):
    path = public(f"retrieval/{name}/edges.tsv")
    graph = digraph(line.split() for line in path.read_text().splitlines())
    assert scores(path) == pytest.approx(nx.pagerank(graph, tol=1e-15, max_iter=999), abs=1e-10)
    hubs, authorities = nx.hits(graph, tol=1e-14)
    result = rg.links(path, "hits")
    assert (result.converged, result.unique) == (True, True)
    assert column(result, "score") == pytest.approx(authorities, abs=1e-10)
    assert column(result, "hub") == pytest.approx(hubs, abs=1e-10)


@pytest.mark.parametrize("name", ["polblogs", "cora"])
def test_real_graphs_without_damping(name):
    path = public(f"retrieval/{name}/edges.tsv")
    graph = digraph(line.split() for line in path.read_text().splitlines())
    moves = nx.to_scipy_sparse_array(graph).astype(float)
    outgoing, size = moves.sum(axis=1), len(graph)
    moves = sparse.diags_array(1 / np.maximum(outgoing, 1)) @ moves
    # With almost no damping, the linear system has almost the same answer.
    system = (sparse.eye_array(size) - (1 - 1e-10) * moves.T).tocsc()
    solved = sparse.linalg.spsolve(system, np.ones(size))
    expected = dict(zip(graph, solved / solved.sum(), strict=True))
    assert scores(path, damping=1) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_weights_and_personalisation_match_networkx(seed):
    edges, damping = random_edges(seed), [0, 0.5, 0.85, 0.99][seed % 4]
    jump = {edges[0][0]: 1, edges[1][1]: 3} if seed > 3 else None
    expected = nx.pagerank(digraph(edges), damping, jump, tol=1e-15, max_iter=9999)
    assert scores(edges, damping=damping, personalisation=jump) == pytest.approx(expected, abs=1e-9)
    assert scores(edges, "hits") == pytest.approx(nx.hits(digraph(edges))[1], abs=1e-8)


def test_a_chain():
    assert scores(CHAIN) == pytest.approx({"a": 0.1844, "b": 0.3412, "c": 0.4744}, abs=5e-5)
    assert scores(CHAIN, personalisation=["b"])["a"] == 0


def test_a_periodic_graph_converges_without_damping():
    star = [("a", "b"), ("a", "c"), ("b", "a"), ("c", "a"), ("d", "a"), ("e", "d")]
    result = rg.links(star, damping=1)
    assert column(result, "score") == pytest.approx(
        {"a": 0.5, "b": 0.25, "c": 0.25, "d": 0, "e": 0}
    )
    assert [row.rank for row in result.ranking] == [1, 2, 2, 4, 4]


def test_long_cycles_and_paths_converge_without_damping():
    edges = [(page, (page + 1) % 300) for page in range(300)] + [(300 + p, 0) for p in range(50)]
    edges += [(350, 350)]
    expected = {page: (page < 300) * 350 / 351 / 300 for page in range(350)} | {350: 1 / 351}
    assert scores(edges, damping=1) == pytest.approx(expected, abs=1e-9)
    path = [(page, page + 1) for page in range(1, 3_000)]
    expected = {page: page / (1_500 * 3_001) for page in range(1, 3_001)}
    assert scores(path, damping=1) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("method", ["pagerank", "hits"])
def test_stopping_early_is_stated(method):
    result = rg.links(random_edges(0), method, max_iterations=3)
    assert (result.converged, result.iterations) == (False, 3)
    assert "not converged" in result.notes[0]


def test_two_equal_stars_have_one_stated_answer():
    stars = [(hub, f"{hub}{leaf}") for hub in "ab" for leaf in range(3)] + [("c", "d")]
    result = rg.links(stars, "hits")
    assert result.to_dict() == rg.links(stars[::-1], "hits").to_dict()
    assert not result.unique
    assert "not unique" in result.notes[0]
    assert [row.score for row in result.ranking] == pytest.approx([1 / 6] * 6 + [0] * 4)
    assert [row.rank for row in result.ranking] == [1] * 6 + [7] * 4
    assert rg.links([*stars, ("a", "a3")], "hits").unique


@pytest.mark.parametrize("method", ["pagerank", "hits"])
def test_threads_do_not_change_the_scores(method, monkeypatch):
    edges = random_edges(1, 30, 600)
    whole = scores(edges, method)
    monkeypatch.setattr("rankgauge.retrieval.links.graph.LINKS_PER_BAND", 50)
    with executor.using(executor.SERIAL):
        serial = scores(edges, method)
    assert scores(edges, method) == serial == pytest.approx(whole, abs=1e-12)


def test_matrices_frames_and_arrays(tmp_path):
    rows = [(0, 1, 2.0), (1, 2, 1.0), (0, 2, 1.0), (2, 0, 0.0)]
    expected = scores(rows)
    sources, targets, weights = zip(*rows, strict=True)
    matrix = sparse.csr_array((weights, (sources, targets)))
    sparse.save_npz(tmp_path / "m.npz", matrix)
    mmwrite(tmp_path / "m.mtx", matrix)
    frame = {"weight": weights, "to": targets, "from": sources}
    for edges in (
        matrix,
        tmp_path / "m.npz",
        np.array(rows),
        pd.DataFrame(frame),
        pl.DataFrame(frame),
    ):
        assert scores(edges) == pytest.approx(expected)
    assert matrix.nnz == 4
    assert scores(tmp_path / "m.mtx") == pytest.approx({p + 1: v for p, v in expected.items()})
    assert scores(matrix, personalisation=np.array([0, 2, 0])) == scores(rows, personalisation=[1])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "# Directed, as usual\n# From\tTo\n" + CLEAN.replace(" ", "\t") + "\n# end\n",
        "% one\n  " + CLEAN.replace(" ", "   ").replace("\n", " \r\n"),
        "source,target,weight\n" + CLEAN.replace(" ", ", "),
        "#u;v;w\n" + CLEAN.replace(" ", ";"),
        '"é" "007" 2\n"007" "7" 0.5\n"é" "7"\n"7" "é"',
        'Weight,Type,Target ID,Source ID\n2,"x,y",007,é\n.5,,7,007\n1,,7,é\n1,,é,7\n,,,\n',
        "My links;;\n;;\nfrom;to;weight\n" + CLEAN.replace(" ", ";").replace(".", ","),
        "é 007\né 007\n007 7\né 7\n7 é\n",
    ],
)
def test_ways_to_save_an_edge_list(tmp_path, text):
    (tmp_path / "edges").write_bytes(text.encode())
    assert scores(tmp_path / "edges") == pytest.approx(scores(WEIGHTED))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_workbooks_and_parquet(tmp_path, suffix):
    table = pl.DataFrame(WEIGHTED, {"source": str, "target": str, "weight": float}, orient="row")
    (table.write_excel if suffix == "xlsx" else table.write_parquet)(tmp_path / f"edges.{suffix}")
    assert scores(tmp_path / f"edges.{suffix}") == pytest.approx(scores(WEIGHTED))


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("1 2\n2 01\n", {"1", "2", "01"}),
        ("u v\n1 2\n2 3\n", {"1", "2", "3"}),
        ("New York\tSan José\n", {"New York", "San José"}),
        ("#a,#b\n#b,#c\n", {"#a", "#b", "#c"}),
        ("a b\n#c d\n", {"a", "b"}),
    ],
)
def test_names_are_kept_as_spelt(tmp_path, text, pages):
    (tmp_path / "edges").write_bytes(text.encode())
    assert set(scores(tmp_path / "edges")) == pages


@pytest.mark.parametrize("text", ["1 2.0\n2 1.0\n", "a b\nB a\n", "\xe9 a\na e\u0301\n"])
def test_names_that_are_nearly_the_same_get_a_note(tmp_path, text):
    (tmp_path / "edges").write_bytes(text.encode())
    assert "separate pages" in rg.links(tmp_path / "edges").notes[0]


@pytest.mark.parametrize("above", ["", "page;weight\n", "sep=;\nOur pages;\n\npage;weight\n"])
def test_a_personalisation_file(tmp_path, above):
    (tmp_path / "jump").write_text(above + "a;1,5\nc;3\n")
    expected = scores(CHAIN, personalisation={"a": 1, "c": 2})
    assert scores(CHAIN, personalisation=tmp_path / "jump") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("# x\n\na b\nc\n", 4),
        ("a b 1\nb c -1\n", 2),
        ("a b\nNew York c\n", 2),
        ("a,b,nan", 1),
        ("source,target\na,b\nLi, Dan,b\n", 3),
        ("a;b;1,200\n", 1),
        ("target,weight\na,1\n", None),
        ("", None),
    ],
)
def test_a_bad_line_is_named(tmp_path, text, line):
    (tmp_path / "edges").write_text(text)
    with pytest.raises(rg.InputError) as caught:
        rg.links(tmp_path / "edges")
    assert (caught.value.file, caught.value.line) == (tmp_path / "edges", line)


@pytest.mark.parametrize(
    ("edges", "options"),
    [
        ([], {}),
        (["ab"], {}),
        ([("a", None)], {}),
        ([("a", "b", -1)], {}),
        (sparse.eye_array(2, 3), {}),
        (np.ones((3, 3)), {}),
        (CHAIN, {"damping": 2}),
        (CHAIN, {"method": "hits", "damping": 0.5}),
        (CHAIN, {"personalisation": {"x": 1}}),
        (CHAIN, {"personalisation": {"a": 0}}),
        (CHAIN, {"run": {"q": {"x": 1}}}),
    ],
)
def test_bad_input_is_refused(edges, options):
    with pytest.raises(rg.InputError):
        rg.links(edges, **options)


def test_a_run_is_ranked_by_each_querys_subgraph():
    edges = random_edges(2)
    graph = digraph(edges)
    results = list(graph)[:12]
    run = {"q": {page: -rank for rank, page in enumerate([*results, "new"])}, "r": {"new": 1}}
    base = set(results[:4]).union(*(nx.all_neighbors(graph, page) for page in results[:4]))
    for method, options, expected in (
        ("hits", {"root": 4}, nx.hits(graph.subgraph(base))[1]),
        ("pagerank", {}, scores(edges)),
    ):
        ranked = rg.links(edges, method, run=run, **options)
        assert ranked.run["q"] == pytest.approx({p: expected.get(p, 0) for p in run["q"]}, abs=1e-9)
        assert rg.fuse([run, ranked]).run["r"] == {"new": 2 / 61}


def test_the_command(tmp_path):
    (tmp_path / "edges").write_text("a b\nb c\n")
    (tmp_path / "jump").write_text("page,weight\nb,2\n")
    (tmp_path / "run").write_text("1 Q0 a 1 2 t\n1 Q0 c 2 1 t\n")
    found = json.loads(cli("links", "edges", "--method", "hits", "--json", cwd=tmp_path).stdout)
    assert found["ranking"][0] == {"item": "b", "rank": 1, "score": 0.5, "component": 1, "hub": 0.5}
    cli("links", "edges", "--personalisation", "jump", "--run", "run", "-o", "new", cwd=tmp_path)
    assert (tmp_path / "new").read_text().splitlines()[1] == "1 Q0 a 2 0.0 pagerank"


def test_the_table_is_written(tmp_path):
    rg.links([("a", "b"), ("b", "c")], output=tmp_path / "pages.csv")
    lines = (tmp_path / "pages.csv").read_text().splitlines()
    assert [line.split(",")[:2] for line in lines[1:]] == [["c", "1"], ["b", "2"], ["a", "3"]]
