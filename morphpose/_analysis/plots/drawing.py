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

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # for names, whatever signs they hold
MOST_NAMED_KEYS = 20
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
    ax.set_title(one_line(text), fontsize="medium", **AS_TEXT)


def weight_colors() -> Colormap:
    """Blue below 0, and red above. What is masked, as exact zeros are, is grey."""
    from matplotlib import colormaps

    return colormaps["RdBu_r"].with_extremes(bad="#d9d9d9")


def key_colors(count: int) -> F64:
    """RGB for each key, the same in every plot; shape (count, 3)."""
    from matplotlib import colormaps

    if count <= 10:
        return np.asarray(colormaps["tab10"](np.arange(count)))[:, :3]
    return np.asarray(colormaps["turbo"](0.05 + 0.9 * (np.arange(count) * 0.618034 % 1)))[:, :3]


def frame_pad(ax: Axes, window: PadWindow) -> None:
    ax.set(xlim=window.bounds[0], ylim=window.bounds[1], aspect="equal")
    ax.locator_params(nbins=5)
    ax.tick_params(labelsize="small", length=2)
    if len(window.through) == 1:
        ax.set_yticks([])
    if len(window.through) > 2:
        ax.set_xlabel(
            f"cut at (x, y, {', '.join(f'{at:.3g}' for at in window.through[2:])})", fontsize="small"
        )


def mark_keys(
    ax: Axes, window: PadWindow, chosen: int | None = None, most_named: int = MOST_NAMED_KEYS
) -> None:
    """A dot for each key, gold for the `chosen` one, and the names if there are few."""
    from matplotlib.patheffects import withStroke

    names, sites = window.space.names, on_plane(window.space.sites)
    few = len(names) <= MOST_NAMED_KEYS
    faces = ["gold" if key == chosen else "white" for key in range(len(names))]
    ax.scatter(
        sites[:, 0], sites[:, 1], s=24 if few else 8, c=faces, edgecolors=INK, linewidths=0.8, zorder=3
    )
    for key in (key for key in range(len(names)) if len(names) <= most_named or key == chosen):
        ax.annotate(
            one_line(names[key]),
            tuple(sites[key]),
            xytext=(0, 5),
            textcoords="offset points",
            horizontalalignment="center",
            fontsize="small",
            color=INK,
            path_effects=[withStroke(linewidth=2, foreground="white")],
            **AS_TEXT,
        )


def frame_curves(ax: Axes, handles: list[Any], names: tuple[str, ...]) -> None:
    """A light grid, and a legend if there are few."""
    ax.grid(axis="y", linewidth=0.4, alpha=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    if len(names) > MOST_NAMED_KEYS:
        return
    # The names go in afterwards, or one that starts with an underscore would be left out.
    style: dict[str, Any] = {"frameon": False, "fontsize": "small", "ncols": 1 + len(names) // 11}
    legend = ax.legend(handles, ["key"] * len(names), loc="center left", bbox_to_anchor=(1, 0.5), **style)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=one_line(name), **AS_TEXT)
