"""Carrying a figure over the ground by its feet."""

from __future__ import annotations

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.kinematics import world_matrices_of
from morphpose._animation.pose import Pose, unchecked_pose
from morphpose._animation.rig import Nodes
from morphpose._animation.sampler import Altered
from morphpose._base.arrays import F64, interpolated
from morphpose._base.immutable import immutable
from morphpose._body.feet import chosen_feet, feet_of
from morphpose._body.footsteps import RATE, Footsteps
from morphpose._body.root import sample_times
from morphpose._model.model import Model
from morphpose.motion._in_place import body_for_clip
from morphpose.motion._moved import moved


def travel(model: Model, clip: Clip, feet: Nodes | None = None) -> Clip:
    """Move the whole figure over the ground, so that a planted foot stays put.

    The planted foot is the one that is nearest to its own lowest. In the air, the figure keeps the speed of
    its take-off and its landing. It isn't raised or lowered, and it starts where the clip does. For a clip
    from `PoseSpace.animate`, this is the same as a `Take` that travels.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        It may be on the spot, or jump back at the end of each loop. For several laps of a cycle, pass
        ``clip.looped().trim(0, seconds)``. A pose or a batch won't do.
    feet : str, int or iterable, optional
        The nodes that may be planted. By default, those that come near the ground.

    Returns
    -------
    Clip
        It has the same span.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> round(float(panda.positions(mp.motion.travel(panda, walk)(walk.end))[0, 1]))
    -30
    """
    body, times = body_for_clip(model, clip), sample_times(clip, RATE)
    if feet is None and (played := clip._sampler.travelling(model, clip.start, clip.end)):
        return Clip(played, clip.start, clip.end)
    rates = clip._sampler.root_rates((times[1:] + times[:-1]) / 2)
    has_feet = rates is None or feet is not None or bool(feet_of(body))
    footsteps = Footsteps(body, clip, chosen_feet(body, feet) if has_feet else [], hands=feet is None)
    ahead, aside, turns = np.zeros((3, len(times) - 1)) if rates is None else rates.T * np.diff(times)
    headings = np.append(0, np.cumsum(turns))
    steps = footsteps.carried_steps(headings) + (ahead + 1j * aside) * np.exp(1j * headings[1:])
    path = footsteps.hips[0] + np.append(0, np.cumsum(steps))
    if turns.any():
        clip = moved(body, clip, times, headings, footsteps.hips, footsteps.hips)
    ground, to_world = body.axes.matrix[[2, 0]], body.asset.root_transform[:3, :3]
    points = np.column_stack([path.real, path.imag])
    sampler = Travelling(
        clip._sampler, body.hips, times, points, ground @ to_world, ground @ np.linalg.inv(to_world).T
    )
    return Clip(sampler, clip.start, clip.end)


@immutable
class Travelling(Altered):
    """Shifts the roots so that the hips are over `path`. Outside its times, the figure stands still."""

    hips: int
    times: F64  # (N,)
    path: F64  # (N, 2)
    to_ground: F64  # (2, 3) from the frame of the rig's roots to the coordinates of `path`
    from_ground: F64  # (2, 3) and back

    def __call__(self, times: F64) -> Pose:
        poses = self.source(times.clip(self.times[0], self.times[-1]))
        wanted = interpolated(self.times, self.path, times)
        shifts = wanted - world_matrices_of(poses, [self.hips])[:, 0, :3, 3] @ self.to_ground.T
        translation = (
            poses.translation + (shifts @ self.from_ground)[:, None] * (poses.rig.parents < 0)[:, None]
        )
        return unchecked_pose(poses.rig, translation, poses.rotation, poses.scale, poses.morphs)

    def root_rates(self, times: F64) -> None:
        """The travel that the source left out has been put back."""
