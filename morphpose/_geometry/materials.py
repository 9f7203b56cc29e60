"""What surfaces look like.

Every colour in a model is sRGB-encoded, from 0 to 1, with straight alpha. A surface's colour is its
material's times its texture's times its vertex colour.
"""

from dataclasses import dataclass
from typing import Literal

from morphpose._base.arrays import U8

Wrap = Literal["repeat", "clamp", "mirror"]
AlphaMode = Literal["opaque", "cutout", "blend"]


@dataclass(frozen=True, eq=False)
class Texture:
    name: str
    pixels: U8  # (H, W, 4), top row first
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # along u and v
    nearest: bool = False  # magnify without smoothing


@dataclass(frozen=True, eq=False)
class Material:
    name: str = ""
    color: tuple[float, float, float, float] = (0.8, 0.8, 0.8, 1.0)
    texture: Texture | None = None
    alpha_mode: AlphaMode = "opaque"
    alpha_cutoff: float = 0.5  # "cutout" drops what is below this
    two_sided: bool = True
    unlit: bool = False
    missing_texture: str | None = None  # as the file wrote it, if it wasn't found or couldn't be read


def alpha_mode_for(opacity: float, texture: Texture | None) -> AlphaMode:
    """The mode for formats that name none: a cut-out if the texture's alpha is nearly all 0 or 255."""
    if opacity < 1:
        return "blend"
    if texture is None:
        return "opaque"
    alpha = texture.pixels[..., 3]
    clear, partial = int((alpha < 8).sum()), int(((alpha >= 8) & (alpha < 248)).sum())
    if not clear and not partial:
        return "opaque"
    return "cutout" if partial <= clear / 8 else "blend"
