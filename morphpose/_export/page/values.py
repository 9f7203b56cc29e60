"""A page's data for the values that colour its figures."""

import math

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._base.errors import warn
from morphpose._base.messages import one_line
from morphpose._rendering.color_bars import ticks_of
from morphpose._rendering.color_maps import LEVELS
from morphpose._rendering.coloring import Coloring
from morphpose._rendering.packing import Packable

SAMPLES_PER_SECOND = 30
MAX_SAMPLED_VALUES = 2**25  # for one clip; a longer one is sampled less often
BAR_STOPS = 52  # the colours between which a browser interpolates a bar


def value_times(clip: Clip, vertex_count: int) -> F64:
    """The times at which values are sampled for a clip."""
    steps = min(math.ceil(clip.duration * SAMPLES_PER_SECOND), MAX_SAMPLED_VALUES // max(vertex_count, 1) + 1)
    return np.linspace(clip.start, clip.end, steps + 1)


def packable_uvs(coloring: Coloring, clip: Clip) -> Packable:
    """A `Track` of the texels that `coloring.vertices` show: all their columns, and then all their rows.

    It holds differences in time, which compress far better; see `accumulate` in tracks.js.
    """
    times = value_times(clip, len(coloring.vertices))
    if len(times) < clip.duration * SAMPLES_PER_SECOND:
        warn(f"the page has the values at {len(times) / clip.duration:.2g} times a second, to limit its size")
    texels = np.array([(LEVELS * coloring.uvs(time)[coloring.vertices].T).astype(np.uint8) for time in times])
    texels[1:] = np.diff(texels, axis=0)
    return {"times": np.diff(times, prepend=times[0]), "values": texels, "kind": "linear"}


def packable_bars(coloring: Coloring) -> list[Packable]:
    """The `ColorBar`s of browser/color_bars.js."""
    stops = np.rint(np.linspace(0, LEVELS - 1, BAR_STOPS)).astype(int)
    return [
        {"name": one_line(name), "colors": scale.colors[stops].tolist(), "ticks": ticks_of(scale)}
        for scale, name in coloring.bars.items()
    ]
