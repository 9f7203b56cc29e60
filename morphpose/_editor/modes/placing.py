"""Waiting for the click that places a new key."""

from morphpose._animation.pose import Pose
from morphpose._base.pad_style import PAD_STYLE
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.posing import Posing
from morphpose._editor.modes.viewing import key_drag
from morphpose._editor.shapes import Shape, disc
from morphpose._spaces.cycles import Cycle


class Placing(Mode):
    """Places a key of `content`, which defaults to the pose on screen, and then poses it.

    With `returns`, as for a key taken from a clip, it goes back to the previous mode instead, and a click on
    a marker replaces that key.

    With `anywhere`, which the P key passes, a click on the toolbar places the key too. The Pose button
    doesn't pass it: its user may have no keyboard, and needs the toolbar to cancel.
    """

    button = "Pose"
    has_selection = can_cancel = True

    def __init__(
        self,
        switcher: ModeSwitcher,
        content: Pose | Cycle | None = None,
        name: str | None = None,
        *,
        anywhere: bool = False,
        returns: bool = False,
    ) -> None:
        super().__init__(switcher)
        self._previous, self._model = switcher.mode.return_mode(), self.session.model
        self._content, self._name = content or switcher.mode.shown().pose, name
        self.ignores_controls, self._returns = anywhere, returns

    def begin(self) -> None:
        """Pause the clock, and leave the camera as the previous mode set it."""
        self.session.clock.pause_at(self.session.clock.seconds)

    def return_mode(self) -> Mode:
        return self._previous

    def update(self) -> None:
        if self.session.model is not self._model:
            self.switcher.enter_default()
        else:
            self._previous.update()

    @property
    def camera_seconds(self) -> float | None:
        return self._previous.camera_seconds

    def shown(self) -> ShownPose:
        content, session = self._content, self.session
        pose = content.clip(content.clip.start) if isinstance(content, Cycle) else content
        if (
            self._returns and session.pad.leader is None
        ):  # the camera is still on the clip, wherever that goes
            pose = self._previous.shown().pose
        if not session.pointer.on_pad:
            return ShownPose(pose)
        cursor, pose = session.led_to(session.pointer.cursor, pose)
        return ShownPose(pose, None, cursor)

    def hints(self) -> list[str]:
        about = (
            "It starts from the pose that you see"
            if isinstance(self._content, Pose)
            else "It is the whole clip"
        )
        replaces = (
            ["A click on a marker replaces that key"] if self._returns and self.session.selection.key else []
        )
        return ["Click where the new key should go", about, "Esc cancels", *replaces]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        if shown.cursor is None:
            return []
        return [disc(self.session.pad.mapping.pixels(shown.cursor).tolist(), 10, PAD_STYLE.cursor_color, 2)]

    def left_drag(self, pixel: Pixel) -> Drag | None:
        session, space = self.session, self.session.space
        old = session.pad.key_at(pixel)
        if old and not self._returns:
            return key_drag(self, old, pixel, session.pad.mapping.dragged)
        point = session.pad.site_of(old) if old else session.pad.mapping.points(pixel)
        name = old or (None if self._name in space.names else self._name)
        key = session.add_key(point, self._content, name)
        self.switcher.enter(self._previous if self._returns else Posing(self.switcher, key))
        if self._returns:
            session.ui.say(f"Replaced {key}. Undo brings the old one back." if old else f"Added {key}.")
        drag = key_drag(self, key, pixel, session.pad.mapping.dragged)
        drag.click = lambda: None
        return drag
