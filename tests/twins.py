"""Slow and obvious NumPy and SciPy versions of the deformation kernels."""

import numpy as np
from scipy.spatial.transform import Rotation

import morphpose as mp


def random_rig(rng, nodes, morphs=0):
    parents = [int(rng.integers(-1, node)) for node in range(nodes)]
    return mp.Rig([f"n{node}" for node in range(nodes)], parents, [f"m{morph}" for morph in range(morphs)])


def random_pose(rng, rig, shape=()):
    nodes = (*shape, len(rig.names))
    scale = rng.uniform(0.7, 1.4, (*nodes, 3)) * rng.choice([1, 1, 1, -1], (*nodes, 3))
    morphs = rng.uniform(-1, 2, (*shape, len(rig.morph_names)))
    morphs *= rng.random(morphs.shape) < 0.7
    return mp.Pose(rig, rng.normal(size=(*nodes, 3)), rng.normal(size=(*nodes, 4)), scale, morphs)


def world_matrices(pose):
    world = []
    for node, parent in enumerate(pose.rig.parents):
        local = np.eye(4)
        local[:3, :3] = Rotation.from_quat(pose.rotation[node].copy()).as_matrix() @ np.diag(pose.scale[node])
        local[:3, 3] = pose.translation[node]
        world.append(local if parent < 0 else world[parent] @ local)
    return np.array(world)


def deformed(base, targets, weights, rest, pose):
    """Linear morphing and then linear blend skinning. `weights` has a column for each node."""
    shape = base + np.tensordot(pose.morphs, targets - base, 1)
    bones = world_matrices(pose) @ np.linalg.inv(world_matrices(rest))
    blended = np.einsum("vj,jab->vab", weights / weights.sum(axis=1, keepdims=True), bones)
    return np.einsum("vab,vb->va", blended[:, :3, :3], shape) + blended[:, :3, 3]


def dually_skinned(points, weights, rest, pose):
    """Algorithm 1 of Kavan and others (2008), for bones that don't scale."""
    bones = world_matrices(pose) @ np.linalg.inv(world_matrices(rest))
    real, shifts = Rotation.from_matrix(bones[:, :3, :3]).as_quat(), bones[:, :3, 3]
    dual = (
        np.c_[real[:, 3:] * shifts + np.cross(shifts, real[:, :3]), -(shifts * real[:, :3]).sum(axis=1)] / 2
    )
    signed = weights * np.sign(real[weights.argmax(axis=1)] @ real.T)
    real, dual = np.array([signed @ real, signed @ dual]) / np.linalg.norm(signed @ real, axis=1)[:, None]
    shifts = real[:, 3:] * dual[:, :3] - dual[:, 3:] * real[:, :3] + np.cross(real[:, :3], dual[:, :3])
    return Rotation.from_quat(real).apply(points) + 2 * shifts


def vertex_normals(vertices, faces):
    sums = np.zeros((len(vertices), 3))
    for face in faces:
        for corner in range(3):
            here, after, before = vertices[np.roll(face, -corner)].astype(float)
            a, b = (edge / np.linalg.norm(edge) for edge in (after - here, before - here))
            sums[face[corner]] += np.arccos(a @ b) * np.cross(a, b) / np.linalg.norm(np.cross(a, b))
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def ball(rng, count=60):
    """A convex mesh whose faces wind outward."""
    from scipy.spatial import ConvexHull

    points = rng.normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    faces = ConvexHull(points).simplices
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward][:, ::-1]
    return points, faces
