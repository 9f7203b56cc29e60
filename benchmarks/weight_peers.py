"""The schemes written well in SciPy and NumPy: fitted once, and evaluated in cache-sized chunks."""

from collections.abc import Callable
from typing import Literal

import numba
import numpy as np
from scipy.interpolate import LinearNDInterpolator, RBFInterpolator
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from benchmarks.chunks import on_every_core
from morphpose._base.arrays import F64

Weigh = Callable[[F64], F64]


def chunked(weigh: Weigh, sites: F64, size: int = 128) -> Weigh:
    return on_every_core(lambda points, out: np.copyto(out, weigh(points)), (len(sites),), size)


def normalised(weights: F64) -> F64:
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def height_field(sites: F64, kernel: Literal["linear", "thin_plate_spline"]) -> Weigh:
    return RBFInterpolator(sites, np.eye(len(sites)), kernel=kernel, degree=1)


def height_field_by_hand(sites: F64, kernel: Literal["linear", "thin_plate_spline"]) -> Weigh:
    """As `height_field`, with the interpolation matrix inverted once."""

    def radial(points: F64) -> F64:
        if kernel == "linear":
            return cdist(points, sites)
        squared = cdist(points, sites, "sqeuclidean")
        squared *= np.log(squared + 1e-300)
        return squared

    count, plane = len(sites), np.column_stack([np.ones(len(sites)), sites])
    inverse = np.linalg.inv(np.block([[radial(sites), plane], [plane.T, np.zeros((3, 3))]]))[:, :count].copy()

    def fill(points: F64, out: F64) -> None:
        np.matmul(np.column_stack([radial(points), np.ones(len(points)), points]), inverse, out=out)

    return on_every_core(fill, (count,), 2**16 // count)


def inverse_square(sites: F64) -> Weigh:
    def fill(points: F64, out: F64) -> None:
        normalised(np.reciprocal(cdist(points, sites, "sqeuclidean", out=out), out=out))

    return on_every_core(fill, (len(sites),), 2048)


def compiled_inverse_square(sites: F64) -> Weigh:
    xs, ys = sites.T.copy()

    def fill(points: F64, out: F64) -> F64:
        for row in numba.prange(len(points)):
            total = 0.0
            for key in range(len(xs)):
                out[row, key] = 1 / ((points[row, 0] - xs[key]) ** 2 + (points[row, 1] - ys[key]) ** 2)
                total += out[row, key]
            for key in range(len(xs)):
                out[row, key] *= 1 / total
        return out

    compiled = numba.njit(parallel=True, fastmath=True, error_model="numpy")(fill)
    # NumPy allocates the result, because it asks for huge pages and numba doesn't.
    return lambda points: compiled(points, np.empty((len(points), len(sites))))


def barycentric(sites: F64) -> Weigh:
    return chunked(LinearNDInterpolator(sites, np.eye(len(sites))), sites, 4096)


def nearest(sites: F64) -> Weigh:
    rows = np.eye(len(sites))

    def fill(points: F64, out: F64) -> None:
        rows.take(cdist(points, sites, "sqeuclidean", out=out).argmin(axis=1), 0, out, "clip")

    return on_every_core(fill, (len(sites),), 2048)


def bands(sites: F64) -> Weigh:
    """A function from points to h[n, j, i], key i's ramp towards key j, as one matrix product."""
    offsets = sites[:, None] - sites
    gradients = offsets / np.maximum(np.square(offsets).sum(axis=2, keepdims=True), 1e-300)
    planes = np.vstack([-gradients.reshape(-1, 2).T, 1 + (gradients * sites).sum(axis=2).ravel()])
    return lambda points: (np.column_stack([points, np.ones(len(points))]) @ planes).reshape(
        -1, *offsets.shape[:2]
    )


def gradient_band(sites: F64) -> Weigh:
    heights = bands(sites)
    return chunked(lambda points: normalised(np.maximum(heights(points).min(axis=1), 0)), sites)


def local_height_field(sites: F64) -> Weigh:
    heights, field = bands(sites), height_field(sites, "linear")

    def weigh(points: F64) -> F64:
        h = heights(points)
        t = np.clip(2 * h, 0, 1)
        kept = (t * t * (3 - 2 * t)).prod(axis=1) * field(points)
        weights: F64 = kept + (1 - kept.sum(axis=1, keepdims=True)) * normalised(np.maximum(h.min(axis=1), 0))
        return weights

    return chunked(weigh, sites)


def circumcenters(a: F64, b: F64) -> F64:
    """The circumcentre of the triangle of the origin, `a` and `b`. Coordinates are on the last axis."""
    rise = np.square(a).sum(axis=-1, keepdims=True) * b - np.square(b).sum(axis=-1, keepdims=True) * a
    centers: F64 = rise[..., ::-1] * (0.5, -0.5) / cross(a, b)[..., None]
    return centers


def cross(a: F64, b: F64) -> F64:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def natural_neighbor(sites: F64) -> Weigh:
    """Sibson's weights by Watson's signed areas. Points must be inside the hull, and on no edge."""
    triangles = Delaunay(sites).simplices
    first, second, third = sites[triangles.T]
    centers = first + circumcenters(second - first, third - first)
    squared_radii = np.square(centers - first).sum(axis=1)

    def weigh(points: F64) -> F64:
        point, triangle = np.nonzero(cdist(points, centers, "sqeuclidean") < squared_radii)
        corners = sites[triangles[triangle]] - points[point, None]
        new = (
            circumcenters(corners[:, [1, 2, 0]], corners[:, [2, 0, 1]])
            - (centers[triangle] - points[point])[:, None]
        )
        areas = cross(new[:, [1, 2, 0]], new[:, [2, 0, 1]])
        cells = point[:, None] * len(sites) + triangles[triangle]
        sums = np.bincount(cells.ravel(), areas.ravel(), len(points) * len(sites)).astype(
            np.float64, copy=False
        )
        return normalised(sums.reshape(len(points), -1))

    return chunked(weigh, sites, 2048)


LOCAL = {
    "gradient-band": gradient_band,
    "local-heightfield": local_height_field,
    "natural-neighbor": natural_neighbor,
}
