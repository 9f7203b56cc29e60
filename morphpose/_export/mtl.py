"""Materials as a Wavefront library, and the image files that go with it."""

from dataclasses import replace

import numpy as np

from morphpose._base.arrays import F64
from morphpose._base.colors import to_linear, to_srgb
from morphpose._formats.common.images import file_of, media_type
from morphpose._geometry.materials import Material, Texture

LEVELS = np.arange(256)[:, None] / 255


class MtlLibrary:
    def __init__(self, stem: str) -> None:
        self.images: dict[str, bytes] = {}  # by file name
        self._stem = stem
        self._names: dict[tuple[int, bytes], str] = {}  # by the pixels' id and the lookup table

    def definition(self, name: str, material: Material) -> str:
        """A `newmtl` block. Programs disagree on how a colour tints a map, so it is baked into the map."""
        texture, emitted = material.texture, material.emission_texture
        lines = [
            f"newmtl {name}",
            "Kd {:.6g} {:.6g} {:.6g}".format(*((1, 1, 1) if texture else material.color[:3])),
            f"d {_opacity(material):.6g}",
            f"illum {0 if material.unlit else 1}",
        ]
        if any(material.emission):
            lines.append(
                "Ke {:.6g} {:.6g} {:.6g}".format(*((1, 1, 1) if emitted else to_srgb(material.emission)))
            )
        if texture:
            lines.append(f"map_Kd {self._map(texture, _diffuse_levels(material))}")
        if emitted:
            colors = to_srgb(to_linear(LEVELS) * material.emission)
            lines.append(f"map_Ke {self._map(emitted, np.hstack([colors, np.ones_like(LEVELS)]))}")
        return "\n".join(lines) + "\n"

    def _map(self, texture: Texture, levels: F64) -> str:
        """Add a map's image, and return its options and file name. `levels` (256, 4) is a lookup table."""
        table = np.rint(255 * levels).astype(np.uint8)
        key = id(texture.pixels), table.tobytes()
        if key not in self._names:
            pixels = np.dstack([table[texture.pixels[..., channel], channel] for channel in range(4)])
            unchanged = np.array_equal(pixels, texture.pixels)
            content = file_of(texture if unchanged else replace(texture, pixels=pixels, file=None))
            suffix = ".jpg" if media_type(content) == "image/jpeg" else ".png"
            self._names[key] = f"{self._stem}_texture{len(self.images) or ''}{suffix}"
            self.images[self._names[key]] = content
        return ("-clamp on " if texture.wrap == ("clamp", "clamp") else "") + self._names[key]


def _opacity(material: Material) -> float:
    if material.alpha_mode == "cutout" and not material.texture:
        return float(material.color[3] >= material.alpha_cutoff)
    return material.color[3] if material.alpha_mode == "blend" else 1


def _diffuse_levels(material: Material) -> F64:
    """The lookup table that bakes a material's colour and alpha mode into its map, since MTL has no modes."""
    tint = material.color[:3]
    colors = to_srgb(to_linear(LEVELS) * to_linear(tint))
    if material.alpha_mode == "blend":
        return np.hstack([colors, LEVELS])
    cutoff = material.alpha_cutoff if material.alpha_mode == "cutout" else 0
    return np.hstack([colors, LEVELS * material.color[3] >= cutoff])
