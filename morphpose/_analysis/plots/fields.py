"""Plots of the keys' weights over the pad."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.plots import drawing
from morphpose._analysis.plots.pad_window import PadWindow, on_plane
from morphpose._analysis.variants import variant
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARGIN = 0.18
# A colour bar's `extend`, by whether any weight is below its range and whether any is above.
COLORBAR_EXTEND = {
    (False, False): "neither",
    (True, False): "min",
    (False, True): "max",
    (True, True): "both",
}
CONTOURS = [-0.5, -0.2, -0.1, -0.05, -0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1.5, 2, 5, 10]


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
        The space whose keys are used.
    key : str or int
        A name or an index.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`.
    colorbar : bool
        Show the scale beside the map.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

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
        if levels := [level for level in CONTOURS if weights.min() + 1e-9 < level < weights.max() - 1e-9]:
            ax.contour(xs, ys, weights, levels, colors=drawing.INK, linewidths=0.4, alpha=0.6)
        if colorbar:
            beyond = COLORBAR_EXTEND[weights.min() < -1, weights.max() > 1]
            bar = ax.inset_axes((1.03, 0, 0.04, 1))
            ax.figure.colorbar(image, bar, label="weight", ticks=[-1, 0, 1], extend=beyond)
        drawing.style_pad_axes(ax, window)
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
        The space whose keys are used.
    key : str or int
        A name or an index.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`. The axes must have been made with ``projection="3d"``.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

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
    axes.computed_zorder = False  # otherwise the surface would hide the keys
    colors: dict[str, Any] = {"cmap": drawing.weight_colors(), "vmin": -1, "vmax": 1}
    axes.plot_surface(*grid, weights, rstride=1, cstride=1, antialiased=False, rasterized=True, **colors)
    stride = max(1, resolution // 16)
    axes.plot_wireframe(
        *grid, weights, rstride=stride, cstride=stride, color=drawing.INK, linewidth=0.3, alpha=0.4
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
    """Colour each point of the pad by the key with the largest weight there.

    The greater that weight, the stronger the colour.

    Parameters
    ----------
    space : PoseSpace
        The space whose keys are used.
    ax, scheme, bounds, through, resolution
        See `morphpose.plot`.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.plot.dominant_key(mp.samples.dance(), resolution=50).images[0].get_array().shape
    (50, 50, 3)
    """
    space = variant(space, scheme)
    window = PadWindow.of(space, bounds, space.sites.mean(axis=0) if through is None else through, MARGIN)
    band_maxima = [
        (weights.argmax(-1), weights.max(-1)) for weights in map(space.weights, window.bands(resolution))
    ]
    keys, heaviest = (np.concatenate(bands) for bands in zip(*band_maxima, strict=True))
    ax = drawing.axes_or_new(ax, (3.8, 3.6))
    strength = 0.1 + 0.8 * heaviest.clip(0, 1)[..., None]
    ax.imshow(
        1 - strength * (1 - drawing.key_colors(len(space.names))[keys]), origin="lower", extent=window.extent
    )
    drawing.style_pad_axes(ax, window)
    drawing.mark_keys(ax, window)
    drawing.set_title(ax, label(space.scheme))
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
    return PadWindow.of(space, bounds, space.sites[index] if through is None else through, MARGIN), index
