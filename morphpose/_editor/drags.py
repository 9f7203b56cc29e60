"""What the mouse does on the pad, from a press to its release."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from morphpose._editor import posing
from morphpose._editor.events import LEFT, MIDDLE, RIGHT, Event, Pixel
from morphpose._editor.lens import Lens
from morphpose._editor.session import Mode, Session

SLACK = 4  # pixels that the pointer may stray during a click

Step = Callable[[Pixel, Pixel], None]  # from the last pixel to the next


@dataclass
class Drag:
    button: int
    start: Pixel
    step: Step
    click: Callable[[], None] | None = None  # in place of any step, if the pointer stays put
    end: Callable[[], None] | None = None
    last: Pixel | None = None  # of the latest step

    def move(self, pixel: Pixel) -> None:
        last = self.last or self.start
        if math.dist(pixel, last) > (SLACK if self.click and not self.last else 0):
            self.step(last, pixel)
            self.last = pixel

    def release(self) -> None:
        if self.click and not self.last:
            self.click()
        if self.end:
            self.end()


def start_drag(session: Session, press: Event) -> Drag | None:
    posing_now = session.mode is Mode.POSE
    if press.button == RIGHT:
        selects = session.mode in (Mode.POSE, Mode.PLACE)
        click = (lambda: session.select_at(press.pixel)) if selects else None
        return Drag(RIGHT, press.pixel, _camera_step(session, pans=press.shift), click)
    if press.button == MIDDLE or (press.button == LEFT and press.shift and session.mode is not Mode.PLACE):
        step = _pose_step(session, moves=True) if posing_now else _camera_step(session, pans=True)
        return Drag(press.button, press.pixel, step)
    return _left_drag(session, press.pixel) if press.button == LEFT else None


def _left_drag(session: Session, pixel: Pixel) -> Drag | None:
    if session.mode is Mode.RECORD:
        return None
    if session.mode is Mode.ARMED:
        session.toggle_recording()
        return Drag(LEFT, pixel, lambda *_: None, end=session.toggle_playing)
    key = session.key_at(pixel)
    if key is None and session.mode is Mode.PLACE:
        session.place_key(pixel)
        return _key_drag(session, session.key, pixel)
    if session.mode is Mode.POSE:
        click = (lambda: session.edit_key(key)) if key else None
        return Drag(LEFT, pixel, _pose_step(session, moves=False), click)
    return _key_drag(session, key, pixel) if key else Drag(LEFT, pixel, _camera_step(session, pans=False))


def _key_drag(session: Session, key: str, pixel: Pixel) -> Drag:
    return Drag(LEFT, pixel, lambda _, end: session.move_key(key, end), lambda: session.edit_key(key))


def _pose_step(session: Session, *, moves: bool) -> Step:
    change = posing.moved if moves else posing.turned
    return lambda start, end: session.repose(
        change(session.model, session.key_pose, session.node, session.lens, start, end)
    )


def _camera_step(session: Session, *, pans: bool) -> Step:
    change = Lens.panned if pans else Lens.orbited
    return lambda start, end: session.viewpoint.move(change(session.lens, start, end))
