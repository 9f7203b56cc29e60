"""The editor's interface to a front end, which supplies the window, the events and the time."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose
from morphpose._base.arrays import U8, finite
from morphpose._editor import marks
from morphpose._editor.blending import describe_error
from morphpose._editor.drags import Drag
from morphpose._editor.events import LEFT, MIDDLE, RIGHT, Event, Pixel
from morphpose._editor.modes.mode import ModeSwitcher, ShownPose
from morphpose._editor.modes.recording import Recording
from morphpose._editor.modes.viewing import Viewing
from morphpose._editor.session import Session
from morphpose._editor.shapes import Box, Shape
from morphpose._editor.storage.file_commands import FileCommands
from morphpose._editor.storage.project_file import ProjectFile
from morphpose._editor.storage.recovery import Recovery
from morphpose._editor.thumbnails import Thumbnails
from morphpose._editor.ui.commands import Commands
from morphpose._editor.ui.controls import Action, Button, Panel, PlacedControl, Slider, TextField
from morphpose._editor.ui.key_menu import key_menu
from morphpose._editor.ui.layout import BELOW_TOOLBAR, EDGE, GAP, lay_out
from morphpose._editor.view3d.picking import hit_at, surface_fractions
from morphpose._geometry.materials import Shading
from morphpose._model.model import Model
from morphpose._project import load_project
from morphpose._rendering.ground import Ground
from morphpose._rendering.scene import Scene
from morphpose._rendering.view import View
from morphpose._spaces.keys import Keys
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State

KEY_NAMES = {" ": "Space", "Escape": "Esc"}
JOB_POLL_SECONDS = 0.1  # the interval between frames while a job runs
MAX_HIGHLIGHTED = 0.6  # a node that moves more of the surface than this would tint the whole model
SLIDING = -1  # stands for the mouse button in an ActiveDrag while a slider is held

Cursor = Callable[[], ArrayLike | None]  # gives a point of the pad, or None to leave it to the pointer


class Frame(NamedTuple):
    """What to draw, from back to front: `shapes.BACKGROUND`, the field, the scene, the shapes, the panels."""

    field: U8 | None  # RGBA (H, W, 4), stretched over the window; the same array until it changes
    scene: Scene
    ground: Ground | None  # the scene's, scrolled by as far as a gait has walked
    pose: Pose
    view: View
    shading: Shading
    highlight: int  # the index of the node to tint, or -1
    shapes: list[Shape]
    panels: list[Panel]
    # Seconds until the next frame is due: 0 while playing, None if only input changes it.
    redraw_in: float | None


class ActiveDrag(NamedTuple):
    """A drag in progress, with the state to restore if Esc cancels it."""

    button: int
    drag: Drag
    before: State


def space_to_edit(model_or_space: Model | PoseSpace, project: Path | None = None) -> PoseSpace:
    """The space to open: the one given, or for a model, the project's if it exists, or else a new one."""
    if isinstance(model := model_or_space, Model):
        model_or_space = (
            load_project(project, model=model) if project and project.exists() else PoseSpace(model)
        )
    if not isinstance(model_or_space, PoseSpace):
        raise TypeError(
            f"expected a Model or a PoseSpace, not {type(model_or_space).__name__}; "
            "morphpose.load and load_project read them from files"
        )
    return model_or_space


class Editor:
    """Edits `space` in place. Other code may also edit it between calls.

    `close` is the action of the Quit button, which is left out without it. `log` is called with a line about
    each save and export. `cursor` is called for each frame.
    """

    def __init__(
        self,
        space: PoseSpace,
        size: Pixel,
        project: ProjectFile,
        *,
        recovery: Recovery | None = None,
        close: Action | None = None,
        log: Callable[[str], None] = lambda _: None,
        cursor: Cursor = lambda: None,
    ) -> None:
        space._store.refit()  # fitting again repeats the scheme's warnings, so the editor can show them
        self.session = Session(space, size)
        self.switcher = ModeSwitcher(self.session, Viewing)
        self._log, self._cursor = log, cursor
        files = FileCommands(self.switcher, project, self.report)
        self._commands = Commands(self.switcher, files, recovery or Recovery(space, ()), close)
        self._thumbnails = Thumbnails()
        self._scene: tuple[tuple[object, ...], Scene] | None = None
        self._active_drag: ActiveDrag | None = None
        self._state = self.session.state  # compared with the space's state, to detect edits by other code
        self._reconcile()
        self._lay_out()

    @property
    def is_dragging(self) -> bool:
        return self._active_drag is not None

    @property
    def can_cancel(self) -> bool:
        """Whether there is a menu, a drag or a mode for Esc to cancel."""
        return bool(self.session.ui.menu or self._active_drag) or self.switcher.mode.can_cancel

    def handle(self, event: Event) -> None:
        self._catch_up(event.time)
        with self._showing_warnings():
            try:
                self._dispatch(event)
            except (ValueError, OSError) as error:
                self.session.ui.say(str(error), error=True)
        self._reconcile()
        if event.kind not in ("move", "leave"):
            self._lay_out()

    def frame(self, time: float) -> Frame:
        self._catch_up(time)
        session, mode = self.session, self.switcher.mode
        session.blender.error = ""
        with self._showing_warnings():
            self._read_cursor()
            shown, view = mode.shown(), mode.viewport.view
            has_field = session.options.field and session.selection.key
            field = session.blender.field(session.pad.mapping, session.selection.key) if has_field else None
        self._lay_out()
        # The highlight is off while a slider is held, so that a morph's effect is easy to see.
        is_sliding = self._active_drag and self._active_drag.button == SLIDING
        is_highlighted = (
            mode.has_selection
            and session.selection.is_shown
            and surface_fractions(session.model)[session.selection.node] <= MAX_HIGHLIGHTED
            and not is_sliding
        )
        highlight, shapes = session.selection.node if is_highlighted else -1, self._shapes(shown)
        scene = self._current_scene()
        return Frame(
            field,
            scene,
            scene.ground and scene.ground.scrolled(session.blender.walked),
            shown.pose,
            view,
            session.state.display.shading,
            highlight,
            shapes,
            self.panels,
            self._redraw_in(),
        )

    def finish(self, time: float) -> None:
        """Call before closing. A take that is being recorded is saved as a new take, and replaces none."""
        self.session.clock.advance(time)
        self._reconcile()
        if isinstance(mode := self.switcher.mode, Recording):
            mode.plan = mode.plan._replace(is_new=True)
        self.switcher.end_recording()

    def finish_job(self) -> None:
        """Wait for the running job, if there is one, and report its outcome."""
        if job := self.session.ui.job:
            outcome, self.session.ui.job = job.finish(), None
            self.report(*outcome)

    def report(self, line: str, failed: bool) -> None:
        self.session.ui.say(line, error=failed)
        self._log(line)

    @contextmanager
    def _showing_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            yield
        for warning in caught:
            self.session.ui.say(str(warning.message), error=True)

    # Staying in step with the space

    def _catch_up(self, time: float) -> None:
        session = self.session
        session.clock.advance(time)
        if session.ui.job and session.ui.job.done:
            self.finish_job()
        if session.state is not self._state:
            self._active_drag = (
                None  # other code has edited the space, and may have removed what was being dragged
            )
        self._reconcile()

    def _reconcile(self) -> None:
        self.session.reconcile(may_refit=self._active_drag is None and not self.switcher.mode.is_recording)
        self.switcher.mode.update()
        self._state = self.session.state
        if self._active_drag is None:
            self.session.space._store.commit()  # ends the undo step, so a whole drag is one step

    def _lay_out(self) -> None:
        self.panels = lay_out(self.switcher, self._commands)
        persistent = ("modes", "tools", "hints", "playback", "timeline", "edits", "side", "morphs")
        is_clear = self.switcher.mode.ignores_controls
        self.session.pad.covered = (
            [] if is_clear else [box.box for box in self.panels if box.name in persistent]
        )

    @property
    def _timeline(self) -> Box | None:
        return next((panel.box for panel in self.panels if panel.name == "timeline"), None)

    # Frames

    def _read_cursor(self) -> None:
        """The function is a user's code, so an error is shown and not raised. The cursor then stays put."""
        pointer = self.session.pointer
        try:
            given = self._cursor()
            point = None if given is None else np.atleast_1d(finite(given, "the cursor", "..."))
            pointer.driven = (
                None if point is None else finite(point, "the cursor", self.session.pad.dims).copy()
            )
        except (Exception, SystemExit) as error:
            self.session.blender.error = f"Reading the cursor failed: {describe_error(error)}"
        if pointer.driven is not None:
            self.switcher.mode.pointer_moved()

    def _shapes(self, shown: ShownPose) -> list[Shape]:
        session, mode = self.session, self.switcher.mode
        pointer = session.pointer.pixel if session.pointer.on_pad and not self._active_drag else None
        hovered = session.pad.key_at(pointer) if pointer and not mode.is_recording else None
        marked = mode.posed_key or (session.selection.key if session.options.field else None)
        keys = session.state.keys if session.options.thumbnails else Keys()
        pictures = self._thumbnails.of(session.model, keys, is_busy=self.is_dragging)
        if mode.button != "View":  # while posing, recording or playing, no thumbnail may cover the figure
            pictures = marks.clear_of_figure(session, pictures, hovered)
        points = session.pad.sites if shown.cursor is None else np.vstack([session.pad.sites, shown.cursor])
        return [
            *session.pad.mapping.guides(points),
            *mode.paths(),
            *marks.markers(session, shown.weights, marked, hovered, pictures),
            *mode.overlays(shown, pointer),
            *(mode.timeline_shapes(self._timeline) if self._timeline else ()),
        ]

    def _current_scene(self) -> Scene:
        model, ground, bones = inputs = (
            self.session.model,
            self.session.has_ground,
            self.session.state.display.bones,
        )
        if not self._scene or self._scene[0] != inputs:
            self._scene = inputs, Scene.of(model, ground=ground, skeleton=bones)
        return self._scene[1]

    def _redraw_in(self) -> float | None:
        session = self.session
        left = min((message.ends for message in session.ui.messages), default=0) - session.clock.now
        waits = (
            self.switcher.mode.redraw_in,
            0 if self._thumbnails.is_behind else None,
            JOB_POLL_SECONDS if session.ui.job else None,
            left if 0 < left < np.inf else None,
        )
        return min((wait for wait in waits if wait is not None), default=None)

    # Events

    def _dispatch(self, event: Event) -> None:
        session, active = self.session, self._active_drag
        if event.kind in ("move", "press", "release", "wheel"):
            self._move(event.pixel)
        match event.kind:
            case "press" if active is None or active.button in (
                event.button,
                SLIDING,
            ):  # if a drag is active, its release was lost
                self._press(event)
            case "release" if active and active.button == event.button:
                self._active_drag = None
                active.drag.release()
            case "wheel" if event.amount:
                self.switcher.mode.move_camera(self.switcher.mode.viewport.zoomed(event.amount, event.pixel))
            case "key":
                self._press_key(event)
            case "use" | "slide":
                self._use(event)
            case "leave":
                session.pointer.on_pad = False
            case "resize" if min(event.x, event.y) >= 1:
                session.pad.size = event.x, event.y

    def _move(self, pixel: Pixel) -> None:
        session, mode = self.session, self.switcher.mode
        session.pointer.pixel, session.pointer.on_pad = pixel, True
        mode.pointer_moved()
        if self._active_drag:
            self._active_drag.drag.move(pixel)
        elif session.options.field and not mode.posed_key and not mode.is_recording:
            session.selection.key = session.pad.key_at(pixel) or session.selection.key

    def _press(self, event: Event) -> None:
        session, mode, before = self.session, self.switcher.mode, self.session.state
        self._active_drag, menu, session.ui.menu = None, session.ui.menu, None
        drag: Drag | None = None
        if event.button == RIGHT:
            drag = mode.camera_drag(event.pixel, pans=event.shift)
            drag.click = lambda: self._right_click(event.pixel)
        elif event.button == MIDDLE or (event.button == LEFT and event.shift and not mode.ignores_controls):
            drag = mode.middle_drag(event.pixel)
        elif event.button == LEFT and not menu:
            box = self._timeline
            drag = (
                mode.timeline_drag(box, event.pixel)
                if box and box.holds(event.pixel)
                else mode.left_drag(event.pixel)
            )
        self._active_drag = ActiveDrag(event.button, drag, before) if drag else None

    def _right_click(self, pixel: Pixel) -> None:
        session, mode = self.session, self.switcher.mode
        if (key := session.pad.key_at(pixel)) and not mode.is_recording:
            session.ui.menu = key_menu(self.switcher, key), Box(*pixel, 0, 0)
        elif mode.has_selection and (hit := hit_at(session.model, mode.shown().pose, mode.viewport, pixel)):
            session.selection.select(hit.node)

    def _use(self, event: Event) -> None:
        self._lay_out()
        found = ((panel, item) for panel in self.panels for item in panel.items if item.id == event.control)
        panel, item = next(found, (None, None))
        if event.kind == "use":
            self._active_drag = None
        if panel and item:
            self._use_control(panel, item, event)

    def _use_control(self, panel: Panel, item: PlacedControl, event: Event) -> None:
        session, control = self.session, item.control
        if isinstance(control, Slider):
            if event.kind == "slide" and not self._active_drag:
                self._active_drag = ActiveDrag(SLIDING, Drag(event.pixel), session.state)
            control.change(min(max(event.amount, control.span[0]), control.span[1]))
        elif isinstance(control, TextField):
            control.enter(event.key)
            if panel.style == "menu" and not control.is_live:
                session.ui.menu = None
            elif panel.style == "menu" and event.kind == "use":
                self._use_only_result(event)
        elif isinstance(control, Button):
            if panel.name == "question":
                session.ui.drop_question()
            box = item.box._replace(
                x=panel.box.x + item.box.x, y=panel.box.y + min(item.box.y, panel.box.height)
            )
            self._run(control, session.ui.menu[1] if session.ui.menu and panel.style == "menu" else box)

    def _use_only_result(self, event: Event) -> None:
        """Enter in a menu's search field uses the row that it has found, if there is just one."""
        self._lay_out()
        if len(results := self.panels[-1].items) == 1:
            self._use_control(self.panels[-1], results[0], event)

    def _run(self, button: Button, anchor: Box) -> None:
        session = self.session
        opens = button.menu and not (session.ui.menu and session.ui.menu[0].name == button.menu.name)
        if not button.keeps_menu:
            session.ui.menu = (button.menu, anchor) if button.menu and opens else None
        if button.menu:
            session.ui.searches.pop(button.menu.name, None)
        elif button.action:
            button.action()

    def _press_key(self, event: Event) -> None:
        if event.key == "Escape" and self.can_cancel:
            self._cancel()
            return
        key = event.key.upper() if event.key.isalpha() and len(event.key) == 1 else event.key
        control, shift = "Ctrl+" if event.ctrl else "", "Shift+" if event.shift else ""
        name, find = KEY_NAMES.get(key, key), self._commands.for_shortcut
        if button := find(control + shift + name) or find(control + name):
            if not (self.switcher.mode.is_recording and name.startswith("Arrow")):
                self._active_drag = None
                self._reconcile()
            self._run(button, Box(0, BELOW_TOOLBAR - GAP, self.session.pad.size[0] - EDGE, 0))

    def _cancel(self) -> None:
        """Close the menu, or else cancel the drag, or else the mode. A dragged recording cancels both."""
        session, active, mode = self.session, self._active_drag, self.switcher.mode
        if session.ui.menu:
            session.ui.menu = None
            return
        if active:
            self._active_drag = None
            session.restore(active.before)
        if mode.can_cancel and (mode.is_recording or not active):
            mode.cancel()
