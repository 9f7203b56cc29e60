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
from morphpose._geometry.model import Model, check_model

NUMBERS_AT_ONCE = 2**20
RIDGE = 1e-12  # where the vertices can't tell morphs apart, it keeps them near the pose's own
CURVED = 0.25  # of a morph's move: if it is that far from straight on the way, its slope is measured
STARTS = np.linspace(0, 1, 17)  # where each such morph is tried
MOST_STEPS, SETTLED, NUDGE = 30, 1e-4, 1e-3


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
    poses, own = flattened(broadcast(pose, shape)), flattened(pose)
    stances, firsts = weld(
        np.hstack([array.reshape(len(own), math.prod(array.shape[1:])) for array in channels(own)[:3]])
    )
    stances, morphs = np.broadcast_to(stances.reshape(pose.shape), shape).ravel(), poses.morphs.copy()
    members = [list(group) for group in model.rig.morph_groups.values()]
    groups, leaders = np.empty(count, np.int32), [group[0] for group in members]
    for number, group in enumerate(members):
        groups[group] = number
    for stance, first in enumerate(firsts):
        frames = np.flatnonzero(stances == stance)
        fit = _Fit(model, own[first], groups, low[leaders], high[leaders])
        morphs[frames] = fit(scans, frames, morphs[frames][:, leaders])[:, groups]
    return reshaped(poses.replace(morphs=morphs), shape)


class _Fit:
    """For one placement of the nodes, with a weight for each group of morphs. What is still is left out."""

    def __init__(self, model: Model, stance: Pose, groups: I32, low: F64, high: F64) -> None:
        self._model, self._stance, self._groups, self._low, self._high = model, stance, groups, low, high
        deformer, count = model._deformer, len(low)
        base, slopes = deformer.skinned(stance, deformer.base[None])[0], deformer.skin_jacobians(stance)[0]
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

    def __call__(self, scans: NDArray[np.number], frames: NDArray[np.integer], near: F64) -> F64:
        sides, step = np.empty(near.shape), 1 + NUMBERS_AT_ONCE // (len(self._used) + 1)
        rows = scans.reshape(len(scans), 3 * scans.shape[1])
        moves = np.empty((min(step, len(frames)), len(self._used)))
        for first in range(0, len(frames), step):
            run = frames[first : first + step]
            for frame, own in zip(run, moves, strict=False):
                own[:] = rows[frame].take(self._used) - self._base
            with np.errstate(invalid="ignore"):
                sides[first : first + step] = moves[: len(run)] @ self._columns.T
        if not np.isfinite(sides).all():
            raise ValueError("vertices must be finite, with no NaN or infinity")
        found = self._solved(self._gram, sides, near)
        if self._is_linear or not self._used.size:
            return found
        curved = self._curved()
        refined = (
            self._refined(rows[frame, self._used], own, curved)
            for frame, own in zip(frames, found, strict=True)
        )
        return np.reshape(list(refined), found.shape)

    def _solved(self, gram: F64, sides: F64, near: F64) -> F64:
        lengths = np.sqrt(gram.diagonal())
        lengths = np.where(lengths > 0, lengths, 1)
        scaled = gram / np.outer(lengths, lengths) + RIDGE * np.eye(len(gram))
        found = _core.solve_bounded(
            scaled, sides / lengths + RIDGE * near * lengths, self._low * lengths, self._high * lengths
        )
        return np.clip(found / lengths, self._low, self._high)

    def _shapes(self, morphs: F64) -> F64:
        vertices = self._model.vertices(self._stance.replace(morphs=morphs[:, self._groups]))
        return vertices.reshape(len(morphs), -1)[:, self._used].astype(np.float64)

    def _curved(self) -> NDArray[np.integer]:
        """The morphs that are far from straight, and those that have followers."""
        alone = np.eye(len(self._gram))
        gaps = self._shapes(alone / 2) - self._base - self._columns / 2
        is_curved = np.linalg.norm(gaps, axis=1) > CURVED * np.sqrt(self._gram.diagonal())
        is_curved |= (self._gram[is_curved] != 0).any(axis=0)  # it turns what the others move
        of_morphs = channel_columns(self._model.rig)[-1].ravel()
        for corrective in self._model._asset.correctives:
            is_curved[self._groups[np.isin(of_morphs, corrective.columns)]] = True
        is_curved[self._groups[[own.morph for own in self._model._asset.in_betweens]]] = True
        return np.flatnonzero(is_curved & (self._gram.diagonal() > 0))

    def _refined(self, scan: F64, morphs: F64, curved: NDArray[np.integer]) -> F64:
        alone = np.eye(len(morphs))
        for morph in curved:
            starts = np.append(morphs[morph], [STARTS, -STARTS] if self._low[morph] < 0 else STARTS)
            trials = np.clip(morphs + np.outer(starts - morphs[morph], alone[morph]), self._low, self._high)
            morphs = trials[np.linalg.norm(self._shapes(trials) - scan, axis=1).argmin()]
        # At an in-between, the slopes on the two sides differ.
        for nudge in (NUDGE, -NUDGE) if curved.size else (NUDGE,):
            morphs = self._descended(scan, morphs, curved, nudge)
        return morphs

    def _descended(self, scan: F64, morphs: F64, curved: NDArray[np.integer], nudge: float) -> F64:
        """By Gauss and Newton's method. Slopes that aren't measured are corrected by each step (Broyden)."""
        alone, columns, reach = np.eye(len(morphs)), self._columns.copy(), 1.0
        shape = self._shapes(morphs[None])[0]
        for _ in range(MOST_STEPS):
            if curved.size:
                columns[curved] = (self._shapes(morphs + nudge * alone[curved]) - shape) / nudge
            gram = columns @ columns.T
            sides = gram @ morphs + columns @ (scan - shape)
            step = reach * (self._solved(gram, sides[None], morphs[None])[0] - morphs)
            if abs(step).max() < SETTLED:
                break
            trial = self._shapes((morphs + step)[None])[0]
            surprise = trial - shape - step @ columns
            for morph in np.flatnonzero(abs(step) > 0.05 * abs(step).max()):
                columns[morph] += step[morph] / (step @ step) * surprise
            if np.linalg.norm(trial - scan) < np.linalg.norm(shape - scan):
                morphs, shape, reach = morphs + step, trial, min(2 * reach, 1)
            else:
                reach /= 3
        return np.clip(morphs, self._low, self._high)
