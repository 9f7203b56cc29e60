"""Checking a user's plain arrays and making the pieces of an asset from them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose import _core
from morphpose._animation.kinematics import world_matrices
from morphpose._animation.pose import Pose, check_pose
from morphpose._animation.rig import Rig
from morphpose._base.arrays import F32, F64, I32, check_shape, finite, frozen, indices
from morphpose._base.colors import rgba_of
from morphpose._base.errors import check_limit
from morphpose._base.images import pixels_of
from morphpose._geometry.materials import Material, Texture, alpha_mode_for
from morphpose._geometry.parts import Attribute, Part, Shape, Skin

Shapes = Mapping[str, ArrayLike] | Iterable[ArrayLike]


def positions_of(values: ArrayLike, name: str, count: int | str = "V") -> F32:
    check_limit(
        len(values) if isinstance(values, np.ndarray) and values.ndim else 0, _core.MAX_VERTICES, "vertices"
    )
    positions = finite(np.empty((0, 3)) if isinstance(values, list) and not values else values, name, "V", 3)
    if not isinstance(count, str) and len(positions) != count:
        raise ValueError(f"{name} has {len(positions)} vertices, but the base has {count}")
    if abs(positions).max(initial=0) > np.finfo(np.float32).max / 2:
        raise ValueError(f"{name} must fit in float32")
    return positions.astype(np.float32, order="C")


def faces_of(values: ArrayLike, vertex_count: int) -> I32:
    faces = np.asarray(values)
    check_limit(faces.size // 3, _core.MAX_TRIANGLES, "triangles")
    return indices(faces if faces.size else np.empty((0, 3), np.int32), "faces", vertex_count, "F", 3)


def named_shapes(targets: Shapes | None, base: F32) -> list[tuple[str | None, Shape]]:
    given: Iterable[tuple[str | None, ArrayLike]] = ()
    if isinstance(targets, Mapping):
        given = targets.items()
    elif targets is not None:
        given = ((None, target) for target in targets)
    return [
        (name, Shape.from_deltas(positions_of(target, f"target {name or index!r}", len(base)) - base))
        for index, (name, target) in enumerate(given)
    ]


def rest_pose(rig: Rig | None, rest: Pose | None, morph_names: list[str | None]) -> Pose:
    """The rest pose, on a rig that has the targets' morphs.

    A rig with no morphs gains them. A rig that has morphs must match the targets.
    """
    if rig is None:
        rig = rest.rig if isinstance(rest, Pose) else Rig(["root"], [-1])
    rest = Pose(rig) if rest is None else rest
    check_pose(rest, rig)
    if rest.shape or not rig.names:
        raise ValueError("rest must be a single pose of a rig with at least one node")
    if not rig.morph_names:
        return Pose(Rig(rig.names, rig.parents, morph_names), rest.translation, rest.rotation, rest.scale)
    if morph_names not in (list(rig.morph_names), [None] * len(rig.morph_names)):
        raise ValueError(f"targets must match the rig's morphs, in order: {list(rig.morph_names)}")
    return rest


def skin_of(skin: tuple[ArrayLike, ArrayLike] | ArrayLike | None, rest: Pose, count: int) -> Skin | None:
    """A skin whose bind pose is `rest`, for world-space vertices; or None if the mesh can be rigid."""
    node_count = len(rest.rig.names)
    world = world_matrices(rest)
    if skin is None and np.array_equal(world[0], np.eye(4)):
        return None
    bones: NDArray[Any]
    if skin is None:
        bones, weights = np.zeros((count, 1), np.int32), np.ones((count, 1))
    elif isinstance(skin, tuple) and len(skin) == 2:
        bones = indices(skin[0], "skin's nodes", node_count, count, "I")
        weights = finite(skin[1], "skin's weights", *bones.shape)
    else:
        weights = finite(np.asarray(skin), "skin", count, node_count)
        bones = np.broadcast_to(np.arange(node_count), weights.shape)
    if not np.linalg.det(world).all():
        raise ValueError("rest must not scale a node to nothing")
    offsets = np.asarray(np.linalg.inv(world), np.float64)
    return Skin.from_columns(np.arange(node_count, dtype=np.int32), offsets, bones, weights, weights != 0)


def attribute_of(values: F64, name: str, faces: I32, vertex_count: int) -> Attribute:
    """Make an attribute from `values` with a row for each vertex, or for each corner of each face."""
    width = values.shape[-1]
    if values.ndim == 3:
        check_shape(values, name, len(faces), 3, width)
        corners = np.arange(faces.size, dtype=np.int32).reshape(-1, 3)
        return Attribute(values.reshape(-1, width).astype(np.float32), corners)
    check_shape(values, name, vertex_count, width)
    return Attribute(values.astype(np.float32, order="C"), faces)


def material_of(color: ArrayLike | None, texture: ArrayLike | None, colors: Attribute | None) -> Material:
    if color is None and texture is None and colors is None:
        return Material()
    image = None if texture is None else Texture("texture", frozen(pixels_of(texture, "texture")))
    red, green, blue, alpha = finite(
        rgba_of((1.0, 1.0, 1.0) if color is None else color, "color"), "color", 4
    ).tolist()
    opacity = alpha * float(colors.values[:, 3].min(initial=1)) if colors else alpha
    return Material("", (red, green, blue, alpha), image, alpha_mode_for(opacity, image))


def part_of(
    positions: F32,
    faces: I32,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
    skin: Skin | None,
    shapes: list[Shape],
) -> Part:
    count = len(positions)
    from_top = None if uvs is None else finite(uvs, "uvs", "...", 2) * (1, -1) + (0, 1)
    return Part(
        "mesh",
        0,
        positions,
        faces,
        np.zeros(len(faces), np.int32),
        uvs=None if from_top is None else attribute_of(from_top, "uvs", faces, count),
        colors=None if colors is None else attribute_of(rgba_of(colors, "colors"), "colors", faces, count),
        skin=skin,
        shapes=dict(enumerate(shapes)),
    )
