"""Materials and textures.

Every colour in a model is sRGB-encoded, from 0 to 1, with straight alpha; only emission is stored as linear
light. A surface's colour is the product of its material's colour, its texture and its vertex colour, taken in
linear light. See docs/developers/pixels.md.
"""

from dataclasses import field, replace
from typing import Literal

import numpy as np

from morphpose._base.arrays import U8
from morphpose._base.cache import Cache
from morphpose._base.immutable import immutable
from morphpose._geometry.passthrough import GltfPassthrough

Wrap = Literal["repeat", "clamp", "mirror"]
Shading = Literal["flat", "smooth", "cel", "unlit", "clay"]
AlphaMode = Literal["opaque", "cutout", "blend"]

MAX_TRANSMISSION = 0.8  # the most light that glass lets through, since at 1 it would be invisible


@immutable
class Texture:
    name: str
    pixels: U8  # (H, W, 4), top row first
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # along u and v
    nearest: bool = False  # magnify without smoothing
    file: U8 | None = None  # a PNG or JPEG file with exactly these pixels, which exports reuse
    cache: Cache = field(default_factory=Cache, init=False, repr=False)  # holds the CPU renderer's mipmap


@immutable
class Material:
    name: str = ""
    color: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    texture: Texture | None = None
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5  # "cutout" drops pixels whose alpha is below this
    two_sided: bool = True
    unlit: bool = False
    missing_texture: str | None = None  # the name in the file of a texture that couldn't be loaded
    emission: tuple[float, float, float] = (0.0, 0.0, 0.0)  # emitted linear light, which may exceed 1
    emission_texture: Texture | None = None  # multiplies `emission`; its alpha is ignored
    passthrough: GltfPassthrough | None = None  # the glTF material that this approximates

    @property
    def textures(self) -> list[Texture]:
        return [texture for texture in (self.texture, self.emission_texture) if texture]


def without_alpha(texture: Texture) -> Texture:
    if texture.pixels[..., 3].min() == 255:
        return texture
    pixels = texture.pixels.copy()
    pixels[..., 3] = 255
    return replace(texture, pixels=pixels, file=None)


def resampled(levels: U8, texture: Texture) -> U8:
    """Resample one channel (H, W) of another image to the size of `texture`, by nearest neighbour."""
    rows, columns = (
        (2 * np.arange(size) + 1) * source_size // (2 * size)
        for size, source_size in zip(texture.pixels.shape, levels.shape, strict=False)
    )
    result: U8 = levels[rows][:, columns]
    return result


def alpha_mode_for(opacity: float, texture: Texture | None) -> AlphaMode:
    """Guess a mode for formats that store none: "cutout" if the texture's alpha is nearly all 0 or 255."""
    if opacity < 1:
        return "blend"
    if texture is None:
        return "opaque"
    alpha = texture.pixels[..., 3]
    clear, partial = int((alpha < 8).sum()), int(((alpha >= 8) & (alpha < 248)).sum())
    if not clear and not partial:
        return "opaque"
    return "cutout" if partial <= clear / 8 else "blend"
