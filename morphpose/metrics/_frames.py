"""A motion's frames beside the true ones, in batches that fit in memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from morphpose._animation.changes import check_motion
from morphpose._animation.clip import Clip
from morphpose._animation.frame_rate import DEFAULT_RATE
from morphpose._animation.pose import Pose, flattened
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable
from morphpose._model.model import Model, check_model

BATCH_ELEMENTS = 2**22

Frames = Callable[[slice], Pose]


def batches(model: Model, count: int, overlap: int = 0) -> Iterator[slice]:
    """Slices that split `count` poses into batches whose vertices fit in memory."""
    step = 1 + BATCH_ELEMENTS // (model._deformer.base.size + 16 * len(model.rig.names))
    return (slice(first, first + step + overlap) for first in range(0, count - overlap, step))


def mean_squares(vectors: F64) -> F64:
    """The mean squared length of each frame's vectors; from shape (N, V, 3) to (N,)."""
    squares: F64 = np.einsum("nvi,nvi->n", vectors, vectors) / max(vectors.shape[1], 1)
    return squares


@immutable
class FramePairs:
    model: Model
    motion: Frames
    truth: Frames
    count: int
    window: int  # consecutive frames that follow each other in time

    @staticmethod
    def of(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> FramePairs:
        check_model(model)
        check_motion(motion, model.rig)
        check_motion(truth, model.rig)
        if isinstance(motion, Clip) and isinstance(truth, Clip):
            motion, times = on_axis_of(motion, truth), truth.times()
            (found, shape), (true, true_shape) = _frames(motion, times), _frames(truth, times)
        else:
            (found, shape), (true, true_shape) = _frames(motion), _frames(truth)
        if shape != true_shape:
            raise ValueError(f"the motion's frames have shape {shape}, and the truth's {true_shape}")
        if 0 in shape:
            raise ValueError("there are no frames to compare")
        return FramePairs(model, found, true, int(np.prod(shape)), shape[-1] if shape else 1)

    def each(self, measure: Callable[[Pose, Pose], F64]) -> F64:
        """Join what `measure` gives for each batch of frames and true frames, along the first axis."""
        runs = batches(self.model, self.count)
        return np.concatenate([measure(self.motion(run), self.truth(run)) for run in runs])


def on_axis_of(motion: Clip, truth: Clip) -> Clip:
    """`motion` if it covers the truth's span. Otherwise it is shifted to do so, if it lasts as long."""
    slack = 1.001 / (truth.fps or DEFAULT_RATE)
    if motion.start - slack <= truth.start and truth.end <= motion.end + slack:
        return motion
    if abs(motion.duration - truth.duration) > slack:
        raise ValueError(
            f"the motion runs from {motion.start:g} to {motion.end:g} s, which doesn't cover the truth's "
            f"{truth.start:g} to {truth.end:g} s"
        )
    return motion.warp([motion.start], [truth.start])


def _frames(motion: Pose | Clip, times: F64 | None = None) -> tuple[Frames, tuple[int, ...]]:
    if isinstance(motion, Pose):
        return flattened(motion).__getitem__, motion.shape
    at = motion.times() if times is None else times
    return lambda run: motion(at[run]), at.shape
