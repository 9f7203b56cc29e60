"""The toolbar, its menus, and the shortcuts that they share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from morphpose._animation.blend import ROTATION_METHODS
from morphpose._editor.modes.mode import Machine
from morphpose._editor.modes.placing import Placing
from morphpose._editor.modes.playing import (
    Playing,
    PlayingClip,
    PlayingTake,
    another_take_button,
    play,
    play_clip,
    play_take,
    shoot_of,
)
from morphpose._editor.modes.recording import Armed, CountIn, Recording
from morphpose._editor.modes.rigging import guess_joints
from morphpose._editor.session import Message
from morphpose._editor.shapes import Box
from morphpose._editor.storage.file_commands import Files
from morphpose._editor.storage.recovery import EarlierWork
from morphpose._editor.ui.controls import Action, Button, Menu, Note
from morphpose._editor.ui.key_menu import delete_key, key_menu, pad_choices
from morphpose._geometry.camera import angles_of
from morphpose._rendering.settings import SHADINGS
from morphpose.motion._body import body_of
from morphpose.schemes import _catalog

Item = TypeVar("Item")

MOUSE_AND_KEYS = (
    ("Swing a piece, or pull a limb", "Drag it"),
    ("Turn the selected piece", "Drag a ring, or elsewhere"),
    ("Move the piece", "Middle or Shift+left drag"),
    ("Select a piece", "Click, Tab"),
    ("Select its parent, or child", "Up, Down"),
    ("Reset the piece", "X"),
    ("Pose a key again", "Click its marker"),
    ("Move a key, in View", "Drag its marker"),
    ("A key's menu", "Right click its marker"),
    ("Rename a key", "F2"),
    ("Orbit", "Right drag"),
    ("Pan", "Shift+right drag"),
    ("Zoom", "Wheel"),
    ("Depth, on a 3D pad", "Up, Down"),
    ("Next scheme", "I"),
    ("Next shading", "H"),
    ("Next clip", "C"),
    ("Step through a take or a clip", "Left, Right"),
)


class Commands:
    def __init__(self, machine: Machine, files: Files, earlier: EarlierWork, close: Action | None) -> None:
        self._machine, self._session, self._files, self._close = machine, machine.session, files, close
        self._earlier = earlier
        self._schemes = {name: _catalog.get(name) for name in _catalog.NAMES}

    def offer(self) -> Message | None:
        """A question that stays, beside any message, until it is answered."""
        return self._files.offer() or self._earlier.offer(self._session)

    def modes(self) -> list[Button]:
        machine = self._machine
        actions = (
            ("Pose", self._place, "P"),
            ("View", machine.go_home, "V"),
            ("Record", self._arm, "R"),
            ("Play", self._play, "Space"),
        )
        return [
            Button(name, action, shortcut, name == machine.mode.button, is_alarming=name == "Record")
            for name, action, shortcut in actions
        ]

    def tools(self) -> list[Button]:
        """For the toolbar, the most wanted first."""
        session, history = self._session, self._session.history
        has_clips = session.model.clips or len(session.takes) > 1
        return [
            self._files.save_button(),
            Button("Undo", partial(self._step_history, -1), "Ctrl+Z").only_if(
                history.can_undo or self._machine.mode.is_recording
            ),
            Button("Redo", partial(self._step_history, 1), "Ctrl+Y").only_if(history.can_redo),
            *([Button("Clips", menu=Menu("clips", self._motions))] if has_clips else []),
            Button(_catalog.label(session.space.scheme), menu=Menu("scheme", self._blends)),
            Button(session.shading, menu=Menu("shading", self._shadings)),
        ]

    def extras(self) -> list[Button]:
        session, machine = self._session, self._machine
        return [
            Button("Save as", shortcut="Ctrl+Shift+S", menu=self._files.save_as_menu()),
            *self._earlier.buttons(session),
            Button("Export", menu=Menu("export", self._files.exports)),
            Button("Show", menu=Menu("show", self._sights)),
            Button("Camera", menu=Menu("camera", self._cameras)),
            Button(f"Pad: {session.dims}D", menu=Menu("pad", partial(pad_choices, session))),
            another_take_button(machine),
            session.switch("Count in after R", "count_in"),
            Button("Guess the joints of loose parts", partial(guess_joints, session)),
            Button(
                "Mouse and keys",
                shortcut="F1",
                menu=Menu("help", lambda: [Note(*row) for row in MOUSE_AND_KEYS]),
            ),
            *([Button("Quit", self._close, "Esc")] if self._close else []),
        ]

    def for_shortcut(self, shortcut: str) -> Button | None:
        unlisted: dict[str, Action] = {
            "P": partial(self._place, anywhere=True),
            "R": self._record,
            "Ctrl+Shift+Z": partial(self._step_history, 1),
            "Delete": self._delete,
            "Backspace": self._delete,
            "F2": self._rename,
            "I": lambda: _choose_next(self._blends()[1:]),
            "H": lambda: _choose_next(self._shadings()),
            "C": self._next_clip,
            **self._machine.mode.shortcuts(),
        }
        if shortcut in unlisted:
            return Button(shortcut, unlisted[shortcut])
        menus = self.modes, self.tools, self.extras, self._files.exports, self._sights, self._cameras
        return next((button for menu in menus for button in menu() if button.shortcut == shortcut), None)

    # Modes

    def _place(self, *, anywhere: bool = False) -> None:
        machine, mode = self._machine, self._machine.mode
        if not isinstance(mode, Placing):
            machine.enter(
                mode.placing(anywhere=anywhere)
                if isinstance(mode, Playing)
                else Placing(machine, anywhere=anywhere)
            )

    def _arm(self) -> None:
        machine = self._machine
        if machine.mode.is_recording:
            machine.go_home()
        else:
            machine.enter(Armed(machine, shoot_of(machine)))

    def _record(self) -> None:
        machine, mode = self._machine, self._machine.mode
        if isinstance(mode, Recording | CountIn):
            machine.go_home()
        else:
            shoot = mode.shoot if isinstance(mode, Armed) else shoot_of(machine)
            machine.enter((CountIn if self._session.switches.count_in else Recording)(machine, shoot))

    def _play(self) -> None:
        if isinstance(mode := self._machine.mode, Playing):
            mode.toggle_pause()
        else:
            play(self._machine)

    def _next_clip(self) -> None:
        if isinstance(self._machine.mode, PlayingClip):
            _choose_next(self._clips())
        elif self._session.model.clips:
            play_clip(self._machine, self._session.clip_name)

    # Edits

    def _step_history(self, steps: int) -> None:
        self._machine.end_recording()
        self._session.space._store.step_history(steps)

    def _aimed_key(self, verb: str) -> str | None:
        session = self._session
        key = self._machine.mode.posed_key or (session.key_at(session.pointer) if session.on_pad else None)
        if not key:
            session.say(f"To {verb} a key, point at its marker or click it first.")
        return key

    def _delete(self) -> None:
        if key := self._aimed_key("delete"):
            delete_key(self._session, key)

    def _rename(self) -> None:
        if key := self._aimed_key("rename"):
            self._session.menu = (
                key_menu(self._machine, key, renaming=True),
                Box(*self._session.marker_of(key), 0, 0),
            )

    # Menus

    def _motions(self) -> list[Button]:
        session, is_playing = self._session, isinstance(self._machine.mode, PlayingTake)
        takes = _choices(
            list(session.takes), session.take_name if is_playing else None, partial(play_take, self._machine)
        )
        return [take._replace(shortcut="take") for take in takes] + self._clips()

    def _clips(self) -> list[Button]:
        playing = self._session.clip_name if isinstance(self._machine.mode, PlayingClip) else None
        return _choices(list(self._session.model.clips), playing, partial(play_clip, self._machine))

    def _blends(self) -> list[Button]:
        space = self._session.space
        current = _catalog.label(space.scheme)
        if current in _catalog.NAMES and space.scheme != _catalog.get(current):
            current += " (yours)"
        self._schemes[current] = space.scheme  # a user's own stays on the menu, to come back to
        schemes = _choices(
            list(self._schemes), current, lambda name: setattr(space, "scheme", self._schemes[name])
        )
        return [
            Button(f"Rotations: {_catalog.label(space.rotation)}", menu=Menu("rotations", self._rotations)),
            *(own._replace(detail=_catalog.SUMMARIES.get(own.label, "Your own")) for own in schemes),
        ]

    def _rotations(self) -> list[Button]:
        space = self._session.space
        methods = _choices([*ROTATION_METHODS], space.rotation, partial(setattr, space, "rotation"))
        return [method._replace(detail=ROTATION_METHODS[method.label].summary) for method in methods]

    def _shadings(self) -> list[Button]:
        return _choices(SHADINGS, self._session.shading, partial(setattr, self._session, "shading"))

    def _sights(self) -> list[Button]:
        session = self._session

        def toggle_field() -> None:
            session.switches.field = not session.switches.field
            if session.switches.field:
                session.say(
                    "Red is the marked key's weight, and blue a negative one. Point at another marker."
                )

        return [
            session.switch("The ground and the shadow", "ground", "G"),
            session.switch("The bones", "bones", "B"),
            session.switch("The keys' thumbnails", "thumbnails", "T"),
            Button("A key's weight field", toggle_field, "W", session.switches.field),
        ]

    def _cameras(self) -> list[Button]:
        viewpoint = self._session.viewpoint

        def look_from(turn: float, elevation: float) -> None:
            model = self._session.model
            azimuth = (round(angles_of(body_of(model).ahead, model.up)[0]) + turn + 180) % 360 - 180
            self._machine.mode.look(
                replace(self._machine.mode.lens.view, azimuth=azimuth, elevation=elevation)
            )

        follows = viewpoint.is_following
        return [
            Button("From the front", partial(look_from, 0, 0), "1"),
            Button("From the side", partial(look_from, 90, 0), "2"),
            Button("From above", partial(look_from, 0, 90), "3"),
            Button("Follow the figure", partial(viewpoint.set_following, not follows), active=follows),
            Button("Reset the camera", viewpoint.reset, "F"),
        ]


def _choices(names: Sequence[Item], current: object, choose: Callable[[Item], object]) -> list[Button]:
    return [Button(str(name), partial(choose, name), active=name == current) for name in names]


def _choose_next(choices: list[Button]) -> None:
    current = next((index for index, choice in enumerate(choices) if choice.active), -1)
    if choices and (action := choices[(current + 1) % len(choices)].action):
        action()
