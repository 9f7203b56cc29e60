"""Import time, in a fresh interpreter for each measurement."""

import os
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import Row

ROUNDS = 15


def seconds_to_run(statement: str) -> float:
    script = f"import time; start = time.perf_counter(); {statement}; print(time.perf_counter() - start)"
    cached = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}  # cache bytecode, as pip does when it installs
    return float(subprocess.check_output([sys.executable, "-c", script], env=cached))


def rows() -> Iterator[Row]:
    # Names are imported on first use, so the bare import alone would say little.
    statements = ["import numpy", "from morphpose import Model, PoseSpace, Take"]
    rounds = [[seconds_to_run(statement) for statement in statements] for _ in range(ROUNDS)]
    numpy, used = map(min, zip(*rounds, strict=True))
    yield Row(f"`{statements[1]}`", "`import numpy`", used, numpy, 1 / 1.3)
