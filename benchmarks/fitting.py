"""Fitting a pad to motion capture, against a baseline in NumPy."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.interpolate import RBFInterpolator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import morphpose as mp
from benchmarks.interpolation import mean_by_squaring
from benchmarks.timing import Row, best_times
from morphpose._base.arrays import F64

KEYS, GRID = 20, 64


def made_up_capture(frames: int) -> tuple[mp.Model, mp.Clip]:
    """Synthetic motion capture at 30 Hz: a skeleton of 38 nodes, moved by a sum of eight sinusoids."""
    rng, nodes = np.random.default_rng(0), 38
    rig = mp.Rig([None] * nodes, [-1, *(0 if node % 6 == 0 else node for node in range(nodes - 1))])
    model = mp.Model.from_arrays([], [], rest=mp.Pose(rig, rng.normal(size=(nodes, 3))))
    times = np.arange(frames) / 30
    waves = np.sin(times[:, None] * rng.uniform(0.5, 3, 8) + rng.uniform(0, 6, 8)) / np.arange(1, 9)
    rotations = (waves @ rng.normal(0, 0.1, (8, 4 * nodes))).reshape(frames, nodes, 4)
    return model, mp.Clip.from_keys(model.rest.replace(rotation=model.rest.rotation + rotations), times)


def capture() -> tuple[str, mp.Model, mp.Clip]:
    """A capture at 30 Hz, made in-place: CMU's without its first frame, or with no corpus a synthetic one."""
    if corpus := os.environ.get("MORPHPOSE_CORPUS"):
        model = mp.load(Path(corpus, "characters", "bvh", "cmu_01_01.bvh"))
        times = np.arange(1 / 120, model.clips["cmu_01_01"].end, 1 / 30)
        name, poses = "`cmu_01_01.bvh`", mp.motion.in_place(model, model.clips["cmu_01_01"])(times)
    else:
        (model, clip), times = made_up_capture(688), np.arange(688) / 30
        name, poses = "a made-up capture", clip(times)
    return name, model, mp.Clip.from_keys(poses, times)


def numpy_positions(parents: list[int], translation: F64, rotation: F64) -> F64:
    """Forward kinematics: the joint positions of N poses with no scale; shape (N, 3 J)."""
    rotations = (
        Rotation.from_quat(rotation.swapaxes(0, 1).reshape(-1, 4)).as_matrix().reshape(len(parents), -1, 3, 3)
    )
    positions = translation.swapaxes(0, 1).copy()
    for node, parent in enumerate(parents):
        if parent >= 0:
            positions[node] = positions[parent] + np.einsum("nab,nb->na", rotations[parent], positions[node])
            rotations[node] = rotations[parent] @ rotations[node]
    return positions.swapaxes(0, 1).reshape(len(rotation), -1)


def plain_fit(poses: mp.Pose, keys: int) -> F64:
    """The baseline fit: k-means keys, an MDS layout, and a grid search for each frame.

    Returns the joint positions of the fitted frames.
    """
    parents = poses.rig.parents.tolist()
    positions = numpy_positions(parents, poses.translation, poses.rotation)
    chosen = np.unique(cdist(kmeans2(positions, keys, minit="++", rng=0)[0], positions).argmin(axis=1))
    centred = positions[chosen] - positions[chosen].mean(axis=0)
    sites = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    margin = 0.1 * np.ptp(sites, axis=0)
    grid = np.stack(
        np.meshgrid(*np.linspace(sites.min(axis=0) - margin, sites.max(axis=0) + margin, GRID).T), -1
    )
    weights = RBFInterpolator(sites, np.eye(len(sites)), kernel="linear", degree=1)(grid.reshape(-1, 2))
    rotations = poses.rotation[chosen]
    rotation = mean_by_squaring(np.einsum("kja,kjb->kjab", rotations, rotations))(weights)
    blends = numpy_positions(parents, np.tensordot(weights, poses.translation[chosen], 1), rotation)
    replayed: F64 = blends[(np.sum(blends**2, axis=1) - 2 * positions @ blends.T).argmin(axis=1)]
    return replayed


def fitted(model: mp.Model, clip: mp.Clip) -> mp.PoseSpace:
    """Both sides are given a capture that is already in place, so neither looks for its root path."""
    return mp.PoseSpace.from_clips(model, clip, keys=KEYS, in_place=False)


def fit_row(name: str, model: mp.Model, clip: mp.Clip) -> Row:
    times = np.arange(clip.start, clip.end + 1e-6, 1 / 30)
    poses = clip(times)
    replay = fitted(model, clip).animate("take")(times)
    truth = model.positions(poses)
    errors = [
        np.linalg.norm(positions.reshape(truth.shape) - truth, axis=2).mean()
        for positions in (model.positions(replay), plain_fit(poses, KEYS))
    ]
    np.testing.assert_array_less(errors[0], 0.9 * errors[1])
    ours, theirs = best_times(
        lambda: fitted(model, clip),
        lambda: plain_fit(clip(times), KEYS),
        seconds=2,
    )
    return Row(f"fit {KEYS} keys to {name}", "k-means, MDS and a grid in NumPy", ours, theirs, 1)


def rows() -> Iterator[Row]:
    yield fit_row(*capture())
