"""Where the controls go. The window is the pad, so they keep to its edges."""

from collections.abc import Callable
from functools import partial

from morphpose._editor import shapes
from morphpose._editor.commands import Command, Commands
from morphpose._editor.controls import Button, Control, Panel, Slider, button_width
from morphpose._editor.events import Pixel
from morphpose._editor.session import Mode, Session
from morphpose._editor.shapes import Box, Shape

EDGE = 6  # from the window's edge to a control
GAP = 4
ROW = 26
SLIDER_ROW = 36
BELOW_TOOLBAR = EDGE + ROW + GAP
ABOVE_HELP = 64
WIDEST_BUTTON = 170
NARROWEST_PANEL = 110
MORPH_SPAN = (-0.5, 1.5)
MORE = Command("More", menu="more")
TITLES = {"schemes": "Scheme: ", "shadings": "Shading: "}  # for a menu's current choice, under More


class Layout:
    """The controls as they are now. `scrolls` has the first row in sight of each panel."""

    def __init__(self, session: Session, commands: Commands, menu: str, scrolls: dict[str, int]) -> None:
        self._session, self._scrolls = session, scrolls
        self.buttons: list[Button] = []
        self.panels: list[Panel] = []
        folded = self._add_toolbar(commands)
        if session.toolbar_yields:
            self.buttons = [_greyed(button) for button in self.buttons]
        if session.mode is Mode.POSE:
            self._add_pose_controls()
        if session.mode is Mode.CLIP:
            self._add_timeline()
        if menu:
            self._add_menu(menu, folded + commands.extras() if menu == MORE.menu else commands.menu(menu))

    def panel_at(self, pixel: Pixel) -> Panel | None:
        return next((panel for panel in reversed(self.panels) if panel.box.holds(pixel)), None)

    def control_at(self, pixel: Pixel) -> Control | None:
        if panel := self.panel_at(pixel):
            return next((control for control in panel.controls if control.box.holds(pixel)), None)
        if self._session.toolbar_yields:
            return None
        # The gaps count too, or the pose would flicker as the pointer ran along the toolbar.
        return next((button for button in self.buttons if button.box.holds(pixel, GAP / 2)), None)

    def shapes(self, pointer: Pixel | None) -> tuple[list[Shape], list[Shape]]:
        """Those of the buttons, and of the panels."""
        hovered = self.control_at(pointer) if pointer else None
        panels: list[Shape] = []
        for panel in self.panels:
            panels += panel.shapes()
            panels += [shape for control in panel.controls for shape in control.shapes(control is hovered)]
        return [shape for button in self.buttons for shape in button.shapes(button is hovered)], panels

    def _add_toolbar(self, commands: Commands) -> list[Command]:
        """Add the toolbar, and return the tools that there is no room for."""
        modes, tools = commands.modes(), commands.tools()
        room = self._session.pad.width - 2 * EDGE - _width(MORE)
        named = [mode._replace(shortcut="") for mode in modes]
        lettered = [mode._replace(label=mode.shortcut, shortcut="") for mode in modes]
        left = EDGE
        for mode in next((style for style in (modes, named) if _span(style) <= room), lettered):
            accent = shapes.RED if self._session.mode in (Mode.ARMED, Mode.RECORD) else shapes.BLUE
            self.buttons.append(Button(Box(left, EDGE, _width(mode), ROW), mode, accent=accent))
            left += _width(mode) + GAP

        shown = [tool._replace(shortcut="") for tool in tools]
        while shown and _span(shown) > room - left - GAP:
            shown.pop()
        right = self._session.pad.width - EDGE
        for tool in reversed([*shown, MORE]):
            if right - _width(tool) >= left:
                self.buttons.append(Button(Box(right - _width(tool), EDGE, _width(tool), ROW), tool))
            right -= _width(tool) + GAP
        return [tool._replace(label=TITLES.get(tool.menu, "") + tool.label) for tool in tools[len(shown) :]]

    def _add_pose_controls(self) -> None:
        session, rig, morphs = self._session, self._session.model.rig, self._session.key_pose.morphs
        width = min(max(round(session.pad.width / 4), NARROWEST_PANEL), WIDEST_BUTTON)
        left, top = session.pad.width - EDGE - width, BELOW_TOOLBAR
        groups = list(rig.morph_groups.items())
        column = Box(left, top, width, ROW + SLIDER_ROW * len(groups))
        if column.holds(tuple(session.pad.pixels(session.key_site)), ROW):
            left = EDGE  # the key that is being posed stays in sight
        if len(rig.names) > 1:
            self.buttons.append(
                Button(Box(left, top, width, ROW), Command(rig.names[session.node], menu="pieces"))
            )
            top += ROW + GAP

        def slider(row: int, box: Box) -> Slider:
            name, (first, *_) = groups[row]
            return Slider(box, name, morphs[first], MORPH_SPAN, partial(session.set_morph, name), (0, 1))

        if groups:
            room = Box(left, top, width, session.pad.height - ABOVE_HELP - top)
            self._add_panel("morphs", room, SLIDER_ROW, len(groups), slider)

    def _add_timeline(self) -> None:
        session = self._session

        def slider(_: int, box: Box) -> Slider:
            return Slider(
                box, session.clip_name, session.clip_seconds, (0, session.clip.duration), session.seek
            )

        room = Box(EDGE, BELOW_TOOLBAR, min(300, session.pad.width - 2 * EDGE), SLIDER_ROW)
        self._add_panel("timeline", room, SLIDER_ROW, 1, slider)

    def _add_menu(self, name: str, rows: list[Command]) -> None:
        pad = self._session.pad
        anchor = next((button.box for button in self.buttons if button.command.menu == name), None)
        right, top = (
            (anchor.x + anchor.width, anchor.y + ROW + GAP) if anchor else (pad.width - EDGE, BELOW_TOOLBAR)
        )
        longest = sorted(rows, key=lambda row: len(row.label + row.shortcut))[-8:]
        width = min(max(map(button_width, longest), default=0) + 6 * GAP, 380, pad.width - 2 * EDGE)
        room = Box(max(right - width, EDGE), top, width, pad.height - EDGE - top)
        chosen = 0 if name == MORE.menu else next((i for i, row in enumerate(rows) if row.active), 0)
        self._add_panel(name, room, ROW, len(rows), lambda i, box: Button(box, rows[i], in_menu=True), chosen)

    def _add_panel(
        self,
        name: str,
        room: Box,
        row_height: int,
        total: int,
        row: Callable[[int, Box], Control],
        start: int = 0,
    ) -> None:
        """Add a panel of `total` rows, making those that fit. At first, row `start` is in the middle."""
        count = min(total, max(1, int((room.height - 2 * GAP) // row_height)))
        first = min(max(self._scrolls.get(name, start - count // 2), 0), total - count)
        controls = [
            row(first + i, Box(room.x + GAP, room.y + GAP + i * row_height, room.width - 2 * GAP, row_height))
            for i in range(count)
        ]
        self.panels.append(
            Panel(name, room._replace(height=count * row_height + 2 * GAP), controls, first, total)
        )


def _greyed(button: Button) -> Button:
    return button._replace(command=button.command._replace(enabled=False))


def _span(commands: list[Command]) -> int:
    return sum(_width(command) + GAP for command in commands)


def _width(command: Command) -> int:
    return min(button_width(command), WIDEST_BUTTON)
