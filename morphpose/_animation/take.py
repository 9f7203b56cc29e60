"""A cursor's path over the pad."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import (
    F64,
    finite,
    finite_number,
    frozen,
    interpolated,
    positive_number,
    rising_times,
    seconds_of,
)
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted, listed

DEFAULT_LOOP = 0.5  # seconds
MOST_CORNERS = 2**22  # samples in an unrolled loop or a smoothed take

# A take's second passes, keyed by the names of the nodes and morphs that each drives. A pass has the same
# start, end and loop as the main take. Where two drive one node, the later one wins.
Passes = Mapping[tuple[str, ...], "Take"]


class Take:
    """A cursor's path over the pad: call it with times in seconds to get points.

    A take is immutable, and `PoseSpace.animate` makes a clip of it. One from the editor may also have second
    passes, and may travel; its edits and its clip keep both.

    Parameters
    ----------
    points : array_like (N, D) or (N,)
        The samples, which are plain numbers on a 1D pad. The path is straight between them.
    times : array_like (N,), optional
        When the cursor is at each point, in rising seconds.
    rate : float
        Points a second, starting at 0. It is used only if there are no `times`.
    loop : float, bool or None
        The seconds that the cursor takes to get from the last point back to the first, after which it repeats
        for ever. With None or False, it stays at its ends. True stands for the default.

    Examples
    --------
    >>> import morphpose as mp
    >>> take = mp.Take([(0, 0), (1, 0)], times=[0, 2])
    >>> take(1).tolist(), take.duration
    ([0.5, 0.0], 2.5)
    """

    __slots__ = ("_loop", "_passes", "_points", "_times", "_travels")

    def __init__(
        self,
        points: ArrayLike,
        times: ArrayLike | None = None,
        *,
        rate: float = 25,
        loop: float | None = DEFAULT_LOOP,
    ) -> None:
        samples = finite(points, "points", "...")
        samples = finite(samples[:, None] if samples.ndim == 1 else samples, "points", "N", "D")
        if not samples.size:
            raise ValueError("a take needs at least one point")
        positive_number(rate, "rate")
        if isinstance(loop, bool | np.bool_):
            loop = DEFAULT_LOOP if loop else None
        self._points = frozen(samples.copy())
        self._times = rising_times(np.arange(len(samples)) / rate if times is None else times, len(samples))
        self._loop = None if loop is None else seconds_of(loop, "loop")
        self._passes: Passes = {}
        self._travels = False

    @property
    def points(self) -> F64:
        """The samples; shape (N, D)."""
        return self._points

    @property
    def times(self) -> F64:
        """When the cursor is at each sample, in seconds; shape (N,)."""
        return self._times

    @property
    def loop(self) -> float | None:
        """Seconds from the last sample back to the first, or None if the take doesn't loop."""
        return self._loop

    @property
    def duration(self) -> float:
        """Seconds from the first sample to the last, plus the `loop`."""
        return float(self._times[-1] - self._times[0]) + (self._loop or 0.0)

    def __call__(self, t: ArrayLike) -> F64:
        """Find where the cursor is.

        Parameters
        ----------
        t : array_like (...)
            Times in seconds.

        Returns
        -------
        ndarray (..., D)
            The point of the pad at each time.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Take([0, 4], times=[0, 2], loop=None)([1, 9]).tolist()
        [[2.0], [4.0]]
        """
        at, start = finite(t, "t", "..."), self._times[0]
        if self._loop is not None and self.duration > 0:
            laps = np.floor((at - start) / self.duration)
            at = np.where(laps == 0, at, start + np.mod(at - start, self.duration))
        return interpolated(*lap_of(self), at)

    def trim(self, start: float | None = None, end: float | None = None) -> Take:
        """Keep the part of the first lap between two times.

        Parameters
        ----------
        start, end : float, optional
            In seconds. By default, the times of the first sample and the last.

        Returns
        -------
        Take
            It keeps the time axis and the `loop`.

        Raises
        ------
        ValueError
            If nothing would be left.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Take([0, 4], times=[0, 2]).trim(0.5, 1).points.tolist()
        [[1.0], [2.0]]
        """
        times = lap_of(self)[0]
        first = times[0] if start is None else finite_number(start, "start")
        last = max(self._times[-1], first) if end is None else finite_number(end, "end")
        if last < first:
            raise ValueError(f"a take can't end at {last:g} s, before its start at {first:g} s")
        if last < times[0] or first > times[-1]:
            raise ValueError(f"the take runs from {times[0]:g} to {times[-1]:g} s, so nothing would be left")
        return each_path(self, lambda path: _trimmed(path, first, last))

    def retime(self, speed: float) -> Take:
        """Play the take faster or slower.

        Parameters
        ----------
        speed : float
            How many times as fast. It must be positive.

        Returns
        -------
        Take
            It has the same start, and its `loop` is retimed too.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Take([0, 4], times=[0, 2]).retime(2).duration
        1.25
        """
        speed, start = positive_number(speed, "speed"), self._times[0]
        loop = self._loop and self._loop / speed
        return each_path(
            self, lambda path: Take(path.points, start + (path.times - start) / speed, loop=loop)
        )

    def smooth(self, seconds: float) -> Take:
        """Even out the take's jitter and its corners, with no lag.

        A take that loops is smoothed round its loop; any other keeps its ends.

        Parameters
        ----------
        seconds : float
            About how long to smooth over. The filter is a Gaussian whose standard deviation is half of this.

        Returns
        -------
        Take
            It has the same span. Gaps that are longer than `seconds` get more samples.

        Examples
        --------
        >>> import morphpose as mp
        >>> peak = mp.Take([0, 1, 0], times=[0, 1, 2], loop=None)
        >>> peak.smooth(0.5)(1).round(1).tolist()
        [0.8]
        """
        if not seconds_of(seconds, "seconds") or len(self._times) < 2:
            return self
        return each_path(self, lambda path: _smoothed(path, seconds))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Take):
            return NotImplemented
        same_path = np.array_equal(self._points, other._points) and np.array_equal(self._times, other._times)
        return same_path and self.__getstate__()[2:] == other.__getstate__()[2:]

    def __hash__(self) -> int:
        return hash((self._points.shape, self.duration))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._points, self._times, self._loop, list(self._passes.items()), self._travels

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        points, times, self._loop, passes, self._travels = state
        self._points, self._times, self._passes = frozen(points), frozen(times), dict(passes)

    def __repr__(self) -> str:
        notes = [
            "holding its ends" if self._loop is None else "looping",
            *(f"with a pass for {listed(names, 3)}" for names in self._passes),
            *["travelling"] * self._travels,
        ]
        return f"<Take of {counted(len(self._points), 'sample')}, {self.duration:g} s, {', '.join(notes)}>"


def with_passes(take: Take, passes: Passes) -> Take:
    result = copy(take)
    result._passes = passes
    return result


def with_travel(take: Take, *, travelling: bool) -> Take:
    result = copy(take)
    result._travels = travelling
    return result


def each_path(take: Take, change: Callable[[Take], Take]) -> Take:
    """Apply `change` to the take's main path and to each of its second passes."""
    passes = {names: change(path) for names, path in take._passes.items()}
    return with_travel(with_passes(change(take), passes), travelling=take._travels)


def with_points(take: Take, change: Callable[[F64], F64]) -> Take:
    """The take, and its second passes, at the same times but at other points."""
    return each_path(take, lambda path: Take(change(path.points), path.times, loop=path.loop))


def _trimmed(take: Take, first: float, last: float) -> Take:
    times, points = lap_of(take)
    kept = np.unique(times.clip(first, last))
    return Take(interpolated(times, points, kept), kept, loop=take.loop)


def _smoothed(take: Take, seconds: float) -> Take:
    from scipy.ndimage import gaussian_filter1d

    start, gaps, duration = take.times[0], np.diff(take.times), take.duration
    sigma = min(seconds, 2 * duration) / 2
    step = max(min(sigma / 4, float(np.median(gaps)) / 2), sigma / 256, duration / MOST_CORNERS)
    grid, step = np.linspace(start, start + duration, math.ceil(duration / step) + 1, retstep=True)
    points, margin = interpolated(*lap_of(take), grid), math.ceil(4 * sigma / step) + 1
    if take.loop:
        padded = np.pad(points[:-1], ((margin, margin + 1), (0, 0)), "wrap")
    else:
        padded = np.pad(points, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    smoothed = gaussian_filter1d(padded, sigma / step, axis=0)[margin:-margin]
    steps = np.where(gaps > seconds, np.ceil(gaps / (2 * step)), 1)
    indices = np.append(0, np.cumsum(steps))
    times = np.unique(np.interp(np.arange(indices[-1] + 1), indices, take.times))
    return Take(interpolated(grid, smoothed, times), times, loop=take.loop)


def take_key_times(take: Take) -> F64:
    """The times of the samples, and then the time at which the first lap ends."""
    return np.append(take.times, take.times[0] + take.duration)


def lap_of(take: Take) -> tuple[F64, F64]:
    """The times and points of the first lap, including the return to the first point."""
    if not take.loop:
        return take.times, take.points
    return np.append(take.times, take.times[-1] + take.loop), np.vstack([take.points, take.points[0]])


def laps_between(start: float, end: float, period: float, corners: F64) -> F64:
    """The start of each lap that overlaps a span, given a lap at 0 whose key times are `corners`."""
    first = math.floor(start / period)
    count = max(math.ceil(end / period) - first, 1)
    check_limit((count - 1) * len(corners), MOST_CORNERS, "keys in the laps of a loop")
    return np.arange(first, first + count, dtype=np.float64) * period


def unrolled(take: Take, start: float, end: float) -> tuple[F64, F64]:
    """The times and points of the cursor's corners over a span, which may hold many laps."""
    times, points = lap_of(take)
    rounding = 4 * np.spacing(max(abs(start), abs(end)))
    if take.loop is not None and take.duration:
        laps = laps_between(start - times[0], end - times[0], take.duration, times)[:, None] + times
        # Keeps a lap's end before the next one's start, where the cursor may jump.
        laps[:-1, -1] -= 2 * rounding
        times, points = laps.ravel(), np.tile(points, (len(laps), 1))
    corners = np.union1d(times[(times > start + rounding) & (times < end - rounding)], [start, end])
    return corners, interpolated(times, points, corners)
