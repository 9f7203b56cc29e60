"""A pyramid of sandstone blocks, and the cube that it becomes. Y is up."""

from pathlib import Path

import numpy as np

from morphpose._arrays import F64
from morphpose.samples._make import dae
from morphpose.samples._make.modelling import Mesh, write_tga

SEED = 3
SAND, MORTAR = (238, 192, 116), (176, 122, 72)

CORNERS = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) / 2
UP = np.array([0, 1, 0])


def solid(ring: F64) -> Mesh:
    """A square base, a `ring` of four vertices above it, and an apex. No face ever loses its area."""
    sides = [(i, (i + 1) % 4) for i in range(4)]
    walls = [face for a, b in sides for face in ((a, b, b + 4), (a, b + 4, a + 4), (a + 4, b + 4, 8))]
    faces = np.array([*walls, (0, 2, 1), (0, 3, 2)], np.int32)
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0.75, 0.5), (0.25, 0.5), (0.5, 1)])
    uv_faces = np.array([*[(0, 1, 4), (0, 4, 5), (5, 4, 6)] * 4, (0, 2, 1), (0, 3, 2)], np.int32)
    return Mesh(np.vstack([CORNERS, ring, UP]), faces, uvs, uv_faces)


def blocks() -> F64:
    down, across = np.indices((256, 256))
    across = across + 32 * (down // 32 % 2)
    shades = np.random.default_rng(SEED).uniform(0.9, 1.05, (8, 4))[down // 32, across // 64 % 4]
    joints = (down % 32 < 2) | (across % 64 < 2)
    return np.where(joints[..., None], MORTAR, shades[..., None] * SAND)


def write(folder: Path) -> None:
    dae.write(folder / "pyramid.dae", "pyramid", solid((CORNERS + UP) / 2), smooth=False)
    dae.write(folder / "cube.dae", "pyramid", solid(CORNERS + UP), smooth=False)
    write_tga(folder / "pyramid.tga", blocks())
