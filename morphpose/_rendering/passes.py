"""Plans the draw calls that OpenGL and WebGL make in each frame."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from morphpose import _core
from morphpose._base.arrays import I32
from morphpose._base.immutable import immutable
from morphpose._rendering.draw_list import DrawList


class Pass(IntEnum):
    """The render passes. csrc/gl/passes.h and browser/passes.js have the same numbers."""

    CAST = 0  # draws into the shadow map
    FLOOR = 1
    SOLID = 2
    OUTLINE = 3
    BLEND = 4
    CLEAR = 5  # clears the depth buffer
    FLOOR_DEPTH = 6  # writes only the floor's depth
    DEPTH = 7  # writes only the triangles' depth
    LAYER = 8  # blends the surface that DEPTH found to be nearest
    BONES = 9  # like LAYER, but receives no shadow


@immutable
class Plan:
    """Arrays of runs. A run is one draw call: a pass, a material, a first triangle and a triangle count.

    A frame is the solids, the outlines if any, the blended triangles, and then the layers from far to near.
    """

    solids: I32
    outlines: I32
    layers: list[I32]

    @staticmethod
    def of(draw_list: DrawList, triangle_materials: I32, *, has_ground: bool) -> Plan:
        """`triangle_materials` is the array of that name in the list's `GpuMesh`."""
        runs = runs_of(Pass.SOLID, triangle_materials, 0)
        materials = draw_list.materials[runs[:, 1]]
        layers = np.where(materials["alpha_mode"] == _core.ALPHA_MODES.index("blend"), -1, materials["layer"])
        figures, casts = materials["figure"], (materials["bones"] == 0) & has_ground
        floor, solid = _empty_run(Pass.FLOOR)[: int(has_ground)], layers == 0
        opening = [_in_pass(Pass.CAST, runs[casts]), _empty_run(Pass.CLEAR), floor, runs[solid]]
        # One layer mustn't hide the next, so each rebuilds the depth buffer from the solids alone.
        later = (
            [
                _empty_run(Pass.CLEAR),
                _in_pass(Pass.FLOOR_DEPTH, floor),
                _in_pass(
                    Pass.DEPTH, runs[solid & ~(layer.bones & (figures == layer.figure)) | (layers == index)]
                ),
                _in_pass(Pass.BONES if layer.bones else Pass.LAYER, runs[layers == index]),
            ]
            for index, layer in enumerate(draw_list.layers, 1)
        )
        return Plan(
            np.concatenate(opening),
            _in_pass(Pass.OUTLINE, runs[solid]),
            [np.concatenate(passes) for passes in later],
        )


def runs_of(kind: Pass, materials: I32, first: int) -> I32:
    """A run for each sequence of triangles with one material. `first` is the first triangle's index."""
    starts = np.flatnonzero(np.diff(materials, prepend=-1))
    counts = np.diff(starts, append=len(materials))
    return np.column_stack([np.full(len(starts), kind), materials[starts], first + starts, counts]).astype(
        np.int32
    )


def _in_pass(kind: Pass, runs: I32) -> I32:
    return np.column_stack([np.full(len(runs), kind, np.int32), runs[:, 1:]])


def _empty_run(kind: Pass) -> I32:
    """A run with no triangles."""
    return np.array([(kind, 0, 0, 0)], np.int32)
