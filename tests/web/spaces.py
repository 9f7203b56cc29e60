"""Models and schemes that a page must cope with."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import LinearNDInterpolator, RBFInterpolator

import morphpose as mp
from morphpose._base.arrays import unit
from tests.export.models import creature, random_pose, with_scene

CAMERA = mp.Camera(azimuth=25, elevation=15, distance=7, target=(0, 0, 0))


def sphere(rings=16):
    """Vertices, faces and UVs."""
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, rings + 1)] * 2))
    around, radius = 2 * np.pi * u, np.sin(np.pi * v)
    vertices = np.column_stack([radius * np.sin(around), -np.cos(np.pi * v), radius * np.cos(around)])
    corners = (np.arange(rings)[:, None] * (rings + 1) + np.arange(rings)).reshape(-1, 1)
    faces = corners + np.array([0, 1, rings + 2, 0, rings + 2, rings + 1])
    return vertices, faces.reshape(-1, 3), np.column_stack([u, v])


def bumpy(count):
    """A ball on which each target raises a separate bump, on the side that the camera sees."""
    vertices, faces, _ = sphere(32)
    angles = 2 * np.pi * np.arange(count) / count
    peaks = unit(np.column_stack([np.cos(angles), np.sin(angles), 0.7 + np.arange(count) % 2]))
    heights = 0.5 * np.exp(40 * (peaks @ vertices.T - 1))
    return mp.Model.from_arrays(
        vertices, faces, targets=list(vertices * (1 + heights[..., None])), color=(200, 60, 40)
    )


def bendy(alpha=255):
    """A textured egg on three bones, with up to three influences on a vertex."""
    vertices, faces, uvs = sphere()
    rig = mp.Rig(["foot", "waist", "head"], [-1, 0, 1])
    skin = np.exp(-3 * (vertices[:, 1:2] - [-1, 0, 1]) ** 2)
    squares = np.indices((32, 32)).transpose(1, 2, 0) // 8
    texture = np.dstack([60 * squares, 200 * (squares.sum(axis=2) % 2), np.full((32, 32), alpha)])
    rest = mp.Pose(rig, [(0, -1.4, 0), (0, 1.4, 0), (0, 0.9, 0)])
    shape = vertices * (0.7, 1.4, 0.7)
    return mp.Model.from_arrays(shape, faces, uvs=uvs, texture=texture, rig=rig, rest=rest, skin=skin)


def bent(model):
    return model.rest.rotate("waist", z=40).rotate("head", x=35, y=60)


def with_materials(model, **changes):
    return with_scene(model, materials=tuple(replace(each, **changes) for each in model._asset.materials))


def space_showing(model, pose, camera=CAMERA):
    space = mp.PoseSpace(model)
    space.add((0, 0), model.rest, name="rest")
    space.add((1, 0.5), pose, name="shown")
    space.camera = camera
    return space


def random_space(rng, scheme="heightfield", rotation="matrix", keys=6, dimensions=2):
    model = creature(rng)
    space = mp.PoseSpace(model, scheme, rotation)
    for index, point in enumerate(rng.uniform(-1, 1, (keys, dimensions))):
        pose = mp.blend([model.rest, random_pose(rng, model.rest)], [0.6, 0.4])
        space.add(point, pose, name=f"key {index}")
    return space


def scipy_rbf(sites):
    return RBFInterpolator(sites, np.eye(len(sites)))


def nan_outside_the_hull(sites):
    return LinearNDInterpolator(sites, np.eye(len(sites)))


def nan_on_a_key(sites):
    def weigh(points):
        with np.errstate(all="ignore"):
            closeness = 1 / ((points[:, None] - sites) ** 2).sum(axis=2)
            return closeness / closeness.sum(axis=1, keepdims=True)

    return weigh


def unnormalised(sites):
    return lambda points: np.exp(-((points[:, None] - sites) ** 2).sum(axis=2))
