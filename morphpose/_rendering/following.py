"""The path of the node that a camera follows."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._geometry.model import Model
from morphpose._rendering.view import View
from morphpose.motion._names import namesakes

SMOOTHING = 0.3  # seconds: the width of a Gaussian, which takes out the sway and the bob of a stride
SAMPLES_PER_SECOND, MOST_SAMPLES = 60, 2**16
NODES_AT_ONCE = 2**14


def followed_node(model: Model, follow: str | int, aliases: Mapping[str, int] | None = None) -> int:
    """Case and prefixes such as "mixamorig:" don't count, unless they tell two nodes apart."""
    if not isinstance(follow, str):
        return model.rig.index(follow)
    if aliases and follow in aliases:
        return aliases[follow]
    return model.rig.index(namesakes([follow], model.rig.names).get(0, follow))


def shifted(view: View, by: ArrayLike) -> View:
    x, y, z = np.add(view.target, by).tolist()
    return replace(view, target=(x, y, z))


class Trail:
    """A node's place through a clip, smoothed. It looks ahead as far as behind, so it never lags."""

    def __init__(self, model: Model, node: int, clip: Clip) -> None:
        steps = min(math.ceil(clip.duration * SAMPLES_PER_SECOND), MOST_SAMPLES)
        self._times = np.linspace(clip.start, clip.end, steps + 1)
        batches = np.array_split(
            self._times, min(1 + steps * len(model.rig.names) // NODES_AT_ONCE, steps + 1)
        )
        places = np.concatenate([model.positions(clip(times))[:, node] for times in batches])
        self._places = _smoothed(places, SMOOTHING * steps / clip.duration) if steps > 1 else places

    def __call__(self, times: ArrayLike) -> F64:
        """Shape (..., 3)."""
        return np.stack(
            [np.interp(np.asarray(times, float), self._times, own) for own in self._places.T], axis=-1
        )


def _smoothed(places: F64, width: float) -> F64:
    """The path goes on past each end as its own image through that end, so steady travel stays steady."""
    radius = min(math.ceil(4 * width), 8 * len(places))
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / width) ** 2)
    longer = np.pad(places, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(own, weights / weights.sum(), "valid") for own in longer.T])
