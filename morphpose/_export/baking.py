"""Baking what is not linear into further targets, for players that have only linear morphs and skins."""

from collections.abc import Callable, Iterator

import numpy as np

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F32, F64, I32, extent_of
from morphpose._base.errors import warn
from morphpose._geometry.parts import Shape
from morphpose._geometry.surface import Surface

TOLERANCE = 1e-3  # of the model's size, for any vertex. Errors below are multiples of it.
SHAPE_ERROR = 0.5  # what the targets may leave out; the rest is for their weights
WEIGHT_ERROR = 0.4
NORMAL_UNIT = 0.1  # a change in a normal that counts as much as the tolerance
NORMAL_ERROR = 0.02  # as a mean, since slivers' normals are noise
STEP = 1 / 32  # rounded numbers compress better, and many become 0
MOST_TARGETS = 200
NUMBERS_AT_ONCE = 2**20

# A batch of N poses → what the player lacks, before the skin, for all D points and normals; (N, D, 3) each.
Gaps = Callable[[Pose], tuple[F32, F32]]


def bending_of(surface: Surface) -> Gaps:
    def gaps(poses: Pose) -> tuple[F32, F32]:
        if surface.points.offsets and surface.normals.offsets:
            return surface.points.offsets(poses), surface.normals.offsets(poses)
        none = np.zeros((len(poses), *surface.points.base.shape), np.float32)
        return none, none

    return gaps


class BakedTargets:
    """Orthogonal targets. The pose that they explain worst gives the next, until all are near enough."""

    def __init__(self, surface: Surface, rest: Pose, vertices: I32, gaps: Gaps, poses: Pose) -> None:
        """Only `vertices` have gaps."""
        self._vertices, self._gaps = vertices, gaps
        self._step = 1 + NUMBERS_AT_ONCE // surface.points.base.size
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
            gaps = self._gaps(poses[first : first + self._step])
            rows = np.empty((len(gaps[0]), 2, len(self._vertices), 3), np.float32)
            for kind, own in enumerate(gaps):
                np.divide(own.take(self._vertices, axis=1), self._units[kind], out=rows[:, kind])
            rows[~np.isfinite(rows)] = 0
            yield rows.reshape(len(rows), -1)

    def _grow(self, left: F32) -> None:
        while len(left):
            lengths = _lengths(left)
            errors = lengths[:, 0].max(axis=1)
            if len(self) == MOST_TARGETS:
                self._error = max(self._error, float(errors.max()))
                return
            normal_errors = NORMAL_UNIT * lengths[:, 1].mean(axis=1)
            excess = np.maximum(errors / SHAPE_ERROR, normal_errors / NORMAL_ERROR)
            worst, left = left[excess.argmax()], left[excess > 1]
            if len(left):
                # One step of power iteration leans it towards what the other poses need too.
                direction = (left @ worst / (worst @ worst)) @ left
                direction -= self._basis @ direction @ self._basis
                direction /= np.linalg.norm(direction)
                self._basis = np.vstack([self._basis, direction])
                left -= np.outer(left @ direction, direction)

    def weights(self, poses: Pose) -> F64:
        """Shape (N, K)."""
        found = [rows @ self._basis.T for rows in self._rows(poses)]
        return np.concatenate([np.empty((0, len(self))), *found])

    def errors(self, differences: F64) -> F64:
        """About how far a vertex moves for each of these differences in the weights (N, K)."""
        moves = differences * self._peaks
        errors: F64 = np.sqrt(np.einsum("nk,nk->n", moves, moves))
        return errors

    def shapes(self, amounts: F64) -> list[tuple[Shape, Shape]]:
        """The change in the points and in the normals of each target, at its weight in `amounts` (K,)."""
        found = []
        for row in self._basis * amounts[:, None]:
            points, normals = map(
                Shape.from_deltas, np.rint(row.reshape(2, -1, 3) / STEP) * STEP * self._units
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
    """Shape (N, 2, vertices): of the points' changes, and of the normals'."""
    vectors = rows.reshape(len(rows), 2, rows.shape[1] // 6, 3)
    lengths: F32 = np.sqrt(np.einsum("nkvi,nkvi->nkv", vectors, vectors))
    return lengths
