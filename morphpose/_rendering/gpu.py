"""A draw list and its poses laid out for the shaders, which OpenGL and WebGL share.

A vertex may have any number of bones and morphs, so those are kept in two tables. A table is a float texture
with four numbers in each texel.

The shape table is uploaded once. It holds:
- One texel for each influence of a bone on a vertex. x is the index of the bone's first texel in the pose
  table, plus half the vertex's dual-quaternion weight. y is the skin weight. z and w are the nodes whose
  selection highlights the influence.
- Two texels for each target that moves a vertex. The first has the position's delta in xyz, and in w the
  index of the target's weight among the pose table's numbers. The second has the normal's delta.
- One more such pair for a vertex that morphs non-linearly. Its deltas change with each frame, so they are in
  the pose table, and w is minus the index of their first texel there.

The pose table is uploaded for each frame. It holds three rows of each bone's matrix, then the targets'
weights, and then two texels of deltas for each non-linear vertex.
"""

from __future__ import annotations

import math
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, I32, distinct, starts_of
from morphpose._base.immutable import immutable
from morphpose._geometry.deformation import MorphTable, bone_matrices
from morphpose._geometry.surface import Surface
from morphpose._rendering.draw_list import DrawList
from morphpose._rendering.passes import Pass
from morphpose._rendering.view import NEAR

PRECISION = "precision highp float;\nprecision highp int;\nprecision highp sampler2D;\n"
TABLE_WIDTH = 2048  # texels; the least that WebGL 2 guarantees
UV_COLUMNS = slice(6, 8)  # of `GpuMesh.vertices`


@cache
def shader_sources(*, has_ground: bool) -> tuple[str | None, ...]:
    """The model's vertex and fragment shaders, then the floor's or two Nones. The host adds #version."""

    def source(name: str) -> str:
        return (files(__package__) / "shaders" / f"{name}.glsl").read_text("utf-8")

    header = PRECISION + _generated_glsl() + (source("ground") if has_ground else "")
    floor = [header + source(name) if has_ground else None for name in ("floor.vert", "floor.frag")]
    return header + source("model.vert"), header + source("model.frag"), *floor


def _generated_glsl() -> str:
    """GLSL for the enumerations, the struct `Material`, and a function that reads one from a uniform."""
    members, values, first = [], [], 0
    for name, c_type, count in _core.material_fields():
        kind = "int" if c_type == "int32_t" else f"vec{count}" if count > 1 else "float"
        decode = "" if kind == "int" else "intBitsToFloat"
        words = ", ".join(f"{decode}(materialWords[{first + i}])" for i in range(count))
        members.append(f"{kind} {name};")
        values.append(f"{kind}({words})")
        first += count
    enumerations = {"PASS": list(Pass.__members__), "SHADING": _core.SHADINGS, "ALPHA": _core.ALPHA_MODES}
    constants = (
        f"const int {prefix}_{name.upper()} = {value};"
        for prefix, names in enumerations.items()
        for value, name in enumerate(names)
    )
    return (
        f"{' '.join(constants)}\nconst float NEAR = {NEAR};\n"
        f"struct Material {{ {' '.join(members)} }};\nuniform int materialWords[{first}];\n"
        f"Material readMaterial() {{ return Material({', '.join(values)}); }}\n"
    )


@immutable
class GpuMesh:
    """The arrays that are uploaded once: D vertices, F triangles and the samplers of T textures."""

    vertices: F32  # (D, 12) position, normal, UV, colour
    spans: I32  # (D, 4) the start and end in the shape table of the vertex's influences, then its deltas
    shapes: F32  # (rows, width, 4)
    triangles: I32  # (F, 3) grouped by material, the blended ones last
    triangle_materials: I32  # (F,)
    first_blended: int
    samplers: I32  # (T, 3) indices into `_core.WRAPS` for u and v; whether to magnify without smoothing

    @staticmethod
    def of(draw_list: DrawList) -> GpuMesh:
        surface, materials = draw_list.surface, draw_list.surface.palette
        if (colors := draw_list.colors) is None:
            colors = np.ones((len(surface.uvs), 4), np.float32)
        blended = np.array([material.alpha_mode == "blend" for material in materials], bool)
        order = _drawing_order(surface.materials, blended)
        samplers = [
            (*map(_core.WRAPS.index, texture.wrap), texture.nearest) for texture in draw_list.textures
        ]
        return GpuMesh(
            np.hstack([surface.points.base, surface.normals.base, surface.uvs, colors]),
            *_shape_table(draw_list),
            surface.triangles[order],
            surface.materials[order],
            int(np.count_nonzero(~blended[surface.materials])),
            np.array(samplers, np.int32).reshape(-1, 3),
        )


def pose_numbers(surface: Surface, pose: Pose) -> F32:
    """The contents of the pose table, for a single pose."""
    points = surface.points
    rows = bone_matrices(points.skin, pose)[0].transpose(0, 2, 1)[:, :3]
    numbers = np.concatenate([rows.ravel(), points.driven_targets.target_weights(pose)[0]], dtype=np.float32)
    if not points.offsets or not surface.normals.offsets:
        return numbers
    texels = np.zeros((_first_offset(surface) + 2 * len(surface.nonlinear_vertices), 4), np.float32)
    texels.reshape(-1)[: len(numbers)] = numbers
    for texel, offsets in enumerate((points.offsets, surface.normals.offsets)):
        texels[_first_offset(surface) + texel :: 2, :3] = offsets(pose)[0, surface.nonlinear_vertices]
    return texels.ravel()


def _first_offset(surface: Surface) -> int:
    return 3 * len(surface.points.skin.nodes) + math.ceil((len(surface.points.targets.starts) - 1) / 4)


def as_table(numbers: F32) -> F32:
    """`numbers`, four to a texel, padded to whole rows; shape (rows, width, 4)."""
    texels = max(1, math.ceil(numbers.size / 4))
    table = np.zeros((math.ceil(texels / TABLE_WIDTH), min(texels, TABLE_WIDTH), 4), np.float32)
    table.reshape(-1)[: numbers.size] = numbers.ravel()
    return table


def _drawing_order(materials: I32, blended: NDArray[np.bool_]) -> I32:
    """The order in which to draw the faces: grouped by material, with the blended materials last.

    Materials go in the order of their first faces, because at equal depth the earlier face should win.
    """
    used, first_faces = np.unique(materials, return_index=True)
    ranks = len(materials) * blended.astype(np.int64)
    ranks[used] += first_faces
    return np.argsort(ranks[materials], kind="stable").astype(np.int32)


def _shape_table(draw_list: DrawList) -> tuple[I32, F32]:
    """`GpuMesh.spans` and `GpuMesh.shapes`."""
    surface = draw_list.surface
    skin, both = surface.points.skin, (surface.points.targets, surface.normals.targets)
    last = len(both[0].starts) - 1  # an extra target, which stands for the non-linear deltas
    keys = [_vertex_major_keys(targets) for targets in both]
    merged = distinct(
        np.concatenate([*keys, surface.nonlinear_vertices.astype(np.int64) * (last + 1) + last])
    )
    vertices, morphs = np.divmod(merged, last + 1)

    texels = np.zeros((len(skin.bones) + 2 * len(merged), 4), np.float32)
    influences, deltas = texels[: len(skin.bones)], texels[len(skin.bones) :].reshape(-1, 2, 4)
    influences[:] = np.column_stack([3 * skin.bones, skin.weights, draw_list.highlighting_nodes()])
    if skin.dual_weights is not None:
        influences[:, 0] += skin.dual_weights[skin.vertices] / 2
    deltas[:, 0, 3] = 12 * len(skin.nodes) + morphs
    deltas[morphs == last, 0, 3] = -_first_offset(surface) - 2 * np.arange(len(surface.nonlinear_vertices))
    for texel, targets in enumerate(both):
        deltas[np.searchsorted(merged, keys[texel]), texel, :3] = targets.deltas

    starts = len(influences) + 2 * starts_of(np.bincount(vertices, minlength=len(surface.sources)))
    return np.column_stack([skin.starts[:-1], skin.starts[1:], starts[:-1], starts[1:]]), as_table(texels)


def _vertex_major_keys(targets: MorphTable) -> NDArray[np.int64]:
    """A key for each delta, which sorts by vertex and then by target."""
    counts = np.diff(targets.starts)
    return targets.vertices.astype(np.int64) * (len(counts) + 1) + np.repeat(np.arange(len(counts)), counts)
