"""Height fields: a radial basis function at each key, plus a plane."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from morphpose import _core
from morphpose._arrays import F64, finite_number
from morphpose._names import check_choice
from morphpose.schemes._pad import KEY_PADDING, Fitted, Pad, padded, squared_distances

# Of the squared distance, in the order of mp_kernel. The signs make smoothing pull the right way.
_KERNELS: dict[str, Callable[[F64], F64]] = {
    "linear": lambda squared: -np.sqrt(squared),
    "thin-plate": lambda squared: 0.5 * squared * np.log(np.where(squared > 0, squared, 1)),
    "cubic": lambda squared: squared * np.sqrt(squared),
    "gaussian": lambda squared: np.exp(-squared),
    "multiquadric": lambda squared: -np.sqrt(1 + squared),
}
# The kernels with no width of their own, and the power of length that each grows as.
_DEGREES = {"linear": 1, "thin-plate": 2, "cubic": 3}


@dataclass(frozen=True)
class HeightField:
    """Radial basis functions with a linear term. Reproduces linear fields and extrapolates.

    It is global: every key counts everywhere, some with small negative weights.

    kernel: "linear", "thin-plate", "cubic", "gaussian" or "multiquadric".
    smoothing: above 0, the field passes near the keys rather than through them, and tends to a plane.
    epsilon: one over the width of a Gaussian or multiquadric; by default, over the keys' mean spacing.
    The last two are in the units of the pad, as in SciPy's `RBFInterpolator`.

    >>> HeightField()([(0, 0), (1, 0)])([(1.5, 0)]).round(3).tolist()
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
            if self.kernel in _DEGREES:
                raise ValueError(f"the {self.kernel} kernel has no width for epsilon to set")
            if finite_number(self.epsilon, "epsilon") <= 0:
                raise ValueError(f"epsilon must be positive, not {self.epsilon}")
            object.__setattr__(self, "epsilon", float(self.epsilon))

    def __call__(self, sites: ArrayLike) -> Fitted:
        """Fit to `sites` (K, D). The result takes points (..., D) to weights (..., K)."""
        pad = Pad.of(sites).spanned()
        return pad.fitted(_core.weigh_radial, *solve(self, pad), self.smoothing > 0)


def solve(scheme: HeightField, pad: Pad) -> tuple[int, float, F64]:
    """The fields of an mp_radial_fit."""
    local = pad.local[pad.order]
    count, rank = local.shape
    system = np.zeros((count + 1 + rank,) * 2)
    system[:count, :count] = _KERNELS[scheme.kernel](squared_distances(local, local))
    system[:count, count] = system[count, :count] = 1
    system[:count, count + 1 :], system[count + 1 :, :count] = local, local.T
    inverse = np.linalg.inv(system)
    back = np.argsort(pad.order)
    matrix = padded(inverse[np.append(back, np.arange(count, len(system)))][:, back])
    panels = matrix.reshape(len(system), -1, KEY_PADDING).swapaxes(0, 1).copy()
    return list(_KERNELS).index(scheme.kernel), 1.0, panels
