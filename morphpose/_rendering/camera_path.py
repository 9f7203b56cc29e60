"""A view for each moment: from a camera that stands still, follows a node, or is a function of time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._base.arrays import F32, F64
from morphpose._geometry.camera import Camera, Point
from morphpose._rendering.following import Trail, followed_node, shifted
from morphpose._rendering.framing import clip_batches, frame_points, sample_times
from morphpose._rendering.labels import with_headroom
from morphpose._rendering.scene import Scene
from morphpose._rendering.view import View

MovingCamera = Camera | Callable[[float], Camera] | None

MOST_MOMENTS = 240  # at which a function is asked for its camera, to choose what that leaves open


class CameraPath:
    """Time → view. What a camera leaves open is chosen once, so that it holds the `clips` all through.

    They share a time axis, and it is the first that is followed. With `times`, only those moments are held.
    """

    def __init__(
        self,
        scene: Scene,
        camera: MovingCamera,
        aspect: float,
        clips: Sequence[Clip],
        times: F64 | None = None,
    ) -> None:
        if not (camera is None or isinstance(camera, Camera) or callable(camera)):
            raise TypeError(
                f"camera must be a Camera, a function of time or None, not {type(camera).__name__}"
            )
        self._scene, self._camera, self._aspect, self._clips = scene, camera or Camera(), aspect, clips
        self._times = sample_times(clips[0]) if times is None else times
        self._trails: dict[str | int, Trail] = {}
        if isinstance(self._camera, Camera):
            self._view = frame_points(
                scene.model, self._camera, aspect, self._clouds(self._camera, self._times)
            )

    def __call__(self, time: float) -> View:
        camera = self._camera_at(time)
        view = self._view if camera is self._camera else self._completed(camera)
        return view if camera.follow is None else shifted(view, self._trail(camera.follow)(time))

    def _camera_at(self, time: float) -> Camera:
        camera = self._camera if isinstance(self._camera, Camera) else self._camera(float(time))
        if not isinstance(camera, Camera):
            raise TypeError(f"the camera's function must return a Camera, not {type(camera).__name__}")
        return camera

    def _trail(self, follow: str | int) -> Trail:
        if follow not in self._trails:
            model = self._scene.model
            self._trails[follow] = Trail(
                model, followed_node(model, follow, self._scene.aliases), self._clips[0]
            )
        return self._trails[follow]

    def _clouds(self, camera: Camera, times: F64) -> Iterator[F32]:
        """The vertices (N, D, 3) at a few of the times at once, measured from the node that is followed."""
        model = self._scene.model
        for clip in self._clips:
            for some, poses in clip_batches(model, clip, times):
                points = with_headroom(model._surface.points(poses), self._scene.labels)
                if camera.follow is not None:
                    points -= self._trail(camera.follow)(some)[:, None]
                yield points

    # A function's cameras share one target and one distance, or a turntable would breathe in and out.

    def _completed(self, camera: Camera) -> View:
        whole = replace(camera, target=self._target_of(camera), distance=camera.distance or self._distance)
        return frame_points(self._scene.model, whole, self._aspect, ())

    def _target_of(self, camera: Camera) -> Point | None:
        is_on_node = camera.follow is not None and camera.distance is not None
        return camera.target if camera.target or is_on_node else self._middle

    @cached_property
    def _moments(self) -> list[tuple[Camera, F64]]:
        chosen = self._times[np.unique(np.linspace(0, len(self._times) - 1, MOST_MOMENTS).astype(int))]
        return [(self._camera_at(time), np.array([time])) for time in chosen]

    @cached_property
    def _middle(self) -> Point:
        sides = np.concatenate([np.eye(3), -np.eye(3)])
        clouds = (cloud for moment in self._moments for cloud in self._clouds(*moment))
        reach = np.max([_core.max_along(cloud[0], sides) for cloud in clouds], axis=0)
        x, y, z = ((reach[:3] - reach[3:]) / 2).tolist() if np.isfinite(reach).all() else (0.0, 0.0, 0.0)
        return x, y, z

    @cached_property
    def _distance(self) -> float:
        model, aspect = self._scene.model, self._aspect
        cameras = (
            (replace(camera, target=camera.target or self._middle, distance=None), times)
            for camera, times in self._moments
        )
        return max(
            frame_points(model, camera, aspect, self._clouds(camera, times)).distance
            for camera, times in cameras
        )
