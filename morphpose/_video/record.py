"""Recording a clip as a video."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._base.files import PathLike
from morphpose._model.model import Model, check_model
from morphpose._rendering.camera_path import CameraPath, MovingCamera
from morphpose._rendering.color_maps import ColorMap
from morphpose._rendering.coloring import ValueRange, Values, VertexValues
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options
from morphpose._rendering.view import View
from morphpose._video.drawing import FrameBatch, FrameDrawer
from morphpose._video.overlay import Overlay
from morphpose._video.stream import frame_count, sampled_frame_times, times_of_frames
from morphpose._video.write import OPAQUE_SUFFIXES, PALETTE_FRAMES, encode, video_suffix, warn_of_white


@takes_picture_options()
def record(
    model: Model,
    clip: Clip,
    path: PathLike,
    *,
    fps: float = 30,
    camera: MovingCamera = None,
    overlay: bool = False,
    executor: Executor | None = None,
    values: Values = None,
    cmap: ColorMap = "viridis",
    value_range: ValueRange = None,
    colorbar: bool = True,
    **options: Unpack[PictureOptions],
) -> Path:
    """Write a video of a clip.

    If that fails or is interrupted, any file at `path` is left unchanged. MP4 and AVI have no transparency,
    and repeat the last row or column to make an odd side even.

    Parameters
    ----------
    model : Model
        What to draw.
    clip : Clip
        What to play. There are ``round(clip.duration * fps)`` frames, and the first is at the clip's start.
    path : str or path
        It ends in .mp4, .avi, .webm, .gif or .png. PNGs are numbered from 0, where the name says
        ("frame_%04d.png", "frame_{:04d}.png") or else before the suffix.
    fps : float
        Frames a second, from 0.01 to 1,000. A GIF has at most 100.
    camera : Camera or callable, optional
        A camera, or a function from the clip's time to a camera. The default is a fixed camera that frames
        the whole clip.
    overlay : bool
        Show the pad, the keys, their weights and the cursor. The clip must come from `PoseSpace.animate`.
    executor : concurrent.futures.Executor, optional
        Draws the frames, a few per task, instead of this process. The video is the same.
    values, cmap, value_range, colorbar
        As for `morphpose.render`. `values` is one array (V,), or a function from the clip's time to one. The
        default range holds those of every frame.
    **options
        The picture options: see `morphpose.render`.

    Returns
    -------
    pathlib.Path
        The path that was given.

    Raises
    ------
    ValueError
        If the suffix is unknown, or the clip is too short for one frame.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> fish, swim = mp.samples.fish(), mp.samples.swim()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.record(fish, swim, f"{folder}/swim.mp4", fps=5, size=(160, 90)).name
    'swim.mp4'
    """
    check_model(model)
    check_clip(clip)
    settings = settings_for_format(Settings.of(**options), path)
    colored, times = (
        VertexValues.of(model, values, cmap, value_range, colorbar),
        sampled_frame_times(clip, fps),
    )
    scene = Scene.of(
        model, clip, ground=settings.ground, skeleton=settings.skeleton, values=colored, times=times
    )
    return record_scene(scene, clip, path, fps, settings, camera, clip if overlay else None, executor)


def record_scene(
    scene: Scene,
    clip: Clip,
    path: PathLike,
    fps: float,
    settings: Settings,
    camera: MovingCamera,
    overlaid: Clip | None,
    executor: Executor | None,
) -> Path:
    """Record a prepared scene. The overlay shows the pad of `overlaid`, which starts together with `clip`."""
    if executor is not None and not hasattr(executor, "submit"):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}")
    count, pad = frame_count(clip, fps), Overlay(overlaid, settings) if overlaid else None
    bars = scene.color_bars(settings, pad.top if pad else None)
    inset = max(pad.width if pad else 0, bars.width if bars else 0) / settings.width
    view_at = CameraPath(scene, camera, settings.aspect, [clip], inset=inset)
    drawer = FrameDrawer(scene.draw_list, scene.ground, settings)

    def pictures(numbers: range) -> Generator[U8, None, None]:
        pending: deque[tuple[Pose, View]] = deque()  # sent to be drawn, and not yet annotated

        def frame_batch(batch: range) -> FrameBatch:
            at = times_of_frames(clip, fps, batch)
            poses, views = scene.model._pose_or_rest(clip(at)), list(map(view_at, at))
            pending.extend(zip(poses, views, strict=True) if scene.labels or bars else ())
            return FrameBatch(poses, views, list(map(scene.uvs, at)))

        batches = (numbers[i : i + drawer.batch_size] for i in range(0, len(numbers), drawer.batch_size))
        with closing(drawer.pictures(map(frame_batch, batches), executor)) as drawn:
            for number, picture in zip(numbers, drawn, strict=True):
                if pending:
                    scene.annotate(picture, *pending.popleft(), bars)
                yield pad.after(picture, number / float(fps)) if pad else picture

    stride, transparent = 1 + count // PALETTE_FRAMES, settings.background[3] < 255
    with closing(pictures(range(count))) as frames, closing(pictures(range(stride, count, stride))) as spread:
        return encode(frames, path, count=count, fps=fps, transparent=transparent, palette_frames=spread)


def settings_for_format(settings: Settings, path: PathLike) -> Settings:
    """`settings`, with white behind the background if the format has no transparency."""
    suffix, (*color, alpha) = video_suffix(path), settings.background
    if alpha == 255 or suffix not in OPAQUE_SUFFIXES:
        return settings
    warn_of_white(suffix)
    red, green, blue = (round(255 - (255 - level) * alpha / 255) for level in color)
    return replace(settings, background=(red, green, blue, 255))
