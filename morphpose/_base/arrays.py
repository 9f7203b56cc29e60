"""Array types, and checks of the arrays that users pass in."""

import math
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

F32 = NDArray[np.float32]
F64 = NDArray[np.float64]
I32 = NDArray[np.int32]
U32 = NDArray[np.uint32]
U8 = NDArray[np.uint8]

Array = TypeVar("Array", bound=NDArray[Any])


def frozen(array: Array) -> Array:
    """Make `array` itself read-only, and return it."""
    array.setflags(write=False)
    return array


def check_shape(array: NDArray[Any], name: str, *shape: int | str) -> None:
    """Raise unless `array` has this `shape`. A letter allows any size, and a leading "..." any batch."""
    batched = shape[:1] == ("...",)
    axes = shape[1:] if batched else shape
    rank_fits = array.ndim >= len(axes) if batched else array.ndim == len(axes)
    pairs = zip(reversed(axes), reversed(array.shape), strict=False)
    if not rank_fits or any(wanted != size for wanted, size in pairs if not isinstance(wanted, str)):
        raise ValueError(f"{name} must have shape ({', '.join(map(str, shape))}), not {array.shape}")


def real(values: ArrayLike, name: str, *shape: int | str) -> F64:
    """`values` as float64 numbers of `shape` (see `check_shape`). It may not be a copy."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must be a regular array of numbers") from error
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype.type.__name__.rstrip('_')}")
    check_shape(array, name, *shape)
    return array.astype(np.float64, copy=False)


def finite(values: ArrayLike, name: str, *shape: int | str) -> F64:
    """Like `real`, but it refuses NaN and infinity."""
    array = real(values, name, *shape)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, with no NaN or infinity")
    return array


def finite_number(value: float, name: str) -> float:
    return float(finite(value, name))


def positive_number(value: float, name: str) -> float:
    if (number := finite_number(value, name)) <= 0:
        raise ValueError(f"{name} must be positive, not {value}")
    return number


def seconds_of(value: float, name: str) -> float:
    if (number := finite_number(value, name)) < 0:
        raise ValueError(f"{name} must be 0 or more seconds, not {value}")
    return number


def bounds_of(bounds: object, name: str, *shape: int) -> tuple[F64, F64]:
    """A pair of a least and a greatest value, each of which broadcasts to `shape`. None is no bound."""
    if not isinstance(bounds, tuple | list | np.ndarray) or len(bounds) != 2:
        raise TypeError(f"{name} must be a pair, such as (0, 1), not {bounds!r:.40}")
    try:
        low, high = (
            np.broadcast_to(
                np.asarray(end if given is None else given).astype(np.float64, casting="same_kind"), shape
            )
            for given, end in zip(bounds, (-np.inf, np.inf), strict=True)
        )
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"each of {name} must be None or a number{f', or {shape[0]} of them' if shape else ''}"
        ) from error
    if not ((low <= high) & (low < np.inf) & (high > -np.inf)).all():
        raise ValueError(f"{name} must go from the least value to the greatest, not {bounds!r:.40}")
    return low, high


def indices(values: ArrayLike, name: str, count: int, *shape: int | str) -> I32:
    """A copy of `values` as int32 indices of `shape`, each below `count`."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype.name}")
    check_shape(array, name, *shape)
    outside = array[(array < 0) | (array >= count)]
    if outside.size:
        raise ValueError(f"{name} holds index {outside[0]}, which is not in range({count})")
    return array.astype(np.int32, order="C")


def rising_times(values: ArrayLike, count: int) -> F64:
    """A read-only copy of `count` times, each later than the last."""
    times = finite(values, "times", count).copy()
    if (np.diff(times) <= 0).any():
        raise ValueError("times must increase from each one to the next")
    return frozen(times)


def rounded_up(count: int, multiple: int) -> int:
    """The least multiple of `multiple` that is at least `count`."""
    return math.ceil(count / multiple) * multiple


def starts_of(counts: ArrayLike) -> I32:
    """The offsets of rows of these lengths, when they are stored one after another.

    There is one more offset than rows: [2, 3] gives [0, 2, 5].
    """
    lengths = np.asarray(counts, np.int32)
    starts = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=starts[1:])
    return starts


def gather_rows(starts: I32, rows: I32) -> tuple[I32, I32]:
    """Select `rows` of a ragged array whose rows begin at `starts`.

    Returns the offsets of the selected rows, and the indices that pick their entries from the array.
    """
    counts = starts[rows + 1] - starts[rows]
    new_starts = starts_of(counts)
    shifts = np.repeat(starts[rows] - new_starts[:-1], counts)
    return new_starts, shifts + np.arange(new_starts[-1], dtype=np.int32)


def finite_rows(rows: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each row is free of NaN and infinity."""
    return np.asarray(np.isfinite(rows).all(axis=1))


def extent_of(points: NDArray[Any]) -> float:
    """The longest side of the bounding box of the finite `points` (N, 3); 0 if there are none."""
    usable = points[finite_rows(points)].astype(np.float64)
    return float(np.ptp(usable, axis=0).max()) if len(usable) else 0.0


def distinct(values: Array) -> Array:
    """`np.unique` for non-negative integers. It sorts, which is many times faster than NumPy's hashing."""
    ordered = np.sort(values, axis=None)
    return cast(Array, ordered[np.diff(ordered, prepend=-1) > 0])


def unit(vectors: NDArray[Any], shortest: float = 0.0) -> F64:
    """`vectors` scaled to length 1; those no longer than `shortest`, or not finite, become 0."""
    wide = np.asarray(vectors, np.float64)
    lengths = np.sqrt(np.einsum("...i,...i", wide, wide))[..., None]
    usable = (lengths > shortest) & np.isfinite(lengths)
    result: F64 = np.divide(wide, lengths, out=np.zeros_like(wide), where=usable)
    return result


def interpolated(times: F64, rows: F64, at: F64) -> F64:
    """`np.interp` for each column of `rows` (N, C); shape (..., C)."""
    return np.stack([np.interp(at, times, column) for column in rows.T], axis=-1)
