"""Materials and textures in glTF, whose colours are linear."""

from collections.abc import Sequence

from morphpose._base.arrays import U8
from morphpose._base.colors import to_linear
from morphpose._export.glb.document import GlbDocument, Json
from morphpose._formats.common.images import file_of, media_type
from morphpose._geometry.materials import Material, Texture

WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
NEAREST, LINEAR, TRILINEAR = 9728, 9729, 9987
ALPHA_MODES = {"opaque": "OPAQUE", "cutout": "MASK", "blend": "BLEND"}


class GlbMaterials:
    """Adds each material and image to a document once, when it is first used."""

    def __init__(self, document: GlbDocument) -> None:
        self._document = document
        self._materials: dict[Material, int] = {}
        self._files: dict[int, bytes] = {}  # by the id of the pixels
        self._images: dict[bytes, int] = {}

    def index(self, material: Material) -> int:
        if material not in self._materials:
            passthrough = material.passthrough
            entry = (
                self._with_texture_indices(passthrough.members(), passthrough.images)
                if passthrough
                else self._entry(material)
            )
            self._materials[material] = self._document.add("materials", entry)
        return self._materials[material]

    def _entry(self, material: Material) -> Json:
        surface: Json = {"baseColorFactor": to_linear(material.color).tolist(), "metallicFactor": 0}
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
            entry["extensions"] = {"KHR_materials_unlit": {}}
        if any(material.emission):
            entry["emissiveFactor"] = [min(light, 1) for light in material.emission]
        if material.emission_texture:
            entry["emissiveTexture"] = {"index": self._texture(material.emission_texture)}
        return entry

    def _texture(self, texture: Texture) -> int:
        if id(texture.pixels) not in self._files:
            self._files[id(texture.pixels)] = file_of(texture)
        sampler = {
            "magFilter": NEAREST if texture.nearest else LINEAR,
            "minFilter": TRILINEAR,
            "wrapS": WRAPS[texture.wrap[0]],
            "wrapT": WRAPS[texture.wrap[1]],
        }
        source = self._image({"name": texture.name}, self._files[id(texture.pixels)])
        return self._document.add(
            "textures", {"source": source, "sampler": self._document.add("samplers", sampler)}
        )

    def _image(self, members: Json, content: bytes) -> int:
        if content not in self._images:
            entry = members | {"mimeType": media_type(content), "bufferView": self._document.view(content)}
            self._images[content] = self._document.add("images", entry)
        return self._images[content]

    def _with_texture_indices(self, owner: Json, images: Sequence[U8]) -> Json:
        """Add the textures of a passed-through material to the document, and put their indices in it."""
        for name, member in owner.items():
            if name != "extras" and isinstance(member, dict):
                if name.endswith("Texture"):
                    member["index"] = self._passthrough_texture(member["index"], images)
                else:
                    self._with_texture_indices(member, images)
        return owner

    def _passthrough_texture(self, texture: Json, images: Sequence[U8]) -> int:
        document, extensions = self._document, texture.get("extensions", {})
        for owner in (texture, *extensions.values()):
            if isinstance(owner, dict) and "source" in owner:
                content = images[owner["source"].pop("file")].tobytes()
                owner["source"] = self._image(owner["source"], content)
        if "sampler" in texture:
            texture["sampler"] = document.add_once("samplers", texture["sampler"])
        if "source" not in texture:  # there is no PNG or JPEG fallback
            document.required_extensions.update(extensions)
        return document.add_once("textures", texture)
