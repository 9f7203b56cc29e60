"""The kind of array that a call works in, and what little differs between the libraries."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from morphpose._base.cache import HasCache
from morphpose._base.rotation_forms import TINY, AnyArray, Namespace, is_jax, is_torch

Owner = TypeVar("Owner", bound=HasCache)
Constants = TypeVar("Constants")


class ArrayKind(NamedTuple):
    xp: Namespace
    dtype: Any  # a floating-point type
    device: Any  # PyTorch's; None for the others, which put a constant where it is used

    @staticmethod
    def of(*values: Any) -> ArrayKind:
        """That of the PyTorch or JAX arrays among `values`, or else NumPy's, in their widest precision."""
        try:
            import array_api_compat as compat
        except ImportError as error:
            raise ImportError(
                'mp.autodiff needs array-api-compat: pip install "morphpose[autodiff]"'
            ) from error

        arrays = [value for value in values if compat.is_array_api_obj(value)]
        arrays = [array for array in arrays if not compat.is_numpy_array(array)] or arrays or [np.zeros(0)]
        xp = compat.array_namespace(*arrays)
        floats = [array.dtype for array in arrays if xp.isdtype(array.dtype, "real floating")]
        device = arrays[0].device if is_torch(xp) else None
        return ArrayKind(xp, xp.result_type(*floats) if floats else xp.asarray(0.0).dtype, device)

    def widest(self) -> ArrayKind:
        """In float64, unless there is none: on Apple's GPUs, and in JAX without `jax_enable_x64`."""
        dtypes = self.xp.__array_namespace_info__().dtypes(device=self.device, kind="real floating")
        return self._replace(dtype=dtypes.get("float64", self.dtype))

    def floats(self, values: Any) -> AnyArray:
        """`values` as this kind of array. One of this library keeps its gradient."""
        if isinstance(values, np.ndarray | np.generic | list | tuple | float | int):
            return self.xp.asarray(np.array(values, np.float64), dtype=self.dtype, device=self.device)
        return self.xp.astype(values, self.dtype, copy=False)

    def indices(self, values: NDArray[Any] | list[int]) -> AnyArray:
        return self.xp.asarray(np.array(values, np.int64), device=self.device)

    def identity(self, size: int) -> AnyArray:
        return self.xp.eye(size, dtype=self.dtype, device=self.device)

    def constants(self, owner: Owner, convert: Callable[[Owner, ArrayKind], Constants]) -> Constants:
        """`convert(owner, self)`, which the owner keeps, so that a GPU is sent a model only once."""

        def for_any_later_call() -> Constants:
            # Arrays that were made while tracing, or for inference, would be invalid afterwards.
            if is_jax(self.xp):
                with sys.modules["jax"].ensure_compile_time_eval():
                    return convert(owner, self)
            if is_torch(self.xp):
                with sys.modules["torch"].inference_mode(False):
                    return convert(owner, self)
            return convert(owner, self)

        return owner._cache.get((convert, self), for_any_later_call)


def to_numpy(values: Any) -> NDArray[np.float64]:
    """A copy on the host, with no gradient."""
    return np.array(
        values.detach().cpu().double().numpy() if hasattr(values, "detach") else values, np.float64
    )


def check_shape(array: AnyArray, name: str, *tail: int) -> None:
    if tuple(array.shape[max(array.ndim - len(tail), 0) :]) != tail:
        raise ValueError(
            f"{name} must have shape (..., {', '.join(map(str, tail))}), not {tuple(array.shape)}"
        )


def square_root(xp: Namespace, squares: AnyArray) -> AnyArray:
    """The square root, whose gradient at 0 is 0. For a distance, that is the mean slope around the tip."""
    is_zero = squares < TINY
    return xp.where(is_zero, 0.0, xp.sqrt(xp.where(is_zero, 1.0, squares)))


def take(xp: Namespace, array: AnyArray, indices: AnyArray, axis: int) -> AnyArray:
    """`xp.take` for indices that aren't negative. For PyTorch, that would test every index on each call."""
    return array.index_select(axis, indices) if is_torch(xp) else xp.take(array, indices, axis=axis)


def split(xp: Namespace, array: AnyArray, sizes: list[int], axis: int = 0) -> Sequence[AnyArray]:
    """Consecutive slices. PyTorch would fill a whole array of zeros for the gradient of each plain slice."""
    if is_torch(xp):
        return tuple(array.split(sizes, axis))
    return tuple(xp.split(array, np.cumsum(sizes[:-1]).tolist(), axis=axis))


def unstack(array: AnyArray) -> Sequence[AnyArray]:
    """The slices along the first axis. `xp.unstack` uses an operation that PyTorch's `vmap` lacks."""
    return tuple(array.unbind(0) if hasattr(array, "unbind") else array)


def least(xp: Namespace, values: AnyArray) -> AnyArray:
    """The minimum along the last axis.

    JAX finds the gradient of `min` by testing which value equals it. Under `jit` the values may be computed
    twice and rounded differently, and the gradient is then wrong.
    """
    return xp.take_along_axis(values, xp.argmin(values, axis=-1, keepdims=True), axis=-1)[..., 0]
