"""The texture that holds the interface's text, the thumbnails and the weight field."""

import numpy as np
from PIL import Image, ImageDraw

from morphpose import _gl
from morphpose._base.arrays import U8
from morphpose._base.fonts import draw_text, text_length
from morphpose._editor.blending import FIELD_SIDE
from morphpose._editor.shapes import Thumbnail
from morphpose._editor.typeface import width_of

OVERSAMPLING = 4

Texels = tuple[float, float, float, float]  # left, top, right, bottom


class AtlasFullError(Exception):
    """The text has been forgotten to make room. Draw whatever used it, and ask again."""


class Atlas:
    """The weight field takes the top rows of the texture. All else is packed in rows below it."""

    def __init__(self, window: object) -> None:
        self._window = window
        self._field: U8 | None = None
        self._clear()

    def field(self, image: U8) -> Texels:
        """Upload the field. Its texels run from the middle of the first one to the middle of the last."""
        if image is not self._field:
            self._field = image
            _gl.write_atlas(self._window, (0, 0), image)
        return 0.5, 0.5, image.shape[1] - 0.5, image.shape[0] - 0.5

    def text(self, text: str, size: int, scale: float) -> Texels:
        """White letters, with a margin of one texel to their left and their middle at half the height."""
        key = text, size, scale
        if key not in self._shelved:
            self._shelved[key] = self._shelve(_lettering(text, size * scale, width_of(text, size) * scale))
        return self._shelved[key]

    def thumbnail(self, picture: Thumbnail, side: int) -> Texels:
        """At `side` texels across."""
        key = picture.serial, side
        if key not in self._shelved:
            image = Image.fromarray(picture.pixels).resize((side, side), Image.Resampling.HAMMING)
            self._shelved[key] = self._shelve(np.asarray(image))
        return self._shelved[key]

    def _clear(self) -> None:
        self._shelved: dict[tuple[object, ...], Texels] = {}
        self._left, self._top, self._bottom = 0, FIELD_SIDE, FIELD_SIDE

    def _shelve(self, pixels: U8) -> Texels:
        height, width = pixels.shape[:2]
        if self._left + width > _gl.ATLAS_SIDE:
            self._left, self._top = 0, self._bottom
        if self._top + height > _gl.ATLAS_SIDE:
            self._clear()
            raise AtlasFullError
        left, top = self._left, self._top
        self._left, self._bottom = left + width, max(self._bottom, top + height)
        _gl.write_atlas(self._window, (left, top), pixels)
        return left, top, left + width, top + height


def _lettering(text: str, size: float, length: float) -> U8:
    """Drawn large and reduced, since FreeType's spacing is uneven at small sizes."""
    large = size * OVERSAMPLING
    width, half = min(int(length) + 3, _gl.ATLAS_SIDE), int(0.75 * size) + 1
    stretch = text_length(text, large) / length if length else OVERSAMPLING  # to the length that was laid out
    coverage = Image.new("L", (round(width * stretch), 2 * half * OVERSAMPLING))
    baseline = half + round(0.35 * size)
    draw_text(ImageDraw.Draw(coverage), (OVERSAMPLING, baseline * OVERSAMPLING), text, 255, large, "ls")
    pixels = np.full((2 * half, width, 4), 255, np.uint8)
    pixels[..., 3] = np.asarray(coverage.resize((width, 2 * half), Image.Resampling.HAMMING))
    return pixels
