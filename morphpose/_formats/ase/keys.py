"""The keys of *TM_ANIMATION, as the file has them."""

from functools import cached_property
from typing import Literal

import numpy as np

from morphpose import _core
from morphpose._animation.tracks import Channel
from morphpose._base.arrays import F64
from morphpose._base.errors import FormatError
from morphpose._base.immutable import immutable
from morphpose._base.transforms import about_axis, rotation_matrix
from morphpose._formats.common.parsed import Parsed

Curve = Literal["linear", "tcb", "bezier"]

# How many of a key's numbers are its value. The rest are its curve's parameters.
VALUE_WIDTHS = {"translation": 3, "rotation": 8, "scale": 7}


@immutable
class Controller:
    """The keys of one channel of one object. `mp_ase_track` in ase.h describes `values` and `controls`."""

    curve: Curve
    times: F64  # (K,) seconds, non-decreasing
    values: F64
    controls: F64
    tick_rate: float

    @cached_property
    def scale_axes(self) -> F64:
        """For scale keys, the directions that each one scales along, as columns; shape (K, 3, 3)."""
        return rotation_matrix(about_axis(self.values[:, 3:6], -self.values[:, 6]))

    def scale_matrices(self, factors: F64) -> F64:
        """The matrices (K, 3, 3) that scale by `factors` (K, 3) along each key's `scale_axes`."""
        return (self.scale_axes * factors[:, None]) @ self.scale_axes.swapaxes(1, 2)


Controllers = dict[tuple[int, Channel], Controller]  # by the object's index in the file, and the channel


def tick_rate(parsed: Parsed) -> float:
    rate = float(parsed["frame_speed"] * parsed["ticks_per_frame"])
    if not 1e-6 < rate < 1e15:
        raise FormatError(f"*SCENE_FRAMESPEED and *SCENE_TICKSPERFRAME give {rate:g} ticks a second")
    return rate


def read_keys(parsed: Parsed) -> Controllers:
    result: Controllers = {}
    for owner, channel_code, curve, start, stop, width in parsed["tracks"].tolist():
        channel = _core.ASE_CHANNELS[channel_code]
        value_width = VALUE_WIDTHS[channel]
        rows = parsed["keys"][start:stop].reshape(-1, width)
        if (rows[1:, 0] < rows[:-1, 0]).any():
            rows = rows[np.argsort(rows[:, 0], kind="stable")]
        earlier = result.get((owner, channel))  # a file may have both keys and samples; keep the longer
        if earlier is None or len(rows) > len(earlier.times):
            rate = tick_rate(parsed)
            values, controls = rows[:, 1 : 1 + value_width], rows[:, 1 + value_width :]
            result[owner, channel] = Controller(
                _core.ASE_CURVES[curve], rows[:, 0] / rate, values, controls, rate
            )
    return result
