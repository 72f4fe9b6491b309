"""Time and peak memory, each contender in a fresh process.

A suite is a module `bench_NAME.py` with a function `rows()` that yields `Row`s.
"""

import compileall
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PUBLIC_DATA = Path(os.environ.get("RANKGAUGE_DATA", ROOT.parent / "shared" / "data"))
#: Generated inputs are kept here between runs.
CACHE = Path(tempfile.gettempdir()) / "rankgauge-benchmarks"
RANKGAUGE = [sys.executable, "-m", "rankgauge"]
#: A Python for the one peer that needs a newer version than ours. `uv run` sets UV.
SCIKIT_LR = (
    os.environ.get("UV", str(ROOT / ".tools" / "bin" / "uv")),
    *("run", "--no-project", "--isolated", "--python", "3.13", "--with", "scikit-lr", "python"),
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    #: What the timed call returned, where JSON can hold it, or what the command printed.
    value: object = None

    def __str__(self):
        time_ = f"{self.seconds:.3g} s" if self.seconds >= 0.1 else f"{self.seconds * 1e3:.3g} ms"
        return f"{time_}, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Row:
    job: str
    ours: object
    peer: str
    target: str
    #: None where there is no target.
    met: bool | None

    def __str__(self):
        verdict = {True: "met", False: "**missed**", None: ""}[self.met]
        return f"| {self.job} | {self.ours} | {self.peer} | {self.target} | {verdict} |"


def race(job, ours, peer_name, peer, times):
    """The row for a target of being `times` as fast as a peer."""
    ratio = peer.seconds / ours.seconds
    return Row(job, ours, f"{peer_name}: {peer} ({ratio:,.1f}x)", f"{times:g}x", ratio >= times)


def cached(name, make):
    """The path of a generated input, which `make(path)` writes if it is not there yet."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        scratch = CACHE / f"new-{name}"
        make(scratch)
        scratch.rename(path)
    return path


def _run(command, env=None):
    # A child's peak memory starts from its parent's, so a small process stands between them.
    launcher = (
        "import os, subprocess, sys, time; start = time.perf_counter();"
        "_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0);"
        "print(f'\\n{time.perf_counter() - start} {usage.ru_maxrss}'); sys.exit(status > 0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", launcher, *map(str, command)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    printed, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, kilobytes = map(float, figures.split())
    return Timing(seconds, kilobytes / 1024, printed)


def time_command(command, repeat=3, warm=True, env=None):
    """The median time of a whole process. A run to warm up fills numba's cache first."""
    compileall.compile_dir(ROOT / "src", quiet=1)
    runs = [_run(command, env) for _ in range(warm + repeat)][warm:]
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def time_call(prepare, *args, repeat=3, warm=True, python=(sys.executable,)):
    """The median time of `prepare(*args)()`: `prepare` sets up, and returns the call to time.

    It is a function of a suite, and the arguments fit JSON. Memory is the whole process's peak.
    """
    task = json.dumps([prepare.__module__, prepare.__name__, args, repeat, warm], default=str)
    run = _run([*python, __file__, task])
    seconds, value = json.loads(run.value.splitlines()[-1])
    return Timing(seconds, run.megabytes, value)


def _serve(module, function, args, repeat, warm):
    call = getattr(importlib.import_module(module), function)(*args)
    times = []
    for _ in range(warm + repeat):
        value = None
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    print("\n" + json.dumps([statistics.median(times[warm:]), value], default=lambda _: None))


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
