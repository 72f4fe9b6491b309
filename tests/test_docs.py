"""Every page runs from top to bottom, in an empty folder with a copy of examples/.

A block with `title="NAME"` is saved as that file. In a `console` block, each `$` line must
succeed and print the lines below it. `python` blocks share one namespace.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def runnable(page):
    blocks = BLOCK.findall(page.read_text())
    return [block for block in blocks if block[0] in {"console", "python"} or block[1]]


PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if runnable(page)
]


def run_console(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for step in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *expected = step.splitlines()
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env={**os.environ, "PATH": path}
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        printed = " ".join((done.stdout + done.stderr).split())
        for line in expected:
            if line.strip() != "...":
                assert " ".join(line.split()) in printed, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, title, text in runnable(page):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "console":
            run_console(text)
        else:
            exec(compile(text, str(page), "exec"), namespace)


def test_the_reference_matches_the_code():
    refreshed = runpy.run_path(ROOT / "scripts" / "reference.py")["refreshed"]
    stale = [p.name for p in ROOT.glob("docs/*.md") if refreshed(p.read_text()) != p.read_text()]
    assert not stale, "Run scripts/reference.py."
