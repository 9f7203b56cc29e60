"""Bringing the JSON of early versions of UniGLTF, which wrote many VRM avatars, into line with glTF."""

from typing import Any

from morphpose._core import Field
from morphpose._formats.gltf.properties import extension_of

INDEXED = ("accessors", "images", "materials", "meshes", "nodes", "skins", "textures")


def repair(root: Field) -> None:
    """Remove each index that is −1 for "none", and list the targets' names where other programs do."""
    if not (extension_of(root, "VRM") or "UniGLTF" in str(root["asset"]["generator"].value)):
        return
    for item in (item for name in INDEXED for item in root.each(name)):
        _drop_absent(item.value)
    for primitive in (primitive for mesh in root.each("meshes") for primitive in mesh.each("primitives")):
        extras = [target.of(dict).pop("extra", None) for target in primitive.each("targets")]
        if any(extras):
            names = [extra.get("name") if isinstance(extra, dict) else None for extra in extras]
            primitive.of(dict).setdefault("extras", {"targetNames": names})


def _drop_absent(value: Any) -> None:
    """A reference to a texture is dropped whole, with its other members."""
    if isinstance(value, dict):
        for key, member in list(value.items()):
            index = member.get("index") if isinstance(member, dict) else member
            if type(index) is int and index == -1 and key not in ("scale", "strength"):
                del value[key]
            elif key != "extras":
                _drop_absent(member)
    elif isinstance(value, list):
        for member in value:
            _drop_absent(member)
