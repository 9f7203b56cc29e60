"""Each *MESH as a part, in the frame of its node."""

from collections.abc import Iterator
from operator import getitem
from typing import NamedTuple

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32, U32
from morphpose._formats.ase.materials import AseMaterials, MeshTraits
from morphpose._formats.ase.nodes import AseNodes
from morphpose._formats.common.parsed import Parsed
from morphpose._formats.common.primitives import rgba
from morphpose._formats.common.textures import uvs_by_material
from morphpose._geometry.parts import Attribute, Part, Smoothing


class MeshLists(NamedTuple):
    """One mesh's rows of the parser's lists, in the order of `_core.ASE_LISTS`."""

    positions: F32
    faces: I32
    face_traits: U32
    uvs: F32
    uv_faces: I32
    colors: F32
    color_faces: I32
    normals: F32
    normal_faces: I32


def read_parts(parsed: Parsed, nodes: AseNodes, file_materials: AseMaterials) -> list[Part]:
    """The parts in file order. A file may have thousands, so as much as possible is done for all at once."""
    to_local = np.linalg.inv(nodes.world)[:, :3].copy()
    # Normals are written in the object's frame, and go to the node's by the inverse transpose.
    to_normals = np.zeros((len(to_local), 3, 4))
    to_normals[..., :3] = np.linalg.solve(nodes.written[:, :3, :3], nodes.world[:, :3, :3]).swapaxes(1, 2)
    _flip_mirrored_faces(parsed, nodes)
    lists = {name: parsed[name] for name in _core.ASE_LISTS}
    lists["colors"] = rgba(lists["colors"])
    numbers, wire_colors = parsed["objects"]["material"].tolist(), parsed["objects"]["color"].tolist()
    parts = []
    for owner, starts, stops in _base_meshes(parsed):
        mesh = MeshLists._make(map(getitem, lists.values(), map(slice, starts, stops)))
        if not len(mesh.positions):
            continue
        node = nodes.of_object[owner]
        has_uvs, colors = len(mesh.uv_faces) > 0, _colors(mesh)
        traits = MeshTraits(has_uvs, has_colors=colors is not None)
        materials, uv_transforms = file_materials.of_faces(
            numbers[owner], mesh.face_traits[:, 1], tuple(wire_colors[owner]), traits
        )
        parts.append(
            Part(
                nodes.rig.names[node],
                node,
                _core.transform_rows(mesh.positions, to_local[node]),
                mesh.faces,
                materials,
                _normals(mesh, to_normals[node]),
                Smoothing(mesh.face_traits[:, 0].copy(), masks=True),
                uvs_by_material(Attribute(mesh.uvs, mesh.uv_faces), uv_transforms, materials)
                if has_uvs
                else None,
                colors,
            )
        )
    return parts


def _base_meshes(parsed: Parsed) -> Iterator[tuple[int, list[int], list[int]]]:
    """Yield each rest mesh's object, and its start and stop rows in the parser's lists.

    An object that has only a *MESH_ANIMATION rests in its first frame.
    """
    meshes = parsed["meshes"]
    owners, is_base = meshes["object"], meshes["is_frame"] == 0
    is_base |= (np.diff(owners, prepend=-1) != 0) & ~np.isin(owners, owners[is_base])
    return zip(*(meshes[name][is_base].tolist() for name in ("object", "starts", "stops")), strict=True)


def _flip_mirrored_faces(parsed: Parsed, nodes: AseNodes) -> None:
    """Reverse the faces of mirrored objects, in place. The file winds faces outward in world space."""
    meshes = parsed["meshes"]
    mirrored = (np.linalg.det(nodes.world) < 0)[nodes.of_object][meshes["object"]]
    for name, counts in zip(_core.ASE_LISTS, (meshes["stops"] - meshes["starts"]).T, strict=True):
        if name.endswith("faces") and mirrored.any():
            rows, corners = np.flatnonzero(np.repeat(mirrored, counts)), parsed[name]
            corners[rows, 1], corners[rows, 2] = corners[rows, 2], corners[rows, 1]


def _normals(mesh: MeshLists, matrix: F64) -> Attribute | None:
    if not len(mesh.normal_faces):
        return None
    return Attribute(_core.transform_rows(mesh.normals, matrix), mesh.normal_faces)


def _colors(mesh: MeshLists) -> Attribute | None:
    """The vertex colours, or None if all are white, which is what exporters write for an unpainted mesh."""
    painted = len(mesh.color_faces) and mesh.colors.min() < 1
    return Attribute(mesh.colors, mesh.color_faces) if painted else None
