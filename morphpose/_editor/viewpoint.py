"""The editor's camera: the space's own if it has one, and otherwise one that shows what is being played."""

from dataclasses import replace

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._editor.lens import Lens
from morphpose._editor.pad import ScreenPad
from morphpose._geometry.camera import Camera
from morphpose._rendering.framing import frame
from morphpose._rendering.view import View
from morphpose._spaces.space import PoseSpace, state_of

BARS = 100  # pixels of height that the toolbar and the help line take, with some air
ROOM = 1.12  # how much farther back than a tight fit the eye is, for poses that are yet to be made
MOST_POSES = 48  # that framing looks at


class Viewpoint:
    """Frames the model once and not after each edit, which would shift the picture under the pointer."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space
        self._clip: Clip | None = None
        self._inputs: tuple[Camera | None, float, float] | None = None
        self._view: View | None = None

    def lens(self, pad: ScreenPad) -> Lens:
        inputs = self._space.camera, pad.width, pad.height
        if self._view is None or inputs != self._inputs:
            self._inputs, self._view = inputs, self._framed(*inputs)
        return Lens(self._view, pad.width, pad.height)

    def move(self, view: View) -> None:
        self._space.camera = view.camera

    def reset(self) -> None:
        self._space.camera = self._view = None

    def follow(self, clip: Clip | None) -> None:
        """Frame `clip` from now on, or with None the keys, unless the space has its own camera."""
        if clip is not self._clip:
            self._clip, self._view = clip, None

    def _framed(self, camera: Camera | None, width: float, height: float) -> View:
        if camera and camera.distance and camera.target:
            return frame(self._space.model, camera, width / height)
        free_height = max(height - BARS, 0.6 * height)
        view = frame(self._space.model, camera, width / free_height, self._poses())
        if camera and camera.distance:
            return view
        return replace(view, distance=ROOM * view.distance * height / free_height)

    def _poses(self) -> list[Pose]:
        if self._clip:
            return [self._clip(np.linspace(self._clip.start, self._clip.end, MOST_POSES))]
        rest = self._space.model.rest
        morphed = [rest.morph({morph: 1}) for morph in list(rest.rig.morph_groups)[:MOST_POSES]]
        return [rest, *morphed, *state_of(self._space).keys.poses[:MOST_POSES]]
