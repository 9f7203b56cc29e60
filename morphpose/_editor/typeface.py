"""Measuring text, and fitting it to the room that it has."""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache

from PIL import ImageFont

from morphpose._base.names import one_line
from morphpose._editor.shapes import TEXT_SIZE, Text

BUNDLED_MARKS = "·…°"
LONGEST = 400  # letters; more than this never fit


def font_for(text: str, size: float) -> ImageFont.FreeTypeFont:
    return _font(size, all(letter.isascii() or letter in BUNDLED_MARKS for letter in text))


@lru_cache(maxsize=32)
def _font(size: float, plain: bool) -> ImageFont.FreeTypeFont:
    # Pillow's own font has little beyond ASCII, so names in other alphabets use the system's.
    if not plain:
        for name in ("DejaVuSans.ttf", "Arial Unicode.ttf"):
            with suppress(OSError):
                return ImageFont.truetype(name, 0.92 * size)
    font = ImageFont.load_default(size)
    if not isinstance(font, ImageFont.FreeTypeFont):
        raise ImportError("the editor needs a Pillow that was built with FreeType, as its wheels are")
    return font


@lru_cache(maxsize=4096)
def width_of(text: str, size: int = TEXT_SIZE) -> float:
    # Measured large, because at its own size each letter is rounded to a whole pixel.
    return font_for(text, 8 * size).getlength(text) / 8


@lru_cache(maxsize=4096)
def shortened(text: str, room: float, size: int = TEXT_SIZE) -> str:
    """`text` on one line, cut short if it is wider than `room`."""
    text = one_line(text[:LONGEST])
    if width_of(text, size) <= room:
        return text
    too_many = bisect_left(range(len(text)), True, key=lambda end: width_of(text[:end] + "…", size) > room)
    return text[: too_many - 1] + "…" if too_many else ""


def label(x: float, y: float, text: str, color: str, room: float, size: int = TEXT_SIZE) -> Text:
    text = shortened(text, room, size)
    return Text(x, y, text, color, width_of(text, size), size)


@lru_cache(maxsize=64)
def wrapped(text: str, room: float, most: int, gap: str = " ") -> tuple[str, ...]:
    """`text` in at most `most` lines, broken at each `gap`. The last may be too wide."""
    lines: list[str] = []
    for word in text[: most * LONGEST].split(gap):
        if lines and (len(lines) == most or width_of(lines[-1] + gap + word) <= room):
            lines[-1] += gap + word
        else:
            lines.append(word)
    return tuple(lines)
