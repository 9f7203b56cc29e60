"""Collecting what we don't draw, so that an export can carry it through. What can't be is noted as lost."""

from typing import Any
from urllib.parse import unquote

import numpy as np

from morphpose._base.arrays import F32, U8
from morphpose._base.errors import InputError
from morphpose._base.images import decode_image
from morphpose._core import Field
from morphpose._formats.common.images import CORE_GLTF_TYPES, media_type, png_of
from morphpose._formats.common.uris import embedded
from morphpose._formats.gltf.accessors import Accessors
from morphpose._formats.gltf.document import GltfDocument
from morphpose._formats.gltf.extensions import IMAGE_EXTENSIONS, is_carried
from morphpose._formats.gltf.properties import extension_of, text_of, title_of
from morphpose._geometry.passthrough import GltfPassthrough

Json = dict[str, Any]

REBUILT_ATTRIBUTES = ("POSITION", "NORMAL", "COLOR_0", "JOINTS_", "WEIGHTS_")  # from the model itself
MOST_ATTRIBUTES = 16  # as many as a GPU is sure to take


class Carrier:
    def __init__(self, document: GltfDocument, accessors: Accessors) -> None:
        self._document, self._accessors = document, accessors
        self._lose = document.source.note_unexportable
        self._textures, self._samplers, self._images = map(
            document.root.each, ("textures", "samplers", "images")
        )
        self._files: dict[tuple[Field | str, bool], U8] = {}

    def asset(self, nodes: dict[str, Field], animations: dict[str, Field]) -> GltfPassthrough:
        """What belongs to the whole file, and to its nodes and animations by their names in the model."""
        root = self._document.root
        scenes = root.each("scenes")
        if len(scenes) > 1:
            self._lose("the scenes other than the default")
        scene = members_of(root.get("scene", 0).link(scenes), "name") if scenes else {}
        return GltfPassthrough.of(
            {
                "root": members_of(root, "cameras"),  # nodes refer to cameras and lights by their order
                "asset": members_of(root["asset"]),
                "scene": scene,
                "nodes": {name: own for name, node in nodes.items() if (own := members_of(node, "camera"))},
                "animations": {name: own for name, item in animations.items() if (own := members_of(item))},
            }
        )

    def material(self, item: Field) -> GltfPassthrough:
        """The whole material, since we draw only an approximation of it."""
        images: list[U8] = []
        return GltfPassthrough.of(
            self._with_textures(members_of(item, *item.of(dict)), item.path, images), images
        )

    def attributes(self, attributes: Field, count: int) -> dict[str, F32]:
        """Tangents, every set of UVs, further colours, and a program's own attributes."""
        found: dict[str, F32] = {}
        names = [name for name in attributes.of(dict) if not name.startswith(REBUILT_ATTRIBUTES)]
        for name in names:
            try:
                accessor = self._accessors.of(attributes, name)
                if len(found) == MOST_ATTRIBUTES or "bufferView" not in accessor:
                    accessor.fail("it is not carried")
                found[name] = self._accessors.floats(accessor, "SCALAR", "VEC2", "VEC3", "VEC4", count=count)
            except InputError:
                self._lose(f"the attribute {name!r}")
        return found

    def _with_textures(self, owner: Json, place: str, images: list[U8]) -> Json:
        """`owner`, with the texture itself in each reference to one. The image files go into `images`."""
        result = {}
        for name, member in owner.items():
            if name == "extras" or not isinstance(member, dict):
                result[name] = member
            elif not name.endswith("Texture"):
                result[name] = self._with_textures(member, place, images)
            else:
                try:
                    texture = Field(member, "")["index"].link(self._textures)
                    result[name] = member | {"index": self._texture(texture, images)}
                except (InputError, OSError):
                    self._lose(f"the {name} of {place}, which can't be read")
        return result

    def _texture(self, item: Field, images: list[U8]) -> Json:
        texture = members_of(item, "name")
        if "sampler" in item:
            texture["sampler"] = item["sampler"].link(self._samplers).of(dict)
        if "source" in item:
            texture["source"] = self._image(item, images, plain=True)
        for name in IMAGE_EXTENSIONS:
            if extension := extension_of(item, name):
                texture["extensions"][name] = {"source": self._image(extension, images, plain=False)}
        return texture

    def _image(self, holder: Field, images: list[U8], *, plain: bool) -> Json:
        """A `plain` image must be a PNG or a JPEG. Any other kind is converted."""
        item = holder["source"].link(self._images)
        place = (
            item["bufferView"].link(self._document.views) if "bufferView" in item else text_of(item["uri"])
        )
        if (place, plain) not in self._files:
            content = self._content(place)
            kind = media_type(content)
            if kind is None or (plain and kind not in CORE_GLTF_TYPES):
                content = png_of(decode_image(content))
            self._files[place, plain] = np.frombuffer(content, np.uint8)
        images.append(self._files[place, plain])
        name = item["name"].value or (place if isinstance(place, str) and embedded(place) is None else None)
        return members_of(item) | {"name": name or title_of(item), "file": len(images) - 1}

    def _content(self, place: Field | str) -> bytes:
        if isinstance(place, Field):
            return bytes(self._document.view(place))
        content = embedded(place)
        return self._document.source.image_file(unquote(place)) if content is None else content


def members_of(item: Field, *names: str) -> Json:
    """The members with these `names`, the extras, and those extensions that can be carried."""
    given, members = item.of(dict), {}
    for name in (*names, "extras", "extensions"):
        if given.get(name) is not None:
            members[name] = given[name]
    extensions = members.pop("extensions", None)
    if isinstance(extensions, dict) and (
        kept := {name: own for name, own in extensions.items() if is_carried(name)}
    ):
        members["extensions"] = kept
    return members
