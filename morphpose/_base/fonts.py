"""The fonts of all the text that morphpose draws itself.

Plain ASCII is set in Pillow's own font. Any other text is set in Source Sans Pro, which has accented Latin,
Greek and Cyrillic. Both come with the install, so they look the same everywhere. A letter that neither has
comes from the first of the system's fonts that has it.
"""

import os
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Literal
from unicodedata import category, normalize

from PIL import ImageDraw, ImageFont

from morphpose._base.messages import one_line

PLAIN_MARKS = "·…°"  # that Pillow's font has as well
WIDER = str(files("font_source_sans_pro") / "files" / "SourceSansPro-Regular.ttf")
WIDER_SCALE, SYSTEM_SCALE = 1.06, 0.92  # to the height of Pillow's letters
SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "$HOME/.local/share/fonts", "$HOME/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "$HOME/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
STYLES = (
    "bold",
    "italic",
    "oblique",
    "light",
    "thin",
    "black",
    "medium",
    "condensed",
    "mono",
    "serif",
    "math",
)
NO_LETTER = "\U0010ffff"  # a font draws this as it does whatever it lacks
INKLESS = {"Zs": " ", "Cf": ""}  # what stands for a space or a joiner that a font lacks, by Unicode category
LONGEST = 400  # letters; more than this never fit

Ink = str | int | tuple[int, ...]


def text_length(text: str, size: float) -> float:
    return sum(_font(file, size).getlength(run) for file, run in _runs(text))


def draw_text(
    pen: ImageDraw.ImageDraw,
    place: tuple[float, float],
    text: str,
    ink: Ink,
    size: float,
    anchor: Literal["la", "lm", "ls", "mm"],
) -> None:
    """Draw one line. `anchor` is as in Pillow: left or middle, and then ascender, middle or baseline."""
    plain = _font(None, size)
    x = place[0] - (int(text_length(text, size) / 2 + 0.5) if anchor[0] == "m" else 0)
    y = place[1] + plain.getbbox("x", anchor=f"l{anchor[1]}")[3] - plain.getbbox("x", anchor="ls")[3]
    for file, run in _runs(text):
        pen.text((x, y), run, ink, _font(file, size), "ls")
        x += _font(file, size).getlength(run)


@lru_cache(maxsize=4096)
def shortened(text: str, room: float, size: float) -> str:
    """`text` on one line, cut short if it is longer than `room`."""
    text = one_line(text[:LONGEST])
    if text_length(text, size) <= room:
        return text
    too_many = bisect_left(range(len(text)), True, key=lambda end: text_length(text[:end] + "…", size) > room)
    return text[: too_many - 1] + "…" if too_many else ""


@lru_cache(maxsize=4096)
def _runs(text: str) -> tuple[tuple[str | None, str], ...]:
    """The text in stretches, each with the file of its font; None is Pillow's."""
    if all(letter.isascii() or letter in PLAIN_MARKS for letter in text):
        return ((None, text),)
    runs: list[tuple[str | None, str]] = []
    file = WIDER
    for given in normalize("NFC", text):
        letter = given if _has(file, given) else INKLESS.get(category(given), given)
        # Spaces and signs stay in the run, or words that read from the right would change places.
        if letter.isalpha() or (letter and not _has(file, letter)):
            file = _file_with(letter)
        if runs and runs[-1][0] == file:
            runs[-1] = file, runs[-1][1] + letter
        else:
            runs.append((file, letter))
    return tuple(runs)


_found = [WIDER]  # the fonts that have served so far, which are tried first so that a script keeps to one


@cache
def _file_with(letter: str) -> str:
    for file in _found:
        if _has(file, letter):
            return file
    for file in _system_files():
        if _has(file, letter):
            _found.append(file)
            return file
    return WIDER


@lru_cache(maxsize=4096)
def _has(file: str, letter: str) -> bool:
    try:
        font = ImageFont.truetype(file, 12, layout_engine=ImageFont.Layout.BASIC)
        drawn, lacking = ((font.getlength(each), bytes(font.getmask(each))) for each in (letter, NO_LETTER))
    except OSError:  # it is damaged, or has bitmaps of other sizes only
        return False
    return drawn != lacking


@cache
def _system_files() -> list[str]:
    """The plainest first."""
    folders = (Path(os.path.expandvars(folder)) for folder in SYSTEM_FOLDERS)
    paths = (path for folder in folders for path in folder.rglob("*.[OoTt][Tt][CcFf]"))
    ranked = sorted((sum(style in path.stem.lower() for style in STYLES), str(path)) for path in paths)
    return [path for _, path in ranked]


@lru_cache(maxsize=64)
def _font(file: str | None, size: float) -> ImageFont.FreeTypeFont:
    if file == WIDER:  # Pillow's other layout depends on the system's libraries
        return ImageFont.truetype(file, WIDER_SCALE * size, layout_engine=ImageFont.Layout.BASIC)
    font = ImageFont.truetype(file, SYSTEM_SCALE * size) if file else ImageFont.load_default(size)
    if not isinstance(font, ImageFont.FreeTypeFont):
        raise ImportError("text needs a Pillow that was built with FreeType, as its wheels are")
    return font
