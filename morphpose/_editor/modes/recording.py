"""Recording a take, or a second pass over one."""

import math
from collections.abc import Callable
from typing import NamedTuple

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take, rebuilt
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.recorder import Recorder
from morphpose._editor.modes.viewing import Viewing
from morphpose._editor.shapes import Line, Shape, disc
from morphpose._editor.typeface import label

COUNT_IN_SECONDS = 3  # seconds
MAX_PATH_POINTS = 1500  # the most points of a path that are drawn


class RecordingPlan(NamedTuple):
    """What to record: a replacement for the selected take, a new take, or a second pass for `parts`."""

    play: Callable[[], object]  # stops the recording and starts playback
    is_new: bool = False
    parts: tuple[str, ...] = ()  # the names of nodes and morphs


class RecordingBase(Viewing):
    """What the recording modes share: the pointer blends the keys, and the markers can't be dragged."""

    button = "Record"
    is_recording = can_cancel = True

    def __init__(self, switcher: ModeSwitcher, plan: RecordingPlan) -> None:
        super().__init__(switcher)
        self.plan, self._dims, self._takes = plan, self.session.pad.dims, self.session.state.takes
        self._base = self.session.take if plan.parts else None  # the take that a second pass is recorded over
        self._base_in_place = self._base and rebuilt(self._base, travels=False)

    def begin(self) -> None:
        super().begin()
        self.session.clock.run_from(0)

    def return_mode(self) -> Mode:
        return Viewing(self.switcher)

    @property
    def _is_current(self) -> bool:
        """False once something else, such as a reloaded browser tab, has changed the dimensions or takes."""
        return self._dims == self.session.pad.dims and self._takes is self.session.state.takes

    def update(self) -> None:
        if not self._is_current:
            self.switcher.enter_default()

    def _shown_at(self, seconds: float) -> ShownPose:
        """The blend under the pointer. In a second pass, it is layered over the base take at `seconds`."""
        live, blender = super().shown(), self.session.blender
        if not (clip := self._base_in_place and blender.animated(self._base_in_place)):
            return live
        layered = clip.layer(Clip.from_keys([live.pose], [0]), self.plan.parts)
        return live._replace(pose=blender.attempt(lambda: layered(clip.start + seconds)) or live.pose)


class Armed(RecordingBase):
    """Waits for a drag or a click after the Record button is pressed, since the pointer is still on it."""

    touch_hovers = False

    def hints(self) -> list[str]:
        return ["Drag among the keys to record, and let go to play", "Or click for a count-in", "Esc cancels"]

    def left_drag(self, pixel: Pixel) -> Drag:
        self.switcher.enter(recording := Recording(self.switcher, self.plan, is_dragged=True))

        def count_in() -> None:
            recording.cancel()
            self.switcher.enter(CountIn(self.switcher, self.plan))

        return Drag(pixel, click=count_in, end=self.plan.play)


class CountIn(RecordingBase):
    touch_hovers = True

    def update(self) -> None:
        super().update()
        if self.switcher.mode is self and (late := self.session.clock.seconds - COUNT_IN_SECONDS) >= 0:
            self.switcher.enter(Recording(self.switcher, self.plan))
            self.session.clock.run_from(late)

    def shown(self) -> ShownPose:
        return self._shown_at(0)

    @property
    def redraw_in(self) -> float | None:
        return 0 if super().redraw_in == 0 else 1 - self.session.clock.seconds % 1

    def hints(self) -> list[str]:
        return ["Move the mouse to where the take should start", "Esc cancels"]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        x, y = self.session.pad.size[0] / 2, 84
        digit = label(
            0, y, str(math.ceil(COUNT_IN_SECONDS - self.session.clock.seconds)), shapes.PAPER, 60, 40
        )
        return [disc((x, y), 32, shapes.RED), digit._replace(x=x - digit.width / 2)]

    def left_drag(self, pixel: Pixel) -> None:
        return None


class Recording(RecordingBase):
    touch_hovers = True

    def __init__(self, switcher: ModeSwitcher, plan: RecordingPlan, *, is_dragged: bool = False) -> None:
        super().__init__(switcher, plan)
        self.session.pointer.on_pad = True
        self._recorder: Recorder | None = Recorder(self.session.pointer.eased_cursor)
        self._is_dragged = self.can_cancel = is_dragged

    def cancel(self) -> None:
        self._recorder = None
        super().cancel()

    def update(self) -> None:
        super().update()
        if self.switcher.mode is self and self._base and self.session.clock.seconds >= self._base.duration:
            self.plan.play()

    def end(self) -> None:
        if not (self._recorder and self._is_current):
            return
        if self._base:
            self._keep_pass(self._base, self._recorder.pass_over(self._base))
        elif take := self._recorder.take(self.session.clock.seconds):
            self._keep_take(take, has_moved=self._recorder.has_moved)
        self.session.space._store.commit()

    def _keep_pass(self, base: Take, path: Take) -> None:
        session, parts = self.session, self.plan.parts
        session.space.takes[session.selection.take_name] = base.layer(path, parts)
        session.ui.say(f"Recorded a second pass for {listed(parts, 3)}.")

    def _keep_take(self, take: Take, *, has_moved: bool) -> None:
        session = self.session
        old = None if self.plan.is_new else session.take
        if old and not has_moved:
            session.ui.say("The pointer never moved, so the take is as it was.")
            return
        if not old:
            session.selection.take_name = unique_names([*session.state.takes, "take"], "take")[-1]
        session.space.takes[session.selection.take_name] = rebuilt(take, travels=bool(old and old.travels))
        session.ui.say("Recorded a new take. Undo brings back the last one." if old else "Recorded a take.")

    def shown(self) -> ShownPose:
        self.session.pointer.on_pad = True  # keep blending while the pointer passes over a control
        return self._shown_at(self.session.clock.seconds)

    @property
    def redraw_in(self) -> float | None:
        return 0 if self._base or super().redraw_in == 0 else 0.25

    def hints(self) -> list[str]:
        seconds = f"{self.session.clock.seconds:.0f}" + (
            f" of {self._base.duration:.0f}" if self._base else ""
        )
        stop = "Let go to play" if self._is_dragged else "A click or Space stops and plays"
        return [f"Recording, {seconds} s", "Move the mouse among the keys", stop]

    def paths(self) -> list[Shape]:
        trails = [self._recorder.trail(MAX_PATH_POINTS)] if self._recorder else []
        return [Line(self.session.pad.mapping.pixels(trail), shapes.RED, 1.5) for trail in trails]

    def pointer_moved(self) -> None:
        if self._recorder:
            self._recorder.add(self.session.clock.seconds, self.session.pointer.eased_cursor)

    def left_drag(self, pixel: Pixel) -> None:
        self.plan.play()
