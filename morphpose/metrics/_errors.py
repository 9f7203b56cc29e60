"""Errors in metres and in degrees."""

from __future__ import annotations

import numpy as np

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.transforms import degrees_between
from morphpose._model.model import Model
from morphpose.metrics._frames import FramePairs, mean_squares


def position(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> float:
    """Measure the mean distance between the joints and their true positions.

    Papers call it MPJPE. A model with morphs and no skin, such as a face, is measured on its vertices.

    Parameters
    ----------
    model : Model
        What is posed.
    motion, truth : Clip or Pose
        See `morphpose.metrics`.

    Returns
    -------
    float
        In metres.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character().replace(meters_per_unit=0.01)
    >>> round(mp.metrics.position(panda, panda.rest.translate("hips", x=3), panda.rest), 6)
    0.03
    """
    pairs = FramePairs.of(model, motion, truth)
    distances = pairs.each(
        lambda a, b: np.linalg.norm(tracked_points(model, a) - tracked_points(model, b), axis=2).mean(1)
    )
    return float(distances.mean()) * model.meters_per_unit


def vertex(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> float:
    """Measure the error of the surface, which includes that of the morphs.

    Parameters
    ----------
    model : Model
        What is posed. A skeleton is measured on its joints.
    motion, truth : Clip or Pose
        See `morphpose.metrics`.

    Returns
    -------
    float
        The RMS distance between the vertices and their true positions, in metres, averaged over the frames.

    Examples
    --------
    >>> import morphpose as mp
    >>> fish = mp.samples.fish()
    >>> mp.metrics.vertex(fish, fish.rest.morph(bend=1), fish.rest) > 0
    True
    """
    points = model._measured_points
    squares = FramePairs.of(model, motion, truth).each(lambda a, b: mean_squares(points(a) - points(b)))
    return float(np.sqrt(squares).mean()) * model.meters_per_unit


def rotation(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> float:
    """Measure the mean angle between the joints' local rotations and the true ones.

    Parameters
    ----------
    model : Model
        What is posed.
    motion, truth : Clip or Pose
        See `morphpose.metrics`.

    Returns
    -------
    float
        In degrees.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> round(mp.metrics.rotation(panda, panda.rest.rotate("head", z=34), panda.rest), 6)
    2.0
    """
    pairs, joints = FramePairs.of(model, motion, truth), model._body.true_joints
    return float(pairs.each(lambda a, b: degrees_between(a.rotation, b.rotation)[:, joints].mean(1)).mean())


def tracked_points(model: Model, poses: Pose) -> F64:
    """The joints, or the vertices of a model that only morphs; shape (N, P, 3)."""
    if model._asset.is_morphs_only:
        return model._measured_points(poses)
    return model.positions(poses)[:, model._body.true_joints]
