"""Evaluating a space whose scheme is anyone's code: what goes wrong is shown, not raised."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, U8
from morphpose._editor.pad import ScreenPad
from morphpose._editor.shapes import BLUE, RED
from morphpose._spaces.cycles import blended_periods
from morphpose._spaces.space import PoseSpace, state_of
from morphpose.schemes._catalog import label

FIELD_SIDE = 160  # samples along the window's longer side
FIELD_OPACITY = 0.6  # the most that the field reaches, at very large weights
FIELD_NUMBERS = 2**21  # the most weights to compute for one field
_POSITIVE, _NEGATIVE = (np.frombuffer(bytes.fromhex(color[1:]), np.uint8) for color in (BLUE, RED))


class Blending:
    def __init__(self, space: PoseSpace, on_warning: Callable[[str], None]) -> None:
        self._space = space
        self._on_warning = on_warning
        self._field_inputs: tuple[ScreenPad, str] | None = None
        self._field_state = state_of(space)
        self._field: U8 | None = None
        self._phase = 0.0
        self._phased_at: float | None = None
        self.error = ""  # of the latest call to `at`

    def at(self, point: F64, now: float) -> tuple[Pose, F64 | None]:
        """The pose and the weights. With no keys or a failing scheme: the rest pose, and no weights."""
        self.error = ""
        if len(self._space):
            with self._guarded():
                weights = self._space.weights(point)
                return self._space(point, self._advanced_phase(weights, now)), weights
        return self._space.model.rest, None

    def _advanced_phase(self, weights: F64, now: float) -> float:
        """Keys that are clips run on, at the period that is blended under the cursor."""
        keys, before, self._phased_at = state_of(self._space).keys, self._phased_at, now
        if not keys.has_clips:
            return 0
        self._phase += (
            (now - before) / float(blended_periods(weights[None], keys.cycles)[0])
            if before is not None
            else 0
        )
        return self._phase

    def field(self, pad: ScreenPad, key: str) -> U8 | None:
        """A key's weight as an RGBA image, whose outer samples lie on the window's edges."""
        if self._field_inputs != (pad, key) or not self._field_state.is_same_work(state_of(self._space)):
            self._field_inputs, self._field_state, self._field = (pad, key), state_of(self._space), None
            with self._guarded():
                weights = self._space.weights(_grid(pad, len(self._space)))
                self._field = _tinted(weights[..., self._space.names.index(key)])
        return self._field

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                yield
            except Exception as error:
                self.error = (
                    f"Blending with {label(self._space.scheme)} failed: {type(error).__name__}: {error}"
                )
        for warning in caught:
            self._on_warning(str(warning.message))


def _grid(pad: ScreenPad, keys: int) -> F64:
    step = max(pad.width, pad.height) / min(FIELD_SIDE, (FIELD_NUMBERS / keys) ** 0.5)
    axes = (np.linspace(0, side, max(2, round(side / step))) for side in (pad.width, pad.height))
    return pad.points(np.stack(np.meshgrid(*axes), axis=-1))


def _tinted(weights: F64) -> U8:
    opacity = np.rint(255 * FIELD_OPACITY * np.tanh(abs(weights)))
    return np.dstack([np.where(weights[..., None] < 0, _NEGATIVE, _POSITIVE), opacity]).astype(np.uint8)
