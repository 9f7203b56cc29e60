"""The commands that keys, buttons and menus share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from morphpose._editor.session import Mode, Session
from morphpose._rendering.settings import SHADINGS, Shading
from morphpose.schemes import _catalog
from morphpose.schemes._pad import Scheme

Action = Callable[[], None]
Item = TypeVar("Item")

FRAME_SECONDS = 1 / 30  # the step of an arrow key through a clip

MOUSE_AND_KEYS = (
    ("Turn the piece", "Left drag"),
    ("Move the piece", "Middle or Shift+left drag"),
    ("Select a piece", "Right click, Tab"),
    ("Select its parent, or child", "Up, Down"),
    ("Pose a key again", "Click its marker"),
    ("Move a key, in View", "Drag its marker"),
    ("Orbit", "Right drag"),
    ("Pan", "Shift+right drag"),
    ("Zoom", "Wheel"),
    ("Next scheme", "I"),
    ("Next shading", "H"),
    ("Next clip", "C"),
    ("Step through a clip", "Left, Right"),
)


class Command(NamedTuple):
    """A row or a button. It opens its `menu` or runs its `action`; with neither, it is only text."""

    label: str
    action: Action | None = None
    shortcut: str = ""
    active: bool = False
    enabled: bool = True
    menu: str = ""


class Commands:
    """`host` has what the front end can do itself: any of "save", "export" and "quit"."""

    def __init__(self, session: Session, host: Mapping[str, Action]) -> None:
        self._session = session
        self._host = host
        self._schemes = {name: _catalog.get(name) for name in _catalog.NAMES}

    def modes(self) -> list[Command]:
        session, mode = self._session, self._session.mode
        return [
            Command("Pose", session.start_placing, "P", mode in (Mode.PLACE, Mode.POSE)),
            Command("View", partial(session.enter, Mode.VIEW), "V", mode is Mode.VIEW),
            Command("Record", session.arm_recording, "R", mode in (Mode.ARMED, Mode.RECORD)),
            Command("Play", session.toggle_playing, "Space", mode in (Mode.PLAY, Mode.CLIP)),
        ]

    def tools(self) -> list[Command]:
        """For the toolbar, the most wanted first."""
        session, history = self._session, self._session.history
        has_clips = session.model.clips or len(session.takes) > 1
        return [
            *self._hosted("save", "Save", "Ctrl+S"),
            Command("Undo", partial(session.step_history, -1), "Ctrl+Z", enabled=history.can_undo),
            Command("Redo", partial(session.step_history, 1), "Ctrl+Y", enabled=history.can_redo),
            *([Command("Clips", menu="clips")] if has_clips else []),
            Command(_catalog.label(session.space.scheme), menu="schemes"),
            Command(session.shading, menu="shadings"),
        ]

    def extras(self) -> list[Command]:
        session, posing = self._session, self._session.mode is Mode.POSE
        return [
            *self._hosted("export", "Export the take as a video", "Ctrl+E"),
            Command("Show a key's weight field", self._toggle_field, "W", session.shows_field),
            Command("Reset the camera", session.viewpoint.reset, "F"),
            Command("Reset the piece", session.reset_piece, "X", enabled=posing),
            Command("Delete the key", session.delete_key, "Delete", enabled=posing),
            Command("Mouse and keys", shortcut="F1", menu="help"),
            *self._hosted("quit", "Quit", "Esc"),
        ]

    def menu(self, name: str) -> list[Command]:
        session = self._session
        match name:
            case "schemes":
                return self._scheme_menu()
            case "shadings":
                return _choices(SHADINGS, session.shading, self._shade)
            case "clips":
                take = session.take_name if session.mode is Mode.PLAY else None
                return _choices(list(session.takes), take, session.play_take, "take") + self._clip_menu()
            case "pieces":
                rig = session.model.rig
                return _choices(
                    rig.names, rig.names[session.node], lambda node: session.select(rig.index(node))
                )
            case _:
                return [Command(what, shortcut=how) for what, how in MOUSE_AND_KEYS]

    def for_shortcut(self, shortcut: str) -> Command | None:
        session = self._session
        unlisted: dict[str, Action] = {
            "P": partial(session.start_placing, anywhere=True),
            "R": session.toggle_recording,
            "Ctrl+Shift+Z": partial(session.step_history, 1),
            "Delete": session.delete_key,
            "Backspace": session.delete_key,
            "I": lambda: _choose_next(self._scheme_menu()),
            "H": lambda: _choose_next(self.menu("shadings")),
            "C": lambda: _choose_next(self._clip_menu()),
        }
        if session.mode is Mode.CLIP:
            unlisted["ArrowLeft"] = lambda: session.seek(session.clip_seconds - FRAME_SECONDS)
            unlisted["ArrowRight"] = lambda: session.seek(session.clip_seconds + FRAME_SECONDS)
        if session.mode in (Mode.PLACE, Mode.POSE):
            unlisted |= {key: partial(session.select, node) for key, node in self._neighbours().items()}
        if shortcut in unlisted:
            return Command(shortcut, unlisted[shortcut])
        listed = self.modes() + self.tools() + self.extras()
        return next((command for command in listed if command.shortcut == shortcut), None)

    def _neighbours(self) -> dict[str, int]:
        node, parents = self._session.node, self._session.model.rig.parents.tolist()
        return {
            "Tab": (node + 1) % len(parents),
            "Shift+Tab": (node - 1) % len(parents),
            "ArrowUp": parents[node] if parents[node] >= 0 else node,
            "ArrowDown": parents.index(node) if node in parents else node,
        }

    def _hosted(self, name: str, label: str, shortcut: str) -> list[Command]:
        def act() -> None:
            self._session.stop_recording()
            self._host[name]()

        return [Command(label, act, shortcut)] if name in self._host else []

    def _scheme_menu(self) -> list[Command]:
        scheme: Scheme = self._session.space.scheme
        current = _catalog.label(scheme)
        if current in _catalog.NAMES and scheme != _catalog.get(current):
            current += " (yours)"
        self._schemes[current] = scheme  # a user's own stays on the menu, to come back to
        return _choices(list(self._schemes), current, self._use_scheme)

    def _clip_menu(self) -> list[Command]:
        session = self._session
        playing = session.clip_name if session.mode is Mode.CLIP else None
        return _choices(list(session.model.clips), playing, session.play_clip)

    def _use_scheme(self, name: str) -> None:
        self._session.space.scheme = self._schemes[name]

    def _shade(self, shading: Shading) -> None:
        self._session.shading = shading

    def _toggle_field(self) -> None:
        session = self._session
        session.shows_field = not session.shows_field
        session.point_at(session.pointer)
        if session.shows_field:
            session.say("Blue is the marked key's weight, and red a negative one. Point at another marker.")


def _choices(
    names: Sequence[Item], current: Item | None, choose: Callable[[Item], None], note: str = ""
) -> list[Command]:
    return [Command(str(name), partial(choose, name), note, name == current) for name in names]


def _choose_next(choices: list[Command]) -> None:
    current = next((index for index, choice in enumerate(choices) if choice.active), -1)
    if choices and (action := choices[(current + 1) % len(choices)].action):
        action()
