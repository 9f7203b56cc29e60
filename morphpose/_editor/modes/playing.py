"""Playing a take or one of the model's clips, on a timeline."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take
from morphpose._body.root import on_ground
from morphpose._editor import shapes
from morphpose._editor.drags import Drag
from morphpose._editor.events import Pixel
from morphpose._editor.jobs import Completion, Job
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.placing import Placing
from morphpose._editor.modes.recording import MAX_PATH_POINTS, Armed, CountIn, RecordingPlan
from morphpose._editor.modes.take_menu import TakeMenu
from morphpose._editor.modes.viewing import Viewing
from morphpose._editor.shapes import Box, Line, Shape
from morphpose._editor.timeline.ruler import Ruler
from morphpose._editor.timeline.take_timeline import TakeTimeline
from morphpose._editor.timeline.timing import Span
from morphpose._editor.ui.controls import Action, Button, Control, Menu, Row, number_field
from morphpose._model.model import Model
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.space import PoseSpace
from morphpose.motion._in_place import in_place

FRAME_RATE = 30  # of the timeline, for a take and for a clip that has no rate
FITTED_KEYS = 8
STRAYING = 0.5  # in lengths of a leg; a lunge stays within this


def play(switcher: ModeSwitcher) -> None:
    """Play the selected take, or one of the model's clips if there is no take."""
    session = switcher.session
    switcher.enter_default()  # which ends a recording
    if session.take:
        play_take(switcher, session.selection.take_name)
    elif session.model.clips:
        play_clip(switcher, session.selection.clip_name)
    else:
        session.ui.say("There is no take to play yet. Press R, and move the mouse among the keys.")


def play_take(switcher: ModeSwitcher, name: str) -> None:
    switcher.enter(PlayingTake(switcher))
    switcher.session.selection.take_name = name
    switcher.session.clock.run_from(0)


def play_clip(switcher: ModeSwitcher, name: str) -> None:
    """Play a clip, resuming it if it was the last one played. An unknown name plays the first clip."""
    session, clips = switcher.session, switcher.session.model.clips
    switcher.enter_default()
    session.clock.run_from(session.selection.clip_seconds if name == session.selection.clip_name else 0)
    session.selection.clip_name = name if name in clips else next(iter(clips))
    switcher.enter(PlayingClip(switcher))


def recording_plan(
    switcher: ModeSwitcher, *, is_new: bool = False, parts: tuple[str, ...] = (), span: Span | None = None
) -> RecordingPlan:
    """A plan to record a take, and then to play it back."""
    return RecordingPlan(partial(play, switcher), is_new, parts, span)


def another_take_button(switcher: ModeSwitcher) -> Button:
    return Button(
        "Record another take", lambda: switcher.enter(Armed(switcher, recording_plan(switcher, is_new=True)))
    )


class Playing(Viewing):
    button = "Play"
    touch_hovers = False

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def duration(self) -> float: ...

    @abstractmethod
    def _edits(self) -> Row: ...

    @property
    def rate(self) -> float:
        return FRAME_RATE

    @property
    def seconds(self) -> float:
        return self.session.clock.within(self.duration)

    def begin(self) -> None:
        self.update()

    @property
    def camera_seconds(self) -> float | None:
        return self.seconds

    @property
    def redraw_in(self) -> float | None:
        return 0 if self.session.clock.is_running else None

    def seek(self, seconds: float) -> None:
        self.session.clock.pause_at(min(max(seconds, 0), self.duration))

    def toggle_pause(self) -> None:
        clock = self.session.clock
        (clock.pause_at if clock.is_running else clock.run_from)(self.seconds)

    def placing(self, *, anywhere: bool = False) -> Mode:
        self.seek(self.seconds)
        return Placing(self.switcher, anywhere=anywhere)

    def shortcuts(self) -> Mapping[str, Action]:
        steps = {"ArrowLeft": self.seconds - 1 / self.rate, "ArrowRight": self.seconds + 1 / self.rate}
        return {key: partial(self.seek, to) for key, to in {**steps, "Home": 0, "End": math.inf}.items()}

    def timeline_controls(self) -> tuple[Row, Row]:
        pause = Button("Pause" if self.session.clock.is_running else "Play on", self.toggle_pause, width=62)
        frame = str(round(self.seconds * self.rate))
        field = number_field("Frame", frame, lambda number: self.seek(number / self.rate), "Frame", 78)
        return (pause, field), self._edits()

    def timeline_shapes(self, box: Box) -> list[Shape]:
        ruler = Ruler(box, self.duration, self.rate)
        return [*ruler.scale(self.name), *self._lane_shapes(ruler), *ruler.playhead(self.seconds)]

    def _lane_shapes(self, ruler: Ruler) -> list[Shape]:
        return [ruler.lanes._replace(color=shapes.HOVER)]

    def timeline_drag(self, box: Box, pixel: Pixel) -> Drag:
        ruler = Ruler(box, self.duration, self.rate)
        self.seek(ruler.seconds_at(pixel))
        return Drag(pixel, lambda end: self.seek(ruler.seconds_at(end)))

    @property
    def _pause_hint(self) -> str:
        return "Space pauses" if self.session.clock.is_running else "Space plays on"


class PlayingTake(Playing):
    def __init__(self, switcher: ModeSwitcher) -> None:
        super().__init__(switcher)
        self._timeline = TakeTimeline(self.session)
        self._menu = TakeMenu(self.session, self._record, another_take_button(switcher))

    @property
    def can_cancel(self) -> bool:  # type: ignore[override]
        return self._timeline.span is not None

    def cancel(self) -> None:
        self._timeline.choose()

    @property
    def name(self) -> str:
        return self.session.selection.take_name

    @property
    def duration(self) -> float:
        return self.session.selected_take.duration

    def update(self) -> None:
        if self.session.take is None:
            self.switcher.enter_default()

    def shown(self) -> ShownPose:
        session, take = self.session, self.session.selected_take
        time = take.times[0] + self.seconds
        cursor, clip = take(time), session.blender.animated(take)
        session.camera.watch(clip, reframe=take.travels)
        blend = clip and session.blender.attempt(lambda: (clip(time), session.space.weights(cursor)))
        pose, weights = blend or (session.model.rest, None)
        return ShownPose(pose, weights, cursor)

    def hints(self) -> list[str]:
        return [
            self._pause_hint,
            "R records it again",
            "V goes back",
            "Drag a mark to retime a beat",
            "Click the bands to choose one",
        ]

    @property
    def _colored_paths(self) -> list[tuple[Take, str]]:
        take = self.session.selected_take
        return [*((layer.take, shapes.GREEN) for layer in take.layers), (take, shapes.ORANGE)]

    def paths(self) -> list[Shape]:
        drawn: list[Shape] = []
        for path, color in self._colored_paths:
            points = np.vstack(
                [path.points[: -1 : math.ceil(len(path.points) / MAX_PATH_POINTS)], path.points[-1]]
            )
            pixels = self.session.pad.mapping.pixels(points)
            drawn += [
                *[Line(pixels[[-1, 0]], shapes.DISABLED, 1)] * bool(path.loop),
                Line(pixels, color, 1.5),
            ]
        return drawn

    def overlays(self, shown: ShownPose, pointer: Pixel | None) -> list[Shape]:
        time, drawn = self.session.selected_take.times[0] + self.seconds, list[Shape]()
        for path, color in self._colored_paths:
            drawn += shapes.cursor_discs(self.session.pad.mapping.pixels(path(time)).tolist(), color)
        return drawn

    def _lane_shapes(self, ruler: Ruler) -> list[Shape]:
        return self._timeline.shapes(ruler)

    def timeline_drag(self, box: Box, pixel: Pixel) -> Drag:
        drag = self._timeline.drag(Ruler(box, self.duration, self.rate), pixel, self.seek)
        return drag or super().timeline_drag(box, pixel)

    def _edits(self) -> Row:
        return [
            Button("Timing", menu=Menu("timing", lambda: self._timeline.menu(self.seconds, self._record))),
            Button("Edit the take", menu=Menu("take", self._menu.items)),
        ]

    def _record(self, parts: tuple[str, ...], span: Span | None = None) -> None:
        self.switcher.enter(CountIn(self.switcher, recording_plan(self.switcher, parts=parts, span=span)))


def _strays(model: Model, clip: Clip) -> bool:
    """Whether the clip ever takes the hips far, over the ground, from where they rest."""
    body = model._body
    hips = (
        model.positions(clip(np.linspace(clip.start, clip.end, 33)))[:, body.hips]
        - model.positions()[body.hips]
    )
    return bool(abs(on_ground(body, hips)).max() > STRAYING * body.leg_length)


class PlayingClip(Playing):
    @property
    def name(self) -> str:
        return self.session.selection.clip_name

    @property
    def _clip(self) -> Clip:
        return self.session.model.clips[self.name]

    @property
    def duration(self) -> float:
        return self._clip.duration

    @property
    def rate(self) -> float:
        return self._clip.fps or FRAME_RATE

    def update(self) -> None:
        if self.name in self.session.model.clips:
            self.session.camera.watch(self._clip, reframe=True)
            self.session.selection.clip_seconds = self.seconds
        else:
            self.switcher.enter_default()

    def shown(self) -> ShownPose:
        return ShownPose(self._clip(self._clip.start + self.seconds))

    def hints(self) -> list[str]:
        return [
            "P and a click take this frame as a key",
            self._pause_hint,
            "Left and Right step",
            "V goes back",
        ]

    def placing(self, *, anywhere: bool = False) -> Mode:
        """A frame of a clip that travels is taken in place, so that it stands where the other keys do."""
        self.seek(self.seconds)
        model, clip = self.session.model, self._clip
        clip = in_place(model, clip) if _strays(model, clip) else clip
        return Placing(self.switcher, clip(clip.start + self.seconds), anywhere=anywhere, returns=True)

    def _edits(self) -> Row:
        return [Button("Use the clip", menu=Menu("clip", self._menu))]

    def _menu(self) -> list[Control]:
        switcher = self.switcher

        def pin() -> None:
            state = self.session.state
            cycle = Cycle.of(state.model, self._clip, None, state.keys.cycles)
            switcher.enter(Placing(switcher, cycle, self.name, returns=True))

        return [
            Button("Take this frame as a key", lambda: switcher.enter(self.placing()), "P"),
            Button("Pin the whole clip as a key", pin).only_if(self.duration),
            Button(
                "Fit a pad to it",
                partial(self._fit, FITTED_KEYS),
                detail=f"{FITTED_KEYS} keys and a take that replays it replace those here",
            ),
            number_field("Keys", "", lambda keys: self._fit(round(keys)), "Or with this many keys")._replace(
                needs_enter=True
            ),
        ]

    def _fit(self, keys: int) -> None:
        session, name, clip, state = self.session, self.name, self._clip, self.session.state
        fit = partial(
            PoseSpace.from_clips,
            keys=keys,
            dims=session.pad.dims,
            scheme=state.scheme,
            rotation=state.rotation,
        )

        def work() -> Completion:
            return partial(adopt, fit(state.model, {name: clip}))

        def adopt(space: PoseSpace) -> str:
            fitted, now = space._state, session.state
            if now.model is not state.model:
                raise ValueError("the model has changed meanwhile")
            # The old takes are paths among the old keys, so they are replaced too.
            session.restore(
                replace(now, keys=fitted.keys, takes=fitted.takes, is_in_place=fitted.is_in_place)
            )
            session.reconcile()
            play_take(self.switcher, name)
            return f"Fitted {len(space)} keys to {name}. Undo brings back what was here."

        session.ui.start_job(lambda: Job(f"Fitting a pad to {name}", f"No pad was fitted to {name}", work))
