"""Base colours and their textures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.fields import Field
from morphpose._formats.gltf.properties import (
    extension_of,
    label_of,
    name_of,
    number_of,
    text_of,
    title_of,
    vector_of,
)
from morphpose._formats.primitives import rgba
from morphpose._formats.uris import image_at
from morphpose._geometry.materials import AlphaMode, Material, Texture, Wrap

ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}
REPEAT, NEAREST = 10497, 9728
WRAPS: dict[int, Wrap] = {REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}
IMAGE_EXTENSIONS = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")
WHITE = (1.0, 1.0, 1.0, 1.0)


@dataclass(frozen=True)
class UvMap:
    """Where a material's texture coordinates come from."""

    attribute: str = "TEXCOORD_0"
    matrix: tuple[tuple[float, ...], ...] = ((1, 0, 0), (0, 1, 0))  # applied to (u, v, 1)


def encoded(linear: NDArray[Any]) -> NDArray[np.float32]:
    """Linear colours (N, 3) or (N, 4) as sRGB-encoded RGBA."""
    colors = rgba(linear)
    rgb = colors[:, :3].astype(np.float64)
    colors[:, :3] = np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
    return colors


class GltfMaterials:
    """Reads the materials that primitives use, each once."""

    def __init__(self, document: GltfDocument) -> None:
        self.used: list[Material] = []
        self._document = document
        self._source = document.source
        self._materials, self._textures, self._samplers, self._images = (
            document.root.each(key) for key in ("materials", "textures", "samplers", "images")
        )
        self._known: dict[Field | bool, tuple[int, UvMap]] = {}
        self._decoded: dict[str | Field, Texture | str] = {}
        self._sampled: dict[tuple[object, ...], Texture] = {}

    def of(self, primitive: Field) -> tuple[int, UvMap]:
        """The index of the primitive's material in `used`."""
        colored = "COLOR_0" in primitive.get("attributes", {})
        key = primitive["material"].link(self._materials) if "material" in primitive else colored
        if key not in self._known:
            plain = Material(color=WHITE) if colored else Material()
            material, mapping = self._read(key) if isinstance(key, Field) else (plain, UvMap())
            self._known[key] = len(self.used), mapping
            self.used.append(material)
        return self._known[key]

    def _read(self, item: Field) -> tuple[Material, UvMap]:
        factor, reference, unlit = _look_of(item)
        red, green, blue, alpha = encoded(np.array([factor]))[0].tolist()
        texture = self._texture(reference["index"].link(self._textures)) if reference.value else None
        material = Material(
            name_of(item),
            (red, green, blue, alpha),
            texture if isinstance(texture, Texture) else None,
            item.get("alphaMode", "OPAQUE").pick(ALPHA_MODES),
            number_of(item, "alphaCutoff", 0.5),
            two_sided=item.get("doubleSided", False).of(bool),
            unlit=unlit,
            missing_texture=texture if isinstance(texture, str) else None,
        )
        return material, _mapping(reference)

    def _texture(self, item: Field) -> Texture | str:
        holders = [item, *filter(None, (extension_of(item, name) for name in IMAGE_EXTENSIONS))]
        holder = next((holder for holder in holders if "source" in holder), None)
        if holder is None:
            self._source.warn(f"{label_of(item)} has no image in a supported format")
            return item.path
        image = self._image(holder["source"].link(self._images))
        if isinstance(image, str):
            return image
        sampler = item["sampler"].link(self._samplers) if "sampler" in item else Field({}, item.path)
        wrap = sampler.get("wrapS", REPEAT).pick(WRAPS), sampler.get("wrapT", REPEAT).pick(WRAPS)
        nearest = sampler.get("magFilter", 0).whole() == NEAREST
        return self._sampled.setdefault((image, wrap, nearest), replace(image, wrap=wrap, nearest=nearest))

    def _image(self, item: Field) -> Texture | str:
        place = (
            item["bufferView"].link(self._document.views) if "bufferView" in item else text_of(item["uri"])
        )
        if place not in self._decoded:
            name = title_of(item)
            if isinstance(place, Field):
                self._decoded[place] = self._source.embedded_texture(name, self._document.view(place)) or name
            else:
                self._decoded[place] = image_at(self._source, place, name)
        return self._decoded[place]


def _look_of(material: Field) -> tuple[Sequence[float], Field, bool]:
    """Its linear colour, its reference to a texture, and whether it is unlit."""
    glossy = extension_of(material, "KHR_materials_pbrSpecularGlossiness")
    surface = glossy or material.get("pbrMetallicRoughness", {})
    prefix = "diffuse" if glossy else "baseColor"
    factor = vector_of(surface, f"{prefix}Factor", WHITE)
    unlit = bool(extension_of(material, "KHR_materials_unlit"))
    # Scans and baked light are often a black surface that emits its whole look.
    if not unlit and not any(factor[:3]) and any(glow := vector_of(material, "emissiveFactor", (0, 0, 0))):
        return (*glow, factor[3]), material.get("emissiveTexture", {}), True
    return factor, surface.get(f"{prefix}Texture", {}), unlit


def _mapping(reference: Field) -> UvMap:
    transform = extension_of(reference, "KHR_texture_transform") or Field({}, reference.path)
    (u, v), (across, down) = vector_of(transform, "offset", (0, 0)), vector_of(transform, "scale", (1, 1))
    angle = number_of(transform, "rotation", 0)
    cos, sin = math.cos(angle), math.sin(angle)
    return UvMap(
        f"TEXCOORD_{transform.get('texCoord', reference.get('texCoord', 0).whole()).whole()}",
        ((cos * across, sin * down, u), (-sin * across, cos * down, v)),
    )
