"""Waiting for the click that places a new key."""

from morphpose._animation.pose import Pose
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Machine, Mode, Shown
from morphpose._editor.modes.posing import Posing
from morphpose._editor.modes.viewing import key_drag
from morphpose._editor.shapes import Shape, disc
from morphpose._spaces.cycles import Cycle


class Placing(Mode):
    """The key is `held`, or else the pose that was shown. One that is a frame of a clip `returns` to that.

    With `anywhere`, which the P key passes, a click on the toolbar places it too. Someone who came by the
    toolbar may have no keyboard, and needs the toolbar to cancel.
    """

    button = "Pose"
    selects = can_cancel = True

    def __init__(
        self,
        machine: Machine,
        held: Pose | Cycle | None = None,
        name: str | None = None,
        *,
        anywhere: bool = False,
        returns: bool = False,
    ) -> None:
        super().__init__(machine)
        self._back, self._model = machine.mode.resumed(), self.session.model
        self._held, self._name = held or machine.mode.shown().pose, name
        self.takes_any_click, self._returns = anywhere, returns

    def begin(self) -> None:
        """The camera and the clock stay as they were."""
        self.session.clock.pause_at(self.session.clock.seconds)

    def resumed(self) -> Mode:
        return self._back

    def keep_up(self) -> None:
        if self.session.model is not self._model:
            self.machine.go_home()
        else:
            self._back.keep_up()

    @property
    def camera_seconds(self) -> float | None:
        return self._back.camera_seconds

    def shown(self) -> Shown:
        held, session = self._held, self.session
        pose = held.clip(held.clip.start) if isinstance(held, Cycle) else held
        if not session.on_pad:
            return Shown(pose)
        cursor, pose = session.led_to(session.cursor, pose)
        return Shown(pose, None, cursor)

    def hints(self) -> list[str]:
        about = (
            "It starts from the pose that you see" if isinstance(self._held, Pose) else "It is the whole clip"
        )
        replaces = ["A click on a marker replaces that key"] if self._returns and self.session.key else []
        return ["Click where the new key should go", about, "Esc cancels", *replaces]

    def handles(self, shown: Shown, pointer: Pixel | None) -> list[Shape]:
        if shown.cursor is None:
            return []
        return [disc(self.session.pad.pixels(shown.cursor).tolist(), 10, shapes.ORANGE, 2)]

    def left_drag(self, pixel: Pixel) -> Drag | None:
        session, space = self.session, self.session.space
        old = session.key_at(pixel)
        if old and not self._returns:
            return key_drag(self, old, pixel, session.pad.dragged)
        point = session.site_of(old) if old else session.pad.points(pixel)
        name = old or (None if self._name in space.names else self._name)
        key = session.add_key(point, self._held, name)
        self.machine.enter(self._back if self._returns else Posing(self.machine, key))
        if self._returns:
            session.say(f"Replaced {key}. Undo brings the old one back." if old else f"Added {key}.")
        drag = key_drag(self, key, pixel, session.pad.dragged)
        drag.click = lambda: None
        return drag
