"""The schemes written well in SciPy, NumPy and numba: fitted once, and evaluated on every core."""

from collections.abc import Callable
from typing import Any, Literal

import numba
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import Delaunay
from scipy.spatial.distance import cdist

from benchmarks.chunks import on_every_core
from morphpose._base.arrays import F64

Weigh = Callable[[F64], F64]


def height_field(sites: F64, kernel: Literal["linear", "thin_plate_spline"]) -> Weigh:
    """SciPy's `RBFInterpolator`, but several times faster, as its matrix is inverted once."""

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


def barycentric(sites: F64) -> Weigh:
    interpolator = LinearNDInterpolator(sites, np.eye(len(sites)))
    return on_every_core(lambda points, out: np.copyto(out, interpolator(points)), (len(sites),), 4096)


def compiled(fill: Callable[[F64, F64], F64], keys: int) -> Weigh:
    parallel = numba.njit(parallel=True, fastmath=True, error_model="numpy")(fill)
    # NumPy allocates the result, because it asks for huge pages and numba doesn't.
    return lambda points: parallel(points, np.empty((len(points), keys)))


def inverse_square(sites: F64) -> Weigh:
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

    return compiled(fill, len(sites))


def nearest(sites: F64) -> Weigh:
    xs, ys = sites.T.copy()

    def fill(points: F64, out: F64) -> F64:
        for row in numba.prange(len(points)):
            least, best = 1e300, 0
            for key in range(len(xs)):
                squared = (points[row, 0] - xs[key]) ** 2 + (points[row, 1] - ys[key]) ** 2
                best, least = key if squared < least else best, min(squared, least)
            out[row] = 0
            out[row, best] = 1
        return out

    return compiled(fill, len(sites))


def gradient_band(sites: F64) -> Weigh:
    offsets = sites[:, None] - sites
    gradients = offsets / np.maximum(np.square(offsets).sum(axis=2, keepdims=True), 1e-300)
    # Key i's ramp towards key j is constant[j, i] - x * along_x[j, i] - y * along_y[j, i].
    constant, (along_x, along_y) = 1 + (gradients * sites).sum(axis=2), gradients.transpose(2, 0, 1).copy()

    def fill(points: F64, out: F64) -> F64:
        for row in numba.prange(len(points)):
            weights, x, y = out[row], points[row, 0], points[row, 1]
            weights[:] = 1
            for j in range(len(constant)):
                for i in range(len(constant)):
                    weights[i] = min(weights[i], constant[j, i] - x * along_x[j, i] - y * along_y[j, i])
            total = 0.0
            for i in range(len(constant)):
                weights[i] = max(weights[i], 0.0)
                total += weights[i]
            for i in range(len(constant)):
                weights[i] *= 1 / total
        return out

    return compiled(fill, len(sites))


def circumcenter(ax: Any, ay: Any, bx: Any, by: Any) -> tuple[Any, Any]:
    """The circumcentre of the triangle of the origin, a and b."""
    a, b, scale = ax * ax + ay * ay, bx * bx + by * by, 0.5 / (ax * by - ay * bx)
    return (a * by - b * ay) * scale, (b * ax - a * bx) * scale


def natural_neighbor(sites: F64) -> Weigh:
    """Sibson's weights by Watson's signed areas. Points must be inside the hull, and on no edge."""
    triangles, (xs, ys) = Delaunay(sites).simplices, sites.T.copy()
    first, second, third = sites[triangles.T]
    radii = np.array(circumcenter(*(second - first).T, *(third - first).T))
    (center_xs, center_ys), squared_radii = (
        np.ascontiguousarray(first.T + radii),
        np.square(radii).sum(axis=0),
    )
    center_of = numba.njit(fastmath=True, error_model="numpy")(circumcenter)

    def fill(points: F64, out: F64) -> F64:
        for row in numba.prange(len(points)):
            weights, x, y = out[row], points[row, 0], points[row, 1]
            weights[:] = 0
            for triangle in range(len(triangles)):
                old_x, old_y = center_xs[triangle] - x, center_ys[triangle] - y
                if old_x**2 + old_y**2 < squared_radii[triangle]:
                    a, b, c = triangles[triangle, 0], triangles[triangle, 1], triangles[triangle, 2]
                    ax, ay = center_of(xs[b] - x, ys[b] - y, xs[c] - x, ys[c] - y)
                    bx, by = center_of(xs[c] - x, ys[c] - y, xs[a] - x, ys[a] - y)
                    cx, cy = center_of(xs[a] - x, ys[a] - y, xs[b] - x, ys[b] - y)
                    weights[a] += (bx - old_x) * (cy - old_y) - (by - old_y) * (cx - old_x)
                    weights[b] += (cx - old_x) * (ay - old_y) - (cy - old_y) * (ax - old_x)
                    weights[c] += (ax - old_x) * (by - old_y) - (ay - old_y) * (bx - old_x)
            scale = 1 / weights.sum()
            for key in range(len(xs)):
                weights[key] *= scale
        return out

    return compiled(fill, len(sites))


COMPILED = {
    "inverse-square": inverse_square,
    "nearest": nearest,
    "gradient-band": gradient_band,
    "natural-neighbor": natural_neighbor,
}
