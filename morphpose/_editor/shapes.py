"""The three shapes that the interface is made of, and its colours. Lengths are those of a `Pixel`."""

from typing import NamedTuple

from morphpose._base.arrays import F64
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

TEXT_SIZE = 13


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
    """Straight segments, with round ends."""

    points: F64  # (N, 2)
    color: str
    width: float


class Text(NamedTuple):
    """One line, which starts at `x` and has its middle at `y`. It has room to be `width` wide."""

    x: float
    y: float
    text: str
    color: str
    width: float
    size: int = TEXT_SIZE


Shape = Box | Line | Text


def disc(centre: Pixel, radius: float, color: str, stroke: float = 0.0) -> Box:
    return Box(centre[0] - radius, centre[1] - radius, 2 * radius, 2 * radius, color, radius, stroke)


def card(box: Box, color: str = PAPER) -> list[Shape]:
    """The outlined ground of a button or a panel."""
    return [Box(*box[:4], color, 6), Box(*box[:4], EDGE, 6, 1)]
