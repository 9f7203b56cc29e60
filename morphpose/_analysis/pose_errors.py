"""How far a space's poses are from true ones."""

from collections.abc import Iterator

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.transforms import degrees_between
from morphpose._geometry.model import Model
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.fitting.tracking import Tracker, frame_times, replayed
from morphpose._spaces.space import PoseSpace

NUMBERS_AT_ONCE = 2**22


def batches(model: Model, count: int, overlap: int = 0) -> Iterator[slice]:
    """Few enough poses at a time that their vertices fit in memory."""
    step = 1 + NUMBERS_AT_ONCE // (model._deformer.base.size + 16 * len(model.rig.names))
    return (slice(first, first + step + overlap) for first in range(0, count - overlap, step))


def mean_squares(vectors: F64) -> F64:
    """Of the vertices' vectors in each frame; from shape (N, V, 3)."""
    squares: F64 = np.einsum("nvi,nvi->n", vectors, vectors) / max(vectors.shape[1], 1)
    return squares


def errors(model: Model, guesses: Pose, truths: Pose) -> F64:
    """For each pose, the mean angle between the nodes and the RMS distance between vertices; shape (N, 2)."""
    distances = [
        np.sqrt(mean_squares(model._measured_points(guesses[batch]) - model._measured_points(truths[batch])))
        for batch in batches(model, len(truths))
    ]
    degrees = degrees_between(guesses.rotation, truths.rotation).mean(axis=1)
    return np.column_stack([degrees, np.concatenate(distances)])


def sampled_clips(space: PoseSpace, clips: Clips) -> tuple[Clip, ...]:
    """What `space` is to replay, as plain frames, which any process can be sent."""
    sources = [replayed(space._state, clip) for clip in named_clips(space.model, clips).values()]
    return tuple(
        Clip.from_keys(clip(times), times)
        for clip, times in zip(sources, map(frame_times, sources), strict=True)
    )


def replay_errors(space: PoseSpace, clips: tuple[Clip, ...]) -> F64:
    """The `errors` in every frame when `space` tracks some `sampled_clips`."""
    track, model = Tracker(space._store.pipeline), space.model
    return np.vstack(
        [
            errors(model, space(take.points[batch]), clip(take.times[batch]))
            for clip, take in zip(clips, map(track, clips), strict=True)
            for batch in batches(model, len(take.times))
        ]
    )
