"""The texture that holds the interface's text, the pictures and the weight field."""

import numpy as np
from PIL import Image, ImageDraw

from morphpose import _gl
from morphpose._base.arrays import U8
from morphpose._base.fonts import MIDDLE_HEIGHT, draw_text, text_length
from morphpose._editor.blending import FIELD_SIDE
from morphpose._editor.shapes import Picture
from morphpose._editor.typeface import width_of

OVERSAMPLING = 4

Texels = tuple[float, float, float, float]  # left, top, right, bottom


class AtlasFullError(Exception):
    """The atlas was full, and has been cleared. Draw the quads that refer to it, and then ask again."""


class Atlas:
    """The weight field takes the top rows of the texture. Text and pictures are packed below it."""

    def __init__(self, window: object) -> None:
        self._window = window
        self._field: U8 | None = None
        self._clear()

    def field(self, image: U8) -> Texels:
        """Upload the weight field. The rectangle runs between the centres of its corner texels."""
        if image is not self._field:
            self._field = image
            _gl.write_atlas(self._window, (0, 0), image)
        return 0.5, 0.5, image.shape[1] - 0.5, image.shape[0] - 0.5

    def text(self, text: str, size: int, scale: float) -> Texels:
        """The rectangle of a line of white text, centred vertically, with one texel of left margin."""
        key = text, size, scale
        if key not in self._packed:
            self._packed[key] = self._pack(_text_image(text, size * scale, width_of(text, size) * scale))
        return self._packed[key]

    def picture(self, picture: Picture, width: int, height: int) -> Texels:
        """The rectangle of a picture, resized to that many texels, or to as many as the atlas has."""
        size = min(max(width, 1), _gl.ATLAS_SIDE), max(height, 1)
        key = picture.serial, size
        if key not in self._packed:
            image = Image.fromarray(picture.pixels).resize(size, Image.Resampling.HAMMING)
            self._packed[key] = self._pack(np.asarray(image))
        return self._packed[key]

    def _clear(self) -> None:
        self._packed: dict[tuple[object, ...], Texels] = {}
        self._left, self._top, self._bottom = 0, FIELD_SIDE, FIELD_SIDE

    def _pack(self, pixels: U8) -> Texels:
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


def _text_image(text: str, size: float, length: float) -> U8:
    """White RGBA text, `length` wide. It is oversampled, as FreeType's spacing is uneven at small sizes."""
    large = size * OVERSAMPLING
    width, half = min(int(length) + 3, _gl.ATLAS_SIDE), int(0.75 * size) + 1
    stretch = text_length(text, large) / length if length else OVERSAMPLING
    coverage = Image.new("L", (round(width * stretch), 2 * half * OVERSAMPLING))
    baseline = half + round(MIDDLE_HEIGHT * size)
    draw_text(ImageDraw.Draw(coverage), (OVERSAMPLING, baseline * OVERSAMPLING), text, 255, large, "ls")
    pixels = np.full((2 * half, width, 4), 255, np.uint8)
    pixels[..., 3] = np.asarray(coverage.resize((width, 2 * half), Image.Resampling.HAMMING))
    return pixels
