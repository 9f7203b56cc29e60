"""A grid of rendered poses over the pad."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._analysis.plots import drawing
from morphpose._analysis.plots.pad_window import PadWindow
from morphpose._analysis.plots.pose_pictures import pose_pictures
from morphpose._analysis.variants import variant
from morphpose._spaces.space import PoseSpace
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        The space whose keys are used.
    ax, scheme, bounds, through
        See `morphpose.plot`.
    grid : int or (int, int)
        The number of pictures along the longer side, or (columns, rows). The outermost points lie on
        `bounds`.
    **options
        Passed to `morphpose.render`. `size` is that of each picture, and by default fits the figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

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
    pictures = pose_pictures(space.model, space(cells.points(xs, ys)), space.camera, options, 240)
    width, height = np.diff(cells.bounds)[:, 0] / counts
    height_ratio = pictures.shape[2] / pictures.shape[3]
    ax = drawing.axes_or_new(ax, (6, 0.6 + min(5.5 * height_ratio * len(ys) / len(xs), 8)))
    for row, column in np.ndindex(pictures.shape[:2]):
        left, bottom = xs[column] - width / 2, ys[row] - height / 2
        ax.imshow(pictures[row, column], extent=(left, left + width, bottom, bottom + height))
    drawing.style_pad_axes(ax, cells)
    ax.set_aspect(height_ratio * width / height)
    drawing.set_title(ax, label(space.scheme))
    return ax
