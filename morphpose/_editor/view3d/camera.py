"""The editor's camera: `space.camera` if it is set, and otherwise one that frames the keys or the clip."""

from dataclasses import replace

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._editor.events import Pixel
from morphpose._editor.view3d.viewport import Viewport
from morphpose._geometry.camera import Camera
from morphpose._rendering.following import NodePath, followed_node, shifted
from morphpose._rendering.framing import frame
from morphpose._rendering.view import View
from morphpose._spaces.space import PoseSpace

BARS_HEIGHT = 100  # the pixels taken by the toolbar and the hints, with some margin
MARGIN = 1.12  # the camera's distance over that of a tight fit, to leave room for new poses
MAX_POSES = 48  # the most keys, morphs or samples of a clip that are used for framing


class EditorCamera:
    """Frames the model once, not after each edit, which would shift the picture under the pointer."""

    def __init__(self, space: PoseSpace) -> None:
        self._space = space
        self._clip: Clip | None = None
        self._framed_clip: Clip | None = None
        self._inputs: tuple[Camera | None, Pixel] | None = None
        self._view: View | None = None
        self._trail: tuple[tuple[Clip, int], NodePath] | None = None

    def viewport(self, size: Pixel, seconds: float | None) -> Viewport:
        """`seconds` is the playback position of the watched clip, or None for the figure at rest."""
        inputs = self._space.camera, size
        if self._view is None or inputs != self._inputs:
            self._inputs, self._view = inputs, self._framed(self._camera, *size)
        position = self._followed_position(seconds)
        return Viewport(self._view if position is None else shifted(self._view, position), *size)

    def move(self, view: View, seconds: float | None) -> None:
        """Store `view` as the space's camera. It must be derived from the viewport at the same `seconds`."""
        camera, position = self._camera, self._followed_position(seconds)
        if camera and position is not None:
            self._space.camera = replace(shifted(view, -position).camera, follow=camera.follow)
        else:
            self._space.camera = view.camera

    def reset(self) -> None:
        self._space.camera = self._view = None

    @property
    def is_following(self) -> bool:
        return bool(self._camera and self._camera.follow is not None)

    def set_following(self, following: bool) -> None:
        """Start or stop following the hips. The angles are kept; the distance and target are framed again."""
        model, camera = self._space.model, self._space.camera or Camera()
        hips = model.rig.names[model._body.hips]
        self._space.camera = replace(camera, distance=None, target=None, follow=hips if following else None)

    def watch(self, clip: Clip | None, *, reframe: bool) -> None:
        """Set the clip that is playing. With `reframe`, automatic framing fits it instead of the keys."""
        self._clip, framed = clip, clip if reframe else None
        if framed is not self._framed_clip:
            self._framed_clip, self._view = framed, None

    @property
    def _camera(self) -> Camera | None:
        """The space's camera. If it follows a node that the model lacks, only its angles are kept."""
        camera = self._space.camera
        if camera and camera.follow is not None:
            try:
                followed_node(self._space.model, camera.follow)
            except KeyError:
                return replace(camera, distance=None, target=None, follow=None)
        return camera

    def _followed_position(self, seconds: float | None) -> F64 | None:
        """The position of the followed node, or None if the camera follows none.

        It is the rest position unless a clip is playing, so that posing doesn't shift the picture.
        """
        camera, model = self._camera, self._space.model
        if camera is None or camera.follow is None:
            return None
        node = followed_node(model, camera.follow)
        if self._clip is None or seconds is None:
            return np.array(model.positions()[node])
        if self._trail is None or self._trail[0] != (self._clip, node):
            self._trail = (self._clip, node), NodePath(model, node, self._clip)
        return self._trail[1](self._clip.start + seconds)

    def _framed(self, camera: Camera | None, width: float, height: float) -> View:
        if camera and camera.distance and camera.target:
            return frame(self._space.model, camera, width / height)
        free_height = max(height - BARS_HEIGHT, 0.6 * height)
        view = frame(self._space.model, camera, width / free_height, self._poses())
        if camera and camera.distance:
            return view
        return replace(view, distance=MARGIN * view.distance * height / free_height)

    def _poses(self) -> list[Pose]:
        if clip := self._framed_clip:
            return [clip(np.linspace(clip.start, clip.end, MAX_POSES))]
        rest = self._space.model.rest
        morphed = [rest.morph({morph: 1}) for morph in list(rest.rig.morph_groups)[:MAX_POSES]]
        return [rest, *morphed, *self._space._state.keys.poses[:MAX_POSES]]
