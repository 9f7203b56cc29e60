"""The labels above the figures of a stage."""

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

FONT_SIZE = 0.028  # as a fraction of the picture's height
MIN_FONT_SIZE = 10  # pixels
TEXT_COLOR, BOX_COLOR, BORDER_COLOR = (31, 38, 51, 255), (255, 255, 255, 235), (201, 206, 216, 255)
SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
HEADROOM = 0.12  # the space that a camera leaves for a label, as a fraction of the figure's height
MAX_ROWS = 4  # the rows that a label tries in each direction, its first included, to avoid other labels


@dataclass(frozen=True)
class FigureLabel:
    text: str
    color: tuple[int, ...] | None  # the RGB of a dot before the text
    vertices: tuple[int, int]  # the start and end of the figure's vertices in the scene's Y-up surface

    def anchor(self, points: F32) -> F64:
        """The point above the figure's centroid, level with its top. It is NaN if there are no vertices."""
        figure = points[slice(*self.vertices)]
        if not len(figure):
            return np.full(3, np.nan)
        with np.errstate(invalid="ignore"):
            return np.array(
                [figure[:, 0].mean(dtype=float), figure[:, 1].max(), figure[:, 2].mean(dtype=float)]
            )


def with_headroom(clouds: F32, labels: Sequence[FigureLabel]) -> F32:
    """Add a point above each labelled figure to `clouds` (N, V, 3), so that framing includes its label."""
    if not labels:
        return clouds
    anchors = np.array([[label.anchor(points) for label in labels] for points in clouds], np.float32)
    with np.errstate(invalid="ignore"):
        anchors[..., 1] += HEADROOM * (anchors[..., 1] - clouds[..., 1].min(axis=1, initial=np.inf)[:, None])
    return np.concatenate([clouds, anchors], axis=1)


def draw_labels(picture: U8, labels: Sequence[FigureLabel], points: F32, view: View) -> None:
    """Draw labels into `picture`. Skip any whose figure is out of view, or that has no free position."""
    from PIL import Image

    height, width = picture.shape[:2]
    matrix, size, placer = view.matrix(), max(MIN_FONT_SIZE, round(FONT_SIZE * height)), Placer(width, height)
    for label in labels:
        x, y, z, _ = (matrix @ (*label.anchor(points), 1)).tolist()
        if not -z > view.near or not abs(x) < -z * view.slope * width / height or y < z * view.slope:
            continue
        tag, zoom = _label_image(label.text, label.color, size, width), height / (2 * view.slope * -z)
        left = max(0, min(round((width - tag.width) / 2 + zoom * x), width - tag.width))
        first = round(max(1, height / 2 - zoom * y - tag.height - size / 3))
        rows = [*range(0, -MAX_ROWS, -1), *range(1, MAX_ROWS)]
        if corner := placer.place(*tag.size, ((left, first + row * (tag.height + 2)) for row in rows)):
            region = picture[int(corner[1]) :, left:][: tag.height, : tag.width]
            region[:] = np.asarray(Image.alpha_composite(Image.fromarray(region), tag))


@lru_cache(maxsize=256)
def _label_image(text: str, color: tuple[int, ...] | None, size: int, max_width: int) -> "Image":
    """The text on a rounded box, after a dot if there is a `color`."""
    from PIL import Image, ImageDraw

    from morphpose._base.fonts import draw_text, shortened, text_length

    large, height = SUPERSAMPLING * size, SUPERSAMPLING * round(1.5 * size)
    indent, end = (1.3 if color else 0.6) * large, 0.6 * large
    text = shortened(text, SUPERSAMPLING * max_width - indent - end, large)
    width = SUPERSAMPLING * min(round((indent + text_length(text, large) + end) / SUPERSAMPLING), max_width)
    tag = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(tag)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), height / 2, BOX_COLOR, BORDER_COLOR, SUPERSAMPLING)
    if color:
        pen.circle((height / 2, height / 2), 0.3 * large, color)
    draw_text(pen, (indent, height / 2), text, TEXT_COLOR, large, "lm")
    return tag.reduce(SUPERSAMPLING)
