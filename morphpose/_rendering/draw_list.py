"""What the renderers draw. It is built once for all figures, and each frame adds a pose and a view."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morphpose import _core
from morphpose._base.arrays import F32, F64, I32
from morphpose._base.cache import Cache
from morphpose._base.colors import to_linear
from morphpose._base.immutable import immutable
from morphpose._geometry.materials import Texture
from morphpose._geometry.surface import Surface

Rgb = tuple[float, float, float]

CLAY: Rgb = (0.86, 0.80, 0.73)
HIGHLIGHT = (1.0, 0.35, 0.75, 0.3)  # the colour of the editor's selection, and how much of it is mixed in
PROBES = 64  # the number of vertices whose mean position stands for a figure when layers are sorted

# The layout of mp_material, which csrc/core/raster/material.h declares and documents.
MATERIAL_RECORD = np.dtype(
    [
        (name, {"float": np.float32, "int32_t": np.int32}[c_type], (count,) if count > 1 else ())
        for name, c_type, count in _core.material_fields()
    ]
)


@dataclass(frozen=True)
class Appearance:
    """The drawing options of a material that come from its actor and not from the model."""

    figure: int = 0  # the actor's index on its stage
    opacity: float = 1.0
    bones: bool = False  # bones show through their figure, and neither cast nor receive shadows
    clay: Rgb = CLAY  # the colour in clay shading
    color_mapped: bool = False  # the figure shows values, which clay shading keeps


@immutable
class DrawList:
    """A surface's triangles, with their materials grouped into layers.

    Layer 0 holds the solid and the blended materials. A translucent figure is one more layer, and so are a
    figure's bones. Each such layer is drawn separately and composited over the picture, so that only its
    nearest surface shows.
    """

    surface: Surface
    appearances: tuple[Appearance, ...]  # one for each material of the surface's palette
    cache: Cache = field(default_factory=Cache, init=False, repr=False)  # the renderers' prepared copies

    @cached_property
    def colors(self) -> F32 | None:
        """The vertex colours (D, 4) in linear light."""
        return None if self.surface.colors is None else to_linear(self.surface.colors).astype(np.float32)

    @cached_property
    def textures(self) -> list[Texture]:
        return list(dict.fromkeys(each for material in self.surface.palette for each in material.textures))

    @cached_property
    def materials(self) -> NDArray[np.void]:
        """A `MATERIAL_RECORD` for each material of the palette."""
        surface = self.surface
        texture_indices = {texture: index for index, texture in enumerate([None, *self.textures], -1)}
        has_vertex_colors = np.zeros(len(surface.palette), bool)
        if surface.colors is not None:
            is_colored = (surface.colors[:, :3] != 1).any(axis=1)
            has_vertex_colors[surface.materials[is_colored[surface.triangles].any(axis=1)]] = True
        rows = []
        for index, (material, appearance) in enumerate(zip(surface.palette, self.appearances, strict=True)):
            fields = {
                "color": material.color,
                "linear_color": to_linear(material.color[:3]),
                "emission": material.emission,
                "clay": appearance.clay,
                "highlight": HIGHLIGHT,
                "cutoff": material.alpha_cutoff if material.alpha_mode == "cutout" else 0,
                "opacity": appearance.opacity,
                "texture": texture_indices[material.texture],
                "emission_texture": texture_indices[material.emission_texture],
                "alpha_mode": _core.ALPHA_MODES.index(material.alpha_mode),
                "layer": self._material_layers[index],
                "figure": appearance.figure,
                "two_sided": material.two_sided,
                "unlit": material.unlit,
                "bones": appearance.bones,
                "color_mapped": appearance.color_mapped,
                "tints_texture": bool(material.texture) and not set(material.color[:3]) <= {0, 1},
                "vertex_colors": has_vertex_colors[index],
            }
            rows.append(tuple(fields[name] for name in MATERIAL_RECORD.names or ()))
        return np.array(rows, MATERIAL_RECORD)

    @property
    def material_words(self) -> I32:
        """`materials` as rows of 32-bit integers, which is how the renderers receive them."""
        return self.materials.view(np.int32).reshape(-1, MATERIAL_RECORD.itemsize // 4)

    @cached_property
    def _material_layers(self) -> list[int]:
        """The layer of each material. A figure's bones come straight after the figure."""
        used = np.bincount(self.surface.materials, minlength=len(self.appearances)) > 0
        keys = [
            1 + 2 * appearance.figure + appearance.bones
            if is_used and material.alpha_mode != "blend" and (appearance.bones or appearance.opacity < 1)
            else 0
            for material, appearance, is_used in zip(
                self.surface.palette, self.appearances, used, strict=True
            )
        ]
        layers: list[int] = np.unique([0, *keys], return_inverse=True)[1][1:].tolist()
        return layers

    @cached_property
    def layers(self) -> list[Appearance]:
        """The appearance of each layer from 1 on."""
        by_layer = dict(zip(self._material_layers, self.appearances, strict=True))
        return [by_layer[layer] for layer in sorted(by_layer) if layer]

    @cached_property
    def probes(self) -> I32:
        """For each of `layers`, the indices of vertices spread over its figure; shape (L, PROBES)."""
        figures = self.materials["figure"][self.surface.materials]
        corners = (self.surface.triangles[figures == layer.figure, 0] for layer in self.layers)
        spread = [vertices[np.arange(PROBES) * len(vertices) // PROBES] for vertices in corners]
        return np.array(spread, np.int32).reshape(-1, PROBES)

    def layers_from_far_to_near(self, points: F32, backward: F64) -> I32:
        """The indices of all layers but 0, for the posed `points` (D, 3). `backward` points to the eye."""
        if not self.layers:
            return np.empty(0, np.int32)
        with np.errstate(invalid="ignore"):
            nearness = (points[self.probes].sum(axis=1, dtype=np.float64) * backward).sum(axis=1)
        return 1 + np.argsort(nearness, kind="stable").astype(np.int32)

    def highlighting_nodes(self) -> I32:
        """For each skin influence, the two nodes whose selection highlights it; shape (N, 2).

        They are its bone's node, and the joint that controls that node.
        """
        skin = self.surface.points.skin
        nodes = skin.nodes[skin.bones]
        return np.column_stack([nodes, np.append(self.surface.controlling_joints, np.int32(-1))[nodes]])

    def highlight_weights(self, node: int) -> F32:
        """How strongly each vertex (D,) is highlighted when `node` is selected: the node's skin weight."""
        skin, is_selected = self.surface.points.skin, (self.highlighting_nodes() == node).any(axis=1)
        return np.add.reduceat(skin.weights * is_selected, skin.starts[:-1])
