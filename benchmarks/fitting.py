"""From a capture to a pad: the fit against the plain method in NumPy, and `locate` against SciPy."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.interpolate import RBFInterpolator
from scipy.optimize import least_squares
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import morphpose as mp
from benchmarks.interpolation import mean_by_squaring
from benchmarks.timing import Row, best_times
from morphpose import _core
from morphpose._base.arrays import F64

KEYS, GRID = 20, 64
LOCATED, PEERS_LOCATED, STARTS = 500, 5, 5


def made_up_capture(frames: int) -> tuple[mp.Model, mp.Clip]:
    """A skeleton of 38 nodes that wanders through eight kinds of move, at 30 Hz."""
    rng, nodes = np.random.default_rng(0), 38
    rig = mp.Rig([None] * nodes, [-1, *(0 if node % 6 == 0 else node for node in range(nodes - 1))])
    model = mp.Model.from_arrays([], [], rest=mp.Pose(rig, rng.normal(size=(nodes, 3))))
    times = np.arange(frames) / 30
    waves = np.sin(times[:, None] * rng.uniform(0.5, 3, 8) + rng.uniform(0, 6, 8)) / np.arange(1, 9)
    turns = (waves @ rng.normal(0, 0.1, (8, 4 * nodes))).reshape(frames, nodes, 4)
    return model, mp.Clip.from_keys(model.rest.replace(rotation=model.rest.rotation + turns), times)


def capture() -> tuple[str, mp.Model, mp.Clip]:
    """CMU's, at 30 Hz and without its first frame, if the corpus is at hand. It is in place."""
    if corpus := os.environ.get("MORPHPOSE_CORPUS"):
        model = mp.load(Path(corpus, "characters", "bvh", "cmu_01_01.bvh"))
        times = np.arange(1 / 120, model.clips["cmu_01_01"].end, 1 / 30)
        name, poses = "`cmu_01_01.bvh`", model.clips["cmu_01_01"](times)
    else:
        (model, clip), times = made_up_capture(688), np.arange(688) / 30
        name, poses = "a made-up capture", clip(times)
    return name, model, mp.Clip.from_keys(mp.motion.in_place(model, poses), times)


def numpy_places(parents: list[int], translation: F64, rotation: F64) -> F64:
    """Of N poses with no scale; shape (N, 3 J)."""
    turns = (
        Rotation.from_quat(rotation.swapaxes(0, 1).reshape(-1, 4)).as_matrix().reshape(len(parents), -1, 3, 3)
    )
    places = translation.swapaxes(0, 1).copy()
    for node, parent in enumerate(parents):
        if parent >= 0:
            places[node] = places[parent] + np.einsum("nab,nb->na", turns[parent], places[node])
            turns[node] = turns[parent] @ turns[node]
    return places.swapaxes(0, 1).reshape(len(rotation), -1)


def plain_fit(poses: mp.Pose, keys: int) -> F64:
    """k-means keys, an MDS layout, and the best point of a grid for each frame. Returns its places."""
    parents = poses.rig.parents.tolist()
    places = numpy_places(parents, poses.translation, poses.rotation)
    chosen = np.unique(cdist(kmeans2(places, keys, minit="++", rng=0)[0], places).argmin(axis=1))
    centred = places[chosen] - places[chosen].mean(axis=0)
    sites = centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    margin = 0.1 * np.ptp(sites, axis=0)
    grid = np.stack(
        np.meshgrid(*np.linspace(sites.min(axis=0) - margin, sites.max(axis=0) + margin, GRID).T), -1
    )
    weights = RBFInterpolator(sites, np.eye(len(sites)), kernel="linear", degree=1)(grid.reshape(-1, 2))
    turns = poses.rotation[chosen]
    rotation = mean_by_squaring(np.einsum("kja,kjb->kjab", turns, turns))(weights)
    blends = numpy_places(parents, np.tensordot(weights, poses.translation[chosen], 1), rotation)
    replayed: F64 = blends[(np.sum(blends**2, axis=1) - 2 * places @ blends.T).argmin(axis=1)]
    return replayed


def fit_row(name: str, model: mp.Model, clip: mp.Clip) -> Row:
    times = np.arange(clip.start, clip.end + 1e-6, 1 / 30)
    poses = clip(times)
    replay = mp.PoseSpace.from_clips(model, clip, keys=KEYS).animate("take")(times)
    truth = model.positions(poses)
    errors = [
        np.linalg.norm(places.reshape(truth.shape) - truth, axis=2).mean()
        for places in (model.positions(replay), plain_fit(poses, KEYS))
    ]
    np.testing.assert_array_less(errors[0], 0.9 * errors[1])
    ours, theirs = best_times(
        lambda: mp.PoseSpace.from_clips(model, clip, keys=KEYS),
        lambda: plain_fit(clip(times), KEYS),
        seconds=2,
    )
    return Row(f"fit {KEYS} keys to {name}", "k-means, MDS and a grid in NumPy", ours, theirs, 1)


def locate_row(model: mp.Model, clip: mp.Clip) -> Row:
    space, rng = mp.PoseSpace.from_clips(model, clip, keys=KEYS), np.random.default_rng(1)
    poses = clip(rng.uniform(clip.start, clip.end, LOCATED))
    goals, key_places = model.positions(poses), model.positions(space.poses).reshape(KEYS, -1)
    low, high = space.sites.min(axis=0), space.sites.max(axis=0)
    bounds = low - (high - low) / 4, high + (high - low) / 4

    def solved(goal: F64) -> float:
        """From the nearest keys, with our own fast posing."""
        starts = space.sites[cdist(goal.reshape(1, -1), key_places)[0].argsort()[:STARTS]]

        def misses(point: F64) -> F64:
            return (model.positions(space(point)) - goal).ravel()

        return float(min(least_squares(misses, start, bounds=bounds).cost for start in starts))

    def peer() -> list[float]:
        return [solved(goal) for goal in goals[:PEERS_LOCATED]]

    costs = np.sum((model.positions(space(space.locate(poses))) - goals) ** 2, axis=(1, 2)) / 2
    np.testing.assert_array_less(costs[:PEERS_LOCATED], 1.001 * np.array(peer()))
    ours, theirs = best_times(lambda: space.locate(poses), peer)
    scaled = theirs * LOCATED / PEERS_LOCATED / _core.runtime()[1]
    return Row(
        f"locate {LOCATED} poses among {KEYS} keys", f"`least_squares` from {STARTS} starts", ours, scaled, 30
    )


def rows() -> Iterator[Row]:
    name, model, clip = capture()
    yield fit_row(name, model, clip)
    yield locate_row(model, clip)
