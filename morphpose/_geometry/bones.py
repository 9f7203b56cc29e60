"""A mesh that depicts a rig: a ball at each joint, and a tapering bone from it to each child."""

from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.kinematics import world_matrices
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, I32, unit
from morphpose._geometry.asset import Asset
from morphpose._geometry.deformation import Deformer
from morphpose._geometry.materials import Material
from morphpose._geometry.parts import Part, Skin, Smoothing
from morphpose._geometry.solids import skinned_copies, unit_sphere

# The materials of the bones in the middle, on the left and on the right, and then that of the joints.
MATERIALS = (
    Material("bones", (0.66, 0.66, 0.68, 1.0)),
    Material("left bones", (0.22, 0.50, 0.96, 1.0)),
    Material("right bones", (0.96, 0.47, 0.12, 1.0)),
    Material("joints", (0.22, 0.25, 0.33, 1.0)),
)
# The middle is lighter among a model's meshes, which are seldom as light as a background.
INNER_MATERIALS = (Material("bones", (0.94, 0.94, 0.96, 1.0)), *MATERIALS[1:])
MIDDLE, LEFT, RIGHT, JOINTS = range(4)

# A bone is an octahedron: its root, four corners around its widest point, and its tip. The first coordinate
# is in bone lengths, and the others are in bone widths.
BONE_CORNERS = np.array([(0, 0, 0), (0.18, 1, 0), (0.18, 0, 1), (0.18, -1, 0), (0.18, 0, -1), (1, 0, 0)])
BONE_FACES = np.array(
    [(0, 2, 1), (0, 3, 2), (0, 4, 3), (0, 1, 4), (5, 1, 2), (5, 2, 3), (5, 3, 4), (5, 4, 1)], np.int32
)
WIDTH, MAX_WIDTH = 0.13, 0.022  # as fractions of the bone's length, and of the skeleton's size
BALL_RADIUS = 0.7  # as a fraction of the width of the joint's widest bone
MIN_LENGTH = 1e-4  # as a fraction of the skeleton's size
MAX_STRETCH = 1.5  # a node whose distance from its parent varies by more may have root motion
MAX_CLIPS, SAMPLES = 8, 9  # how many clips, and times in each, are sampled to detect root motion


def bones_asset(asset: Asset, sides: I32, thickness: float = 1.0) -> Asset:
    """The asset with its bones in place of its parts. `sides` (J,) are `MIDDLE`, `LEFT` or `RIGHT`."""
    return replace(
        asset, parts=_bone_parts(asset, asset.is_joint, sides, 0.0, thickness), materials=MATERIALS
    )


def with_bones(asset: Asset, sides: I32) -> Asset:
    """The asset with its bones appended to its parts, and their materials appended to its materials."""
    deformer = Deformer.of(replace(asset, conversion=None))
    points = deformer(asset.rest)[0]
    extent = (_core.max_along(points, np.eye(3)) + _core.max_along(points, -np.eye(3))).max(initial=0)
    added = (
        replace(part, materials=part.materials + len(asset.materials))
        for part in _bone_parts(asset, _in_use(asset, deformer.skin), sides, extent)
    )
    return replace(asset, parts=(*asset.parts, *added), materials=asset.materials + INNER_MATERIALS)


def _in_use(asset: Asset, skin: Skin) -> NDArray[np.bool_]:
    """Which joints belong to the body, as opposed to the nodes above it and control handles; shape (J,)."""
    parents, is_joint = asset.rest.rig.parents.tolist(), asset.is_joint
    # Each array has a last entry for the world, which is the parent of a root.
    has_mesh, is_in_branch = np.zeros((2, len(parents) + 1), bool)
    has_mesh[skin.nodes[skin.bones[skin.weights != 0]]] = True
    # How many of a node's children move a vertex, directly or not.
    mesh_branches = np.zeros(len(parents) + 1, int)
    for node, parent in reversed(list(enumerate(parents))):
        mesh_branches[parent] += has_mesh[node] or mesh_branches[node] > 0
        has_mesh[parent] |= has_mesh[node] and not is_joint[node]
    has_mesh &= np.append(is_joint, False)
    for node, parent in enumerate(parents):
        has_mesh[node] |= has_mesh[parent]
        is_in_branch[node] = is_in_branch[parent] or (mesh_branches[node] > 1 and is_joint[node])
    in_use: NDArray[np.bool_] = (has_mesh | (is_in_branch & (mesh_branches > 0)))[:-1] & is_joint
    return in_use if in_use.sum() > 1 else is_joint


def _bone_parts(
    asset: Asset, is_joint: NDArray[np.bool_], sides: I32, min_size: float, thickness: float = 1.0
) -> tuple[Part, ...]:
    if not is_joint.any():
        return ()
    world = world_matrices(_reference_pose(asset))
    positions, parents = world[:, :3, 3], asset.rest.rig.parents
    size = float(np.ptp(positions[is_joint], axis=0).max(initial=min_size))
    lengths = np.linalg.norm(positions - positions[parents], axis=1)
    tips = np.flatnonzero(
        (parents >= 0)
        & is_joint
        & is_joint[parents]
        & (lengths > MIN_LENGTH * size)
        & ~_has_root_motion(asset)
    )
    roots = parents[tips]
    widths = thickness * np.minimum(WIDTH * lengths[tips], MAX_WIDTH * size)
    radii = np.zeros(len(positions)) if len(tips) else MAX_WIDTH * (size or 1) * is_joint
    np.maximum.at(radii, np.append(roots, tips), BALL_RADIUS * np.tile(widths, 2))
    joints = np.flatnonzero(radii)

    offsets = np.asarray(np.linalg.pinv(world), np.float64)
    corners = _bone_corners(positions[roots], positions[tips], widths)
    # The tip is skinned to the child, so that a bone stretches when the child translates.
    corner_nodes = np.column_stack([*[roots] * (len(BONE_CORNERS) - 1), tips])
    bones = _part("bones", sides[tips], corners, BONE_FACES, corner_nodes, offsets)
    points, faces = unit_sphere()
    spheres = positions[joints, None] + radii[joints, None, None] * points
    ball_nodes = np.repeat(joints, len(points)).reshape(-1, len(points))
    balls = _part("joints", np.full(len(joints), JOINTS), spheres, faces, ball_nodes, offsets)
    flat = Smoothing(np.zeros(len(bones.faces), np.uint32))
    return replace(bones, smoothing=flat), balls


def _reference_pose(asset: Asset) -> Pose:
    """The rest pose, with zero offsets filled in from the first frame. Some captures have them only there."""
    rest, clip = asset.rest, next(iter(asset.clips.values()), None)
    if clip is None:
        return rest
    has_offset = rest.translation.any(axis=1) | (rest.rig.parents < 0)
    return rest.replace(
        translation=np.where(has_offset[:, None], rest.translation, clip(clip.start).translation)
    )


def _has_root_motion(asset: Asset) -> NDArray[np.bool_]:
    """Which nodes travel relative to their parent, above the rig's first branch; shape (J,).

    Hips do so, below a marker on the floor. No bone is drawn to such a node.
    """
    parents = asset.rest.rig.parents
    clips = islice(asset.clips.values(), MAX_CLIPS)
    translations = [clip(np.linspace(clip.start, clip.end, SAMPLES)).translation for clip in clips]
    lengths = np.linalg.norm(
        np.concatenate([_reference_pose(asset).translation[None], *translations]), axis=2
    )
    has_branch_above = np.zeros(len(parents) + 1, bool)  # the last is for the parent of a root
    child_counts = np.bincount(parents[parents >= 0], minlength=len(parents))
    for node, parent in enumerate(parents.tolist()):
        has_branch_above[node] = parent >= 0 and (has_branch_above[parent] or child_counts[parent] > 1)
    stretches: NDArray[np.bool_] = lengths.max(axis=0) > MAX_STRETCH * lengths.min(axis=0)
    return stretches & ~has_branch_above[parents]


def _bone_corners(roots: F64, tips: F64, widths: F64) -> F64:
    along = tips - roots
    side = unit(np.cross(along, np.eye(3)[abs(along).argmin(axis=1)]))
    across = widths[:, None, None] * np.stack([side, np.cross(unit(along), side)], axis=1)
    corners: F64 = roots[:, None] + BONE_CORNERS @ np.concatenate([along[:, None], across], axis=1)
    return corners


def _part(
    name: str, materials: I32, corners: F64, faces: I32, corner_nodes: NDArray[np.intp], offsets: F64
) -> Part:
    part = skinned_copies(name, corners, faces, corner_nodes, offsets)
    return replace(part, materials=np.repeat(materials, len(faces)).astype(np.int32))
