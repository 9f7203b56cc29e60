"""Each *MESH as a part, in the frame of its node."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose._arrays import F32, I32, U32
from morphpose._formats.ase.materials import Palette
from morphpose._formats.ase.nodes import Nodes
from morphpose._formats.parsed import Parsed
from morphpose._formats.textures import WHITE
from morphpose._parts import Attribute, Part, Smoothing
from morphpose._transforms import transform_points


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
    meshes = parsed["meshes"][parsed["meshes"]["is_frame"] == 0]
    lists = [parsed[name] for name in Mesh._fields]
    to_local = np.linalg.inv(nodes.world)
    # Normals are written in the object's frame, and go to the node's by the inverse transpose.
    normal_matrices = np.linalg.solve(nodes.written[:, :3, :3], nodes.world[:, :3, :3]).astype(np.float32)
    mirrored = np.linalg.det(nodes.world) < 0
    numbers, wire_colors = parsed["objects"]["material"].tolist(), parsed["objects"]["color"].tolist()
    parts = []
    for owner, starts, stops in zip(
        *(meshes[name].tolist() for name in ("object", "starts", "stops")), strict=True
    ):
        mesh = Mesh._make(rows[start:stop] for rows, start, stop in zip(lists, starts, stops, strict=True))
        if not len(mesh.positions):
            continue
        node = nodes.of_object[owner]
        if mirrored[node]:
            _reverse_winding(mesh.faces, mesh.uv_faces, mesh.color_faces, mesh.normal_faces)
        has_uvs, has_colors, has_normals = (
            len(rows) > 0 for rows in (mesh.uv_faces, mesh.color_faces, mesh.normal_faces)
        )
        wire_color = WHITE if has_colors else tuple(wire_colors[owner])
        materials = palette.of_faces(numbers[owner], mesh.face_traits[:, 1], wire_color, has_uvs)
        parts.append(
            Part(
                nodes.rig.names[node],
                node,
                transform_points(to_local[node], mesh.positions).astype(np.float32),
                mesh.faces,
                materials,
                Attribute(mesh.normals @ normal_matrices[node], mesh.normal_faces) if has_normals else None,
                Smoothing(mesh.face_traits[:, 0].copy(), masks=True),
                palette.placed(Attribute(mesh.uvs, mesh.uv_faces), materials) if has_uvs else None,
                Attribute(_rgba(mesh.colors), mesh.color_faces) if has_colors else None,
            )
        )
    return parts


def _reverse_winding(*corner_lists: NDArray[Any]) -> None:
    """The file's faces wind outward in the world, and a part's do so in its own frame."""
    for corners in corner_lists:
        corners[:, 1:] = corners[:, :0:-1].copy()


def _rgba(colors: F32) -> F32:
    rgba = np.ones((len(colors), 4), np.float32)
    rgba[:, :3] = colors.clip(0, 1)
    return rgba
