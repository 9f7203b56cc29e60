"""A take's path over the pad, with poses along it."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageFilter

from morphpose._analysis.plots import drawing
from morphpose._analysis.plots.pad_window import PadWindow, on_plane
from morphpose._analysis.plots.pose_pictures import pose_pictures
from morphpose._analysis.variants import required_take, variant
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, U8
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARGIN, HEADROOM = 0.16, 0.1
PICTURE_SIZE = 0.2  # the longer side of a pose's picture, as a fraction of the plot's width
SAMPLES, MAX_TAKE_SAMPLES = 400, 20_000


def take_path(
    space: PoseSpace,
    take: Take | str | None = None,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    bounds: ArrayLike | None = None,
    poses: int = 10,
    **options: Any,
) -> Axes:
    """Draw a take's path over the pad, coloured by time, with the poses at some of its points.

    A pad of more than two dimensions is projected onto its first two axes. On a 1D pad, time runs upwards.

    Parameters
    ----------
    space : PoseSpace
        The space whose keys are used.
    take : Take or str, optional
        A take, or the name of one of the space's. By default, its first.
    ax, scheme, bounds
        See `morphpose.plot`.
    poses : int
        The most poses to draw. They are as far apart as the path allows, and never overlap.
    **options
        Passed to `morphpose.render`. `size` is that of each picture, and by default fits the figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import morphpose as mp
    >>> len(mp.plot.take_path(mp.samples.dance(), poses=3).artists)
    3
    """
    space = variant(space, scheme)
    ax = drawing.axes_or_new(ax, (6.4, 5.2))
    _draw_path(ax, space, required_take(space, take), bounds, poses, options)
    drawing.set_title(ax, label(space.scheme))
    return ax


def _draw_path(
    ax: Axes, space: PoseSpace, take: Take, bounds: ArrayLike | None, count: int, options: dict[str, Any]
) -> None:
    from matplotlib.collections import LineCollection

    if operator.index(count) < 0:
        raise ValueError(f"poses must be 0 or more, not {count}")
    take_times = take.times[:: 1 + len(take.times) // MAX_TAKE_SAMPLES]
    times = np.union1d(take_times, take.times[0] + np.linspace(0, take.duration, SAMPLES))
    window, path = PadWindow.of(space, bounds, space.sites.mean(axis=0), MARGIN), on_plane(take(times))
    if count and bounds is None:  # leave room for the figures that stand at the top
        window.bounds[1, 1] += HEADROOM * np.ptp(window.bounds[0])
    if is_line := space.sites.shape[1] == 1:
        path[:, 1] = times
        ax.set(xlim=window.bounds[0], ylabel="time (s)", ymargin=1.5 * PICTURE_SIZE)
        ax.vlines(space.sites[:, 0], times[0], times[-1], drawing.INK, linewidth=0.4, alpha=0.5)
    else:
        drawing.style_pad_axes(ax, window)
        ax.set_xlabel("")  # remove the slice's label, since the path is projected and not sliced
    steps = LineCollection(
        list(np.stack([path[:-1], path[1:]], axis=1)), linewidth=1.1, alpha=0.5 if count else 0.8
    )
    steps.set(array=times[:-1], cmap="viridis")
    ax.add_collection(steps)
    if not is_line:
        ax.figure.colorbar(steps, ax.inset_axes((1.03, 0, 0.04, 1)), label="time (s)")
    spans = np.array([np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim() if is_line else ax.get_xlim())])
    if shown := _far_apart(path / spans, count):
        poses = space.animate(take)(times[shown])
        _add_pictures(ax, pose_pictures(space.model, poses, space.camera, options, 320), path[shown])
    drawing.mark_keys(ax, window, height=times[0] if is_line else 0)


def _far_apart(points: F64, count: int) -> list[int]:
    """Indices of up to `count` points whose pictures won't overlap, by farthest-point sampling."""
    chosen: list[int] = []
    gaps = abs(points - points.mean(axis=0)).max(axis=1) + PICTURE_SIZE
    while len(chosen) < count and gaps.max() >= PICTURE_SIZE:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, abs(points - points[chosen[-1]]).max(axis=1))
    return chosen


def _add_pictures(ax: Axes, pictures: U8, positions: F64) -> None:
    from matplotlib.offsetbox import AnnotationBbox, OffsetImage

    zoom = PICTURE_SIZE * 72 * ax.bbox.width / ax.figure.dpi / max(pictures.shape[1:3])
    for picture, position in zip(pictures, positions, strict=True):
        image = OffsetImage(_outlined(picture), zoom=zoom, interpolation="hanning")
        # A figure stands on its point, so that a key there and its name don't cover it.
        ax.add_artist(
            AnnotationBbox(image, tuple(position), box_alignment=(0.5, 0), frameon=False, pad=0, zorder=4)
        )


def _outlined(picture: U8) -> U8:
    """The picture over a white outline of its figure, which sets that off from the path."""
    figure, outline = Image.fromarray(picture), Image.new("RGBA", picture.shape[1::-1], "white")
    outline.putalpha(figure.getchannel("A").filter(ImageFilter.MaxFilter(1 + 2 * (max(figure.size) // 50))))
    return np.asarray(Image.alpha_composite(outline, figure))
