"""Slow, obvious versions of the schemes, which share no code with them. Each takes sites and points."""

import itertools

import numpy as np
from scipy.interpolate import LinearNDInterpolator, RBFInterpolator
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist


def normalised(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


def inverse_distance(sites, points, power=2):
    return normalised(cdist(points, sites) ** -power)


def nearest(sites, points):
    return np.eye(len(sites))[cdist(points, sites).argmin(axis=1)]


def height_field(sites, points, kernel="linear", smoothing=0.0, epsilon=None):
    if epsilon is None and kernel in ("gaussian", "multiquadric"):
        epsilon = 1 / np.sort(cdist(sites, sites), axis=1)[:, 1].mean()
    name = "thin_plate_spline" if kernel == "thin-plate" else kernel
    values = np.eye(len(sites))
    return RBFInterpolator(sites, values, kernel=name, smoothing=smoothing, epsilon=epsilon, degree=1)(points)


def bands(sites, points):
    """h[n, i, j], key i's ramp towards key j at point n. It is infinite where i equals j."""
    h = np.full((len(points), len(sites), len(sites)), np.inf)
    for i, j in itertools.permutations(range(len(sites)), 2):
        apart = sites[j] - sites[i]
        h[:, i, j] = 1 - (points - sites[i]) @ apart / (apart @ apart)
    return h


def gradient_band(sites, points):
    return normalised(np.maximum(bands(sites, points).min(axis=2), 0))


def polar_band(sites, points, angle_weight=2):
    keys, at = sites @ [1, 1j], points @ [1, 1j]
    least = np.ones((len(points), len(sites)))
    for i, j in itertools.permutations(range(len(sites)), 2):
        mean = (abs(keys[i]) + abs(keys[j])) / 2
        apart = np.array([(abs(keys[j]) - abs(keys[i])) / mean, angle_weight * np.angle(keys[j] / keys[i])])
        offset = np.array([(abs(at) - abs(keys[i])) / mean, angle_weight * np.angle(at / keys[i])])
        least[:, i] = np.minimum(least[:, i], 1 - apart @ offset / (apart @ apart))
    least = np.maximum(least, 0)
    return normalised(np.where(least.any(axis=1, keepdims=True), least, nearest(sites, points)))


def local_height_field(sites, points, kernel="linear"):
    t = np.clip(2 * bands(sites, points), 0, 1)
    kept = (t * t * (3 - 2 * t)).prod(axis=2) * height_field(sites, points, kernel)
    return kept + (1 - kept.sum(axis=1, keepdims=True)) * gradient_band(sites, points)


def on_hull(sites, points):
    """The weights of each point's nearest point on the hull, by trying every face of every size."""
    best, weights = np.full(len(points), np.inf), np.zeros((len(points), len(sites)))
    facets = ConvexHull(sites).simplices
    sizes = range(1, sites.shape[1] + 1)
    for face in {
        face for facet in facets for n in sizes for face in itertools.combinations(sorted(facet), n)
    }:
        corners = sites[list(face)]
        steps = (points - corners[0]) @ np.linalg.pinv(corners[1:] - corners[0])
        coords = np.column_stack([1 - steps.sum(axis=1), steps])
        distance = np.linalg.norm(coords @ corners - points, axis=1)
        better = (coords >= 0).all(axis=1) & (distance < best)
        best[better], weights[better] = distance[better], coords[better] @ np.eye(len(sites))[list(face)]
    return weights


def barycentric(sites, points):
    inside = LinearNDInterpolator(sites, np.eye(len(sites)))(points)
    return np.where(np.isnan(inside), on_hull(sites, points), inside)


def nearer_part(polygon, site, other):
    """The part of a convex polygon that is nearer to `site` than to `other`."""
    side = (polygon - (site + other) / 2) @ (other - site)
    kept = []
    for i, j in zip(range(len(polygon)), np.roll(range(len(polygon)), -1), strict=True):
        if side[i] <= 0:
            kept.append(polygon[i])
        if side[i] * side[j] < 0:
            kept.append(polygon[i] + (polygon[j] - polygon[i]) * side[i] / (side[i] - side[j]))
    return np.reshape(kept, (-1, 2))


def stolen_areas(sites, point):
    cell = point + 1e5 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    for site in sites:
        cell = nearer_part(cell, point, site)
    areas = []
    for site in sites:
        part = cell
        for other in sites:
            part = nearer_part(part, site, other) if len(part) else part
        x, y = part.T
        areas.append(x @ np.roll(y, -1) - y @ np.roll(x, -1))
    return np.array(areas)


def natural_neighbor(sites, points):
    weights = on_hull(sites, points)
    planes = ConvexHull(sites).equations
    for index in np.flatnonzero((points @ planes[:, :2].T + planes[:, 2] < 0).all(axis=1)):
        weights[index] = normalised(stolen_areas(sites, points[index]))
    return weights
