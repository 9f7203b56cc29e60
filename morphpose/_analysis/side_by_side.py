"""A video of several schemes on one take."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from morphpose._analysis.variants import Schemes, check_keyed, labelled, required_take, variant
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, U8
from morphpose._base.colors import Color
from morphpose._base.files import PathLike
from morphpose._base.names import one_line
from morphpose._geometry.camera import Camera
from morphpose._rendering.backends import Backend, open_renderer
from morphpose._rendering.framing import frame
from morphpose._rendering.settings import Settings, Shading, checked_size
from morphpose._spaces.space import PoseSpace
from morphpose._video.overlay import Overlay
from morphpose._video.stream import frame_count
from morphpose._video.write import video_suffix, write_video

MOST_COLUMNS = 4
PREVIEWS = 4
POSES_AT_ONCE = 64


def side_by_side(
    space: PoseSpace,
    schemes: Schemes,
    path: PathLike,
    *,
    take: Take | str | None = None,
    fps: float = 30,
    overlay: bool = False,
    size: Sequence[int] = (400, 400),
    shading: Shading = "smooth",
    camera: Camera | None = None,
    antialias: bool = True,
    background: Color = "white",
    backend: Backend = "cpu",
) -> Path:
    """Record a video with a labelled panel for each scheme, all on one take and from one camera.

    Parameters
    ----------
    space
        Has the keys.
    schemes
        A list of names or callables, or a mapping from labels to them, as in `compare`.
    take
        A take, or the name of one of the space's. By default, its first.
    overlay
        Show the pad, with the scheme's weights, in a corner of each panel.
    size
        Of each panel. Up to four stand in a row.
    path, fps, shading, camera, antialias, background, backend
        As for `record`.

    Returns
    -------
    The path.

    Examples
    --------
    >>> import tempfile
    >>> from morphpose import samples
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     side_by_side(samples.dance(), ["heightfield", "nearest"], f"{folder}/both.gif", fps=2).name
    'both.gif'
    """
    check_keyed(space)
    video_suffix(path)
    settings = Settings.of(size, shading, antialias, background)
    cursor = required_take(space, take)
    clips = {label: variant(space, scheme).animate(cursor) for label, scheme in labelled(schemes).items()}
    times = cursor.times[0] + np.arange(frame_count(next(iter(clips.values())), fps)) / float(fps)
    backdrop, panels = _layout(list(clips), settings)
    batches = np.array_split(times, 1 + len(times) // POSES_AT_ONCE)
    motion = chain.from_iterable(map(clip, batches) for clip in clips.values())
    view = frame(space.model, camera or space.camera, settings.aspect, motion)
    overlays = [Overlay(clip, settings) if overlay else None for clip in clips.values()]
    panel = np.empty(settings.shape, np.uint8)

    with open_renderer(backend, space.model, settings) as renderer:

        def pictures(at: F64) -> Iterator[U8]:
            for time in at:
                picture = backdrop.copy()
                for clip, pad, place in zip(clips.values(), overlays, panels, strict=True):
                    renderer.draw(clip(time), view, panel)
                    picture[place] = pad.over(panel, time) if pad else panel
                yield picture

        previews = pictures(times[:: 1 + len(times) // PREVIEWS])
        transparent = settings.background[3] < 255
        return write_video(
            pictures(times), path, count=len(times), fps=fps, transparent=transparent, previews=previews
        )


def _layout(labels: list[str], settings: Settings) -> tuple[U8, list[tuple[slice, slice]]]:
    """A frame with only its captions, and the place of each panel under them."""
    rows = math.ceil(len(labels) / MOST_COLUMNS)
    columns = math.ceil(len(labels) / rows)
    width, band = settings.width, 2 * max(8, settings.height // 20)
    image = Image.new(
        "RGBA", checked_size((columns * width, rows * (band + settings.height))), settings.background
    )
    pen, (*color, alpha) = ImageDraw.Draw(image), settings.background
    ink = "white" if alpha > 127 and sum(color) < 3 * 110 else "#222222"
    panels = []
    for index, label in enumerate(map(one_line, labels)):
        left, top = index % columns * width, index // columns * (band + settings.height)
        fitting = 0.95 * width * 100 / max(pen.textlength(label, font_size=100), 1)
        points = max(1, int(min(0.55 * band, fitting)))
        pen.text((left + width / 2, top + 0.6 * band), label, ink, anchor="mm", font_size=points)
        panels.append(np.s_[top + band : top + band + settings.height, left : left + width])
    return np.array(image), panels
