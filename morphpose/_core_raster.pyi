"""Stubs for part of morphpose._core."""

import numpy as np
from numpy.typing import NDArray

from morphpose._arrays import F32, F64, I32, U8

def new_mipmap(pixels: U8, wrap_u: int, wrap_v: int, nearest: bool, /) -> object: ...
def new_drawable(
    faces: I32,
    face_materials: I32,
    uvs: F32,
    colors: F32 | None,
    # colour, mipmap or None, alpha mode, cutoff, two-sided, unlit
    materials: tuple[tuple[tuple[float, float, float, float], object, int, float, bool, bool], ...],
    /,
) -> object: ...
def draw(
    drawable: object,
    points: F32,
    normals: F32 | None,
    mirrored: NDArray[np.bool_] | None,
    axes: F64,
    # target, distance, slope, near
    lens: tuple[tuple[float, float, float], float, float, float],
    # width, height, shading, antialias, outline, background
    picture: tuple[int, int, int, bool, int, tuple[int, int, int, int]],
    out: U8 | None,
    /,
) -> U8: ...
def reach(points: F32, directions: F64, /) -> F64: ...
