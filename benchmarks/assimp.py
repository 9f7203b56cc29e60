"""The assimp library (Debian's libassimp5) through ctypes, as the peer for loading files."""

import ctypes
import ctypes.util
import os
from functools import cache
from pathlib import Path

TRIANGULATE = 0x8


class Mesh(ctypes.Structure):
    """The leading fields of aiMesh."""

    _fields_ = (("primitive_types", ctypes.c_uint), ("vertices", ctypes.c_uint), ("faces", ctypes.c_uint))


class Scene(ctypes.Structure):
    """The leading fields of aiScene."""

    _fields_ = (
        ("flags", ctypes.c_uint),
        ("root", ctypes.c_void_p),
        ("mesh_count", ctypes.c_uint),
        ("meshes", ctypes.POINTER(ctypes.POINTER(Mesh))),
    )


@cache
def library() -> ctypes.CDLL:
    name = ctypes.util.find_library("assimp")
    if name is None:
        raise ImportError("the loading benchmarks need assimp: apt-get install libassimp5")
    assimp = ctypes.CDLL(name)
    assimp.aiImportFile.argtypes = (ctypes.c_char_p, ctypes.c_uint)
    assimp.aiImportFile.restype = ctypes.POINTER(Scene)
    assimp.aiReleaseImport.argtypes = (ctypes.POINTER(Scene),)
    assimp.aiGetErrorString.restype = ctypes.c_char_p
    return assimp


def count_faces(path: Path, steps: int = 0) -> int:
    """Import a file with these `steps` of post-processing, free it, and return how many faces it had."""
    scene = library().aiImportFile(os.fsencode(path), steps)
    if not scene:
        raise ValueError(library().aiGetErrorString().decode(errors="replace"))
    meshes = scene.contents.meshes[: scene.contents.mesh_count]
    faces: int = sum(mesh.contents.faces for mesh in meshes)
    library().aiReleaseImport(scene)
    return faces
