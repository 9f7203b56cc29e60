"""The simple meshes from which bones and marks are made."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from morphpose._base.arrays import F64, I32
from morphpose._geometry.parts import Part, Skin


def unit_sphere(rings: int = 6, sides: int = 10) -> tuple[F64, I32]:
    """Points on the unit sphere, in rings about Z and then the two poles, and the triangles between them."""
    polar, azimuth = np.meshgrid(
        np.linspace(0, np.pi, rings + 2)[1:-1], np.arange(sides) * 2 * np.pi / sides, indexing="ij"
    )
    points = np.dstack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)])
    grid = np.arange(rings * sides).reshape(rings, sides)
    grid = np.vstack([np.full(sides, grid.size), grid, np.full(sides, grid.size + 1)])
    faces = [
        triangle
        for row, side in product(range(rings + 1), range(sides))
        for a, b, c, d in [
            (grid[row, side - 1], grid[row + 1, side - 1], grid[row + 1, side], grid[row, side])
        ]
        for triangle in ((a, b, c), (a, c, d))
        if len(set(triangle)) == 3
    ]
    return np.vstack([points.reshape(-1, 3), (0, 0, 1), (0, 0, -1)]), np.array(faces, np.int32)


def skinned_copies(name: str, corners: F64, faces: I32, corner_nodes: NDArray[np.intp], offsets: F64) -> Part:
    """N copies of one mesh. `corners` (N, C, 3) follow `corner_nodes`, whose inverse binds are `offsets`."""
    count, size = corner_nodes.shape
    triangles = (faces + size * np.arange(count, dtype=np.int32)[:, None, None]).reshape(-1, 3)
    bones, nodes = corner_nodes.reshape(-1, 1), np.arange(len(offsets), dtype=np.int32)
    return Part(
        name,
        0,
        corners.reshape(-1, 3).astype(np.float32),
        triangles,
        np.zeros(len(triangles), np.int32),
        skin=Skin.from_columns(nodes, offsets, bones, np.ones(bones.shape), np.ones(bones.shape, bool)),
    )
