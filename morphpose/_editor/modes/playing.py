"""Playing a take or one of the model's clips, on a timeline."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.take import Take, rebuilt
from morphpose._base.arguments import check_name
from morphpose._base.messages import listed
from morphpose._editor import shapes
from morphpose._editor.events import Pixel
from morphpose._editor.jobs import Completion, Job
from morphpose._editor.modes.mode import Mode, ModeSwitcher, ShownPose
from morphpose._editor.modes.placing import Placing
from morphpose._editor.modes.recording import MAX_PATH_POINTS, Armed, CountIn, RecordingPlan
from morphpose._editor.modes.viewing import Viewing
from morphpose._editor.shapes import Line, Shape
from morphpose._editor.ui.controls import (
    Action,
    Button,
    Control,
    Menu,
    Row,
    Slider,
    TextField,
    number_field,
    slider_row,
)
from morphpose._editor.ui.node_tree import node_buttons
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.space import PoseSpace

FRAME_SECONDS = 1 / 30  # how far the Left and Right keys seek
SMOOTHING = 0.2  # the seconds of jitter that Smooth evens out
FASTER = 1.25
FITTED_KEYS = 8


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
    switcher: ModeSwitcher, *, is_new: bool = False, parts: tuple[str, ...] = ()
) -> RecordingPlan:
    """A plan to record a take, and then to play it back."""
    return RecordingPlan(partial(play, switcher), is_new, parts)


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
    def _edits(self) -> Button: ...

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
        return Placing(self.switcher, anywhere=anywhere, returns=isinstance(self, PlayingClip))

    def shortcuts(self) -> Mapping[str, Action]:
        steps = {"ArrowLeft": self.seconds - FRAME_SECONDS, "ArrowRight": self.seconds + FRAME_SECONDS}
        return {key: partial(self.seek, to) for key, to in {**steps, "Home": 0, "End": math.inf}.items()}

    def timeline(self) -> Row:
        pause = Button("Pause" if self.session.clock.is_running else "Play on", self.toggle_pause)
        return (
            pause,
            *slider_row(Slider(self.name, self.seconds, (0, self.duration), self.seek)),
            self._edits(),
        )

    @property
    def _pause_hint(self) -> str:
        return "Space pauses" if self.session.clock.is_running else "Space plays on"


class PlayingTake(Playing):
    @property
    def name(self) -> str:
        return self.session.selection.take_name

    @property
    def _take(self) -> Take:
        return self.session.state.takes[self.name]

    @property
    def duration(self) -> float:
        return self._take.duration

    def update(self) -> None:
        if self.session.take is None:
            self.switcher.enter_default()

    def shown(self) -> ShownPose:
        session, time = self.session, self._take.times[0] + self.seconds
        cursor, clip = self._take(time), session.blender.animated(self._take)
        session.camera.watch(clip, reframe=self._take.travels)
        blend = clip and session.blender.attempt(lambda: (clip(time), session.space.weights(cursor)))
        pose, weights = blend or (session.model.rest, None)
        return ShownPose(pose, weights, cursor)

    def hints(self) -> list[str]:
        return [self._pause_hint, "R records it again", "V goes back", "Drag a marker to move its key"]

    @property
    def _colored_paths(self) -> list[tuple[Take, str]]:
        return [*((layer.take, shapes.GREEN) for layer in self._take.layers), (self._take, shapes.ORANGE)]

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
        time, drawn = self._take.times[0] + self.seconds, list[Shape]()
        for path, color in self._colored_paths:
            drawn += shapes.cursor_discs(self.session.pad.mapping.pixels(path(time)).tolist(), color)
        return drawn

    def _edits(self) -> Button:
        return Button("Edit the take", menu=Menu("take", self._menu))

    def _menu(self) -> list[Control]:
        take, switcher, edit = self._take, self.switcher, self._edit
        now, first, last = take.times[0] + self.seconds, take.times[0], take.times[-1]
        return [
            TextField("Name", self.name, self._rename, "Name"),
            Button("Trim off what comes before", partial(edit, lambda take: take.trim(now, last), 0)).only_if(
                first < now < last
            ),
            Button("Trim off what comes after", partial(edit, lambda take: take.trim(first, now), 0)).only_if(
                first < now < last
            ),
            Button("Smooth", partial(edit, lambda take: take.smooth(SMOOTHING), self.seconds)),
            Button("Faster", partial(self._retime, FASTER)),
            Button("Slower", partial(self._retime, 1 / FASTER)),
            number_field("Length", f"{take.duration:.2f}", self._set_length, "Length in seconds"),
            Button("Loop", partial(edit, _loop_toggled, 0), active=take.loop is not None),
            Button("Travel over the ground", self._toggle_travel, active=take.travels),
            Button("Record a second pass for", menu=Menu("parts", self._parts)).only_if(last > first),
            *(
                Button(
                    f"Drop the pass for {listed(names, 2)}",
                    partial(edit, partial(_without_pass, names), self.seconds),
                )
                for _, names in take.layers
            ),
            another_take_button(switcher),
            Button("Delete the take", lambda: self.session.space.takes.pop(self.name)),
        ]

    def _parts(self) -> list[Button]:
        rig, switcher = self.session.model.rig, self.switcher

        def record(*parts: str) -> None:
            switcher.enter(CountIn(switcher, recording_plan(switcher, parts=parts)))

        morphs = [Button("All the morphs", partial(record, *rig.morph_groups))] if rig.morph_names else []
        return morphs + node_buttons(rig, self.session.selection.node, lambda node: record(rig.names[node]))

    def _edit(self, change: Callable[[Take], Take], seconds: float) -> None:
        """Replace the take with `change(take)`, and move the playback position to `seconds`."""
        clock = self.session.clock
        self.session.space.takes[self.name] = change(self._take)
        (clock.run_from if clock.is_running else clock.pause_at)(seconds)

    def _retime(self, speed: float) -> None:
        self._edit(lambda take: take.retime(speed), self.seconds / speed)

    def _set_length(self, seconds: float) -> None:
        if seconds <= 0 or not self.duration:
            raise ValueError("A take's length must be more than 0")
        self._retime(self.duration / seconds)

    def _toggle_travel(self) -> None:
        session, is_on = self.session, not self._take.travels
        if is_on:
            session.space._pipeline.compiled(travels=True)  # raises now if nothing could carry the figure
        self._edit(partial(rebuilt, travels=is_on), 0)
        session.camera.set_following(is_on)
        session.options.ground |= is_on

    def _rename(self, name: str) -> None:
        session = self.session
        check_name(name, "take")
        if name != self.name and name in session.state.takes:
            raise ValueError(f"There is already a take named {name!r}")
        session.space.takes = {
            name if old == self.name else old: take for old, take in session.state.takes.items()
        }
        session.selection.take_name = name


def _loop_toggled(take: Take) -> Take:
    return rebuilt(take, loop=take.loop is None)


def _without_pass(names: tuple[str, ...], take: Take) -> Take:
    return rebuilt(take, layers=[layer for layer in take.layers if layer.nodes != names])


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

    def _edits(self) -> Button:
        return Button("Use the clip", menu=Menu("clip", self._menu))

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
