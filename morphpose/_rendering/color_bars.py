"""The colour bars at the right of a picture that shows values."""

import math
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from morphpose._base.arrays import U8
from morphpose._base.colors import Rgba, is_dark
from morphpose._base.errors import warn
from morphpose._base.fonts import draw_text, shortened, text_length
from morphpose._rendering.color_maps import LEVELS
from morphpose._rendering.coloring import ColorScale
from morphpose._rendering.labels import SUPERSAMPLING, TEXT_COLOR
from morphpose._rendering.settings import Settings

FONT_SIZE, MIN_FONT_SIZE = 0.036, 10  # a fraction of the picture's height, which is legible in print; pixels
LENGTH = 0.56  # of a bar, as a fraction of the picture's height
MAX_WIDTH = 0.45  # of all the bars together, as a fraction of the picture's width
MAX_NAME_WIDTH = 5  # in font sizes
MAX_STEPS = 5  # between ticks
BACKING_ALPHA = 200


class ColorBars:
    """Draws scales, under their names, in the top `height` rows of pictures."""

    def __init__(self, scales: Mapping[ColorScale, str], settings: Settings, height: int) -> None:
        size = max(MIN_FONT_SIZE, round(FONT_SIZE * settings.height))
        length = min(round(LENGTH * settings.height), height - 4 * size)
        self._images: list[Image.Image] = []
        self._top = (height - length) // 2 - 2 * size
        self.width = 0
        for scale, name in scales.items() if length >= 2 * size else ():
            image = _bar_image(scale, name, length, size, settings.background)
            if self.width + image.width > MAX_WIDTH * settings.width:
                break
            self._images.append(image)
            self.width += image.width
        if 0 < len(self._images) < len(scales):
            warn(f"only {len(self._images)} of the {len(scales)} colour bars fit; share a value_range")

    def draw(self, picture: U8) -> None:
        left = picture.shape[1] - self.width
        for image in self._images:
            region = picture[self._top :, left:][: image.height, : image.width]
            region[:] = np.asarray(Image.alpha_composite(Image.fromarray(region), image))
            left += image.width


def ticks_of(scale: ColorScale, max_steps: int = MAX_STEPS) -> list[tuple[float, str]]:
    """Round values within the scale, as their fractions of its length and their texts."""
    span = max(scale.high / max_steps - scale.low / max_steps, 1e-300)
    power = 10.0 ** math.floor(math.log10(span))
    step = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= span * (1 - 1e-9))
    first, last = math.ceil(scale.low / step - 1e-6), math.floor(scale.high / step + 1e-6)
    values = [index * step for index in range(first, last + 1)]
    if len(values) < 2:
        values = [scale.low, scale.high]
    digits = max(3, 2 + math.floor(math.log10(max(map(abs, values)) / step or 1)))
    return [
        (
            (value / max_steps - scale.low / max_steps) / span,
            f"{float(f'{value:.{digits}g}'):z.{max(digits, 6)}g}".replace("-", "−"),
        )
        for value in values
    ]


def _bar_image(scale: ColorScale, name: str, length: int, size: int, background: Rgba) -> Image.Image:
    ticks = ticks_of(scale, min(MAX_STEPS, length // (2 * size)))
    em, length = SUPERSAMPLING * size, SUPERSAMPLING * length
    name = shortened(name, MAX_NAME_WIDTH * em, em)
    widest = max(text_length(name, em), 1.5 * em + max(text_length(text, em) for _, text in ticks))
    image = Image.new("RGBA", (SUPERSAMPLING * math.ceil((widest + em) / SUPERSAMPLING), length + 3 * em))
    pen, line = ImageDraw.Draw(image), max(SUPERSAMPLING - 1, em // 16)
    ink = (255, 255, 255, 255) if is_dark(background) else TEXT_COLOR
    if background[3] == 255:  # so that the text is legible where a given camera puts the figure behind it
        pen.rounded_rectangle((0, 0 if name else em, *image.size), em / 2, (*background[:3], BACKING_ALPHA))
    left, top = SUPERSAMPLING * (size // 3), 2 * em
    colors = scale.colors[np.rint(np.linspace(LEVELS - 1, 0, length)).astype(int)]
    image.paste(Image.fromarray(np.repeat(colors[:, None], em, axis=1)), (left, top))
    pen.rectangle((left - line, top - line, left + em + line - 1, top + length + line - 1), None, ink, line)
    draw_text(pen, (left, 0.7 * em), name, ink, em, "lm")
    for fraction, text in ticks:
        y = top + (1 - fraction) * length
        pen.line((left + em, y, left + 1.3 * em, y), ink, line)
        draw_text(pen, (left + 1.5 * em, y), text, ink, em, "lm")
    return image.reduce(SUPERSAMPLING)
