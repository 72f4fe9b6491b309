"""The whole study of the paper, with both real data sets."""

import json
import os
import subprocess
import tempfile
import time

import psutil
from harness import PUBLIC_DATA, RANKGAUGE, Row, Timing


def _megabytes(process):
    """Of the process and its workers together. Shared pages count for each."""
    try:
        return sum(p.memory_info().rss for p in [process, *process.children(True)]) / 2**20
    except psutil.NoSuchProcess:
        return 0


def rows():
    data = ["--dublin", PUBLIC_DATA / "preflib/00001-00000002.soi"]
    data += ["--agh", PUBLIC_DATA / "preflib/00009-00000001.soc"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as printed:
        options = ["--workers", "2", "--json", "-o", os.path.join(folder, "paper")]
        start, peak = time.perf_counter(), 0
        study = psutil.Popen([*RANKGAUGE, "study", "paper", *data, *options], stdout=printed)
        while study.poll() is None:
            peak = max(peak, _megabytes(study))
            time.sleep(0.1)
        timing = Timing(time.perf_counter() - start, peak)
        if study.returncode:
            raise subprocess.CalledProcessError(study.returncode, study.args)
        printed.seek(0)
        results = json.load(printed)["results"]
    exact = all(row["mean"] == 1 for row in results if row["measure"] == "optimal")
    met = exact and timing.seconds < 300 and timing.megabytes < 2048
    yield Row("`study paper` on 2 cores", timing, "", "5 minutes, 2 GB, `mvr` exact", met)
