"""Loading BVH and FBX, against assimp with no post-processing."""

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
from benchmarks.loading import compare
from benchmarks.timing import Row

# Files of the corpus, and the target ratio for each.
REAL = {"bvh/cmu_01_01.bvh": 3.0, "fbx/pab_arnaud.fbx": 1.0, "fbx/pab_walk.fbx": 1.0, "fbx/pab_run.fbx": 1.0}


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


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        write_bvh(Path(folder, "capture.bvh"))
        yield from compare(Path(folder, "capture.bvh"), 3.0)
        sizes = json.loads(subprocess.check_output([sys.executable, "-m", "tests.formats.fbx.large", folder]))
        for name, size in sizes.items():
            yield from compare(Path(folder, f"{name}.fbx"), 1.0, f"{size / 1e6:.0f} MB of FBX, {name}", size)
    corpus = os.environ.get("MORPHPOSE_CORPUS")
    with warnings.catch_warnings(action="ignore", category=mp.MorphposeWarning):
        for name, target in REAL.items() if corpus else ():
            path = Path(str(corpus), "characters", name)
            yield next(compare(path, target, f"`{path.name}`, {path.stat().st_size / 1e6:.1f} MB"))
