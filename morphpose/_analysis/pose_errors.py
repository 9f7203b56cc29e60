"""The error between a space's poses and the true poses."""

from collections.abc import Iterator

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.transforms import degrees_between
from morphpose._model.model import Model
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.fitting.tracking import Tracker, frame_times, replayed
from morphpose._spaces.space import PoseSpace

BATCH_ELEMENTS = 2**22


def batches(model: Model, count: int, overlap: int = 0) -> Iterator[slice]:
    """Slices that split `count` poses into batches whose vertices fit in memory."""
    step = 1 + BATCH_ELEMENTS // (model._deformer.base.size + 16 * len(model.rig.names))
    return (slice(first, first + step + overlap) for first in range(0, count - overlap, step))


def mean_squares(vectors: F64) -> F64:
    """The mean squared length of each frame's vectors; from shape (N, V, 3) to (N,)."""
    squares: F64 = np.einsum("nvi,nvi->n", vectors, vectors) / max(vectors.shape[1], 1)
    return squares


def pose_errors_between(model: Model, predicted: Pose, truths: Pose) -> F64:
    """For each pose, the nodes' mean rotation error in degrees and the RMS vertex error; shape (N, 2)."""
    distances = [
        np.sqrt(
            mean_squares(model._measured_points(predicted[batch]) - model._measured_points(truths[batch]))
        )
        for batch in batches(model, len(truths))
    ]
    degrees = degrees_between(predicted.rotation, truths.rotation).mean(axis=1)
    return np.column_stack([degrees, np.concatenate(distances)])


def sampled_clips(space: PoseSpace, clips: Clips) -> tuple[Clip, ...]:
    """The clips as `space` should replay them, sampled into keyframes so that they can be pickled."""
    sources = [replayed(space._state, clip) for clip in named_clips(space.model, clips).values()]
    return tuple(
        Clip.from_keys(clip(times), times)
        for clip, times in zip(sources, map(frame_times, sources), strict=True)
    )


def replay_errors(space: PoseSpace, clips: tuple[Clip, ...]) -> F64:
    """The pose errors of every frame, shape (N, 2), when `space` tracks clips from `sampled_clips`."""
    track, model = Tracker(space._store.pipeline), space.model
    return np.vstack(
        [
            pose_errors_between(model, space(take.points[batch]), clip(take.times[batch]))
            for clip, take in zip(clips, map(track, clips), strict=True)
            for batch in batches(model, len(take.times))
        ]
    )
