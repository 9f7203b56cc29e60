"""A stick figure that walks, and copies of it that differ in every way that shouldn't matter."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp
from tests.motion.humanoids import PARENTS, humanoid

HIPS, CHEST, HEAD, ANKLES, TOES = 0, 2, 4, [11, 19], [12, 20]
FIRST_CHILDREN = [PARENTS.index(node) if node in PARENTS else None for node in range(len(PARENTS))]


def walker():
    return humanoid("Mixamo")


def walk(model, *, stride=1.2, period=1.0, phase=0.0, turn=0.0, laps=1, travels=True, swivel=8):
    """A cycle at 60 Hz whose planted feet stand exactly still, unless it turns by `turn` degrees a cycle."""
    phases = np.linspace(0, laps, round(60 * laps * period) + 1)
    angles = 2 * np.pi * (phases + phase)
    poses = model.rest.translate(HIPS, x=0.03 * np.sin(angles), y=0.015 * np.cos(2 * angles) - 0.13)
    poses = poses.rotate(HIPS, y=-swivel * np.cos(angles)).rotate(CHEST, y=1.5 * swivel * np.cos(angles))
    poses, goals = poses.rotate(HEAD, y=-0.5 * swivel * np.cos(angles)), {}
    for sign, arm, ankle in ((1, 6, 11), (-1, 14, 19)):
        poses = poses.rotate(arm, z=-sign * 75, x=sign * 20 * np.cos(angles)).rotate(arm + 1, y=-sign * 30)
        landed = (phases + phase + (1 - sign) / 4) % 1
        swung = ((landed - 0.6) / 0.4).clip(0)
        ahead = stride * (0.3 - landed + swung * swung * (3 - 2 * swung))
        goals[ankle] = model.positions()[ankle] + np.outer(ahead, (0, 0, 1))
        goals[ankle][:, 1] += 0.12 * np.sin(np.pi * swung)
        poses = poses.rotate(ankle, y=swivel * np.cos(angles))
    poses = mp.motion.reach(model, poses, goals)
    headings = np.radians(turn) * phases
    path = stride * ((np.exp(1j * headings) - 1) / (1j * np.radians(turn)) if turn else phases + 0j) * travels
    return mp.Clip.from_keys(placed(poses, np.degrees(headings), path.imag, path.real), period * phases)


def placed(poses, degrees, x, z):
    """The poses turned about the world's y axis, and then shifted."""
    turn = Rotation.from_euler("y", np.broadcast_to(degrees, poses.shape)[:, None], degrees=True)
    translation, rotation = poses.translation.copy(), poses.rotation.copy()
    translation[:, 0], rotation[:, 0] = (
        turn.apply(translation[:, 0]),
        (turn * Rotation.from_quat(rotation[:, 0])).as_quat(),
    )
    return poses.replace(translation=translation, rotation=rotation).translate(0, x=x, z=z)


def frames_of(clip, rate=120):
    return np.linspace(clip.start, clip.end, round(clip.duration * rate) + 1)


def with_clip(model, clip):
    return mp.Model(replace(model._asset, clips={"walk": clip}))


def in_upright_metres(model, poses):
    """The joints' positions with y up and z in front, by the model's own declarations."""
    up, front = (
        np.eye(3)["xyz".index(model.up)],
        np.eye(3)["xyz".index(model.front[1])] * int(f"{model.front[0]}1"),
    )
    return model.positions(poses) @ np.array([np.cross(up, front), up, front]).T * model.meters_per_unit


def variant(model, clip, rng, *, axes="world", zero="T", unit=1.0, up="y", front="+z", names=None):
    """The same figure and motion, as another program might write them.

    `axes` is "world", "random", or "along x" for bones that lie along their own x. A `zero` pose of
    "identity" has no rotation at any joint, and "centred" has the hips at the origin.
    """
    up_vector, front_vector = (
        np.eye(3)["xyz".index(up)],
        np.eye(3)["xyz".index(front[1])] * int(f"{front[0]}1"),
    )
    to_world = np.array([np.cross(up_vector, front_vector), up_vector, front_vector]).T
    own_axes = np.tile(np.eye(3), (len(PARENTS), 1, 1))
    if axes == "random":
        own_axes = Rotation.from_quat(rng.normal(size=(len(PARENTS), 4))).as_matrix()
    for node, child in enumerate(FIRST_CHILDREN if axes == "along x" else ()):
        start, end = (node, child) if child else (PARENTS[node], node)
        bone = Rotation.align_vectors(model.positions()[end] - model.positions()[start], (1, 0, 0))[0]
        own_axes[node] = (bone * Rotation.from_euler("x", 90 * rng.integers(4), degrees=True)).as_matrix()

    def converted(poses):
        world = model.transforms(poses)
        world[..., :3, :3], world[..., :3, 3] = (
            to_world @ world[..., :3, :3] @ own_axes,
            world[..., :3, 3] @ to_world.T / unit,
        )
        local = np.linalg.inv(np.insert(world, len(PARENTS), np.eye(4), axis=-3)[..., PARENTS, :, :]) @ world
        rotation = (
            Rotation.from_matrix(local[..., :3, :3].reshape(-1, 3, 3)).as_quat().reshape(*local.shape[:-2], 4)
        )
        return mp.Pose(mp.Rig(names or model.rig.names, PARENTS), local[..., :3, 3], rotation)

    rest, times = converted(model.rest), clip._span.key_times
    if zero == "identity":
        rest = mp.Pose(rest.rig, rest.translation)
    elif zero == "centred":
        rest = rest.translate(0, **dict(zip("xyz", -rest.translation[0], strict=True)))
    other = mp.Model.from_arrays([], [], rest=rest, up=up, meters_per_unit=unit)
    return other, mp.Clip.from_keys(converted(clip(times)), times)


def slide(model, clip, nodes=TOES, height=0.005):
    """The mean speed, in m/s, of nodes while they are within `height` metres of their lowest. For y up."""
    times = frames_of(clip)
    positions = (
        model.positions(clip(times))[:, [model.rig.index(node) for node in nodes]] * model.meters_per_unit
    )
    speeds, heights = np.linalg.norm(np.diff(positions[..., ::2], axis=0), axis=2) * 120, positions[1:, :, 1]
    return speeds[heights < np.percentile(heights, 2, axis=0) + height].mean()
