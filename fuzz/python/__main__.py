"""Fuzzes the readers that are written in Python: python -m fuzz.python --seconds 60 gltf collada project"""

import argparse
import signal
import sys
from pathlib import Path
from threading import Event

from fuzz.python.campaign import run
from fuzz.python.targets import TARGETS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz.python", description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)}; by default all")
    parser.add_argument("--seconds", type=float, default=10, help="processor time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--findings", type=Path, default=Path("build/fuzz"), help="where failing inputs go")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)!r}")
    names = options.targets or list(TARGETS)
    stop = Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())  # a run that is cut short still reports
    failures = sum(run(name, options.seconds, options.seed, options.findings, stop) for name in names)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
