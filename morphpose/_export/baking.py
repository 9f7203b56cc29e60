"""Baking non-linear deformation into extra morph targets, for players with only linear morphs and skins."""

from collections.abc import Callable, Iterator

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, extent_of
from morphpose._base.errors import warn
from morphpose._geometry.parts import Shape
from morphpose._geometry.surface import Surface

# The error allowed at any vertex, as a fraction of the model's size. The errors below are multiples of it.
TOLERANCE = 1e-3
SHAPE_ERROR = 0.5  # allowed for the targets' shapes
WEIGHT_ERROR = 0.4  # allowed for approximating their weights
NORMAL_UNIT = 0.1  # the change in a normal that counts as much as TOLERANCE does in a position
NORMAL_ERROR = 0.02  # allowed for the mean change in the normals; not the largest, since slivers' are noise
QUANTUM = 1 / 32  # deltas are rounded to this, so that they compress better and many become 0
MAX_TARGETS = 200
BATCH_VALUES = 2**20

# For a batch of N poses, what a linear player must add before skinning to all D points, and to their normals.
# Each has shape (N, D, 3).
Residuals = Callable[[Pose], tuple[F32, F32]]


def morphing_residuals(surface: Surface) -> Residuals:
    """The offsets that the surface's non-linear morphing adds."""

    def residuals(poses: Pose) -> tuple[F32, F32]:
        if surface.points.offsets and surface.normals.offsets:
            return surface.points.offsets(poses), surface.normals.offsets(poses)
        none = np.zeros((len(poses), *surface.points.base.shape), np.float32)
        return none, none

    return residuals


class BakedTargets:
    """Orthogonal targets that approximate the residuals of `poses`.

    They are chosen greedily: the pose with the largest error gives the next target, until all are within
    tolerance.
    """

    def __init__(
        self, surface: Surface, rest: Pose, vertices: I32, residuals: Residuals, poses: Pose
    ) -> None:
        """`vertices` has the only vertices whose residuals can be other than 0."""
        self._vertices, self._residuals = vertices, residuals
        self._step = 1 + BATCH_VALUES // surface.points.base.size
        size = extent_of(surface.points(rest)[0])
        scales = np.linalg.norm(surface.points.skin_jacobians(rest)[0, vertices], axis=1).max(axis=1)
        self._units = np.empty((2, len(vertices), 3), np.float32)
        self._units[0] = TOLERANCE * (size or 1) / np.where(scales > 0, scales, 1)[:, None]
        self._units[1] = NORMAL_UNIT
        self._basis = np.empty((0, 6 * len(vertices)), np.float32)
        self._error = 0.0
        for rows in self._rows(poses[np.random.default_rng(0).permutation(len(poses))]):
            self._grow(rows - rows @ self._basis.T @ self._basis)
        self._peaks = _lengths(self._basis)[:, 0].max(axis=1, initial=0)

    def __len__(self) -> int:
        return len(self._basis)

    def _rows(self, poses: Pose) -> Iterator[F32]:
        for first in range(0, len(poses), self._step):
            residuals = self._residuals(poses[first : first + self._step])
            rows = np.empty((len(residuals[0]), 2, len(self._vertices), 3), np.float32)
            for kind, offsets in enumerate(residuals):
                np.divide(offsets.take(self._vertices, axis=1), self._units[kind], out=rows[:, kind])
            rows[~np.isfinite(rows)] = 0
            yield rows.reshape(len(rows), -1)

    def _grow(self, remaining: F32) -> None:
        while len(remaining):
            lengths = _lengths(remaining)
            errors = lengths[:, 0].max(axis=1)
            if len(self) == MAX_TARGETS:
                self._error = max(self._error, float(errors.max()))
                return
            normal_errors = NORMAL_UNIT * lengths[:, 1].mean(axis=1)
            excess = np.maximum(errors / SHAPE_ERROR, normal_errors / NORMAL_ERROR)
            worst, remaining = remaining[excess.argmax()], remaining[excess > 1]
            if len(remaining):
                # One step of power iteration turns the target towards what the other poses need too.
                direction = (remaining @ worst / (worst @ worst)) @ remaining
                direction -= self._basis @ direction @ self._basis
                direction /= np.linalg.norm(direction)
                self._basis = np.vstack([self._basis, direction])
                remaining -= np.outer(remaining @ direction, direction)

    def weights(self, poses: Pose) -> F64:
        """The targets' weights (N, K) for a batch of poses."""
        found = [rows @ self._basis.T for rows in self._rows(poses)]
        return np.concatenate([np.empty((0, len(self))), *found])

    def errors(self, differences: F64) -> F64:
        """Estimate the largest error at a vertex (N,) that these errors in the weights (N, K) cause."""
        distances = differences * self._peaks
        errors: F64 = np.sqrt(np.einsum("nk,nk->n", distances, distances))
        return errors

    def shapes(self, amounts: F64) -> list[tuple[Shape, Shape]]:
        """Each target's deltas of points and of normals, scaled by its entry in `amounts` (K,)."""
        found = []
        for row in self._basis * amounts[:, None]:
            points, normals = map(
                Shape.from_deltas, np.rint(row.reshape(2, -1, 3) / QUANTUM) * QUANTUM * self._units
            )
            found.append(
                (
                    Shape(self._vertices[points.vertices], points.deltas),
                    Shape(self._vertices[normals.vertices], normals.deltas),
                )
            )
        return found

    def warn_if_off(self, weight_error: float = 0) -> None:
        if (error := max(self._error, weight_error)) > 1:
            warn(f"the model was baked into targets, and is off by up to {TOLERANCE * error:.1%} of its size")


def _lengths(rows: F32) -> F32:
    """The lengths (N, 2, vertices) of each row's deltas of points, and of normals."""
    vectors = rows.reshape(len(rows), 2, rows.shape[1] // 6, 3)
    lengths: F32 = np.sqrt(np.einsum("nkvi,nkvi->nkv", vectors, vectors))
    return lengths
