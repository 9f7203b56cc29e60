"""Recording a take, or a second pass over one."""

import math
from collections.abc import Callable
from typing import NamedTuple

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take, rebuilt
from morphpose._base.messages import listed
from morphpose._base.names import unique_names
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.recorder import RATE, Recorder
from morphpose._editor.modes.viewing import Viewing
from morphpose._editor.shapes import Line, Shape, disc
from morphpose._editor.timeline.timing import Span, overwritten
from morphpose._editor.typeface import label

COUNT_IN_SECONDS = 3
MAX_PATH_POINTS = 1500  # the most points of a path that are drawn


class RecordingPlan(NamedTuple):
    """What to record: a replacement for the selected take, a new take, or a second pass for `parts`."""

    play: Callable[[], object]  # stops the recording and starts playback
    is_new: bool = False
    parts: tuple[str, ...] = ()  # the names of nodes and morphs
    span: Span | None = None  # the times to record again, of the take or of its pass for `parts`


class RecordingBase(Viewing):
    """What the recording modes share: the pointer blends the keys, and the markers can't be dragged."""

    button = "Record"
    is_recording = can_cancel = True

    def __init__(self, switcher: ModeSwitcher, plan: RecordingPlan) -> None:
        super().__init__(switcher)
        self.plan, self._dims, self._takes = plan, self.session.pad.dims, self.session.state.takes
        self._old = None if plan.is_new else self.session.take
        # The take that a second pass or a span is recorded over, which then sets the start and the length.
        self._base = base = self._old if plan.parts or plan.span else None
        self._base_in_place = base and rebuilt(base, travels=False)
        first = float(self._old.times[0]) if self._old else 0.0
        self._start, end = plan.span or (first, first + (base.duration if base else math.inf))
        self._length = end - self._start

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
        """The blend under the pointer, with the rest of the take as it is `seconds` into the recording."""
        live, blender, time = super().shown(), self.session.blender, self._start + seconds
        if not (self.plan.parts or (self._old and self._old.layers)):
            return live
        still = Clip.from_keys([live.pose], [0])

        def over_the_take() -> Pose:
            clip = self._base_in_place and blender.animated(self._base_in_place)
            return clip.layer(still, self.plan.parts)(time) if clip else live.pose

        def under_the_passes() -> Pose:
            layered = still
            for path, names in self._old.layers if self._old else ():
                layered = layered.layer(Clip.from_keys([self.session.space(path(time))], [0]), names)
            return layered(0)

        return live._replace(
            pose=blender.attempt(over_the_take if self.plan.parts else under_the_passes) or live.pose
        )

    @property
    def _replaced_path(self) -> Take | None:
        """The path whose span is being recorded again, if one is."""
        if not (self._base and self.plan.span):
            return None
        return next((path for path, names in self._base.layers if names == self.plan.parts), self._base)

    def _replaced_cursor(self, seconds: float) -> list[Shape]:
        """Where the cursor was, so that the new span can start and end near the old one."""
        path = self._replaced_path
        pixels = [self.session.pad.mapping.pixels(path(self._start + seconds)).tolist()] if path else []
        return [disc(pixel, 9, shapes.ORANGE, 2) for pixel in pixels]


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
        start = "the ring" if self.plan.span else "where the take should start"
        return [f"Move the mouse to {start}", "Esc cancels"]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        x, y = self.session.pad.size[0] / 2, 84
        digit = label(
            0, y, str(math.ceil(COUNT_IN_SECONDS - self.session.clock.seconds)), shapes.PAPER, 60, 40
        )
        return [
            *self._replaced_cursor(0),
            disc((x, y), 32, shapes.RED),
            digit._replace(x=x - digit.width / 2),
        ]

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
        if self.switcher.mode is self and self.session.clock.seconds >= self._length:
            self.plan.play()

    def end(self) -> None:
        if not (self._recorder and self._is_current):
            return
        if self._base and (path := self._replaced_path):
            self._keep_span(self._base, path, self._recorder)
        elif self._base:
            self._keep_pass(self._base, self._recorder.pass_over(self._base))
        elif take := self._recorder.take(self.session.clock.seconds):
            self._keep_take(take, has_moved=self._recorder.has_moved)
        self.session.space._store.commit()

    def _keep_span(self, base: Take, path: Take, recorder: Recorder) -> None:
        """A recording that is stopped early replaces only as much as it covers."""
        session = self.session
        if (seconds := min(session.clock.seconds, self._length)) >= 1 / RATE:
            new = overwritten(
                path, (self._start, min(self._start + seconds, base.times[-1])), recorder.at, RATE
            )
            layers = [(new if other is path else other, names) for other, names in base.layers]
            session.selected_take = new if path is base else rebuilt(base, layers=layers)
            session.ui.say("Recorded the span again. Undo brings back the last one.")

    def _keep_pass(self, base: Take, path: Take) -> None:
        session, parts = self.session, self.plan.parts
        session.selected_take = base.layer(path, parts)
        session.ui.say(f"Recorded a second pass for {listed(parts, 3)}.")

    def _keep_take(self, take: Take, *, has_moved: bool) -> None:
        session, old = self.session, self._old
        if old and not has_moved:
            session.ui.say("The pointer never moved, so the take is as it was.")
            return
        if old:
            take = rebuilt(take, travels=old.travels, layers=old.layers)
        else:
            session.selection.take_name = unique_names([*session.state.takes, "take"], "take")[-1]
        session.selected_take = take
        session.ui.say("Recorded a new take. Undo brings back the last one." if old else "Recorded a take.")

    def shown(self) -> ShownPose:
        self.session.pointer.on_pad = True  # keep blending while the pointer passes over a control
        return self._shown_at(self.session.clock.seconds)

    @property
    def redraw_in(self) -> float | None:
        return 0 if self._base or (self._old and self._old.layers) or super().redraw_in == 0 else 0.25

    def hints(self) -> list[str]:
        seconds = f"{self.session.clock.seconds:.0f}" + (f" of {self._length:.0f}" if self._base else "")
        stop = "Let go to play" if self._is_dragged else "A click or Space stops and plays"
        return [f"Recording, {seconds} s", "Move the mouse among the keys", stop]

    def paths(self) -> list[Shape]:
        trails = [self._recorder.trail(MAX_PATH_POINTS)] if self._recorder else []
        return [Line(self.session.pad.mapping.pixels(trail), shapes.RED, 1.5) for trail in trails]

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        return [*self._replaced_cursor(self.session.clock.seconds), *super().overlays(shown, pointer)]

    def pointer_moved(self) -> None:
        if self._recorder:
            self._recorder.add(self.session.clock.seconds, self.session.pointer.eased_cursor)

    def left_drag(self, pixel: Pixel) -> None:
        self.plan.play()
