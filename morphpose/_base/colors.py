"""Parses users' colours, and converts between sRGB and linear light. A fourth channel is alpha."""

import numpy as np
from numpy.typing import ArrayLike

from morphpose._base.arrays import F64, check_shape, finite

Color = str | ArrayLike | None
Rgba = tuple[int, int, int, int]  # sRGB with straight alpha, from 0 to 255


def rgba_of(values: ArrayLike, name: str) -> F64:
    """Convert RGB or RGBA colours to RGBA from 0 to 1. Integers are read as levels from 0 to 255."""
    colors = finite(values, name, "...", "C")
    if colors.shape[-1] not in (3, 4):
        raise ValueError(f"{name} must have 3 or 4 channels, not shape {colors.shape}")
    top = 255 if np.asarray(values).dtype.kind in "iu" else 1
    if colors.size and not 0 <= colors.min() <= colors.max() <= top:
        raise ValueError(f"{name} must lie between 0 and {top}: integers run to 255, and floats to 1")
    return np.concatenate([colors / top, np.ones((*colors.shape[:-1], 4 - colors.shape[-1]))], axis=-1)


def rgba_of_color(color: Color, name: str) -> F64:
    """Convert one colour to RGBA from 0 to 1. It may also be a CSS name, a hex string or None."""
    if isinstance(color, str) or color is None:
        color = _named_color("transparent" if color is None else color, name)
    levels = rgba_of(color, name)
    check_shape(levels, name, 4)
    return levels


def immutable_color(color: Color) -> Color:
    """Check a `color` argument, and copy it to a tuple if it is an array."""
    rgba_of_color(color, "color")
    return color if isinstance(color, str | None) else tuple(np.asarray(color).tolist())


def _named_color(word: str, name: str) -> tuple[int, ...]:
    if word == "white":  # the default background; this avoids importing Pillow for it
        return 255, 255, 255
    if word.lower() in ("transparent", "none"):
        return 0, 0, 0, 0
    from PIL.ImageColor import getrgb

    try:
        return getrgb(word)
    except ValueError:
        raise ValueError(
            f"{name} must be a colour such as 'white', '#336699' or 'transparent', not {word!r}"
        ) from None


def is_dark(background: Rgba) -> bool:
    """Whether a background is dark and opaque enough that text and the floor should be light."""
    return background[3] > 127 and sum(background[:3]) < 3 * 110


def to_linear(colors: ArrayLike) -> F64:
    result = np.clip(np.asarray(colors, np.float64), 0, 1)
    levels = result[..., :3]
    levels[:] = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return result


def to_srgb(colors: ArrayLike) -> F64:
    result = np.clip(np.asarray(colors, np.float64), 0, 1)
    light = result[..., :3]
    light[:] = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return result
