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
    "fitting",
    "morphing",
    "bending",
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

# These hold OpenBLAS to an older, slower kernel, which would flatter us.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def amount(value: float, unit: str) -> str:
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
    share, limit = max((row.flops / flops, "FMA rate"), (row.traffic / bandwidth, "bandwidth"))
    reach = f"{share / row.ours:.0%} of {limit}" if share else ""
    times = amount(row.ours, row.unit), amount(row.theirs, row.unit)
    return [row.work, row.peer, *times, f"**{ratio:.{1 if ratio >= 3 else 2}f}×**", target, reach]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no area named {unknown.pop()!r}")
    if any(name in os.environ for name in HANDICAPS):
        fair = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
        return subprocess.call([sys.executable, "-m", "benchmarks", *areas], env=fair)
    from benchmarks.machine import measure

    machine = measure()
    print(f"{machine}\n\n| Work | Peer | morphpose | Peer's | Ratio | Target | Reaches |\n|{'---|' * 7}")
    for area in areas:
        for row in import_module(f"benchmarks.{area}").rows():
            print(f"| {' | '.join(cells(row, machine.flops, machine.bandwidth))} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
