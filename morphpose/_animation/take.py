"""A cursor's path over the pad."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.rig import one_or_more
from morphpose._animation.time_warp import TimeWarp
from morphpose._base.arguments import check_flag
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
from morphpose._base.display import Previewed
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted, listed

DEFAULT_LOOP = 0.5  # seconds
MOST_CORNERS = 2**22  # samples in an unrolled loop or a smoothed take


class Layer(NamedTuple):
    """A second pass of a take."""

    take: Take  # it has the start, the end and the loop of the take that it is part of
    nodes: tuple[str, ...]  # the names of the nodes and morphs that it drives


class Take(Previewed):
    """A cursor's path over the pad: call it with times in seconds to get points.

    A take is immutable, and `PoseSpace.animate` makes a clip of it. Its edits keep its second passes, its
    phases and its travel.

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
    travels : bool
        Whether the figure walks over the ground during it.
    layers : iterable of (Take, names)
        Second passes, each as `layer` takes it.
    phases : array_like (N,), optional
        The phase of the keys that are clips at each sample, in cycles. By default it starts at 0, and
        advances at the keys' own pace.

    Examples
    --------
    >>> import morphpose as mp
    >>> take = mp.Take([(0, 0), (1, 0)], times=[0, 2])
    >>> take(1).tolist(), take.duration
    ([0.5, 0.0], 2.5)
    """

    __slots__ = ("_layers", "_loop", "_phases", "_points", "_times", "_travels")

    def __init__(
        self,
        points: ArrayLike,
        times: ArrayLike | None = None,
        *,
        rate: float = 25,
        loop: float | None = DEFAULT_LOOP,
        travels: bool = False,
        layers: Iterable[tuple[Take, str | Iterable[str]]] = (),
        phases: ArrayLike | None = None,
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
        check_flag(travels, "travels")
        self._travels = bool(travels)
        self._phases = None if phases is None else frozen(finite(phases, "phases", len(samples)).copy())
        added = [Layer(_conformed(other, self), _layer_names(nodes)) for other, nodes in layers]
        latest = {layer.nodes: layer for layer in added}
        self._layers = tuple(layer for layer in added if latest[layer.nodes] is layer)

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
    def travels(self) -> bool:
        """Whether the figure walks over the ground during the take."""
        return self._travels

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The second passes, as pairs of a `take` and its `nodes`. Where two drive a node, the later wins."""
        return self._layers

    @property
    def phases(self) -> F64 | None:
        """The phase at each sample, shape (N,); or None if it advances at the keys' own pace."""
        return self._phases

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
            self,
            lambda path: Take(path.points, start + (path.times - start) / speed, loop=loop),
            lambda times: start + (times - start) * speed,
        )

    def warp(self, times: ArrayLike, new_times: ArrayLike) -> Take:
        """Move some moments, and stretch what lies between them.

        What comes before the first moment, or after the last, keeps its speed and moves along with it.

        Parameters
        ----------
        times : array_like (N,)
            Moments of the first lap, in order. One that is given twice is held.
        new_times : array_like (N,)
            When each is to come, in rising seconds.

        Returns
        -------
        Take
            The same path at other times.

        Examples
        --------
        >>> import morphpose as mp
        >>> held = mp.Take([0, 4], times=[0, 2], loop=None).warp([1, 1], [1, 3])
        >>> held([1, 2, 3, 4]).tolist()
        [[2.0], [2.0], [2.0], [4.0]]
        """
        warp = TimeWarp.of(times, new_times)
        return each_path(self, lambda path: _warped(path, warp), warp.to_old)

    def layer(self, other: Take, nodes: str | Iterable[str]) -> Take:
        """Add a second pass: another cursor, which drives some nodes or morphs.

        Parameters
        ----------
        other : Take
            Its path. The two start together, and it is cut or continued to end and loop as this take does.
        nodes : str or iterable of str
            The names of nodes, which bring their descendants, and of morphs. A pass that has the same names
            is replaced.

        Returns
        -------
        Take
            This one, with one more of `layers`.

        Examples
        --------
        >>> import morphpose as mp
        >>> mp.Take([0, 4], times=[0, 2]).layer(mp.Take([1, 0], times=[0, 2]), "head")
        <Take of 2 samples, 2.5 s, looping, with a pass for 'head'>
        """
        return rebuilt(self, layers=[*self._layers, (other, nodes)])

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
        ours, theirs = self.__getstate__(), other.__getstate__()
        return self._layers == other._layers and all(
            np.array_equal(ours[name], theirs[name]) for name in ours.keys() - {"layers"}
        )

    def __hash__(self) -> int:
        return hash((self._points.shape, self.duration))

    def __getstate__(self) -> dict[str, Any]:
        """The arguments from which the take can be made again."""
        return {name[1:]: getattr(self, name) for name in self.__slots__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Take.__init__(self, **state)

    def __repr__(self) -> str:
        notes = [
            "holding its ends" if self._loop is None else "looping",
            *(f"with a pass for {listed(layer.nodes, 3)}" for layer in self._layers),
            *["travelling"] * self._travels,
        ]
        return f"<Take of {counted(len(self._points), 'sample')}, {self.duration:g} s, {', '.join(notes)}>"


def rebuilt(take: Take, **changes: Any) -> Take:
    """The take with some of its arguments replaced."""
    return Take(**take.__getstate__() | changes)


def each_path(
    take: Take, change: Callable[[Take], Take], to_old_times: Callable[[F64], F64] = np.asarray
) -> Take:
    """Apply `change` to the take's own path and to each of its second passes, and keep all else."""
    path = change(take)
    return rebuilt(
        path,
        travels=take.travels,
        layers=[(each_path(other, change, to_old_times), nodes) for other, nodes in take.layers],
        phases=None if take.phases is None else np.interp(to_old_times(path.times), take.times, take.phases),
    )


def with_points(take: Take, change: Callable[[F64], F64]) -> Take:
    """The take, and its second passes, at the same times but at other points."""
    return each_path(take, lambda path: Take(change(path.points), path.times, loop=path.loop))


def _layer_names(nodes: str | Iterable[str]) -> tuple[str, ...]:
    names = tuple(one_or_more(nodes))
    if not all(isinstance(name, str) for name in names):
        raise TypeError("a take has no rig, so a pass needs the names of its nodes and morphs")
    if not names:
        raise ValueError("a pass must drive at least one node or morph")
    return tuple(map(str, names))


def _conformed(other: Take, main: Take) -> Take:
    """A second pass with the start, the end and the loop of its `main` take."""
    if not isinstance(other, Take):
        raise TypeError(f"a pass must be a Take, not {type(other).__name__}")
    if other.layers:
        raise ValueError("a pass can't have passes of its own; add each of its `layers` in turn")
    if other.points.shape[1] != main.points.shape[1]:
        raise ValueError(f"the pass is {other.points.shape[1]}D, but the take is {main.points.shape[1]}D")
    start, end = main.times[[0, -1]]
    if (other.times[0], other.times[-1]) == (start, end):
        return rebuilt(other, loop=main.loop, travels=False)
    shift = start - other.times[0]
    times, points = unrolled(other, other.times[0], max(end - shift, other.times[0]))
    moved = np.concatenate([[start], times[1:-1] + shift, [end]])[: len(times)].clip(start, end)
    moved, kept = np.unique(moved, return_index=True)
    phases = None if other.phases is None else np.interp(times[kept], other.times, other.phases)
    return Take(points[kept], moved, loop=main.loop, phases=phases)


def _warped(take: Take, warp: TimeWarp) -> Take:
    times, points = lap_of(take)
    last = warp.old[warp.old < times[-1]].max(initial=take.times[-1])  # a moment may be on the way back
    start, end = warp.earliest(times[0]), warp.latest(last)
    kept = np.unique(np.concatenate([[start, end], warp.latest(take.times), warp.new.clip(start, end)]))
    loop = take.loop and float(warp.latest(times[-1]) - end)
    return Take(interpolated(times, points, warp.to_old(kept)), kept, loop=loop)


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
