"""Height fields: radial basis function interpolation with a linear polynomial term."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._base.arguments import check_choice
from morphpose._base.arrays import F64, finite_number
from morphpose._base.errors import warn
from morphpose.schemes._conditioning import crowding, overshoot, thinness
from morphpose.schemes._pad import Fitted, Pad, padded, squared_distances

# Each takes the squared distance. The signs are chosen so that smoothing is subtracted for every kernel.
_KERNELS: dict[str, Callable[[F64], F64]] = {
    "linear": np.sqrt,
    "thin-plate": lambda squared: -0.5 * squared * np.log(np.where(squared > 0, squared, 1)),
    "cubic": lambda squared: -squared * np.sqrt(squared),
    "gaussian": lambda squared: -np.exp(-squared),
    "multiquadric": lambda squared: np.sqrt(1 + squared),
}
# The polyharmonic kernels, which have no shape parameter, and the power of distance that each grows as.
DEGREES = {"linear": 1, "thin-plate": 2, "cubic": 3}

_HUGE = 1e30  # stands in for infinity, without causing overflow or NaN
_MAX_RESIDUAL = 1e-5  # the largest acceptable error at the keys, when interpolating values of about 1
_CHUNK = 256  # large matrices are handled this many keys at a time, so that Ctrl-C is noticed


@dataclass(frozen=True)
class HeightField:
    """Radial basis functions with a linear term.

    It reproduces linear functions, and extrapolates. It is global: every key has a weight everywhere, and
    some weights are slightly negative.

    Parameters
    ----------
    kernel : {"linear", "thin-plate", "cubic", "gaussian", "multiquadric"}
        The radial function. All but "linear" are smooth at the keys, and overshoot more.
    smoothing : float
        Above 0, the field passes near the keys rather than through them. A large value makes it a plane.
    epsilon : float, optional
        The inverse of a Gaussian's or multiquadric's width. By default the width is the keys' mean spacing.

    Notes
    -----
    `smoothing` and `epsilon` are in the units of the pad, as in SciPy's `RBFInterpolator`.

    Examples
    --------
    >>> import morphpose as mp
    >>> mp.schemes.HeightField()([(0, 0), (1, 0)])([(1.5, 0)]).round(3).tolist()
    [[-0.5, 1.5]]
    """

    kernel: str = "linear"
    smoothing: float = 0.0
    epsilon: float | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_choice(self.kernel, "kernel", _KERNELS)
        object.__setattr__(self, "smoothing", finite_number(self.smoothing, "smoothing"))
        if self.smoothing < 0:
            raise ValueError(f"smoothing must be 0 or more, not {self.smoothing:g}")
        if self.epsilon is not None:
            if self.kernel in DEGREES:
                raise ValueError(f"the {self.kernel} kernel has no width for epsilon to set")
            if finite_number(self.epsilon, "epsilon") <= 0:
                raise ValueError(f"epsilon must be positive, not {self.epsilon}")
            object.__setattr__(self, "epsilon", float(self.epsilon))

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit the scheme to the keys' points.

        Parameters
        ----------
        sites : array_like (K, D)
            The keys' points, which must be distinct.

        Returns
        -------
        callable
            A function from points (..., D) to float64 weights (..., K).

        Warns
        -----
        MorphposeWarning
            If the fit is ill-conditioned. The message names the keys at fault.
        """
        pad = Pad.of(sites).spanned()
        return solve(self, pad, partial(pad.fitted, "radial", smooths=self.smoothing > 0))


def solve(scheme: HeightField, pad: Pad, finish: Callable[..., Fitted]) -> Fitted:
    """Fit a height field, and warn if its weights are unreliable.

    `finish` gets the solution, as the fields of an mp_radial_fit, and makes the function that is returned.
    """
    system, epsilon = _system(scheme, pad)
    inverse, is_exact = _stable_inverse(system, len(pad.sites))
    unsort = np.argsort(pad.order)
    matrix = padded(inverse[:, unsort])
    panels = matrix.reshape(len(system), -1, _core.KEY_PADDING).swapaxes(0, 1)
    fitted = finish(_core.KERNELS.index(scheme.kernel), epsilon, padded(pad.local[pad.order].T), panels)
    sensitivity = abs(inverse.diagonal()[unsort])
    problem = thinness(pad) or (
        overshoot(pad, fitted, sensitivity) if is_exact else crowding(pad, sensitivity)
    )
    if problem:
        warn(f"the {scheme.kernel} height field is ill-conditioned: {problem}")
    return fitted


def _system(scheme: HeightField, pad: Pad) -> tuple[F64, float]:
    """The interpolation matrix [[Φ, H], [Hᵀ, 0]] of the sorted keys, and epsilon, in the pad's frame.

    Φ holds the kernel at each pair of keys, and H the polynomial basis: 1 and the coordinates.
    """
    local = pad.local[pad.order]
    count, rank = local.shape
    squared = squared_distances(local, local)
    epsilon, smoothing = 1.0, scheme.smoothing
    if scheme.kernel in DEGREES:
        smoothing = math.prod([pad.scale] * DEGREES[scheme.kernel], start=smoothing)
    elif scheme.epsilon is not None:
        epsilon = min(scheme.epsilon / pad.scale, _HUGE)
    elif count > 1:
        epsilon = 1 / np.sqrt(squared.min(axis=1, where=squared > 0, initial=_HUGE)).mean()
    system = np.zeros((count + 1 + rank,) * 2)
    for rows in np.array_split(np.arange(count), count // _CHUNK + 1):
        system[rows, :count] = _KERNELS[scheme.kernel](epsilon**2 * squared[rows])
        system[rows, rows] -= min(smoothing, _HUGE)
    system[:count, count] = system[count, :count] = 1
    system[:count, count + 1 :], system[count + 1 :, :count] = local, local.T
    return system, epsilon


def _stable_inverse(system: F64, count: int) -> tuple[F64, bool]:
    """The inverse of `system`, and whether it is exact.

    If rounding ruins the exact inverse, the system is slightly regularised first.
    """
    values = np.cos(np.arange(count) ** 2)
    with contextlib.suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
        inverse = _inverse(system)
        if abs(system[:count] @ (inverse[:, :count] @ values) - values).max() < _MAX_RESIDUAL:
            return inverse, True
    # The linear terms are regularised too, because one may depend only on keys that nearly coincide.
    signs = np.sign(np.arange(len(system)) - count)
    return _inverse(system + np.diag(1e-9 * max(abs(system[:count, :count]).max(), 1) * signs)), False


def _inverse(matrix: F64) -> F64:
    if len(matrix) <= 4 * _CHUNK:
        return np.linalg.inv(matrix).astype(np.float64, copy=False)
    from scipy.linalg import lapack

    factors, pivots, _ = lapack.dgetrf(matrix.T)
    chunks = np.array_split(np.eye(len(matrix), order="F"), len(matrix) // _CHUNK, axis=1)
    return np.hstack([lapack.dgetrs(factors, pivots, slab)[0] for slab in chunks])
