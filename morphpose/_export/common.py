"""Conversions that several formats need."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.tracks import flat_poses
from morphpose._base.arrays import F64, I32
from morphpose._base.errors import check_limit
from morphpose._model.model import Model

BATCH_VALUES = 2**16
MAX_GLB_START = 1024  # seconds; after this, single precision can't tell apart times that differ by 0.1 ms


def outward_triangles(model: Model) -> I32:
    """The model's faces as indices of split vertices, with their corners in the order of `model.faces`."""
    triangles = model._surface.triangles
    mirrored = (model._surface.sources[triangles] != model.faces).any(axis=1, keepdims=True)
    return np.where(mirrored, triangles[:, [0, 2, 1]], triangles)


def text_rows(line: str, rows: NDArray[Any]) -> Iterator[str]:
    """Format each row with the %-format `line`, and yield the text in chunks."""
    step = 1 + BATCH_VALUES // rows.shape[1]
    for first in range(0, len(rows), step):
        some = rows[first : first + step]
        yield (line + "\n") * len(some) % tuple(some.ravel().tolist())


def time_origin(clip: Clip) -> float:
    """The clip's time that becomes 0 in the file. A take starts at 0, as in the editor; others don't move."""
    return clip.start if clip._sampler.performance else 0.0


def glb_origin(clip: Clip) -> float:
    """As `time_origin`, but glTF has no negative times, and late ones lose their precision."""
    return time_origin(clip) if 0 <= clip.start <= MAX_GLB_START else clip.start


def frame_times(clip: Clip, fps: float) -> F64:
    """`clip.times`, if the poses at all of them are within the limit."""
    values = int(min(clip.duration * fps, 1e18)) * flat_poses(clip([clip.start])).size
    check_limit(values, _core.MAX_ANIMATION_VALUES, "animation values")
    return clip.times(fps)


def resampled(clips: Mapping[str, Clip], fps: float | None) -> Mapping[str, Clip]:
    """The clips with linear keys at each of their frames, on the file's time axis; as they are for None."""
    if fps is None:
        return clips
    frames = {name: frame_times(clip, fps) for name, clip in clips.items()}
    return {
        name: Clip.from_keys(clip(frames[name]), frames[name] - time_origin(clip))
        for name, clip in clips.items()
    }
