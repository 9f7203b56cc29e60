"""Measuring the editor's text, and shortening or wrapping it to a width."""

from functools import lru_cache

from morphpose._base.fonts import MAX_CHARACTERS, shortened, text_length
from morphpose._editor.shapes import TEXT_SIZE, Text

MEASURING_SCALE = 8  # text is measured enlarged, since FreeType rounds each glyph's advance to a whole pixel


@lru_cache(maxsize=4096)
def width_of(text: str, size: int = TEXT_SIZE) -> float:
    return text_length(text, MEASURING_SCALE * size) / MEASURING_SCALE


def label(x: float, y: float, text: str, color: str, max_width: float, size: int = TEXT_SIZE) -> Text:
    text = shortened(text[:MAX_CHARACTERS], MEASURING_SCALE * max_width, MEASURING_SCALE * size)
    return Text(x, y, text, color, width_of(text, size), size)


@lru_cache(maxsize=64)
def wrapped(text: str, max_width: float, max_lines: int, separator: str = " ") -> tuple[str, ...]:
    """Break `text` into lines at `separator`. The last line takes what is left, and may be too wide."""
    lines: list[str] = []
    words = text[: max_lines * MAX_CHARACTERS].split(separator)
    for word in (
        [piece for whole in words for piece in _pieces(whole, max_width)] if separator == " " else words
    ):
        if lines and (len(lines) == max_lines or width_of(lines[-1] + separator + word) <= max_width):
            lines[-1] += separator + word
        else:
            lines.append(word)
    return tuple(lines)


def _pieces(word: str, max_width: float) -> list[str]:
    """Split a word that is wider than a line, as a path may be."""
    if len(word) < 2 or width_of(word) <= max_width:
        return [word]
    length = max(int(0.9 * len(word) * max_width / width_of(word)), 1)
    return [word[start : start + length] for start in range(0, len(word), length)]
