"""Run the benchmarks and print a Markdown table: `python benchmarks/run.py [SUITE ...]`."""

import importlib
import sys
from pathlib import Path

SUITES = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))

if __name__ == "__main__":
    for suite in sys.argv[1:] or SUITES:
        if suite not in SUITES:
            sys.exit(f"Unknown suite {suite!r}. Choose from: {', '.join(SUITES)}.")
        print(f"\n## {suite}\n\n| Job | rankgauge | Peer | Target | |\n|---|---|---|---|---|")
        for row in importlib.import_module(f"bench_{suite}").rows():
            print(row, flush=True)
