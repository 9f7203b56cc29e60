"""A scheme's weights along a path, and how a fit's error changes when the path or the sites move.

The default height field has these derivatives in closed form. Any other scheme is a black box, so it is
fitted again with each site nudged.
"""

from __future__ import annotations

import warnings
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from morphpose._base.arrays import F64
from morphpose._spaces.weighing import lenient_weights
from morphpose.schemes._pad import Scheme

NUDGE = 1e-6  # of the pad's diameter
MOST_NUDGED_WEIGHTS = 2**24  # computed for one gradient; with many keys, only some sites move in each round


class Weighing(ABC):
    """The `weights` (N, K) of `sites` (K, D) at the points of a `path` (N, D)."""

    weights: F64

    @abstractmethod
    def gradients(self, errors: F64, keys: F64) -> tuple[F64, F64]:
        """Those of half the squared `errors` (N, F) of `weights @ keys`, by the path and by the sites."""


class HeightFieldWeighing(Weighing):
    def __init__(self, path: F64, sites: F64, distances: F64) -> None:
        """`distances` (N, K) are from the path to the sites, and are positive."""
        self._path, self._sites, self._distances = path, sites, distances
        self._gaps = cdist(sites, sites)
        at_sites = _terms(sites, self._gaps)
        plane = at_sites[:, len(sites) :].T
        system = np.vstack([at_sites, np.hstack([plane, -1e-9 * np.eye(len(plane))])])
        self._terms, self._inverse = _terms(path, distances), np.linalg.inv(system)
        self.weights = self._terms @ self._inverse[:, : len(sites)]

    def gradients(self, errors: F64, keys: F64) -> tuple[F64, F64]:
        path, sites, count = self._path, self._sites, len(self._sites)
        by_terms = errors @ (self._inverse[:, :count] @ keys).T
        by_system = -self._inverse @ (self._terms.T @ by_terms)
        by_system += by_system.T
        to_path = by_terms[:, :count] / self._distances
        to_sites = by_system[:count, :count] / (self._gaps + np.eye(count))
        by_path = (to_path @ np.ones(count))[:, None] * path - to_path @ sites + by_terms[:, count + 1 :]
        totals = np.ones(len(path)) @ to_path + to_sites.sum(axis=1)
        by_sites = totals[:, None] * sites - to_path.T @ path - to_sites @ sites
        return by_path, by_sites + by_system[:count, count + 1 :]


def _terms(points: F64, distances: F64) -> F64:
    """A height field's basis functions at each point: its distances to the sites, 1, and its coordinates."""
    return np.hstack([distances, np.ones((len(points), 1)), points])


class NudgedWeighing(Weighing):
    def __init__(self, scheme: Scheme, is_free: NDArray[np.bool_], path: F64, sites: F64) -> None:
        """Only the sites that `is_free` (K,) marks get a gradient."""
        self._scheme, self._is_free, self._path, self._sites = scheme, is_free, path, sites
        self.weights = self._weights(path, sites)

    def gradients(self, errors: F64, keys: F64) -> tuple[F64, F64]:
        path, sites, by_weights = self._path, self._sites, errors @ keys.T / NUDGE
        by_path, by_sites = np.zeros_like(path), np.zeros_like(sites)
        for axis, step in enumerate(NUDGE * np.eye(sites.shape[1])):
            by_path[:, axis] = self._changes(by_weights, path + step, sites)
            for site in np.flatnonzero(self._is_free):
                nudged = sites + np.outer(np.arange(len(sites)) == site, step)
                by_sites[site, axis] = self._changes(by_weights, path, nudged).sum()
        return by_path, by_sites

    def _changes(self, by_weights: F64, path: F64, sites: F64) -> F64:
        """The slope of each frame's error. It is 0 where the nudge crosses a jump in the weights."""
        changes = self._weights(path, sites) - self.weights
        is_smooth = np.einsum("nk,nk->n", changes, changes) < NUDGE
        return np.asarray(is_smooth * np.einsum("nk,nk->n", by_weights, changes))

    def _weights(self, path: F64, sites: F64) -> F64:
        """On the pad as it will be in the end, since a scheme may depend on the pad's size and origin."""
        path, sites = in_unit_box(path, sites)
        with warnings.catch_warnings(action="ignore"):  # these would be about sites that are only tried
            weights = lenient_weights(self._scheme, sites, path)
        if not np.isfinite(weights.sum()):
            weights[~np.isfinite(weights).all(axis=1)] = 1 / len(sites)
        return weights


def in_unit_box(path: F64, sites: F64) -> tuple[F64, F64]:
    """Both, shifted and scaled so that the sites are centred and their widest axis runs from −1 to 1."""
    middle, half = (sites.min(axis=0) + sites.max(axis=0)) / 2, np.ptp(sites, axis=0).max() / 2
    return (path - middle) / half, (sites - middle) / half
