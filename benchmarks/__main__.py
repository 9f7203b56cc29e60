"""Prints two Markdown tables, of peers and of budgets, for every benchmark or for the areas named."""

import argparse
import os
import subprocess
import sys
from importlib import import_module

from benchmarks.timing import Budget, Row

AREAS = (
    "interpolation",
    "kinematics",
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


def formatted(value: float, unit: str = "s") -> str:
    if unit == "B":
        return f"{value / 1e6:.0f} MB"
    scale, name = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {name}"


def peer_cells(row: Row, flops: float, bandwidth: float) -> list[str]:
    ratio = row.theirs / row.ours
    target = "" if row.target is None else f"{round(row.target, 2):g}×{', **missed**' * (ratio < row.target)}"
    peak_seconds, limit = max((row.flops / flops, "FMA rate"), (row.traffic / bandwidth, "bandwidth"))
    utilisation = f"{peak_seconds / row.ours:.0%} of {limit}" if peak_seconds else ""
    times = formatted(row.ours), formatted(row.theirs)
    return [row.work, row.peer, *times, f"**{ratio:.{1 if ratio >= 3 else 2}f}×**", target, utilisation]


def budget_cells(budget: Budget) -> list[str]:
    allowed = formatted(budget.allowed, budget.unit) + ", **missed**" * (budget.ours > budget.allowed)
    return [budget.work, formatted(budget.ours, budget.unit), allowed, budget.rule]


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_cells(*titles)
    print("|" + "---|" * len(titles))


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
    print(machine)
    print_heading("Work", "Peer", "morphpose", "Peer's", "Ratio", "Target", "Utilisation")
    budgets = []
    for row in (row for area in areas for row in import_module(f"benchmarks.{area}").rows()):
        if isinstance(row, Budget):
            budgets.append(row)
        else:
            print_cells(*peer_cells(row, machine.flops, machine.bandwidth))
    print_heading("Work", "Cost", "Budget", "Which is")
    for budget in budgets:
        print_cells(*budget_cells(budget))
    return 0


if __name__ == "__main__":
    sys.exit(main())
