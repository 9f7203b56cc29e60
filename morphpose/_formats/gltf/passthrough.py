"""Collecting the glTF data that we don't use, so that a GLB export can write it back.

Anything that can't be passed through is recorded with `Source.note_unexportable`.
"""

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
from morphpose._formats.gltf.extensions import IMAGE_EXTENSIONS, can_pass_through
from morphpose._formats.gltf.properties import extension_of, text_of, title_of
from morphpose._geometry.passthrough import GltfPassthrough

Json = dict[str, Any]

# exports write these from the model
REBUILT_ATTRIBUTES = ("POSITION", "NORMAL", "COLOR_0", "JOINTS_", "WEIGHTS_")
MAX_ATTRIBUTES = 16  # the number that every GPU supports


class PassthroughReader:
    def __init__(self, document: GltfDocument, accessors: Accessors) -> None:
        self._document, self._accessors = document, accessors
        self._note_unexportable = document.source.note_unexportable
        self._textures, self._samplers, self._images = map(
            document.root.each, ("textures", "samplers", "images")
        )
        self._files: dict[tuple[Field | str, bool], U8] = {}

    def asset(self, nodes: dict[str, Field], animations: dict[str, Field]) -> GltfPassthrough:
        """The data of the whole file, and of its nodes and animations, keyed by their names in the model."""
        root = self._document.root
        scenes = root.each("scenes")
        if len(scenes) > 1:
            self._note_unexportable("the scenes other than the default")
        scene = members_of(root.get("scene", 0).link(scenes), "name") if scenes else {}
        return GltfPassthrough(
            {
                # kept whole, so that nodes' indices of cameras and lights stay valid
                "root": members_of(root, "cameras"),
                "asset": members_of(root["asset"]),
                "scene": scene,
                "nodes": {
                    name: members for name, node in nodes.items() if (members := members_of(node, "camera"))
                },
                "animations": {
                    name: members for name, item in animations.items() if (members := members_of(item))
                },
            }
        )

    def material(self, item: Field) -> GltfPassthrough:
        """All of a material's JSON and images, since what we draw is only an approximation of it."""
        images: list[U8] = []
        members = self._with_textures(members_of(item, *item.of(dict)), item.path, images)
        return GltfPassthrough(members, tuple(images))

    def attributes(self, attributes: Field, count: int) -> dict[str, F32]:
        """The vertex attributes to pass through: tangents, all UV sets, extra colours and custom ones."""
        found: dict[str, F32] = {}
        for name in attributes.of(dict):
            if name.startswith(REBUILT_ATTRIBUTES):
                continue
            try:
                accessor = self._accessors.of(attributes, name)
                if len(found) == MAX_ATTRIBUTES or "bufferView" not in accessor:
                    accessor.fail("it is not passed through")
                found[name] = self._accessors.floats(accessor, "SCALAR", "VEC2", "VEC3", "VEC4", count=count)
            except InputError:
                self._note_unexportable(f"the attribute {name!r}")
        return found

    def _with_textures(self, owner: Json, path: str, images: list[U8]) -> Json:
        """Copy `owner`, replacing each texture index by the texture. Image files are appended to `images`."""
        result = {}
        for name, member in owner.items():
            if name == "extras" or not isinstance(member, dict):
                result[name] = member
            elif not name.endswith("Texture"):
                result[name] = self._with_textures(member, path, images)
            else:
                try:
                    texture = Field(member, "")["index"].link(self._textures)
                    result[name] = member | {"index": self._texture(texture, images)}
                except (InputError, OSError):
                    self._note_unexportable(f"the {name} of {path}, which can't be read")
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

    def _image(self, owner: Field, images: list[U8], *, plain: bool) -> Json:
        """Describe the image at `owner`'s source. If `plain`, convert it to PNG unless it is PNG or JPEG."""
        item = owner["source"].link(self._images)
        location = (
            item["bufferView"].link(self._document.views) if "bufferView" in item else text_of(item["uri"])
        )
        if (location, plain) not in self._files:
            content = self._content(location)
            kind = media_type(content)
            if kind is None or (plain and kind not in CORE_GLTF_TYPES):
                content = png_of(decode_image(content))
            self._files[location, plain] = np.frombuffer(content, np.uint8)
        images.append(self._files[location, plain])
        name = item["name"].value or (
            location if isinstance(location, str) and embedded(location) is None else None
        )
        return members_of(item) | {"name": name or title_of(item), "file": len(images) - 1}

    def _content(self, location: Field | str) -> bytes:
        if isinstance(location, Field):
            return bytes(self._document.view(location))
        content = embedded(location)
        return self._document.source.image_file(unquote(location)) if content is None else content


def members_of(item: Field, *names: str) -> Json:
    """An item's members with these `names`, its extras, and its extensions that can be passed through."""
    given, members = item.of(dict), {}
    for name in (*names, "extras"):
        if (value := given.get(name)) is not None:
            members[name] = value
    members.pop("extensions", None)
    if type(extensions := given.get("extensions")) is dict and (
        kept := {name: value for name, value in extensions.items() if can_pass_through(name)}
    ):
        members["extensions"] = kept
    return members
