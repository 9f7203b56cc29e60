"""Pictures of a pose space, for papers and notebooks.

All but `side_by_side` need matplotlib, from the extra ``notebook``, and return the axes that they drew on.
They share these options.

Parameters
----------
ax : matplotlib Axes, optional
    The axes to draw on. By default, those of a new figure.
scheme : str or callable, optional
    A scheme to use in place of the space's own.
bounds : array_like (4,), optional
    The part of the pad to show, as (left, right, bottom, top). By default, a box around the keys.
through : array_like (D,), optional
    A pad of more than two dimensions is cut along its first two axes, through this point. By default it is
    the key that is drawn, or else the mean of the keys.
resolution : int
    How many samples to take along each side.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis import drawing
from morphpose._analysis.pad_window import PadWindow, on_plane
from morphpose._analysis.pose_errors import replay_errors, sampled_clips
from morphpose._analysis.side_by_side import side_by_side
from morphpose._analysis.strobe import strobe_picture
from morphpose._analysis.take_path import draw_path
from morphpose._analysis.variants import Schemes, labelled, required_take, variant
from morphpose._animation.clip import Clip
from morphpose._animation.take import Take
from morphpose._base.progress import progress
from morphpose._geometry.model import Model
from morphpose._rendering.render import render
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = [
    "contact_sheet",
    "dominant_key",
    "error_by_keys",
    "height_field",
    "side_by_side",
    "strobe",
    "take_path",
    "weight_field",
    "weights_along",
]

_MARGIN = 0.18
# The ends of a colour bar that get an arrow, by whether weights go below it and above it.
_ARROWS = {(False, False): "neither", (True, False): "min", (False, True): "max", (True, True): "both"}
_CONTOURS = [-0.5, -0.2, -0.1, -0.05, -0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1.5, 2, 5, 10]


def weight_field(
    space: PoseSpace,
    key: str | int = 0,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    bounds: ArrayLike | None = None,
    through: ArrayLike | None = None,
    resolution: int = 300,
    colorbar: bool = True,
) -> Axes:
    """Map one key's weight over the pad: red above 0, blue below, and grey where it is exactly 0.

    The colours always run from −1 to 1, so that maps can be compared. On a 1D pad it draws a curve.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    key : str or int
        A name or an index.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`.
    colorbar : bool
        Show the scale beside the map.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.plot.weight_field(mp.samples.dance(), "cheer", scheme="local-heightfield").get_title()
    'cheer: local-heightfield'
    """
    window, index = _key_window(space, key, scheme, bounds, through)
    (xs, ys), weights = window.grid(resolution, resolution), window.field(index, resolution)
    ax = drawing.axes_or_new(ax, (4.2, 3.5))
    drawing.set_title(ax, f"{space.names[index]}: {label(window.space.scheme)}")
    if space.sites.shape[1] == 1:
        ax.plot(xs, weights[0], color="tab:red")
        ax.set(xlim=window.bounds[0], ylabel="weight")
    else:
        shown, colors = np.ma.masked_equal(weights, 0), drawing.weight_colors()
        image = ax.imshow(shown, colors, vmin=-1, vmax=1, origin="lower", extent=window.extent)
        if levels := [level for level in _CONTOURS if weights.min() + 1e-9 < level < weights.max() - 1e-9]:
            ax.contour(xs, ys, weights, levels, colors=drawing.INK, linewidths=0.4, alpha=0.6)
        if colorbar:
            beyond = _ARROWS[weights.min() < -1, weights.max() > 1]
            bar = ax.inset_axes((1.03, 0, 0.04, 1))
            ax.figure.colorbar(image, bar, label="weight", ticks=[-1, 0, 1], extend=beyond)
        drawing.frame_pad(ax, window)
    drawing.mark_keys(ax, window, index)
    return ax


def height_field(
    space: PoseSpace,
    key: str | int = 0,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    bounds: ArrayLike | None = None,
    through: ArrayLike | None = None,
    resolution: int = 80,
) -> Axes:
    """Draw one key's weight as a surface over the pad.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    key : str or int
        A name or an index.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`. The axes must have been made with ``projection="3d"``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.plot.height_field(mp.samples.dance(), "stand").name
    '3d'
    """
    if ax is not None and ax.name != "3d":
        raise ValueError("ax must be 3D: make it with projection='3d'")
    window, index = _key_window(space, key, scheme, bounds, through)
    grid, weights = np.meshgrid(*window.grid(resolution, resolution)), window.field(index, resolution)
    ax = drawing.axes_or_new(ax, (4.4, 3.8), "3d")
    axes: Any = ax  # matplotlib has no types for its 3D axes
    axes.computed_zorder = False  # or the surface would hide the keys
    colors: dict[str, Any] = {"cmap": drawing.weight_colors(), "vmin": -1, "vmax": 1}
    axes.plot_surface(*grid, weights, rstride=1, cstride=1, antialiased=False, rasterized=True, **colors)
    mesh = max(1, resolution // 16)
    axes.plot_wireframe(
        *grid, weights, rstride=mesh, cstride=mesh, color=drawing.INK, linewidth=0.3, alpha=0.4
    )
    heights = window.space.weights(space.sites)[:, index]
    axes.scatter(*on_plane(space.sites).T, heights, c="white", edgecolors=drawing.INK, s=18, depthshade=False)
    axes.set(xlabel="x", ylabel="y", zlim=(min(0, weights.min()), max(1, weights.max())))
    axes.set_zlabel("weight", labelpad=-1)
    axes.set_box_aspect((4, 4, 2.6), zoom=0.8)
    axes.locator_params(nbins=3)
    axes.tick_params(labelsize="small", pad=0)
    drawing.set_title(axes, f"{space.names[index]}: {label(window.space.scheme)}")
    return ax


def dominant_key(
    space: PoseSpace,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    bounds: ArrayLike | None = None,
    through: ArrayLike | None = None,
    resolution: int = 500,
) -> Axes:
    """Colour each point of the pad by its heaviest key.

    The greater that weight, the stronger the colour.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.plot.dominant_key(mp.samples.dance(), resolution=50).images[0].get_array().shape
    (50, 50, 3)
    """
    space = variant(space, scheme)
    window = PadWindow.of(space, bounds, space.sites.mean(axis=0) if through is None else through, _MARGIN)
    leaders = [
        (weights.argmax(-1), weights.max(-1)) for weights in map(space.weights, window.bands(resolution))
    ]
    keys, heaviest = (np.concatenate(bands) for bands in zip(*leaders, strict=True))
    ax = drawing.axes_or_new(ax, (3.8, 3.6))
    strength = 0.1 + 0.8 * heaviest.clip(0, 1)[..., None]
    ax.imshow(
        1 - strength * (1 - drawing.key_colors(len(space.names))[keys]), origin="lower", extent=window.extent
    )
    drawing.frame_pad(ax, window)
    drawing.mark_keys(ax, window)
    drawing.set_title(ax, label(space.scheme))
    return ax


def weights_along(
    space: PoseSpace,
    take: Take | str | None = None,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    resolution: int = 1000,
) -> Axes:
    """Plot each key's weight against time.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    take : Take or str, optional
        A take, or the name of one of the space's. By default, its first.
    ax, scheme
        See `morphpose.plot`.
    resolution : int
        How many times to sample, besides those of the take's own samples.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.plot.weights_along(mp.samples.dance()).get_xlim()[1].item()
    6.0
    """
    space = variant(space, scheme)
    path = required_take(space, take)
    times = np.union1d(path.times, path.times[0] + np.linspace(0, path.duration, resolution))
    weights = space.weights(path(times))
    ax = drawing.axes_or_new(ax, (6.4, 2.6))
    colors = drawing.key_colors(len(space.names))
    lines = [
        ax.plot(times, row, color=color, linewidth=1.3)[0]
        for row, color in zip(weights.T, colors, strict=True)
    ]
    ax.margins(x=0)
    ax.set(xlabel="time (s)", ylabel="weight")
    drawing.frame_curves(ax, lines, space.names)
    drawing.set_title(ax, label(space.scheme))
    return ax


def contact_sheet(
    space: PoseSpace,
    *,
    ax: Axes | None = None,
    scheme: str | Scheme | None = None,
    bounds: ArrayLike | None = None,
    through: ArrayLike | None = None,
    grid: int | tuple[int, int] = 5,
    **options: Any,
) -> Axes:
    """Draw the pose at each point of a grid over the pad, all from one camera.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    ax, scheme, bounds, through
        See `morphpose.plot`.
    grid : int or (int, int)
        The number of pictures along the longer side, or (columns, rows). The outermost points lie on
        `bounds`.
    **options
        Passed to `morphpose.render`. `size` is that of each picture, and (240, 240) by default.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> len(mp.plot.contact_sheet(mp.samples.dance(), grid=(3, 2), size=(60, 60)).images)
    6
    """
    space = variant(space, scheme)
    window = PadWindow.of(space, bounds, space.sites.mean(axis=0) if through is None else through, 0)
    cells, counts = window.tiled(grid)
    xs, ys = cells.grid(*counts)
    defaults: dict[str, Any] = {"size": (240, 240), "camera": space.camera, "background": "transparent"}
    pictures = render(space.model, space(cells.points(xs, ys)), **(defaults | options))
    width, height = np.diff(cells.bounds)[:, 0] / counts
    tallness = pictures.shape[2] / pictures.shape[3]
    ax = drawing.axes_or_new(ax, (6, 0.6 + min(5.5 * tallness * len(ys) / len(xs), 8)))
    for row, column in np.ndindex(pictures.shape[:2]):
        left, bottom = xs[column] - width / 2, ys[row] - height / 2
        ax.imshow(pictures[row, column], extent=(left, left + width, bottom, bottom + height))
    drawing.frame_pad(ax, cells)
    ax.set_aspect(tallness * width / height)
    drawing.set_title(ax, label(space.scheme))
    return ax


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

    A pad of more than two dimensions is seen along the others. On a 1D pad, time runs upwards.

    Parameters
    ----------
    space : PoseSpace
        Has the keys.
    take : Take or str, optional
        A take, or the name of one of the space's. By default, its first.
    ax, scheme, bounds
        See `morphpose.plot`.
    poses : int
        The most to draw. They are as far apart as the path allows, and none covers another. With 0, the keys
        are named.
    **options
        Passed to `morphpose.render`. `size` is that of each picture, and (160, 160) by default.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> len(mp.plot.take_path(mp.samples.dance(), poses=3).artists)
    3
    """
    space = variant(space, scheme)
    ax = drawing.axes_or_new(ax, (6.4, 5.2))
    draw_path(ax, space, required_take(space, take), bounds, poses, options)
    drawing.set_title(ax, label(space.scheme))
    return ax


def error_by_keys(
    model: Model,
    clips: Clips,
    keys: Iterable[int] = (5, 10, 20, 40),
    schemes: Schemes = "heightfield",
    *,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """Fit a pad to some clips for each scheme and number of keys, and plot its replay error.

    The error is the `replay_distance` of `morphpose.compare`, in the model's units.

    Parameters
    ----------
    model, clips, **options
        Passed to `PoseSpace.from_clips`.
    keys : iterable of int
        The numbers of keys.
    schemes : str, callable, iterable or mapping
        One scheme, several, or a mapping from labels to them, as in `morphpose.compare`.
    ax
        See `morphpose.plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> ax = mp.plot.error_by_keys(mp.samples.character(), mp.samples.walk(), [3, 8])
    >>> few, many = ax.lines[0].get_ydata()
    >>> bool(many < few)
    True
    """
    counts, chosen = sorted(set(keys)), labelled(schemes)
    if not counts:
        raise ValueError("there must be at least one number of keys")
    named, trials = named_clips(model, clips), list(product(chosen.values(), counts))
    spaces = (PoseSpace.from_clips(model, named, keys=count, scheme=one, **options) for one, count in trials)
    distances = [
        replay_errors(space, sampled_clips(space, named))[:, 1].mean()
        for space in progress(spaces, len(trials), "fit")
    ]
    ax = drawing.axes_or_new(ax, (5.6, 3.2))
    lines = [
        ax.plot(counts, row, "o-", color=color, linewidth=1.3, markersize=4)[0]
        for row, color in zip(
            np.reshape(distances, (len(chosen), -1)), drawing.key_colors(len(chosen)), strict=True
        )
    ]
    ax.set(xscale="log", xlabel="keys", ylabel="replay distance", ylim=(0, None))
    ax.set_xticks(counts, map(str, counts))
    ax.minorticks_off()
    drawing.frame_curves(ax, lines, tuple(chosen))
    return ax


def strobe(
    model: Model,
    clip: Clip,
    count: int = 6,
    *,
    ax: Axes | None = None,
    spacing: float | None = None,
    **options: Any,
) -> Axes:
    """Draw a clip as figures on one floor, the earliest faintest.

    Parameters
    ----------
    model : Model
        What to draw.
    clip : Clip
        What to play.
    count : int
        How many figures, at even steps of time.
    ax
        See `morphpose.plot`.
    spacing : float, optional
        Metres to add between them, from left to right. By default, none if the clip itself carries them
        apart, and otherwise about their width.
    **options
        Passed to `Stage.render`. `size` is (1600, 600) by default. A camera is in the model's coordinates.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that it drew on.

    Examples
    --------
    >>> import morphpose as mp
    >>> dance = mp.samples.dance()
    >>> mp.plot.strobe(dance.model, dance.animate("dance"), size=(400, 150)).images[0].get_array().shape
    (150, 400, 4)
    """
    picture = strobe_picture(model, clip, count, spacing, {"size": (1600, 600)} | options)
    ax = drawing.axes_or_new(ax, (8, min(8 * picture.shape[0] / picture.shape[1], 12)))
    ax.imshow(picture)
    ax.set_axis_off()
    return ax


def _key_window(
    space: PoseSpace,
    key: str | int,
    scheme: str | Scheme | None,
    bounds: ArrayLike | None,
    through: ArrayLike | None,
) -> tuple[PadWindow, int]:
    space = variant(space, scheme)
    index = space._state.keys.index(key)
    return PadWindow.of(space, bounds, space.sites[index] if through is None else through, _MARGIN), index
