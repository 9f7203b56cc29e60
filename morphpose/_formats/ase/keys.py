"""The keys of *TM_ANIMATION, as the file has them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from morphpose._arrays import F64
from morphpose._errors import FormatError
from morphpose._formats.parsed import Parsed
from morphpose._tracks import Channel
from morphpose._transforms import about_axis, rotation_matrix

Curve = Literal["linear", "tcb", "bezier"]

# In the order of mp_ase_channel, with the width of a value, and of mp_ase_curve.
CHANNELS: tuple[tuple[Channel, int], ...] = (("translation", 3), ("rotation", 8), ("scale", 7))
CURVES: tuple[Curve, ...] = ("linear", "tcb", "bezier")


@dataclass(frozen=True, eq=False)
class Keys:
    """One channel of one object. `values` and `controls` are described at mp_ase_track."""

    curve: Curve
    times: F64  # (K,) seconds that never fall
    values: F64
    controls: F64
    tick_rate: float

    @cached_property
    def scale_axes(self) -> F64:
        """For scale keys, the directions that each one scales along, as columns; shape (K, 3, 3)."""
        return rotation_matrix(about_axis(self.values[:, 3:6], -self.values[:, 6]))

    def stretches(self, factors: F64) -> F64:
        """The matrices that scale by `factors` (K, 3) along each key's own axes."""
        return (self.scale_axes * factors[:, None]) @ self.scale_axes.swapaxes(1, 2)


AllKeys = dict[tuple[int, Channel], Keys]  # by the object's place in the file


def tick_rate(parsed: Parsed) -> float:
    rate = float(parsed["frame_speed"] * parsed["ticks_per_frame"])
    if not 1e-6 < rate < 1e15:
        raise FormatError(f"*SCENE_FRAMESPEED and *SCENE_TICKSPERFRAME give {rate:g} ticks a second")
    return rate


def read_keys(parsed: Parsed) -> AllKeys:
    result: AllKeys = {}
    for owner, channel_code, curve, start, stop, width in parsed["tracks"].tolist():
        channel, value_width = CHANNELS[channel_code]
        rows = parsed["keys"][start:stop].reshape(-1, width)
        if (rows[1:, 0] < rows[:-1, 0]).any():
            rows = rows[np.argsort(rows[:, 0], kind="stable")]
        earlier = result.get((owner, channel))  # samples may stand beside the keys that they came from
        if earlier is None or len(rows) > len(earlier.times):
            rate = tick_rate(parsed)
            values, controls = rows[:, 1 : 1 + value_width], rows[:, 1 + value_width :]
            result[owner, channel] = Keys(CURVES[curve], rows[:, 0] / rate, values, controls, rate)
    return result
