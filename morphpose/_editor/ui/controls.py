"""The controls, as data. The desktop draws them itself, and the browser makes a DOM element of each."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from morphpose._editor.shapes import Box

Item = TypeVar("Item")
Action = Callable[[], object]
PanelStyle = Literal["bar", "card", "menu", "hints", "message", "error"]


class Button(NamedTuple):
    """A button that runs `action` or opens `menu`. With neither, it is disabled."""

    label: str
    action: Action | None = None
    shortcut: str = ""
    # Whether a toggle is on, or a choice is the current one; None for a plain button.
    active: bool | None = None
    menu: Menu | None = None
    detail: str = ""  # a second line of text
    depth: int = 0  # the level of indentation in a tree
    is_red: bool = False  # red instead of blue while it is active
    is_unsaved: bool = False  # draws the dot that marks unsaved work
    width: float = 0  # for a label that changes, so that its neighbours stay; 0 fits the label
    keeps_menu: bool = False  # its menu stays open, so that more can be chosen

    def only_if(self, condition: object) -> Button:
        """This button, disabled unless `condition` is true."""
        return self if condition else self._replace(action=None, menu=None)

    @property
    def enabled(self) -> bool:
        return bool(self.action or self.menu)


class TextField(NamedTuple):
    """A one-line text field. `enter` is called with the text on Enter, and on leaving it after a change."""

    label: str
    text: str
    enter: Callable[[str], object]
    caption: str = ""  # shown inside the field, before the text
    width: float = 0  # 0 divides the row equally with other such fields
    is_live: bool = False  # `enter` is also called after each keystroke
    takes_focus: bool = False  # gets the keyboard focus when it appears
    needs_enter: bool = False  # leaving the field doesn't call `enter`, since that starts a command


class Slider(NamedTuple):
    label: str
    value: float
    span: tuple[float, float]
    change: Callable[[float], object]
    ticks: tuple[float, ...] = ()  # values that the knob snaps to


class Note(NamedTuple):
    """Static text, with an optional shortcut at its right end."""

    label: str
    shortcut: str = ""


class ProgressBar(NamedTuple):
    label: str
    fraction: float


Control = Button | TextField | Slider | Note | ProgressBar
Row = Sequence[Control]


class Menu(NamedTuple):
    name: str
    items: Callable[[], Sequence[Control]]  # called for each frame while the menu is open
    head: Callable[[], Sequence[Control]] = tuple  # rows that stay above the items as those scroll


class PlacedControl(NamedTuple):
    """A control with its position. `id` is built from labels, so a late click can't hit another control."""

    id: str
    control: Control
    box: Box  # relative to the top left of its panel's content


class Panel(NamedTuple):
    """A box of controls, which scrolls if `content_height` is more than the box's height."""

    name: str
    style: PanelStyle
    box: Box
    items: list[PlacedControl]
    content_height: float
    is_inert: bool = False  # pointer events pass through it to the pad


def choices(names: Sequence[Item], current: object, choose: Callable[[Item], object]) -> list[Button]:
    return [Button(str(name), partial(choose, name), active=name == current) for name in names]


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
    """The slider, and a field in which to type its value."""
    return slider, number_field(f"{slider.label} value", f"{slider.value:z.2f}", slider.change, width=48)
