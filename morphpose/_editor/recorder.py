"""Recording a take: the pointer's moves come at uneven times, and are resampled evenly."""

import math

import numpy as np

from morphpose._animation.take import Take
from morphpose._base.arrays import F64

RATE = 25  # samples a second
LONGEST_MOVE = 0.08  # seconds; a pointer that has been silent for longer was at rest


class Recorder:
    def __init__(self, time: float, point: F64) -> None:
        self.start = time
        self._times = [0.0]
        self._points = [point]

    def add(self, time: float, point: F64) -> None:
        elapsed = max(time - self.start, self._times[-1])
        if elapsed - LONGEST_MOVE > self._times[-1]:
            self._times.append(elapsed - LONGEST_MOVE)
            self._points.append(self._points[-1])
        self._times.append(elapsed)
        self._points.append(point)

    def trail(self, count: int) -> F64:
        """The latest points; shape (N, 2)."""
        return np.array(self._points[-count:])

    def take(self, end: float) -> Take | None:
        """What was recorded up to `end`, unless that was too soon for a second sample."""
        count = math.floor((end - self.start) * RATE + 1e-6) + 1
        if count < 2:
            return None
        times = np.arange(count) / RATE
        axes = [np.interp(times, self._times, axis) for axis in np.transpose(self._points)]
        return Take(np.column_stack(axes), rate=RATE)
