"""Laying keys out on a pad, so that a continuous path over it replays some frames well.

Costa and Esperança (2019) choose keys among the frames and project them to the plane, which is where this
starts. Then the path, the sites and the keys are improved together. For that, a pose is its row of the
yardstick, and rows blend linearly under a height field. The best keys are then a linear solve, and the slope
for everything else has a closed form, which L-BFGS follows. Between rounds, Viterbi's algorithm lets the
path leave a poor valley.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist

from morphpose._base.arrays import F64, I32
from morphpose._base.progress import progress
from morphpose._spaces.fitting.lbfgs import minimized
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
STEPS, STEPS_PER_KEY, MOST_STEPS = 4, 0.6, 40  # of L-BFGS in a round
# Rows are in units of a typical error, and the pad's diameter is about 1.
LOYALTY = 0.1  # a key is drawn to a true frame as if that counted this much, which tames one with few frames
UNCHANGING = 1e9  # likewise, for keys that must stay true frames
FIRMNESS = 200  # of the limits: on speed, on how close two keys are, and on how far the path strays from them
CLOSEST, FARTHEST = 0.3, 0.8  # in units of the keys' mean spacing
PATH_UNIT, SITE_UNIT = 0.1, 0.2  # L-BFGS does best if a unit of each unknown matters about as much


@dataclass(frozen=True, eq=False)
class Arrangement:
    sites: F64  # (K, D)
    path: F64  # (N, D)
    frames: I32  # (K,) the true frame that each key is most like


def laid_out(
    rows: F64, follows: I32, distinct: I32, shape: tuple[int, int], rng: np.random.Generator, *, refine: bool
) -> Arrangement:
    """For frames whose `rows` (N, F) are centred. Keys come from the `distinct` ones. `shape` is (K, D)."""
    count, dims = shape

    def frames_like(keys: F64) -> I32:
        return distinct[linear_sum_assignment(cdist(keys, rows[distinct], "sqeuclidean"))[1]]

    frames = frames_like(_clusters(rows, count, rng))
    typical = cdist(rows, rows[frames], "sqeuclidean").min(axis=1).mean()
    rows = rows / np.sqrt(max(typical, 1e-3 * squared(rows).mean()))
    keys, sites = rows[frames], _projected(rows[frames], min(dims, count - 1), rng)
    for round_ in progress(range(ROUNDS), ROUNDS, "round"):
        is_free = refine or round_ == 0
        points = spread_over(sites, survey_size(*sites.shape) // 2, SURVEY_MARGIN)
        weights = _terms(points, cdist(points, sites)) @ _solver(sites)[:, :count]
        blends = weights @ (keys if is_free else rows[frames])
        path = cheapest_path(Survey.of(points, blends), rows, follows, 1, 1 / RATE)
        objective = _Objective(
            rows, follows[1:, None] != 0, sites, rows[frames], LOYALTY if is_free else UNCHANGING
        )
        path, sites, keys = objective.minimized(path, sites)
        frames, diameter = frames_like(keys), pdist(sites).max()
        path, sites = path / diameter, sites / diameter
    return _tidied(Arrangement(sites, path, frames), dims)


def _clusters(rows: F64, count: int, rng: np.random.Generator) -> F64:
    """By k-means, from the seeds of k-means++."""
    seeds, gaps = [], np.ones(len(rows))
    for _ in range(count):
        seeds.append(rows[rng.choice(len(rows), p=gaps / gaps.sum())])
        gaps = np.minimum(gaps if len(seeds) > 1 else np.inf, squared(rows - seeds[-1]) + 1e-300)
    with warnings.catch_warnings(action="ignore"):  # of an empty cluster, which keeps its seed
        means: F64 = kmeans2(rows, np.array(seeds), minit="matrix")[0]
    return means


def _projected(keys: F64, dims: int, rng: np.random.Generator) -> F64:
    """Classical scaling. A little noise keeps keys that lie on a line from staying there."""
    centred = keys - keys.mean(axis=0)
    sites = centred @ principal_axes(centred)[:dims].T
    sites = np.pad(sites, ((0, 0), (0, dims - sites.shape[1])))
    scattered: F64 = sites / pdist(sites).max() + rng.normal(0, 0.005, sites.shape)
    return scattered


def _terms(points: F64, distances: F64) -> F64:
    return np.hstack([distances, np.ones((len(points), 1)), points])


def _solver(sites: F64) -> F64:
    """The inverse of a height field's system. Its first K columns take terms to weights."""
    terms = _terms(sites, cdist(sites, sites))
    plane = terms[:, len(sites) :].T
    system = np.vstack([terms, np.hstack([plane, -1e-9 * np.eye(len(plane))])])
    return np.linalg.inv(system).astype(np.float64)


class _Objective:
    """Half the squared error with the best keys, and the penalties, as a function of path and sites."""

    def __init__(
        self, rows: F64, is_linked: NDArray[np.bool_], sites: F64, anchors: F64, loyalty: float
    ) -> None:
        self._rows, self._is_linked, self._anchors, self._loyalty = rows, is_linked, anchors, loyalty
        self._count, self._dims = sites.shape
        self._spread = squared(sites - sites.mean(axis=0)).mean()
        self._spacing = self._count ** (-1 / self._dims)
        self._site_unit = SITE_UNIT * np.sqrt(self._count / len(rows))
        self._keys = anchors

    def minimized(self, path: F64, sites: F64) -> tuple[F64, F64, F64]:
        """The path, the sites, and the keys' rows as of the last trial."""
        start = np.vstack([path / PATH_UNIT, sites / self._site_unit]).ravel()
        best = minimized(self._at, start, min(round(STEPS + STEPS_PER_KEY * self._count), MOST_STEPS))
        return *self._split(best), self._keys

    def _split(self, unknowns: F64) -> tuple[F64, F64]:
        points = unknowns.reshape(-1, self._dims)
        return PATH_UNIT * points[: -self._count], self._site_unit * points[-self._count :]

    def _at(self, unknowns: F64) -> tuple[float, F64]:
        path, sites = self._split(unknowns)
        count, frames = self._count, np.arange(len(path))
        distances, gaps = cdist(path, sites) + 1e-12, cdist(sites, sites) + np.eye(count)
        terms, solver = _terms(path, distances), _solver(sites)
        weights = terms @ solver[:, :count]
        self._keys = best_keys(weights, self._rows, self._anchors, self._loyalty)
        errors, changes = weights @ self._keys - self._rows, self._keys - self._anchors
        cost = np.vdot(errors, errors) + self._loyalty * np.vdot(changes, changes)

        # Slopes by the terms, and through the inverse by the system. That by the keys is 0, at their best.
        by_terms = errors @ (solver[:, :count] @ self._keys).T
        by_system = -solver @ (terms.T @ by_terms)
        by_system += by_system.T
        by_distances, by_gaps = by_terms[:, :count], by_system[:count, :count]

        nearest = distances.argmin(axis=1)
        strays = np.maximum(distances[frames, nearest] - FARTHEST * self._spacing, 0)
        crowding = np.minimum(gaps - CLOSEST * self._spacing, 0)
        pressure = FIRMNESS * len(path) / count
        cost += FIRMNESS * strays @ strays + pressure * np.sum(crowding**2) / 2
        by_distances[frames, nearest] += FIRMNESS * strays
        to_path, to_sites = by_distances / distances, (by_gaps + pressure * crowding) / gaps
        by_path = (to_path @ np.ones(count))[:, None] * path - to_path @ sites + by_terms[:, count + 1 :]
        by_sites = (
            (np.ones(len(path)) @ to_path + to_sites.sum(axis=1))[:, None] * sites
            - to_path.T @ path
            - to_sites @ sites
        )
        by_sites += by_system[:count, count + 1 :]

        cost += self._add_pace(path, by_path) + self._add_size(sites, by_sites)
        return float(cost) / 2, np.vstack([PATH_UNIT * by_path, self._site_unit * by_sites]).ravel()

    def _add_pace(self, path: F64, slopes: F64) -> float:
        steps = np.diff(path, axis=0) * self._is_linked
        lengths = np.sqrt(squared(steps)) + 1e-12
        excess = np.maximum(lengths - PLANNED * FASTEST / RATE, 0)
        pulls = (SMOOTHING + FIRMNESS * excess / lengths)[:, None] * steps
        slopes[1:] += pulls
        slopes[:-1] -= pulls
        return float(SMOOTHING * lengths @ lengths + FIRMNESS * excess @ excess)

    def _add_size(self, sites: F64, slopes: F64) -> float:
        """Or the whole pad would shrink, to make the path's steps shorter."""
        offsets = sites - sites.mean(axis=0)
        growth, weight = squared(offsets).mean() / self._spread - 1, len(self._rows) / 4
        slopes += 2 * weight * growth / (self._spread * self._count) * offsets
        return float(weight * growth**2)


def best_keys(weights: F64, values: F64, anchors: F64, loyalty: float = LOYALTY) -> F64:
    """The keys (K, C) whose blends by `weights` are nearest to `values` (N, C), drawn to `anchors`."""
    products = weights.T @ weights + loyalty * np.eye(len(anchors))
    keys: F64 = np.linalg.inv(products) @ (weights.T @ values + loyalty * anchors)
    return keys


def _tidied(layout: Arrangement, dims: int) -> Arrangement:
    """Its widest axis runs from −1 to 1, and its keys are in the order of their frames."""
    axes = principal_axes(layout.sites - layout.sites.mean(axis=0))
    turn = np.pad(axes.T, ((0, 0), (0, dims - len(axes))))
    sites, order = layout.sites @ turn, np.argsort(layout.frames)
    middle, half = (sites.min(axis=0) + sites.max(axis=0)) / 2, np.ptp(sites, axis=0).max() / 2
    return Arrangement(
        (sites[order] - middle) / half, (layout.path @ turn - middle) / half, layout.frames[order]
    )
