"""A corner of a video that shows the pad: the take's path, the keys with their weights, and the cursor."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from unicodedata import normalize

import numpy as np
from PIL import Image, ImageDraw

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, U8
from morphpose._base.colors import Rgba
from morphpose._base.fonts import draw_text, text_length
from morphpose._base.messages import one_line
from morphpose._base.placing import Placer, Rectangle
from morphpose._rendering.settings import Settings

PANEL, BORDER, PATH = (246, 247, 250, 232), (204, 210, 222, 255), (190, 198, 214, 255)
INK, CURSOR, RING = (52, 60, 78, 255), (240, 92, 40, 255), (255, 255, 255, 255)
POSITIVE, NEGATIVE = (120, 196, 204, 255), (232, 150, 196, 255)

SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
SHARE = 0.42  # of the picture's shorter side
LARGEST_WEIGHT = 4  # that a disc shows
FEW_KEYS = 12  # among more, only those that count are labelled
COUNTS = 0.05  # the least weight that does
LONGEST_NAME = 14
SMALLEST_FONT = 9  # pixels

# As shares of the panel's side.
MARGIN, PADDING, FONT = 0.06, 0.16, 0.056
KEY_RADIUS, WEIGHT_RADIUS, CURSOR_RADIUS, LINE = 0.013, 0.075, 0.022, 0.006


class Overlay:
    """Draws the pad. Each key has a disc whose area is its weight. Only the first two axes are shown."""

    def __init__(self, clip: Clip, settings: Settings) -> None:
        performance = clip._sampler.performance
        if performance is None:
            raise ValueError("the overlay shows a cursor on a pad, so it needs a clip from space.animate")
        self._pad, self._take, self._clip = performance.pad, performance.take, clip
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

    def after(self, picture: U8, seconds: float) -> U8:
        """`over`, this long after the clip's start."""
        return self.over(picture, min(self._clip.start + seconds, self._clip.end))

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
            self._label(inset, weights, cursor)
        marked = picture.copy()
        marked[self._corner] = np.asarray(inset)
        return marked

    def _label(self, inset: Image.Image, weights: F64, cursor: F64) -> None:
        """A name above each key and a weight below it, or else where there is room; the heaviest first.

        Among many keys the two stay together, clear of the cursor, on a card that hides the dots.
        """
        size, placer = max(SMALLEST_FONT, round(FONT * self._side)), Placer()
        # The light keys go in their own order, or their labels would jump about with every small change.
        ranks = np.where(abs(weights) >= min(COUNTS, abs(weights).max()), -abs(weights), 0)
        keys, is_crowded = np.argsort(ranks, kind="stable"), len(weights) > FEW_KEYS
        if is_crowded:
            keys, (x, y), reach = (
                keys[: min(np.count_nonzero(ranks), FEW_KEYS)],
                cursor.tolist(),
                CURSOR_RADIUS * self._side,
            )
            placer.take([(x - reach, y - reach, x + reach, y + reach)])
        for key in keys:
            masks = _lettering(_caption(self._pad.names[key]), size), _lettering(f"{weights[key]:z.2f}", size)
            for corners in islice(self._arrangements(self._keys[key], *masks), int(is_crowded), None):
                inked = list(map(_inked, masks, corners))
                if placer.take_all([_around(inked)] if is_crowded else inked):
                    if is_crowded:
                        ImageDraw.Draw(inset).rounded_rectangle(_around(inked), size / 4, RING, BORDER)
                    for mask, corner in zip(masks, corners, strict=True):
                        inset.paste(INK, corner, mask)
                    break

    def _arrangements(
        self, key: F64, name: Image.Image, weight: Image.Image
    ) -> Iterator[list[tuple[int, int]]]:
        """Top left corners for the two: above and below the key, both above, both below, and on each side."""
        (x, y), gap, line = key.tolist(), 2.5 * KEY_RADIUS * self._side, name.height
        aside = 1.5 * gap + max(name.width, weight.width) / 2
        for middle, tops in (
            (x, (y - gap - line, y + gap)),
            (x, (y - gap - 2 * line, y - gap - line)),
            (x, (y + gap, y + gap + line)),
            (x + aside, (y - line, y)),
            (x - aside, (y - line, y)),
        ):
            yield [
                (max(0, min(round(middle - mask.width / 2), self._side - mask.width)), round(top))
                for mask, top in zip((name, weight), tops, strict=True)
            ]


def _inked(mask: Image.Image, corner: tuple[int, int]) -> Rectangle:
    left, top, right, bottom = mask.getbbox() or (0, 0, 0, 0)
    return corner[0] + left, corner[1] + top, corner[0] + right, corner[1] + bottom


def _around(parts: list[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*parts, strict=True)
    return min(lefts) - 3, min(tops) - 3, max(rights) + 2, max(bottoms) + 2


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
    mask = Image.new("L", (math.ceil(text_length(text, size)) + 1, math.ceil(1.25 * size)))
    draw_text(ImageDraw.Draw(mask), (0, 0), text, 255, size, "la")
    return mask


def _caption(name: str) -> str:
    name = normalize("NFC", one_line(name))
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 3] + "..."


def _planar(points: F64) -> F64:
    return np.pad(points, ((0, 0), (0, 1)))[:, :2]
