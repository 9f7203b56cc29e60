"""The state machine: the modes, the selection, and the commands that change them."""

from enum import Enum, auto

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64
from morphpose._editor.blending import Blending
from morphpose._editor.events import Pixel
from morphpose._editor.history import History
from morphpose._editor.lens import Lens
from morphpose._editor.pad import ScreenPad
from morphpose._editor.picking import first_visible_node, node_at
from morphpose._editor.posing import restored
from morphpose._editor.recorder import Recorder
from morphpose._editor.viewpoint import Viewpoint
from morphpose._geometry.model import Model
from morphpose._rendering.settings import Shading
from morphpose._spaces.cycles import Cycle
from morphpose._spaces.space import PoseSpace, state_of

MARKER_REACH = 9  # pixels from a marker's centre that count as on it
MESSAGE_SECONDS = 5
ERROR_SECONDS = 12


class Mode(Enum):
    PLACE = auto()  # Pose mode, before the click that places the key
    POSE = auto()
    VIEW = auto()
    ARMED = auto()  # Record mode from its button, before the drag that is recorded
    RECORD = auto()
    PLAY = auto()
    CLIP = auto()  # playing one of the model's own clips


class Session:
    def __init__(self, space: PoseSpace, width: float, height: float) -> None:
        self.space = space
        self.model: Model = space.model  # as of the last `reconcile`
        self.history = History(space)
        self.viewpoint = Viewpoint(space)
        self.blending = Blending(space, lambda warning: self.say(warning, error=True))
        self.pad = ScreenPad(width, height)
        self.now = 0.0
        self.pointer: Pixel = (width / 2, height / 2)
        self.on_pad = False  # the pointer is in the window, and not on a control

        self.mode = Mode.VIEW
        self.key = ""  # the key that is being posed, or was last pointed at
        self.node = first_visible_node(self.model)
        self.take_name = ""
        self.clip_name = ""
        self.recorder: Recorder | None = None
        self.paused_at: float | None = None  # seconds into the clip
        self._started = 0.0  # when the take or the clip began to play
        self._held = self.model.rest  # for the key that is about to be placed
        self._placing_anywhere = False

        self.shading: Shading = "smooth"
        self.shows_field = False
        self.message, self.message_is_error, self.message_ends = "", False, 0.0
        self.reconcile()

    # What is shown

    @property
    def lens(self) -> Lens:
        return self.viewpoint.lens(self.pad, self.clip_seconds if self.mode is Mode.CLIP else 0)

    @property
    def takes(self) -> dict[str, Take]:
        return {name: take for name, take in state_of(self.space).takes.items() if take.points.shape[1] == 2}

    @property
    def take(self) -> Take | None:
        return self.takes.get(self.take_name)

    @property
    def clip(self) -> Clip:
        return self.model.clips[self.clip_name]

    @property
    def clip_seconds(self) -> float:
        if self.paused_at is not None:
            return self.paused_at
        return (self.now - self._started) % self.clip.duration if self.clip.duration else 0.0

    @property
    def cursor(self) -> F64:
        """The point of the pad that is blended."""
        if self.mode is Mode.PLAY and self.take:
            return self.take(self.take.times[0] + self.now - self._started)
        if self.on_pad or self.recorder or not self.key:
            return self.pad.points(self.pointer)
        # The pointer is on a button. A scheme may extrapolate wildly that far out, so use the key instead.
        return self.key_site

    @property
    def toolbar_yields(self) -> bool:
        """Whether a click on the toolbar places a key, as it would anywhere else on the pad."""
        return self.mode is Mode.PLACE and self._placing_anywhere

    @property
    def key_site(self) -> F64:
        return np.array(self.space.sites[self.space.names.index(self.key)])

    @property
    def key_pose(self) -> Pose:
        if cycle := self.key_cycle:
            return cycle(np.array((self.now - self._started) / cycle.clip.duration))
        keys = state_of(self.space).keys
        return keys.poses[keys.names.index(self.key)]

    @property
    def key_cycle(self) -> Cycle | None:
        keys = state_of(self.space).keys
        return keys.cycles[keys.names.index(self.key)]

    @property
    def is_moving(self) -> bool:
        """Whether the pose changes by itself."""
        match self.mode:
            case Mode.PLACE:
                return False
            case Mode.POSE:
                return bool(self.key_cycle)
            case Mode.CLIP:
                return self.paused_at is None
            case _:
                return self.mode is Mode.PLAY or state_of(self.space).keys.has_clips

    def shown(self) -> tuple[Pose, F64 | None]:
        """The pose, and the keys' weights if it is a blend."""
        self.blending.error = ""
        match self.mode:
            case Mode.PLACE:
                return self._held, None
            case Mode.POSE:
                return self.key_pose, None
            case Mode.CLIP:
                return self.clip(self.clip.start + self.clip_seconds), None
            case _:
                return self.blending.at(self.cursor, self.now)

    def key_at(self, pixel: Pixel) -> str | None:
        distances = np.hypot(*(self.pad.markers(self.space.sites) - pixel).T)
        return self.space.names[distances.argmin()] if distances.min(initial=np.inf) <= MARKER_REACH else None

    def say(self, message: str, *, error: bool = False, seconds: float = MESSAGE_SECONDS) -> None:
        self.message, self.message_is_error = message, error
        self.message_ends = self.now + (ERROR_SECONDS if error else seconds)

    # Keeping up with the world

    def reconcile(self) -> None:
        """Catch up with the space, which undo or other code may have changed."""
        check_flat(self.space)
        if self.space.model is not self.model:
            self._adopt_model(self.space.model)
        names, takes = self.space.names, self.takes
        if self.key not in names:
            self.key = names[0] if names else ""
            self.mode = Mode.VIEW if self.mode is Mode.POSE else self.mode
        if self.take_name not in takes:
            self.take_name = next(iter(takes), "")
            self.mode = Mode.VIEW if self.mode is Mode.PLAY else self.mode
        self.pad = self.pad.holding(self.space.sites)

    def _adopt_model(self, model: Model) -> None:
        """Keep the selected node and the playing clip, by name, if the new model still has them."""
        selected, nodes = self.model.rig.names[self.node], model.rig.names
        self.model, self._held = model, model.rest
        self.node = nodes.index(selected) if selected in nodes else first_visible_node(model)
        if self.clip_name not in model.clips:
            self.clip_name = ""
            self.mode = Mode.VIEW if self.mode is Mode.CLIP else self.mode
        self.viewpoint.follow(self.clip if self.mode is Mode.CLIP else None)

    def resize(self, width: float, height: float) -> None:
        self.pad = ScreenPad(width, height).holding(self.space.sites)

    def point_at(self, pixel: Pixel) -> None:
        self.pointer = pixel
        if self.recorder:
            self.recorder.add(self.now, self.cursor)
        elif self.shows_field and self.mode is not Mode.POSE:
            self.key = self.key_at(pixel) or self.key

    # Modes

    def enter(self, mode: Mode) -> None:
        self.stop_recording()
        if mode is Mode.VIEW or mode is Mode.PLAY:
            self.viewpoint.follow(None)
        self.mode, self._started = mode, self.now

    def stop_recording(self) -> None:
        if self.recorder is None:
            return
        take, self.recorder, self.mode = self.recorder.take(self.now), None, Mode.VIEW
        if take:
            self.say(
                "Recorded a new take. Undo brings back the last one." if self.take else "Recorded a take."
            )
            self.take_name = self.take_name or "take"
            self.space.takes[self.take_name] = take
            self.history.commit()

    def start_placing(self, *, anywhere: bool = False) -> None:
        """Wait for the click that places a new key.

        With `anywhere`, which the P key passes, a click on the toolbar places it too. Someone who came by the
        toolbar may have no keyboard, and needs the toolbar to cancel.
        """
        self._held, self._placing_anywhere = self.shown()[0], anywhere
        self.enter(Mode.PLACE)

    def toggle_recording(self) -> None:
        if self.recorder:
            self.stop_recording()
        else:
            self.enter(Mode.RECORD)
            self.recorder = Recorder(self.now, self.pad.points(self.pointer))

    def arm_recording(self) -> None:
        """Wait for a drag to record. Recording can't start at once, as the pointer is still on the button."""
        self.enter(Mode.VIEW if self.mode in (Mode.ARMED, Mode.RECORD) else Mode.ARMED)

    def toggle_playing(self) -> None:
        if self.mode is Mode.CLIP:
            seconds = self.clip_seconds
            self.paused_at, self._started = (seconds if self.paused_at is None else None), self.now - seconds
        elif self.mode is Mode.PLAY:
            self.enter(Mode.VIEW)
        else:
            self.stop_recording()
            self._play_something()

    def _play_something(self) -> None:
        if self.take:
            self.play_take(self.take_name)
        elif self.model.clips and not len(self.space):
            self.play_clip(self.clip_name or next(iter(self.model.clips)))
        else:
            self.say("There is no take to play yet. Press R, and move the mouse among the keys.")

    def play_take(self, name: str) -> None:
        self.enter(Mode.PLAY)
        self.take_name = name

    def play_clip(self, name: str) -> None:
        self.enter(Mode.CLIP)
        self.clip_name, self.paused_at = name, None
        self.viewpoint.follow(self.clip)

    def seek(self, seconds: float) -> None:
        self.paused_at = min(max(seconds, 0), self.clip.duration)

    # Edits

    def place_key(self, pixel: Pixel) -> None:
        self.edit_key(self.space.add(self.pad.points(pixel), self._held))

    def edit_key(self, key: str) -> None:
        self.enter(Mode.POSE)
        self.key = key

    def move_key(self, key: str, pixel: Pixel) -> None:
        point = self.pad.points(self.pad.inside(pixel))
        if not (self.space.sites == point).all(axis=1).any():
            self.space.move(key, point)

    def delete_key(self) -> None:
        key = self.key if self.mode is Mode.POSE else self.key_at(self.pointer)
        if key:
            self.space.remove(key)
            self.say(f"Deleted {key}. Undo brings it back.")
        else:
            self.say("To delete a key, point at its marker or click it first.")

    def repose(self, pose: Pose) -> None:
        if self.key_cycle:
            self.say(f"{self.key} is a clip, so it can't be posed. P takes this frame as a new key.")
        elif pose != self.key_pose:
            self.space.add(self.key_site, pose, self.key)

    def reset_piece(self) -> None:
        self.repose(restored(self.key_pose, self.node, self.model.rest))

    def set_morph(self, morph: str, amount: float) -> None:
        self.repose(self.key_pose.morph({morph: amount}))

    def select(self, node: int) -> None:
        self.node = node

    def select_at(self, pixel: Pixel) -> None:
        node = node_at(self.model, self.shown()[0], self.lens, pixel)
        self.node = self.node if node is None else node

    def step_history(self, steps: int) -> None:
        self.stop_recording()
        self.history.step(steps)


def check_flat(space: PoseSpace) -> None:
    if (dimensions := space.sites.shape[1]) != 2:
        raise ValueError(
            f"the editor's pad is 2D, but this space's keys are {dimensions}D; "
            "play it with morphpose.record(model, space.animate(take), path)"
        )
