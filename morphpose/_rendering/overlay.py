"""A corner of a video that shows the pad: the take's path, the keys with their weights, and the cursor."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from morphpose._arrays import F64, U8
from morphpose._clip import Clip, key_times
from morphpose._names import one_line
from morphpose._rendering.settings import Rgba, Settings
from morphpose._space import Performance

PANEL, BORDER, PATH = (246, 247, 250, 232), (204, 210, 222, 255), (190, 198, 214, 255)
INK, CURSOR, RING = (52, 60, 78, 255), (240, 92, 40, 255), (255, 255, 255, 255)
POSITIVE, NEGATIVE = (120, 196, 204, 255), (232, 150, 196, 255)

SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
SHARE = 0.42  # of the picture's shorter side
MOST_LABELS = 12
LONGEST_NAME = 14
SMALLEST_FONT = 9  # pixels

# As shares of the panel's side.
MARGIN, PADDING, FONT = 0.06, 0.16, 0.056
KEY_RADIUS, WEIGHT_RADIUS, CURSOR_RADIUS, LINE = 0.013, 0.075, 0.022, 0.006


class Overlay:
    """A pad of more than two dimensions is seen along its first two."""

    def __init__(self, clip: Clip, settings: Settings) -> None:
        if not isinstance(clip._sample, Performance):
            raise ValueError("the overlay shows a cursor on a pad, so it needs a clip from space.animate")
        self._space, self._take = clip._sample.space, clip._sample.take
        self._side = side = max(1, round(SHARE * min(settings.width, settings.height)))
        self._unit = SUPERSAMPLING * side
        left, top = (length - side - round(MARGIN * side) for length in (settings.width, settings.height))
        self._corner = slice(top, top + side), slice(left, left + side)
        self._font = ImageFont.load_default(max(SMALLEST_FONT, round(FONT * side)))
        path = self._take(key_times(clip))
        everything = _planar(np.vstack([self._space.sites, path]))
        self._middle = (everything.min(axis=0) + everything.max(axis=0)) / 2
        self._extent = float(np.ptp(everything, axis=0).max()) or 1.0
        self._keys = self._place(self._space.sites)
        self._panel = self._draw_panel(self._place(path))

    def _place(self, points: F64) -> F64:
        """Pad points (N, D) as shares of the panel's side, from its top left."""
        offsets: F64 = (_planar(points) - self._middle) / self._extent * (1, -1)
        return 0.5 + (1 - 2 * PADDING) * offsets

    def _draw_panel(self, path: F64) -> Image.Image:
        panel = Image.new("RGBA", (self._unit, self._unit))
        pen, line = ImageDraw.Draw(panel), max(1, round(LINE * self._unit))
        pen.rounded_rectangle(
            (0, 0, self._unit - 1, self._unit - 1), MARGIN * self._unit, PANEL, BORDER, line
        )
        pen.line((self._unit * path).ravel().tolist(), PATH, line, "curve")
        return panel

    def over(self, picture: U8, time: float) -> U8:
        """A copy of `picture` with the pad at `time` in its bottom right corner."""
        point = self._take([time])
        weights = self._space.weights(point)[0]
        inset = self._draw_marks(weights, self._place(point)[0]).reduce(SUPERSAMPLING)
        if FONT * self._side >= 0.7 * SMALLEST_FONT:
            self._label(ImageDraw.Draw(inset), weights)
        marked = picture.copy()
        marked[self._corner] = np.asarray(Image.alpha_composite(Image.fromarray(marked[self._corner]), inset))
        return marked

    def _draw_marks(self, weights: F64, cursor: F64) -> Image.Image:
        """A disc's area is its key's weight."""
        marks = self._panel.copy()
        pen = ImageDraw.Draw(marks)

        def disc(centre: F64, radius: float, color: Rgba) -> None:
            pen.ellipse((self._unit * np.append(centre - radius, centre + radius)).tolist(), color)

        for key, weight in zip(self._keys, weights, strict=True):
            disc(key, WEIGHT_RADIUS * min(abs(weight), 4) ** 0.5, POSITIVE if weight > 0 else NEGATIVE)
        for key in self._keys:
            disc(key, KEY_RADIUS, INK)
        disc(cursor, CURSOR_RADIUS + LINE, RING)
        disc(cursor, CURSOR_RADIUS, CURSOR)
        return marks

    def _label(self, pen: ImageDraw.ImageDraw, weights: F64) -> None:
        """A name above each key and a weight below it. Among many keys, only the heaviest get them."""
        shown = len(weights) if len(weights) <= MOST_LABELS else MOST_LABELS // 4
        gap = 2.5 * KEY_RADIUS * self._side
        for key in np.argsort(-abs(weights), kind="stable")[:shown]:
            x, y = np.rint(self._side * self._keys[key]).tolist()
            name = one_line(self._space.names[key])
            name = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."
            half = pen.textlength(name, self._font) / 2
            pen.text((max(half, min(x, self._side - half)), y - gap), name, INK, self._font, "md")
            pen.text((x, y + gap), f"{weights[key]:z.2f}", INK, self._font, "ma")


def _planar(points: F64) -> F64:
    return np.pad(points, ((0, 0), (0, 1)))[:, :2]
