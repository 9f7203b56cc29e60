"""How jobs scale: the cost at ten times the usual size, against the cost at the usual size.

Each run has a fresh process, so that its peak memory can be measured.
"""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import morphpose as mp
from benchmarks.fitting import made_up_capture
from benchmarks.loading import terrain, write_rows
from benchmarks.timing import Budget
from morphpose._analysis.experiments.trial import Method

# Above 10, to allow for sorting and for data that outgrows a cache. A quadratic job would grow 100 times.
GROWTH = 15
FLAT = 1.1  # the growth of constant memory, which allows for a video's index
SIZE = (320, 240)

ASE_OBJECT = """*GEOMOBJECT {{ *NODE_NAME "{0}" *NODE_PARENT "{1}" *NODE_TM {{ *TM_POS {0} 0 0 }}
*MESH {{
*MESH_VERTEX_LIST {{ *MESH_VERTEX 0 {0} 0 0 *MESH_VERTEX 1 {0} 9 0 *MESH_VERTEX 2 {0}.9 0 9 }}
*MESH_FACE_LIST {{ *MESH_FACE 0: A: 0 B: 1 C: 2 }}
}}
*TM_ANIMATION {{ *CONTROL_ROT_TRACK {{ {2} }} }} }}
"""


def write_grid(path: Path, vertices: int, lift: float = 0) -> None:
    positions, _, _, faces = terrain(round(vertices**0.5))
    with path.open("w", encoding="ascii") as file:
        write_rows(file, "v %.4f %.4f %.4f\n", positions * (1, 1, 1 + lift))
        write_rows(file, "f %d %d %d\n", faces + 1)


def write_targets(path: Path, count: int) -> None:
    write_grid(path, 2500)
    for index in range(count):
        write_grid(path.with_name(f"target{index}.obj"), 2500, 1 + index / count)


def write_chain(path: Path, nodes: int, keys: int = 2) -> None:
    samples = "".join(f"*CONTROL_ROT_SAMPLE {160 * key} 0 0 1 {0.001 * (-1) ** key}\n" for key in range(keys))
    path.write_text(
        "".join(ASE_OBJECT.format(node, node - 1 if node else "", samples) for node in range(nodes))
    )


def write_star(path: Path, corners: int) -> None:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    radii = np.random.default_rng(0).uniform(500, 1000, corners)
    with path.open("w", encoding="ascii") as file:
        write_rows(file, "v %.4f %.4f 0\n", radii * np.cos(angles), radii * np.sin(angles))
        file.write(f"f {' '.join(map(str, range(1, corners + 1)))}\n")


def load(path: Path, _: int) -> None:
    mp.load(path)


def use(path: Path, _: int) -> None:
    """Load, pose and draw the model, and take it through GLB and back."""
    model = mp.load(path, targets=sorted(path.parent.glob("target*")))
    pose = model.rest.replace(morphs=np.full(len(model.rig.morph_names), 0.01))
    model.vertices(pose), model.normals(pose), mp.render(model, pose, size=SIZE)
    mp.export(model, path.with_suffix(".glb"))
    mp.load(path.with_suffix(".glb"))


def play(path: Path, keys: int) -> None:
    model = mp.load(path)
    model.vertices(model.clips["animation"](np.arange(keys) / 30))


def record(path: Path, frames: int) -> None:
    model = mp.load(path)
    spin = mp.Clip(lambda times: model.rest.rotate(0, y=90 * times), 0, frames / 30)
    mp.record(model, spin, path.with_suffix(".mp4"), size=SIZE)


def write_capture(path: Path, frames: int) -> None:
    model, clip = made_up_capture(frames)
    mp.export(model, path, clips={"capture": clip})


def fit(path: Path, frames: int) -> None:
    model = mp.load(path)
    mp.PoseSpace.from_clips(model, model.clips, keys=min(frames, 20))


def experiment(path: Path, frames: int) -> None:
    model = mp.load(path)
    methods: list[Method] = [
        mp.methods.Pad("heightfield", keys=min(frames, 20)),
        mp.methods.Keyframes("cubic"),
    ]
    assert mp.experiment(model, methods, test=model.clips).ok


def write_clips(path: Path, count: int) -> None:
    model, clip = made_up_capture(100)
    mp.export(model, path, clips={f"clip {index}": clip for index in range(count)})


def diff(path: Path, _: int) -> None:
    model = mp.load(path, targets=sorted(path.parent.glob("target*")))
    assert mp.diff(model, mp.export(model, path.with_name("converted.glb"))).ok


def write_skeleton(path: Path, joints: int) -> None:
    rig = mp.Rig([f"link{joint}" for joint in range(joints)], range(-1, joints - 1))
    model = mp.Model.from_arrays([], [], rest=mp.Pose(rig, np.tile((0, 1, 0), (joints, 1))))
    mp.export(model, path, clips={"sway": mp.Clip.from_keys(model.rest.rotate(1, x=[0, 40]), [0, 1])})


def retarget(path: Path, _: int) -> None:
    """Onto a chain with bones of other lengths, so that the motion can't simply be copied."""
    source = mp.load(path)
    lengths = np.linspace(1, 2, len(source.rig.names))[:, None]
    target = mp.Model.from_arrays(
        [], [], rest=source.rest.replace(translation=source.rest.translation * lengths)
    )
    mp.motion.retarget(source, source.clips["sway"], target)(np.linspace(0, 1, 30))


class Job(NamedTuple):
    work: str
    usual: int
    suffix: str
    write: Callable[[Path, int], None]
    run: Callable[[Path, int], None]
    streams: bool = False  # if true, its memory must not grow with its size


JOBS = (
    Job("load, pose, draw and export {:,} vertices", 50_000, "obj", write_grid, use),
    Job("load, pose, draw and export a chain of {:,} nodes", 500, "ase", write_chain, use),
    Job("load, pose, draw and export {:,} targets", 50, "obj", write_targets, use),
    Job(
        "load and play {:,} keys of 30 nodes",
        2000,
        "ase",
        lambda path, keys: write_chain(path, 30, keys),
        play,
    ),
    Job("retarget a chain of {:,} joints", 300, "glb", write_skeleton, retarget),
    Job("record {:,} frames", 150, "obj", lambda path, _: write_grid(path, 2500), record, streams=True),
    Job("load a concave polygon of {:,} corners", 50_000, "obj", write_star, load),
    Job("load {:,} frames and fit a pad to them", 10_000, "bvh", write_capture, fit),
    Job("measure a pad and a spline on {:,} frames", 10_000, "bvh", write_capture, experiment),
    Job("convert and diff {:,} vertices", 50_000, "obj", write_grid, diff),
    Job("convert and diff {:,} targets", 50, "obj", write_targets, diff),
    Job("convert and diff {:,} clips", 20, "glb", write_clips, diff),
)


def status(field: str) -> int:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kilobytes)


def measure(run: Callable[[Path, int], None], tiny: Path, path: Path, size: int) -> tuple[float, int]:
    """The shortest time of three runs, and the growth in resident memory during the first."""
    run(tiny, 4)  # a warm-up, so that imports aren't measured
    Path("/proc/self/clear_refs").write_text("5")
    before, times, peaks = status("VmRSS"), [], []
    for _ in range(3):
        start = time.perf_counter()
        run(path, size)
        times.append(time.perf_counter() - start)
        peaks.append(status("VmHWM"))
    return min(times), peaks[0] - before


def written(job: Job, folder: str, size: int) -> Path:
    path = Path(folder, str(size), f"model.{job.suffix}")
    path.parent.mkdir()
    job.write(path, size)
    return path


def compare(job: Job) -> Iterator[Budget]:
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        tiny = written(job, folder, 4)
        usual, large = (
            pool.submit(measure, job.run, tiny, written(job, folder, size), size).result()
            for size in (job.usual, 10 * job.usual)
        )
    work, memory_growth = job.work.format(10 * job.usual), FLAT if job.streams else GROWTH
    yield Budget(f"Time to {work}", f"{GROWTH}× that for {job.usual:,}", large[0], GROWTH * usual[0])
    yield Budget("Memory for that", f"{memory_growth}× likewise", large[1], memory_growth * usual[1], "B")


def rows() -> Iterator[Budget]:
    for job in JOBS:
        yield from compare(job)
