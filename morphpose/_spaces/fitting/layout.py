"""Laying keys out on a pad, so that a continuous path over it replays some frames well.

The start is that of Costa and Esperança (2019): keys are chosen among the frames and projected to the plane.
That is the neutral layout. A fitted one then optimises the path, the sites and the keys together. Poses are
represented by their feature vectors (see embedding.py), which are taken to blend linearly. The best keys are
then a linear solve, and L-BFGS follows the gradient for the path and the sites (see sensitivity.py). Between
rounds, Viterbi's algorithm lets the path escape a local minimum.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.optimize import linear_sum_assignment, minimize
from scipy.spatial.distance import cdist, pdist

from morphpose._base.arrays import F64, I32
from morphpose._base.blas import one_blas_thread
from morphpose._base.immutable import immutable
from morphpose._base.progress import progress
from morphpose._spaces.fitting.search import Survey, spread_over, squared
from morphpose._spaces.fitting.sensitivity import (
    MOST_NUDGED_WEIGHTS,
    HeightFieldWeighing,
    NudgedWeighing,
    Weighing,
    in_unit_box,
)
from morphpose._spaces.fitting.tracking import (
    FASTEST,
    PLANNED,
    RATE,
    SMOOTHING,
    SURVEY_MARGIN,
    cheapest_path,
    survey_size,
)
from morphpose.schemes._pad import Scheme, principal_axes
from morphpose.schemes._radial import HeightField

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

MakeWeighing = Callable[[F64, F64, F64], Weighing]  # from a path, the sites, and their distances


@immutable
class Arrangement:
    sites: F64  # (K, D)
    path: F64  # (N, D)
    frames: I32  # (K,) the true frame that each key is most like


def neutral_layout(
    features: F64, distinct: I32, shape: tuple[int, int], rng: np.random.Generator
) -> Arrangement:
    """Sites that follow from the frames' `features` (N, F) alone, with no path. `shape` is (K, D)."""
    frames, sites = _start(features, distinct, shape, rng)
    return _finished(Arrangement(sites, sites[:0], frames), shape[1])


def fitted_layout(
    features: F64,
    follows: I32,
    distinct: I32,
    shape: tuple[int, int],
    rng: np.random.Generator,
    scheme: Scheme,
    *,
    refine: bool,
) -> Arrangement:
    """Lay out frames whose `features` (N, F) are centred. Keys come from `distinct`; `shape` is (K, D)."""
    frames, sites = _start(features, distinct, shape, rng)
    typical = cdist(features, features[frames], "sqeuclidean").min(axis=1).mean()
    features = features / np.sqrt(max(typical, 1e-3 * squared(features).mean()))
    keys = features[frames]
    for round_ in progress(range(ROUNDS), ROUNDS, "round"):
        # The first round untangles the projection. A height field does that for every scheme, as it is
        # smooth and gives every site a gradient.
        is_free, is_free_site = refine or round_ == 0, np.ones(len(sites), bool)
        weigh: MakeWeighing = HeightFieldWeighing
        if round_ and scheme != HeightField():
            sites = _aligned(sites, sites, shape[1])
            is_free_site = rng.permutation(len(sites)) <= MOST_NUDGED_WEIGHTS // (len(features) * sites.size)
            weigh = _by_nudging(scheme, is_free_site)
        points = spread_over(sites, survey_size(*sites.shape) // 2, SURVEY_MARGIN)
        blends = weigh(points, sites, cdist(points, sites)).weights @ (keys if is_free else features[frames])
        path = cheapest_path(Survey.of(points, blends), features, follows, 1, 1 / RATE)
        anchor_weight = ANCHOR_WEIGHT if is_free else FIXED_KEY_WEIGHT
        objective = _Objective(
            features, follows[1:, None] != 0, sites, features[frames], anchor_weight, weigh, is_free_site
        )
        path, sites, keys = objective.minimized(path, sites)
        frames, diameter = _frames_like(keys, features, distinct), pdist(sites).max()
        path, sites = path / diameter, sites / diameter
    # Another scheme may depend on the pad's direction, so it keeps the one that it was tuned in.
    return _finished(Arrangement(sites, path, frames), shape[1], turns=scheme == HeightField())


def _by_nudging(scheme: Scheme, is_free: NDArray[np.bool_]) -> MakeWeighing:
    return lambda path, sites, _distances: NudgedWeighing(scheme, is_free, path, sites)


def _start(features: F64, distinct: I32, shape: tuple[int, int], rng: np.random.Generator) -> tuple[I32, F64]:
    """The frames that are nearest to the means of clusters, and their projection."""
    count, dims = shape
    frames = _frames_like(_clusters(features, count, rng), features, distinct)
    return frames, _projected(features[frames], min(dims, count - 1), rng)


def _frames_like(keys: F64, features: F64, distinct: I32) -> I32:
    return distinct[linear_sum_assignment(cdist(keys, features[distinct], "sqeuclidean"))[1]]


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


class _Objective:
    """Half the squared error with the best keys, and the penalties, as a function of path and sites."""

    def __init__(
        self,
        features: F64,
        is_linked: NDArray[np.bool_],
        sites: F64,
        anchors: F64,
        anchor_weight: float,
        weigh: MakeWeighing,
        is_free_site: NDArray[np.bool_],
    ) -> None:
        self._features, self._is_linked, self._weigh = features, is_linked, weigh
        self._anchors, self._anchor_weight, self._is_free_site = anchors, anchor_weight, is_free_site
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
        distances = cdist(path, sites) + 1e-12
        weighing = self._weigh(path, sites, distances)
        self._keys = best_keys(weighing.weights, self._features, self._anchors, self._anchor_weight)
        errors, changes = weighing.weights @ self._keys - self._features, self._keys - self._anchors
        cost = np.vdot(errors, errors) + self._anchor_weight * np.vdot(changes, changes)
        by_path, by_sites = weighing.gradients(errors, self._keys)  # that by the keys is 0: they are optimal
        cost += self._add_stray_penalty(path, sites, distances, by_path, by_sites)
        cost += self._add_crowding_penalty(sites, by_sites)
        cost += self._add_speed_penalty(path, by_path) + self._add_scale_penalty(sites, by_sites)
        by_sites[~self._is_free_site] = 0
        return float(cost) / 2, np.vstack([PATH_UNIT * by_path, self._site_unit * by_sites]).ravel()

    def _add_stray_penalty(self, path: F64, sites: F64, distances: F64, by_path: F64, by_sites: F64) -> float:
        nearest = distances.argmin(axis=1)
        gaps = distances[np.arange(len(path)), nearest]
        far = np.flatnonzero(gaps > FARTHEST * self._spacing)
        strays = gaps[far] - FARTHEST * self._spacing
        pulls = (PENALTY * strays / gaps[far])[:, None] * (path[far] - sites[nearest[far]])
        by_path[far] += pulls
        np.subtract.at(by_sites, nearest[far], pulls)
        return float(PENALTY * strays @ strays)

    def _add_crowding_penalty(self, sites: F64, gradient: F64) -> float:
        gaps = cdist(sites, sites) + np.eye(self._count)
        crowding = np.minimum(gaps - CLOSEST * self._spacing, 0)
        pressure = PENALTY * len(self._features) / self._count
        pushes = pressure * crowding / gaps
        gradient += pushes.sum(axis=1)[:, None] * sites - pushes @ sites
        return float(pressure * np.sum(crowding**2) / 2)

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


def _aligned(points: F64, sites: F64, dims: int) -> F64:
    """`points`, turned so that the sites' principal axes are the pad's, of which there are `dims`."""
    axes = principal_axes(sites - sites.mean(axis=0))
    return points @ np.pad(axes.T, ((0, 0), (0, dims - len(axes))))


def _finished(layout: Arrangement, dims: int, *, turns: bool = True) -> Arrangement:
    """The layout with its widest axis from −1 to 1, and its keys in the order of their frames."""
    path, sites = (
        _aligned(points, layout.sites, dims) if turns else points for points in (layout.path, layout.sites)
    )
    (path, sites), order = in_unit_box(path, sites), np.argsort(layout.frames)
    return Arrangement(sites[order], path, layout.frames[order])
