"""Measures that need no truth."""

from __future__ import annotations

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose, flattened
from morphpose._base.arrays import F64
from morphpose._body.feet import chosen_feet
from morphpose._body.footsteps import Footsteps
from morphpose._geometry.edges import edges_of
from morphpose._model.model import Model, check_model
from morphpose.metrics._errors import tracked_points
from morphpose.metrics._frames import batches
from morphpose.motion._in_place import body_for_clip

JERK_RATE = 30  # samples a second; one rate for all, since a third difference depends so much on it


def foot_slide(model: Model, clip: Clip) -> float:
    """Measure how fast the feet slide while they bear the figure.

    Contact is judged by height alone, so a foot can't escape the measure by sliding fast. At each moment,
    the slowest point that touches the ground counts. A walk in place slides at the speed of its steps.

    Parameters
    ----------
    model : Model
        What is posed.
    clip : Clip
        The motion.

    Returns
    -------
    float
        The mean speed over the ground, in metres a second.

    Raises
    ------
    ValueError
        If the model has no feet.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> mp.metrics.foot_slide(panda, mp.motion.travel(panda, walk)) < mp.metrics.foot_slide(panda, walk) / 4
    True
    """
    body = body_for_clip(model, clip)
    return Footsteps(body, clip, chosen_feet(body, None)).sliding_speed() * model.meters_per_unit


def jerk(model: Model, clip: Clip) -> float:
    """Measure the mean size of the third derivative of the joints' positions.

    It is taken from samples at 30 Hz whatever the clip's rate, so that all clips can be compared.

    Parameters
    ----------
    model : Model
        What is posed. One with morphs and no skin is measured on its vertices.
    clip : Clip
        The motion. It must last 0.1 s or more.

    Returns
    -------
    float
        In metres a second cubed.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character().replace(meters_per_unit=1)
    >>> round(mp.metrics.jerk(panda, mp.Clip(lambda t: panda.rest.translate("hips", x=t**3), 0, 1)), 3)
    6.0
    """
    body_for_clip(model, clip)
    times = clip.times(JERK_RATE)
    if len(times) < 4:
        raise ValueError(f"jerk needs a clip of {3 / JERK_RATE:g} s or more, not of {clip.duration:g} s")
    sizes = [
        np.linalg.norm(np.diff(tracked_points(model, clip(times[batch])), 3, axis=0), axis=2).mean(axis=1)
        for batch in batches(model, len(times), overlap=3)
    ]
    return float(np.concatenate(sizes).mean()) * JERK_RATE**3 * model.meters_per_unit


def edge_distortion(model: Model, pose: Pose) -> F64:
    """Measure how much the mesh is stretched or squashed around each vertex.

    Parameters
    ----------
    model : Model
        What is posed.
    pose : Pose
        A pose, or a batch (...).

    Returns
    -------
    ndarray (..., V)
        The mean share by which a vertex's edges differ from their lengths at rest. It is 0 for a vertex that
        has no edge of any length.

    Examples
    --------
    >>> import morphpose as mp
    >>> fish = mp.samples.fish()
    >>> swollen = fish.rest.replace(scale=1.5 * fish.rest.scale)
    >>> mp.metrics.edge_distortion(fish, swollen).mean().round(3).item()
    0.5
    """
    check_model(model)
    poses, rest = flattened(model._pose_or_rest(pose)), model.vertices().astype(np.float64)
    edges = edges_of(model.faces)
    lengths = np.linalg.norm(rest[edges[:, 0]] - rest[edges[:, 1]], axis=1)
    edges, lengths = edges[lengths > 0], lengths[lengths > 0]
    counts = np.bincount(edges.ravel(), minlength=len(rest)).clip(1)
    means = np.empty((len(poses), len(rest)))
    for batch in batches(model, len(poses)):
        for row, points in zip(means[batch], model.vertices(poses[batch]).astype(np.float64), strict=True):
            shares = abs(np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1) / lengths - 1)
            row[:] = np.bincount(edges.ravel(), shares.repeat(2), len(rest)) / counts
    return means.reshape(*pose.shape, len(rest))
