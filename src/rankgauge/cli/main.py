"""The process: how it starts, and how it ends without a traceback."""

import _thread
import gc
import os
import signal
import sys
import threading
from typing import Any

from rankgauge.core.errors import RankgaugeError

INTERRUPTED = 130


def _watch_for_ctrl_c() -> threading.Event:
    pressed, report = threading.Event(), sys.unraisablehook

    def interrupt(*_: Any) -> None:
        pressed.set()
        raise KeyboardInterrupt

    def repeat_if_lost(failure: Any) -> None:
        """An exception inside a callback of the compiler is printed and dropped."""
        if failure.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        elif not pressed.is_set():
            report(failure)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = repeat_if_lost
    return pressed


def _run() -> None:
    from rankgauge.cli.app import app
    from rankgauge.cli.output import fail, showing_progress

    try:
        with showing_progress():
            app(prog_name="rankgauge")
    except RankgaugeError as error:
        fail(error)
    except MemoryError:
        fail(RankgaugeError("the memory ran out", "Free some, or work on a part of the data."))
    except OSError as error:
        # What is left in the buffer would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            fail(RankgaugeError(error.strerror or str(error), file=error.filename))


def main() -> None:
    # Imports make many objects and no garbage, and idle BLAS threads only slow the start.
    gc.set_threshold(100_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    pressed = _watch_for_ctrl_c()
    try:
        _run()
    except (KeyboardInterrupt, Exception):
        # Libraries turn an interrupt into errors of their own, such as a failed import.
        if not pressed.is_set():
            raise
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # Spares the collection at exit.
