"""Loading 50 MB of ASE and of OBJ, against assimp with no post-processing."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

import morphpose as mp
from benchmarks import assimp
from benchmarks.timing import Budget, Row, best_times

# How much the peak resident size grows while a fresh interpreter loads a file.
MEMORY_SCRIPT = """
import re, sys, morphpose as mp
peak = lambda: 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
load, before = mp.load, peak()
model = load(sys.argv[1])
print(peak() - before)
"""


def terrain(side: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Positions, UVs, normals and triangles of a rolling grid."""
    uvs = np.indices((side, side)).reshape(2, -1).T / (side - 1)
    positions = np.column_stack([200 * uvs - 100, 5 * np.sin(20 * uvs).sum(axis=1)])
    normals = np.column_stack([-np.cos(20 * uvs) / 2, np.ones(len(uvs))])
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    faces = (cells + np.array([(0, side, side + 1), (0, side + 1, 1)])).reshape(-1, 3)
    return positions, uvs, normals / np.linalg.norm(normals, axis=1, keepdims=True), faces


def write_rows(file: TextIO, pattern: str, *columns: NDArray[Any]) -> None:
    file.writelines(pattern % tuple(row) for row in np.column_stack(columns).tolist())


def write_obj(file: TextIO) -> None:
    positions, uvs, normals, faces = terrain(501)
    write_rows(file, "v %.6f %.6f %.6f\n", positions)
    write_rows(file, "vt %.6f %.6f\n", uvs)
    write_rows(file, "vn %.4f %.4f %.4f\n", normals)
    write_rows(file, "f" + " %d/%d/%d" * 3 + "\n", np.repeat(faces + 1, 3, axis=1))


def write_ase(file: TextIO, meshes: int = 1, side: int = 254) -> None:
    file.write("*3DSMAX_ASCIIEXPORT\t200\n")
    for mesh in range(meshes):
        write_ase_object(file, f"terrain{mesh}", side)


def write_ase_object(file: TextIO, name: str, side: int) -> None:
    """Write a mesh as 3ds Max does, with UVs and normals."""
    positions, uvs, normals, faces = terrain(side)
    vertex, face = np.arange(len(positions)), np.arange(len(faces))
    triple = "\t%.4f\t%.4f\t%.4f\n"
    file.write(f'*GEOMOBJECT {{\n\t*NODE_NAME "{name}"\n\t*MESH {{\n')
    file.write(
        f"\t\t*MESH_NUMVERTEX {len(vertex)}\n\t\t*MESH_NUMFACES {len(face)}\n\t\t*MESH_VERTEX_LIST {{\n"
    )
    write_rows(file, "\t\t\t*MESH_VERTEX %4d" + triple, vertex, positions)
    file.write("\t\t}\n\t\t*MESH_FACE_LIST {\n")
    rest = "AB:    1 BC:    1 CA:    0\t *MESH_SMOOTHING 1 \t*MESH_MTLID 0\n"
    write_rows(file, "\t\t\t*MESH_FACE %4d:    A: %4d B: %4d C: %4d " + rest, face, faces)
    file.write(f"\t\t}}\n\t\t*MESH_NUMTVERTEX {len(vertex)}\n\t\t*MESH_TVERTLIST {{\n")
    write_rows(file, "\t\t\t*MESH_TVERT %d" + triple, vertex, uvs, 0 * vertex)
    file.write(f"\t\t}}\n\t\t*MESH_NUMTVFACES {len(face)}\n\t\t*MESH_TFACELIST {{\n")
    write_rows(file, "\t\t\t*MESH_TFACE %d\t%d\t%d\t%d\n", face, faces)
    file.write("\t\t}\n\t\t*MESH_NORMALS {\n")
    corners = np.column_stack([vertex, normals])[faces].reshape(-1, 12)
    pattern = "\t\t\t*MESH_FACENORMAL %d" + triple + ("\t\t\t\t*MESH_VERTEXNORMAL %d" + triple) * 3
    write_rows(file, pattern, face, normals[faces[:, 0]], corners)
    file.write("\t\t}\n\t}\n}\n")


def against_assimp(path: Path, target: float, work: str) -> Row:
    model = mp.load(path)
    if model.parts and len(model.faces) != assimp.count_faces(path, assimp.TRIANGULATE):
        raise AssertionError(f"assimp finds another number of triangles in {path.name}")
    ours, theirs = best_times(lambda: mp.load(path), lambda: assimp.count_faces(path))
    return Row(f"Load {work}", "assimp", ours, theirs, target)


def memory_budget(path: Path, work: str, size: int) -> Budget:
    """`size` is the file's size without any compression."""
    peak = int(subprocess.check_output([sys.executable, "-c", MEMORY_SCRIPT, path]))
    return Budget(f"Peak memory for {work}", "4× the file", peak, 4 * size, "B")


def compare(path: Path, target: float) -> Iterator[Row | Budget]:
    size, meshes = path.stat().st_size, len(mp.load(path).parts)
    work = f"{size / 1e6:.0f} MB of {path.suffix[1:].upper()}{f' in {meshes:,} meshes' * (meshes > 1)}"
    yield against_assimp(path, target, work)
    yield memory_budget(path, work, size)


def rows() -> Iterator[Row | Budget]:
    jobs: list[tuple[str, Callable[[TextIO], None], float]] = [
        ("ase", write_ase, 1.5),
        ("ase", partial(write_ase, meshes=1000, side=9), 1.5),
        ("obj", write_obj, 3.0),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write, target in jobs:
            path = Path(folder, f"terrain.{suffix}")
            with path.open("w", encoding="ascii") as file:
                write(file)
            yield from compare(path, target)
