"""What every mode has, and the machine that is in one of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.session import Session
from morphpose._editor.shapes import Shape
from morphpose._editor.ui.controls import Action, Row
from morphpose._editor.view3d.viewport import Viewport
from morphpose._rendering.view import View

DEPTH_STEP = 0.04  # of the figure's size


class ShownPose(NamedTuple):
    pose: Pose
    weights: F64 | None = None  # if it is a blend
    cursor: F64 | None = None


class ModeSwitcher:
    """`default` makes the mode to start in, and to fall back to."""

    def __init__(self, session: Session, default: Callable[[ModeSwitcher], Mode]) -> None:
        self.session, self._default = session, default
        self.mode = default(self)

    def enter(self, mode: Mode) -> None:
        previous, self.mode, self.session.ui.menu = self.mode, mode, None  # a menu may be the old mode's own
        previous.end()
        mode.begin()

    def enter_default(self) -> None:
        self.enter(self._default(self))

    def end_recording(self) -> None:
        """So that the space holds all that has been performed."""
        if self.mode.is_recording:
            self.enter_default()


class Mode(ABC):
    button: str  # the one of the toolbar's four that is lit
    has_selection = False  # the selected piece is marked, and a right click selects another
    touch_hovers = False  # a finger moves the pointer, and doesn't drag
    is_recording = False  # or about to be, so every move of the pointer counts
    ignores_controls = False  # even one on a control
    can_cancel = False  # Esc gives it up
    posed_key = ""

    def __init__(self, switcher: ModeSwitcher) -> None:
        self.switcher, self.session = switcher, switcher.session

    def begin(self) -> None:
        """It has become the mode."""
        self.session.camera.watch(None, reframe=False)

    def end(self) -> None:  # noqa: B027 (most modes have nothing to finish)
        """It is the mode no longer."""

    def update(self) -> None:  # noqa: B027
        """Time has passed, or the space has changed. It may enter another mode."""

    def return_mode(self) -> Mode:
        """The mode to come back to, after one that interrupts this."""
        return self

    def cancel(self) -> None:
        self.switcher.enter(self.return_mode())

    # What is shown

    @abstractmethod
    def shown(self) -> ShownPose: ...

    @abstractmethod
    def hints(self) -> list[str]:
        """What can be done now, the most useful first."""

    @property
    def camera_seconds(self) -> float | None:
        """How far into the motion the camera has followed the figure."""
        return None

    @property
    def viewport(self) -> Viewport:
        return self.session.camera.viewport(self.session.pad.size, self.camera_seconds)

    @property
    def redraw_in(self) -> float | None:
        """Seconds until the picture changes by itself."""
        return None

    def paths(self) -> list[Shape]:
        """What lies under the markers."""
        return []

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        """What lies over them. `pointer` is None unless it hovers over the pad."""
        return []

    def side_panel(self) -> tuple[Sequence[Row], Sequence[Row]]:
        """The rows of the side panel, and of the list below it."""
        return (), ()

    def timeline(self) -> Row:
        return ()

    # What is done

    def shortcuts(self) -> Mapping[str, Action]:
        def push(steps: int) -> None:
            self.session.pad.depth_offset += steps * DEPTH_STEP

        return (
            {"ArrowUp": lambda: push(1), "ArrowDown": lambda: push(-1)} if self.session.pad.dims == 3 else {}
        )

    def pointer_moved(self) -> None:  # noqa: B027
        """To `session.pointer.pixel`."""

    def left_drag(self, pixel: Pixel) -> Drag | None:
        return self.camera_drag(pixel, pans=False)

    def middle_drag(self, pixel: Pixel) -> Drag | None:
        """Or the left button with Shift."""
        return self.camera_drag(pixel, pans=True)

    def move_camera(self, view: View) -> None:
        self.session.camera.move(view, self.camera_seconds)

    def camera_drag(self, pixel: Pixel, *, pans: bool) -> Drag:
        change = Viewport.panned if pans else Viewport.orbited
        drag: Drag = Drag(pixel, lambda end: self.move_camera(change(self.viewport, drag.last or pixel, end)))
        return drag
