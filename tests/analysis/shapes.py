"""Meshes, spaces and schemes that the analysis tests share."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import morphpose as mp

SITES = [(-1, -1), (1, -1), (1, 1), (-1, 1), (0.1, 0.2), (-0.4, 0.5), (0.5, -0.4)]


def grid(side):
    """A unit square in z = 0."""
    x, y = np.meshgrid(*[np.linspace(0, 1, side)] * 2)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([np.add(corner, (0, 1, side + 1)), np.add(corner, (0, side + 1, side))])
    return np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)]), faces


def closed(vertices):
    faces = ConvexHull(vertices).simplices
    inward = np.linalg.det(vertices[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return vertices, faces


def ball(count):
    index = np.arange(count) + 0.5
    z, turn = 1 - 2 * index / count, index * np.pi * (3 - 5**0.5)
    return closed(np.column_stack([np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]))


def cube():
    return closed(np.array(list(np.ndindex(2, 2, 2))) * 2.0 - 1)


def tube(rings=24, around=12, radius=0.3):
    """An open tube along z, from 0 to 4."""
    sheet = np.array(list(np.ndindex(rings, around)))
    turn = sheet[:, 1] * 2 * np.pi / around
    vertices = np.column_stack([radius * np.cos(turn), radius * np.sin(turn), 4 * sheet[:, 0] / (rings - 1)])
    here = np.arange((rings - 1) * around)
    beside = here - here % around + (here + 1) % around
    corners = [(here, beside, beside + around), (here, beside + around, here + around)]
    return vertices, np.concatenate([np.column_stack(three) for three in corners])


def turned(points, axis, degrees, pivot=(0, 0, 0)):
    turns = Rotation.from_rotvec(np.multiply.outer(degrees, np.eye(3)["xyz".index(axis)]), degrees=True)
    return turns.apply(points - np.array(pivot)) + pivot


def check_target(mesh, target):
    return mp.check(mp.Model.from_arrays(*mesh, targets={"shape": target}))


def codes(report):
    return [finding.code for finding in report]


def write_obj(path, vertices, faces, head=""):
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in np.add(faces, 1)]
    path.write_text(head + "\n".join(lines) + "\n")
    return path


def arm():
    return mp.Model.from_arrays([(1, 0, 0), (0, 1, 0), (-1, 0, 0)], [(0, 1, 2)], rig=mp.Rig(["arm"], [-1]))


def slide(points):
    """Poses of `arm` that are linear in the pad point."""
    return arm().rest.translate("arm", x=np.sum(points, axis=-1), z=3 * np.asarray(points)[..., 0])


def sliding_space(sites=SITES, scheme="heightfield"):
    space = mp.PoseSpace(arm(), scheme=scheme)
    for site in sites:
        space.add(site, slide(site))
    return space


def turning_space(turns, **options):
    """A space for `arm`. `turns` maps each key's point to the arm's rotation there, in degrees."""
    space = mp.PoseSpace(arm(), **options)
    for site, degrees in turns.items():
        space.add(site, space.model.rest.rotate("arm", z=degrees), name=f"at {degrees}")
    return space


def raises(sites):
    raise ZeroDivisionError("no luck")


def wrong_shape(sites):
    return lambda points: np.ones((len(points), len(sites) + 1))


def not_a_number(sites):
    return lambda points: np.full((len(points), len(sites)), np.nan)
