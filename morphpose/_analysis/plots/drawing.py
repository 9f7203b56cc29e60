"""The matplotlib details that the plots share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from morphpose._analysis.plots.pad_window import PadWindow, on_plane
from morphpose._base.arrays import F64
from morphpose._base.messages import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

# So that a `$` in a name isn't read as math.
PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
MAX_NAMED_KEYS = 20  # in a legend
MAX_LABELLED_KEYS = 60  # on a pad, where a name is left out if it has no room
INK = "#222222"


def axes_or_new(ax: Axes | None, size: tuple[float, float], projection: str | None = None) -> Axes:
    if ax is not None:
        return ax
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plots need matplotlib: pip install matplotlib", name=error.name) from error
    return pyplot.figure(figsize=size, layout="constrained").add_subplot(projection=projection)


def set_title(ax: Axes, text: str) -> None:
    ax.set_title(one_line(text), fontsize="medium", **PLAIN_TEXT)


def weight_colors() -> Colormap:
    """The colour map for weights: blue below 0, red above, and grey for masked values."""
    from matplotlib import colormaps

    return colormaps["RdBu_r"].with_extremes(bad="#d9d9d9")


def key_colors(count: int) -> F64:
    """RGB for each key, the same in every plot; shape (count, 3)."""
    from matplotlib import colormaps

    if count <= 10:
        return np.asarray(colormaps["tab10"](np.arange(count)))[:, :3]
    return np.asarray(colormaps["turbo"](0.05 + 0.9 * (np.arange(count) * 0.618034 % 1)))[:, :3]


def style_pad_axes(ax: Axes, window: PadWindow) -> None:
    ax.set(xlim=window.bounds[0], ylim=window.bounds[1], aspect="equal")
    ax.locator_params(nbins=5)
    ax.tick_params(labelsize="small", length=2)
    if len(window.through) == 1:
        ax.set_yticks([])
    if len(window.through) > 2:
        ax.set_xlabel(
            f"cut at (x, y, {', '.join(f'{at:.3g}' for at in window.through[2:])})", fontsize="small"
        )


def mark_keys(ax: Axes, window: PadWindow, chosen: int | None = None, height: float = 0) -> None:
    """Draw a dot and a name for each key, gold for the `chosen` one. `height` is added to their y."""
    from morphpose._analysis.plots.key_labels import add_key_labels

    names, sites = window.space.names, np.add(on_plane(window.space.sites), (0, height))
    faces = ["gold" if key == chosen else "white" for key in range(len(names))]
    area = 24 if len(names) <= MAX_NAMED_KEYS else 8
    ax.scatter(sites[:, 0], sites[:, 1], s=area, c=faces, edgecolors=INK, linewidths=0.8, zorder=5)
    others = [key for key in range(len(names)) if key != chosen and len(names) <= MAX_LABELLED_KEYS]
    style = {"fontsize": "small", "color": INK, **PLAIN_TEXT}
    add_key_labels(ax, sites, names, others if chosen is None else [chosen, *others], area**0.5 / 2, style)


def style_curve_axes(ax: Axes, handles: list[Any], names: tuple[str, ...]) -> None:
    """Add a light grid, and a legend unless there are too many curves."""
    ax.grid(axis="y", linewidth=0.4, alpha=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    if len(names) > MAX_NAMED_KEYS:
        return
    # Set the names afterwards, because `legend` drops a label that starts with an underscore.
    style: dict[str, Any] = {"frameon": False, "fontsize": "small", "ncols": 1 + len(names) // 11}
    legend = ax.legend(handles, ["key"] * len(names), loc="center left", bbox_to_anchor=(1, 0.5), **style)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=one_line(name), **PLAIN_TEXT)
