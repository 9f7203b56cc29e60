"""Materials as ASE and MTL describe them: a colour, a diffuse map, an opacity map and a UV transform."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from morphpose._base.arrays import F64, I32
from morphpose._formats.common.primitives import finite_or_zero, transformed_uvs
from morphpose._formats.common.source import Source
from morphpose._geometry.materials import AlphaMode, Material, Texture, alpha_mode_for, resampled
from morphpose._geometry.parts import Attribute

WHITE = (1.0, 1.0, 1.0)

# Converts UVs whose origin is at the bottom left to UVs whose origin is at the top left.
FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1]])

# When a material has a map, a colour darker than this is a placeholder that its author never saw.
DARK = 0.2
CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}  # by the letters of MTL's -imfchan option


class MappedMaterials:
    """Makes a file's materials. An image is processed once, however many materials share it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._masked = cache(_masked)
        self._alpha_mode = cache(_alpha_mode)

    def make(
        self,
        name: str,
        color: Sequence[float],
        opacity: float = 1.0,
        diffuse_map: str = "",
        opacity_map: str = "",
        *,
        has_uvs: bool,
        tints: bool = False,
        beside: Path | None = None,
        opacity_channel: str = "",
    ) -> Material:
        """Make a material.

        A diffuse map replaces `color`. With `tints`, the map is tinted by the hue of `color` instead.
        `beside` is the first folder to search for the maps.
        """
        texture, mask = (
            self._source.texture(written, beside) if written else None
            for written in (diffuse_map, opacity_map)
        )
        missing = diffuse_map if diffuse_map and not texture else opacity_map if not mask else ""
        if not has_uvs:  # the maps can't be drawn, but a missing one is still reported
            texture = mask = None
        red, green, blue, alpha = (min(max(channel, 0.0), 1.0) for channel in (*color, opacity))
        brightest = max(red, green, blue)
        if texture and tints and brightest >= DARK:
            red, green, blue = red / brightest, green / brightest, blue / brightest
        elif texture:
            red, green, blue = WHITE
        elif diffuse_map and brightest < DARK:
            red, green, blue, _ = Material().color
        texture = self._masked(texture, mask, opacity_channel) if mask else texture
        mode = "blend" if alpha < 1 else self._alpha_mode(texture)
        return Material(name, (red, green, blue, alpha), texture, mode, missing_texture=missing or None)


def uvs_by_material(uvs: Attribute, matrices: Mapping[int, F64], materials: I32) -> Attribute:
    """Transform each face's UVs by its material's matrix (2, 3). `materials` has each face's material."""
    first, *others = matrices.values()
    if all(np.array_equal(first, other) for other in others):
        return Attribute(transformed_uvs(uvs.values, first), uvs.corners)
    used = sorted(matrices)
    face_matrices = np.array([matrices[material] for material in used])[np.searchsorted(used, materials)]
    with np.errstate(over="ignore", invalid="ignore"):
        transformed = (
            uvs.values[uvs.corners] @ face_matrices[..., :2].swapaxes(1, 2) + face_matrices[:, None, :, 2]
        )
        values = finite_or_zero(transformed.reshape(-1, 2))
    return Attribute(values, np.arange(uvs.corners.size, dtype=np.int32).reshape(-1, 3))


def _alpha_mode(texture: Texture | None) -> AlphaMode:
    """A texture's alpha mode. An alpha of 0 everywhere means that the channel is unused, so it is opaque."""
    return alpha_mode_for(1.0, texture) if texture and texture.pixels[..., 3].any() else "opaque"


def _masked(texture: Texture | None, mask: Texture, channel: str) -> Texture:
    """`texture`, or plain white, with its alpha taken from `mask`.

    `channel` is one of `CHANNELS`, or "l" for brightness. By default it is the mask's alpha, or the
    brightness of a mask that is opaque.
    """
    if channel in CHANNELS:
        alpha = mask.pixels[..., CHANNELS[channel]]
    elif channel != "l" and mask.pixels[..., 3].min() < 255:
        alpha = mask.pixels[..., 3]
    elif channel != "l" and mask is texture:  # naming the diffuse map again means "use its alpha"
        return mask
    else:
        alpha = (mask.pixels[..., :3].sum(axis=-1, dtype=np.uint16) // 3).astype(np.uint8)
    pixels = np.full_like(mask.pixels, 255) if texture is None else texture.pixels.copy()
    pixels[..., 3] = resampled(alpha, texture or mask)
    return Texture((texture or mask).name, pixels)
