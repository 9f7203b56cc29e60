"""Names above the figures of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from morphpose._base.arrays import F32, F64, U8
from morphpose._base.placing import Placer
from morphpose._rendering.view import View

if TYPE_CHECKING:
    from PIL.Image import Image

FONT, SMALLEST_FONT = 0.028, 10  # a share of the picture's height, and pixels
INK, PAPER, EDGE = (31, 38, 51, 255), (255, 255, 255, 235), (201, 206, 216, 255)
SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
HEADROOM = 0.12  # as a share of the figure's height
MOST_ROWS = 4  # that a label moves up or down, to keep clear of others


@dataclass(frozen=True)
class FigureLabel:
    text: str
    color: tuple[int, ...] | None  # RGB, of a dot before the text
    vertices: tuple[int, int]  # where the figure's start and end, in a Y-up surface

    def anchor(self, points: F32) -> F64:
        """Over the figure's middle, at the height of its top. It is NaN if the figure is nowhere."""
        own = points[slice(*self.vertices)]
        if not len(own):
            return np.full(3, np.nan)
        with np.errstate(invalid="ignore"):
            return np.array([own[:, 0].mean(dtype=float), own[:, 1].max(), own[:, 2].mean(dtype=float)])


def with_headroom(clouds: F32, labels: Sequence[FigureLabel]) -> F32:
    """Points (N, D, 3) and one more over each labelled figure, so that a camera leaves room for its label."""
    if not labels:
        return clouds
    anchors = np.array([[label.anchor(points) for label in labels] for points in clouds], np.float32)
    with np.errstate(invalid="ignore"):
        anchors[..., 1] += HEADROOM * (anchors[..., 1] - clouds[..., 1].min(axis=1, initial=np.inf)[:, None])
    return np.concatenate([clouds, anchors], axis=1)


def draw_labels(picture: U8, labels: Sequence[FigureLabel], points: F32, view: View) -> None:
    """Draw them into `picture` in order, but for any whose figure is out of sight or that has no room."""
    from PIL import Image

    height, width = picture.shape[:2]
    matrix, size, placer = view.matrix(), max(SMALLEST_FONT, round(FONT * height)), Placer()
    for label in labels:
        x, y, z, _ = (matrix @ (*label.anchor(points), 1)).tolist()
        if not -z > view.near or not abs(x) < -z * view.slope * width / height or y < z * view.slope:
            continue
        tag, zoom = _tag(label.text, label.color, size, width), height / (2 * view.slope * -z)
        left = max(0, min(round((width - tag.width) / 2 + zoom * x), width - tag.width))
        first = round(max(1, height / 2 - zoom * y - tag.height - size / 3))
        rows = [*range(0, -MOST_ROWS, -1), *range(1, MOST_ROWS)]
        tops = (first + row * (tag.height + 2) for row in rows)
        places = [
            (left, top, left + tag.width, top + tag.height) for top in tops if 0 <= top <= height - tag.height
        ]
        if place := placer.take(places):
            region = picture[int(place[1]) : int(place[3]), int(place[0]) : int(place[2])]
            region[:] = np.asarray(Image.alpha_composite(Image.fromarray(region), tag))


@lru_cache(maxsize=256)
def _tag(text: str, color: tuple[int, ...] | None, size: int, room: int) -> "Image":
    """A rounded tag, no wider than `room`."""
    from PIL import Image, ImageDraw

    from morphpose._base.fonts import draw_text, shortened, text_length

    large, height = SUPERSAMPLING * size, SUPERSAMPLING * round(1.5 * size)
    indent, end = (1.3 if color else 0.6) * large, 0.6 * large
    text = shortened(text, SUPERSAMPLING * room - indent - end, large)
    width = SUPERSAMPLING * min(round((indent + text_length(text, large) + end) / SUPERSAMPLING), room)
    tag = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(tag)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), height / 2, PAPER, EDGE, SUPERSAMPLING)
    if color:
        pen.circle((height / 2, height / 2), 0.3 * large, color)
    draw_text(pen, (indent, height / 2), text, INK, large, "lm")
    return tag.reduce(SUPERSAMPLING)
