"""Taking a figure's travel and heading out of a motion."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from morphpose._animation.changes import Change, Motion, changed, check_motion
from morphpose._animation.pose import Pose, channels, flattened, unchecked_pose
from morphpose._base.arrays import F64, I32, unit
from morphpose._base.transforms import about_axis, multiply, rotation_matrix
from morphpose._geometry.camera import UPRIGHT
from morphpose._geometry.deformation import world_matrices_of
from morphpose._geometry.model import Model, check_model
from morphpose.motion._body import body_of
from morphpose.motion._humanoid import skinning_nodes

SAMPLES = 64  # of a clip, evenly spaced and at its keys, to see which nodes move


def in_place(model: Model, clip: Motion) -> Motion:
    """Take away a motion's travel and its heading over the ground.

    In each pose the hips stay over the spot where they rest, and face as they do at rest. Height and lean are
    kept.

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
    if isinstance(clip, Pose):
        poses = flattened(clip)
    else:
        keys = clip._span.key_times
        poses = clip(np.append(keys[:: 1 + len(keys) // SAMPLES], np.linspace(clip.start, clip.end, SAMPLES)))
    hips, carriers = body_of(model).hips, np.array(_carriers(model, poses), np.int32)
    to_rig = np.linalg.inv(model._conversion)
    frames = np.concatenate([to_rig @ model.transforms(), np.eye(4)[None]])  # the last is node -1
    axes = unit(UPRIGHT[model.up] @ to_rig[:3, :3].T)
    return changed(clip, InPlace(hips, frames[hips], axes, carriers, frames[model.rig.parents[carriers]]))


@dataclass(frozen=True, eq=False)
class InPlace(Change):
    """All is in the frame of the rig's roots."""

    hips: int
    home: F64  # (4, 4) the hips at rest
    axes: F64  # (3, 3) right, up and front
    carriers: I32  # (C,) the nodes that are moved
    frames: F64  # (C, 4, 4) of their parents, which stand still

    def __call__(self, poses: Pose) -> Pose:
        hips, up = world_matrices_of(poses, [self.hips])[..., 0, :, :], self.axes[1]
        turn = self.axes @ hips[..., :3, :3] @ np.linalg.pinv(self.home[:3, :3]) @ self.axes.T
        back = np.arctan2(turn[..., 2, 0] - turn[..., 0, 2], turn[..., 0, 0] + turn[..., 2, 2])[..., None]
        linear, origins = self.frames[:, :3, :3], self.frames[:, :3, 3]
        to_parents = np.linalg.pinv(linear)
        translation, rotation = poses.translation.copy(), poses.rotation.copy()

        spot, home = hips[..., None, :3, 3], self.home[:3, 3]
        offsets = np.einsum("cab,...cb->...ca", linear, translation[..., self.carriers, :]) + origins - spot
        places = home + ((spot - home) @ up)[..., None] * up
        places = places + np.einsum("...ab,...b->...a", rotation_matrix(about_axis(up, back)), offsets)
        translation[..., self.carriers, :] = np.einsum("cab,...cb->...ca", to_parents, places - origins)
        own_ups = to_parents @ up * np.sign(np.linalg.det(linear))[:, None]
        rotation[..., self.carriers, :] = multiply(about_axis(own_ups, back), rotation[..., self.carriers, :])
        return unchecked_pose(poses.rig, translation, rotation, poses.scale, poses.morphs)


def _carriers(model: Model, poses: Pose) -> list[int]:
    """The topmost nodes that move or are seen. The still nodes above them, such as a scene's, are left so."""
    body, parts = body_of(model), model._asset.parts
    pairs = zip(channels(poses)[:3], channels(model.rest), strict=False)
    moving = np.any([(own != rest).any(axis=(0, 2)) for own, rest in pairs], axis=0)
    needed = {body.hips, *skinning_nodes(model), *(part.node for part in parts if not part.skin)}
    carriers, waiting = [], list(body.children[-1])
    while waiting:
        if (node := waiting.pop()) in needed or moving[node]:
            carriers.append(node)
        else:
            waiting += body.children[node]
    return sorted(carriers)
