"""Calling the jobs of native_peer.py, which run in another process."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class NativeJob(NamedTuple):
    result: NDArray[Any]
    run: Callable[[], None]  # the two pipes add some tens of microseconds


def momentum_python() -> str:
    if "MOMENTUM_PYTHON" not in os.environ:
        raise ImportError("set MOMENTUM_PYTHON to a Python that has pymomentum-core, as `make bench` does")
    return os.environ["MOMENTUM_PYTHON"]


@contextmanager
def native_job(name: str, path: Path, python: str = sys.executable) -> Iterator[NativeJob]:
    with TemporaryDirectory() as folder:
        result = Path(folder, "result.npy")
        # With -P, the other modules in this folder can't hide those of the standard library.
        command = [
            python,
            "-P",
            str(Path(__file__).with_name("native_peer.py")),
            name,
            str(path),
            str(result),
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:

            def await_answer() -> None:
                assert child.stdout
                if child.stdout.readline() != b"\n":
                    raise RuntimeError(f"the peer's job {name!r} failed")

            def run() -> None:
                assert child.stdin
                child.stdin.write(b"\n")
                await_answer()

            await_answer()
            yield NativeJob(np.load(result), run)
