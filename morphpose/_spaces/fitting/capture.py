"""Making a space from clips: choosing frames, laying them out, refining the keys and tracking each clip."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, channels
from morphpose._base.arguments import check_count
from morphpose._base.arrays import F64, I32, starts_of
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted
from morphpose._base.progress import progress
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.fitting.embedding import embedding_of
from morphpose._spaces.fitting.layout import (
    ANCHOR_WEIGHT,
    Arrangement,
    best_keys,
    fitted_layout,
    neutral_layout,
)
from morphpose._spaces.fitting.search import Search
from morphpose._spaces.fitting.tracking import Tracker, frame_times, replayed
from morphpose._spaces.keys import Key, Keys
from morphpose._spaces.pipeline import Pipeline
from morphpose._spaces.state import State

# The frames that are fitted; of a longer motion, short runs are sampled at even steps.
SAMPLED, SAMPLED_PER_KEY = 4000, 40
RUN = 8  # consecutive frames in each such run
COMPONENTS = 32  # principal components of the features that are kept, or the number of keys if that is more
ALIKE = 1e-6  # of the model's size; poses that are closer than this count as the same
MOST_DIMS = 16
ADAPTING_ROUNDS = 3  # of alternately refining the path and the keys, if those are few
FEW_KEYS, ATTEMPTS = 9, 4  # with at most that many keys, this many layouts are tried
SWEEPS = 30  # of Gauss-Seidel


def fitted(
    empty: State, clips: Clips, count: int, dims: int, *, layout: str, refine: bool, seed: int
) -> State:
    """`empty` with `count` keys, and a take for each clip."""
    count, dims, seed = (
        check_count(count, "keys", 2),
        check_count(dims, "dims", 1),
        check_count(seed, "seed", 0),
    )
    check_limit(count, _core.MAX_KEYS, "keys")
    check_limit(dims, MOST_DIMS, "dimensions")
    sources = {name: replayed(empty, clip) for name, clip in named_clips(empty.model, clips).items()}
    poses, follows = _sampled_frames(list(sources.values()), count)
    features = embedding_of(empty.model)(poses)
    components = _principal_components(features, max(COMPONENTS, count))
    distinct = _distinct(empty, components, count)
    rng, shape = np.random.default_rng(seed), (count, dims)
    if layout == "neutral":
        pipeline = _keyed(empty, neutral_layout(components, distinct, shape, rng), poses, features, 0)
    else:
        # With few keys, blends are far from the linear ones that a layout assumes, so several are tried.
        attempts = ATTEMPTS if count <= FEW_KEYS else 1
        layouts = [
            fitted_layout(components, follows, distinct, shape, rng, empty.scheme, refine=refine)
            for _ in range(attempts)
        ]
        rounds = refine * (1 if attempts == 1 else ADAPTING_ROUNDS)
        trials = {_keyed(empty, tried, poses, features, rounds): tried.path for tried in layouts}
        pipeline = min(trials, key=lambda trial: attempts > 1 and _cost(trial, trials[trial], features))
    track = Tracker(pipeline)
    takes = {name: track(clip) for name, clip in progress(sources.items(), len(sources), "clip")}
    return replace(pipeline.state, takes=takes)


def _keyed(empty: State, layout: Arrangement, poses: Pose, features: F64, rounds: int) -> Pipeline:
    """The pipeline whose keys are the layout's frames, after some `rounds` of refining them."""
    points = tuple(map(tuple, layout.sites.tolist()))
    names = tuple(f"key.{key}" for key in range(len(points)))

    def with_keys(keys: Pose) -> State:
        return replace(empty, keys=Keys(map(Key, names, points, keys)))

    anchors, path = poses[layout.frames], layout.path
    pipeline = Pipeline(with_keys(anchors))
    for round_ in range(rounds):
        if round_:
            path = _descended(pipeline, path, features)[0]
        weights = pipeline.weigher.lenient(path)
        is_known = np.isfinite(weights).all(axis=1)
        pipeline = pipeline.after_edit(
            with_keys(_refined(weights[is_known], poses[is_known], anchors)), warns=False
        )
    return pipeline


def _descended(pipeline: Pipeline, path: F64, features: F64) -> tuple[F64, F64]:
    return Search(pipeline, embedding_of(pipeline.state.model)).descend(path, features, 8, 1e-2)


def _cost(pipeline: Pipeline, path: F64, features: F64) -> float:
    costs = _descended(pipeline, path, features)[1]
    return float(np.sqrt(np.minimum(costs, features.var(axis=0).sum())).mean())


def _sampled_frames(clips: list[Clip], count: int) -> tuple[Pose, I32]:
    """A batch of frames, and whether each follows the one before it."""
    times = [frame_times(clip) for clip in clips]
    starts = starts_of([len(clip_times) for clip_times in times])
    total, most = int(starts[-1]), max(SAMPLED, SAMPLED_PER_KEY * count)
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


def _principal_components(features: F64, most: int) -> F64:
    centred = features - features.mean(axis=0)
    if centred.shape[1] > len(centred):
        values, vectors = np.linalg.eigh(centred @ centred.T)
        lengths = np.sqrt(values[-most:].clip(1e-12 * values[-1] + 1e-300))
        centred = centred @ (centred.T @ vectors[:, -most:] / lengths)
    components: F64 = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -most:]
    return components


def _distinct(state: State, components: F64, count: int) -> I32:
    """The index of the first frame of each distinct pose. It is an error if there are fewer than `count`."""
    steps = np.rint((components - components[0]) / (ALIKE * embedding_of(state.model).size))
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
        np.einsum("nja,njb->njab", rotations[:, turning], rotations[:, turning]).reshape(
            len(rotations), 16 * turning.sum()
        )
        for rotations in (poses.rotation, rotation)
    ]
    blended = best_keys(weights, *products).reshape(len(rotation), turning.sum(), 4, 4)
    best = np.linalg.eigh(blended)[1][..., -1]
    rotation[:, turning] = best * np.copysign(1, np.sum(best * rotation[:, turning], axis=-1, keepdims=True))
    return anchors.replace(translation=translation, rotation=rotation, scale=scale, morphs=morphs)


def _best_within_range(weights: F64, values: F64, anchors: F64) -> F64:
    """As `best_keys`, but within the range of `values`, by projected Gauss-Seidel sweeps."""
    if not values.size:
        return anchors
    low, high = values.min(axis=0), values.max(axis=0)
    products = weights.T @ weights + ANCHOR_WEIGHT * np.eye(len(anchors))
    wanted, keys = (
        weights.T @ values + ANCHOR_WEIGHT * anchors,
        best_keys(weights, values, anchors).clip(low, high),
    )
    for key in list(range(len(keys))) * SWEEPS:
        keys[key] = (keys[key] + (wanted[key] - products[key] @ keys) / products[key, key]).clip(low, high)
    return keys
