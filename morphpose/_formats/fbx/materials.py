"""Materials, and the textures that a file refers to or embeds."""

import base64
import binascii
import posixpath
from dataclasses import dataclass, replace

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.colors import to_linear, to_srgb
from morphpose._formats.common.textures import WHITE, MappedMaterials
from morphpose._formats.fbx.document import MISSING, ROOT, key_of
from morphpose._formats.fbx.scene import FbxScene
from morphpose._geometry.materials import Material, Texture

# The properties that a texture may be connected to, in order of preference: the standard ones, and those
# of the physical materials of Maya and 3ds Max.
COLOR_SLOTS = (
    *("DiffuseColor", "Diffuse", "Maya|baseColor", "Maya|TEX_color_map"),
    *("3dsMax|Parameters|base_color_map", "3dsMax|main|base_color_map"),
)
OPACITY_SLOTS = ("TransparentColor", "TransparencyFactor", "Maya|opacity", "3dsMax|Parameters|cutout_map")
EMISSION_SLOTS = ("EmissiveColor", "Maya|emissionColor")
DRAWN = {key_of(slot) for slot in (*COLOR_SLOTS, *OPACITY_SLOTS, *EMISSION_SLOTS)}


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
        creator = self._document.child(self._document.child(ROOT, "FBXHeaderExtension"), "Creator")
        self._is_linear = self._document.raw(creator).startswith(b"Blender")  # Blender's colours are linear
        self.used: list[Material] = []
        self._uses: dict[tuple[int, bool, bool], MaterialUse] = {}
        self._textures: dict[int, dict[int, int]] = {}  # by material, and then by the property's key
        for kind in ("Texture", "LayeredTexture"):
            for texture, material, slot in zip(
                *(column.tolist() for column in scene.connections(kind)), strict=True
            ):
                self._textures.setdefault(material, {}).setdefault(slot, texture)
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
            color_map = self._map(item, COLOR_SLOTS)
            material = Material() if item == MISSING else self._material(item, has_uvs)
            if has_colors:  # vertex colours replace the material's colour
                material = replace(material, color=(*WHITE, material.color[3]))
            self.used.append(material)
            uv_set = self._scene.text(color_map, "UVSet")
            self._uses[key] = MaterialUse(len(self.used) - 1, uv_set, self._uv_matrix(color_map))
        return self._uses[key]

    def has_map(self, item: int) -> bool:
        return self._map(item, COLOR_SLOTS) != MISSING

    def _material(self, item: int, has_uvs: bool) -> Material:
        scene, name = self._scene, self._scene.name(item)
        color_map, opacity_map, emission_map = (
            self._map(item, slots) for slots in (COLOR_SLOTS, OPACITY_SLOTS, EMISSION_SLOTS)
        )
        # Programs disagree on what TransparentColor and TransparencyFactor mean, so most also write Opacity,
        # which takes precedence.
        transparency = (
            scene.number(item, "TransparencyFactor", 0) * sum(scene.triple(item, "TransparentColor", 0)) / 3
        )
        opacity = scene.number(item, "Opacity", 1 - transparency) if opacity_map == MISSING else 1
        maps = self._image_path(color_map), self._image_path(opacity_map)
        material = self._maker.make(
            name, self._color(item, "DiffuseColor", 0.8), opacity, *maps, has_uvs=has_uvs
        )
        if self._textures.get(item, {}).keys() - DRAWN:
            self._source.note_unexportable(f"the other maps of material {name!r}")
        emitted = (
            self._source.texture(self._image_path(emission_map))
            if self._image_path(emission_map) and has_uvs
            else None
        )
        color = WHITE if emitted else self._color(item, "EmissiveColor", 0)
        strength = (
            min(max(scene.number(item, "EmissiveFactor", 1), 0), 1e6)
            if emitted or emission_map == MISSING
            else 0
        )
        red, green, blue = (strength * to_linear(color)).tolist()
        return replace(
            material,
            texture=self._wrapped(material.texture, color_map),
            emission=(red, green, blue),
            emission_texture=self._wrapped(emitted, emission_map) if strength else None,
        )

    def _color(self, item: int, name: str, default: float) -> list[float]:
        color = self._scene.triple(item, name, default)
        return to_srgb(color).tolist() if self._is_linear else color

    def _map(self, item: int, slots: tuple[str, ...]) -> int:
        by_slot = self._textures.get(item, {})
        texture = next((by_slot[key] for slot in slots if (key := key_of(slot)) in by_slot), MISSING)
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
