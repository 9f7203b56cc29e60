"""A video of several schemes on one take."""

import math
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Unpack

import numpy as np
from PIL import Image, ImageDraw

from morphpose._analysis.variants import by_label, check_keyed, required_take, variant
from morphpose._animation.clip import Clip
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, U8
from morphpose._base.colors import is_dark
from morphpose._base.files import PathLike
from morphpose._base.fonts import draw_text, text_length
from morphpose._base.messages import one_line
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.camera_path import CameraPath, MovingCamera
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import PictureOptions, Settings, checked_size, takes_picture_options
from morphpose._spaces.space import PoseSpace
from morphpose._video.overlay import Overlay
from morphpose._video.stream import frame_count, frame_rate
from morphpose._video.write import encode, video_suffix
from morphpose.schemes._catalog import label as scheme_label
from morphpose.schemes._catalog import resolve
from morphpose.schemes._pad import Scheme

MAX_COLUMNS = 4
PALETTE_FRAMES = 4
TRUTH_LABEL = "ground truth"

Panels = Mapping[str, str | Scheme | Clip] | Iterable[str | Scheme | Clip] | Scheme


@takes_picture_options(size=(400, 400))
def side_by_side(
    space: PoseSpace,
    schemes: Panels,
    path: PathLike,
    *,
    take: Take | str | None = None,
    fps: float = 30,
    overlay: bool = False,
    camera: MovingCamera = None,
    **options: Unpack[PictureOptions],
) -> Path:
    """Record a video with a labelled panel for each scheme, all on one take and from one camera.

    `size` is that of each panel, and up to four panels stand in a row. It doesn't need matplotlib.

    Parameters
    ----------
    space : PoseSpace
        The space whose keys are used.
    schemes : iterable or mapping
        Names or callables, or a mapping from labels to them, as in `morphpose.compare`. A clip among them is
        played as it is, as the ground truth. If the take is not within its span, they start together.
    path, fps
        As for `morphpose.record`.
    take : Take or str, optional
        A take, or the name of one of the space's. By default, its first.
    overlay : bool
        Show the pad, with the scheme's weights, in a corner of each panel.
    camera : Camera or callable, optional
        As for `morphpose.record`. By default, the space's.
    **options
        The picture options: see `morphpose.render`.

    Returns
    -------
    pathlib.Path
        The path that was given.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> space, schemes = mp.samples.dance(), ["heightfield", "nearest"]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.plot.side_by_side(space, schemes, f"{folder}/both.gif", fps=2).name
    'both.gif'
    """
    check_keyed(space)
    video_suffix(path)
    settings = Settings.of(**options)
    cursor = required_take(space, take)
    sources = by_label(
        schemes,
        lambda panel_source: TRUTH_LABEL if isinstance(panel_source, Clip) else scheme_label(panel_source),
    )
    clips = [
        _aligned(panel_source, cursor, fps)
        if isinstance(panel_source, Clip)
        else variant(space, resolve(panel_source)).animate(cursor)
        for panel_source in sources.values()
    ]
    times = cursor.times[0] + np.arange(frame_count(clips[0], fps)) / float(fps)
    backdrop, panels = _layout(list(sources), settings)
    scene = Scene.of(space.model, *clips, ground=settings.ground, skeleton=settings.skeleton)
    view_at = CameraPath(scene, camera or space.camera, settings.aspect, clips, times)
    overlays = [
        Overlay(clip, settings) if overlay and not isinstance(panel_source, Clip) else None
        for clip, panel_source in zip(clips, sources.values(), strict=True)
    ]
    panel = np.empty(settings.shape, np.uint8)

    with open_renderer(scene.draw_list, scene.ground, settings) as renderer:

        def pictures(at: F64) -> Iterator[U8]:
            for time in at:
                picture, view = backdrop.copy(), view_at(time)
                for clip, pad, region in zip(clips, overlays, panels, strict=True):
                    renderer.draw(space.model._pose_or_rest(clip(time)), view, panel)
                    picture[region] = pad.over(panel, time) if pad else panel
                yield picture

        palette_frames = pictures(times[:: 1 + len(times) // PALETTE_FRAMES])
        transparent = settings.background[3] < 255
        return encode(
            pictures(times),
            path,
            count=len(times),
            fps=fps,
            transparent=transparent,
            palette_frames=palette_frames,
        )


def _aligned(truth: Clip, take: Take, fps: float) -> Clip:
    """`truth`, shifted to start with `take` unless it spans it. If it is shorter, it holds its last pose."""
    start, slack = float(take.times[0]), 1 / float(frame_rate(fps))
    shares_axis = truth.start - slack <= start and start + take.duration <= truth.end + slack
    delay = 0 if shares_axis else truth.start - start
    return Clip(
        lambda times: truth(np.clip(times + delay, truth.start, truth.end)), start, start + take.duration
    )


def _layout(labels: list[str], settings: Settings) -> tuple[U8, list[tuple[slice, slice]]]:
    """A frame with only the captions drawn, and the slices of it that each panel fills."""
    rows = math.ceil(len(labels) / MAX_COLUMNS)
    columns = math.ceil(len(labels) / rows)
    width, caption_height = settings.width, 2 * max(8, settings.height // 20)
    image = Image.new(
        "RGBA",
        checked_size((columns * width, rows * (caption_height + settings.height))),
        settings.background,
    )
    pen, ink = ImageDraw.Draw(image), "white" if is_dark(settings.background) else "#222222"
    panels = []
    for index, label in enumerate(map(one_line, labels)):
        left, top = index % columns * width, index // columns * (caption_height + settings.height)
        largest_fit = 0.95 * width * 100 / max(text_length(label, 100), 1)
        font_size = max(1, int(min(0.55 * caption_height, largest_fit)))
        draw_text(pen, (left + width / 2, top + 0.6 * caption_height), label, ink, font_size, "mm")
        panels.append(
            np.s_[top + caption_height : top + caption_height + settings.height, left : left + width]
        )
    return np.array(image), panels
