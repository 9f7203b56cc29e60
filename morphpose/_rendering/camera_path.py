"""The view at each time, from a camera that stands still, follows a node, or is a function of time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._base.arrays import F32, F64
from morphpose._geometry.camera import Camera, Point
from morphpose._rendering.following import NodePath, followed_node, shifted
from morphpose._rendering.framing import clip_batches, frame_points, sample_times
from morphpose._rendering.scene import Scene
from morphpose._rendering.view import View

MovingCamera = Camera | Callable[[float], Camera] | None

MAX_SAMPLES = 240  # the most times at which a camera function is sampled for framing


class CameraPath:
    """A function from time to `View`.

    The fields that the camera leaves unset are chosen once, so that all of `clips` stay in the picture
    throughout, or only at `times` if those are given. The clips share a time axis, and a following camera
    follows the first. `inset` is as for `frame`.
    """

    def __init__(
        self,
        scene: Scene,
        camera: MovingCamera,
        aspect: float,
        clips: Sequence[Clip],
        times: F64 | None = None,
        inset: float = 0,
    ) -> None:
        if not (camera is None or isinstance(camera, Camera) or callable(camera)):
            raise TypeError(
                f"camera must be a Camera, a function of time or None, not {type(camera).__name__}"
            )
        self._scene, self._camera, self._aspect, self._clips = scene, camera or Camera(), aspect, clips
        self._times = sample_times(clips[0]) if times is None else times
        self._inset = inset
        self._paths: dict[str | int, NodePath] = {}
        if isinstance(self._camera, Camera):
            self._view = frame_points(
                scene.model, self._camera, aspect, self.clouds(self._camera, self._times), inset
            )

    def __call__(self, time: float) -> View:
        camera = self._camera_at(time)
        view = self._view if camera is self._camera else self._completed(camera)
        return view if camera.follow is None else shifted(view, self._node_path(camera.follow)(time))

    def _camera_at(self, time: float) -> Camera:
        camera = self._camera if isinstance(self._camera, Camera) else self._camera(float(time))
        if not isinstance(camera, Camera):
            raise TypeError(f"the camera's function must return a Camera, not {type(camera).__name__}")
        return camera

    def _node_path(self, follow: str | int) -> NodePath:
        if follow not in self._paths:
            model = self._scene.model
            self._paths[follow] = NodePath(
                model, followed_node(model, follow, self._scene.aliases), self._clips[0]
            )
        return self._paths[follow]

    def clouds(self, camera: Camera, times: F64) -> Iterator[F32]:
        """Batches of vertices (N, D, 3) at `times`, relative to the followed node if there is one."""
        for clip in self._clips:
            for batch_times, poses in clip_batches(self._scene.model, clip, times):
                origins = None if camera.follow is None else self._node_path(camera.follow)(batch_times)
                yield self._scene.framed_points(poses, origins)

    # A camera function gets one default target and distance, or a turntable would zoom in and out.

    def _completed(self, camera: Camera) -> View:
        complete = replace(
            camera, target=self._target_of(camera), distance=camera.distance or self._shared_distance
        )
        return frame_points(self._scene.model, complete, self._aspect, ())

    def _target_of(self, camera: Camera) -> Point | None:
        is_on_node = camera.follow is not None and camera.distance is not None
        return camera.target if camera.target or is_on_node else self._shared_target

    @cached_property
    def _samples(self) -> list[tuple[Camera, F64]]:
        chosen = self._times[np.unique(np.linspace(0, len(self._times) - 1, MAX_SAMPLES).astype(int))]
        return [(self._camera_at(time), np.array([time])) for time in chosen]

    @cached_property
    def _shared_target(self) -> Point:
        sides = np.concatenate([np.eye(3), -np.eye(3)])
        clouds = (cloud for sample in self._samples for cloud in self.clouds(*sample))
        maxima = np.max([_core.max_along(cloud[0], sides) for cloud in clouds], axis=0)
        x, y, z = ((maxima[:3] - maxima[3:]) / 2).tolist() if np.isfinite(maxima).all() else (0.0, 0.0, 0.0)
        return x, y, z

    @cached_property
    def _shared_distance(self) -> float:
        model, aspect = self._scene.model, self._aspect
        cameras = (
            (replace(camera, target=camera.target or self._shared_target, distance=None), times)
            for camera, times in self._samples
        )
        return max(
            frame_points(model, camera, aspect, self.clouds(camera, times), self._inset).distance
            for camera, times in cameras
        )
