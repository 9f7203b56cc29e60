"""Closed parametric surfaces, coloured by functions of position that are baked into one texture atlas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from morphpose._base.arrays import F64, I32, starts_of, unit
from morphpose._base.transforms import about_axis, rotation_matrix

Vector = tuple[float, float, float]
Color = tuple[int, int, int]
# Maps (longitude, angle from the first pole) to points (..., 3). Longitude runs anticlockwise about the axis
# from the first pole to the second.
Surface = Callable[[F64, F64], F64]
Paint = Callable[[F64], F64]  # points (..., 3) → RGB (..., 3) from 0 to 255
Tile = tuple[int, int, int, int]  # left, top, width and height in the texture

MARGIN = 6  # pixels around a tile's content, so that mipmaps don't mix it with its neighbours


@dataclass(frozen=True)
class Mesh:
    positions: F64  # (V, 3)
    faces: I32  # (F, 3)
    uvs: F64  # (T, 2) from the bottom left
    uv_faces: I32  # (F, 3)

    def mirrored(self, axis: int) -> Mesh:
        flip = np.where(np.arange(3) == axis, -1, 1)
        return Mesh(self.positions * flip, self.faces[:, ::-1], self.uvs, self.uv_faces[:, ::-1])

    def moved(self, deltas: F64) -> Mesh:
        return replace(self, positions=self.positions + deltas)

    @staticmethod
    def join(meshes: Sequence[Mesh]) -> Mesh:
        first_vertex = starts_of([len(mesh.positions) for mesh in meshes])
        first_uv = starts_of([len(mesh.uvs) for mesh in meshes])
        return Mesh(
            np.concatenate([mesh.positions for mesh in meshes]),
            np.concatenate([mesh.faces + first_vertex[i] for i, mesh in enumerate(meshes)]),
            np.concatenate([mesh.uvs for mesh in meshes]),
            np.concatenate([mesh.uv_faces + first_uv[i] for i, mesh in enumerate(meshes)]),
        )


@dataclass(frozen=True)
class Blob:
    """A closed surface with its colouring, and the numbers of sides and rings to tessellate it with."""

    surface: Surface
    paint: Paint
    sides: int
    rings: int


class PaintedTexture:
    """A texture that blobs are painted into."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels = np.zeros((height, width, 3), np.uint8)

    def add(self, blob: Blob, tile: Tile) -> Mesh:
        """Paint `blob` into `tile`, and return its mesh."""
        left, top, width, height = tile
        inner = np.array([width, height]) - 2 * MARGIN
        across, down = np.meshgrid(*((np.arange(2 * n) + 0.5) / 2 - MARGIN for n in (width, height)))
        colors = blob.paint(_points(blob.surface, across / inner[0], down / inner[1]))
        averaged = colors.reshape(height, 2, width, 2, 3).mean(axis=(1, 3))
        self.pixels[top : top + height, left : left + width] = np.rint(averaged)
        mesh = _grid(blob)
        from_top = (mesh.uvs * inner + (left + MARGIN, top + MARGIN)) / self.pixels.shape[1::-1]
        return replace(mesh, uvs=from_top * (1, -1) + (0, 1))


def _points(surface: Surface, u: F64, v: F64) -> F64:
    return surface(2 * np.pi * u, np.pi * v.clip(0, 1))


def _grid(blob: Blob) -> Mesh:
    """The blob's triangles, welded at the seam and the poles, with UVs over the unit square."""
    u, v = np.meshgrid(np.linspace(0, 1, blob.sides + 1), np.linspace(0, 1, blob.rings + 1))
    corner = np.arange(u.size, dtype=np.int32).reshape(u.shape)
    a, b, c, d = corner[:-1, :-1], corner[:-1, 1:], corner[1:, 1:], corner[1:, :-1]
    uv_faces = np.concatenate([np.dstack([a, b, c])[1:], np.dstack([a, c, d])[:-1]]).reshape(-1, 3)
    welded = corner.copy()
    welded[:, -1], welded[0], welded[-1] = corner[:, 0], corner[0, 0], corner[-1, 0]
    kept, vertex = np.unique(welded.ravel(), return_inverse=True)
    positions = _points(blob.surface, u, v).reshape(-1, 3)[kept]
    return Mesh(positions, vertex[uv_faces].astype(np.int32), np.dstack([u, v]).reshape(-1, 2), uv_faces)


def egg(centre: Vector, radii: Vector, *, taper: float = 0, rotation: Vector = (0, 0, 0)) -> Surface:
    """An ellipsoid that narrows towards +Z by `taper`. `rotation` is a rotation vector in degrees."""
    frame = rotation_matrix(about_axis(rotation, np.radians(np.linalg.norm(rotation))))

    def surface(around: F64, along: F64) -> F64:
        girth = np.sin(along) * (1 + taper * np.cos(along))
        local = np.stack([-girth * np.sin(around), girth * np.cos(around), -np.cos(along)], axis=-1)
        return np.asarray((local * radii) @ frame.T + centre)

    return surface


def capsule(start: Vector, end: Vector, start_radius: float, end_radius: float) -> Surface:
    """Two hemispheres joined by a cone. With 7 rings, the middle one is the cone."""
    axis = unit(np.subtract(end, start))
    side = unit(np.cross(axis, (0.6, 0.8, 0)))
    frame = np.array([side, np.cross(axis, side), axis])

    def surface(around: F64, along: F64) -> F64:
        stops = np.pi * np.array([0, 3, 4, 7]) / 7
        angle = np.interp(along, stops, np.pi * np.array([0, 0.5, 0.5, 1]))
        fraction = np.interp(along, stops, [0, 0, 1, 1])[..., None]
        ball = np.stack([np.sin(angle) * np.cos(around), np.sin(angle) * np.sin(around), -np.cos(angle)], -1)
        radius = start_radius + fraction * (end_radius - start_radius)
        return np.asarray(start + fraction * np.subtract(end, start) + radius * ball @ frame)

    return surface


def oval(x: F64, y: F64, centre: tuple[float, float], radii: tuple[float, float], tilt: float = 0) -> F64:
    """An implicit ellipse, negative inside and positive outside. `tilt` is in degrees, anticlockwise."""
    offset = (x - centre[0] + 1j * (y - centre[1])) * np.exp(-1j * np.radians(tilt))
    return np.asarray(np.hypot(offset.real / radii[0], offset.imag / radii[1]) - 1)


def layered(points: F64, base: Color, *layers: tuple[ArrayLike, Color]) -> F64:
    """The `base` colour with each layer, a pair of an opacity from 0 to 1 and a colour, painted over it."""
    colors = np.broadcast_to(np.array(base, np.float64), points.shape)
    for opacity, color in layers:
        colors = colors + np.clip(opacity, 0.0, 1.0)[..., None] * (np.array(color) - colors)
    return colors


def plain(color: Color) -> Paint:
    return lambda points: layered(points, color)


def write_tga(path: Path, pixels: ArrayLike) -> None:
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path, compression="tga_rle")
