"""From vertices back to morph weights."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose import _core
from morphpose._animation.pose import Pose, broadcast, channels, flattened, reshaped
from morphpose._animation.tracks import channel_columns
from morphpose._base.arrays import F64, I32, bounds_of, check_shape, finite_rows
from morphpose._base.errors import check_limit
from morphpose._geometry.deformation import weld
from morphpose._model.model import Model, check_model

NUMBERS_AT_ONCE = 2**20
# Regularisation that keeps morphs near the pose's values where the vertices don't determine them.
RIDGE = 1e-12
# A morph counts as curved if, halfway, it is off the straight line by this fraction of its length.
CURVED = 0.25
STARTS = np.linspace(0, 1, 17)  # the weights at which a curved morph is tried before the descent
MOST_STEPS, SETTLED, DIFFERENCE_STEP = 30, 1e-4, 1e-3


def fit_morphs(
    model: Model,
    vertices: ArrayLike,
    *,
    pose: Pose | None = None,
    bounds: tuple[ArrayLike | None, ArrayLike | None] | None = (0, 1),
) -> Pose:
    """Find the poses whose morphs best give some vertices, by least squares within bounds.

    Morphs that share a name, as a face's and its teeth's do, get one amount. For linear morphs the answer is
    exact. With gradient morphing, in-betweens or correctives it is refined from there, frame by frame.

    Parameters
    ----------
    model : Model
        Has the morphs.
    vertices : array_like (..., V, 3)
        In the world, in the order of `Model.vertices`.
    pose : Pose, optional
        Where the nodes are; by default at rest. A batch broadcasts with the vertices. A morph that moves
        nothing keeps its amount from here.
    bounds : tuple or None
        The least and the greatest amount. Each is a number, an array (M,), or None for no bound.

    Returns
    -------
    Pose
        A batch of shape (...).

    Raises
    ------
    ValueError
        If the model has no morphs.

    Examples
    --------
    >>> import morphpose as mp
    >>> fish = mp.samples.fish()
    >>> scans = fish.vertices(fish.rest.morph(bend=[0.25, 2], wave=0.5))
    >>> mp.motion.fit_morphs(fish, scans).morphs[:, 0].round(3).tolist()
    [0.25, 1.0]
    """
    check_model(model)
    pose, count, scans = model._pose_or_rest(pose), len(model.rig.morph_names), np.asarray(vertices)
    if not count:
        raise ValueError("the model has no morphs to fit")
    if scans.dtype.kind not in "fiu":
        raise TypeError(f"vertices must hold real numbers, not {scans.dtype}")
    check_shape(scans, "vertices", "...", *model._deformer.base.shape)
    low, high = bounds_of((None, None) if bounds is None else bounds, "bounds", count)
    try:
        shape = np.broadcast_shapes(pose.shape, scans.shape[:-2])
    except ValueError:
        raise ValueError(
            f"a batch of poses {pose.shape} doesn't fit one of vertices {scans.shape[:-2]}"
        ) from None
    scans = np.broadcast_to(scans, shape + scans.shape[-2:]).reshape(math.prod(shape), *scans.shape[-2:])
    poses, distinct = flattened(broadcast(pose, shape)), flattened(pose)
    node_poses, firsts = weld(
        np.hstack(
            [array.reshape(len(distinct), math.prod(array.shape[1:])) for array in channels(distinct)[:3]]
        )
    )
    node_poses, morphs = np.broadcast_to(node_poses.reshape(pose.shape), shape).ravel(), poses.morphs.copy()
    members = [list(group) for group in model.rig.morph_groups.values()]
    groups, leaders = np.empty(count, np.int32), [group[0] for group in members]
    for number, group in enumerate(members):
        groups[group] = number
    for label, first in enumerate(firsts):
        frames = np.flatnonzero(node_poses == label)
        fit = _Fit(model, distinct[first], groups, low[leaders], high[leaders])
        morphs[frames] = fit(scans, frames, morphs[frames][:, leaders])[:, groups]
    return reshaped(poses.replace(morphs=morphs), shape)


class _Fit:
    """The least-squares problem for one pose of the nodes, with an unknown for each group of morphs."""

    def __init__(self, model: Model, pose: Pose, groups: I32, low: F64, high: F64) -> None:
        self._model, self._pose, self._groups, self._low, self._high = model, pose, groups, low, high
        deformer, count = model._deformer, len(low)
        base, slopes = deformer.skinned(pose, deformer.base[None])[0], deformer.skin_jacobians(pose)[0]
        is_moved = np.bincount(deformer.targets.vertices, minlength=len(base)) > 0
        self._used = np.flatnonzero((is_moved & finite_rows(base)).repeat(3))
        check_limit(8 * count * len(self._used), _core.MAX_FILE_BYTES, "bytes of targets to fit")
        columns = np.zeros((count, len(self._used)))
        for morph, group in enumerate(groups):
            shape = deformer.targets.shape(morph)
            moves = np.zeros((len(base), 3), np.float32)
            moves[shape.vertices] = shape.transformed_deltas(slopes)
            columns[group] += moves.ravel().take(self._used)
        self._base, self._columns = base.ravel()[self._used], columns
        self._gram = self._columns @ self._columns.T
        self._is_linear = not model._morphers and not model._asset.driven_targets.names

    def __call__(self, scans: NDArray[np.number], frames: NDArray[np.integer], defaults: F64) -> F64:
        right_sides, step = np.empty(defaults.shape), 1 + NUMBERS_AT_ONCE // (len(self._used) + 1)
        rows = scans.reshape(len(scans), 3 * scans.shape[1])
        moves = np.empty((min(step, len(frames)), len(self._used)))
        for first in range(0, len(frames), step):
            run = frames[first : first + step]
            for frame, row in zip(run, moves, strict=False):
                row[:] = rows[frame].take(self._used) - self._base
            with np.errstate(invalid="ignore"):
                right_sides[first : first + step] = moves[: len(run)] @ self._columns.T
        if not np.isfinite(right_sides).all():
            raise ValueError("vertices must be finite, with no NaN or infinity")
        found = self._solved(self._gram, right_sides, defaults)
        if self._is_linear or not self._used.size:
            return found
        curved = self._curved()
        refined = (
            self._refined(rows[frame, self._used], start, curved)
            for frame, start in zip(frames, found, strict=True)
        )
        return np.reshape(list(refined), found.shape)

    def _solved(self, gram: F64, right_sides: F64, defaults: F64) -> F64:
        lengths = np.sqrt(gram.diagonal())
        lengths = np.where(lengths > 0, lengths, 1)
        scaled = gram / np.outer(lengths, lengths) + RIDGE * np.eye(len(gram))
        found = _core.solve_bounded(
            scaled,
            right_sides / lengths + RIDGE * defaults * lengths,
            self._low * lengths,
            self._high * lengths,
        )
        return np.clip(found / lengths, self._low, self._high)

    def _shapes(self, morphs: F64) -> F64:
        vertices = self._model.vertices(self._pose.replace(morphs=morphs[:, self._groups]))
        return vertices.reshape(len(morphs), -1)[:, self._used].astype(np.float64)

    def _curved(self) -> NDArray[np.integer]:
        """The morphs that are far from straight, and those that have followers."""
        identity = np.eye(len(self._gram))
        gaps = self._shapes(identity / 2) - self._base - self._columns / 2
        is_curved = np.linalg.norm(gaps, axis=1) > CURVED * np.sqrt(self._gram.diagonal())
        # A curved morph also rotates the others' displacements.
        is_curved |= (self._gram[is_curved] != 0).any(axis=0)
        of_morphs = channel_columns(self._model.rig)[-1].ravel()
        for corrective in self._model._asset.correctives:
            is_curved[self._groups[np.isin(of_morphs, corrective.columns)]] = True
        is_curved[self._groups[[shape.morph for shape in self._model._asset.in_betweens]]] = True
        return np.flatnonzero(is_curved & (self._gram.diagonal() > 0))

    def _refined(self, scan: F64, morphs: F64, curved: NDArray[np.integer]) -> F64:
        identity = np.eye(len(morphs))
        for morph in curved:
            starts = np.append(morphs[morph], [STARTS, -STARTS] if self._low[morph] < 0 else STARTS)
            trials = np.clip(
                morphs + np.outer(starts - morphs[morph], identity[morph]), self._low, self._high
            )
            morphs = trials[np.linalg.norm(self._shapes(trials) - scan, axis=1).argmin()]
        # At an in-between, the slopes on the two sides differ.
        for difference_step in (DIFFERENCE_STEP, -DIFFERENCE_STEP) if curved.size else (DIFFERENCE_STEP,):
            morphs = self._descended(scan, morphs, curved, difference_step)
        return morphs

    def _descended(self, scan: F64, morphs: F64, curved: NDArray[np.integer], difference_step: float) -> F64:
        """Gauss-Newton descent. Curved morphs get finite differences, and the others Broyden's updates."""
        identity, columns, step_scale = np.eye(len(morphs)), self._columns.copy(), 1.0
        shape = self._shapes(morphs[None])[0]
        for _ in range(MOST_STEPS):
            if curved.size:
                columns[curved] = (
                    self._shapes(morphs + difference_step * identity[curved]) - shape
                ) / difference_step
            gram = columns @ columns.T
            right_sides = gram @ morphs + columns @ (scan - shape)
            step = step_scale * (self._solved(gram, right_sides[None], morphs[None])[0] - morphs)
            if abs(step).max() < SETTLED:
                break
            trial = self._shapes((morphs + step)[None])[0]
            unexplained = trial - shape - step @ columns
            for morph in np.flatnonzero(abs(step) > 0.05 * abs(step).max()):
                columns[morph] += step[morph] / (step @ step) * unexplained
            if np.linalg.norm(trial - scan) < np.linalg.norm(shape - scan):
                morphs, shape, step_scale = morphs + step, trial, min(2 * step_scale, 1)
            else:
                step_scale /= 3
        return np.clip(morphs, self._low, self._high)
