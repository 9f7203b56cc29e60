"""A material's colour, opacity and emission, from FBX's own properties or those of a physical shader.

Maya and 3ds Max write each of their shaders' inputs under a prefix, as in `Maya|baseColor` or
`3dsMax|Parameters|base_color`. The last parts of those names differ little, so inputs are known by them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from morphpose._base.colors import to_srgb
from morphpose._formats.fbx.document import MISSING, ROOT
from morphpose._formats.fbx.scene import FbxScene
from morphpose._geometry.materials import MAX_TRANSMISSION

# The inputs that a texture may be connected to, in order of preference. FBX's own have capitals.
COLOR_MAPS = ("DiffuseColor", "Diffuse", "basecolor", "basecolormap", "texcolormap")
OPACITY_MAPS = (
    *("TransparentColor", "TransparencyFactor"),
    *("opacity", "geometryopacity", "opacitymap", "cutoutmap", "alphamap"),
)
EMISSION_MAPS = (
    *("EmissiveColor", "emissioncolor", "emissioncolormap"),
    *("emissionmap", "emitcolormap", "texemissivemap"),
)
# An input counts only if its switch is on. 3ds Max names its switches after their inputs, with "on" appended.
SWITCHES = {
    "texcolormap": "usecolormap",
    "texemissivemap": "useemissivemap",
    "transmission": "enabletransmission",
}
NITS = 1000  # OpenPBR's luminance that is drawn as an emission of 1


@dataclass(frozen=True)
class Shader:
    color: list[float]  # sRGB
    opacity: float
    emission: list[float]  # sRGB
    emission_strength: float
    maps: tuple[int, ...]  # the textures of the colour, the opacity and the emission; `MISSING` for none

    @property
    def color_map(self) -> int:
        return self.maps[0]


def read(scene: FbxScene, item: int, textures: Mapping[str, int]) -> Shader:
    """`textures` has the texture that is connected to each of the material's properties, by its name."""
    inputs = _Inputs(scene, item)
    connected = {_short(name): texture for name, texture in textures.items() if inputs.is_on(_short(name))}
    maps = tuple(
        next((connected[name] for name in names if name in connected), MISSING)
        for names in (COLOR_MAPS, OPACITY_MAPS, EMISSION_MAPS)
    )
    return _physical(inputs, maps) if "basecolor" in inputs.names else _standard(scene, item, maps)


def _short(name: str) -> str:
    """The last part of a shader input's name, in one spelling. FBX's own names are unchanged."""
    return re.sub(r"^.*\||_|\.shader$", "", name).lower() if "|" in name else name


class _Inputs:
    """The values of a material's properties, by their short names."""

    def __init__(self, scene: FbxScene, item: int) -> None:
        document, self._scene, self._item = scene.document, scene, item
        records = document.children(document.child(item, "Properties70"), "P")
        self.names = {_short(name): name for name in map(document.text, reversed(records))}

    def is_on(self, name: str) -> bool:
        switch = self.names.get(SWITCHES.get(name, f"{name}on"))
        return not switch or bool(self._scene.number(self._item, switch, 1))

    def _present(self, names: tuple[str, ...]) -> list[str]:
        return [self.names[name] for name in names if name in self.names and self.is_on(name)]

    def number(self, *names: str, default: float) -> float:
        """The first of these inputs that the material has."""
        return next((self._scene.number(self._item, name, default) for name in self._present(names)), default)

    def color(self, *names: str) -> list[float]:
        return next((self._scene.triple(self._item, name, 0) for name in self._present(names)), [0, 0, 0])


def _physical(inputs: _Inputs, maps: tuple[int, ...]) -> Shader:
    """Physical shaders hold colours as linear light. What they transmit is drawn as transparency."""
    color = np.multiply(inputs.color("basecolor"), inputs.number("base", "baseweight", default=1))
    transmission = inputs.number("transmission", "transmissionweight", "transparency", default=0)
    strength = inputs.number("emission", "emissionweight", "emissiveintensity", default=1)
    return Shader(
        to_srgb(color).tolist(),
        inputs.number("opacity", "geometryopacity", default=1) * (1 - MAX_TRANSMISSION * transmission),
        to_srgb(inputs.color("emissioncolor", "emitcolor", "emissive")).tolist(),
        strength * inputs.number("emissionluminance", default=NITS) / NITS,
        maps,
    )


def _standard(scene: FbxScene, item: int, maps: tuple[int, ...]) -> Shader:
    document = scene.document
    color, emission = scene.triple(item, "DiffuseColor", 0.8), scene.triple(item, "EmissiveColor", 0)
    if document.raw(document.child(document.child(ROOT, "FBXHeaderExtension"), "Creator")).startswith(
        b"Blender"
    ):
        color, emission = to_srgb([color, emission]).tolist()  # Blender writes linear light
    # Programs disagree on what TransparentColor and TransparencyFactor mean, so most also write Opacity,
    # which takes precedence.
    transparency = (
        scene.number(item, "TransparencyFactor", 0) * sum(scene.triple(item, "TransparentColor", 0)) / 3
    )
    opacity = scene.number(item, "Opacity", 1 - transparency)
    return Shader(color, opacity, emission, scene.number(item, "EmissiveFactor", 1), maps)
