"""Applies an actor's colour, colour map and opacity to its model."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morphpose._base.arrays import F64
from morphpose._base.colors import rgba_of_color
from morphpose._geometry.asset import Asset
from morphpose._geometry.materials import Material, Texture, without_alpha
from morphpose._geometry.parts import Part
from morphpose._rendering.color_maps import color_table
from morphpose._rendering.coloring import color_mapped
from morphpose._rendering.draw_list import Appearance, Rgb
from morphpose._stage.actor import Actor

LUMA = np.array([0.30, 0.59, 0.11])
DARKEST = 0.55  # the brightness of the tint where the model was black


def tinted_asset_and_appearance(actor: Actor, figure: int) -> tuple[Asset, Appearance]:
    asset, appearance = actor.model._drawn_model._asset, Appearance(figure, float(actor.opacity))
    if actor.color is not None:
        red, green, blue, alpha = rgba_of_color(actor.color, "color").tolist()
        appearance = Appearance(figure, actor.opacity * alpha, clay=(red, green, blue))
    if actor.values is not None:
        return color_mapped(asset, color_table(actor.cmap).tobytes()), replace(appearance, color_mapped=True)
    return asset if actor.color is None else _tinted(asset, appearance.clay), appearance


def faded(asset: Asset, opacity: float) -> Asset:
    """The asset with `opacity` in its materials' alpha, for formats that have no per-figure opacity."""
    if opacity == 1:
        return asset

    def fade(material: Material) -> Material:
        opaque = material.alpha_mode == "opaque"
        texture = without_alpha(material.texture) if opaque and material.texture else material.texture
        color = *material.color[:3], opacity * (1 if opaque else material.color[3])
        return replace(material, color=color, texture=texture, alpha_mode="blend", passthrough=None)

    return replace(asset, materials=tuple(map(fade, asset.materials)))


def _tinted(asset: Asset, tint: Rgb) -> Asset:
    """The asset in shades of `tint`.

    Its colours are first made light greys. Just multiplying by the tint would leave a dark model dark, and
    turn one of the opposite hue black.
    """
    grey_texture = cache(_grey_texture)
    colors = np.array([material.color for material in asset.materials]).reshape(-1, 4)
    used = np.unique(np.concatenate([np.empty(0, np.int32), *(part.materials for part in asset.shown_parts)]))
    materials = (
        replace(
            material,
            color=(level * tint[0], level * tint[1], level * tint[2], material.color[3]),
            texture=material.texture and grey_texture(material.texture),
            emission=(0.0, 0.0, 0.0),
            emission_texture=None,
            passthrough=None,
        )
        for material, level in zip(asset.materials, _levels(colors, colors[used]).tolist(), strict=True)
    )
    return replace(asset, parts=tuple(map(_grey_part, asset.parts)), materials=tuple(materials))


def _levels(colors: NDArray[Any], among: NDArray[Any]) -> F64:
    """The grey level of each of `colors` (..., 4): `DARKEST` for black, and 1 for the lightest of `among`."""
    lightest = float((among[..., :3] @ LUMA).max(initial=0))
    fractions = np.minimum(colors[..., :3] @ LUMA / lightest, 1) if lightest else np.ones(colors.shape[:-1])
    levels: F64 = DARKEST + (1 - DARKEST) * fractions
    return levels


def _grey_texture(texture: Texture) -> Texture:
    grey = np.asarray(Image.fromarray(texture.pixels).convert("L"))
    ramp = np.repeat(np.arange(256)[:, None], 4, axis=1)
    pixels = texture.pixels.copy()
    pixels[..., :3] = np.rint(255 * _levels(ramp, ramp[grey.max()])).astype(np.uint8)[grey, None]
    return replace(texture, pixels=pixels, file=None)


def _grey_part(part: Part) -> Part:
    if part.colors is None:
        return part
    values = part.colors.values.copy()
    values[:, :3] = _levels(values, values)[:, None]
    return replace(part, colors=replace(part.colors, values=values))
