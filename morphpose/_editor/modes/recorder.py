"""Recording a take: pointer moves arrive at uneven times, and are resampled at a fixed rate."""

import math

import numpy as np

from morphpose._animation.take import Take
from morphpose._base.arrays import F64

RATE = 25  # samples a second
MAX_MOVE_SECONDS = 0.08  # after a longer gap between moves, the pointer is taken to have been still


class Recorder:
    """Collects the cursor's path. Times are seconds since the recording began."""

    def __init__(self, point: F64) -> None:
        self._times = [0.0]
        self._points = [point]

    def add(self, seconds: float, point: F64) -> None:
        if seconds - MAX_MOVE_SECONDS > self._times[-1]:
            self._times.append(seconds - MAX_MOVE_SECONDS)
            self._points.append(self._points[-1])
        self._times.append(seconds)
        self._points.append(point)

    @property
    def has_moved(self) -> bool:
        return bool(np.ptp(self._points, axis=0).any())

    def trail(self, count: int) -> F64:
        """The latest points; shape (N, D)."""
        return np.array(self._points[-count:])

    def take(self, seconds: float) -> Take | None:
        """The first `seconds` of the path as a take, or None if that is too short for two samples."""
        count = math.floor(seconds * RATE + 1e-6) + 1
        return Take(self.at(np.arange(count) / RATE), rate=RATE) if count > 1 else None

    def pass_over(self, take: Take) -> Take:
        """The path as a second pass for `take`, with its start, end and loop."""
        first, last = take.times[[0, -1]]
        times = np.linspace(first, last, math.ceil((last - first) * RATE) + 1)
        return Take(self.at(times - first), times, loop=take.loop)

    def at(self, times: F64) -> F64:
        return np.column_stack([np.interp(times, self._times, axis) for axis in np.transpose(self._points)])
