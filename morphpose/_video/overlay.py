"""A corner of a video that shows the pad: the take's path, the keys with their weights, and the cursor."""

import math
from functools import lru_cache
from unicodedata import combining, normalize

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from morphpose._animation.clip import Clip, sampler_of
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, U8
from morphpose._base.names import one_line
from morphpose._rendering.settings import Rgba, Settings

PANEL, BORDER, PATH = (246, 247, 250, 232), (204, 210, 222, 255), (190, 198, 214, 255)
INK, CURSOR, RING = (52, 60, 78, 255), (240, 92, 40, 255), (255, 255, 255, 255)
POSITIVE, NEGATIVE = (120, 196, 204, 255), (232, 150, 196, 255)

SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
SHARE = 0.42  # of the picture's shorter side
LARGEST_WEIGHT = 4  # that a disc shows
MOST_LABELS = 12
LONGEST_NAME = 14
SMALLEST_FONT = 9  # pixels

# As shares of the panel's side.
MARGIN, PADDING, FONT = 0.06, 0.16, 0.056
KEY_RADIUS, WEIGHT_RADIUS, CURSOR_RADIUS, LINE = 0.013, 0.075, 0.022, 0.006


class Overlay:
    """Draws the pad. Each key has a disc whose area is its weight. Only the first two axes are shown."""

    def __init__(self, clip: Clip, settings: Settings) -> None:
        performance = sampler_of(clip).performance
        if performance is None:
            raise ValueError("the overlay shows a cursor on a pad, so it needs a clip from space.animate")
        self._pad, self._take = performance.pad, performance.take
        self._side = side = max(1, round(SHARE * min(settings.width, settings.height)))
        left, top = (length - side - round(MARGIN * side) for length in (settings.width, settings.height))
        self._corner = slice(top, top + side), slice(left, left + side)
        path = self._take(_corner_times(self._take, clip))
        everything = _planar(np.vstack([self._pad.sites, path]))
        self._middle = (everything.min(axis=0) + everything.max(axis=0)) / 2
        self._extent = float(np.ptp(everything, axis=0).max()) or 1.0
        self._keys = self._place(self._pad.sites)
        self._panel = self._draw_panel(self._place(path))
        self._dots = Image.new("L", (side, side))
        for key in self._keys:
            _draw_disc(self._dots, key, KEY_RADIUS, 255)

    def _place(self, points: F64) -> F64:
        """Pad points (N, D) in pixels from the panel's top left."""
        offsets: F64 = (_planar(points) - self._middle) / self._extent * (1, -1)
        return self._side * (0.5 + (1 - 2 * PADDING) * offsets)

    def _draw_panel(self, path: F64) -> Image.Image:
        side = SUPERSAMPLING * self._side
        panel = Image.new("RGBA", (side, side))
        pen, line = ImageDraw.Draw(panel), max(1, round(LINE * side))
        pen.rounded_rectangle((0, 0, side - 1, side - 1), MARGIN * side, PANEL, BORDER, line)
        pen.line((SUPERSAMPLING * path).ravel().tolist(), PATH, line, "curve")
        return panel.reduce(SUPERSAMPLING)

    def over(self, picture: U8, time: float) -> U8:
        """A copy of `picture` with the pad at `time` in its bottom right corner."""
        point = self._take([time])
        weights, cursor = self._pad.weights(point)[0], self._place(point)[0]
        inset = Image.alpha_composite(Image.fromarray(picture[self._corner]), self._panel)
        areas = np.minimum(abs(weights), LARGEST_WEIGHT)
        for key in np.flatnonzero(areas > (KEY_RADIUS / WEIGHT_RADIUS) ** 2):  # less is behind the key's dot
            color = POSITIVE if weights[key] > 0 else NEGATIVE
            _draw_disc(inset, self._keys[key], WEIGHT_RADIUS * areas[key] ** 0.5, color)
        inset.paste(INK, mask=self._dots)
        _draw_disc(inset, cursor, CURSOR_RADIUS + LINE, RING)
        _draw_disc(inset, cursor, CURSOR_RADIUS, CURSOR)
        if FONT * self._side >= 0.7 * SMALLEST_FONT:
            self._label(inset, weights)
        marked = picture.copy()
        marked[self._corner] = np.asarray(inset)
        return marked

    def _label(self, inset: Image.Image, weights: F64) -> None:
        """A name above each key and a weight below it. Among many keys, only the heaviest get them."""
        shown = len(weights) if len(weights) <= MOST_LABELS else MOST_LABELS // 4
        gap, size = 2.5 * KEY_RADIUS * self._side, max(SMALLEST_FONT, round(FONT * self._side))
        for key in np.argsort(-abs(weights), kind="stable")[:shown]:
            x, y = self._keys[key].tolist()
            name = _lettering(_caption(self._pad.names[key]), size)
            for mask, top in (
                (name, y - gap - name.height),
                (_lettering(f"{weights[key]:z.2f}", size), y + gap),
            ):
                left = max(0, min(round(x - mask.width / 2), self._side - mask.width))
                inset.paste(INK, (left, round(top)), mask)


def _corner_times(take: Take, clip: Clip) -> F64:
    """The clip's ends, and the times between them at which the cursor may change direction."""
    times = take_key_times(take)
    return np.union1d(times[(times > clip.start) & (times < clip.end)], [clip.start, clip.end])


def _draw_disc(panel: Image.Image, centre: F64, radius: float, color: Rgba | int) -> None:
    """Draw a disc with a smooth edge. `radius` is a share of the panel's side."""
    reach = radius * panel.width + 0.5
    x, y = centre.tolist()
    left, top = math.floor(x - reach), math.floor(y - reach)
    steps = np.arange(2 * reach + 1) + 0.5
    inside = reach - np.hypot(left - x + steps, (top - y + steps)[:, None])
    panel.paste(color, (left, top), Image.fromarray((255 * inside.clip(0, 1)).astype(np.uint8)))


@lru_cache(maxsize=512)
def _lettering(text: str, size: int) -> Image.Image:
    """A mask of one line of text. It is cached, because glyphs take longer to draw than the model."""
    font = ImageFont.load_default(size)
    mask = Image.new("L", (math.ceil(font.getlength(text)) + 1, math.ceil(1.25 * size)))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask


def _caption(name: str) -> str:
    """`name` cut short, and without accents, which the font lacks."""
    name = "".join(letter for letter in normalize("NFKD", one_line(name)) if not combining(letter))
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def _planar(points: F64) -> F64:
    return np.pad(points, ((0, 0), (0, 1)))[:, :2]
