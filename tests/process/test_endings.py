"""However a command ends, it leaves no traceback and no broken file."""

import os
import signal
import subprocess
import sys
import time

import pytest
from support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")
SNACKS = ROOT / "examples" / "snacks.csv"


def started(*args, **options):
    return subprocess.Popen(
        [sys.executable, *map(str, args)],
        stderr=subprocess.PIPE,
        text=True,
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def ending(process):
    errors = process.communicate(timeout=60)[1]
    return process.returncode, errors


def test_ctrl_c_while_writing_keeps_the_old_file(tmp_path):
    (output := tmp_path / "data.csv").write_text("old")
    command = "simulate mallows --rankings 100000000 --length 5 -o"
    process = started("-m", "rankgauge", *command.split(), output)
    while process.poll() is None and sum(f.stat().st_size for f in tmp_path.iterdir()) < 10_000:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert ending(process) == (130, "")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("data.csv", "old")]


@pytest.mark.parametrize(
    "loss",
    [
        "ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(2))(); time.sleep(30)",
        "try: signal.raise_signal(2)\n    except KeyboardInterrupt: raise ImportError",
    ],
)
def test_ctrl_c_that_a_library_drops_or_renames(loss):
    script = f"""
import ctypes, signal, time
from rankgauge.cli import main
def run():
    {loss}
main._run = run
main.main()
"""
    assert ending(started("-c", script)) == (130, "")


@pytest.mark.parametrize("args", [["--help"], ["report", SNACKS], ["quality", SNACKS, "--json"]])
def test_a_closed_pipe_is_quiet(args):
    reader, writer = os.pipe()
    os.close(reader)
    assert ending(started("-m", "rankgauge", *args, stdout=writer))[1] == ""
    os.close(writer)


def test_a_full_disk_under_standard_output():
    with open("/dev/full", "w") as full:
        process = started("-m", "rankgauge", "quality", SNACKS, stdout=full)
    assert ending(process) == (2, "rankgauge: No space left on device.\n")
