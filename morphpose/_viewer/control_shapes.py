"""Drawing the editor's controls on the desktop, as shapes.

Dear ImGui isn't used, because no binding for Python has current wheels for all five of our platforms. It
would also need a renderer for its triangles, and could not replace the layout, which the browser shares.
"""

from bisect import bisect_left

import numpy as np

from morphpose._editor import shapes
from morphpose._editor.shapes import Box, Line, Shape, card, disc
from morphpose._editor.typeface import label, width_of
from morphpose._editor.ui.controls import (
    Button,
    Control,
    Note,
    Panel,
    PanelStyle,
    ProgressBar,
    Slider,
    TextField,
)
from morphpose._editor.ui.layout import ARROW_WIDTH, PADDING, SMALL_TEXT, indent_of
from morphpose._viewer.text_edit import TextEdit

SNAP = 3  # pixels within which a slider's knob sticks to a tick
BACKGROUNDS = {"hints": shapes.VEIL, "message": shapes.INK, "error": shapes.RED}


def background_of(panel: Panel) -> list[Shape]:
    if panel.style in BACKGROUNDS:
        return [Box(*panel.box[:4], BACKGROUNDS[panel.style], 0 if panel.style == "hints" else 6)]
    return [] if panel.style == "bar" else card(panel.box)


def shapes_of(
    control: Control, box: Box, style: PanelStyle, is_hovered: bool, edit: TextEdit | None
) -> list[Shape]:
    match control:
        case Button():
            return _button(control, box, is_hovered and control.enabled, in_menu=style == "menu")
        case TextField():
            return _field(control, box, edit)
        case Slider():
            return _slider(control, box, is_hovered)
        case ProgressBar():
            return _bar(control.label, box, 0, _x_of(box, control.fraction, (0, 1)) - box.x - PADDING)
        case Note():
            return _note(control, box, style)


def value_at(slider: Slider, box: Box, x: float) -> float:
    """The slider's value when the pointer is at `x`, snapped to a nearby tick."""
    for tick in slider.ticks:
        if abs(x - _x_of(box, tick, slider.span)) <= SNAP:
            return tick
    return round(float(np.interp(x, _ends(box), slider.span)), 3)


def _ends(box: Box) -> tuple[float, float]:
    return box.x + PADDING, box.x + box.width - PADDING


def _x_of(box: Box, value: float, span: tuple[float, float]) -> float:
    return float(np.interp(value, span, _ends(box)))


def _button(button: Button, box: Box, is_hovered: bool, *, in_menu: bool) -> list[Shape]:
    ink, faint = (shapes.INK, shapes.FAINT) if button.enabled else (shapes.DISABLED, shapes.DISABLED)
    drawn: list[Shape] = []
    if button.active:
        accent = shapes.RED if button.is_red else shapes.BLUE
        drawn, ink, faint = [Box(*box[:4], accent, 6)], shapes.PAPER, shapes.VEIL
    elif not in_menu:
        drawn = card(box, shapes.HOVER if is_hovered else shapes.PAPER)
    elif is_hovered:
        drawn = [Box(*box[:4], shapes.HOVER, 6)]

    (left, right), middle = _ends(box), box.y + (12 if button.detail else box.height / 2)
    if button.detail:
        drawn.append(label(left, middle + 15, button.detail, faint, right - left, SMALL_TEXT))
    if button.is_unsaved:
        drawn.append(disc((box.x + box.width - 6, box.y + 6), 3, shapes.ORANGE))
    if button.menu:
        drawn.append(Line(np.add([(-7, -1.5), (-3.5, 2), (0, -1.5)], (right, middle)), faint, 1.4))
        right -= ARROW_WIDTH
    return drawn + _line(button, left + indent_of(button), right, middle, ink, faint)


def _line(control: Button | Note, left: float, right: float, y: float, ink: str, faint: str) -> list[Shape]:
    """A left-aligned label, and a right-aligned shortcut."""
    if not control.shortcut:
        return [label(left, y, control.label, ink, right - left + PADDING / 2)]
    shortcut = label(0, y + 0.5, control.shortcut, faint, (right - left) / 2 + PADDING, SMALL_TEXT)
    room = right - left - shortcut.width
    return [shortcut._replace(x=right - shortcut.width), label(left, y, control.label, ink, room)]


def _note(note: Note, box: Box, style: PanelStyle) -> list[Shape]:
    middle = box.y + box.height / 2
    if style not in BACKGROUNDS:
        return _line(note, *_ends(box), middle, shapes.INK, shapes.FAINT)
    text = label(0, middle, note.label, shapes.INK if style == "hints" else shapes.PAPER, box.width - PADDING)
    return [text._replace(x=box.x + (box.width - text.width) / 2)]


def _field(field: TextField, box: Box, edit: TextEdit | None) -> list[Shape]:
    box = box._replace(y=box.y + 1, height=box.height - 2)
    drawn = card(box, shapes.PAPER if edit else shapes.BACKGROUND, shapes.BLUE if edit else shapes.EDGE)
    left, right, middle = box.x + 6, box.x + box.width - 4, box.y + box.height / 2
    if field.caption:
        drawn.append(caption := label(left, middle, field.caption, shapes.FAINT, right - left, SMALL_TEXT))
        left += caption.width + 5
    if edit is None:
        return [*drawn, label(left, middle, field.text, shapes.INK, right - left, 12)]
    caret, room = len(edit.text) if edit.caret is None else edit.caret, right - left - 8
    # Skip as many leading characters as it takes to keep the caret in view.
    first = bisect_left(range(caret), True, key=lambda start: width_of(edit.text[start:caret], 12) <= room)
    x = left + width_of(edit.text[first:caret], 12)
    mark = (
        Box(left, middle - 8, x - left, 16, shapes.BLUE + "40")
        if edit.caret is None and caret
        else Box(x, middle - 8, 1, 16, shapes.INK)
    )
    return [*drawn, mark, label(left, middle, edit.text[first:], shapes.INK, right - left, 12)]


def _bar(title: str, box: Box, start: float, length: float) -> list[Shape]:
    """A title over a track, which is filled for `length` pixels from `start`."""
    (left, right), track = _ends(box), box.y + box.height - 11
    return [
        label(left, box.y + 11, title, shapes.INK, right - left + PADDING, 12),
        Box(left, track - 2, right - left, 4, shapes.EDGE, 2),
        Box(left + start, track - 2, length, 4, shapes.BLUE),
    ]


def _slider(slider: Slider, box: Box, is_hovered: bool) -> list[Shape]:
    knob, zero, *ticks = (_x_of(box, value, slider.span) for value in (slider.value, 0, *slider.ticks))
    track = box.y + box.height - 11
    return [
        *(Box(tick - 0.5, track - 5, 1, 10, shapes.DISABLED) for tick in ticks),
        *_bar(slider.label, box, min(knob, zero) - box.x - PADDING, abs(knob - zero)),
        disc((knob, track), 7 if is_hovered else 6, shapes.BLUE),
    ]
