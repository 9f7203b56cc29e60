"""Tubes along x, and the closed forms of their bends and twists."""

import numpy as np

import morphpose as mp


def tube(rings=41, around=12, radius=0.05):
    """The points and faces of a tube of length 1, with open ends."""
    x, angle = np.meshgrid(np.linspace(0, 1, rings), np.arange(around) * 2 * np.pi / around, indexing="ij")
    points = np.stack([x, radius * np.cos(angle), radius * np.sin(angle)], axis=-1).reshape(-1, 3)
    here = np.arange((rings - 1) * around)
    beside = here - here % around + (here + 1) % around
    faces = np.vstack([np.c_[here, beside, beside + around], np.c_[here, beside + around, here + around]])
    return points, faces


def coiled(points, degrees):
    """Rotate each cross-section by `degrees` (3,) per unit of x, to give an arc, a twist or a helix."""
    rotvec = np.radians(degrees)
    rate, along = np.linalg.norm(rotvec), np.maximum(points[:, :1], 0)
    if not rate:
        return points.copy()
    axis, angle, forward = rotvec / rate, rate * along, np.array([1.0, 0, 0])
    across, offsets = forward - axis[0] * axis, points - along * forward
    middles = (
        axis[0] * axis * along
        + (np.sin(angle) * across + (1 - np.cos(angle)) * np.cross(axis, across)) / rate
    )
    sideways = np.cross(axis, offsets)
    return middles + offsets + np.sin(angle) * sideways + (1 - np.cos(angle)) * np.cross(axis, sideways)


def bending(points, faces, **targets):
    shapes = {name: coiled(points, degrees) for name, degrees in targets.items()}
    return mp.Model.from_arrays(points, faces, targets=shapes).replace(morphing="gradient")


def arm(targets=None, **options):
    """A tube with an elbow in its middle."""
    points, faces = tube(**options)
    rig = mp.Rig(["shoulder", "elbow", "spare"], [-1, 0, 0])
    rest = mp.Pose(rig, translation=[(0, 0, 0), (0.5, 0, 0), (0, 1, 0)])
    weight = np.clip((points[:, 0] - 0.3) / 0.4, 0, 1)
    shapes = {name: coiled(points, degrees) for name, degrees in (targets or {}).items()}
    return mp.Model.from_arrays(
        points, faces, rig=rig, rest=rest, skin=np.c_[1 - weight, weight, 0 * weight], targets=shapes
    )


def curling_fish():
    targets = {name: mp.samples.path(f"fish_{name}.dae") for name in ("bend", "curl")}
    return mp.load(mp.samples.path("fish.dae"), targets=targets).replace(morphing="gradient")
