"""Stubs for part of morphpose._core."""

from typing import TypeAlias

from morphpose._arrays import F64, I32

# Weights and blending
_Pad: TypeAlias = tuple[int, float, F64, F64, F64, F64]

def weigh_inverse_distance(pad: _Pad, power: float, points: F64, /) -> F64: ...
def weigh_radial(
    pad: _Pad, kernel: int, sharpness: float, panels: F64, smooths: bool, points: F64, /
) -> F64: ...
def blend(
    keys: tuple[F64, F64, F64, F64, I32, F64, int], weights: F64, batched: bool, /
) -> tuple[F64, F64, F64, F64]: ...
