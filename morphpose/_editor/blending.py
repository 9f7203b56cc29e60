"""Evaluating a space for display. Its scheme may be a user's code, so errors are reported, not raised."""

import math
import traceback
from collections.abc import Callable
from pathlib import Path
from textwrap import shorten
from typing import TypeVar

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.take import Take
from morphpose._base.arrays import F64, U8
from morphpose._base.pad_style import PAD_STYLE
from morphpose._editor.view3d.pad_mappings import PadMapping
from morphpose._spaces.keys import Keys
from morphpose._spaces.player import Player
from morphpose._spaces.space import PoseSpace
from morphpose._spaces.state import State
from morphpose._spaces.travel import ground_vectors, is_gait
from morphpose.schemes._catalog import label

Result = TypeVar("Result")

LONGEST_ERROR = 300  # characters of an error's message, so that there is room for its line
FIELD_SIDE = 160  # the weight field's resolution along the window's longer side
FIELD_OPACITY = 0.6  # the limit of the field's opacity as a weight grows
MAX_FIELD_WEIGHTS = 2**21  # samples times keys; with many keys, the field is sampled more coarsely
_POSITIVE, _NEGATIVE = (
    np.frombuffer(bytes.fromhex(color[1:]), np.uint8)
    for color in (PAD_STYLE.positive_color, PAD_STYLE.negative_color)
)


class GuardedBlender:
    """Caches results but never failures: those are retried each frame, in case the scheme has been fixed."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space
        self._field: tuple[State, object, U8] | None = None
        self._animated: tuple[State, Take, Clip] | None = None
        self._player, self._stepped_at = Player(space), math.inf
        self._keys, self._is_gait = Keys(), False
        self.walked = np.zeros(3)  # how far a gait has gone in the world
        self.interrupted: object = None  # a scheme that the user stopped, and so isn't called again
        self.error = ""  # the latest failure's message; the editor clears it before each frame

    @property
    def is_gait(self) -> bool:
        """Whether the keys have a clip that steps over the ground."""
        state = self._space._state
        if state.keys is not self._keys:
            self._keys, self._is_gait = state.keys, bool(self.attempt(lambda: is_gait(state)))
        return self._is_gait

    def at(self, point: F64, now: float, *, walks: bool) -> tuple[Pose, F64 | None]:
        """The pose and the weights at `point`; the rest pose and None if there are no keys or it fails.

        A gait that `walks` stays among its markers, and the floor is to pass under it by `walked`.
        """
        seconds, self._stepped_at = max(now - self._stepped_at, 0), now
        if self._player._travels != (travels := walks and self.is_gait):
            phase, self._player = self._player.phase, Player(self._space, travel=travels)
            self._player.phase = phase

        def blend() -> tuple[Pose, F64 | None]:
            pose = self._player.step(point, seconds)
            if travels:
                shift = np.array(self._player._progress[1:3])
                self.walked = shift @ ground_vectors(self._space._state)
                pose = self._space._pipeline.placed(pose[None], np.append(-shift, 0)[None])[0]
            return pose, self._space.weights(point)

        return self.attempt(blend) or (self._space.model.rest, None)

    def animated(self, take: Take) -> Clip | None:
        """The clip that plays `take`, or None if there are no keys or the scheme fails."""
        state = self._space._state
        if not (self._animated and self._animated[1] is take and self._animated[0].blends_like(state)):
            clip = self.attempt(lambda: self._space.animate(take))
            self._animated = (state, take, clip) if clip else None
        return self._animated[2] if self._animated else None

    def field(self, pad: PadMapping, key: str) -> U8 | None:
        """A key's weight as an RGBA image, whose outer samples lie on the window's edges."""
        space, state = self._space, self._space._state
        if not (self._field and self._field[1] == (pad, key) and self._field[0].blends_like(state)):
            weights = self.attempt(lambda: space.weights(_grid(pad, len(space)))[..., space.names.index(key)])
            self._field = None if weights is None else (state, (pad, key), _colored(weights))
        return self._field and self._field[2]

    def attempt(self, work: Callable[[], Result]) -> Result | None:
        """The result of `work`. If the space has no keys, or `work` raises and sets `error`, None."""
        if (scheme := self._space.scheme) is self.interrupted:
            self.error = f"{label(scheme)} was interrupted. Choose another scheme, or run a cell to retry."
            return None
        try:
            return work() if len(self._space) else None
        except (Exception, SystemExit) as error:
            self.error = f"Blending with {label(self._space.scheme)} failed: {describe_error(error)}"
            return None


def describe_error(error: BaseException) -> str:
    """The error's type and message, and the innermost line of the user's code in its traceback."""
    package = str(Path(__file__).parents[1])
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(package)
    ]
    user_frames = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    location = f" (in {user_frames[-1].name}, line {user_frames[-1].lineno})" if user_frames else ""
    return f"{type(error).__name__}: {shorten(str(error), LONGEST_ERROR, placeholder=' …')}{location}"


def _grid(pad: PadMapping, keys: int) -> F64:
    step = max(pad.size) / min(FIELD_SIDE, (MAX_FIELD_WEIGHTS / keys) ** 0.5)
    axes = (np.linspace(0, side, max(2, round(side / step))) for side in pad.size)
    return pad.points(np.stack(np.meshgrid(*axes), axis=-1))


def _colored(weights: F64) -> U8:
    opacity = np.rint(255 * FIELD_OPACITY * np.tanh(abs(weights)))
    return np.dstack([np.where(weights[..., None] < 0, _NEGATIVE, _POSITIVE), opacity]).astype(np.uint8)
