"""Writing a jointed model in the layout of 3ds Max's ASCII export."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose.samples._make.modelling import Mesh, Vector


class Node(NamedTuple):
    name: str
    parent: str | None
    pivot: Vector
    mesh: Mesh  # in world space


def write(path: Path, nodes: Sequence[Node], texture: str) -> None:
    timing = [
        "*SCENE_FIRSTFRAME 0",
        "*SCENE_LASTFRAME 100",
        "*SCENE_FRAMESPEED 30",
        "*SCENE_TICKSPERFRAME 160",
    ]
    lines = [
        "*3DSMAX_ASCIIEXPORT\t200",
        '*COMMENT "A sample of morphpose"',
        *_block("SCENE", timing),
        *_block("MATERIAL_LIST", ["*MATERIAL_COUNT 1", *_material(path.stem, texture)]),
        *(line for node in nodes for line in _object(node)),
    ]
    path.write_text("\n".join(lines) + "\n", encoding="ascii", newline="\n")


def _block(name: str, lines: Iterable[str]) -> list[str]:
    return [f"*{name} {{", *(f"\t{line}" for line in lines), "}"]


def _numbers(values: ArrayLike) -> str:
    return "\t".join(f"{value:z.4f}" for value in np.ravel(values))


def _material(name: str, texture: str) -> list[str]:
    bitmap = ['*MAP_CLASS "Bitmap"', "*MAP_AMOUNT 1.0000", f'*BITMAP "{texture}"']
    return _block(
        "MATERIAL 0",
        [
            f'*MATERIAL_NAME "{name}"',
            '*MATERIAL_CLASS "Standard"',
            f"*MATERIAL_DIFFUSE {_numbers([1, 1, 1])}",
            "*MATERIAL_TRANSPARENCY 0.0000",
            *_block("MAP_DIFFUSE", bitmap),
        ],
    )


def _object(node: Node) -> list[str]:
    name = f'*NODE_NAME "{node.name}"'
    transform = [
        name,
        *(f"*TM_ROW{index} {_numbers(row)}" for index, row in enumerate([*np.eye(3), np.array(node.pivot)])),
        f"*TM_POS {_numbers(node.pivot)}",
        f"*TM_ROTAXIS {_numbers([0, 0, 0])}",
        "*TM_ROTANGLE 0.0000",
        f"*TM_SCALE {_numbers([1, 1, 1])}",
    ]
    parent = [f'*NODE_PARENT "{node.parent}"'] if node.parent else []
    return _block(
        "GEOMOBJECT", [name, *parent, *_block("NODE_TM", transform), *_mesh(node.mesh), "*MATERIAL_REF 0"]
    )


def _mesh(mesh: Mesh) -> list[str]:
    vertices = (f"*MESH_VERTEX {i}\t{_numbers(point)}" for i, point in enumerate(mesh.positions))
    faces = (
        f"*MESH_FACE {i}: A: {a} B: {b} C: {c} AB: 1 BC: 1 CA: 1\t*MESH_SMOOTHING 1\t*MESH_MTLID 0"
        for i, (a, b, c) in enumerate(mesh.faces)
    )
    uvs = (f"*MESH_TVERT {i}\t{_numbers([*uv, 0])}" for i, uv in enumerate(mesh.uvs))
    uv_faces = (f"*MESH_TFACE {i}\t{a}\t{b}\t{c}" for i, (a, b, c) in enumerate(mesh.uv_faces))
    return _block(
        "MESH",
        [
            "*TIMEVALUE 0",
            f"*MESH_NUMVERTEX {len(mesh.positions)}",
            f"*MESH_NUMFACES {len(mesh.faces)}",
            *_block("MESH_VERTEX_LIST", vertices),
            *_block("MESH_FACE_LIST", faces),
            f"*MESH_NUMTVERTEX {len(mesh.uvs)}",
            *_block("MESH_TVERTLIST", uvs),
            f"*MESH_NUMTVFACES {len(mesh.uv_faces)}",
            *_block("MESH_TFACELIST", uv_faces),
        ],
    )
