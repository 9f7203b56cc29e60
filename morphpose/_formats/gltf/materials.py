"""Materials: base colour, emission and transmission, with their textures."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morphpose._base.colors import to_srgb
from morphpose._base.errors import InputError
from morphpose._core import Field
from morphpose._formats.common.primitives import rgba
from morphpose._formats.common.uris import image_at
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.extensions import IMAGE_EXTENSIONS
from morphpose._formats.gltf.passthrough import PassthroughReader
from morphpose._formats.gltf.properties import (
    extension_of,
    label_of,
    name_of,
    number_of,
    text_of,
    title_of,
    vector_of,
)
from morphpose._geometry.materials import (
    MAX_TRANSMISSION,
    AlphaMode,
    Material,
    Texture,
    Wrap,
    resampled,
    without_alpha,
)

ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "cutout", "BLEND": "blend"}
REPEAT, NEAREST = 10497, 9728
WRAPS: dict[int, Wrap] = {REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}
WHITE = (1.0, 1.0, 1.0, 1.0)


class UvMap(NamedTuple):
    """Where a material's texture coordinates come from."""

    attribute: str = "TEXCOORD_0"
    matrix: tuple[tuple[float, ...], ...] | None = None  # applied to (u, v, 1); None for the identity


def srgb_colors(linear: NDArray[Any]) -> NDArray[np.float32]:
    """Linear colours (N, 3) or (N, 4) as sRGB-encoded RGBA."""
    return to_srgb(rgba(linear)).astype(np.float32)


class GltfMaterials:
    """Reads the materials that primitives use, each once."""

    def __init__(self, document: GltfDocument, passthrough: PassthroughReader) -> None:
        self._passthrough = passthrough
        self.used: list[Material] = []
        self._document = document
        self._source = document.source
        self._materials, self._textures, self._samplers, self._images = (
            document.root.each(key) for key in ("materials", "textures", "samplers", "images")
        )
        vrm0 = extension_of(document.root, "VRM")
        self._vrm0_materials = dict(
            zip(self._materials, vrm0.each("materialProperties") if vrm0 else (), strict=False)
        )
        self._known: dict[Field | bool, tuple[int, UvMap]] = {}
        self._decoded: dict[str | Field, Texture | str] = {}
        self._sampled: dict[tuple[object, ...], Texture] = {}

    def of(self, primitive: Field) -> tuple[int, UvMap]:
        """Return the index in `used` of the primitive's material, and where its UVs come from."""
        colored = "COLOR_0" in primitive.get("attributes", {})
        key = primitive["material"].link(self._materials) if "material" in primitive else colored
        if key not in self._known:
            plain = Material(color=WHITE) if colored else Material()
            material, mapping = self._read(key) if isinstance(key, Field) else (plain, UvMap())
            self._known[key] = len(self.used), mapping
            self.used.append(material)
        return self._known[key]

    def shows_vertex_colors(self, primitive: Field) -> bool:
        """VRM's own shaders, such as MToon, ignore them. Avatars keep other data there."""
        if "material" not in primitive:
            return True
        item = primitive["material"].link(self._materials)
        shader = self._vrm0_materials[item]["shader"].value if item in self._vrm0_materials else ""
        return not (extension_of(item, "VRMC_materials_mtoon") or str(shader).startswith("VRM/"))

    def _read(self, item: Field) -> tuple[Material, UvMap]:
        glossy = extension_of(item, "KHR_materials_pbrSpecularGlossiness")
        surface, prefix = (
            (glossy, "diffuse") if glossy else (item.get("pbrMetallicRoughness", {}), "baseColor")
        )
        reference = surface.get(f"{prefix}Texture", {})
        texture, missing = self._referenced_texture(reference)
        material = Material(
            name_of(item),
            _color(vector_of(surface, f"{prefix}Factor", WHITE)),
            texture,
            item.get("alphaMode", "OPAQUE").pick(ALPHA_MODES),
            number_of(item, "alphaCutoff", 0.5),
            two_sided=item.get("doubleSided", False).of(bool),
            unlit=bool(extension_of(item, "KHR_materials_unlit")),
            missing_texture=missing,
            passthrough=self._passthrough.material(item) if self._source.wants_textures else None,
        )
        if material.unlit:
            return material, _uv_map(reference)
        mapping = _uv_map(reference)
        for add in (self._with_emission, self._with_transmission):
            try:
                material, mapping = add(item, material, mapping)
            except InputError as error:  # the model is still usable without these
                self._source.warn(f"part of {label_of(item)} isn't drawn: {error.cause}")
        return material, mapping

    def _with_emission(self, item: Field, material: Material, mapping: UvMap) -> tuple[Material, UvMap]:
        strength = extension_of(item, "KHR_materials_emissive_strength")
        factor = number_of(strength, "emissiveStrength", 1) if strength else 1
        red, green, blue = (
            min(max(factor * value, 0.0), 1e6) for value in vector_of(item, "emissiveFactor", (0.0, 0.0, 0.0))
        )
        if not (red or green or blue):
            return material, mapping
        reference = item.get("emissiveTexture", {})
        texture, missing = self._referenced_texture(reference)
        # Scans and baked lighting often use a black surface whose colour is all emission. That is unlit.
        cut_by_texture = material.texture and material.alpha_mode != "opaque"
        if not any(material.color[:3]) and not cut_by_texture and max(red, green, blue) <= 1:
            if texture and material.alpha_mode != "opaque":
                texture = without_alpha(texture)
            color = _color((red, green, blue, material.color[3]))
            return replace(
                material, color=color, texture=texture, unlit=True, missing_texture=missing
            ), _uv_map(reference)
        if missing:  # without its texture, the whole surface would glow
            return replace(material, missing_texture=material.missing_texture or missing), mapping
        if texture and not self._can_share_uvs(item, material, mapping, reference):
            return material, mapping
        emitting = replace(material, emission=(red, green, blue), emission_texture=texture)
        return emitting, _uv_map(reference) if texture else mapping

    def _with_transmission(self, item: Field, material: Material, mapping: UvMap) -> tuple[Material, UvMap]:
        """Approximate glass by alpha blending. Metal lets no light through."""
        transmission = extension_of(item, "KHR_materials_transmission")
        if not transmission:
            return material, mapping
        surface, reference = item.get("pbrMetallicRoughness", {}), transmission.get("transmissionTexture", {})
        metal = 0 if "metallicRoughnessTexture" in surface else number_of(surface, "metallicFactor", 1)
        transmitted = (
            MAX_TRANSMISSION * min(number_of(transmission, "transmissionFactor", 0), 1) * (1 - max(metal, 0))
        )
        if transmitted <= 0 or metal >= 1:
            return material, mapping
        mask, missing = self._referenced_texture(reference)
        if missing or (mask and not self._can_share_uvs(item, material, mapping, reference)):
            return material, mapping
        return _as_glass(material, transmitted, mask), _uv_map(reference) if mask else mapping

    def _can_share_uvs(self, item: Field, material: Material, mapping: UvMap, reference: Field) -> bool:
        """Whether a texture has the material's UVs; warns if not. A material is drawn with one UV set."""
        if material.textures and mapping != _uv_map(reference):
            name = reference.path.rpartition(".")[2]
            self._source.warn(
                f"the {name} of {label_of(item)} isn't drawn: it has other UVs than the base colour"
            )
            return False
        return True

    def _referenced_texture(self, reference: Field) -> tuple[Texture | None, str | None]:
        """Return (texture, None), or (None, its name) if it is missing, or (None, None) if there is none."""
        texture = self._texture(reference["index"].link(self._textures)) if reference.value else None
        return (None, texture) if isinstance(texture, str) else (texture, None)

    def _texture(self, item: Field) -> Texture | str:
        candidates = [item, *filter(None, (extension_of(item, name) for name in IMAGE_EXTENSIONS))]
        owner = next((owner for owner in candidates if "source" in owner), None)
        if owner is None:
            self._source.warn(f"{label_of(item)} has no image in a supported format")
            return item.path
        image = self._image(owner["source"].link(self._images))
        if isinstance(image, str):
            return image
        sampler = item["sampler"].link(self._samplers) if "sampler" in item else Field({}, item.path)
        wrap = sampler.get("wrapS", REPEAT).pick(WRAPS), sampler.get("wrapT", REPEAT).pick(WRAPS)
        nearest = sampler.get("magFilter", 0).whole() == NEAREST
        return self._sampled.setdefault((image, wrap, nearest), replace(image, wrap=wrap, nearest=nearest))

    def _image(self, item: Field) -> Texture | str:
        location = (
            item["bufferView"].link(self._document.views) if "bufferView" in item else text_of(item["uri"])
        )
        if location not in self._decoded:
            name = title_of(item)
            if isinstance(location, Field):
                self._decoded[location] = (
                    self._source.embedded_texture(name, self._document.view(location)) or name
                )
            else:
                self._decoded[location] = image_at(self._source, location, name)
        return self._decoded[location]


def _color(linear: Sequence[float]) -> tuple[float, float, float, float]:
    red, green, blue, alpha = srgb_colors(np.array([linear]))[0].tolist()
    return red, green, blue, alpha


def _as_glass(material: Material, transmitted: float, mask: Texture | None) -> Material:
    """Make `material` blended, and reduce its alpha by `transmitted` times the red channel of `mask`."""
    red, green, blue, alpha = material.color
    texture = material.texture or (mask and replace(mask, pixels=np.full_like(mask.pixels, 255)))
    coverage = alpha * (np.float32(1) if texture is None else texture.pixels[..., 3] / np.float32(255))
    if material.alpha_mode != "blend":
        coverage = np.float32(coverage >= (material.alpha_cutoff if material.alpha_mode == "cutout" else 0))
    if texture is None:
        return replace(
            material, color=(red, green, blue, float(coverage) * (1 - transmitted)), alpha_mode="blend"
        )
    clear = transmitted * (resampled(mask.pixels[..., 0], texture) / np.float32(255) if mask else 1)
    pixels = texture.pixels.copy()
    pixels[..., 3] = np.rint(255 * coverage * (1 - clear))
    glass = replace(texture, pixels=pixels, file=None)
    return replace(material, color=(red, green, blue, 1.0), texture=glass, alpha_mode="blend")


def _uv_map(reference: Field) -> UvMap:
    transform = extension_of(reference, "KHR_texture_transform") or Field({}, reference.path)
    (u, v), (scale_u, scale_v) = vector_of(transform, "offset", (0, 0)), vector_of(transform, "scale", (1, 1))
    angle = number_of(transform, "rotation", 0)
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = (cos * scale_u, sin * scale_v, u), (-sin * scale_u, cos * scale_v, v)
    return UvMap(
        f"TEXCOORD_{transform.get('texCoord', reference.get('texCoord', 0).whole()).whole()}",
        None if matrix == ((1, 0, 0), (0, 1, 0)) else matrix,
    )
