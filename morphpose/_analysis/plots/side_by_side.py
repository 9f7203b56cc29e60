"""A video of several motions, each in a labelled panel."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from morphpose._model.model import Model
from morphpose._rendering.backends import open_renderer
from morphpose._rendering.camera_path import CameraPath, MovingCamera
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import PictureOptions, Settings, checked_size, takes_picture_options
from morphpose._spaces.space import PoseSpace
from morphpose._video.overlay import Overlay
from morphpose._video.stream import frame_count, frame_rate, times_of_frames
from morphpose._video.write import encode, video_suffix
from morphpose.methods._replay import replay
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
    """Record a video with a labelled panel for each scheme, all from one camera.

    `size` is that of each panel, and up to four panels stand in a row. It doesn't need matplotlib.

    Parameters
    ----------
    space : PoseSpace
        The space whose keys are used.
    schemes : iterable or mapping
        Names or callables, or a mapping from labels to them, as in `morphpose.compare`. A clip among them is
        played as it is, as the ground truth. Each scheme then tracks the first such clip, as it does in
        `compare`, unless `take` is given.
    path, fps
        As for `morphpose.record`.
    take : Take or str, optional
        A take for all the schemes to play, or the name of one of the space's. By default, its first. A clip
        whose span doesn't hold the take's starts with it.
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
    sources = by_label(
        schemes, lambda one: TRUTH_LABEL if isinstance(one, Clip) else scheme_label(one), "scheme"
    )
    truths = {name: one for name, one in sources.items() if isinstance(one, Clip)}
    spaces = {name: variant(space, resolve(one)) for name, one in sources.items() if name not in truths}
    if truths and take is None:
        tracked = next(iter(truths.values()))
        start, duration = tracked.start, tracked.duration
        clips = {name: replay(one, tracked) for name, one in spaces.items()}
    else:
        cursor = required_take(space, take)
        start, duration = float(cursor.times[0]), cursor.duration
        clips = {name: one.animate(cursor) for name, one in spaces.items()}
    clips |= {name: _aligned(truth, start, start + duration, fps) for name, truth in truths.items()}
    panels = [(name, clips[name]) for name in sources]
    return record_panels(space.model, panels, path, fps, camera or space.camera, settings, overlay=overlay)


def record_panels(
    model: Model,
    panels: Sequence[tuple[str, Clip]],
    path: PathLike,
    fps: float,
    camera: MovingCamera,
    settings: Settings,
    *,
    overlay: bool = False,
) -> Path:
    """Record clips under their captions, over the span of the last."""
    captions, clips = [caption for caption, _ in panels], [clip for _, clip in panels]
    times = times_of_frames(clips[-1], fps, range(frame_count(clips[-1], fps)))
    backdrop, regions = _layout(captions, settings)
    scene = Scene.of(model, *clips, ground=settings.ground, skeleton=settings.skeleton)
    overlays = [Overlay(clip, settings) if overlay and clip._sampler.performance else None for clip in clips]
    inset = max(pad.width if pad else 0 for pad in overlays) / settings.width
    view_at = CameraPath(scene, camera, settings.aspect, clips, times, inset)
    panel = np.empty(settings.shape, np.uint8)

    with open_renderer(scene.draw_list, scene.ground, settings) as renderer:

        def pictures(at: F64) -> Iterator[U8]:
            for time in at:
                picture, view = backdrop.copy(), view_at(time)
                for clip, pad, region in zip(clips, overlays, regions, strict=True):
                    renderer.draw(model._pose_or_rest(clip(time)), view, panel)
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


def _aligned(truth: Clip, start: float, end: float, fps: float) -> Clip:
    """`truth`, shifted to `start` unless it covers that span. If it is shorter, it holds its last pose."""
    slack = 1 / float(frame_rate(fps))
    shares_axis = truth.start - slack <= start and end <= truth.end + slack
    delay = 0 if shares_axis else truth.start - start
    return Clip(lambda times: truth(np.clip(times + delay, truth.start, truth.end)), start, end)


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
