"""The library inside other people's programs: threads, forks and read-only folders."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import ROOT

import rankgauge as rg

SNACKS = ROOT / "examples" / "snacks.csv"

FORKING = """
import json, multiprocessing, sys
import numpy as np
import rankgauge as rg

def everything(name):
    random = np.random.default_rng(1)
    data = rg.read(sys.argv[1])
    rg.write(data, f"{name}.csv")
    report = rg.report(f"{name}.csv", output=f"{name}.html")
    found = rg.search({"a": "red apples", "b": "red pears"}, {"q": "red apple"})
    fused = rg.fuse({"one": found, "two": {"q": {"b": 2.0, "a": 1.0}}})
    try:
        rg.read("absent.csv")
    except rg.InputError as error:
        problem = str(error)
    return json.dumps([
        report.consensus.to_dict(), report.consensus.to_polars().shape, str(report.verdict),
        rg.aggregate(data, "mvr").to_dict(), rg.plan(data, count=3).assignments,
        found.to_dict(), fused.to_dict(), rg.evaluate({"q": {"a": 1}}, {"run": found}).to_dict(),
        rg.links([("a", "b"), ("b", "c")]).to_dict(), problem,
        [rg.simulate("mallows", items=9, rankings=2, rng=random).truth for _ in range(2)],
    ])

parent = everything("parent")
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(json.dumps([parent, *pool.map_async(everything, ["child"]).get(60)]))
"""


def test_threads_get_the_same_report():
    expected = rg.report(SNACKS).to_dict()
    with ThreadPoolExecutor(4) as pool:
        assert [r.to_dict() for r in pool.map(rg.report, [SNACKS] * 4)] == [expected] * 4


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_what_its_parent_did(tmp_path):
    command = [sys.executable, "-c", FORKING, SNACKS]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    parent, child = map(json.loads, json.loads(done.stdout))
    assert child == parent
    assert (tmp_path / "child.csv").read_text() == (tmp_path / "parent.csv").read_text()


def test_kernels_compile_where_no_cache_can_be_written():
    script = """
import numba.core.caching
numba.core.caching.CacheImpl._locator_classes = []
import rankgauge as rg
ranking = rg.aggregate(rg.Rankings.from_array([[0, 1, 2]] * 100_000), "dowdall").ranking
print(ranking[0].score)
"""
    assert float(subprocess.check_output([sys.executable, "-c", script])) == 100_000
