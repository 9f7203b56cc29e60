"""The path of the node that a camera follows."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._body.names import namesakes
from morphpose._model.model import Model
from morphpose._rendering.view import View

SMOOTHING = 0.3  # seconds: the σ of the Gaussian that removes the sway and bob of a stride
SAMPLES_PER_SECOND, MAX_SAMPLES = 60, 2**16
NODES_PER_BATCH = 2**14


def followed_node(model: Model, follow: str | int, aliases: Mapping[str, int] | None = None) -> int:
    """The node's index. Case and prefixes such as "mixamorig:" are ignored, unless they tell nodes apart."""
    if not isinstance(follow, str):
        return model.rig.index(follow)
    if aliases and follow in aliases:
        return aliases[follow]
    return model.rig.index(namesakes([follow], model.rig.names).get(0, follow))


def shifted(view: View, by: ArrayLike) -> View:
    x, y, z = np.add(view.target, by).tolist()
    return replace(view, target=(x, y, z))


class NodePath:
    """A node's smoothed position during a clip. The filter is symmetric in time, so it never lags."""

    def __init__(self, model: Model, node: int, clip: Clip) -> None:
        steps = min(math.ceil(clip.duration * SAMPLES_PER_SECOND), MAX_SAMPLES)
        self._times = np.linspace(clip.start, clip.end, steps + 1)
        batches = np.array_split(
            self._times, min(1 + steps * len(model.rig.names) // NODES_PER_BATCH, steps + 1)
        )
        positions = np.concatenate([model.positions(clip(times))[:, node] for times in batches])
        self._positions = _smoothed(positions, SMOOTHING * steps / clip.duration) if steps > 1 else positions

    def __call__(self, times: ArrayLike) -> F64:
        """The positions (..., 3) at `times`."""
        return np.stack(
            [np.interp(np.asarray(times, float), self._times, column) for column in self._positions.T],
            axis=-1,
        )


def _smoothed(positions: F64, width: float) -> F64:
    """A Gaussian blur. The path is extended by point reflection, so a constant velocity is preserved."""
    radius = min(math.ceil(4 * width), 8 * len(positions))
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / width) ** 2)
    longer = np.pad(positions, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, weights / weights.sum(), "valid") for column in longer.T])
