"""Finding when feet are planted, and holding them still, after Kovar, Schreiner and Gleicher (2002)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose._animation.clip import Clip, has_seam
from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose
from morphpose._animation.rig import Nodes
from morphpose._animation.sampler import Altered
from morphpose._animation.timing import eased, within_span
from morphpose._base.arrays import F64, finite, interpolated
from morphpose._base.immutable import immutable
from morphpose._base.transforms import IDENTITY
from morphpose._body.body import Body
from morphpose._body.feet import Foot, chosen_feet
from morphpose._body.footsteps import RATE, TOUCHING, Footsteps, runs_of, smoothed, support_weights
from morphpose._body.placement import Placement
from morphpose._body.root import C128, LONGEST_CYCLE, chunks_of, in_world, sample_times
from morphpose._model.model import Model
from morphpose.motion._in_place import body_for_clip
from morphpose.motion._limbs import SOFTNESS, Limbs
from morphpose.motion._moved import placement_for, repeats

# Seconds.
EASING = 0.25  # over which a foot's correction fades, before it lands and after it lifts
LIFT_OFF = 0.08  # in which a swinging foot rises to its clearance
ROUNDING = 0.02  # of the Gaussian that smooths that rise
SHAKING = 0.04  # a correction that changes faster moves the hips, and not the knees
CROUCHING = 0.1  # over which the hips sink, where a leg would otherwise be too short

CLEARANCE = 0.02  # of the figure's size; a foot that swings is at least this high
LARGEST_CORRECTION, DEEPEST_CROUCH = 0.3, 0.15  # of a leg's length


def contacts(
    model: Model, clip: Clip, times: ArrayLike, feet: Nodes | None = None
) -> dict[str, NDArray[np.bool_]]:
    """Find when each foot is planted.

    A foot is planted while its heel or its toes are on the ground and nearly still. A walk on the spot has
    the same contacts as it would if it travelled.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        The motion.
    times : array_like (...)
        In seconds, on the clip's own axis.
    feet : str, int or iterable, optional
        The nodes to judge. By default, those that the figure stands on.

    Returns
    -------
    dict
        From each foot's name to a boolean array (...).

    Raises
    ------
    ValueError
        If the model has no feet, and none are given.

    Examples
    --------
    >>> import morphpose as mp
    >>> planted = mp.motion.contacts(mp.samples.character(), mp.samples.walk(), [0.25, 0.7])
    >>> planted["left_foot"].tolist(), planted["right_foot"].tolist()
    ([True, False], [False, True])
    """
    body, at = body_for_clip(model, clip), finite(times, "times", "...")
    footsteps = Footsteps(body, clip, chosen_feet(body, feet))
    at = within_span(at, clip.start, clip.end, repeats=repeats(clip))
    return {
        model.rig.names[foot.node]: np.asarray(np.interp(at, footsteps.times, planted) > 0.5)
        for foot, planted in zip(footsteps.feet, footsteps.planted.T, strict=True)
    }


def lock_feet(model: Model, clip: Clip, feet: Nodes | None = None) -> Clip:
    """Hold each planted foot still and on the ground, and ease in and out.

    A foot still rolls from heel to toe. The legs bend to suit, and the hips sink a little where a leg would
    be too short. In a walk on the spot, planted feet move evenly, as on a treadmill.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        The motion.
    feet : str, int or iterable, optional
        The nodes to hold. By default, those that the figure stands on.

    Returns
    -------
    Clip
        It has the same span.

    Raises
    ------
    ValueError
        If the model has no feet, or a foot has no leg that can bend.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> adrift = mp.Clip.from_keys(panda.rest.translate("hips", x=[0, 4], z=-3), [0, 1])
    >>> positions = panda.positions(mp.motion.lock_feet(panda, adrift)([0.1, 0.9]))
    >>> (positions[:, panda.rig.index("left_foot")].round(1) + 0).tolist()
    [[10.0, 0.0, 5.0], [10.0, 0.0, 5.0]]
    """
    body = body_for_clip(model, clip)
    chosen = chosen_feet(body, feet)
    if stiff := [model.rig.names[foot.node] for foot in chosen if not can_lock(body, foot)]:
        raise ValueError(
            f"{stiff[0]!r} has no leg with a knee above it, so it can't be held; name the nodes at the ends "
            "of the legs with feet=, or give it a leg with edit.set_parent"
        )
    return with_feet_locked(body, clip, chosen)


def can_lock(body: Body, foot: Foot) -> bool:
    return len(body.limb_above(foot.node)) > 1


def with_feet_locked(body: Body, clip: Clip, feet: Sequence[Foot]) -> Clip:
    # A seamless cycle is solved between two more laps, so that it is still seamless afterwards.
    is_cycle = 0 < clip.duration <= LONGEST_CYCLE and not has_seam(clip)
    solved = clip.looped().trim(clip.start - clip.duration, clip.end + clip.duration) if is_cycle else clip
    footsteps, nodes = Footsteps(body, solved, feet), [foot.node for foot in feet]
    offsets = np.stack([_correction(body, footsteps, foot) for foot in range(len(feet))], axis=1)
    legs, shifts = [_leg(body, node) for node in nodes], _jitter(footsteps, offsets)
    shifts -= np.outer(_hip_drops(body, solved, footsteps.times, legs, offsets - shifts[:, None]), body.up)
    times = sample_times(clip, RATE)
    table = interpolated(footsteps.times, np.column_stack([offsets.reshape(len(shifts), -1), shifts]), times)
    table -= np.outer(np.linspace(0, 1, len(times)), table[-1] - table[0]) * is_cycle
    limbs = Limbs.of(body, nodes, {joint for leg in legs for joint in leg[:-1]}, pinned=True)
    placement, to_world = placement_for(body, clip), body.asset.root_transform[:3]
    sampler = FeetLocked(clip._sampler, nodes, limbs, placement, to_world, times, table, repeats(clip))
    return Clip(sampler, clip.start, clip.end)


@immutable
class FeetLocked(Altered):
    feet: list[int]
    limbs: Limbs
    placement: Placement
    to_world: F64  # (3, 4) from the frame of the rig's roots
    times: F64  # (N,)
    offsets: F64  # (N, 3 F + 3) in the world: of each foot, and then of the whole figure
    repeats: bool

    def __call__(self, times: F64) -> Pose:
        times = within_span(times, self.times[0], self.times[-1], repeats=self.repeats)
        poses = self.source(times)
        offsets = interpolated(self.times, self.offsets, times).reshape(len(times), len(self.feet) + 1, 3)
        goals = world_matrices_of(poses, self.feet)[..., 3] @ self.to_world.T + offsets[:, :-1]
        return self.limbs.reach(self.placement(poses, IDENTITY, np.zeros(3), offsets[:, -1]), goals)


def _leg(body: Body, foot: int) -> list[int]:
    """The joints from the hip to the foot."""
    limb, tops = body.limb_above(foot), body.nodes_named("thigh", "upper arm")
    return [*limb[next((index for index, joint in enumerate(limb) if joint in tops), 0) :], foot]


def _correction(body: Body, footsteps: Footsteps, foot: int) -> F64:
    """The offset (N, 3) that holds one foot in each of its contacts, and fades between them."""
    columns, planted = footsteps.columns[foot], footsteps.planted[:, foot]
    steps = np.diff(footsteps.positions[:, columns] - footsteps.hips[:, None], axis=0)
    slips = (support_weights(footsteps.lifts[:, columns]) * steps).sum(axis=1)
    drift = np.append(0, np.cumsum(slips + footsteps.hip_steps - footsteps.ground_steps))
    heights = (footsteps.heights - footsteps.ground_levels)[:, columns].min(axis=1)
    offsets = np.zeros((len(planted), 3))
    for first, end in runs_of(planted):
        shifts = _centred(drift[first:end], LARGEST_CORRECTION * body.leg_length)
        level = np.median(heights[first:end])
        level *= level > TOUCHING * footsteps.step_size  # a foot on a step stays up there
        offsets[first:end] = in_world(body, -shifts) + np.outer(level - heights[first:end], body.up)
    for first, end in runs_of(~planted):
        since, until = np.arange(1, end - first + 1) / RATE, np.arange(end - first, 0, -1) / RATE
        easing = min(EASING, (end - first + 1) / RATE)
        fading = np.outer(eased(1 - since / easing), offsets[first - 1] * (first > 0))
        fading += np.outer(eased(1 - until / easing), offsets[end % len(planted)] * (end < len(planted)))
        airborne = np.minimum(since, until)
        wanted = CLEARANCE * footsteps.step_size * eased(airborne / LIFT_OFF)
        shortfall = smoothed(np.maximum(wanted - heights[first:end] - fading @ body.up, 0), ROUNDING)
        offsets[first:end] = fading + np.outer(shortfall * eased(airborne / (2 * ROUNDING)), body.up)
    return offsets


def _centred(drift: C128, limit: float) -> C128:
    """A contact's drift from its mean. If that is past `limit`, the foot is left to slide by the excess."""
    offsets = drift - drift.mean()
    return np.asarray(offsets * limit / max(abs(offsets).max(), limit))


def _jitter(footsteps: Footsteps, offsets: F64) -> F64:
    """The fast part of the planted feet's `offsets` (N, F, 3). The hips take it, or the knees would shake."""
    weights = smoothed(footsteps.planted.astype(np.float64), ROUNDING)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    jitter: F64 = np.einsum("nf,nfi->ni", weights, offsets - smoothed(offsets, SHAKING))
    return jitter


def _hip_drops(body: Body, clip: Clip, times: F64, legs: Sequence[list[int]], offsets: F64) -> F64:
    """How far the hips must sink at each time, so that no leg is stretched straighter than it was."""
    from scipy.ndimage import maximum_filter1d

    ends = [node for leg in legs for node in (leg[0], leg[-1])]
    positions = np.concatenate([world_matrices_of(clip(chunk), ends)[..., 3] for chunk in chunks_of(times)])
    spans = (positions[:, 1::2] - positions[:, ::2]) @ body.asset.root_transform[:3].T
    lengths = [np.linalg.norm(np.diff(body.positions[leg], axis=0), axis=1).sum() for leg in legs]
    longest = np.maximum(np.linalg.norm(spans, axis=2), np.multiply(lengths, 1 - SOFTNESS))
    below = -(spans + offsets) @ body.up
    aside_squared = ((spans + offsets) ** 2).sum(axis=2) - below**2
    needed = (below - np.sqrt(np.maximum(longest**2 - aside_squared, 0))).max(axis=1)
    needed = needed.clip(0, DEEPEST_CROUCH * body.leg_length)
    return np.asarray(smoothed(maximum_filter1d(needed, round(3 * CROUCHING * RATE)), CROUCHING), np.float64)
