"""Measuring text, and fitting it to the room that it has."""

from __future__ import annotations

from functools import lru_cache

from morphpose._base.fonts import LONGEST, shortened, text_length
from morphpose._editor.shapes import TEXT_SIZE, Text

ENLARGED = 8  # text is measured large, because at its own size each letter is rounded to a whole pixel


@lru_cache(maxsize=4096)
def width_of(text: str, size: int = TEXT_SIZE) -> float:
    return text_length(text, ENLARGED * size) / ENLARGED


@lru_cache(maxsize=4096)
def _fitted(text: str, room: float, size: int) -> str:
    return shortened(text, ENLARGED * room, ENLARGED * size)


def label(x: float, y: float, text: str, color: str, room: float, size: int = TEXT_SIZE) -> Text:
    text = _fitted(text[:LONGEST], room, size)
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
