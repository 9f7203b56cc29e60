"""The description of a video that every format's writer gets, and checks on its frame rate and length."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64, U8, finite_number
from morphpose._base.errors import LimitError

# A writer's callback, which takes the next RGBA picture (H, W, 4). It is called by one thread at a time.
Write = Callable[[U8], None]

MIN_FPS, MAX_FPS = 0.01, 1000  # GIF can't store a much longer frame time, nor WebM a shorter one
MAX_FRAMES = 2**31 - 1  # encoders count them in 32 bits
MAX_SAMPLED_FRAMES = 2**16


@dataclass(frozen=True)
class Stream:
    width: int
    height: int
    count: int | None  # the number of frames, if it is known
    rate: Fraction  # frames a second
    transparent: bool
    palette_frames: Iterable[U8]  # the pictures, at least one, from which a GIF's palette is chosen


def frame_rate(fps: float) -> Fraction:
    """Check `fps`, and convert it to an exact ratio such as 30000/1001."""
    if not MIN_FPS <= finite_number(float(fps) if isinstance(fps, Fraction) else fps, "fps") <= MAX_FPS:
        raise ValueError(f"fps must be from {MIN_FPS} to {MAX_FPS}, not {fps}")
    return Fraction(float(fps)).limit_denominator(10_000)


def frame_count(clip: Clip, fps: float) -> int:
    """How many frames a video of `clip` has. Frame i shows the time `clip.start + i / fps`."""
    frame_rate(fps)
    if clip.duration * float(fps) > MAX_FRAMES:
        raise LimitError(
            f"{clip.duration:g} s at {float(fps):g} fps is past the limit of {MAX_FRAMES:,} frames"
        )
    count = round(clip.duration * float(fps))
    if not count:
        raise ValueError(f"a clip of {clip.duration:g} s has no frames at {float(fps):g} fps")
    return count


def times_of_frames(clip: Clip, fps: float, numbers: range) -> F64:
    return clip.start + np.arange(numbers.start, numbers.stop, numbers.step) / float(fps)


def sampled_frame_times(clip: Clip, fps: float) -> F64:
    """The time of each frame; or of evenly spread ones, if there are more than `MAX_SAMPLED_FRAMES`."""
    count = frame_count(clip, fps)
    return times_of_frames(clip, fps, range(0, count, 1 + count // MAX_SAMPLED_FRAMES))
