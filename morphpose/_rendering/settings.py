"""How a picture is drawn, whichever backend draws it."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from morphpose import _core
from morphpose._base.arguments import check_choice, check_flag
from morphpose._base.colors import Color, Rgba, rgba_of_color
from morphpose._base.errors import check_limit

Shading = Literal["flat", "smooth", "cel", "unlit", "clay"]
SHADINGS = _core.SHADINGS

DEFAULT_SIZE = (1280, 720)


@dataclass(frozen=True)
class Settings:
    """Valid settings. `Settings.of` makes them from what a user passes."""

    width: int
    height: int
    shading: Shading
    antialias: bool
    background: Rgba

    @staticmethod
    def of(
        size: Sequence[int] = DEFAULT_SIZE,
        shading: Shading = "smooth",
        antialias: bool = True,
        background: Color = "white",
    ) -> Settings:
        check_choice(shading, "shading", SHADINGS)
        check_flag(antialias, "antialias")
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
    red, green, blue, alpha = np.rint(255 * rgba_of_color(color, "background")).astype(int).tolist()
    return red, green, blue, alpha
