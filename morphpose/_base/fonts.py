"""Measuring and drawing text.

Text is set in Source Sans Pro, which is installed with morphpose, so Latin, Greek and Cyrillic look the same
everywhere. Any other character comes from the first system font that has it.
"""

import os
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Literal
from unicodedata import category, normalize

import numpy as np
from PIL import ImageDraw, ImageFont

from morphpose._base.arrays import U32
from morphpose._base.messages import one_line

MAIN_FONT = str(files("font_source_sans_pro") / "files" / "SourceSansPro-Regular.ttf")
# Factors on the font size. They match Helvetica, in which a browser draws text that was measured here.
MAIN_SCALE, FALLBACK_SCALE = 1.08, 0.92
MIDDLE_HEIGHT = 0.35  # of a line above its baseline, as a fraction of the font size
# No small library lists the system's fonts: the choices need fontconfig, or all of matplotlib.
SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "$HOME/.local/share/fonts", "$HOME/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "$HOME/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
STYLE_WORDS = (
    *("bold", "italic", "oblique", "light", "thin", "black", "medium"),
    *("condensed", "mono", "serif", "math"),
)
BLANK_SUBSTITUTES = {"Zs": " ", "Cf": ""}  # for a space or joiner that a font lacks, by Unicode category
MAX_CHARACTERS = 400  # longer text never fits, so the rest isn't measured


def text_length(text: str, size: float) -> float:
    return sum(_font(file, size).getlength(run) for file, run in _runs(text))


def draw_text(
    pen: ImageDraw.ImageDraw,
    position: tuple[float, float],
    text: str,
    color: str | int | tuple[int, ...],
    size: float,
    anchor: Literal["lm", "ls", "mm"],
) -> None:
    """Draw one line. `anchor` is as in Pillow: left or middle, and then middle or baseline."""
    x = position[0] - (round(text_length(text, size) / 2) if anchor[0] == "m" else 0)
    baseline = position[1] + (round(MIDDLE_HEIGHT * size) if anchor[1] == "m" else 0)
    for file, run in _runs(text):
        pen.text((x, baseline), run, color, _font(file, size), "ls")
        x += _font(file, size).getlength(run)


@lru_cache(maxsize=4096)
def shortened(text: str, max_width: float, size: float) -> str:
    """`text` on one line, cut off with an ellipsis if it is wider than `max_width`."""
    text = one_line(text[:MAX_CHARACTERS])
    if text_length(text, size) <= max_width:
        return text
    end = bisect_left(range(len(text)), True, key=lambda end: text_length(text[:end] + "…", size) > max_width)
    return text[: end - 1] + "…" if end else ""


@lru_cache(maxsize=4096)
def _runs(text: str) -> tuple[tuple[str, str], ...]:
    """Split text into runs of one font each, as (font file, run) pairs."""
    runs: list[tuple[str, str]] = []
    file = MAIN_FONT
    for given in normalize("NFC", text):
        character = given if _has_glyph(file, given) else BLANK_SUBSTITUTES.get(category(given), given)
        # Spaces and punctuation stay in the current run, or right-to-left words would swap places.
        if character.isalpha() or (character and not _has_glyph(file, character)):
            file = _font_file_for(character)
        if runs and runs[-1][0] == file:
            runs[-1] = file, runs[-1][1] + character
        else:
            runs.append((file, character))
    return tuple(runs)


_used_files = [MAIN_FONT]  # these are tried first, so that a script keeps to one font


@cache
def _font_file_for(character: str) -> str:
    for file in _used_files:
        if _has_glyph(file, character):
            return file
    for file in _system_files():
        if _has_glyph(file, character):
            _used_files.append(file)
            return file
    return MAIN_FONT


def _has_glyph(file: str, character: str) -> bool:
    return (file == MAIN_FONT and " " <= character <= "~") or ord(character) in _code_points(file)


@cache
def _code_points(file: str) -> U32:
    """The characters that a font has. There are none if it is damaged or can't be scaled."""
    from fontTools.ttLib import TTFont

    try:
        ImageFont.truetype(file, 12)  # this fails for colour emoji, which are bitmaps of fixed sizes
        with TTFont(file, fontNumber=0, lazy=True) as font:
            font.setGlyphOrder([])  # the glyphs' names are slow to read, and not needed
            return np.fromiter(font.getBestCmap() or (), np.uint32)
    except Exception:  # fontTools raises many types for a damaged file
        return np.empty(0, np.uint32)


@cache
def _system_files() -> list[str]:
    """The system's font files, with the regular styles first."""
    folders = (Path(os.path.expandvars(folder)) for folder in SYSTEM_FOLDERS)
    paths = (path for folder in folders for path in folder.rglob("*.[OoTt][Tt][CcFf]"))
    ranked = sorted((sum(word in path.stem.lower() for word in STYLE_WORDS), str(path)) for path in paths)
    return [path for _, path in ranked]


@lru_cache(maxsize=64)
def _font(file: str, size: float) -> ImageFont.FreeTypeFont:
    if file == MAIN_FONT:  # Pillow's Raqm layout needs system libraries, so it differs between machines
        return ImageFont.truetype(file, MAIN_SCALE * size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.truetype(file, FALLBACK_SCALE * size)
