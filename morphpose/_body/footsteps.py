"""Following the feet through a clip: how they would carry the figure, and when each is planted."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.clip import Clip
from morphpose._base.arrays import F64
from morphpose._base.transforms import degrees_between
from morphpose._body.body import Body
from morphpose._body.feet import LOW, Foot, SolePoint, sole_point, world_points
from morphpose._body.root import C128, chunks_of, on_ground, sample_times

RATE = 240  # samples a second
FLOOR = 2  # the percentile of a point's heights at which it is on the ground
LAGGING = 0.4  # of the figure's speed; a foot lags if, planted, it would carry the figure no faster
SLIPPING = 0.35  # of the figure's speed; a low foot that moves faster than this and STILL is swinging
SKIDDING = 4  # a foot that bears the figure may be this many times faster than that, and be planted
ON_THE_SPOT = 0.25  # a clip that covers less than this fraction of what its feet step is on the spot
CALIBRATION_ANGLE, CALIBRATION_RATIO = 20, 5  # degrees, and times the next steps; see `settled_start`

# Seconds.
STANCE = 0.1  # on the ground, roughly, over which the speed of a take-off or a landing is averaged
STRIDE = 0.3  # over which the figure's direction and speed are averaged
JITTER = 0.015  # over which a foot's velocity is averaged
LONGEST_FLIGHT = 1.2
PAUSE = 0.25  # a foot that stays LEVEL for this long is standing on something
SHORTEST_CONTACT, SHORTEST_SWING = 0.04, 0.08

# Fractions of the figure's size.
TOUCHING = 0.035  # above its own lowest, a foot may be planted; when none is, the figure is in the air
GRAZING = 0.012  # a flight lasts from when the feet are this high until they are this low again
LEVEL = 0.002
TIED = 0.001  # feet that are about this near in height share the figure's weight
FIRM = 0.005  # in a mean speed, a foot that is this much higher counts e times less
HEEL = 0.01  # a joint well above its sole, as an ankle is, counts as this much higher, since the foot rolls
SKIMMING = 0.022  # a foot that lags counts as this much higher, since it is about to swing
STILL = 0.12  # a second; a low foot that is slower is planted


def settled_start(clip: Clip) -> float:
    """The clip's start; or its second frame, if the first is a calibration pose that it jumps out of."""
    keys = clip._span.key_times[:4]
    if len(keys) < 4 or keys[1] - keys[0] > STANCE:
        return clip.start
    rotations = clip(keys).rotation
    first, *later = degrees_between(rotations[1:], rotations[:-1]).max(axis=1, initial=0)
    return float(keys[1]) if first > max(CALIBRATION_ANGLE, CALIBRATION_RATIO * max(later)) else clip.start


class Footsteps:
    """The P points that may touch the ground, sampled at N evenly spaced times.

    A *step* is the change from one sample to the next. With `hands`, those count too if they come near the
    ground, as in a crawl or a cartwheel.
    """

    def __init__(self, body: Body, clip: Clip, feet: Sequence[Foot], *, hands: bool = False) -> None:
        self._body, self.feet, self.times = body, feet, sample_times(clip, RATE)
        points = [point for foot in feet for point in foot.points]
        count, known = len(points), {point.node for point in points}
        points += [sole_point(body, hand) for hand in sorted(body.nodes_named("hand") - known) if hands]
        tracked = [SolePoint(body.hips, np.array([0.0, 0, 0, 1]), 0), *points]
        times = self.times.clip(settled_start(clip))
        world = np.concatenate([world_points(body, tracked, clip(chunk)) for chunk in chunks_of(times)])
        lowest = (world[:, 1:] @ body.up).min(axis=0)
        is_used = (np.arange(len(points)) < count) | (lowest <= lowest.min(initial=np.inf) + LOW * body.size)
        self.hips, self.positions = on_ground(body, world[:, 0]), on_ground(body, world[:, 1:][:, is_used])
        self.heights: F64 = world[:, 1:][:, is_used] @ body.up
        self.columns = np.split(
            np.arange(count), np.cumsum([len(foot.points) for foot in feet[:-1]], dtype=int)
        )
        self._points = [point for point, used in zip(points, is_used, strict=True) if used]

    @cached_property
    def floors(self) -> F64:
        """The height at which each point is on the ground, by its own lowest in the clip; shape (P,)."""
        return floors_of(self._body, self._points, np.percentile(self.heights, FLOOR, axis=0))

    @cached_property
    def ground_levels(self) -> F64:
        """Each point's height on the model's own ground; or `floors`, if the clip is far from that ground."""
        return self._standing if abs(self._height_over_ground) < TOUCHING * self._body.size else self.floors

    @property
    def _standing(self) -> F64:
        return np.array([point.standing for point in self._points])

    @property
    def _height_over_ground(self) -> float:
        return float((self.floors - self._standing).min())

    @cached_property
    def lifts(self) -> F64:
        """How clear of its support each point is in each step, as a fraction of the size; shape (N − 1, P).

        The support may be above `floors`: on a step, on tiptoe, or when other moments dip into the ground. So
        it rises to the lowest point wherever that stays level, or stays up for longer than a jump could.
        """
        from scipy.ndimage import grey_opening, maximum_filter1d, minimum_filter1d

        size, floors = self._body.size, self.floors
        lifts = ((self.heights[1:] + self.heights[:-1]) / 2 - floors) / size
        lowest, window = lifts.min(axis=1), round(PAUSE * RATE)
        is_level = maximum_filter1d(lowest, window) - minimum_filter1d(lowest, window) < LEVEL
        lasting = grey_opening(lowest, (round(LONGEST_FLIGHT * RATE),), mode="reflect")
        support = np.where(maximum_filter1d(is_level, window), lowest, lasting).clip(0)
        return np.asarray(lifts - support[:, None] + heel_lifts(floors, size))

    @cached_property
    def hip_steps(self) -> C128:
        """The hips' steps as the clip has them, without the jump back at the end of a loop."""
        from scipy.ndimage import median_filter

        steps = np.diff(self.hips)
        return np.asarray(
            median_filter(steps.real, 3, mode="mirror") + 1j * median_filter(steps.imag, 3, mode="mirror")
        )

    def carried_steps(self, headings: F64 | float = 0.0) -> C128:
        """The hips' steps that keep the planted foot still, if the figure also turns by `headings` (N,)."""
        spin = np.exp(1j * np.broadcast_to(headings, self.times.shape))
        steps: C128 = self.hip_steps * spin[1:]
        if not self._points:
            return steps
        slips = np.diff((self.positions - self.hips[:, None]) * spin[:, None], axis=0) + steps[:, None]
        return steps - _ground_slip(slips, steps, self.lifts)

    @cached_property
    def ground_steps(self) -> C128:
        """How the ground moves in each step: not at all, or like a treadmill under a walk on the spot."""
        actual, carried = smoothed(self.hip_steps, STRIDE), smoothed(self.carried_steps(), STRIDE)
        is_on_the_spot = abs(actual).sum() + TOUCHING * self.step_size < ON_THE_SPOT * abs(carried).sum()
        return np.asarray((actual - carried) * is_on_the_spot)

    @property
    def step_size(self) -> float:
        """The figure's size as it bears on its steps. A large head on short legs counts for less."""
        return math.sqrt(self._body.size * min(self._body.size, 2 * self._body.leg_length))

    def sliding_speed(self) -> float:
        """The mean speed over the ground of the slowest point that is on it, in the steps that have one."""
        speeds = abs(np.diff(self.positions, axis=0)) / np.maximum(np.diff(self.times), 1e-300)[:, None]
        is_down = self.lifts * self._body.size < GRAZING * self.step_size
        slowest = np.where(is_down, speeds, np.inf).min(axis=1)[is_down.any(axis=1)]
        return float(slowest.mean()) if slowest.size else 0.0

    @cached_property
    def planted(self) -> NDArray[np.bool_]:
        """Whether each foot is planted at each time; shape (N, F).

        Speeds are measured as if the feet carried the figure, so a walk on the spot has contacts too.
        """
        from scipy.ndimage import binary_propagation

        body, carried = self._body, self.carried_steps()
        planted = np.zeros((len(self.times), len(self.feet)), bool)
        if (
            body.rests_on_the_ground
            and not body.asset.is_skeleton
            and self._height_over_ground > 2 * TOUCHING * body.size
        ):
            return planted
        steps = smoothed(np.diff(self.positions - self.hips[:, None], axis=0) + carried[:, None], JITTER)
        skids = abs(smoothed(self.hip_steps - self.ground_steps - carried, JITTER))[:, None] / SKIDDING
        speeds = RATE * np.hypot(
            np.maximum(abs(steps), skids), smoothed(np.diff(self.heights, axis=0), JITTER)
        )
        limits = np.maximum(STILL * self.step_size, SLIPPING * RATE * abs(smoothed(carried, STRIDE)))[:, None]
        slowness = np.where(self.lifts * body.size < TOUCHING * self.step_size, speeds / limits, np.inf)
        for foot, columns in enumerate(self.columns):
            least = np.pad(slowness[:, columns].min(axis=1), (1, 0), "edge")
            is_down = binary_propagation(least < 0.5, mask=least < 1)
            is_down = ~_without_short_runs(~is_down, SHORTEST_SWING)
            planted[:, foot] = _without_short_runs(is_down, SHORTEST_CONTACT)
        return planted


def floors_of(body: Body, points: Sequence[SolePoint], lowest: F64) -> F64:
    """The height at which each point is on the ground, given the `lowest` (P,) that each gets in a motion."""
    neutral = world_points(body, points, body.neutral.pose) @ body.up
    # A foot that is held up all through the motion is not on the ground at its lowest.
    limits = lowest.min(initial=np.inf) + neutral - neutral.min(initial=np.inf) + GRAZING * body.size
    return np.asarray(np.minimum(lowest, limits))


def heel_lifts(floors: F64, size: float) -> F64:
    """How much higher each point counts as than it is, as a fraction of the size; see `HEEL`."""
    return np.asarray(np.minimum((floors - floors.min(initial=np.inf)) / size / 4, HEEL))


def runs_of(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first index and the end of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def smoothed(
    values: NDArray[Any], seconds: float, mode: Literal["nearest", "constant"] = "nearest"
) -> NDArray[Any]:
    """Samples at `RATE` along the first axis, under a Gaussian with this deviation."""
    from scipy.ndimage import gaussian_filter1d

    return np.asarray(gaussian_filter1d(values, seconds * RATE, axis=0, mode=mode))


def support_weights(lifts: F64) -> F64:
    """Each point's fraction of the load, from `lifts` (N, P). The lowest takes nearly all."""
    weights: F64 = np.exp((lifts.min(axis=1, keepdims=True) - lifts) / TIED)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _without_short_runs(flags: NDArray[np.bool_], seconds: float) -> NDArray[np.bool_]:
    """The flags without their brief runs, but for those that the clip's ends cut short."""
    result = flags.copy()
    for first, end in runs_of(flags):
        result[first:end] = end - first >= seconds * RATE or first == 0 or end == len(flags)
    return result


def _ground_slip(slips: C128, steps: C128, lifts: F64) -> C128:
    """How far the planted foot slips in each step (N,), given all the points' `slips` and `lifts` (N, P)."""
    from scipy.ndimage import binary_propagation

    def running_mean(values: C128, heights: F64, seconds: float) -> C128:
        """A step counts for more the more firmly a foot is down."""
        firmness = np.exp(-heights.min(axis=1).clip(0, 1) / FIRM)
        return np.asarray(
            smoothed(values * firmness, seconds, "constant") / smoothed(firmness, seconds, "constant")
        )

    going = running_mean(steps - (support_weights(lifts) * slips).sum(axis=1), lifts, STRIDE)[:, None]
    pushes = ((steps[:, None] - slips) * going.conj()).real
    heights = lifts + SKIMMING * (pushes < LAGGING * abs(going) ** 2)
    planted, lowest = (support_weights(heights) * slips).sum(axis=1), heights.min(axis=1)
    is_flying = binary_propagation(lowest > TOUCHING, mask=lowest > GRAZING)
    if is_flying.all():
        return np.zeros_like(steps)
    down = np.flatnonzero(~is_flying)
    flying = np.interp(np.arange(len(steps)), down, running_mean(planted, heights, STANCE)[down])
    return np.where(is_flying, flying, planted)
