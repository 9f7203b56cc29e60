"""A pyramid of banded sandstone, and the cube that it becomes. Y is up."""

from pathlib import Path

import numpy as np

from morphpose._base.arrays import F64
from morphpose.samples._make import dae
from morphpose.samples._make.modelling import Mesh, write_tga

SEED = 3
SAND, MORTAR = (244, 214, 156), (196, 152, 100)
GOLD, TEAL, CLAY = (255, 196, 56), (38, 160, 168), (222, 110, 64)

CORNERS = np.array([(-1, 0, 1), (1, 0, 1), (1, 0, -1), (-1, 0, -1)]) / 2
UP = np.array([0, 1, 0])


def solid(ring: F64) -> Mesh:
    """A square base, a `ring` of four vertices above it, and an apex. No face ever loses its area."""
    sides = [(i, (i + 1) % 4) for i in range(4)]
    walls = [face for a, b in sides for face in ((a, b, b + 4), (a, b + 4, a + 4), (a + 4, b + 4, 8))]
    faces = np.array([*walls, (0, 2, 1), (0, 3, 2)], np.int32)
    uvs = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0.75, 0.5), (0.25, 0.5), (0.5, 1)])
    uv_faces = np.array([*[(0, 1, 4), (0, 4, 5), (5, 4, 6)] * 4, (0, 2, 1), (0, 3, 2)], np.int32)
    return Mesh(np.vstack([CORNERS, ring, UP]), faces, 0.01 + 0.98 * uvs, uv_faces)


def bands() -> F64:
    """The texture: horizontal bands, which stay straight however the faces stretch."""
    colors = np.random.default_rng(SEED).uniform(0.92, 1.04, (16, 1)) * SAND
    colors[[0, 1, 2]], colors[[5, 10]], colors[[6, 11]] = GOLD, TEAL, CLAY
    rows = np.repeat(colors, 32, axis=0)
    rows[30::32] = rows[31::32] = MORTAR
    return np.repeat(rows[:, None], 8, axis=1)


def write(folder: Path) -> None:
    dae.write(folder / "pyramid.dae", "pyramid", solid((CORNERS + UP) / 2), smooth=False)
    dae.write(folder / "cube.dae", "pyramid", solid(CORNERS + UP), smooth=False)
    write_tga(folder / "pyramid.tga", bands())
