"""Motions by rows and times by columns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.plots import drawing
from morphpose._analysis.plots.pose_pictures import fitting_size, keeping_up
from morphpose._analysis.variants import by_label
from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, U8, finite
from morphpose._base.messages import one_line, unknown
from morphpose._geometry.camera import Camera
from morphpose._model.model import Model, check_model
from morphpose._rendering.camera_path import CameraPath
from morphpose._rendering.color_maps import ColorMap
from morphpose._rendering.coloring import ColorScale, ValueRange, Values, VertexValues, scales_of
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import DEFAULTS, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURE_SIDE = 360  # pixels
MAX_WIDTH, MAX_HEIGHT, ROW_HEIGHT = 7.0, 10.0, 1.5  # inches, of a new figure
MARGINS = 0.9, 0.35  # the inches of its width and its height that are for text


def grid(
    model: Model,
    motions: Mapping[str, Clip | Pose] | Iterable[Clip | Pose] | Clip,
    times: ArrayLike,
    *,
    ax: Axes | None = None,
    camera: Camera | None = None,
    values: Mapping[str, Values] | Values = None,
    cmap: ColorMap = "viridis",
    value_range: ValueRange = None,
    colorbar: bool = True,
    **options: Any,
) -> Axes:
    """Draw a row for each motion and a column for each time, all from one camera.

    Parameters
    ----------
    model : Model
        What to draw.
    motions : mapping or iterable
        Clips or single poses, by the labels of their rows.
    times : array_like (T,)
        Seconds, on the clips' own time axis.
    ax
        See `morphpose.plot`.
    camera : Camera, optional
        By default it holds every pose, and if the first motion travels, it follows that one's hips.
    values, cmap, value_range, colorbar
        As for `morphpose.record`. `values` may also map some rows' labels to theirs. All share one scale.
    **options
        The picture options: see `morphpose.render`. `size` is that of each picture, and by default fits the
        figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import morphpose as mp
    >>> swim = mp.samples.swim()
    >>> ax = mp.plot.grid(mp.samples.fish(), {"fast": swim, "slow": swim.retime(0.5)}, [0, 0.5, 1])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['fast', 'slow']
    """
    check_model(model)
    named = by_label([motions] if isinstance(motions, Pose) else motions, lambda _: "", "motion")
    clips = [Clip.from_keys([one], [0]) if isinstance(one, Pose) else one for one in named.values()]
    for clip in clips:
        check_clip(clip)
    at = finite(np.atleast_1d(times), "times", "T")
    if not at.size:
        raise ValueError("there must be at least one time")
    if unknown_options := options.keys() - DEFAULTS.keys():
        raise TypeError(f"grid() got an unexpected keyword argument {min(unknown_options)!r}")
    rows = [VertexValues.of(model, each, cmap, value_range, colorbar) for each in _by_row(values, named)]
    scale = next(iter(scales_of([row for row in rows if row], at)), None)
    picture = _picture(
        model, clips, at, camera, [row and scale and replace(row, limits=scale[1:]) for row in rows], options
    )

    height = min(
        ROW_HEIGHT * len(clips), MAX_HEIGHT, (MAX_WIDTH - MARGINS[0]) * picture.shape[0] / picture.shape[1]
    )
    width = height * picture.shape[1] / picture.shape[0] + (0.6 if scale and colorbar else 0)
    ax = drawing.axes_or_new(ax, (width + MARGINS[0], height + MARGINS[1]))
    cell_height, cell_width = picture.shape[0] / len(clips), picture.shape[1] / len(at)
    ax.imshow(picture, extent=(-0.5, len(at) - 0.5, len(clips) - 0.5, -0.5), aspect=cell_height / cell_width)
    ax.set_xticks(range(len(at)), [f"{round(time, 3):zg} s" for time in at.tolist()])
    ax.set_yticks(range(len(clips)), list(map(one_line, named)), **drawing.PLAIN_TEXT)
    ax.tick_params(length=0, labelsize="small", labeltop=True, labelbottom=False)
    ax.spines[:].set_visible(False)
    if scale and colorbar:
        _add_color_bar(ax, scale)
    return ax


def _by_row(values: Mapping[str, Values] | Values, rows: Mapping[str, object]) -> list[Values]:
    if not isinstance(values, Mapping):
        return [values] * len(rows)
    if extra := [name for name in values if name not in rows]:
        raise KeyError(unknown("motion", str(extra[0]), rows))
    return [values.get(name) for name in rows]


def _picture(
    model: Model,
    clips: list[Clip],
    times: F64,
    camera: Camera | None,
    rows: list[VertexValues | None],
    options: dict[str, Any],
) -> U8:
    poses = Pose.stack([model._pose_or_rest(clip(times)) for clip in clips])
    camera = keeping_up(camera, model, poses[0])
    settings = Settings.of(**options)
    scene = Scene.of(model, poses, ground=settings.ground)
    path = CameraPath(scene, camera, settings.aspect, clips, times)
    if "size" not in options:
        settings = Settings.of(
            **options, size=fitting_size(model, camera, path.clouds(camera, times), PICTURE_SIDE)
        )
        path = CameraPath(scene, camera, settings.aspect, clips, times)
    strips = []
    for row_poses, values in zip(poses, rows, strict=True):
        row = replace(Scene.of(model, skeleton=settings.skeleton, values=values), ground=scene.ground)
        strips.append(
            np.hstack(list(row.pictures(row_poses, lambda index: path(times[index]), settings, times)))
        )
    return np.vstack(strips)


def _add_color_bar(ax: Axes, scale: ColorScale) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import ListedColormap, Normalize

    colors = ScalarMappable(Normalize(scale.low, scale.high), ListedColormap(scale.colors / 255))
    bar = ax.figure.colorbar(colors, ax.inset_axes((1.02, 0.15, 0.02, 0.7)))
    bar.ax.tick_params(labelsize="small", length=2)
