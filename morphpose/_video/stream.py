"""What the writer of any format is told about its pictures."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from morphpose._animation.clip import Clip
from morphpose._base.arrays import U8, finite_number
from morphpose._base.errors import LimitError

# Takes the next RGBA picture (H, W, 4). Calls come in order, from one thread at a time.
Write = Callable[[U8], None]

SLOWEST, FASTEST = 0.01, 1000  # GIF can't hold a frame much longer, nor WebM a shorter one
MOST_FRAMES = 2**31 - 1  # encoders count them in 32 bits


@dataclass(frozen=True)
class Stream:
    width: int
    height: int
    count: int | None  # if it is known
    rate: Fraction  # frames a second
    transparent: bool
    previews: Iterable[U8]  # at least one picture, for a format that must know its colours in advance


def frame_rate(fps: float) -> Fraction:
    """`fps` as the ratio that was meant, such as 30000/1001."""
    if not SLOWEST <= finite_number(float(fps) if isinstance(fps, Fraction) else fps, "fps") <= FASTEST:
        raise ValueError(f"fps must be from {SLOWEST} to {FASTEST}, not {fps}")
    return Fraction(float(fps)).limit_denominator(10_000)


def frame_count(clip: Clip, fps: float) -> int:
    """How many frames a video of `clip` has. Frame i shows the time `clip.start + i / fps`."""
    frame_rate(fps)
    if clip.duration * float(fps) > MOST_FRAMES:
        raise LimitError(
            f"{clip.duration:g} s at {float(fps):g} fps is past the limit of {MOST_FRAMES:,} frames"
        )
    count = round(clip.duration * float(fps))
    if not count:
        raise ValueError(f"a clip of {clip.duration:g} s has no frames at {float(fps):g} fps")
    return count
