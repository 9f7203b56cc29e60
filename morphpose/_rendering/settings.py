"""How a picture is drawn, whichever backend draws it."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._base.arrays import check_shape
from morphpose._base.errors import check_limit
from morphpose._base.names import check_choice
from morphpose._geometry.user_arrays import rgba_of

Shading = Literal["flat", "smooth", "cel", "unlit"]
SHADINGS = _core.SHADINGS
Color = str | ArrayLike | None
Rgba = tuple[int, int, int, int]

DEFAULT_SIZE = (1280, 720)
WHITE = (255, 255, 255, 255)
CLEAR = (0, 0, 0, 0)


@dataclass(frozen=True)
class Settings:
    """Valid settings. `Settings.of` makes them from what a user passes."""

    width: int
    height: int
    shading: Shading
    antialias: bool
    background: Rgba  # sRGB with straight alpha, from 0 to 255

    @staticmethod
    def of(
        size: Sequence[int] = DEFAULT_SIZE,
        shading: Shading = "smooth",
        antialias: bool = True,
        background: Color = "white",
    ) -> Settings:
        check_choice(shading, "shading", SHADINGS)
        if antialias not in (True, False):
            raise ValueError(f"antialias must be True or False, not {antialias!r}")
        return Settings(*checked_size(size), shading, bool(antialias), checked_color(background))

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of one frame."""
        return self.height, self.width, 4

    @property
    def outline_width(self) -> int:
        """Of cel shading's outlines, in pixels."""
        return max(1, (min(self.width, self.height) + 180) // 360)


def checked_size(size: Sequence[int]) -> tuple[int, int]:
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError) as error:
        raise type(error)(f"size must be two integers, (width, height), not {size!r}") from None
    if min(width, height) < 1:
        raise ValueError(f"size must be at least 1 by 1, not {width} by {height}")
    check_limit(max(width, height), _core.MAX_FRAME_SIDE, "pixels a side for a frame")
    return width, height


def checked_color(color: Color) -> Rgba:
    """From a CSS name or hex string, RGB or RGBA numbers, or None or "transparent"."""
    if color is None:
        return CLEAR
    if isinstance(color, str):
        return _named_color(color)
    levels = rgba_of(color, "background")
    check_shape(levels, "background", 4)
    red, green, blue, alpha = np.rint(255 * levels).astype(int).tolist()
    return red, green, blue, alpha


def _named_color(name: str) -> Rgba:
    if name == "white":  # the default, which shouldn't cost an import
        return WHITE
    if name.lower() in ("transparent", "none"):
        return CLEAR
    from PIL.ImageColor import getrgb

    try:
        levels = getrgb(name)
    except ValueError:
        raise ValueError(
            f"background must be a colour such as 'white', '#336699' or 'transparent', not {name!r}"
        ) from None
    return checked_color(levels)
