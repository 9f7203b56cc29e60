"""Pictures of poses, as arrays."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.pose import Pose, flattened
from morphpose._base.arrays import U8
from morphpose._geometry.camera import Camera
from morphpose._model.model import Model, check_model
from morphpose._rendering.color_maps import ColorMap
from morphpose._rendering.coloring import ValueRange, Values, VertexValues, checked_values
from morphpose._rendering.following import followed_node, shifted
from morphpose._rendering.framing import frame
from morphpose._rendering.scene import Scene
from morphpose._rendering.settings import PictureOptions, Settings, takes_picture_options


@takes_picture_options()
def render(
    model: Model,
    pose: Pose | None = None,
    *,
    camera: Camera | None = None,
    values: Values = None,
    cmap: ColorMap = "viridis",
    value_range: ValueRange = None,
    colorbar: bool = True,
    **options: Unpack[PictureOptions],
) -> U8:
    """Draw a pose, or a batch of poses.

    Parameters
    ----------
    model : Model
        What to draw.
    pose : Pose, optional
        One pose or a batch (...). By default, the rest pose.
    camera : Camera, optional
        By default, a three-quarter view that holds every pose of the batch.
    values : array_like (..., V) or callable, optional
        Colour the surface by a number for each vertex, or for each node of a skeleton. NaN is grey. A
        function of time, as `record` takes, is asked for time 0.
    cmap : str, list of colours or callable
        "viridis", "plasma", "inferno", "magma", "cividis", "turbo", "coolwarm", "RdBu", "Reds", "Blues" or
        "gray", reversed by "_r". Any other of matplotlib's maps works too, by name or as an object.
    value_range : (float, float), optional
        The values at the two ends of the map. By default, the least and the greatest.
    colorbar : bool
        Show the scale of the values, unless the picture is too small for it.
    **options
        The picture options, such as `size` and `shading`.

    Returns
    -------
    ndarray (..., H, W, 4)
        uint8 sRGB with straight alpha, top row first.

    Raises
    ------
    GraphicsError
        If the backend is "gl", and OpenGL is unavailable.

    Examples
    --------
    >>> import morphpose as mp
    >>> model = mp.Model.from_arrays([(0, 0, 0), (2, 0, 0), (1, 2, 0)], [(0, 1, 2)], color=(255, 128, 0))
    >>> image = mp.render(model, size=(64, 48), shading="unlit", background="transparent")
    >>> image.shape, image[24, 32].tolist(), image[0, 0].tolist()
    ((48, 64, 4), [255, 128, 0, 255], [0, 0, 0, 0])
    """
    check_model(model)
    pose = model._pose_or_rest(pose)
    settings = Settings.of(**options)
    times: ArrayLike = 0
    if values is not None and not callable(values) and np.ndim(values) > 1:
        pose, values, times = _batched(model, pose, values)
    colored = VertexValues.of(model, values, cmap, value_range, colorbar)
    scene = Scene.of(
        model, pose, ground=settings.ground, skeleton=settings.skeleton, values=colored, times=times
    )
    bars = scene.color_bars(settings)
    view = frame(model, camera, settings.aspect, pose, bars.width / settings.width if bars else 0)
    if camera is None or camera.follow is None:
        return scene.pictures(pose, lambda _: view, settings, times, bars)
    positions = model.positions(pose)[..., followed_node(model, camera.follow), :]
    return scene.pictures(pose, lambda index: shifted(view, positions[index]), settings, times, bars)


def _batched(model: Model, pose: Pose, values: ArrayLike) -> tuple[Pose, Values, ArrayLike]:
    """The poses broadcast to a batch of values; those as a function of a row's number; and the numbers."""
    numbers = checked_values(model, values, "...")
    batch = numbers.shape[:-1]
    try:
        shape = np.broadcast_shapes(pose.shape, batch)
    except ValueError:
        raise ValueError(f"a batch of values {batch} doesn't fit one of poses {pose.shape}") from None
    rows = numbers.reshape(math.prod(batch), numbers.shape[-1])
    poses = flattened(pose)[np.broadcast_to(np.arange(math.prod(pose.shape)).reshape(pose.shape), shape)]
    return poses, lambda row: rows[int(row)], np.arange(len(rows)).reshape(batch)
