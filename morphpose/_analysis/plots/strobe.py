"""A stroboscopic picture of a clip: a row of figures that fade towards its start."""

from __future__ import annotations

import math
import operator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from morphpose._analysis.plots import drawing
from morphpose._animation.clip import Clip, check_clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64, U8, finite_number, unit
from morphpose._geometry.axes import WorldAxes
from morphpose._geometry.camera import Camera, axes_of, check_camera
from morphpose._model.model import Model, check_model
from morphpose._rendering.angles import THREE_QUARTER, default_angles
from morphpose._stage.actor import Actor
from morphpose._stage.stage import MAX_ACTORS, Stage

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MIN_OPACITY = 0.3  # the opacity of the first figure
ELEVATION, FOV = 12.0, 14.0  # a narrow field of view, so that all figures are seen from much the same angle
TRAVEL_THRESHOLD = 0.5  # a clip that carries its figures this many widths apart gets no added spacing
DEFAULT_SPACING = 0.85  # in figure widths
LOOP_TOLERANCE = 0.02  # a clip loops if it ends within this fraction of the figure's size of its start


def strobe(
    model: Model,
    clip: Clip,
    count: int = 6,
    *,
    ax: Axes | None = None,
    spacing: float | None = None,
    **options: Any,
) -> Axes:
    """Draw a clip as figures on one floor, the earliest faintest.

    Parameters
    ----------
    model : Model
        What to draw.
    clip : Clip
        What to play.
    count : int
        How many figures, at even steps of time.
    ax
        See `morphpose.plot`.
    spacing : float, optional
        Metres to add between them, from left to right. By default, none if the clip itself carries them
        apart, and otherwise about their width.
    **options
        Passed to `Stage.render`. `size` is (1600, 600) by default. A camera is in the model's coordinates.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import morphpose as mp
    >>> dance = mp.samples.dance()
    >>> mp.plot.strobe(dance.model, dance.animate("dance"), size=(400, 150)).images[0].get_array().shape
    (150, 400, 4)
    """
    picture = _picture(model, clip, count, spacing, {"size": (1600, 600)} | options)
    ax = drawing.axes_or_new(ax, (8, min(8 * picture.shape[0] / picture.shape[1], 12)))
    ax.imshow(picture)
    ax.set_axis_off()
    return ax


def _picture(model: Model, clip: Clip, count: int, spacing: float | None, options: dict[str, Any]) -> U8:
    check_model(model)
    check_clip(clip)
    if not 1 <= operator.index(count) <= MAX_ACTORS:
        raise ValueError(f"count must be from 1 to {MAX_ACTORS:,}, not {count}")
    check_camera(given := options.pop("camera", None))
    poses = clip(np.linspace(clip.start, clip.end, count, endpoint=not _is_loop(model, clip)))
    points = model.meters_per_unit * _points(model, poses) @ model._axes.matrix.T
    camera = _stage_camera((given or Camera(fov=FOV))._for_axes(model._axes), model, points)
    right = axes_of(camera.azimuth or 0, 0, WorldAxes.usual("y"))[0]
    step = _spacing(points, right) if spacing is None else finite_number(spacing, "spacing")
    opacities = np.linspace(1, MIN_OPACITY, count)[::-1].tolist()
    actors = [
        Actor(model, pose, offset=i * step * right, opacity=opacities[i]) for i, pose in enumerate(poses)
    ]
    return Stage(actors).render(camera=camera, **options)


def _points(model: Model, poses: Pose) -> F64:
    """The vertices that are drawn; shape (N, P, 3)."""
    return np.nan_to_num(model._surface.points(poses).astype(np.float64), posinf=0, neginf=0)


def _is_loop(model: Model, clip: Clip) -> bool:
    """Whether the clip's last pose repeats its first."""
    first, last = _points(model, clip([clip.start, clip.end]))
    return not len(first) or bool(abs(last - first).max() <= LOOP_TOLERANCE * np.ptp(first, axis=0).max())


def _stage_camera(camera: Camera, model: Model, points: F64) -> Camera:
    """The camera in a stage's coordinates. By default, a figure that travels goes from left to right."""
    azimuth, elevation = default_angles(model)
    elevation = ELEVATION if elevation == THREE_QUARTER[1] else elevation
    x, _, z = (points[-1] - points[0]).sum(axis=0) / max(points.shape[1], 1)
    if (heading := np.array([x, 0, z])).any() and not _spacing(points, unit(heading)):
        azimuth = round(math.degrees(math.atan2(-z, x)), 1)
    meters = model.meters_per_unit
    return replace(
        camera,
        azimuth=azimuth if camera.azimuth is None else camera.azimuth,
        elevation=elevation if camera.elevation is None else camera.elevation,
        distance=camera.distance and meters * camera.distance,
        target=camera.target and tuple(meters * model._axes.matrix @ camera.target),
    )


def _spacing(points: F64, right: F64) -> float:
    """The metres to add between figures along `right`. It is 0 if the clip itself carries them apart."""
    across = points @ right
    if not across.size:
        return 0.0
    width = float(np.ptp(across, axis=1).mean())
    return (
        0.0
        if np.ptp(across.mean(axis=1)) >= TRAVEL_THRESHOLD * width * (len(across) - 1)
        else DEFAULT_SPACING * width
    )
