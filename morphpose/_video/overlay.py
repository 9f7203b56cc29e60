"""The inset of a video that shows the pad: the take's path, the keys with their weights, and the cursor."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take, take_key_times
from morphpose._base.arrays import F64, U8
from morphpose._base.fonts import draw_text, shortened, text_length
from morphpose._base.pad_style import PAD_STYLE
from morphpose._base.placing import Placer
from morphpose._rendering.settings import Settings

PANEL_COLOR, BORDER_COLOR, PATH_COLOR = "#f6f7fae8", "#ccd2de", "#bec6d6"

SUPERSAMPLING = 3  # Pillow draws shapes without anti-aliasing
PANEL_SIDE = 0.42  # as a fraction of the picture's shorter side
MARGIN, PADDING, FONT_SIZE, LINE_WIDTH = 0.06, 0.16, 0.05, 0.006  # as fractions of the panel's side
UNSCALED_SIDE = 300  # of a panel in which the lengths of `PAD_STYLE` are pixels
MAX_LABELS = 12  # more would hide the panel
MAX_NAME_WIDTH = 7  # in font sizes
MIN_FONT_SIZE, MIN_LABELLED_SIDE = 9, 112  # pixels


class Overlay:
    """Draws the pad of a clip from `PoseSpace.animate`. Only the pad's first two axes are shown."""

    def __init__(self, clip: Clip, settings: Settings) -> None:
        performance = clip._sampler.performance
        if performance is None:
            raise ValueError("the overlay shows a cursor on a pad, so it needs a clip from space.animate")
        self._pad, self._take, self._clip = performance.pad, performance.take, clip
        self._side = side = max(1, round(PANEL_SIDE * min(settings.width, settings.height)))
        self._scale = side / UNSCALED_SIDE
        left, top = (length - side - round(MARGIN * side) for length in (settings.width, settings.height))
        self.top, self.width = top, settings.width - left  # of the corner that it covers, in pixels
        self._region = slice(top, top + side), slice(left, left + side)
        path = self._take(_path_times(self._take, clip))
        points = _planar(np.vstack([self._pad.sites, path]))
        self._middle = (points.min(axis=0) + points.max(axis=0)) / 2
        self._extent = float(np.ptp(points, axis=0).max()) or 1.0
        self._keys = self._pixels(self._pad.sites)
        self._panel = self._draw_panel(self._pixels(path))
        self._markers = Image.new("RGBA", (side, side))
        for key in self._keys:
            self._draw_marker(self._markers, key, PAD_STYLE.marker_color)

    def after(self, picture: U8, seconds: float) -> U8:
        """Like `over`, but the time is measured from the clip's start."""
        return self.over(picture, min(self._clip.start + seconds, self._clip.end))

    def over(self, picture: U8, time: float) -> U8:
        """A copy of `picture` with the pad at `time` in its bottom right corner."""
        point = self._take([time])
        weights = self._pad.weights(point)[0]
        inset = Image.alpha_composite(Image.fromarray(picture[self._region]), self._panel)
        for key, weight in zip(self._keys, weights.tolist(), strict=True):
            if radius := PAD_STYLE.halo_radius(weight):
                self._draw_disc(inset, key, radius, PAD_STYLE.halo_color(weight))
        inset.alpha_composite(self._markers)
        if self._side >= MIN_LABELLED_SIDE:
            self._draw_labels(inset, weights)
        self._draw_marker(inset, self._pixels(point)[0], PAD_STYLE.cursor_color)
        result = picture.copy()
        result[self._region] = np.asarray(inset)
        return result

    def _pixels(self, points: F64) -> F64:
        """Convert pad points (N, D) to pixels (N, 2) from the panel's top left."""
        offsets: F64 = (_planar(points) - self._middle) / self._extent * (1, -1)
        return self._side * (0.5 + (1 - 2 * PADDING) * offsets)

    def _draw_panel(self, path: F64) -> Image.Image:
        side = SUPERSAMPLING * self._side
        panel = Image.new("RGBA", (side, side))
        pen, line = ImageDraw.Draw(panel), max(1, round(LINE_WIDTH * side))
        pen.rounded_rectangle((0, 0, side - 1, side - 1), MARGIN * side, PANEL_COLOR, BORDER_COLOR, line)
        pen.line((SUPERSAMPLING * path).ravel().tolist(), PATH_COLOR, line, "curve")
        return panel.reduce(SUPERSAMPLING)

    def _draw_marker(self, inset: Image.Image, centre: F64, color: str) -> None:
        outline_radius = PAD_STYLE.marker_radius + PAD_STYLE.outline_width
        self._draw_disc(inset, centre, outline_radius, PAD_STYLE.outline_color)
        self._draw_disc(inset, centre, PAD_STYLE.marker_radius, color)

    def _draw_disc(self, inset: Image.Image, centre: F64, unscaled_radius: float, color: str) -> None:
        radius, (x, y) = unscaled_radius * self._scale + 0.5, centre.tolist()
        left, top = math.floor(x - radius), math.floor(y - radius)
        steps = np.arange(2 * radius + 1) + 0.5
        coverage = (radius - np.hypot(left - x + steps, (top - y + steps)[:, None])).clip(0, 1)
        disc = np.full((*coverage.shape, 4), ImageColor.getcolor(color, "RGBA"), np.uint8)
        disc[..., 3] = disc[..., 3] * coverage
        inset.alpha_composite(Image.fromarray(disc), (left, top))

    def _draw_labels(self, inset: Image.Image, weights: F64) -> None:
        style = replace(PAD_STYLE, max_labels=MAX_LABELS, label_gap=PAD_STYLE.label_gap * self._scale)
        size, placer = max(MIN_FONT_SIZE, round(FONT_SIZE * self._side)), Placer(self._side, self._side)
        placer.block_discs(self._keys.tolist(), PAD_STYLE.marker_radius * self._scale)
        for rank, key in enumerate(style.labelled_keys(weights)):
            label = _label(self._pad.names[key], weights[key], size)
            corners = style.label_corners(self._keys[key].tolist(), *label.size, self._side)
            if corner := placer.place(*label.size, corners, is_vital=rank == 0):
                inset.alpha_composite(label, (round(corner[0]), round(corner[1])))


def _label(name: str, weight: float, size: int) -> Image.Image:
    """A key's name and weight on a rounded box."""
    name_mask, weight_mask, space = _text_mask(name, size), _text_mask(f"{weight:z.2f}", size), size // 3
    label = _label_box(name_mask.width + weight_mask.width + 3 * space, name_mask.height).copy()
    label.paste(PAD_STYLE.name_color, (space, 0), name_mask)
    label.paste(PAD_STYLE.weight_color, (name_mask.width + 2 * space, 0), weight_mask)
    return label


@lru_cache(maxsize=64)
def _label_box(width: int, height: int) -> Image.Image:
    box = Image.new("RGBA", (SUPERSAMPLING * width, SUPERSAMPLING * height))
    ImageDraw.Draw(box).rounded_rectangle((0, 0, *box.size), box.height / 2, PAD_STYLE.label_color)
    return box.reduce(SUPERSAMPLING)


@lru_cache(maxsize=512)
def _text_mask(text: str, size: int) -> Image.Image:
    """The coverage of one line of text. It is cached, because glyphs take longer to draw than the model."""
    large = SUPERSAMPLING * size
    text = shortened(text, MAX_NAME_WIDTH * large, large)
    width, height = math.ceil(text_length(text, large) / SUPERSAMPLING), round(1.3 * size)
    mask = Image.new("L", (SUPERSAMPLING * max(width, 1), SUPERSAMPLING * height))
    draw_text(ImageDraw.Draw(mask), (0, mask.height / 2), text, 255, large, "lm")
    return mask.reduce(SUPERSAMPLING)


def _path_times(take: Take, clip: Clip) -> F64:
    """The clip's start and end, and the times between them at which the cursor may change direction."""
    times = take_key_times(take)
    return np.union1d(times[(times > clip.start) & (times < clip.end)], [clip.start, clip.end])


def _planar(points: F64) -> F64:
    """The first two coordinates of points (N, D). The second is 0 if D is 1."""
    return np.pad(points, ((0, 0), (0, 1)))[:, :2]
