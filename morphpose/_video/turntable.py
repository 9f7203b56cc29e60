"""A video in which the camera circles a figure."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import positive_number
from morphpose._base.files import PathLike
from morphpose._geometry.camera import Camera, check_camera
from morphpose._model.model import Model, check_model
from morphpose._rendering.angles import default_angles
from morphpose._video.record import record

SECONDS = 4


def turntable(
    model: Model, path: PathLike, *, pose: Pose | None = None, seconds: float = SECONDS, **options: Any
) -> Path:
    """Write a video in which the camera goes once round a model. It loops with no seam.

    Parameters
    ----------
    model : Model
        What to draw.
    path : str or path
        As for `record`.
    pose : Pose, optional
        A single pose. By default, the rest pose.
    seconds : float
        How long the turn takes.
    **options
        Passed to `record`. A `camera` is where the turn starts.

    Returns
    -------
    pathlib.Path
        The path that was given.

    Examples
    --------
    >>> import morphpose as mp
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mp.turntable(mp.samples.fish(), f"{folder}/fish.gif", fps=2, size=(64, 48)).name
    'fish.gif'
    """
    check_model(model)
    clip = held(model, pose, seconds)
    camera = circling(model, options.pop("camera", None), clip)
    return record(model, clip, path, camera=camera, **options)


def held(model: Model, pose: Pose | None, seconds: float) -> Clip:
    if (pose := model._pose_or_rest(pose)).shape:
        raise ValueError(f"pose must be a single pose, not a batch of shape {pose.shape}")
    return Clip.from_keys([pose, pose], [0, positive_number(seconds, "seconds")])


def circling(model: Model, camera: Camera | None, clip: Clip) -> Callable[[float], Camera]:
    """A camera that goes once round during the clip."""
    check_camera(camera)
    first = (camera or Camera())._for_axes(model._axes)
    azimuth = default_angles(model)[0] if first.azimuth is None else first.azimuth
    return lambda time: replace(first, azimuth=azimuth + 360 * (time - clip.start) / clip.duration)
