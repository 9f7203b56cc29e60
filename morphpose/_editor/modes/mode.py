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
from morphpose._editor.view3d.viewport import Lens
from morphpose._rendering.view import View

DEPTH_STEP = 0.04  # of the figure's size


class Shown(NamedTuple):
    pose: Pose
    weights: F64 | None = None  # if it is a blend
    cursor: F64 | None = None


class Machine:
    """`home` makes the mode to start in, and to fall back to."""

    def __init__(self, session: Session, home: Callable[[Machine], Mode]) -> None:
        self.session, self._home = session, home
        self.mode = home(self)

    def enter(self, mode: Mode) -> None:
        left, self.mode, self.session.menu = self.mode, mode, None  # a menu may be the old mode's own
        left.end()
        mode.begin()

    def go_home(self) -> None:
        self.enter(self._home(self))

    def end_recording(self) -> None:
        """So that the space holds all that has been performed."""
        if self.mode.is_recording:
            self.go_home()


class Mode(ABC):
    button: str  # the one of the toolbar's four that is lit
    selects = False  # the selected piece is marked, and a right click selects another
    finger_points = False  # a finger moves the pointer, and doesn't drag
    is_recording = False  # or about to be, so every move of the pointer counts
    takes_any_click = False  # even one on a control
    can_cancel = False  # Esc gives it up
    posed_key = ""

    def __init__(self, machine: Machine) -> None:
        self.machine, self.session = machine, machine.session

    def begin(self) -> None:
        """It has become the mode."""
        self.session.viewpoint.watch(None, reframe=False)

    def end(self) -> None:  # noqa: B027 (most modes have nothing to finish)
        """It is the mode no longer."""

    def keep_up(self) -> None:  # noqa: B027
        """Time has passed, or the space has changed. It may enter another mode."""

    def resumed(self) -> Mode:
        """The mode to come back to, after one that interrupts this."""
        return self

    def cancel(self) -> None:
        self.machine.enter(self.resumed())

    # What is shown

    @abstractmethod
    def shown(self) -> Shown: ...

    @abstractmethod
    def hints(self) -> list[str]:
        """What can be done now, the most useful first."""

    @property
    def camera_seconds(self) -> float | None:
        """How far into the motion the camera has followed the figure."""
        return None

    @property
    def lens(self) -> Lens:
        return self.session.viewpoint.lens(self.session.size, self.camera_seconds)

    @property
    def wake(self) -> float | None:
        """Seconds until the picture changes by itself."""
        return None

    def paths(self) -> list[Shape]:
        """What lies under the markers."""
        return []

    def handles(self, shown: Shown, pointer: Pixel | None) -> list[Shape]:
        """What lies over them. `pointer` is None unless it hovers over the pad."""
        return []

    def side(self) -> tuple[Sequence[Row], Sequence[Row]]:
        """The rows of the side panel, and of the list below it."""
        return (), ()

    def timeline(self) -> Row:
        return ()

    # What is done

    def shortcuts(self) -> Mapping[str, Action]:
        def push(steps: int) -> None:
            self.session.push += steps * DEPTH_STEP

        return {"ArrowUp": lambda: push(1), "ArrowDown": lambda: push(-1)} if self.session.dims == 3 else {}

    def pointer_moved(self) -> None:  # noqa: B027
        """To `session.pointer`."""

    def left_drag(self, pixel: Pixel) -> Drag | None:
        return self.camera_drag(pixel, pans=False)

    def middle_drag(self, pixel: Pixel) -> Drag | None:
        """Or the left button with Shift."""
        return self.camera_drag(pixel, pans=True)

    def look(self, view: View) -> None:
        self.session.viewpoint.move(view, self.camera_seconds)

    def camera_drag(self, pixel: Pixel, *, pans: bool) -> Drag:
        change = Lens.panned if pans else Lens.orbited
        drag: Drag = Drag(pixel, lambda end: self.look(change(self.lens, drag.last or pixel, end)))
        return drag
