"""Playing a space: one step against a frame of a batch, and each kind of clip as a key. All on one thread."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from unittest.mock import patch

import numpy as np

import morphpose as mp
from benchmarks.interpolation import scattered_poses
from benchmarks.timing import Budget, best_times
from morphpose._animation.clip import clip_of_tracks
from morphpose._animation.tracks import Track

FRAMES, STEPS = 10_000, 1000
SITES = (0, 0), (1, 0), (0, 1)
POINTS, PHASES = np.random.default_rng(1).dirichlet((1, 1, 1), FRAMES)[:, :2], np.linspace(0, 99, FRAMES)


def space_of(model: mp.Model, keys: list[mp.Clip | mp.Pose]) -> mp.PoseSpace:
    space = mp.PoseSpace(model)
    for site, key in zip(SITES, keys, strict=True):
        space.add(site, key)
    return space


def step_rows() -> Iterator[Budget]:
    if "MORPHPOSE_CORPUS" not in os.environ:
        return
    knight = mp.load(os.environ["MORPHPOSE_CORPUS"] + "/characters/gltf/Knight.glb")
    space = space_of(knight, [knight.clips[name] for name in ("Idle", "Walking_A", "Running_A")])
    player, points = mp.Player(space), list(map(tuple, POINTS[:STEPS].tolist()))

    def step_along() -> None:
        for point in points:
            player.step(point, 1 / 60)

    for space.pins, words in (((), ""), (("foot.l", "foot.r"), ", with pins")):
        steps, batch = best_times(step_along, partial(space, POINTS, PHASES))
        work = f"One `step` of Knight's three gaits{words}"
        yield Budget(work, "2.5× a frame of a batch", steps / STEPS, 2.5 * batch / FRAMES)


def cycle_rows() -> Iterator[Budget]:
    joints, times = 64, np.arange(30) / 30
    model = mp.Model.from_arrays([], [], rig=mp.Rig([None] * joints, range(-1, joints - 1)))
    poses = scattered_poses(model.rest, 90)
    runs = [poses[first : first + 30] for first in (0, 30, 60)]

    def eased(run: mp.Pose) -> mp.Clip:
        return mp.Clip.from_keys(run, times, easing="smooth")

    def cubic(run: mp.Pose) -> mp.Clip:
        values = run.rotation[:, :, None] * np.array([[0.1], [1], [0.1]])
        tracks = [Track("rotation", joint, times, values[:, joint], "cubic") for joint in range(joints)]
        return clip_of_tracks(model.rest, tracks)

    def in_place(run: mp.Pose) -> mp.Clip:
        circling = run.translate(0, x=9 * np.sin(3 * times), z=9 * np.cos(3 * times))
        return mp.motion.in_place(model, mp.Clip.from_keys(circling, times))

    def batch(key_of: Callable[[mp.Pose], mp.Clip]) -> Callable[[], mp.Pose]:
        return partial(space_of(model, list(map(key_of, runs))), POINTS, PHASES)

    linear, size = batch(partial(mp.Clip.from_keys, times=times)), f"{joints} joints, {FRAMES:,} frames"
    ours, theirs = best_times(linear, partial(space_of(model, [run[0] for run in runs]), POINTS))
    yield Budget(f"Three linear clips as keys, {size}", "4× three poses", ours, 4 * theirs)
    for kind, key_of in {"eased": eased, "cubic": cubic, "in-place": in_place}.items():
        ours, theirs = best_times(batch(key_of), linear)
        yield Budget(f"Three {kind} clips, likewise", "2× linear clips", ours, 2 * theirs)


def rows() -> Iterator[Budget]:
    with patch.dict(os.environ, MORPHPOSE_THREADS="1"):
        yield from [*step_rows(), *cycle_rows()]
