"""Loading COLLADA, and the same meshes as GLB, against assimp with no post-processing."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

import morphpose as mp
from benchmarks.loading import compare, terrain, write_rows
from benchmarks.timing import Budget, Row


def write_source(file: TextIO, name: str, axes: str, rows: NDArray[Any]) -> None:
    file.write(f'<source id="{name}">\n<float_array id="{name}-array" count="{rows.size}">')
    write_rows(file, "%.7g " * len(axes), rows)
    params = "".join(f'<param name="{axis}" type="float"/>\n' for axis in axes)
    file.write(
        f'</float_array>\n<technique_common>\n<accessor source="#{name}-array" count="{len(rows)}" '
        f'stride="{len(axes)}">\n{params}</accessor>\n</technique_common>\n</source>\n'
    )


def write_geometry(file: TextIO, name: str, side: int) -> None:
    """Write a mesh as Blender does, with separate indices for each corner's position, normal and UV."""
    positions, uvs, normals, faces = terrain(side)
    file.write(f'<geometry id="{name}"><mesh>\n')
    write_source(file, f"{name}-positions", "XYZ", positions)
    write_source(file, f"{name}-normals", "XYZ", normals)
    write_source(file, f"{name}-uvs", "ST", uvs)
    file.write(
        f'<vertices id="{name}-vertices"><input semantic="POSITION" source="#{name}-positions"/></vertices>\n'
        f'<triangles count="{len(faces)}">\n<input semantic="VERTEX" source="#{name}-vertices" offset="0"/>\n'
        f'<input semantic="NORMAL" source="#{name}-normals" offset="1"/>\n'
        f'<input semantic="TEXCOORD" source="#{name}-uvs" offset="2" set="0"/>\n<p>'
    )
    write_rows(file, "%d " * 9, np.repeat(faces, 3, axis=1))
    file.write("</p>\n</triangles>\n</mesh></geometry>\n")


def write_dae(path: Path, meshes: int, side: int) -> None:
    names = [f"terrain{number}" for number in range(meshes)]
    with path.open("w", encoding="ascii") as file:
        file.write(
            '<?xml version="1.0" encoding="utf-8"?>\n'
            '<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">\n'
            "<library_geometries>\n"
        )
        for name in names:
            write_geometry(file, name, side)
        file.write('</library_geometries>\n<library_visual_scenes><visual_scene id="scene">\n')
        for number, name in enumerate(names):
            translate = f"<translate>{200 * number} 0 0</translate>"
            file.write(f'<node id="{name}-node">{translate}<instance_geometry url="#{name}"/></node>\n')
        file.write(
            "</visual_scene></library_visual_scenes>\n"
            '<scene><instance_visual_scene url="#scene"/></scene>\n</COLLADA>\n'
        )


def rows() -> Iterator[Row | Budget]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terrain.dae")
        write_dae(path, meshes=1, side=503)
        yield from compare(path, 1.2)
        write_dae(path, meshes=1000, side=13)  # of 288 triangles each
        yield from compare(path, 1.2)
        yield from compare(mp.export(mp.load(path), path.with_suffix(".glb")), 1.0)
