"""The editor as a front end sees it. It has no window and no clock of its own."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8
from morphpose._base.errors import LimitError
from morphpose._editor import guidance, marks
from morphpose._editor.commands import Action, Command, Commands
from morphpose._editor.controls import Button, Slider
from morphpose._editor.drags import Drag, start_drag
from morphpose._editor.events import LEFT, Event, Pixel
from morphpose._editor.layout import Layout
from morphpose._editor.session import Mode, Session, check_flat
from morphpose._editor.shapes import Shape
from morphpose._geometry.model import Model
from morphpose._rendering.settings import Shading
from morphpose._rendering.view import View
from morphpose._spaces.space import PoseSpace, state_of

KEY_NAMES = {" ": "Space", "Escape": "Esc"}


class Frame(NamedTuple):
    """What to draw, from back to front: `shapes.BACKGROUND`, the field, the model, the shapes."""

    field: U8 | None  # RGBA (H, W, 4), stretched over the window; the same array until it changes
    model: Model
    pose: Pose
    view: View
    shading: Shading
    highlight: int  # a node, or -1
    shapes: list[Shape]
    wake: float | None  # seconds until the picture changes by itself: 0 while it plays, None if it won't


def space_to_edit(model_or_space: Model | PoseSpace) -> PoseSpace:
    """The space itself, or a new one for a model."""
    if isinstance(model_or_space, Model):
        return PoseSpace(model_or_space)
    if not isinstance(model_or_space, PoseSpace):
        raise TypeError(
            f"expected a Model or a PoseSpace, not {type(model_or_space).__name__}; "
            "morphpose.load and load_project read them from files"
        )
    check_flat(model_or_space)
    return model_or_space


class Editor:
    """Edits `space` in place; other code may edit it too, between calls.

    `host` has what the front end can do itself, for the editor to offer: any of "save", "export" and "quit".
    """

    def __init__(
        self, space: PoseSpace, size: tuple[float, float], host: Mapping[str, Action] | None = None
    ) -> None:
        self.session = Session(space, *size)
        self._commands = Commands(self.session, host or {})
        self._drag: Drag | None = None
        self._menu = ""
        self._scrolls: dict[str, int] = {}
        self._hovering = False
        self._state = state_of(space)  # as the editor last left it

    def handle(self, event: Event) -> None:
        self._catch_up(event.time)
        try:
            self._dispatch(event)
        except LimitError as error:
            self.session.say(str(error), error=True)
        self._settle()

    def frame(self, time: float) -> Frame:
        self._catch_up(time)
        session = self.session
        pose, weights = session.shown()
        pointer = session.pointer if self._hovering and not self._drag else None
        hovered = session.key_at(pointer) if pointer and not session.recorder else None
        layout = self._layout()
        buttons, panels = layout.shapes(None if hovered and not self._menu else pointer)
        shows_field = session.shows_field and session.key
        field = session.blending.field(session.pad, session.key) if shows_field else None
        shapes = [
            *marks.path(session),
            *guidance.captions(session),
            *buttons,
            *marks.markers(session, weights, hovered),
            *marks.pointers(session, pose, pointer),
            *panels,
        ]
        highlight = self._highlight(layout)
        return Frame(
            field, session.model, pose, session.lens.view, session.shading, highlight, shapes, self._wake()
        )

    def finish(self, time: float) -> None:
        """Call this before closing: a take that is being recorded goes into the space."""
        self.session.now = max(time, self.session.now)
        self.session.stop_recording()

    def _catch_up(self, time: float) -> None:
        self.session.now = max(time, self.session.now)
        if state_of(self.session.space) is not self._state:
            self._drag = None  # other code has edited the space, and may have removed what was being dragged
            self._settle()

    def _settle(self) -> None:
        self.session.reconcile()
        self._state = state_of(self.session.space)
        if self._drag is None:
            self.session.history.commit()

    def _highlight(self, layout: Layout) -> int:
        """The node to tint, or -1. There is no tint while a slider is in use, so morphs can be judged."""
        session = self.session
        pixel = self._drag.start if self._drag else session.pointer
        sliding = self._hovering and isinstance(layout.control_at(pixel), Slider)
        return session.node if session.mode in (Mode.PLACE, Mode.POSE) and not sliding else -1

    def _wake(self) -> float | None:
        session = self.session
        if session.is_moving:
            return 0.0
        if session.recorder:
            return 0.25
        return session.message_ends - session.now if session.now < session.message_ends else None

    def _layout(self) -> Layout:
        return Layout(self.session, self._commands, self._menu, self._scrolls)

    def _dispatch(self, event: Event) -> None:
        if event.kind in ("move", "press", "release", "wheel"):
            self._move(event.pixel)
        match event.kind:
            case "press" if self._drag is None or self._drag.button == event.button:  # its release was lost
                self._press(event)
            case "release" if self._drag and self._drag.button == event.button:
                drag, self._drag = self._drag, None
                drag.release()
            case "wheel":
                self._scroll(event)
            case "key":
                self._type(event)
            case "leave":
                self._hovering = self.session.on_pad = False
            case "resize" if min(event.x, event.y) >= 1:
                self.session.resize(event.x, event.y)

    def _move(self, pixel: Pixel) -> None:
        self._hovering = True
        self.session.point_at(pixel)
        if self._drag:
            self._drag.move(pixel)
        elif not self.session.recorder:
            self.session.on_pad = self._is_on_pad(pixel)

    def _is_on_pad(self, pixel: Pixel) -> bool:
        """Markers lie over the buttons, and under the panels."""
        layout = self._layout()
        return not layout.panel_at(pixel) and bool(not layout.control_at(pixel) or self.session.key_at(pixel))

    def _press(self, event: Event) -> None:
        control, menu = self._layout().control_at(event.pixel), self._menu
        self._menu, self._drag = "", None
        if not menu and (event.button != LEFT or event.shift or self._is_on_pad(event.pixel)):
            self._drag = start_drag(self.session, event)
        elif isinstance(control, Slider) and event.button == LEFT:
            control.change(control.value_at(event.x))
            self._drag = Drag(LEFT, event.pixel, lambda _, end: control.change(control.value_at(end[0])))
        elif isinstance(control, Button) and event.button == LEFT:
            self._run(control.command, menu)

    def _run(self, command: Command, open_menu: str) -> None:
        self._menu = command.menu if command.menu != open_menu else ""
        self._scrolls.pop(self._menu, None)
        if command.action and command.enabled:
            command.action()

    def _scroll(self, event: Event) -> None:
        if panel := self._layout().panel_at(event.pixel):
            rows = max(1, len(panel.controls) // 4)
            self._scrolls[panel.name] = panel.first - rows * int(np.sign(event.amount))
        elif event.amount:
            self.session.viewpoint.move(self.session.lens.zoomed(event.amount))

    def _type(self, event: Event) -> None:
        key = event.key.upper() if event.key.isalpha() and len(event.key) == 1 else event.key
        if key == "Escape" and self._menu:
            self._menu = ""
            return
        control, shift = "Ctrl+" if event.ctrl else "", "Shift+" if event.shift else ""
        name, find = KEY_NAMES.get(key, key), self._commands.for_shortcut
        if command := find(control + shift + name) or find(control + name):
            self._drag = None
            self._settle()
            self._run(command, self._menu)
