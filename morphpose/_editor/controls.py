"""Buttons, menu rows and sliders: each knows its place and how it looks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from morphpose._editor import shapes
from morphpose._editor.commands import Command
from morphpose._editor.shapes import Box, Line, Shape, card, disc
from morphpose._editor.typeface import label, width_of

PADDING = 10  # at each end of a control
SMALL_TEXT = 11
CARET = 13  # the room for the mark of a menu
SNAP = 3  # pixels within which a slider's knob sticks to a tick


def button_width(command: Command) -> int:
    shortcut = PADDING * 0.6 + width_of(command.shortcut, SMALL_TEXT) if command.shortcut else 0
    caret = CARET if command.menu else 0
    return int(width_of(command.label) + shortcut + caret) + 2 * PADDING + 1


class Button(NamedTuple):
    box: Box
    command: Command
    in_menu: bool = False
    accent: str = shapes.BLUE

    def shapes(self, hovered: bool) -> list[Shape]:
        box, command = self.box, self.command
        lit = hovered and command.enabled and bool(command.action or command.menu)
        ink, faint = (shapes.INK, shapes.FAINT) if command.enabled else (shapes.DISABLED, shapes.DISABLED)
        drawn: list[Shape] = []
        if command.active:
            drawn, ink, faint = [Box(*box[:4], self.accent, 6)], shapes.PAPER, shapes.VEIL
        elif not self.in_menu:
            drawn = card(box, shapes.HOVER if lit else shapes.PAPER)
        elif lit:
            drawn = [Box(*box[:4], shapes.HOVER, 6)]

        left, right, middle = box.x + PADDING, box.x + box.width - PADDING, box.y + box.height / 2
        if command.menu:
            drawn.append(Line(np.add([(-7, -1.5), (-3.5, 2), (0, -1.5)], (right, middle)), faint, 1.4))
            right -= CARET
        if command.shortcut:
            shortcut = label(0, middle + 0.5, command.shortcut, faint, box.width / 2, SMALL_TEXT)
            drawn.append(shortcut._replace(x=right - shortcut.width))
            right -= shortcut.width
        return [*drawn, label(left, middle, command.label, ink, right - left)]


class Slider(NamedTuple):
    box: Box
    name: str
    value: float
    span: tuple[float, float]
    change: Callable[[float], None]
    ticks: tuple[float, ...] = ()

    def value_at(self, x: float) -> float:
        for tick in self.ticks:
            if abs(x - self._x_of(tick)) <= SNAP:
                return tick
        return round(float(np.interp(x, self._ends, self.span)), 3)

    def shapes(self, hovered: bool) -> list[Shape]:
        (left, right), top, track = self._ends, self.box.y + 11, self.box.y + self.box.height - 10
        knob, zero = self._x_of(self.value), self._x_of(0)
        number = label(0, top, f"{self.value:.2f}", shapes.FAINT, right - left, SMALL_TEXT)
        return [
            label(left, top, self.name, shapes.INK, right - left - number.width - 4, SMALL_TEXT + 1),
            number._replace(x=right - number.width),
            Box(left, track - 2, right - left, 4, shapes.EDGE, 2),
            *(Box(self._x_of(tick) - 0.5, track - 5, 1, 10, shapes.DISABLED) for tick in self.ticks),
            Box(min(knob, zero), track - 2, abs(knob - zero), 4, shapes.BLUE),
            disc((knob, track), 7 if hovered else 6, shapes.BLUE),
        ]

    @property
    def _ends(self) -> tuple[float, float]:
        return self.box.x + PADDING, self.box.x + self.box.width - PADDING

    def _x_of(self, value: float) -> float:
        return float(np.interp(value, self.span, self._ends))


Control = Button | Slider


class Panel(NamedTuple):
    """A card of rows, of which `controls` are those in sight. The wheel scrolls it."""

    name: str
    box: Box
    controls: list[Control]
    first: int = 0
    total: int = 0

    def shapes(self) -> list[Shape]:
        box, drawn = self.box, card(self.box)
        if self.total > len(self.controls):
            room = box.height - 8
            length = max(room * len(self.controls) / self.total, 8)
            top = box.y + 4 + (room - length) * self.first / (self.total - len(self.controls))
            drawn.append(Box(box.x + box.width - 5, top, 3, length, shapes.DISABLED, 1.5))
        return drawn
