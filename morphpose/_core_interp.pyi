"""Stubs for part of morphpose._core."""

from typing import TypeAlias

from morphpose._arrays import F64, I32

# Weights and blending
_Pad: TypeAlias = tuple[int, float, F64, F64, F64, F64]
_Field: TypeAlias = tuple[int, float, F64, F64]

def weigh_inverse_distance(pad: _Pad, power: float, points: F64, /) -> F64: ...
def weigh_radial(pad: _Pad, field: _Field, smooths: bool, points: F64, /) -> F64: ...
def weigh_nearest(pad: _Pad, points: F64, /) -> F64: ...
def weigh_bands(pad: _Pad, guards: F64, polar: F64 | None, angle_weight: float, points: F64, /) -> F64: ...
def weigh_local_field(pad: _Pad, guards: F64, field: _Field, points: F64, /) -> F64: ...
def weigh_simplices(
    pad: _Pad,
    corners: I32,
    neighbors: I32,
    hull: I32,
    gradients: F64,
    centers: F64,
    starts: I32,
    side: int,
    grid: F64,
    natural: bool,
    points: F64,
    /,
) -> F64: ...
def blend(
    keys: tuple[F64, F64, F64, F64, I32, F64, int], weights: F64, batched: bool, /
) -> tuple[F64, F64, F64, F64]: ...
