"""Each *MESH as a part, in the frame of its node."""

from collections.abc import Iterator
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._arrays import F32, F64, I32, U32
from morphpose._formats.ase.materials import Look, Palette
from morphpose._formats.ase.nodes import Nodes
from morphpose._formats.parsed import Parsed
from morphpose._formats.textures import placed_uvs
from morphpose._parts import Attribute, Part, Smoothing


class Mesh(NamedTuple):
    """One mesh's rows of the parser's lists, in the order of mp_ase_list."""

    positions: F32
    faces: I32
    face_traits: U32
    uvs: F32
    uv_faces: I32
    colors: F32
    color_faces: I32
    normals: F32
    normal_faces: I32


def read_parts(parsed: Parsed, nodes: Nodes, palette: Palette) -> list[Part]:
    """The parts in file order."""
    lists = [parsed[name] for name in Mesh._fields]
    to_local = np.linalg.inv(nodes.world)
    # Normals are written in the object's frame, and go to the node's by the inverse transpose.
    to_normals = np.zeros((len(to_local), 3, 4))
    to_normals[..., :3] = np.linalg.solve(nodes.written[:, :3, :3], nodes.world[:, :3, :3]).swapaxes(1, 2)
    mirrored = np.linalg.det(nodes.world) < 0
    numbers, wire_colors = parsed["objects"]["material"].tolist(), parsed["objects"]["color"].tolist()
    parts = []
    for owner, starts, stops in _base_meshes(parsed):
        mesh = Mesh._make(map(getitem, lists, map(slice, starts, stops)))
        if not len(mesh.positions):
            continue
        node = nodes.of_object[owner]
        if mirrored[node]:
            _reverse_winding(mesh.faces, mesh.uv_faces, mesh.color_faces, mesh.normal_faces)
        has_uvs, colors = len(mesh.uv_faces) > 0, _colors(mesh)
        look = Look(has_uvs, painted=colors is not None)
        materials, placings = palette.of_faces(
            numbers[owner], mesh.face_traits[:, 1], tuple(wire_colors[owner]), look
        )
        parts.append(
            Part(
                nodes.rig.names[node],
                node,
                _core.transform_rows(mesh.positions, to_local[node, :3]),
                mesh.faces,
                materials,
                _normals(mesh, to_normals[node]),
                Smoothing(mesh.face_traits[:, 0].copy(), masks=True),
                placed_uvs(Attribute(mesh.uvs, mesh.uv_faces), placings, materials) if has_uvs else None,
                colors,
            )
        )
    return parts


def _base_meshes(parsed: Parsed) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each one's object and its rows. An object that has only a *MESH_ANIMATION rests in its first frame."""
    meshes = parsed["meshes"]
    owners, is_base = meshes["object"], meshes["is_frame"] == 0
    is_base |= (np.diff(owners, prepend=-1) != 0) & ~np.isin(owners, owners[is_base])
    return zip(*(meshes[name][is_base].tolist() for name in ("object", "starts", "stops")), strict=True)


def _reverse_winding(*corner_lists: NDArray[Any]) -> None:
    """The file's faces wind outward in the world, and a part's do so in its own frame."""
    for corners in corner_lists:
        corners[:, 1:] = corners[:, :0:-1].copy()


def _normals(mesh: Mesh, matrix: F64) -> Attribute | None:
    if not len(mesh.normal_faces):
        return None
    return Attribute(_core.transform_rows(mesh.normals, matrix), mesh.normal_faces)


def _colors(mesh: Mesh) -> Attribute | None:
    """Exporters write white at every vertex of a mesh that nobody has painted."""
    if not len(mesh.color_faces) or mesh.colors.min() >= 1:
        return None
    rgba = np.ones((len(mesh.colors), 4), np.float32)
    rgba[:, :3] = mesh.colors.clip(0, 1)
    return Attribute(rgba, mesh.color_faces)
