"""Searching a pad for the points whose poses are nearest to goals, under any scheme."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist

from morphpose._animation.pose import Pose
from morphpose._base.arrays import F64
from morphpose._base.immutable import immutable
from morphpose._spaces.pipeline import Pipeline

MARGIN = 0.25  # of the keys' extent along each axis; a search goes this far outside their box
DIFFERENCE_STEP = 1e-7  # of that extent; the step of finite differences
SMALLEST_STEP = 1e-7  # of that extent; a descent stops at a shorter step
# The part of the damping that is added to the diagonal, which bends a step towards the gradient.
ISOTROPIC_DAMPING = 0.01
NUMBERS_AT_ONCE = 2**21

Measure = Callable[[Pose], F64]  # N poses → feature vectors (N, F), which are compared by distance
# A spring term. It takes all points and their costs, and gives each point's anchor (N, D) and stiffness (N,).
Pull = Callable[[F64, F64], tuple[F64, F64]]


@immutable
class Survey:
    """Sample points all over the pad, with the feature vectors of their poses."""

    points: F64  # (G, D)
    mean: F64  # (F,) the mean feature vector
    rows: F64  # (G, F) the feature vectors, less their mean
    squares: F64  # (G,) the squared length of each row

    @staticmethod
    def of(points: F64, rows: F64) -> Survey:
        mean = rows.mean(axis=0)
        return Survey(points, mean, rows - mean, squared(rows - mean))

    def costs(self, goals: F64) -> F64:
        """The squared distance from each of `goals` (N, F) to each row; shape (N, G)."""
        centred = goals - self.mean
        costs: F64 = (-2 * centred) @ self.rows.T
        costs += self.squares
        costs += squared(centred)[:, None]
        return costs


class Search:
    """With `has_phase`, a point has one more coordinate after the pad's: the phase, which is unbounded."""

    def __init__(self, pipeline: Pipeline, measure: Measure, *, has_phase: bool = False) -> None:
        self._weigh, self._mix, self._measure = pipeline.weigher.lenient, pipeline.blend, measure
        self.sites = pipeline.state.keys.sites
        self.diameter = float(pdist(self.sites).max(initial=0)) or 1.0
        self._low, self._high = self.sites.min(axis=0), self.sites.max(axis=0)
        self.extent, self._margins = _extent(self.sites), MARGIN * _extent(self.sites)
        if has_phase:
            self._low, self._high = np.append(self._low, 0), np.append(self._high, 1)
            self.extent, self._margins = np.append(self.extent, 1), np.append(self._margins, np.inf)
        self._width = measure(pipeline.state.keys.batch[:1]).shape[1]
        self.batch = 1 + NUMBERS_AT_ONCE // (
            self._width + len(self.sites) + 10 * len(pipeline.state.model.rig.names)
        )

    def rows(self, points: F64) -> F64:
        """The feature vectors (N, F) of the poses at `points`; NaN where the scheme gives no weights."""
        if len(points) > self.batch:
            return np.vstack(
                [self.rows(points[first : first + self.batch]) for first in range(0, len(points), self.batch)]
            )
        dims = self.sites.shape[1]
        weights, phases = self._weigh(points[:, :dims]), points[:, dims] if points.shape[1] > dims else None
        is_undefined = ~np.isfinite(weights).all(axis=1)
        weights[is_undefined] = 1
        rows = self._measure(self._mix(weights, None, phases))
        rows[is_undefined] = np.nan
        return rows

    def survey(self, points: F64) -> Survey:
        """Survey those of `points` at which the scheme gives finite weights."""
        rows = self.rows(points)
        is_known = np.isfinite(rows).all(axis=1)
        if not is_known.any():
            raise ValueError("the scheme gives no finite weights anywhere among the keys")
        return Survey.of(points[is_known], rows[is_known])

    def descend(
        self, starts: F64, goals: F64, steps: int, gain: float, pull: Pull | None = None
    ) -> tuple[F64, F64]:
        """The nearby best point for each of `goals` (N, F), and its cost, by Levenberg-Marquardt steps.

        A point stops once a step saves less than the fraction `gain` of its cost.
        """
        points, residuals = starts.copy(), self.rows(starts) - goals
        costs, damping = np.nan_to_num(squared(residuals), nan=np.inf), np.full(len(points), 1e-3)
        dims, active = points.shape[1], np.flatnonzero(np.isfinite(costs))
        jacobians, moved = np.zeros((len(points), dims, self._width)), active
        for _ in range(steps):
            if not active.size:
                break
            jacobians[moved] = self._jacobians(points[moved], residuals[moved] + goals[moved])
            anchors, strengths = (
                array[active] for array in (pull(points, costs) if pull else (points, 0 * damping))
            )
            here = points[active]
            trials = self._stepped(
                here, jacobians[active], residuals[active], damping[active], anchors, strengths
            )
            found = self.rows(trials) - goals[active]
            before = costs[active] + strengths * squared(here - anchors)
            saved = before - squared(found) - strengths * squared(trials - anchors)
            is_better = saved > 0
            moved = active[is_better]
            points[moved], residuals[moved] = trials[is_better], found[is_better]
            costs[moved] = squared(residuals[moved])
            damping[active] = np.where(is_better, damping[active] / 5, np.maximum(damping[active] * 5, 1))
            is_settled = abs((trials - here) / self.extent).max(axis=1) < SMALLEST_STEP
            is_done = is_settled | (is_better & (saved < gain * before))
            active, moved = active[~is_done], active[is_better & ~is_done]
        return points, costs

    def _jacobians(self, points: F64, rows: F64) -> F64:
        """Forward differences of the features (N, D, F). They are 0 where the scheme gives no weights."""
        nudged = points[:, None] + np.diag(
            np.maximum(DIFFERENCE_STEP * self.extent, 64 * np.spacing(abs(self._high)))
        )
        gaps = np.einsum("ndd->nd", nudged) - points
        jacobians = self.rows(nudged.reshape(-1, points.shape[1])).reshape(*points.shape, self._width)
        jacobians -= rows[:, None]
        jacobians /= gaps[..., None]
        jacobians[np.isnan(jacobians[..., 0])] = 0
        return jacobians

    def _stepped(
        self, points: F64, jacobians: F64, residuals: F64, damping: F64, anchors: F64, strengths: F64
    ) -> F64:
        """One damped Gauss-Newton step from each point, kept within the search's box."""
        low, high = self._low - self._margins, self._high + self._margins
        identity = np.eye(points.shape[1])
        downhill = -(jacobians @ residuals[..., None])[..., 0] - strengths[:, None] * (points - anchors)
        is_free = ~(((points <= low) & (downhill < 0)) | ((points >= high) & (downhill > 0)))
        curvature = jacobians @ jacobians.swapaxes(1, 2) + strengths[:, None, None] * identity
        # In units of the extents, so that axes with unlike units are damped alike.
        scales = is_free * self.extent
        curvature *= scales[:, :, None] * scales[:, None]
        typical = np.einsum("ndd->n", curvature) / len(identity)
        # Damping mostly shortens the step, since bending it towards the gradient would crawl along a narrow
        # valley.
        curvature *= (1 + damping)[:, None, None]
        curvature += (np.maximum(damping**2, 1e-8) * ISOTROPIC_DAMPING * typical + 1e-300)[
            :, None, None
        ] * identity
        steps = np.linalg.solve(curvature, (downhill * scales)[..., None])[..., 0] * scales
        stepped: F64 = (points + steps).clip(low, high)
        return stepped


def spread_over(sites: F64, count: int, margin: float) -> F64:
    """The `sites` and about `count` other points, up to a `margin` outside their box; in the order of x."""
    keys, dims = sites.shape
    low, high = sites.min(axis=0) - margin * _extent(sites), sites.max(axis=0) + margin * _extent(sites)
    if dims <= 2:
        axes = np.linspace(low, high, round(count ** (1 / dims))).T
        others = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, dims)
    else:
        # Most of a box of many dimensions is far from every key, so most of the points are mixtures of keys.
        rng, boxed = np.random.default_rng(0), count // (dims - 1)
        corners = sites[rng.integers(keys, size=(count - boxed, dims + 1))]
        mixed = np.einsum("nc,ncd->nd", rng.dirichlet(np.full(dims + 1, 0.4), len(corners)), corners)
        others = np.vstack([mixed, rng.uniform(low, high, (boxed, dims))])
    points = np.vstack([sites, others])
    return points[np.argsort(points[:, 0], kind="stable")]


def _extent(sites: F64) -> F64:
    extent = np.ptp(sites, axis=0)
    return np.where(extent > 0, extent, extent.max() or 1.0)


def squared(vectors: F64) -> F64:
    squares: F64 = np.einsum("...i,...i->...", vectors, vectors)
    return squares
