"""Weights, blends, the hierarchy and the skin, with gradients, on arrays of NumPy, PyTorch or JAX.

Each function works on the arrays that it is given, on their device and in their precision. It needs the extra
`morphpose[autodiff]`, and imports neither PyTorch nor JAX itself.
"""

from morphpose.autodiff._blend import blend
from morphpose.autodiff._hierarchy import positions, transforms
from morphpose.autodiff._mesh import vertices
from morphpose.autodiff._poses import Poses, from_pose, quaternions, to_pose
from morphpose.autodiff._weights import weights

__all__ = [
    "Poses",
    "blend",
    "from_pose",
    "positions",
    "quaternions",
    "to_pose",
    "transforms",
    "vertices",
    "weights",
]
