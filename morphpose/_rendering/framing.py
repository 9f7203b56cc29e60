"""Chooses the fields that a camera leaves unset, so that the whole figure is in the picture.

The vertices are read only once, to find their maximum along each of a few directions. A direction and its
maximum define a plane that just touches the figure. Each side of the picture has a fan of such planes, from
one that is parallel to the line of sight to one that slopes like the picture's edge. The target and the
distance are computed from those planes alone.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from morphpose import _core
from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, check_pose, flattened
from morphpose._base.arrays import F32, F64
from morphpose._geometry.camera import Camera, axes_of, check_camera
from morphpose._model.model import Model
from morphpose._rendering.angles import default_angles
from morphpose._rendering.following import followed_node
from morphpose._rendering.view import View

FILL = 0.9  # the fraction of the picture's width or height that the figure fills
# The slopes of a fan's planes, as fractions of the slope of the picture's edge.
FAN = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1])
CLIP_SAMPLES_PER_SECOND = 60
MAX_CLIP_SAMPLES = 4096
NUMBERS_PER_BATCH = 2**20


def frame(
    model: Model,
    camera: Camera | None,
    aspect: float,
    motion: Pose | Clip | Iterable[Pose] | None = None,
    inset: float = 0,
) -> View:
    """One view that contains the model throughout `motion`. `aspect` is the picture's width over height.

    `motion` is a pose, a batch, a clip, or any number of batches; by default the rest pose. If the camera
    follows a node, the view's target is relative to that node. `inset` is the fraction of the picture's
    width, at its right, that a colour bar or an overlay covers.
    """
    check_camera(camera)
    camera = camera or Camera()
    return frame_points(model, camera, aspect, _clouds(model, camera, motion), inset)


def frame_points(
    model: Model, camera: Camera, aspect: float, clouds: Iterable[F32], inset: float = 0
) -> View:
    """Like `frame`, for arrays of points (..., 3). They aren't read if nothing is left to choose."""
    camera = camera._for_axes(model._axes)
    if camera.follow is not None and camera.distance is not None and camera.target is None:
        camera = replace(camera, target=(0, 0, 0))
    azimuth = default_angles(model)[0] if camera.azimuth is None else camera.azimuth
    elevation = default_angles(model)[1] if camera.elevation is None else camera.elevation
    if camera.distance is not None and camera.target is not None:
        return View(azimuth, elevation, camera.distance, camera.target, camera.fov, model._axes)
    axes = axes_of(azimuth, elevation, model._axes)
    slopes = FILL * math.tan(math.radians(camera.fov) / 2) * np.array([aspect, 1])
    inset_slope = slopes[0] * (1 - 2 * inset)
    *extents, right = _maxima(clouds, np.vstack([_directions(axes, slopes), axes[0] + inset_slope * axes[2]]))
    maxima = np.array(extents)
    target = _centre(maxima, slopes, camera.distance) if camera.target is None else axes @ camera.target
    distance = camera.distance or _least_distance(maxima, slopes, target)
    if inset and camera.target is None:
        # Move the figure left until it is clear of the inset, and the eye back if that pushes it out.
        left = maxima[2 * len(FAN) - 1]
        distance = camera.distance or max(distance, (left + right) / (slopes[0] + inset_slope) - target[2])
        target[0] = max(target[0], right - inset_slope * (target[2] + distance))
    elif inset and inset_slope > 0:
        distance = max(distance, (right - target[0]) / inset_slope - target[2])
    x, y, z = camera.target or (target @ axes).tolist()
    return View(azimuth, elevation, float(distance), (x, y, z), camera.fov, model._axes)


def _directions(axes: F64, slopes: F64) -> F64:
    """The directions to measure along: a fan for each side of the picture, then backward and forward."""
    sides = np.stack([axes[:2], -axes[:2]], axis=1)
    fans = sides[:, :, None] + (slopes[:, None] * FAN)[:, None, :, None] * axes[2]
    return np.concatenate([fans.reshape(-1, 3), axes[2:], -axes[2:]])


def _maxima(clouds: Iterable[F32], directions: F64) -> F64:
    """The maximum of all the points along each direction, or zeros if no point is finite."""
    maxima = np.full(len(directions), -np.inf)
    for points in clouds:
        maxima = np.maximum(maxima, _core.max_along(points.reshape(-1, 3), directions))
    return maxima if np.isfinite(maxima).all() else np.zeros_like(maxima)


def _centre(maxima: F64, slopes: F64, distance: float | None) -> F64:
    """The target that puts the figure in the middle of the picture, in the camera's axes.

    The eye is `distance` from the target, or with None as close as it can be.
    """
    fans, depth = maxima[:-2].reshape(2, 2, -1), (maxima[-2] - maxima[-1]) / 2
    eye = (fans[:, :, -1].mean(axis=1) / slopes).max() if distance is None else depth + distance
    return np.array(
        [*(_middle(fan, slope * FAN, eye) for fan, slope in zip(fans, slopes, strict=True)), depth]
    )


def _least_distance(maxima: F64, slopes: F64, target: F64) -> float:
    """The shortest distance at which the figure is inside the picture and behind the near plane."""
    sides, nearest = maxima[:-2].reshape(2, 2, -1)[:, :, -1], maxima[-2]
    eye = ((sides - target[:2, None] * (1, -1)) / slopes[:, None]).max()
    distance = max(eye - target[2], 1.1 * (nearest - target[2]))
    return float(distance) if distance > 0 else 1.0


def _middle(fan: F64, slopes: F64, eye: float) -> float:
    """The sideways (or vertical) position of the eye that leaves equal margins on both sides.

    `fan` has the maxima on the two sides (2, S) for each of `slopes`, and `eye` is the eye's depth. The two
    planes of one slope meet in a line, from which the figure looks centred. Each slope gives such a line at
    another depth, so this interpolates among them to the depth of the eye.
    """
    overshoot = fan.mean(axis=0) - slopes * eye
    return float(np.interp(0, -overshoot, (fan[0] - fan[1]) / 2))


def _clouds(model: Model, camera: Camera, motion: Pose | Clip | Iterable[Pose] | None) -> Iterator[F32]:
    for poses in _batches(model, motion):
        points = model._surface.points(poses)
        if camera.follow is not None:
            points -= model.positions(poses)[..., followed_node(model, camera.follow), :].reshape(-1, 1, 3)
        yield points


def _batch_size(model: Model) -> int:
    rig = model.rig
    return 1 + NUMBERS_PER_BATCH // (
        3 * len(model._surface.sources) + 16 * len(rig.names) + len(rig.morph_names) + 1
    )


def clip_batches(model: Model, clip: Clip, times: F64) -> Iterator[tuple[F64, Pose]]:
    """Yield `times` in batches, each with its poses."""
    step = _batch_size(model)
    for first in range(0, len(times), step):
        poses = clip(times[first : first + step])
        check_pose(poses, model.rig)
        yield times[first : first + step], poses


def _batches(model: Model, motion: Pose | Clip | Iterable[Pose] | None) -> Iterator[Pose]:
    """Yield the poses of `motion` in batches of bounded size."""
    step = _batch_size(model)
    if isinstance(motion, Clip):
        motion = (poses for _, poses in clip_batches(model, motion, sample_times(motion)))
    elif motion is None or isinstance(motion, Pose):
        motion = [model.rest if motion is None else motion]
    for poses in motion:
        check_pose(poses, model.rig)
        count = math.prod(poses.shape)
        if count <= step:
            yield poses
        else:
            yield from (flattened(poses)[first : first + step] for first in range(0, count, step))


def sample_times(clip: Clip) -> F64:
    """The times at which to sample a clip: even steps, and its keys, where extremes are most likely."""
    count = min(math.ceil(clip.duration * CLIP_SAMPLES_PER_SECOND), MAX_CLIP_SAMPLES)
    return np.union1d(clip._span.key_times, np.linspace(clip.start, clip.end, count + 1))
