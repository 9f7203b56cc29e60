"""The metrics of the LAFAN1 benchmark (Harvey and others, 2020), as its code computes them."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from morphpose._animation.clip import Clip
from morphpose._animation.pose import Pose
from morphpose._animation.tracks import continuous_signs
from morphpose._base.arrays import F64, finite
from morphpose._base.transforms import multiply, quaternion_of, rotations_of
from morphpose._model.model import Model
from morphpose.metrics._frames import FramePairs

STILL = 1e-9  # of the model's size; a coordinate that deviates less does not move


def l2p(
    model: Model, motion: Pose | Clip, truth: Pose | Clip, *, deviation: ArrayLike | None = None
) -> float:
    """Measure the error of all world positions as one vector, in standard deviations, as LAFAN1 does.

    Parameters
    ----------
    model : Model
        What is posed.
    motion, truth : Clip or Pose
        See `morphpose.metrics`.
    deviation : array_like (J, 3), optional
        Each coordinate's standard deviation in some reference data, in the model's units, for every node or
        without the end sites. By default, that in `truth`. Where it is 0, the mean of the others is used.

    Returns
    -------
    float
        The vector's length, averaged over the frames.

    Raises
    ------
    ValueError
        If every deviation is 0.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> mp.metrics.l2p(panda, walk, walk)
    0.0
    """
    pairs, joints = FramePairs.of(model, motion, truth), model._body.true_joints
    if deviation is None:
        scales = pairs.each(lambda _, poses: model.positions(poses)[:, joints]).std(axis=0)
    else:
        scales = _deviations(model, deviation)
    moves = scales > STILL * model._body.size
    if not moves.any():
        raise ValueError("no joint moves, so there is no deviation to measure L2P in; give one as deviation=")
    scales = np.where(moves, scales, scales[moves].mean())
    errors = pairs.each(lambda a, b: _lengths((model.positions(a) - model.positions(b))[:, joints] / scales))
    return float(errors.mean())


def l2q(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> float:
    """Measure the error of all world quaternions as one vector, as LAFAN1 does.

    Parameters
    ----------
    model : Model
        What is posed.
    motion, truth : Clip or Pose
        See `morphpose.metrics`.

    Returns
    -------
    float
        The vector's length, averaged over the frames. A quaternion's sign doesn't matter.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda = mp.samples.character()
    >>> round(mp.metrics.l2q(panda, panda.rest.rotate("left_foot", x=120), panda.rest), 6)
    1.0
    """

    def lengths(poses: Pose, true_poses: Pose) -> F64:
        found, true = _world_quaternions(model, poses), _world_quaternions(model, true_poses)
        return _lengths(found - np.copysign(1, (found * true).sum(axis=2, keepdims=True)) * true)

    return float(FramePairs.of(model, motion, truth).each(lengths).mean())


def npss(model: Model, motion: Pose | Clip, truth: Pose | Clip) -> float:
    """Measure how unlike the power spectra of the world quaternions are, as LAFAN1 does.

    That code squares the real part of the Fourier transform, and not its magnitude. Papers quote its results,
    so this does the same.

    Parameters
    ----------
    model : Model
        What is posed.
    motion, truth : Clip or Pose
        See `morphpose.metrics`. Each row of a batch (..., T) is a window.

    Returns
    -------
    float
        The earth mover's distance between the spectra, weighted by the truth's power.

    Examples
    --------
    >>> import morphpose as mp
    >>> panda, walk = mp.samples.character(), mp.samples.walk()
    >>> mp.metrics.npss(panda, walk, walk)
    0.0
    """
    pairs = FramePairs.of(model, motion, truth)
    quaternions = pairs.each(lambda *both: np.stack([_world_quaternions(model, one) for one in both], axis=1))
    windows = quaternions.reshape(-1, pairs.window, *quaternions.shape[1:]).swapaxes(0, 1)
    distance = weight = 0.0
    for joint in range(windows.shape[3]):  # one at a time, to save memory
        powers = np.fft.fft(continuous_signs(windows[:, :, :, joint]), axis=0).real ** 2
        totals = powers.sum(axis=0)
        shares = np.cumsum(powers, axis=0) / np.where(totals > 0, totals, 1)
        distance += np.vdot(abs(shares[:, :, 0] - shares[:, :, 1]).sum(axis=0), totals[:, 1])
        weight += totals[:, 1].sum()
    return float(distance / weight)


def _lengths(differences: F64) -> F64:
    """The length of each frame's numbers as one vector; from shape (N, J, W) to (N,)."""
    return np.asarray(np.linalg.norm(differences.reshape(len(differences), -1), axis=1))


def _deviations(model: Model, given: ArrayLike) -> F64:
    joints, scales = model._body.true_joints, finite(given, "deviation", "...")
    if (scales < 0).any():
        raise ValueError("a deviation can't be negative")
    if scales.size == 3 * len(model.rig.names):
        return scales.reshape(-1, 3)[joints]
    if scales.size not in (1, 3, 3 * len(joints)):
        raise ValueError(
            f"deviation must have shape ({len(model.rig.names)}, 3), or ({len(joints)}, 3) for the joints "
            f"alone, not {scales.shape}"
        )
    return np.resize(scales, (len(joints), 3))


def _world_quaternions(model: Model, poses: Pose) -> F64:
    """The product of the rotations down to each joint; shape (N, joints, 4)."""
    world, top = poses.rotation.copy(), quaternion_of(rotations_of(model._asset.root_transform))
    for node, parent in enumerate(model.rig.parents.tolist()):
        world[:, node] = multiply(world[:, parent] if parent >= 0 else top, world[:, node])
    return world[:, model._body.true_joints]
