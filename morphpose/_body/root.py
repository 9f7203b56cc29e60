"""A figure's root path: its smooth travel over the ground and its heading, without the sway of its steps.

A point of the ground is a complex number here, front + i·left, so that a change of heading is a product.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.errors import check_limit
from morphpose._base.immutable import immutable
from morphpose._base.transforms import rotations_of
from morphpose._body.body import Body
from morphpose._body.feet import stands_on_legs

C128 = NDArray[np.complex128]

MOST_SECONDS, MOST_PATH_SECONDS = 3600, 86_400  # of a clip whose feet are followed, and whose root is
POSES_AT_ONCE = 2048
RATE = 60  # samples a second
SMOOTHING = 0.4  # seconds; the Gaussian's deviation. It keeps 4% of a sway that repeats each second.
UPRIGHT_TILTS = np.radians([50, 120, 180])  # the heading is read where the hips tilt least, as far as any do
LONGEST_CYCLE, LARGEST_CYCLE_TURN = 4.0, np.radians(270)  # seconds, and the turn in one
SMALLEST_TURN = np.radians(3)  # in a cycle; less is taken for the error of its ends
ALONG_AN_AXIS = np.radians(20)  # a figure that goes this nearly ahead or sideways is taken to go exactly so
JUMP_ANGLE = np.radians(30)  # from one sample to the next; a larger change is a cut, as at the end of a loop
# A heading that varies less than this is constant: in any clip, and in a cycle.
STEADY_ANGLES = math.radians(10), math.radians(30)
CENTRED_ANGLE = np.radians(1)  # hips that never turn further from the front, or shift, are already in place
# Smoothing a clip that is already in place finds a little more path in its sway. So a root that stays this
# near to home is no path at all: at its farthest, on average, and from its start to its end.
HOME_ANGLES = np.radians([15, 5, 5])

# Fractions of the figure's size.
JUMP_DISTANCE = 0.15  # as JUMP_ANGLE
STEADY_DISTANCES = 0.05, 0.15  # as STEADY_ANGLES
SAME_POSE = 0.15  # between the joints at the two ends of a cycle
CENTRED_DISTANCE = 1e-3  # as CENTRED_ANGLE
HOME_DISTANCES = np.array([0.1, 0.01, 0.04])  # as HOME_ANGLES
REAL_TRAVEL = 0.5  # a figure without legs that moves less only sways or nods, as a bare head does


@immutable
class RootPath:
    """The root is linear between its samples. In place, the figure is at `home` with a heading of 0."""

    times: F64  # (N,)
    positions: C128  # (N,)
    headings: F64  # (N,) radians about up, to the figure's left
    home: complex
    is_jump: NDArray[np.bool_]  # (N − 1,) the clip cuts to another place between these samples

    def at(self, times: F64) -> tuple[C128, F64]:
        return np.interp(times, self.times, self.positions), np.interp(times, self.times, self.headings)

    @property
    def steps(self) -> C128:
        """The travel from each sample to the next, in the figure's own directions, and without jumps."""
        return _steps(self.positions, self.headings) * ~self.is_jump

    @property
    def turn(self) -> float:
        return float(np.diff(self.headings) @ ~self.is_jump)


def on_ground(body: Body, points: F64) -> C128:
    left, _, front = body.axes.matrix
    return np.asarray(points @ (front + 1j * left))


def in_world(body: Body, points: C128 | complex) -> F64:
    """Points of the ground as vectors (..., 3), at a height of 0."""
    left, _, front = body.axes.matrix
    vectors: F64 = np.multiply.outer(np.real(points), front) + np.multiply.outer(np.imag(points), left)
    return vectors


def chunks_of(times: F64) -> list[F64]:
    return np.array_split(times, 1 + len(times) // POSES_AT_ONCE)


def sample_times(clip: Clip, rate: float, most_seconds: int = MOST_SECONDS) -> F64:
    check_limit(math.ceil(clip.duration), most_seconds, "seconds of travel")
    return np.linspace(clip.start, clip.end, max(math.ceil(clip.duration * rate - 1e-6), 1) + 1)


def has_root_motion(body: Body, poses: Pose) -> bool:
    """Whether there is anything for `in_place` to take out of these poses."""
    if body.hips < 0:
        return False
    offsets = _hips(body, poses)[0] - on_ground(body, body.positions[body.hips])
    return stands_on_legs(body) or bool((abs(offsets) > REAL_TRAVEL * body.size).any())


def _is_centred(body: Body, poses: Pose) -> bool:
    """Whether the hips stay over their neutral spot and face the front, however the shoulders twist."""
    positions, headings = _hips(body, poses, with_shoulders=False)
    offsets = positions - on_ground(body, body.positions[body.hips])
    return bool(
        abs(offsets).max() < CENTRED_DISTANCE * body.size and abs(np.angle(headings)).max() < CENTRED_ANGLE
    )


def root_path(body: Body, clip: Clip) -> RootPath:
    times = sample_times(clip, RATE, MOST_PATH_SECONDS)
    chunks = map(clip, chunks_of(times))
    no_path = RootPath(times[[0, -1]], np.zeros(2, complex), np.zeros(2), 0, np.zeros(1, bool))
    if not any(has_root_motion(body, poses) and not _is_centred(body, poses) for poses in chunks):
        return no_path
    positions, headings, is_jump = _measured(body, clip, times)
    if is_jump.any():  # samples on both sides of each key that may be a cut
        keys = clip._span.key_times
        gaps = np.searchsorted(times, [keys - 1e-9, keys + 1e-9]).clip(1, len(times) - 1) - 1
        cuts = keys[is_jump[gaps].any(axis=0)]
        times = np.union1d(times, np.clip([cuts - 1e-7, cuts + 1e-7], clip.start, clip.end))
        positions, headings, is_jump = _measured(body, clip, times)
    # The hips' sway and swivel about the root. A lone frame between cuts takes those of its neighbours.
    known, sways, swivels = [], [], []
    for rows in np.split(np.arange(len(times)), np.flatnonzero(is_jump) + 1):
        if times[rows[-1]] - times[rows[0]] > 1e-6:
            smooth_positions, smooth_headings = _smoothed(
                body, clip, times[rows], positions[rows], headings[rows]
            )
            known.append(times[rows])
            sways.append((positions[rows] - smooth_positions) * np.exp(-1j * smooth_headings))
            swivels.append(headings[rows] - smooth_headings)
    if known:
        headings = headings - np.interp(times, np.concatenate(known), np.concatenate(swivels))
        positions = positions - np.interp(times, np.concatenate(known), np.concatenate(sways)) * np.exp(
            1j * headings
        )
    home = complex(on_ground(body, body.positions[body.hips]))
    if _stays_within(positions - home, HOME_DISTANCES * body.size) and _stays_within(headings, HOME_ANGLES):
        return no_path
    return RootPath(times, positions, headings, home, is_jump)


def _stays_within(offsets: F64 | C128, limits: F64) -> bool:
    return bool((np.abs([abs(offsets).max(), offsets.mean(), offsets[-1] - offsets[0]]) < limits).all())


def heading_of(rotations: F64) -> C128:
    """The twist about y of rotations (..., 3, 3), as a complex number whose length is 1 + cos(tilt)."""
    return rotations[..., 0, 0] + rotations[..., 2, 2] + 1j * (rotations[..., 0, 2] - rotations[..., 2, 0])


def _hips(body: Body, poses: Pose, *, with_shoulders: bool = True) -> tuple[C128, C128]:
    """The hips' ground positions, and the figure's `heading_of`.

    A humanoid's shoulders swivel against its hips, so the mean of the two is steadier than either.
    """
    shoulders = body.humanoid.pair("upper arm") if body.humanoid and with_shoulders else []
    matrices = body.asset.root_transform @ world_matrices_of(poses, [body.hips, *shoulders])
    upright, positions = body.axes.matrix, on_ground(body, matrices[..., :3, 3])
    change = rotations_of(matrices[:, 0]) @ rotations_of(body.matrices[body.hips]).T
    heading = heading_of(upright @ change @ upright.T)
    if shoulders:
        width = np.linalg.norm(np.subtract(*body.positions[shoulders])) or 1.0
        twist = np.angle(heading / 2 + (positions[:, 1] - positions[:, 2]) / (1j * width))
        heading = abs(heading) * np.exp(1j * twist)
    return positions[:, 0], heading


def _measured(body: Body, clip: Clip, times: F64) -> tuple[C128, F64, NDArray[np.bool_]]:
    """The hips' positions, the unwrapped heading, and which steps between them are cuts."""
    positions, twists = np.hstack([_hips(body, clip(chunk)) for chunk in chunks_of(times)])
    # A figure that rolls or lies down has no clear heading, so it keeps the one that it had upright.
    is_upright = next(found for tilt in UPRIGHT_TILTS if (found := abs(twists) >= 1 + np.cos(tilt)).any())
    headings = np.interp(times, times[is_upright], np.unwrap(np.angle(twists[is_upright])))
    is_jump = _is_abrupt(times, positions, JUMP_DISTANCE * body.size) | _is_abrupt(
        times, headings, JUMP_ANGLE
    )
    return positions, headings, is_jump


def _is_abrupt(times: F64, values: F64 | C128, limit: float) -> NDArray[np.bool_]:
    """Whether each step is longer, by `limit`, than the speed of the steps around it would make it."""
    steps, gaps = abs(np.diff(values)), np.maximum(np.diff(times), 1e-9)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(steps / gaps, 4, "reflect"), 9)
    return np.asarray(steps - np.median(around, axis=1) * gaps > limit)


def _smoothed(body: Body, clip: Clip, times: F64, positions: C128, headings: F64) -> tuple[C128, F64]:
    """The root over a stretch with no cuts.

    In a cycle, the steady arc from the first pose to the last is taken out, and what is left is smoothed as a
    periodic signal. So the cycle, once in place, ends as it starts.
    """
    fractions, turn = (times - times[0]) / (times[-1] - times[0]), headings[-1] - headings[0]
    is_short = bool(times[-1] - times[0] <= LONGEST_CYCLE and abs(turn) < LARGEST_CYCLE_TURN)
    is_cycle = is_short and is_same_pose(body, clip(times[[0, -1]]), turn)
    turn = turn if is_cycle and abs(turn) > SMALLEST_TURN else 0.0
    spin = np.exp(1j * turn * fractions)
    arc = (
        is_cycle
        * (positions[-1] - spin[-1] * positions[0])
        * ((spin - 1) / (spin[-1] - 1) if turn else fractions)
    )
    offsets = _low_pass(times, (positions - arc) / spin, STEADY_DISTANCES[is_cycle] * body.size, is_cycle)
    angles = _low_pass(times, headings - turn * fractions, STEADY_ANGLES[is_cycle], is_cycle)
    positions, headings = offsets * spin + arc, angles.real + turn * fractions
    # Over part of a stride, the hips' sway would be taken for the direction of travel.
    least_distance = (JUMP_DISTANCE if is_cycle else 1) * body.size
    return positions, headings + _heading_error(_steps(positions, headings), least_distance)


def _steps(positions: C128, headings: F64) -> C128:
    steps: C128 = np.diff(positions) * np.exp(-0.5j * (headings[1:] + headings[:-1]))
    return steps


def is_same_pose(body: Body, ends: Pose, turn: float) -> bool:
    """Whether two poses are alike, but for a shift over the ground and a `turn`."""
    joints = [body.hips, *body.joints_below_hips]
    positions = body.asset.positions(ends)[:, joints]
    first, last = on_ground(body, positions - positions[:, :1])
    gaps = np.hypot(abs(first * np.exp(1j * turn) - last), (positions[1] - positions[0]) @ body.up)
    return bool(gaps.max(initial=0) < SAME_POSE * body.size)


def _low_pass(times: F64, values: F64 | C128, steady: float, is_periodic: bool) -> C128:
    """A Gaussian-weighted linear fit around each time; or the mean, if that fit varies less than `steady`."""
    grid, step = np.linspace(times[0], times[-1], max(len(times), 3), retstep=True)
    samples = np.interp(grid, times, values).astype(complex)
    radius = min(math.ceil(4 * SMOOTHING / step), 8 * RATE)
    offsets = np.arange(-radius, radius + 1)
    kernel = np.exp(-0.5 * (offsets * step / SMOOTHING) ** 2)
    if is_periodic:
        padded = np.pad(samples[:-1], (radius, radius + 1), "wrap")
        fitted = np.convolve(padded, kernel / kernel.sum(), "valid")
    else:
        s0, s1, s2, v0, v1 = (
            np.convolve(np.pad(signal, radius), kernel * offsets**power, "valid")
            for signal, powers in ((np.ones(len(grid)), (0, 1, 2)), (samples, (0, 1)))
            for power in powers
        )
        fitted = (s2 * v0 - s1 * v1) / (s0 * s2 - s1**2)
    if math.hypot(np.ptp(fitted.real), np.ptp(fitted.imag)) < steady:
        return np.full(len(times), samples[: -1 if is_periodic else None].mean())
    return np.asarray(np.interp(times, grid, fitted))


def _heading_error(steps: C128, least_distance: float) -> float:
    """How far the figure's travel is, on average, from the nearest of its own four directions.

    People walk with their hips a little askew. Adding this to the heading makes a walk in place go straight.
    """
    errors = np.angle(steps**4) / 4
    lengths = abs(steps) * (abs(errors) < ALONG_AN_AXIS)
    is_walking = lengths.sum() > max(least_distance, abs(steps).sum() / 2)
    return float(errors @ lengths / lengths.sum()) if is_walking else 0.0
