"""Small pictures of poses that share a camera, each of which the figure fills as far as it can."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from morphpose import _core
from morphpose._animation.pose import Pose, flattened
from morphpose._base.arrays import F32, U8
from morphpose._geometry.bones import bones_asset
from morphpose._geometry.camera import Camera, check_camera
from morphpose._model.model import Model
from morphpose._rendering.following import followed_node
from morphpose._rendering.framing import frame_points
from morphpose._rendering.render import render

TRAVEL = 0.6  # of a figure's size; if its hips move further among the poses, the camera follows them
MIN_ASPECT, MAX_ASPECT = 0.55, 1.8
BONE_THICKNESS = 2.0  # of a skeleton, whose usual bones would be hairlines in a small picture


def pose_pictures(
    model: Model, poses: Pose, camera: Camera | None, options: Mapping[str, Any], side: int
) -> U8:
    """`render` with these `options`. By default, a picture is transparent, and its longer side is `side`."""
    camera = keeping_up(options.get("camera", camera), model, poses)
    origins = model.positions(flattened(poses))[:, [camera.follow]] if isinstance(camera.follow, int) else 0
    size = fitting_size(model, camera, [(model._surface.points(poses) - origins).astype(np.float32)], side)
    defaults = {"size": size, "background": "transparent"}
    if model._asset.is_skeleton:
        model = Model(
            replace(bones_asset(model._asset, model._body.sides, BONE_THICKNESS), front=model.front)
        )
    return render(model, poses, **{**defaults, **options, "camera": camera})


def keeping_up(camera: Camera | None, model: Model, poses: Pose) -> Camera:
    """The camera, following the hips if they travel, since a view of their whole path shows only specks."""
    check_camera(camera)
    camera, hips = camera or Camera(), model._body.hips
    if camera.follow is not None:
        return replace(camera, follow=followed_node(model, camera.follow))
    if camera.target or camera.distance or hips < 0 or not poses:
        return camera
    travel = np.ptp(model.positions(flattened(poses))[:, hips], axis=0).max()
    return replace(camera, follow=int(hips)) if travel > TRAVEL * model._body.size else camera


def fitting_size(model: Model, camera: Camera, clouds: Iterable[F32], side: int) -> tuple[int, int]:
    """The size of a picture that has the shape of some points (..., 3), as the camera sees them."""
    axes = frame_points(model, camera, 1, ()).axes[:2]
    maxima = np.max(
        [_core.max_along(points.reshape(-1, 3), np.vstack([axes, -axes])) for points in clouds], axis=0
    )
    width, height = (maxima[:2] + maxima[2:]).tolist()
    aspect = min(max(width / height, MIN_ASPECT), MAX_ASPECT) if 0 < height < np.inf else 1
    return (round(side * aspect), side) if aspect < 1 else (side, round(side / aspect))
