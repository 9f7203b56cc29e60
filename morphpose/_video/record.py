"""Videos of clips."""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from morphpose._animation.clip import Clip
from morphpose._base.arrays import U8
from morphpose._base.colors import Color
from morphpose._base.errors import warn
from morphpose._base.files import PathLike
from morphpose._base.names import check_choice
from morphpose._geometry.camera import Camera
from morphpose._geometry.model import Model, check_model
from morphpose._rendering.backends import BACKENDS, Backend
from morphpose._rendering.framing import frame
from morphpose._rendering.settings import DEFAULT_SIZE, Settings, Shading
from morphpose._video.overlay import Overlay
from morphpose._video.shot import Shot
from morphpose._video.stream import frame_count
from morphpose._video.write import OPAQUE_SUFFIXES, video_suffix, write_video

PREVIEWS = 16


def record(
    model: Model,
    clip: Clip,
    path: PathLike,
    *,
    fps: float = 30,
    size: Sequence[int] = DEFAULT_SIZE,
    shading: Shading = "smooth",
    camera: Camera | None = None,
    antialias: bool = True,
    background: Color = "white",
    backend: Backend = "cpu",
    overlay: bool = False,
    executor: Executor | None = None,
) -> Path:
    """Write a video of a clip. If that fails or is interrupted, whatever was at `path` stays.

    Parameters
    ----------
    model, clip
        What to play. There are `round(clip.duration * fps)` frames, and the first is at `clip.start`.
    path
        It ends in .mp4, .avi, .webm, .gif or .png. PNGs are numbered from 0, where the name says
        ("frame_%04d.png", "frame_{:04d}.png") or else before the suffix.
    fps
        Frames a second.
    size, shading, antialias, background, backend
        As for `render`. MP4 and AVI have no transparency, and repeat the last row or column to make an odd
        side even.
    camera
        It stands still. By default it holds the whole clip.
    overlay
        Show the pad, the keys, their weights and the cursor. The clip must come from `space.animate`.
    executor
        Draws the frames, a few at a time, in place of this process. The video is the same.

    Returns
    -------
    The path.

    Examples
    --------
    >>> import morphpose as mp, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     record(mp.samples.fish(), mp.samples.swim(), f"{folder}/swim.mp4", fps=5, size=(160, 90)).name
    'swim.mp4'
    """
    check_model(model)
    _check_clip(clip)
    check_choice(backend, "backend", BACKENDS)
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    count = frame_count(clip, fps)
    settings = _storable(Settings.of(size, shading, antialias, background), video_suffix(path))
    inset = Overlay(clip, settings) if overlay else None
    shot = Shot(model, settings, frame(model, camera, settings.aspect, clip), backend)

    def pictures(numbers: range) -> Generator[U8, None, None]:
        batches = (numbers[i : i + shot.batch_size] for i in range(0, len(numbers), shot.batch_size))
        poses = (clip([time_of(number) for number in batch]) for batch in batches)
        with closing(shot.pictures(poses, executor)) as drawn:
            for number, picture in zip(numbers, drawn, strict=True):
                yield inset.over(picture, time_of(number)) if inset else picture

    def time_of(number: int) -> float:
        return clip.start + number / float(fps)

    stride, transparent = 1 + count // PREVIEWS, settings.background[3] < 255
    with closing(pictures(range(count))) as frames, closing(pictures(range(stride, count, stride))) as some:
        return write_video(frames, path, count=count, fps=fps, transparent=transparent, previews=some)


def _check_clip(clip: object) -> None:
    if not isinstance(clip, Clip):
        raise TypeError(
            f"expected a Clip, not {type(clip).__name__}; model.clips[name], space.animate(take) and "
            "Clip.from_keys give one"
        )


def _storable(settings: Settings, suffix: str) -> Settings:
    """`settings`, with white behind the background if the format has no transparency."""
    *color, alpha = settings.background
    if alpha == 255 or suffix not in OPAQUE_SUFFIXES:
        return settings
    warn(f"{suffix} has no transparency, so white is behind the picture; .webm, .gif and .png keep it")
    red, green, blue = (round(255 - (255 - level) * alpha / 255) for level in color)
    return replace(settings, background=(red, green, blue, 255))
