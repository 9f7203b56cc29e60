"""The 2D shapes that front ends draw over the scene, and the palette. Lengths are in the editor's pixels."""

import itertools
from typing import NamedTuple

import numpy as np

from morphpose._base.arrays import F64, U8
from morphpose._editor.events import Pixel

# "#rrggbb" or "#rrggbbaa"
BACKGROUND = "#eef0f4"
PAPER = "#ffffff"
VEIL = "#ffffffd9"
HOVER = "#e3ebfb"
EDGE = "#c9ced8"
INK = "#1f2633"
FAINT = "#6b7485"
DISABLED = "#aab1be"
BLUE = "#2563eb"
RED = "#d92d3a"
ORANGE = "#e8710a"
GREEN = "#1a9850"

TEXT_SIZE = 13

_serials = itertools.count()


class Box(NamedTuple):
    """A rectangle with round corners: filled, or with an outline `stroke` wide inside its edge."""

    x: float
    y: float
    width: float
    height: float
    color: str = PAPER
    radius: float = 0.0
    stroke: float = 0.0

    def holds(self, pixel: Pixel, margin: float = 0) -> bool:
        x, y = pixel[0] - self.x, pixel[1] - self.y
        return -margin <= x <= self.width + margin and -margin <= y <= self.height + margin


class Line(NamedTuple):
    """A polyline with round caps."""

    points: F64  # (N, 2)
    color: str
    width: float


class Text(NamedTuple):
    """One line of text. `x` is its left end, `y` its vertical centre, and `width` its measured width."""

    x: float
    y: float
    text: str
    color: str
    width: float
    size: int = TEXT_SIZE


class Picture(NamedTuple):
    """An image, stretched over a box. `serial` is unique to its pixels, so front ends cache it by that."""

    x: float
    y: float
    width: float
    height: float
    serial: int
    pixels: U8  # RGBA

    @staticmethod
    def of(pixels: U8) -> "Picture":
        return Picture(0, 0, pixels.shape[1], pixels.shape[0], next(_serials), pixels)


Shape = Box | Line | Text | Picture


def card(box: Box, color: str = PAPER, edge: str = EDGE) -> list[Shape]:
    return [Box(*box[:4], color, 6), Box(*box[:4], edge, 6, 1)]


def disc(centre: Pixel, radius: float, color: str, stroke: float = 0.0) -> Box:
    return Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius, color, radius, stroke)


def cross(centre: Pixel) -> list[Shape]:
    """The crosshair that marks a pivot."""
    arms = [np.add(centre, ends) for ends in ([(-11, 0), (11, 0)], [(0, -11), (0, 11)])]
    drawn: list[Shape] = []
    for color, width in ((PAPER, 3.5), (INK, 1.5)):
        drawn += [*(Line(arm, color, width) for arm in arms), disc(centre, 6 + width / 2, color, width)]
    return drawn


def cursor_discs(pixel: Pixel, color: str) -> list[Shape]:
    """A cursor that the pointer isn't holding."""
    return [disc(pixel, 8.5, PAPER), disc(pixel, 6.5, color)]
