"""Splitting a motion into its path over the ground, and what the figure does along the way."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.changes import Change, Motion, changed, check_motion
from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose, flattened
from morphpose._animation.timing import within_span
from morphpose._base.arrays import F64, finite, unit
from morphpose._base.immutable import immutable
from morphpose._base.transforms import about_axis, compose, rotations_of
from morphpose._body.body import Body
from morphpose._body.feet import feet_of
from morphpose._body.footsteps import Footsteps
from morphpose._body.placement import Placement
from morphpose._body.root import LONGEST_CYCLE, RootPath, has_root_motion, heading_of, in_world, root_path
from morphpose._model.model import Model, check_model
from morphpose.motion._moved import moved, placement_for, repeats


def root(model: Model, clip: Clip, times: ArrayLike) -> F64:
    """Find the figure's smooth path over the ground.

    The path has the figure's travel and its heading, but not the sway and swivel of each step. Its matrices
    times the transforms of `in_place` give those of the clip, from the hips down.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        The motion.
    times : array_like (...)
        In seconds, on the clip's own axis.

    Returns
    -------
    ndarray (..., 4, 4)
        Matrices that only shift along the ground and rotate about the up axis.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> trip = mp.motion.travel(panda, mp.samples.walk())
    >>> (mp.motion.root(panda, trip, [0, trip.end])[:, :3, 3].round() + 0).tolist()
    [[0.0, 0.0, 0.0], [0.0, -30.0, 0.0]]
    """
    body, at = body_for_clip(model, clip), finite(times, "times", "...")
    path = root_path(body, clip)
    positions, headings = path.at(within_span(at, clip.start, clip.end, repeats=repeats(clip)))
    shifts = in_world(body, positions - np.exp(1j * headings) * path.home)
    return compose(shifts, about_axis(body.up, headings), np.ones(3))


def in_place(model: Model, clip: Motion) -> Motion:
    """Take away a motion's travel and its heading over the ground.

    A clip loses its `root` path and nothing else, so the hips still sway and swivel. A pose has no path, so
    its hips go right over their neutral spot, and face the front. A figure with no legs that stays where it
    is, such as a bare head, is left alone.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip or Pose
        A clip, a pose or a batch.

    Returns
    -------
    Clip or Pose
        The same kind of motion, with the same span or shape.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> leap = panda.rest.translate("hips", y=-40, z=9).rotate("hips", z=70)
    >>> mp.testing.assert_poses_close(mp.motion.in_place(panda, leap), panda.rest.translate("hips", z=9))
    """
    check_model(model)
    check_motion(clip, model.rig)
    body = model._body.for_motion(clip)
    if isinstance(clip, Clip):
        return without_root(body, clip, root_path(body, clip))
    return changed(clip, Centring.of(body, clip)) if has_root_motion(body, flattened(clip)) else clip


def body_for_clip(model: Model, clip: Clip) -> Body:
    """Check the arguments of a tool that needs a clip, and return the body to use."""
    check_model(model)
    check_clip(clip)
    check_motion(clip, model.rig)
    return model._body.for_motion(clip)


def without_root(body: Body, clip: Clip, path: RootPath, *, keeps_turn: bool = False) -> Clip:
    """The clip in place. A cycle keeps, as its root rates, what `travel` couldn't tell from its feet."""
    homes = np.full(len(path.times), path.home)
    if not path.headings.any() and (path.positions == homes).all():
        return clip
    still = moved(body, clip, path.times, -path.headings, path.positions, homes)
    if not keeps_turn and (clip.duration > LONGEST_CYCLE or not path.steps.any()):
        return still
    missed = (path.steps.sum() - stepped_distance(body, still, path.turn)) / clip.duration
    rates = float(missed.real), float(missed.imag), keeps_turn * path.turn / clip.duration
    return moved(body, clip, path.times, -path.headings, path.positions, homes, rates)


def with_root_of(model: Model, still: Clip, clip: Clip) -> Clip:
    """`still`, which is in place, carried along the root path that `in_place` takes out of `clip`."""
    body = model._body.for_motion(clip)
    path = root_path(body, clip)
    return moved(body, still, path.times, path.headings, np.full(len(path.times), path.home), path.positions)


def stepped_distance(body: Body, clip: Clip, turn: float) -> complex:
    """How far the feet of a clip in place carry the figure in a cycle, in the figure's own directions."""
    laps = 3 if clip.duration < LONGEST_CYCLE else 1  # the middle one is measured, away from the ends
    repeated = clip.looped(0).trim(clip.start, clip.start + laps * clip.duration)
    footsteps = Footsteps(body, repeated, feet_of(body), hands=True)
    headings = np.linspace(0, laps * turn, len(footsteps.times))
    covered = np.append(0, np.cumsum(footsteps.carried_steps(headings) * np.exp(-1j * headings[1:])))
    start, end = np.interp(clip.start + clip.duration * (laps // 2 + np.arange(2)), footsteps.times, covered)
    return complex(end - start)


@immutable
class Centring(Change):
    """Puts each pose's hips over their neutral spot, facing the front. It works in the roots' frame."""

    hips: int
    home: F64  # (4, 4) the hips in the neutral pose
    axes: F64  # (3, 3) as `WorldAxes.matrix`
    placement: Placement

    @staticmethod
    def of(body: Body, poses: Pose) -> Centring:
        to_rig, placement = np.linalg.inv(body.asset.root_transform), placement_for(body, poses)
        axes = unit(body.axes.matrix @ to_rig[:3, :3].T)
        placement = Placement(placement.carriers, to_rig @ placement.frames)
        return Centring(body.hips, to_rig @ body.matrices[body.hips], axes, placement)

    def __call__(self, poses: Pose) -> Pose:
        hips, up, home = world_matrices_of(poses, [self.hips])[..., 0, :, :], self.axes[1], self.home[:3, 3]
        change = self.axes @ rotations_of(hips) @ rotations_of(self.home).T @ self.axes.T
        # Upside down, the twist about up is mostly noise. The line of the hips then tells the heading.
        across = change[..., 0, 0] - 1j * change[..., 2, 0]
        heading = np.angle(heading_of(change) + 4 * np.maximum(-change[..., 1, 1], 0) * across)
        spot = hips[..., :3, 3]
        return self.placement(
            poses, about_axis(up, -heading), spot, home + ((spot - home) @ up)[..., None] * up
        )
