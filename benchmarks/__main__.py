"""Prints a Markdown table of every benchmark, or of the areas named."""

import argparse
import os
import subprocess
import sys
from importlib import import_module

from benchmarks.timing import Row

AREAS = (
    "interpolation",
    "limbs",
    "playing",
    "fitting",
    "morphing",
    "deformation",
    "autodiff",
    "rendering",
    "shadows",
    "recording",
    "viewer",
    "loading",
    "collada",
    "characters",
    "refusals",
    "importing",
    "scaling",
    "keys",
)

# These variables can force OpenBLAS to use an older, slower kernel, which would be unfair to the peers.
BLAS_OVERRIDES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def formatted(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 1e6:.0f} MB"
    scale, name = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {name}"


def cells(row: Row, flops: float, bandwidth: float) -> list[str]:
    ratio = row.theirs / row.ours
    target = (
        ""
        if row.target is None
        else f"{round(row.target, 2):g}×{'' if ratio >= row.target else ', **missed**'}"
    )
    peak_seconds, limit = max((row.flops / flops, "FMA rate"), (row.traffic / bandwidth, "bandwidth"))
    utilisation = f"{peak_seconds / row.ours:.0%} of {limit}" if peak_seconds else ""
    times = formatted(row.ours, row.unit), formatted(row.theirs, row.unit)
    return [row.work, row.peer, *times, f"**{ratio:.{1 if ratio >= 3 else 2}f}×**", target, utilisation]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no area named {unknown.pop()!r}")
    if any(name in os.environ for name in BLAS_OVERRIDES):
        environment = {name: value for name, value in os.environ.items() if name not in BLAS_OVERRIDES}
        return subprocess.call([sys.executable, "-m", "benchmarks", *areas], env=environment)
    from benchmarks.machine import measure

    machine = measure()
    print(f"{machine}\n\n| Work | Peer | morphpose | Peer's | Ratio | Target | Utilisation |\n|{'---|' * 7}")
    for area in areas:
        for row in import_module(f"benchmarks.{area}").rows():
            print(f"| {' | '.join(cells(row, machine.flops, machine.bandwidth))} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
