"""Loading BVH against assimp, and FBX against ufbx and momentum."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import morphpose as mp
from benchmarks.loading import against_assimp, compare, memory_budget
from benchmarks.native import momentum_python, native_job
from benchmarks.timing import Budget, Row, best_times

REAL_FBX = ("pab_arnaud.fbx", "pab_walk.fbx", "pab_run.fbx")


def write_bvh(path: Path, joints: int = 31, frames: int = 60_000) -> None:
    """Write a BVH file with as many channels and digits as CMU's captures have."""
    channels = "Zrotation Yrotation Xrotation"
    lines = [
        "HIERARCHY",
        "ROOT hips",
        "{",
        "OFFSET 0 0 0",
        f"CHANNELS 6 Xposition Yposition Zposition {channels}",
    ]
    for joint in range(1, joints):
        lines += [f"JOINT joint{joint}", "{", "OFFSET 0 1 0", f"CHANNELS 3 {channels}"]
    lines += [
        "End Site",
        "{",
        "OFFSET 0 1 0",
        *"}" * (joints + 1),
        "MOTION",
        f"Frames: {frames}",
        "Frame Time: .0083333",
    ]
    rows = np.random.default_rng(0).normal(0, 30, (frames, 3 * joints + 3))
    np.savetxt(path, rows, "%.4f", header="\n".join(lines), comments="")


def timed(path: Path, job: str, python: str = sys.executable) -> list[float]:
    with native_job(job, path, python) as peer:
        np.testing.assert_equal(len(mp.load(path).faces), peer.result)
        return best_times(lambda: mp.load(path), peer.run)


def against_ufbx(path: Path, work: str) -> Row:
    ours, theirs = timed(path, "bake")
    return Row(f"Load {work}", "ufbx, with its clips baked", ours, theirs, 1)


def against_momentum(path: Path, work: str) -> Row:
    ours, theirs = timed(path, "load_character", momentum_python())
    return Row(f"Load {work}, ready to pose", "momentum", ours, theirs, 1.5)


def real_rows(folder: Path) -> Iterator[Row]:
    def title(path: Path) -> str:
        return f"`{path.name}`, {path.stat().st_size / 1e6:.1f} MB"

    yield against_assimp(folder / "bvh/cmu_01_01.bvh", 3, title(folder / "bvh/cmu_01_01.bvh"))
    for path in (folder / "fbx" / name for name in REAL_FBX):
        yield against_ufbx(path, title(path))
    yield against_momentum(folder / "fbx" / REAL_FBX[0], title(folder / "fbx" / REAL_FBX[0]))


def rows() -> Iterator[Row | Budget]:
    with tempfile.TemporaryDirectory() as folder:
        write_bvh(Path(folder, "capture.bvh"))
        yield from compare(Path(folder, "capture.bvh"), 3.0)
        sizes = json.loads(subprocess.check_output([sys.executable, "-m", "tests.formats.fbx.large", folder]))
        yield against_momentum(Path(folder, "character.fbx"), "an FBX skin of 28k vertices")
        for name, size in sizes.items():
            path, work = Path(folder, f"{name}.fbx"), f"{size / 1e6:.0f} MB of FBX, {name}"
            yield against_ufbx(path, work)
            yield memory_budget(path, work, size)
    if corpus := os.environ.get("MORPHPOSE_CORPUS"):
        with warnings.catch_warnings(action="ignore", category=mp.MorphposeWarning):
            yield from real_rows(Path(corpus, "characters"))
