"""The longest time to reject any of the test files that exceed a limit."""

import json
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import Budget


def rows() -> Iterator[Budget]:
    seconds = json.loads(subprocess.check_output([sys.executable, "-m", "tests.formats.oversized"]))
    work = f"The slowest refusal of {len(seconds)} files past a limit, `{max(seconds, key=seconds.get)}`"
    yield Budget(work, "", max(seconds.values()), 1.0)
