"""The controls, as data. The desktop draws them, and a browser makes an element of each."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from morphpose._editor.shapes import Box

Action = Callable[[], object]
PanelStyle = Literal["bar", "card", "menu", "hints", "message", "error"]


class Button(NamedTuple):
    """It runs its `action` or opens its `menu`. With neither, it is disabled."""

    label: str
    action: Action | None = None
    shortcut: str = ""
    active: bool | None = None  # None if it is neither a switch nor one of several choices
    menu: Menu | None = None
    detail: str = ""  # a second line
    depth: int = 0  # in a tree
    is_red: bool = False
    is_unsaved: bool = False  # a dot says that there is work for it to save

    def only_if(self, condition: object) -> Button:
        return self if condition else self._replace(action=None, menu=None)

    @property
    def enabled(self) -> bool:
        return bool(self.action or self.menu)


class TextField(NamedTuple):
    """`enter` hears the text on Enter or on leaving the field; if it `is_live`, after every letter."""

    label: str
    text: str
    enter: Callable[[str], object]
    caption: str = ""  # before the text
    width: float = 0  # or with 0, its share of the row
    is_live: bool = False
    takes_focus: bool = False
    needs_enter: bool = False  # it starts a command, so leaving it does nothing


class Slider(NamedTuple):
    label: str
    value: float
    span: tuple[float, float]
    change: Callable[[float], object]
    ticks: tuple[float, ...] = ()


class Note(NamedTuple):
    label: str
    shortcut: str = ""


class ProgressBar(NamedTuple):
    label: str
    fraction: float


Control = Button | TextField | Slider | Note | ProgressBar
Row = Sequence[Control]


class Menu(NamedTuple):
    name: str
    items: Callable[[], Sequence[Control]]  # asked for each frame while it is open


class PlacedControl(NamedTuple):
    """The `id` is made of labels, so a click that arrives late never lands on another control."""

    id: str
    control: Control
    box: Box  # from the top left of its panel's content


class Panel(NamedTuple):
    """It scrolls if its content is taller than its box. The pointer passes through one that `is_inert`."""

    name: str
    style: PanelStyle
    box: Box
    items: list[PlacedControl]
    content_height: float
    is_inert: bool = False


def number_field(
    label: str, text: str, change: Callable[[float], object], caption: str = "", width: float = 0
) -> TextField:
    def enter(typed: str) -> None:
        try:
            number = float(typed.replace(",", ".").replace("−", "-"))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError(f"{label} must be a number, not {typed!r}")
        change(number)

    return TextField(label, text, enter, caption, width)


def slider_row(slider: Slider) -> Row:
    """With a field to type its value in."""
    return slider, number_field(f"{slider.label} value", f"{slider.value:z.2f}", slider.change, width=48)
