"""The toolbar, its menus, and the shortcuts that they share."""

from dataclasses import replace
from functools import partial

from morphpose._editor.modes.mode import ModeSwitcher
from morphpose._editor.modes.placing import Placing
from morphpose._editor.modes.playing import (
    Playing,
    PlayingClip,
    PlayingTake,
    another_take_button,
    play,
    play_clip,
    play_take,
    recording_plan,
)
from morphpose._editor.modes.recording import Armed, CountIn, Recording
from morphpose._editor.modes.rigging import guess_joints_button
from morphpose._editor.shapes import Box
from morphpose._editor.storage.file_commands import FileCommands
from morphpose._editor.storage.recovery import Recovery
from morphpose._editor.ui.controls import Action, Button, Menu, Note, choices
from morphpose._editor.ui.key_menu import delete_key, key_menu, pad_choices
from morphpose._editor.ui.settings_menus import SchemeMenu, deformation_items
from morphpose._editor.ui.state import Message
from morphpose._rendering.settings import SHADINGS
from morphpose.schemes import _catalog

MOUSE_AND_KEYS = (
    ("Swing a piece, or pull a limb", "Drag it"),
    ("Turn the selected piece", "Drag a ring, or elsewhere"),
    ("Move the piece", "Middle or Shift+left drag"),
    ("Select a piece", "Click, Tab"),
    ("Select nothing", "Click the background"),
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
    ("Retime a beat", "Drag its mark"),
    ("Choose a span", "Click or drag the bands"),
)


class Commands:
    def __init__(
        self, switcher: ModeSwitcher, files: FileCommands, recovery: Recovery, close: Action | None
    ) -> None:
        self._switcher, self._session, self._files, self._close = switcher, switcher.session, files, close
        self._recovery = recovery
        self._schemes = SchemeMenu(switcher.session)

    def offer(self) -> Message | None:
        """A pending offer to recover work. It stays on screen, beside any message, until it is answered."""
        return self._files.offer() or self._recovery.offer(self._session)

    def modes(self) -> list[Button]:
        switcher = self._switcher
        actions = (
            ("Pose", self._place, "P"),
            ("View", switcher.enter_default, "V"),
            ("Record", self._arm, "R"),
            ("Play", self._play, "Space"),
        )
        return [
            Button(name, action, shortcut, name == switcher.mode.button, is_red=name == "Record")
            for name, action, shortcut in actions
        ]

    def tools(self) -> list[Button]:
        """The toolbar's buttons, the most important first. In a narrow window the last ones move to More."""
        session, history = self._session, self._session.space._store.history
        has_clips = session.model.clips or len(session.takes) > 1
        return [
            self._files.save_button(),
            Button("Undo", partial(self._step_history, -1), "Ctrl+Z").only_if(
                history.can_undo or self._switcher.mode.is_recording
            ),
            Button("Redo", partial(self._step_history, 1), "Ctrl+Y").only_if(history.can_redo),
            *([Button("Clips", menu=Menu("clips", self._motions))] if has_clips else []),
            Button(_catalog.label(session.space.scheme), menu=Menu("scheme", self._schemes.items)),
            Button(session.state.display.shading, menu=Menu("shading", self._shadings)),
        ]

    def extras(self) -> list[Button]:
        """The rows of the More menu."""
        session, switcher = self._session, self._switcher
        deformation = Menu("deformation", partial(deformation_items, session))
        can_deform = session.model.rig.morph_names or session.model._asset.has_skin
        return [
            Button("Save as", shortcut="Ctrl+Shift+S", menu=self._files.save_as_menu()),
            *self._recovery.buttons(session),
            Button("Export", menu=Menu("export", self._files.exports)),
            Button("Show", menu=Menu("show", self._display_options)),
            Button("Camera", menu=Menu("camera", self._cameras)),
            Button(f"Pad: {session.pad.dims}D", menu=Menu("pad", partial(pad_choices, session))),
            *([Button("Deformation", menu=deformation)] if can_deform else []),
            another_take_button(switcher),
            session.options.toggle_button("Count in after R", "count_in"),
            *guess_joints_button(session, "Guess the joints of loose parts"),
            Button(
                "Mouse and keys",
                shortcut="F1",
                menu=Menu("help", lambda: [Note(*row) for row in MOUSE_AND_KEYS]),
            ),
            *([Button("Quit", self._close, "Ctrl+Q")] if self._close else []),
        ]

    def for_shortcut(self, shortcut: str) -> Button | None:
        """The command that a shortcut such as "Ctrl+S" runs. A mode's shortcuts override the others."""
        unlisted: dict[str, Action] = {
            "P": partial(self._place, anywhere=True),
            "R": self._record,
            "Ctrl+Shift+Z": partial(self._step_history, 1),
            "Delete": self._delete,
            "Backspace": self._delete,
            "F2": self._rename,
            "I": lambda: _choose_next(self._schemes.schemes()),
            "H": lambda: _choose_next(self._shadings()),
            "C": self._next_clip,
            **self._switcher.mode.shortcuts(),
        }
        if shortcut in unlisted:
            return Button(shortcut, unlisted[shortcut])
        menus = self.modes, self.tools, self.extras, self._files.exports, self._display_options, self._cameras
        return next((button for menu in menus for button in menu() if button.shortcut == shortcut), None)

    # Modes

    def _place(self, *, anywhere: bool = False) -> None:
        switcher, mode = self._switcher, self._switcher.mode
        if not isinstance(mode, Placing):
            switcher.enter(
                mode.placing(anywhere=anywhere)
                if isinstance(mode, Playing)
                else Placing(switcher, anywhere=anywhere)
            )

    def _arm(self) -> None:
        switcher = self._switcher
        if switcher.mode.is_recording:
            switcher.enter_default()
        else:
            switcher.enter(Armed(switcher, recording_plan(switcher)))

    def _record(self) -> None:
        switcher, mode = self._switcher, self._switcher.mode
        if isinstance(mode, Recording | CountIn):
            switcher.enter_default()
        else:
            plan = mode.plan if isinstance(mode, Armed) else recording_plan(switcher)
            switcher.enter((CountIn if self._session.options.count_in else Recording)(switcher, plan))

    def _play(self) -> None:
        if isinstance(mode := self._switcher.mode, Playing):
            mode.toggle_pause()
        else:
            play(self._switcher)

    def _next_clip(self) -> None:
        if isinstance(self._switcher.mode, PlayingClip):
            _choose_next(self._clips())
        elif self._session.model.clips:
            play_clip(self._switcher, self._session.selection.clip_name)

    # Edits

    def _step_history(self, steps: int) -> None:
        self._switcher.end_recording()
        self._session.space._store.step_history(steps)

    def _targeted_key(self, verb: str) -> str | None:
        session = self._session
        key = self._switcher.mode.posed_key or (
            session.pad.key_at(session.pointer.pixel) if session.pointer.on_pad else None
        )
        if not key:
            session.ui.say(f"To {verb} a key, point at its marker or click it first.")
        return key

    def _delete(self) -> None:
        if key := self._targeted_key("delete"):
            delete_key(self._session, key)

    def _rename(self) -> None:
        if key := self._targeted_key("rename"):
            self._session.ui.menu = (
                key_menu(self._switcher, key, renaming=True),
                Box(*self._session.pad.marker_of(key), 0, 0),
            )

    # Menus

    def _motions(self) -> list[Button]:
        session, is_playing = self._session, isinstance(self._switcher.mode, PlayingTake)
        takes = choices(
            list(session.takes),
            session.selection.take_name if is_playing else None,
            partial(play_take, self._switcher),
        )
        return [take._replace(shortcut="take") for take in takes] + self._clips()

    def _clips(self) -> list[Button]:
        playing = self._session.selection.clip_name if isinstance(self._switcher.mode, PlayingClip) else None
        return choices(list(self._session.model.clips), playing, partial(play_clip, self._switcher))

    def _shadings(self) -> list[Button]:
        session = self._session
        return choices(
            SHADINGS, session.state.display.shading, lambda name: session.set_display(shading=name)
        )

    def _display_options(self) -> list[Button]:
        session = self._session
        ground, bones = session.has_ground, session.state.display.bones

        def toggle_field() -> None:
            session.options.field = not session.options.field
            if session.options.field:
                session.ui.say(
                    "Red is the marked key's weight, and blue a negative one. Point at another marker."
                )

        return [
            Button("The ground and the shadow", partial(session.set_display, ground=not ground), "G", ground),
            Button("The bones", partial(session.set_display, bones=not bones), "B", bones),
            session.options.toggle_button("The keys' thumbnails", "thumbnails", "T"),
            Button("A key's weight field", toggle_field, "W", session.options.field),
        ]

    def _cameras(self) -> list[Button]:
        camera = self._session.camera

        def look_from(azimuth: float, elevation: float) -> None:
            self._switcher.mode.move_camera(
                replace(self._switcher.mode.viewport.view, azimuth=azimuth, elevation=elevation)
            )

        follows = camera.is_following
        return [
            Button("From the front", partial(look_from, 0, 0), "1"),
            Button("From the side", partial(look_from, 90, 0), "2"),
            Button("From above", partial(look_from, 0, 90), "3"),
            Button("Follow the figure", partial(camera.set_following, not follows), active=follows),
            Button("Reset the camera", camera.reset, "F"),
        ]


def _choose_next(buttons: list[Button]) -> None:
    current = next((index for index, choice in enumerate(buttons) if choice.active), -1)
    if buttons and (action := buttons[(current + 1) % len(buttons)].action):
        action()
