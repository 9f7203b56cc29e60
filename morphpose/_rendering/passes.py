"""A draw list as the runs of triangles that OpenGL and WebGL go through in each frame."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from morphpose import _core
from morphpose._base.arrays import I32
from morphpose._rendering.draw_list import DrawList


class Pass(IntEnum):
    """The shaders, csrc/gl/passes.h and browser/passes.js have the same numbers."""

    CAST = 0  # into the shadow map
    FLOOR = 1
    SOLID = 2
    OUTLINE = 3
    BLEND = 4
    CLEAR = 5  # the depths
    FLOOR_DEPTH = 6
    DEPTH = 7
    LAYER = 8  # the surface that DEPTH found to be nearest
    BONES = 9  # the same, with no shadow


@dataclass(frozen=True, eq=False)
class Plan:
    """Rows of a pass, a material, a first triangle and a count.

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
        floor, solid = _alone(Pass.FLOOR)[: int(has_ground)], layers == 0
        opening = [_in(Pass.CAST, runs[casts]), _alone(Pass.CLEAR), floor, runs[solid]]
        # A layer's depths mustn't hide the next, so each starts from those of the solids alone.
        later = (
            [
                _alone(Pass.CLEAR),
                _in(Pass.FLOOR_DEPTH, floor),
                _in(Pass.DEPTH, runs[solid & ~(look.bones & (figures == look.figure)) | (layers == layer)]),
                _in(Pass.BONES if look.bones else Pass.LAYER, runs[layers == layer]),
            ]
            for layer, look in enumerate(draw_list.layers, 1)
        )
        return Plan(
            np.concatenate(opening), _in(Pass.OUTLINE, runs[solid]), [np.concatenate(own) for own in later]
        )


def runs_of(kind: Pass, materials: I32, first: int) -> I32:
    """A run for each stretch of triangles with one material. `first` is the number of the first."""
    starts = np.flatnonzero(np.diff(materials, prepend=-1))
    counts = np.diff(starts, append=len(materials))
    return np.column_stack([np.full(len(starts), kind), materials[starts], first + starts, counts]).astype(
        np.int32
    )


def _in(kind: Pass, runs: I32) -> I32:
    return np.column_stack([np.full(len(runs), kind, np.int32), runs[:, 1:]])


def _alone(kind: Pass) -> I32:
    """A run with no triangles."""
    return np.array([(kind, 0, 0, 0)], np.int32)
