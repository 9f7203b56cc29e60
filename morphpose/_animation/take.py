"""A cursor's path over the pad."""

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, finite, finite_number, frozen, rising_times
from morphpose._base.names import counted


class Take:
    """A cursor's path over the pad: call it with times to get points. Immutable.

    Parameters
    ----------
    points
        Shape (N, D), or (N,) on a one-dimensional pad. The path is straight between them.
    times
        When the cursor is at each point, in rising seconds.
    rate
        Points a second, starting at 0. It is used only if there are no `times`.
    loop
        The seconds that the cursor takes to get from the last point back to the first, after which it repeats
        for ever. With None, it stays at its ends.

    Examples
    --------
    >>> take = Take([(0, 0), (1, 0)], times=[0, 2])
    >>> take(1).tolist(), take.duration
    ([0.5, 0.0], 2.5)
    """

    __slots__ = ("_loop", "_points", "_times")

    def __init__(
        self, points: ArrayLike, times: ArrayLike | None = None, *, rate: float = 25, loop: float | None = 0.5
    ) -> None:
        samples = finite(points, "points", "...")
        samples = finite(samples[:, None] if samples.ndim == 1 else samples, "points", "N", "D")
        if not samples.size:
            raise ValueError("a take needs at least one point")
        if finite_number(rate, "rate") <= 0:
            raise ValueError(f"rate must be positive, not {rate}")
        if loop is not None and finite_number(loop, "loop") < 0:
            raise ValueError(f"loop must be 0 or more seconds, or None, not {loop}")
        self._points = frozen(samples.copy())
        self._times = rising_times(np.arange(len(samples)) / rate if times is None else times, len(samples))
        self._loop = None if loop is None else float(loop)

    @property
    def points(self) -> F64:
        """The samples; shape (N, D)."""
        return self._points

    @property
    def times(self) -> F64:
        """When the cursor is at each sample; shape (N,)."""
        return self._times

    @property
    def loop(self) -> float | None:
        """Seconds from the last sample back to the first, or None if the take doesn't loop."""
        return self._loop

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the end of the closing stretch."""
        return float(self._times[-1] - self._times[0]) + (self._loop or 0.0)

    def __call__(self, t: ArrayLike) -> F64:
        """The pad point at each time; shape (..., D)."""
        at, times, points = finite(t, "t", "..."), self._times, self._points
        if self._loop is not None and self.duration > 0:
            laps = np.floor((at - times[0]) / self.duration)
            at = np.where(laps == 0, at, times[0] + np.mod(at - times[0], self.duration))
        if self._loop:
            times, points = np.append(times, times[-1] + self._loop), np.vstack([points, points[0]])
        return np.stack([np.interp(at, times, axis) for axis in points.T], axis=-1)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Take):
            return NotImplemented
        same_path = np.array_equal(self._points, other._points) and np.array_equal(self._times, other._times)
        return same_path and self._loop == other._loop

    def __hash__(self) -> int:
        return hash((self._points.shape, self.duration))

    def __getstate__(self) -> tuple[F64, F64, float | None]:
        return self._points, self._times, self._loop

    def __setstate__(self, state: tuple[F64, F64, float | None]) -> None:
        self._points, self._times, self._loop = frozen(state[0]), frozen(state[1]), state[2]

    def __repr__(self) -> str:
        ending = "holding its ends" if self._loop is None else "looping"
        return f"<Take of {counted(len(self._points), 'sample')}, {self.duration:g} s, {ending}>"


def take_key_times(take: Take) -> F64:
    """The times of the samples, and then the time at which the first lap ends."""
    return np.append(take.times, take.times[0] + take.duration)
