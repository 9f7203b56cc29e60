"""Writing a whole scene, losslessly, as a ZIP of one JSON index and the raw arrays that it numbers."""

import io
import json
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morphpose._clip import Clip
from morphpose._materials import Material, Texture
from morphpose._parts import Attribute, Part, Skin
from morphpose._pose import CHANNELS, Pose, channels
from morphpose._scene import Scene
from morphpose._tracks import Tracks

INDEX = "model.json"


def pack(scene: Scene) -> bytes:
    """Equal scenes give equal bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        packer = _Packer(archive)
        packer.add(INDEX, json.dumps(packer.scene(scene)).encode())
    return buffer.getvalue()


class _Packer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._numbers: dict[tuple[str, bytes], int] = {}

    def add(self, name: str, content: bytes) -> None:
        self._archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

    def array(self, array: NDArray[Any], dtype: str) -> int:
        """The number of the member that holds `array`. Equal arrays, as of instances, are stored once."""
        content = np.asarray(array, dtype).tobytes()
        if (dtype, content) not in self._numbers:
            self.add(str(len(self._numbers)), content)
        return self._numbers.setdefault((dtype, content), len(self._numbers))

    def scene(self, scene: Scene) -> dict[str, Any]:
        rig = scene.rest.rig
        return {
            "up": scene.up,
            "meters_per_unit": scene.meters_per_unit,
            "warnings": scene.warnings,
            "nodes": rig.names,
            "parents": self.array(rig.parents, "<i4"),
            "morphs": rig.morph_names,
            "rest": self.pose(scene.rest),
            "materials": [self.material(material) for material in scene.materials],
            "parts": [self.part(part) for part in scene.parts],
            "clips": {name: self.clip(clip) for name, clip in scene.clips.items()},
        }

    def pose(self, pose: Pose) -> dict[str, int]:
        return {name: self.array(array, "<f8") for name, array in zip(CHANNELS, channels(pose), strict=True)}

    def texture(self, texture: Texture) -> dict[str, Any]:
        return {
            "name": texture.name,
            "width": texture.pixels.shape[1],
            "pixels": self.array(texture.pixels, "u1"),
            "wrap_u": texture.wrap[0],
            "wrap_v": texture.wrap[1],
            "nearest": bool(texture.nearest),
        }

    def material(self, material: Material) -> dict[str, Any]:
        return {
            "name": material.name,
            "color": list(map(float, material.color)),
            "texture": material.texture and self.texture(material.texture),
            "alpha_mode": material.alpha_mode,
            "alpha_cutoff": float(material.alpha_cutoff),
            "two_sided": bool(material.two_sided),
            "unlit": bool(material.unlit),
            "missing_texture": material.missing_texture,
        }

    def attribute(self, attribute: Attribute | None) -> dict[str, int] | None:
        if attribute is None:
            return None
        return {
            "values": self.array(attribute.values, "<f4"),
            "corners": self.array(attribute.corners, "<i4"),
        }

    def skin(self, skin: Skin) -> dict[str, int]:
        return {
            "nodes": self.array(skin.nodes, "<i4"),
            "offsets": self.array(skin.offsets, "<f8"),
            "starts": self.array(skin.starts, "<i4"),
            "bones": self.array(skin.bones, "<i4"),
            "weights": self.array(skin.weights, "<f4"),
        }

    def part(self, part: Part) -> dict[str, Any]:
        smoothing = part.smoothing
        return {
            "name": part.name,
            "node": int(part.node),
            "positions": self.array(part.positions, "<f4"),
            "faces": self.array(part.faces, "<i4"),
            "materials": self.array(part.materials, "<i4"),
            "normals": self.attribute(part.normals),
            "smoothing": smoothing
            and {"groups": self.array(smoothing.groups, "<u4"), "masks": smoothing.masks},
            "uvs": self.attribute(part.uvs),
            "colors": self.attribute(part.colors),
            "skin": part.skin and self.skin(part.skin),
            "shapes": [
                {
                    "morph": int(morph),
                    "vertices": self.array(shape.vertices, "<i4"),
                    "deltas": self.array(shape.deltas, "<f4"),
                }
                for morph, shape in part.shapes.items()
            ],
        }

    def clip(self, clip: Clip) -> dict[str, Any]:
        sample = clip._sample
        assert isinstance(sample, Tracks), "every reader makes its clips of tracks"
        tracks = [
            {
                "channel": track.channel,
                "index": int(track.index),
                "interpolation": track.interpolation,
                "times": self.array(track.times, "<f8"),
                "values": self.array(track.values, "<f8"),
            }
            for track in sample.tracks
        ]
        return {"start": clip.start, "end": clip.end, "base": self.pose(sample.base), "tracks": tracks}
