"""Making a space from clips: choosing frames, laying them out, refining the keys and tracking each clip."""

from __future__ import annotations

import operator
from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, channels
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted
from morphpose._base.progress import progress
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.fitting.layout import LOYALTY, Arrangement, best_keys, laid_out
from morphpose._spaces.fitting.search import Search
from morphpose._spaces.fitting.tracking import Tracker, frame_times, replayed
from morphpose._spaces.fitting.yardstick import yardstick_of
from morphpose._spaces.keys import Key, Keys
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.state import State
from morphpose.schemes._radial import HeightField

STUDIED, STUDIED_PER_KEY = 4000, 40  # frames; of more than that, short runs are taken at even steps
RUN = 8
COMPONENTS = 32  # of the rows; with many keys, as many as there are keys
ALIKE = 1e-6  # of the model's size; poses that are this near are one
MOST_DIMS = 16
ADAPTING_ROUNDS = 3
FEW_KEYS, ATTEMPTS = 9, 4
SWEEPS = 30


def fitted(empty: State, clips: Clips, count: int, dims: int, *, refine: bool, seed: int) -> State:
    """`empty` with `count` keys, and a take for each clip."""
    for name, value, least in (("keys", count, 2), ("dims", dims, 1), ("seed", seed, 0)):
        if operator.index(value) < least:
            raise ValueError(f"{name} must be at least {least}, not {value}")
    check_limit(count, _core.MAX_KEYS, "keys")
    check_limit(dims, MOST_DIMS, "dimensions")
    sources = {name: replayed(empty, clip) for name, clip in named_clips(empty.model, clips).items()}
    poses, follows = _studied_frames(list(sources.values()), count)
    rows = yardstick_of(empty.model)(poses)
    components = _components(rows, max(COMPONENTS, count))
    distinct = _distinct(empty, components, count)
    # With few keys, blends are far from the straight ones that a layout assumes, so several are tried.
    rng, shape = np.random.default_rng(operator.index(seed)), (count, dims)
    attempts = ATTEMPTS if count <= FEW_KEYS else 1
    layouts = [laid_out(components, follows, distinct, shape, rng, refine=refine) for _ in range(attempts)]
    # A layout is made for the default scheme. Under any other, the path and the keys take turns to adapt.
    rounds = refine * (1 if empty.scheme == HeightField() and attempts == 1 else ADAPTING_ROUNDS)
    trials = {_keyed(empty, layout, poses, rows, rounds): layout.path for layout in layouts}
    pipeline = min(trials, key=lambda own: attempts > 1 and _cost(own, trials[own], rows))
    track = Tracker(pipeline)
    takes = {name: track(clip) for name, clip in progress(sources.items(), len(sources), "clip")}
    return replace(pipeline.state, takes=takes)


def _keyed(empty: State, layout: Arrangement, poses: Pose, rows: F64, rounds: int) -> Pipeline:
    """With the layout's frames as keys, after some `rounds` of refining them."""
    points = tuple(map(tuple, layout.sites.tolist()))
    names = tuple(f"key.{key}" for key in range(len(points)))

    def with_keys(keys: Pose) -> State:
        return replace(empty, keys=Keys(map(Key, names, points, keys)))

    anchors, path = poses[layout.frames], layout.path
    pipeline = Pipeline(with_keys(anchors))
    for round_ in range(rounds):
        if round_:
            path = _descended(pipeline, path, rows)[0]
        weights = pipeline.weigher.lenient(path)
        is_known = np.isfinite(weights).all(axis=1)
        pipeline = pipeline.with_poses(with_keys(_refined(weights[is_known], poses[is_known], anchors)))
    return pipeline


def _descended(pipeline: Pipeline, path: F64, rows: F64) -> tuple[F64, F64]:
    return Search(pipeline, yardstick_of(pipeline.state.model)).descend(path, rows, 8, 1e-2)


def _cost(pipeline: Pipeline, path: F64, rows: F64) -> float:
    costs = _descended(pipeline, path, rows)[1]
    return float(np.sqrt(np.minimum(costs, rows.var(axis=0).sum())).mean())


def _studied_frames(clips: list[Clip], count: int) -> tuple[Pose, I32]:
    """A batch of frames, and whether each follows the one before it."""
    times = [frame_times(clip) for clip in clips]
    starts = starts_of([len(own) for own in times])
    total, most = int(starts[-1]), max(STUDIED, STUDIED_PER_KEY * count)
    if total < count:
        raise ValueError(
            f"the motion has only {counted(total, 'frame')}, too few for {count} keys; ask for fewer"
        )
    chosen = np.arange(total)
    if total > most:
        # The runs' starts are jittered, or they could all fall on one phase of a cycle.
        slots = most // RUN
        firsts = (np.arange(slots) + np.random.default_rng(0).random(slots)) * (total - RUN) / slots
        chosen = np.union1d(firsts.astype(int)[:, None] + np.arange(RUN), starts[:-1])
    follows = (np.diff(chosen, prepend=0) == 1) & ~np.isin(chosen, starts)
    runs = np.split(np.concatenate(times)[chosen], np.searchsorted(chosen, starts[1:-1]))
    poses = Pose.concatenate(clip(run) for clip, run in zip(clips, runs, strict=True))
    return poses, follows.astype(np.int32)


def _components(rows: F64, most: int) -> F64:
    centred = rows - rows.mean(axis=0)
    if centred.shape[1] > len(centred):
        values, vectors = np.linalg.eigh(centred @ centred.T)
        lengths = np.sqrt(values[-most:].clip(1e-12 * values[-1] + 1e-300))
        centred = centred @ (centred.T @ vectors[:, -most:] / lengths)
    components: F64 = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -most:]
    return components


def _distinct(state: State, components: F64, count: int) -> I32:
    """The first frame of each pose. There must be `count`."""
    steps = np.rint((components - components[0]) / (ALIKE * yardstick_of(state.model).size))
    firsts = np.unique(steps + 0.0, axis=0, return_index=True)[1]
    if len(firsts) == 1:
        travel = ", but for any travel, which in_place=False keeps" if state.is_in_place else ""
        raise ValueError(f"the motion stands still{travel}, so there are no keys to choose")
    if len(firsts) < count:
        raise ValueError(
            f"the motion has only {len(firsts)} distinct poses, too few for {count} keys; ask for fewer"
        )
    return firsts.astype(np.int32)


def _refined(weights: F64, poses: Pose, anchors: Pose) -> Pose:
    """The keys whose blends by `weights` (N, K) are nearest to `poses`. What stands still is kept exactly.

    Morphs and scales stay within what the poses have, so that each key looks right by itself.
    """
    translation, rotation, scale, morphs = (array.copy() for array in channels(anchors))
    for keys, values in ((translation, poses.translation), (scale, poses.scale), (morphs, poses.morphs)):
        moving = (values != values[:1]).any(axis=0)
        solve = best_keys if keys is translation else _best_within_range
        keys[:, moving] = solve(weights, values[:, moving], keys[:, moving])
    # As in the "matrix" mean, a rotation is q qᵀ, which is the same for q and −q.
    turning = (poses.rotation != poses.rotation[:1]).any(axis=(0, 2))
    products = [
        np.einsum("nja,njb->njab", own[:, turning], own[:, turning]).reshape(len(own), 16 * turning.sum())
        for own in (poses.rotation, rotation)
    ]
    blended = best_keys(weights, *products).reshape(len(rotation), turning.sum(), 4, 4)
    best = np.linalg.eigh(blended)[1][..., -1]
    rotation[:, turning] = best * np.copysign(1, np.sum(best * rotation[:, turning], axis=-1, keepdims=True))
    return anchors.replace(translation=translation, rotation=rotation, scale=scale, morphs=morphs)


def _best_within_range(weights: F64, values: F64, anchors: F64) -> F64:
    """By projected Gauss-Seidel sweeps."""
    if not values.size:
        return anchors
    low, high = values.min(axis=0), values.max(axis=0)
    products = weights.T @ weights + LOYALTY * np.eye(len(anchors))
    wanted, keys = weights.T @ values + LOYALTY * anchors, best_keys(weights, values, anchors).clip(low, high)
    for key in list(range(len(keys))) * SWEEPS:
        keys[key] = (keys[key] + (wanted[key] - products[key] @ keys) / products[key, key]).clip(low, high)
    return keys
