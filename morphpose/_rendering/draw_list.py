"""What the renderers draw. It is built once for all figures, and each frame adds a pose and a view."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from morphpose._base.arrays import F32, F64, I32
from morphpose._base.colors import to_linear
from morphpose._geometry.surface import Surface

Rgb = tuple[float, float, float]

CLAY: Rgb = (0.86, 0.80, 0.73)
PROBES = 64  # the vertices whose mean stands for a figure, when layers are put in order


@dataclass(frozen=True)
class Appearance:
    """How a material's triangles are shown, beyond what the material itself says."""

    figure: int = 0
    opacity: float = 1.0
    bones: bool = False  # they show through their own figure, and neither cast nor take shadows
    clay: Rgb = CLAY


@dataclass(frozen=True, eq=False)
class DrawList:
    """Triangles in layers.

    Layer 0 holds the solid and the blended materials. A translucent figure is one more layer, and so are a
    figure's bones. Each of those is drawn by itself and laid over the picture, so that only its nearest
    surface shows.
    """

    surface: Surface
    looks: tuple[Appearance, ...]  # for each material of the surface's palette

    @cached_property
    def colors(self) -> F32 | None:
        """The surface's colours (D, 4), as linear light where the material asks for that."""
        surface = self.surface
        linear = np.array([material.linear for material in surface.palette], bool)
        if surface.colors is None or not linear.any():
            return surface.colors
        colors, chosen = surface.colors.copy(), np.unique(surface.triangles[linear[surface.materials]])
        colors[chosen] = to_linear(colors[chosen])
        return colors

    @cached_property
    def material_layers(self) -> I32:
        """The layer of each material. A figure's bones come straight after it."""
        used = np.bincount(self.surface.materials, minlength=len(self.looks)) > 0
        keys = [
            1 + 2 * look.figure + look.bones
            if is_used and material.alpha_mode != "blend" and (look.bones or look.opacity < 1)
            else 0
            for material, look, is_used in zip(self.surface.palette, self.looks, used, strict=True)
        ]
        return np.unique([0, *keys], return_inverse=True)[1][1:].astype(np.int32)

    @cached_property
    def layers(self) -> list[Appearance]:
        """Of layer 1 and those after it."""
        looks = dict(zip(self.material_layers.tolist(), self.looks, strict=True))
        return [looks[layer] for layer in sorted(looks) if layer]

    @cached_property
    def probes(self) -> I32:
        """For each of `layers`, vertices from all over its figure; shape (L, PROBES)."""
        figures = np.array([look.figure for look in self.looks], np.int32)[self.surface.materials]
        corners = (self.surface.triangles[figures == look.figure, 0] for look in self.layers)
        spread = [own[np.arange(PROBES) * len(own) // PROBES] for own in corners]
        return np.array(spread, np.int32).reshape(-1, PROBES)

    def layers_from_far_to_near(self, points: F32, backward: F64) -> I32:
        """The numbers of all layers but 0, for the surface's `points` (D, 3)."""
        if not self.layers:
            return np.empty(0, np.int32)
        with np.errstate(invalid="ignore"):
            nearness = (points[self.probes].sum(axis=1, dtype=np.float64) * backward).sum(axis=1)
        return 1 + np.argsort(nearness, kind="stable").astype(np.int32)
