"""The base class of the modes, and the state machine that switches between them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.session import Session
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.ui.controls import Action, Row
from morphpose._editor.view3d.viewport import Viewport
from morphpose._rendering.view import View

DEPTH_STEP = 0.04  # how far Up and Down move a 3D pad's cursor, in figure sizes


class ShownPose(NamedTuple):
    pose: Pose
    weights: F64 | None = None  # the keys' weights, if the pose is a blend
    cursor: F64 | None = None  # the point of the pad to mark, if any


class ModeSwitcher:
    """Holds the current mode. `default` creates the mode to start in and to fall back to."""

    def __init__(self, session: Session, default: Callable[[ModeSwitcher], Mode]) -> None:
        self.session, self._default = session, default
        self.mode = default(self)

    def enter(self, mode: Mode) -> None:
        previous, self.mode = self.mode, mode
        self.session.ui.menu = None  # its actions may belong to the previous mode
        previous.end()
        mode.begin()

    def enter_default(self) -> None:
        self.enter(self._default(self))

    def end_recording(self) -> None:
        """Stop any recording, so that its take is in the space before a save, an export or an undo."""
        if self.mode.is_recording:
            self.enter_default()


class Mode(ABC):
    button: str  # the label of the toolbar's button that is active in this mode
    has_selection = False  # the selected node is highlighted, and a right click selects another
    touch_hovers = False  # a moving finger acts as a hovering mouse, not as a drag
    is_recording = False  # recording or about to, so no pointer move may be dropped
    ignores_controls = False  # the toolbar is disabled, and a click on it goes to the pad
    can_cancel = False  # Esc calls `cancel`
    posed_key = ""  # the key that is being posed, if any

    def __init__(self, switcher: ModeSwitcher) -> None:
        self.switcher, self.session = switcher, switcher.session

    def begin(self) -> None:
        """Called when this becomes the current mode."""
        self.session.camera.watch(None, reframe=False)

    def end(self) -> None:  # noqa: B027 (most modes have nothing to finish)
        """Called when another mode replaces this one."""

    def update(self) -> None:  # noqa: B027
        """Called before each frame and around each event, to react to time or edits. It may switch modes."""

    def return_mode(self) -> Mode:
        """The mode to return to when this one is cancelled, or after a mode that interrupted it."""
        return self

    def cancel(self) -> None:
        self.switcher.enter(self.return_mode())

    # What is shown

    @abstractmethod
    def shown(self) -> ShownPose: ...

    @abstractmethod
    def hints(self) -> list[str]:
        """The hints for the bottom of the window, the most useful first."""

    @property
    def camera_seconds(self) -> float | None:
        """The playback position at which a following camera is evaluated, or None for the rest pose."""
        return None

    @property
    def viewport(self) -> Viewport:
        return self.session.camera.viewport(self.session.pad.size, self.camera_seconds)

    @property
    def redraw_in(self) -> float | None:
        """Seconds until the next frame is due, or None if only input changes the picture."""
        return None

    def paths(self) -> list[Shape]:
        """Shapes to draw under the markers."""
        return []

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        """Shapes to draw over the markers. `pointer` is None unless it is hovering over the pad."""
        return []

    def side_panel(self) -> tuple[Sequence[Row], Sequence[Row]]:
        """The side panel's fixed rows, and the rows of the scrolling list below them."""
        return (), ()

    def timeline_controls(self) -> tuple[Row, Row] | None:
        """The controls on the left and the right of the timeline; or None if the mode has no timeline."""
        return None

    def timeline_shapes(self, box: Box) -> list[Shape]:
        return []

    # Input

    def shortcuts(self) -> Mapping[str, Action]:
        def change_depth(steps: int) -> None:
            self.session.pad.depth_offset += steps * DEPTH_STEP

        return (
            {"ArrowUp": lambda: change_depth(1), "ArrowDown": lambda: change_depth(-1)}
            if self.session.pad.dims == 3
            else {}
        )

    def pointer_moved(self) -> None:  # noqa: B027
        """Called after `session.pointer` has moved."""

    def left_drag(self, pixel: Pixel) -> Drag | None:
        return self.camera_drag(pixel, pans=False)

    def timeline_drag(self, box: Box, pixel: Pixel) -> Drag | None:
        """Start a drag of the timeline, which is at `box`."""
        return None

    def middle_drag(self, pixel: Pixel) -> Drag | None:
        """Start a drag with the middle button, or with Shift and the left button."""
        return self.camera_drag(pixel, pans=True)

    def move_camera(self, view: View) -> None:
        self.session.camera.move(view, self.camera_seconds)

    def camera_drag(self, pixel: Pixel, *, pans: bool) -> Drag:
        change = Viewport.panned if pans else Viewport.orbited
        drag: Drag = Drag(pixel, lambda end: self.move_camera(change(self.viewport, drag.last or pixel, end)))
        return drag
