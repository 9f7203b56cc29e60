"""Materials, and the textures that a file refers to or embeds."""

import base64
import binascii
import posixpath
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.colors import to_linear
from morphpose._formats.common.textures import WHITE, MappedMaterials
from morphpose._formats.fbx import shaders
from morphpose._formats.fbx.document import MISSING
from morphpose._formats.fbx.scene import FbxScene
from morphpose._geometry.materials import Material, Texture


@dataclass(frozen=True)
class MaterialUse:
    """A material as a mesh uses it."""

    index: int  # in the asset
    uv_set: str
    uv_matrix: F64 | None  # (2, 3) for UVs whose origin is at the top left; None for the identity


class FbxMaterials:
    def __init__(self, scene: FbxScene) -> None:
        self._scene, self._document, self._source = scene, scene.document, scene.document.source
        self._maker = MappedMaterials(self._source)
        self.used: list[Material] = []
        self._uses: dict[tuple[int, bool, bool], MaterialUse] = {}
        self._textures: dict[int, dict[str, int]] = {}  # by material, and then by the property's name
        for kind in ("Texture", "LayeredTexture"):
            textures, materials, _ = (column.tolist() for column in scene.connections(kind))
            for texture, material, name in zip(textures, materials, scene.property_names(kind), strict=True):
                self._textures.setdefault(material, {}).setdefault(name, texture)
        self._shader = cache(lambda item: shaders.read(scene, item, self._textures.get(item, {})))
        # Images are "Video" objects. Of those that share a file, only one embeds its content.
        videos = scene.objects("Video").tolist() if self._source.wants_textures else []
        self._contents = {
            _base_name(self._path(video)): content
            for video in videos
            if any(self._document.pieces(content := self._document.child(video, "Content")))
        }

    def use(self, item: int, *, has_uvs: bool, has_colors: bool) -> MaterialUse:
        """Add a material to `used` on first use. `item` is `MISSING` for faces with no material."""
        if (key := (item, has_uvs, has_colors)) not in self._uses:
            color_map = self._first_layer(self._shader(item).color_map)
            material = Material() if item == MISSING else self._material(item, has_uvs)
            if has_colors:  # vertex colours replace the material's colour
                material = replace(material, color=(*WHITE, material.color[3]))
            self.used.append(material)
            uv_set = self._scene.text(color_map, "UVSet")
            self._uses[key] = MaterialUse(len(self.used) - 1, uv_set, self._uv_matrix(color_map))
        return self._uses[key]

    def has_map(self, item: int) -> bool:
        return self._shader(item).color_map != MISSING

    def _material(self, item: int, has_uvs: bool) -> Material:
        shader, name = self._shader(item), self._scene.name(item)
        color_map, opacity_map, emission_map = map(self._first_layer, shader.maps)
        maps = self._image_path(color_map), self._image_path(opacity_map)
        opacity = shader.opacity if opacity_map == MISSING else 1
        material = self._maker.make(name, shader.color, opacity, *maps, has_uvs=has_uvs)
        if set(self._textures.get(item, {}).values()) - set(shader.maps):
            self._source.note_unexportable(f"the other maps of material {name!r}")
        emitted = (
            self._source.texture(self._image_path(emission_map))
            if self._image_path(emission_map) and has_uvs
            else None
        )
        strength = min(max(shader.emission_strength, 0), 1e6) if emitted or emission_map == MISSING else 0
        red, green, blue = (strength * to_linear(WHITE if emitted else shader.emission)).tolist()
        return replace(
            material,
            texture=self._wrapped(material.texture, color_map),
            emission=(red, green, blue),
            emission_texture=self._wrapped(emitted, emission_map) if strength else None,
        )

    def _first_layer(self, texture: int) -> int:
        first, *others = self._scene.connected(texture, "Texture") or [texture]
        if others:
            self._source.warn(f"only the first layer of texture {self._scene.name(texture)!r} is drawn")
        return first

    def _path(self, item: int) -> str:
        records = (self._document.child(item, name) for name in ("RelativeFilename", "FileName", "Filename"))
        return next(filter(None, map(self._document.text, records)), "")

    def _image_path(self, texture: int) -> str:
        """The path of a texture's image. If the image is embedded, register it for `Source.texture`."""
        paths = [self._path(item) for item in (texture, *self._scene.connected(texture, "Video"))]
        for path in paths:
            if _base_name(path) in self._contents and texture != MISSING:
                path = path or f"texture{texture}"
                if path not in self._source.embedded:
                    self._source.embedded[path] = self._embedded(texture, paths)
                return path
        return next(filter(None, paths), "")

    def _embedded(self, texture: int, paths: list[str]) -> Texture | None:
        document = self._document
        contents = (document.child(video, "Content") for video in self._scene.connected(texture, "Video"))
        name = next(name for name in map(_base_name, paths) if name in self._contents)
        pieces = next(filter(any, map(document.pieces, (*contents, self._contents[name]))))
        try:
            content = b"".join(pieces if document.is_binary else map(base64.b64decode, pieces))
        except binascii.Error as error:
            self._source.warn(f"texture '{name}' can't be read: {error}")
            return None
        return self._source.embedded_texture(name, content)

    def _wrapped(self, texture: Texture | None, item: int) -> Texture | None:
        u, v = (bool(self._scene.number(item, f"WrapMode{axis}", 0)) for axis in "UV")
        return (
            replace(texture, wrap=("clamp" if u else "repeat", "clamp" if v else "repeat"))
            if texture and (u or v)
            else texture
        )

    def _uv_matrix(self, texture: int) -> F64 | None:
        (u, v, _), (width, height, _) = (
            self._scene.triple(texture, "Translation", 0),
            self._scene.triple(texture, "Scaling", 1),
        )
        angle = np.radians(self._scene.triple(texture, "Rotation", 0)[2])
        if (u, v, width, height, angle) == (0, 0, 1, 1, 0):
            return None
        cos, sin, flip = np.cos(angle), np.sin(angle), np.array([(1.0, 0, 0), (0, -1, 1), (0, 0, 1)])
        uv_matrix: F64 = (
            flip[:2] @ [(width * cos, -height * sin, u), (width * sin, height * cos, v), (0, 0, 1)] @ flip
        )
        return uv_matrix


def _base_name(path: str) -> str:
    return posixpath.basename(path.replace("\\", "/"))
