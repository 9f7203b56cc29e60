"""Base colours and their textures."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._formats.gltf.document import Document
from morphpose._formats.gltf.item import Item
from morphpose._formats.primitives import rgba
from morphpose._formats.uris import image_at
from morphpose._materials import AlphaMode, Material, Texture, Wrap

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


class Materials:
    """Reads the materials that primitives use, each once."""

    def __init__(self, document: Document) -> None:
        self.used: list[Material] = []
        self._document = document
        self._source = document.source
        self._materials, self._textures, self._samplers, self._images = (
            document.root.children(key) for key in ("materials", "textures", "samplers", "images")
        )
        self._known: dict[Item | bool, tuple[int, UvMap]] = {}
        self._decoded: dict[str | Item, Texture | str] = {}
        self._sampled: dict[tuple[object, ...], Texture] = {}

    def of(self, primitive: Item) -> tuple[int, UvMap]:
        """The index of the primitive's material in `used`."""
        colored = "COLOR_0" in primitive.child("attributes")
        key = primitive.link("material", self._materials) if "material" in primitive else colored
        if key not in self._known:
            plain = Material(color=WHITE) if colored else Material()
            material, mapping = self._read(key) if isinstance(key, Item) else (plain, UvMap())
            self._known[key] = len(self.used), mapping
            self.used.append(material)
        return self._known[key]

    def _read(self, item: Item) -> tuple[Material, UvMap]:
        glossy = item.extension("KHR_materials_pbrSpecularGlossiness")
        surface, prefix = (glossy, "diffuse") if glossy else (item.child("pbrMetallicRoughness"), "baseColor")
        red, green, blue, alpha = encoded(np.array([surface.numbers(f"{prefix}Factor", WHITE)]))[0].tolist()
        reference = surface.child(f"{prefix}Texture")
        texture = self._texture(reference.link("index", self._textures)) if reference.members else None
        material = Material(
            item.name,
            (red, green, blue, alpha),
            texture if isinstance(texture, Texture) else None,
            item.choice("alphaMode", ALPHA_MODES, "OPAQUE"),
            item.number("alphaCutoff", 0.5),
            two_sided=item.flag("doubleSided"),
            unlit=item.extension("KHR_materials_unlit") is not None,
            missing_texture=texture if isinstance(texture, str) else None,
        )
        return material, _mapping(reference)

    def _texture(self, item: Item) -> Texture | str:
        holders = [item, *filter(None, map(item.extension, IMAGE_EXTENSIONS))]
        holder = next((holder for holder in holders if "source" in holder), None)
        if holder is None:
            self._source.warn(f"{item.label} has no image in a supported format")
            return item.path
        image = self._image(holder.link("source", self._images))
        if isinstance(image, str):
            return image
        sampler = item.link("sampler", self._samplers) if "sampler" in item else Item({}, item.path)
        wrap = sampler.choice("wrapS", WRAPS, REPEAT), sampler.choice("wrapT", WRAPS, REPEAT)
        nearest = sampler.integer("magFilter", 0) == NEAREST
        return self._sampled.setdefault((image, wrap, nearest), replace(image, wrap=wrap, nearest=nearest))

    def _image(self, item: Item) -> Texture | str:
        place = item.link("bufferView", self._document.views) if "bufferView" in item else item.text("uri")
        if place not in self._decoded:
            name = item.name or item.path
            if isinstance(place, Item):
                self._decoded[place] = self._source.embedded_texture(name, self._document.view(place)) or name
            else:
                self._decoded[place] = image_at(self._source, place, name)
        return self._decoded[place]


def _mapping(reference: Item) -> UvMap:
    transform = reference.extension("KHR_texture_transform") or Item({}, reference.path)
    (u, v), (across, down) = transform.numbers("offset", (0, 0)), transform.numbers("scale", (1, 1))
    angle = transform.number("rotation", 0)
    cos, sin = math.cos(angle), math.sin(angle)
    return UvMap(
        f"TEXCOORD_{transform.integer('texCoord', reference.integer('texCoord', 0))}",
        ((cos * across, sin * down, u), (-sin * across, cos * down, v)),
    )
