"""Laying keys out on a pad, so that a continuous path over it replays some frames well.

The start is that of Costa and Esperança (2019): keys are chosen among the frames and projected to the plane.
Then the path, the sites and the keys are optimised together. Poses are represented by their feature vectors
(see embedding.py), which blend linearly under a height field. The best keys are then a linear solve, and the
gradient for the path and the sites has a closed form, which L-BFGS follows. Between rounds, Viterbi's
algorithm lets the path escape a local minimum.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.optimize import linear_sum_assignment, minimize
from scipy.spatial.distance import cdist, pdist

from morphpose._base.arrays import F64, I32
from morphpose._base.blas import one_blas_thread
from morphpose._base.progress import progress
from morphpose._spaces.fitting.search import Survey, spread_over, squared
from morphpose._spaces.fitting.tracking import (
    FASTEST,
    PLANNED,
    RATE,
    SMOOTHING,
    SURVEY_MARGIN,
    cheapest_path,
    survey_size,
)
from morphpose.schemes._pad import principal_axes

ROUNDS = 3
STEPS, STEPS_PER_KEY, MOST_STEPS = 4, 0.6, 40  # evaluations that L-BFGS may make in a round
# In the constants below, features are in units of a typical error, and the pad's diameter is about 1.
ANCHOR_WEIGHT = 0.1  # the weight that draws each key to a true frame; it steadies a key that few frames use
FIXED_KEY_WEIGHT = 1e9  # that weight, for keys that must stay true frames
# The weight of the penalties on speed, on crowded keys, and on a path that strays from the keys.
PENALTY = 200
# The least gap between keys, and the most from the path to a key; in mean spacings.
CLOSEST, FARTHEST = 0.3, 0.8
PATH_UNIT, SITE_UNIT = 0.1, 0.2  # scales that give the unknowns similar curvature, which L-BFGS needs


@dataclass(frozen=True, eq=False)
class Arrangement:
    sites: F64  # (K, D)
    path: F64  # (N, D)
    frames: I32  # (K,) the true frame that each key is most like


def laid_out(
    features: F64,
    follows: I32,
    distinct: I32,
    shape: tuple[int, int],
    rng: np.random.Generator,
    *,
    refine: bool,
) -> Arrangement:
    """Lay out frames whose `features` (N, F) are centred. Keys come from `distinct`; `shape` is (K, D)."""
    count, dims = shape

    def frames_like(keys: F64) -> I32:
        return distinct[linear_sum_assignment(cdist(keys, features[distinct], "sqeuclidean"))[1]]

    frames = frames_like(_clusters(features, count, rng))
    typical = cdist(features, features[frames], "sqeuclidean").min(axis=1).mean()
    features = features / np.sqrt(max(typical, 1e-3 * squared(features).mean()))
    keys, sites = features[frames], _projected(features[frames], min(dims, count - 1), rng)
    for round_ in progress(range(ROUNDS), ROUNDS, "round"):
        is_free = refine or round_ == 0
        points = spread_over(sites, survey_size(*sites.shape) // 2, SURVEY_MARGIN)
        weights = _terms(points, cdist(points, sites)) @ _inverse_system(sites)[:, :count]
        blends = weights @ (keys if is_free else features[frames])
        path = cheapest_path(Survey.of(points, blends), features, follows, 1, 1 / RATE)
        objective = _Objective(
            features,
            follows[1:, None] != 0,
            sites,
            features[frames],
            ANCHOR_WEIGHT if is_free else FIXED_KEY_WEIGHT,
        )
        path, sites, keys = objective.minimized(path, sites)
        frames, diameter = frames_like(keys), pdist(sites).max()
        path, sites = path / diameter, sites / diameter
    return _normalised(Arrangement(sites, path, frames), dims)


def _clusters(features: F64, count: int, rng: np.random.Generator) -> F64:
    """The means of k-means clusters, seeded by k-means++."""
    seeds, gaps = [], np.ones(len(features))
    for _ in range(count):
        seeds.append(features[rng.choice(len(features), p=gaps / gaps.sum())])
        gaps = np.minimum(gaps if len(seeds) > 1 else np.inf, squared(features - seeds[-1]) + 1e-300)
    # SciPy warns of an empty cluster, which just keeps its seed.
    with warnings.catch_warnings(action="ignore"):
        means: F64 = kmeans2(features, np.array(seeds), minit="matrix")[0]
    return means


def _projected(keys: F64, dims: int, rng: np.random.Generator) -> F64:
    """Classical multidimensional scaling. A little noise keeps collinear keys from staying collinear."""
    centred = keys - keys.mean(axis=0)
    sites = centred @ principal_axes(centred)[:dims].T
    sites = np.pad(sites, ((0, 0), (0, dims - sites.shape[1])))
    scattered: F64 = sites / pdist(sites).max() + rng.normal(0, 0.005, sites.shape)
    return scattered


def _terms(points: F64, distances: F64) -> F64:
    """A height field's basis functions at each point: its distances to the sites, 1, and its coordinates."""
    return np.hstack([distances, np.ones((len(points), 1)), points])


def _inverse_system(sites: F64) -> F64:
    """The inverse of a height field's system. Its first K columns take terms to weights."""
    terms = _terms(sites, cdist(sites, sites))
    plane = terms[:, len(sites) :].T
    system = np.vstack([terms, np.hstack([plane, -1e-9 * np.eye(len(plane))])])
    return np.linalg.inv(system).astype(np.float64)


class _Objective:
    """Half the squared error with the best keys, and the penalties, as a function of path and sites."""

    def __init__(
        self, features: F64, is_linked: NDArray[np.bool_], sites: F64, anchors: F64, anchor_weight: float
    ) -> None:
        self._features, self._is_linked, self._anchors, self._anchor_weight = (
            features,
            is_linked,
            anchors,
            anchor_weight,
        )
        self._count, self._dims = sites.shape
        self._spread = squared(sites - sites.mean(axis=0)).mean()
        self._spacing = self._count ** (-1 / self._dims)
        self._site_unit = SITE_UNIT * np.sqrt(self._count / len(features))
        self._keys = anchors

    def minimized(self, path: F64, sites: F64) -> tuple[F64, F64, F64]:
        """The optimised path and sites, and the keys' features from the last evaluation."""
        start = np.vstack([path / PATH_UNIT, sites / self._site_unit]).ravel()
        calls = min(round(STEPS + STEPS_PER_KEY * self._count), MOST_STEPS)
        with one_blas_thread():  # SciPy has its own BLAS, whose threads would compete with NumPy's
            best = minimize(
                self._cost_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxfun": calls}
            ).x
        return *self._split(best), self._keys

    def _split(self, unknowns: F64) -> tuple[F64, F64]:
        points = unknowns.reshape(-1, self._dims)
        return PATH_UNIT * points[: -self._count], self._site_unit * points[-self._count :]

    def _cost_and_gradient(self, unknowns: F64) -> tuple[float, F64]:
        path, sites = self._split(unknowns)
        count, frames = self._count, np.arange(len(path))
        distances, gaps = cdist(path, sites) + 1e-12, cdist(sites, sites) + np.eye(count)
        terms, solver = _terms(path, distances), _inverse_system(sites)
        weights = terms @ solver[:, :count]
        self._keys = best_keys(weights, self._features, self._anchors, self._anchor_weight)
        errors, changes = weights @ self._keys - self._features, self._keys - self._anchors
        cost = np.vdot(errors, errors) + self._anchor_weight * np.vdot(changes, changes)

        # The gradient with respect to the terms, and through the inverse, to the system. That with respect to
        # the keys is 0, since they are optimal.
        by_terms = errors @ (solver[:, :count] @ self._keys).T
        by_system = -solver @ (terms.T @ by_terms)
        by_system += by_system.T
        by_distances, by_gaps = by_terms[:, :count], by_system[:count, :count]

        nearest = distances.argmin(axis=1)
        strays = np.maximum(distances[frames, nearest] - FARTHEST * self._spacing, 0)
        crowding = np.minimum(gaps - CLOSEST * self._spacing, 0)
        pressure = PENALTY * len(path) / count
        cost += PENALTY * strays @ strays + pressure * np.sum(crowding**2) / 2
        by_distances[frames, nearest] += PENALTY * strays
        to_path, to_sites = by_distances / distances, (by_gaps + pressure * crowding) / gaps
        by_path = (to_path @ np.ones(count))[:, None] * path - to_path @ sites + by_terms[:, count + 1 :]
        by_sites = (
            (np.ones(len(path)) @ to_path + to_sites.sum(axis=1))[:, None] * sites
            - to_path.T @ path
            - to_sites @ sites
        )
        by_sites += by_system[:count, count + 1 :]

        cost += self._add_speed_penalty(path, by_path) + self._add_scale_penalty(sites, by_sites)
        return float(cost) / 2, np.vstack([PATH_UNIT * by_path, self._site_unit * by_sites]).ravel()

    def _add_speed_penalty(self, path: F64, gradient: F64) -> float:
        steps = np.diff(path, axis=0) * self._is_linked
        lengths = np.sqrt(squared(steps)) + 1e-12
        excess = np.maximum(lengths - PLANNED * FASTEST / RATE, 0)
        pulls = (SMOOTHING + PENALTY * excess / lengths)[:, None] * steps
        gradient[1:] += pulls
        gradient[:-1] -= pulls
        return float(SMOOTHING * lengths @ lengths + PENALTY * excess @ excess)

    def _add_scale_penalty(self, sites: F64, gradient: F64) -> float:
        """Penalise a change in the pad's size, or it would shrink to shorten the path's steps."""
        offsets = sites - sites.mean(axis=0)
        growth, weight = squared(offsets).mean() / self._spread - 1, len(self._features) / 4
        gradient += 2 * weight * growth / (self._spread * self._count) * offsets
        return float(weight * growth**2)


def best_keys(weights: F64, values: F64, anchors: F64, anchor_weight: float = ANCHOR_WEIGHT) -> F64:
    """The keys (K, C) whose blends by `weights` are nearest to `values` (N, C), drawn to `anchors`."""
    products = weights.T @ weights + anchor_weight * np.eye(len(anchors))
    keys: F64 = np.linalg.inv(products) @ (weights.T @ values + anchor_weight * anchors)
    return keys


def _normalised(layout: Arrangement, dims: int) -> Arrangement:
    """The layout with its widest axis from −1 to 1, and its keys in the order of their frames."""
    axes = principal_axes(layout.sites - layout.sites.mean(axis=0))
    rotation = np.pad(axes.T, ((0, 0), (0, dims - len(axes))))
    sites, order = layout.sites @ rotation, np.argsort(layout.frames)
    middle, half = (sites.min(axis=0) + sites.max(axis=0)) / 2, np.ptp(sites, axis=0).max() / 2
    return Arrangement(
        (sites[order] - middle) / half, (layout.path @ rotation - middle) / half, layout.frames[order]
    )
