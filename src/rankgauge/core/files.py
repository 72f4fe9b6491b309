"""Writing files so that a failure leaves the old one, or none, and never half of one."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from rankgauge.core.errors import InputError, RankgaugeError

PathLike: TypeAlias = str | os.PathLike[str]


def protect_inputs(output: PathLike, inputs: Iterable[object]) -> None:
    """Refuse an output that is one of the inputs. Inputs that are not paths are passed over."""
    for path in inputs:
        if (
            isinstance(path, str | os.PathLike)
            and os.path.exists(path)
            and os.path.exists(output)
            and os.path.samefile(path, output)
        ):
            raise InputError("this output is also an input", "Choose another name.", output)


@contextmanager
def replacing(path: PathLike, inputs: Iterable[object] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if all goes well."""
    protect_inputs(path, inputs)
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("this is not a regular file", "Give a file name for the output.", path)
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex[:8]}-{Path(path).name[-200:]}")
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        os.replace(scratch, target)
    except OSError as error:
        raise RankgaugeError(
            f"cannot be written: {error.strerror or error}",
            "Check that the folder exists, is writable and has room.",
            path,
        ) from error
    finally:
        if os.path.exists(scratch):
            scratch.unlink()
