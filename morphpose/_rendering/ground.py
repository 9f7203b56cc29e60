"""The floor and the sun, and the numbers from which each renderer draws them.

The shadow map lies on the floor: a point's position on it is where the point's shadow falls. Its texels are
fixed in the world, and only the rectangle in use changes from frame to frame, so shadows don't shimmer.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from morphpose import _core
from morphpose._base.arrays import F32, F64, rounded_up, unit
from morphpose._base.colors import Rgba, is_dark
from morphpose._geometry.axes import WorldAxes
from morphpose._rendering.view import View

SUN = unit(np.array([-0.30, 0.86, 0.41]))  # towards the sun, in the upright frame: right, up, front
TEXELS = 448  # the number of shadow-map texels that span the figure's size
MARGIN = 10  # texels around the shadows, for their blur
NORMAL_OFFSET = 3.2  # texels along its normal from which a surface looks up its shadow, to avoid acne
SINK = 1e-3  # the floor is drawn this fraction of the figure's size lower, to avoid z-fighting
# The floor's radius is the larger multiple: of the figure's size, or of half the picture's long side.
RADIUS_PER_SIZE, RADIUS_PER_VIEW = 1.3, 1.5
# For a light and a dark background: the floor's colour (0 is black, 1 is white), its mean opacity, and the
# squares' difference from that.
ON_LIGHT, ON_DARK = (0.0, 0.085, 0.028), (1.0, 0.2, 0.035)
DARKNESS = 0.34  # the opacity of a full shadow

# Rows in the upright frame. The first two give where a point's shadow falls, and the third its height.
SHEAR = np.array([(1, -SUN[0] / SUN[1], 0), (0, -SUN[2] / SUN[1], 1), (0, 1, 0)])
SIDES = np.concatenate([-SHEAR[:2], SHEAR[:2]])
SHEAR_AND_SUN = np.vstack([SHEAR, SUN])


@dataclass(frozen=True)
class Ground:
    world: WorldAxes
    level: float  # the floor's coordinate along the up axis
    size: float  # of the largest figure
    square: float  # the side of one of the floor's squares
    scroll: tuple[float, float] = (
        0,
        0,
    )  # the pairs of squares that have passed under the figure, along u and v

    @property
    def height(self) -> float:
        """The level at which the floor is drawn."""
        return self.level - SINK * self.size

    def scrolled(self, distance: F64) -> Ground:
        """The floor under a figure that is drawn on the spot, but has gone this far (3,) in the world."""
        u, _, v = (self.world.matrix @ distance / (2 * self.square)).tolist()
        return replace(self, scroll=(u, v))

    def shadow_map(self, clouds: Iterable[F32], slack: float = 0.0) -> ShadowMap:
        """A map that covers the shadows of arrays of points (N, 3), plus `slack` on each side."""
        directions = SIDES @ self.world.matrix
        maxima = reduce(np.maximum, (_core.max_along(points, directions) for points in clouds))
        sides = (maxima - self.height * SIDES[:, 1]).tolist()
        left, back, right, front = (side + slack if math.isfinite(side) else 0.0 for side in sides)
        texel, room = self.size / TEXELS, _core.MAX_SHADOW_SIDE - 2 * MARGIN - _core.SHADOW_STEP
        texel *= 2 ** math.ceil(math.log2(max(1, max(left + right, back + front) / texel / room)))
        # The floor reads the map at half its size, so corners are even.
        u, v = (2 * math.floor((-low / texel - MARGIN) / 2) for low in (left, back))
        width, height = (
            min(
                rounded_up(max(1, math.ceil(high / texel) + MARGIN - first), _core.SHADOW_STEP),
                _core.MAX_SHADOW_SIDE,
            )
            for high, first in ((right, u), (front, v))
        )
        return ShadowMap(self, texel, (float(u), float(v)), (width, height))


@dataclass(frozen=True)
class ShadowMap:
    ground: Ground
    texel: float  # the side of one texel, in world units
    corner: tuple[float, float]  # in texels, from the point of the floor under the world's origin
    size: tuple[int, int]

    @property
    def matrix(self) -> F64:
        """From the world to texels of the map; shape (3, 4)."""
        matrix = np.empty((3, 4))
        matrix[:, :3] = SHEAR @ self.ground.world.matrix / self.texel
        matrix[:, 3] = -self.ground.height / self.texel * SHEAR[:, 1] - (*self.corner, 0)
        return matrix

    @property
    def squares(self) -> tuple[float, float, float]:
        """The chequerboard's pairs of squares per texel, and its u and v phase at the map's corner."""
        frequency = self.texel / (2 * self.ground.square)
        u, v = (np.add(np.multiply(frequency, self.corner) + 0.25, self.ground.scroll) % 1).tolist()
        return frequency, u, v

    def for_view(self, view: View, aspect: float, background: Rgba) -> tuple[F32, tuple[int, int]]:
        """An mp_ground of csrc/core/raster/ground/ground.h. browser/ground.js computes the same."""
        upright, texel, (frequency, *phase) = self.ground.world.matrix, self.texel, self.squares
        *rows, sun = (SHEAR_AND_SUN @ upright @ view.axes.T).tolist()
        target, scale = (self.matrix @ (*view.target, 1)).tolist(), view.distance / texel
        halfway = [sun[0], sun[1], sun[2] + 1]
        radius = max(
            RADIUS_PER_SIZE * self.ground.size, RADIUS_PER_VIEW * view.distance * view.slope * max(aspect, 1)
        )
        numbers = [
            *(
                (scale * x, scale * y, scale * z, at + scale * z)
                for (x, y, z), at in zip(rows, target, strict=True)
            ),
            (*sun, NORMAL_OFFSET / scale),
            (*rows[2], frequency),
            (*(part / (math.hypot(*halfway) or 1) for part in halfway), texel / radius),
            (*phase, *(target[axis] - SHEAR[axis, 1] * target[2] for axis in (0, 1))),
            floor_style(background),
        ]
        with np.errstate(over="ignore"):
            return np.array(numbers, np.float32).ravel(), self.size


def floor_style(background: Rgba) -> tuple[float, float, float, float]:
    """The floor's tone, opacity and contrast, and the shadows' darkness, for this background."""
    tone, opacity, contrast = ON_DARK if is_dark(background) else ON_LIGHT
    return tone, opacity * background[3] / 255, contrast * background[3] / 255, DARKNESS
