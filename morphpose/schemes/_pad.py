"""Code that the built-in schemes share: checking the keys, normalising their frame, and the fitted result."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morphpose import _core
from morphpose._base.arrays import F64, I32, finite, rounded_up
from morphpose._base.errors import check_limit
from morphpose._base.messages import counted
from morphpose._base.tables import Compiled, Item, table

Weigh = Callable[[F64], Any]
Scheme = Callable[[F64], Weigh]

# Keys this close to a line or a plane, as a fraction of their extent, are treated as lying on it.
FLAT = 2e-6
# Keys that are farther off, but by less than this fraction, make a fit ill-conditioned.
THIN = 1e-4

_named_sites: ContextVar[tuple[F64, Sequence[str]] | None] = ContextVar("named_sites", default=None)


@contextmanager
def naming(sites: F64, names: Sequence[str]) -> Iterator[None]:
    """In this context, messages about these sites use the keys' names, even from inside a user's scheme."""
    token = _named_sites.set((sites, names))
    try:
        yield
    finally:
        _named_sites.reset(token)


def point_text(point: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.12g}' for value in point)})"


def keys_text(sites: F64, keys: Iterable[int], most: int = 6) -> str:
    """Text such as "keys 'a' at (0, 0) and 'b' at (1, 0)", with indices where no names are known."""
    named, chosen = _named_sites.get(), sorted(map(int, keys))
    labels = named[1] if named and np.array_equal(named[0], sites) else range(len(sites))
    parts = [f"{labels[key]!r} at {point_text(sites[key])}" for key in chosen[:most]]
    if len(chosen) > most:
        parts.append(f"{len(chosen) - most} more")
    return f"keys {', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else f"key {parts[0]}"


def point_rows(points: ArrayLike, dims: int) -> tuple[F64, tuple[int, ...]]:
    """Points (..., D) as rows (N, D), and their batch shape. They are not checked for NaN.

    On a one-dimensional pad, a number is a point too.
    """
    try:
        array = np.asarray(points)
    except ValueError as error:
        raise ValueError("points must be a regular array of numbers") from error
    shape = array.shape
    if array.dtype.kind not in "fiub":
        raise TypeError(f"points must hold real numbers, not {array.dtype.name}")
    if shape[-1:] == (dims,):
        return array.reshape(-1, dims), shape[:-1]
    if dims == 1 and len(shape) < 2:
        return array.reshape(-1, 1), shape
    raise ValueError(f"points must have shape (..., {dims}), like the keys, not {shape}")


def padded(rows: F64) -> F64:
    """A copy with the last axis lengthened to a multiple of KEY_PADDING, by repeating its last entry."""
    length = rounded_up(rows.shape[-1], _core.KEY_PADDING)
    return np.take(rows, np.arange(length), axis=-1, mode="clip")


def squared_distances(points: F64, others: F64) -> F64:
    """The squared distance from each of `points` (N, D) to each of `others` (K, D); shape (N, K)."""
    total = np.zeros((len(points), len(others)))
    for point_axis, other_axis in zip(points.T, others.T, strict=True):
        offsets = np.subtract.outer(point_axis, other_axis)
        total += np.square(offsets, out=offsets)
    return total


@dataclass(frozen=True, eq=False)
class Pad:
    """Distinct keys, and a local frame in which their coordinates are about 1.

    A point is taken to that frame by `axes @ (scale * point - origin)`.
    """

    sites: F64  # (K, D)
    order: I32  # (K,) sorts the sites, so that a fit doesn't depend on the order of the keys
    scale: float  # a power of two, so that scaling is exact
    origin: F64  # (D,)
    axes: F64  # (R, D), orthonormal
    local: F64  # (K, R) the sites in the local frame

    @staticmethod
    def of(values: ArrayLike) -> Pad:
        """Check the sites, and give them a frame that scales but doesn't translate or rotate them."""
        sites = finite(values, "sites", "...")
        sites = finite(sites[:, None] if sites.ndim == 1 else sites, "sites", "K", "D").copy()
        if not sites.size:
            raise ValueError(f"sites must hold at least one key of at least one dimension, not {sites.shape}")
        check_limit(len(sites), _core.MAX_KEYS, "keys")
        order = np.lexsort(sites.T[::-1]).astype(np.int32)
        repeats = (sites[order[1:]] == sites[order[:-1]]).all(axis=1)
        if repeats.any():
            same = np.flatnonzero((sites == sites[order[repeats.argmax()]]).all(axis=1))
            raise ValueError(f"{keys_text(sites, same)} are at the same point; keys must be distinct")
        half_extent = max(np.ptp(sites / 2, axis=0).max(), 1e-30 * abs(sites).max())
        scale = math.ldexp(1, -max(math.frexp(half_extent)[1], -1000))
        return Pad(sites, order, scale, np.zeros(sites.shape[1]), np.eye(sites.shape[1]), sites * scale)

    def spanned(self) -> Pad:
        """The same keys in a centred frame that spans only their affine hull: one axis if they're in line."""
        first = self.local[self.order[0]]
        origin = first + (self.local[self.order] - first).mean(axis=0)
        centred = self.local - origin
        axes = principal_axes(centred[self.order])
        axes = axes[_spanning(_along(centred, axes), abs(self.local).max())]
        if len(axes) == len(origin):
            axes = self.axes
        return Pad(self.sites, self.order, self.scale, origin, axes, _along(centred, axes))

    def fitted(self, kind: str, *fit: Item, smooths: bool = False) -> Fitted:
        """The scheme whose table ends with `fit`. Unless it `smooths`, it is exact at the keys."""
        pad = len(self.sites), self.scale, self.origin, self.axes, padded(self.sites.T), padded(self.local.T)
        content = table("scheme", _core.SCHEME_KINDS.index(kind), *pad, smooths, *fit)
        keys, dims = self.sites.shape
        return Fitted(Compiled([content]), keys, dims, kind in ("inverse-distance", "radial"))


def principal_axes(centred: F64) -> F64:
    """The principal axes of centred points (K, D), as orthonormal rows, widest first; at most K - 1."""
    axes: F64 = np.linalg.svd(centred, full_matrices=False)[2][: len(centred) - 1]
    return axes


def _spanning(spread: F64, magnitude: float) -> NDArray[np.bool_]:
    """Which principal axes the keys extend along by more than rounding error.

    `spread` has the keys' coordinates on those axes, and `magnitude` is their largest coordinate on the pad.
    """
    widths = np.ptp(spread, axis=0)
    widest = widths.max(initial=0)
    real: NDArray[np.bool_] = (widths > 8 * np.finfo(float).eps * magnitude) | (widths == widest)
    single_rounding = min(2 * float(np.finfo(np.float32).eps) * magnitude, THIN * widest)
    wide: NDArray[np.bool_] = real & (widths > max(FLAT * widest, single_rounding))
    if (wide != real).any():
        # If two keys differ mainly along a narrow axis, dropping it would merge them, so it is kept.
        along, across = spread[:, wide], spread[:, real & ~wide]
        if (squared_distances(along, along) < squared_distances(across, across)).any():
            return real
    return wide


def _along(points: F64, axes: F64) -> F64:
    """`points @ axes.T`. BLAS isn't used, because it may round a row differently when the order changes."""
    local = np.zeros((len(points), len(axes)))
    for coordinates, components in zip(points.T, axes.T, strict=True):
        local += np.outer(coordinates, components)
    return local


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Fitted:
    """A built-in scheme, fitted to its keys: points (..., D) → weights (..., K)."""

    compiled: Compiled
    keys: int
    dims: int
    has_gradients: bool  # exact ones

    def unchecked(self, points: F64) -> F64:
        """Points (N, D) → weights (N, K), with no message of its own for a wrong shape."""
        return _core.weigh(self.compiled.handle, points)

    def gradients(self, points: F64) -> F64:
        """Finite points (N, D) → the weights' gradients (N, K, D)."""
        return _core.weigh(self.compiled.handle, points, True)

    def __call__(self, points: ArrayLike) -> F64:
        rows, batch = point_rows(points, self.dims)
        return self.unchecked(rows).reshape(*batch, self.keys)

    def __repr__(self) -> str:
        return f"<weights of {counted(self.keys, 'key')} on a {self.dims}D pad>"
