"""Materials and textures in glTF, whose colours are linear."""

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64
from morphpose._export.glb.document import GlbDocument, Json
from morphpose._formats.images import png_of
from morphpose._geometry.materials import Material, Texture

WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
NEAREST, LINEAR, TRILINEAR = 9728, 9729, 9987
ALPHA_MODES = {"opaque": "OPAQUE", "cutout": "MASK", "blend": "BLEND"}
UNLIT = "KHR_materials_unlit"


def linear(rgba: ArrayLike) -> F64:
    """sRGB colours (..., 4) as linear light, with the same alpha."""
    levels = np.clip(np.asarray(rgba, np.float64), 0, 1)
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return np.concatenate([light[..., :3], levels[..., 3:]], axis=-1)


class GlbMaterials:
    """Adds each material and image to a document once, when it is first used."""

    def __init__(self, document: GlbDocument) -> None:
        self._document = document
        self._materials: dict[Material, int] = {}
        self._images: dict[int, int] = {}  # by the id of the pixels

    def index(self, material: Material) -> int:
        if material not in self._materials:
            self._materials[material] = self._document.add("materials", self._entry(material))
        return self._materials[material]

    def _entry(self, material: Material) -> Json:
        surface: Json = {"baseColorFactor": linear(material.color).tolist(), "metallicFactor": 0}
        if material.texture:
            surface["baseColorTexture"] = {"index": self._texture(material.texture)}
        entry: Json = {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "alphaMode": ALPHA_MODES[material.alpha_mode],
            "doubleSided": material.two_sided,
        }
        if material.alpha_mode == "cutout":
            entry["alphaCutoff"] = max(material.alpha_cutoff, 0)
        if material.unlit:
            entry["extensions"] = {UNLIT: {}}
            self._document.json["extensionsUsed"] = [UNLIT]
        return entry

    def _texture(self, texture: Texture) -> int:
        document = self._document
        if id(texture.pixels) not in self._images:
            image = {
                "name": texture.name,
                "mimeType": "image/png",
                "bufferView": document.view(png_of(texture.pixels)),
            }
            self._images[id(texture.pixels)] = document.add("images", image)
        sampler = {
            "magFilter": NEAREST if texture.nearest else LINEAR,
            "minFilter": TRILINEAR,
            "wrapS": WRAPS[texture.wrap[0]],
            "wrapT": WRAPS[texture.wrap[1]],
        }
        entry = {"source": self._images[id(texture.pixels)], "sampler": document.add("samplers", sampler)}
        return document.add("textures", entry)
