"""Charts: weights against time, replay error against the number of keys, and an experiment's seeds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from morphpose._analysis.plots import drawing
from morphpose._analysis.variants import Schemes, labelled, required_take, variant
from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose._base.messages import one_line
from morphpose._base.progress import progress
from morphpose._model.model import Model
from morphpose._spaces.clips import Clips, named_clips
from morphpose._spaces.space import PoseSpace
from morphpose.methods._replay import replay_errors
from morphpose.schemes._catalog import label
from morphpose.schemes._pad import Scheme

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
        The space whose keys are used.
    take : Take or str, optional
        A take, or the name of one of the space's. By default, its first.
    ax, scheme
        See `morphpose.plot`.
    resolution : int
        How many evenly spaced times to plot, in addition to the times of the take's samples.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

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
    drawing.style_curve_axes(ax, lines, space.names)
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

    The error is the `replay_distance` of `morphpose.compare`, in metres.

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
        The axes that were drawn on.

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
    spaces = (
        PoseSpace.from_clips(model, named, keys=count, scheme=scheme, **options) for scheme, count in trials
    )
    distances = [
        replay_errors(space, list(named.values()))[1] for space in progress(spaces, len(trials), "fit")
    ]
    ax = drawing.axes_or_new(ax, (5.6, 3.2))
    lines = [
        ax.plot(counts, row, "o-", color=color, linewidth=1.3, markersize=4)[0]
        for row, color in zip(
            np.reshape(distances, (len(chosen), -1)), drawing.key_colors(len(chosen)), strict=True
        )
    ]
    ax.set(xscale="log", xlabel="keys", ylabel="replay distance (m)", ylim=(0, None))
    ax.set_xticks(counts, map(str, counts))
    ax.minorticks_off()
    drawing.style_curve_axes(ax, lines, tuple(chosen))
    return ax


def plot_seeds(ax: Axes | None, values: Mapping[str, F64], title: str) -> Axes:
    """A row for each method, with a bar up to the mean of its `values` and a dot for each."""
    ax = drawing.axes_or_new(ax, (4.8, 0.9 + 0.32 * len(values)))
    for row, seeds in enumerate(values.values()):
        ax.barh(row, seeds.mean(), 0.62, color="#b9cfe6")
        ax.plot(seeds, np.full(len(seeds), row), "o", color=drawing.INK, markersize=3, alpha=0.7)
    ax.set_yticks(range(len(values)), list(map(one_line, values)), **drawing.PLAIN_TEXT)
    ax.set_xlabel(one_line(title), **drawing.PLAIN_TEXT)
    ax.set(ylim=(len(values) - 0.5, -0.5), axisbelow=True)
    ax.grid(axis="x", linewidth=0.4, alpha=0.5)
    ax.spines[["top", "right"]].set_visible(False)
    return ax
